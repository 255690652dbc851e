"""Reading build scripts in Groovy, Kotlin and Swift, which share their comments and strings."""

import re

from axiom_daemon.scan.folder import Folder

# A closing quote is optional, or a line of unclosed ones would take quadratic time.
_STRING_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)|//.*|/\*(?s:.*?)(?:\*/|\Z)""")


def read_code(folder: Folder, *names: str) -> str:
    """Return the text of those of the scripts that the folder has, without comments."""
    return "\n".join(_STRING_OR_COMMENT.sub(r"\1", folder.read_text(name)) for name in names)
