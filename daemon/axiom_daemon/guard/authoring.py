"""Adding a rule or a setting to the text of `rules.toml`."""

import re
from collections.abc import Container

import msgspec
from msgspec.structs import replace

from axiom_client.errors import UsageError
from axiom_client.protocol.rules import Reflex, Rule
from axiom_daemon.enforcement.builtin import DEFAULT_RULES, RECIPES
from axiom_daemon.enforcement.policies import home_of_rules
from axiom_daemon.enforcement.policy import RULES_FILE, Policy
from axiom_daemon.projects import sparse
from axiom_daemon.records.reading import MAX_RECORD_BYTES, Unreadable
from axiom_shims.location import Location

_MAX_ID_WORDS = 5
_MAX_ID_CHARACTERS = 50


def current_rules(location: Location) -> str:
    """Return the text of the checkout's `rules.toml`, which is empty if there is no file. Raises Unreadable."""
    return sparse.text_or_nothing(home_of_rules(location), RULES_FILE)


def id_from(reason: str) -> str:
    """Make an id for a rule from the first words of its reason."""
    words = re.findall(r"[a-z0-9]+", reason.lower())
    rule_id = "-".join(words[:_MAX_ID_WORDS])
    return rule_id[:_MAX_ID_CHARACTERS].strip("-") or "rule"


def with_new_entry(text: str, entry: Rule | Reflex) -> tuple[str, str, bool]:
    """Add the entry under a free id, unless an entry in the text says the same.

    Returns the text, the entry's id, and whether the entry is new. Raises UsageError if the result is not a valid file.
    """
    entries = Policy(text).entries
    for existing in entries:
        if replace(existing, id=entry.id) == entry:
            return text, existing.id, False
    taken_ids = {existing.id for existing in entries}.union(DEFAULT_RULES, RECIPES)
    free_id = _free_id(entry.id, taken_ids)
    return _with_table(text, replace(entry, id=free_id)), free_id, True


def _free_id(wanted: str, taken_ids: set[str]) -> str:
    candidate = wanted
    number = 2
    while candidate in taken_ids:
        candidate = f"{wanted}-{number}"
        number += 1
    return candidate


def _with_table(text: str, entry: Rule | Reflex) -> str:
    import tomlkit  # Slow to import, and rarely needed.

    kind = "rule" if isinstance(entry, Rule) else "reflex"
    fields = msgspec.json.decode(msgspec.json.encode(entry))
    table = tomlkit.dumps({kind: [fields]})
    new_text = f"{text.rstrip()}\n\n{table}".lstrip()
    _validate(new_text)
    return new_text


def without_entries(text: str, entry_ids: Container[str]) -> str:
    """Return the text without the rules and reflexes that have these ids. Raises Unreadable."""
    import tomlkit

    if not any(entry.id in entry_ids for entry in Policy(text).entries):
        return text
    document = tomlkit.parse(text)
    for kind in ("rule", "reflex"):
        tables = document.get(kind, [])
        for index in reversed(range(len(tables))):
            if tables[index].get("id") in entry_ids:
                del tables[index]
    return tomlkit.dumps(document)


def with_setting(text: str, key: str, value: str | bool) -> str:
    """Switch a top-level setting on, or add an item to a top-level list.

    Returns the new text. Raises UsageError if the result is not a valid file.
    """
    import tomlkit

    present = getattr(Policy(text).file, key)
    if present is True or (isinstance(value, str) and value in present):
        return text
    document = tomlkit.parse(text)
    document[key] = True if value is True else [*present, value]
    new_text = tomlkit.dumps(document)
    _validate(new_text)
    return new_text


def _validate(text: str) -> None:
    if len(text.encode()) > MAX_RECORD_BYTES:
        raise UsageError(f"rules.toml would pass its limit of {MAX_RECORD_BYTES >> 10} KB. Shorten the rule.")
    try:
        Policy(text)
    except Unreadable as error:
        raise UsageError(f"The rule was not added: {error}") from error
