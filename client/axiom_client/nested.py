"""Looking into parsed JSON, TOML or YAML whose shape is not known."""

from typing import Any


def dig(value: Any, *path: str) -> Any:
    """The value under these keys, or None if any is missing or is not in a table."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table_at(value: Any, *path: str) -> dict[str, Any]:
    return found if isinstance(found := dig(value, *path), dict) else {}


def list_at(value: Any, *path: str) -> list[Any]:
    return found if isinstance(found := dig(value, *path), list) else []


def text_at(value: Any, *path: str) -> str:
    return found if isinstance(found := dig(value, *path), str) else ""
