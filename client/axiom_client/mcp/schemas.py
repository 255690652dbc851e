"""Each tool's JSON schema, made from its request type and kept small: agents pay for it in every session."""

import inspect
from typing import Any

import msgspec

from axiom_client.protocol.tools import Tool

_DROPPED_KEYS = ("$ref", "$defs", "title", "additionalProperties")


def description_of(tool: type[Tool]) -> str:
    """Return the tool's docstring on one line, as agents read it."""
    return " ".join((inspect.getdoc(tool) or "").split())


def schema_of(tool: type[Tool]) -> dict[str, Any]:
    """Return the schema of the tool's arguments."""
    schema = msgspec.json.schema(tool)
    slim = _slim(schema, schema["$defs"])
    slim.pop("description", None)
    return slim


def _slim(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Inline references and drop unions, which some hosts' models refuse, along with titles and empty defaults."""
    if "anyOf" in node:
        return _slim(_first_alternative(node), definitions)
    if "$ref" in node:
        definition_name = node["$ref"].rpartition("/")[2]
        node = definitions[definition_name] | node
    slim = {key: value for key, value in node.items() if _is_worth_sending(key, value)}
    if "properties" in node:
        slim["properties"] = {name: _slim(schema, definitions) for name, schema in node["properties"].items()}
    if "items" in node:
        slim["items"] = _slim(node["items"], definitions)
    if "enum" in node:
        slim["type"] = "string"
    return slim


def _first_alternative(union: dict[str, Any]) -> dict[str, Any]:
    """Return a union's first alternative other than null, with the union's own description and default."""
    alternatives: list[dict[str, Any]] = [option for option in union["anyOf"] if option.get("type") != "null"]
    shared = {key: value for key, value in union.items() if key != "anyOf"}
    return alternatives[0] | shared


def _is_worth_sending(key: str, value: Any) -> bool:
    if key in _DROPPED_KEYS:
        return False
    return bool(value) or key == "minimum"  # A minimum of 0 is not an empty value.
