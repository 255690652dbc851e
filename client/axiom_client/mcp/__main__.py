"""`python -m axiom_client.mcp`, which is how hosts start the bridge."""

from axiom_client.mcp.server import main

main()
