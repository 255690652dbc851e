"""What a scan learns of one package."""

from msgspec import Struct


class PackageFacts(Struct):
    language: str
    name: str = ""
    version: str = ""
    """The version of the language or its runtime, not of the package."""
    description: str = ""
    tools: list[str] = []
    commands: dict[str, str] = {}
    """By purpose, such as `test`."""
    conventions: list[str] = []
