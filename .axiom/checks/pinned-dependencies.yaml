decision: pinned-dependencies
message: Pin it in packaging/constraints.txt.
paths: [/pyproject.toml]
companion: {when: '^  "([\w.-]+)>=', with: packaging/constraints.txt, holds: '(?i)^$1=='}
breaks: [{writes: {pyproject.toml: '  "left-pad>=1",'}}]
keeps: [{writes: {pyproject.toml: '  "left-pad>=1",', packaging/constraints.txt: left-pad==1.2}}]
