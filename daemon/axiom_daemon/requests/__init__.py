"""Answering the requests of the CLI, the dashboard and the MCP bridge: decode, call a service, word the reply.

A handler takes its `Caller` and its `request`, then the parts of the daemon that it uses.
"""
