"""`python -m axiom_client.cli`, which is how the git hooks reach the CLI."""

from axiom_client.cli.main import main

main()
