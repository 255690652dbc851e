decision: released-formats
message: Write a migration, or add a folder for the new release.
path: {never_edit: 'tests/data/formats/**'}
breaks: [tests/data/formats/0.2.0/a]
keeps: [{writes: {tests/data/formats/0.9.0/a: new}}]
