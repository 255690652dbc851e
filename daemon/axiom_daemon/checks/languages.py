"""The language that a file is written in, by its name. Each is called what ast-grep calls its grammar."""

_EXTENSIONS = {
    "bash": "sh bash zsh ksh bats",
    "c": "c h",
    "cpp": "cpp cc cxx c++ hpp hh hxx cu ino",
    "csharp": "cs",
    "css": "css scss",
    "dart": "dart",
    "elixir": "ex exs",
    "go": "go",
    "haskell": "hs",
    "hcl": "tf tfvars hcl nomad",
    "html": "html htm xhtml",
    "java": "java",
    "javascript": "js jsx mjs cjs gjs",
    "json": "json jsonc",
    "kotlin": "kt kts",
    "lua": "lua",
    "markdown": "md mdx mdc markdown",
    "nix": "nix",
    "php": "php",
    "python": "py pyi pyw ipynb",
    "ruby": "rb rake gemspec",
    "rust": "rs",
    "scala": "scala sc sbt",
    "solidity": "sol",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "ts mts cts gts",
    "yaml": "yaml yml",
    "zig": "zig",
}
GRAMMARS = tuple(_EXTENSIONS)
_BY_EXTENSION = {extension: grammar for grammar, extensions in _EXTENSIONS.items() for extension in extensions.split()}
_BY_NAME = {"Gemfile": "ruby", "Rakefile": "ruby", "Podfile": "ruby"}
_OTHER_NAMES = {"c#": "csharp", "golang": "go", "shell": "bash", "terraform": "hcl"}
_PROSE_EXTENSIONS = frozenset("md mdx mdc markdown rst txt adoc".split())


def extension_of(path: str) -> str:
    """Return what follows the last dot of a file's name, in lower case, or nothing."""
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""


def grammar_of(path: str) -> str:
    """Return the grammar that parses a file, or nothing if none does."""
    return _BY_EXTENSION.get(extension_of(path)) or _BY_NAME.get(path.rpartition("/")[2], "")


def grammar_called(name: str) -> str:
    """Return the grammar that a language's name or extension stands for, or nothing."""
    name = name.strip().lower()
    if name in _EXTENSIONS:
        return name
    return _OTHER_NAMES.get(name) or _BY_EXTENSION.get(name, "")


def usual_extension(grammar: str) -> str:
    return _EXTENSIONS[grammar].split()[0]


def is_prose(path: str) -> bool:
    """Say whether a file is a document, such as Markdown, by its name."""
    if path.endswith("CMakeLists.txt") or (path.endswith(".txt") and "requirements" in path):
        return False
    return extension_of(path) in _PROSE_EXTENSIONS
