"""The JSON Schema that holds the judge to one shape of answer."""

from typing import Any

TEXT = {"type": "string"}


def list_answer(name: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Build the schema of an object whose only key, `name`, lists objects that have exactly these fields."""
    return _closed_object({name: {"type": "array", "items": _closed_object(fields)}})


def _closed_object(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
