"""Adding a rule to `rules.toml`."""

import re

import msgspec

from axiom_client.errors import UsageError
from axiom_client.protocol.rules import Reflex, Rule
from axiom_daemon.guard.builtin import DEFAULT_RULES, RECIPES
from axiom_daemon.guard.policy import Policy
from axiom_daemon.records.reading import MAX_RECORD_BYTES, Unreadable


def free_id(policy: Policy, reason: str) -> str:
    taken = {*DEFAULT_RULES, *RECIPES, *(each.id for each in policy.entries)}
    base = "-".join(re.findall(r"[a-z0-9]+", reason.lower())[:5])[:50].strip("-") or "rule"
    return next(name for name in (base, *(f"{base}-{n}" for n in range(2, len(taken) + 3))) if name not in taken)


def with_entry(text: str, entry: Rule | Reflex) -> str:
    """The file's text with one more table at its end. Raises UsageError if the result is not a valid file."""
    import tomlkit  # Slow to import, and rarely needed.

    table = tomlkit.dumps(
        {"rule" if isinstance(entry, Rule) else "reflex": [msgspec.json.decode(msgspec.json.encode(entry))]}
    )
    return _checked(f"{text.rstrip()}\n\n{table}".lstrip())


def with_recipe(text: str, name: str) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    document["recipes"] = [*Policy(text).file.recipes, name]
    return _checked(tomlkit.dumps(document))


def _checked(text: str) -> str:
    if len(text.encode()) > MAX_RECORD_BYTES:
        raise UsageError(f"rules.toml would pass its limit of {MAX_RECORD_BYTES >> 10} KB. Shorten the rule.")
    try:
        Policy(text)
    except Unreadable as error:
        raise UsageError(f"The rule was not added: {error}") from error
    return text
