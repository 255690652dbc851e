"""The `.axiom/` folder as a whole: its paths, its format version, and whether it is private."""

import os
from pathlib import Path

from axiom_daemon.records.ids import derived_id
from axiom_daemon.records.reading import Unreadable, parse_toml
from axiom_shims.home import state_file
from axiom_shims.location import first_line

FOLDER = ".axiom"
CONFIG = "config.toml"
RULES = "rules.toml"
IGNORE = ".gitignore"
IGNORE_ALL = "*\n"
FORMAT = 1
NEW_CONFIG = f"# Axiom keeps this project's decisions in this folder. Commit it with the code.\nformat = {FORMAT}\n"


class NewerFormat(Unreadable):
    """The records were written by a later release."""


def path_of(root: str, name: str = "") -> str:
    """Return the path of a file in the checkout's folder of records, or of that folder itself."""
    return f"{root}/{FOLDER}/{name}"


def shown(name: str) -> str:
    """Return the path of a file in the folder of records, from the top of the checkout."""
    return f"{FOLDER}/{name}"


def check_config(config_text: str) -> None:
    """Raise Unreadable unless this release understands the files that go with this `config.toml`."""
    version = parse_toml(config_text).get("format", FORMAT)
    if type(version) is not int or version < 1:
        raise Unreadable(f"`format` must be a whole number. Write `format = {FORMAT}`.")
    if version > FORMAT:
        raise NewerFormat(f"the records are in format {version}, newer than this Axiom's ({FORMAT}). Upgrade Axiom.")


def is_private(root: str) -> bool:
    """Tell whether the checkout keeps its records out of git, or did until the whole folder was wiped."""
    if first_line(path_of(root, IGNORE)) == IGNORE_ALL.strip():
        return True
    return not os.path.lexists(path_of(root, CONFIG)) and privacy_note(root).exists()


def privacy_note(root: str) -> Path:
    """Return the file that remembers a private checkout where `git clean` cannot reach."""
    return Path(state_file(f"private/{derived_id(root)}"))
