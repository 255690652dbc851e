"""Adding a rule to `rules.toml`."""

import os
import re

import msgspec
from msgspec.structs import replace

from axiom_client.errors import UsageError
from axiom_client.protocol.rules import Reflex, Rule
from axiom_daemon.enforcement.builtin import DEFAULT_RULES, RECIPES
from axiom_daemon.enforcement.policy import RULES_FILE, Policy, home_of_rules
from axiom_daemon.records import layout
from axiom_daemon.records.reading import MAX_RECORD_BYTES, Unreadable, read_text
from axiom_shims.location import Location


def current_rules(location: Location) -> str:
    """The text to add to. Raises Unreadable."""
    root = home_of_rules(location)
    return read_text(root, path) if os.path.exists(path := layout.path_of(root, RULES_FILE)) else ""


def id_from(reason: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", reason.lower())[:5])[:50].strip("-") or "rule"


def with_new_entry(text: str, entry: Rule | Reflex) -> tuple[str, str, bool]:
    """The text with the entry under a free id, unless one says the same; its id; and whether it is new."""
    entries = Policy(text).entries
    if same := next((each for each in entries if replace(each, id=entry.id) == entry), None):
        return text, same.id, False
    taken = {*DEFAULT_RULES, *RECIPES, *(each.id for each in entries)}
    free = next(
        name for name in (entry.id, *(f"{entry.id}-{n}" for n in range(2, len(taken) + 3))) if name not in taken
    )
    return _with_entry(text, replace(entry, id=free)), free, True


def _with_entry(text: str, entry: Rule | Reflex) -> str:
    """The file's text with one more table at its end. Raises UsageError if the result is not a valid file."""
    import tomlkit  # Slow to import, and rarely needed.

    table = tomlkit.dumps(
        {"rule" if isinstance(entry, Rule) else "reflex": [msgspec.json.decode(msgspec.json.encode(entry))]}
    )
    return _checked(f"{text.rstrip()}\n\n{table}".lstrip())


def with_setting(text: str, key: str, value: str | bool) -> str:
    """With a top-level switch on, or with one more item in a top-level list."""
    import tomlkit

    present = getattr(Policy(text).file, key)
    if present is True or (isinstance(value, str) and value in present):
        return text
    document = tomlkit.parse(text)
    document[key] = value is True or [*present, value]
    return _checked(tomlkit.dumps(document))


def _checked(text: str) -> str:
    if len(text.encode()) > MAX_RECORD_BYTES:
        raise UsageError(f"rules.toml would pass its limit of {MAX_RECORD_BYTES >> 10} KB. Shorten the rule.")
    try:
        Policy(text)
    except Unreadable as error:
        raise UsageError(f"The rule was not added: {error}") from error
    return text
