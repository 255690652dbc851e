"""The stdio MCP bridge."""
