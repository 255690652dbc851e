"""The bridge, through the official SDK's client."""

import os

import anyio
from mcp import Client, StdioServerParameters


def session(script, mode="auto", **options):
    async def run():
        async with Client(
            StdioServerParameters(command="axiom-mcp", env=dict(os.environ)), mode=mode, **options
        ) as client:
            return await script(client)

    return anyio.run(run)
