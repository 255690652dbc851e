"""The bridge, through the official SDK's client."""

import os
from concurrent.futures import ThreadPoolExecutor

import anyio
from mcp import Client, StdioServerParameters


def session(script, mode="auto", **options):
    async def run():
        async with Client(
            StdioServerParameters(command="axiom-mcp", env=dict(os.environ)), mode=mode, **options
        ) as client:
            return await script(client)

    with ThreadPoolExecutor() as apart:  # A browser test has an event loop of its own on this thread.
        return apart.submit(anyio.run, run).result()
