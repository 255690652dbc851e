decision: generated-reference
message: Regenerate the references.
paths: ['client/axiom_client/cli/commands/*.py', client/axiom_client/protocol/tools.py]
must-run: {run: [tests.support.reference, tests/run], before: commit}
breaks: ['git commit -am Work']
keeps: ['.venv/bin/python -m tests.support.reference && git commit -am Work']
