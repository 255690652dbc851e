decision: generated-reference
message: Change the docstring, and run `python -m tests.support.reference`.
path: {never_write: [docs/cli.md, docs/mcp.md], by_hand: true}
breaks: [docs/cli.md]
keeps: [docs/guard.md, 'python -m tests.support.reference']
