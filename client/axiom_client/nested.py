"""Looking into parsed JSON, TOML or YAML whose shape is not known."""

from collections.abc import Iterable
from typing import Any


def dig(value: Any, *path: str) -> Any:
    """Return the value under these keys, or None if a key is missing or a value on the way is not a table."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table_at(value: Any, *path: str) -> dict[str, Any]:
    """Return the table under these keys, or an empty table if anything else is there."""
    found = dig(value, *path)
    return found if isinstance(found, dict) else {}


def list_at(value: Any, *path: str) -> list[Any]:
    """Return the list under these keys, or an empty list if anything else is there."""
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def text_at(value: Any, *path: str) -> str:
    """Return the string under these keys, or an empty string if anything else is there."""
    found = dig(value, *path)
    return found if isinstance(found, str) else ""


def first_text(table: Any, keys: Iterable[str]) -> str:
    """Return the first string that is not empty under any of these alternative keys, or else an empty string."""
    for key in keys:
        if text := text_at(table, key):
            return text
    return ""


def lower_keys(fields: Any) -> dict[str, Any]:
    """Return a table with its keys in lower case. Anything but a table counts as empty."""
    if not isinstance(fields, dict):
        return {}
    return {str(key).strip().lower(): value for key, value in fields.items()}
