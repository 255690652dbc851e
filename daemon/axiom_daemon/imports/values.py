"""Reading the fields of other tools' records, however they are spelled."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar, get_args

from axiom_client.nested import text_at
from axiom_client.protocol.coordination import Priority

Choice = TypeVar("Choice", bound=str)


def keyword(value: object) -> str:
    """Spell a value in lower case with hyphens, so that `In Progress` and `in_progress` are the same."""
    return re.sub(r"[\s_]+", "-", str(value or "").strip().lower())


def read_choice(value: object, choices: Iterable[Choice], default: Choice) -> Choice:
    """Return the choice that `value` spells, or else `default`."""
    spelled = keyword(value)
    for choice in choices:
        if choice == spelled:
            return choice
    return default


def read_priority(value: object) -> Priority:
    priorities: tuple[Priority, ...] = get_args(Priority)
    return read_choice(value, priorities, "medium")


def first_text(fields: dict[str, Any], *keys: str) -> str:
    """Return the text under the first of these keys that has any."""
    for key in keys:
        if text := text_at(fields, key):
            return text
    return ""
