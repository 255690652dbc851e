"""What a scan learns of one package."""

from msgspec import Struct

from axiom_daemon.checks.uses import Use


class PackageFacts(Struct):
    language: str
    """The language to assume until the package has source files."""
    name: str = ""
    version: str = ""
    """The version of the language or its runtime, not of the package."""
    description: str = ""
    tools: list[str] = []
    frameworks: dict[str, str] = {}
    """The version, if known, of each framework that the package is built on."""
    is_web_application: bool = False
    """Whether it is a server such as Rails, which stays the primary stack however large its front end is."""
    dependencies: dict[str, list[Use]] = {}
    """By the name of the manifest that declares them."""
    development_only: set[str] = set()
    """The names, in lower case, of the dependencies that only its tests, examples and tools need."""
    commands: dict[str, str] = {}
    """By purpose, such as `test`. They are run in the package's folder."""
    conventions: list[str] = []
