"""Each tool's JSON schema, made from its request type and kept small: agents pay for it in every session."""

import inspect
from typing import Any

import msgspec

from axiom_client.protocol.tools import Tool


def description_of(tool: type[Tool]) -> str:
    return " ".join((inspect.getdoc(tool) or "").split())


def schema_of(tool: type[Tool]) -> dict[str, Any]:
    schema = msgspec.json.schema(tool)
    slim: dict[str, Any] = _slim(schema, schema["$defs"])
    slim.pop("description", None)
    return slim


def _slim(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Inline references and drop unions, which some hosts' models refuse, along with titles and empty defaults."""
    if "anyOf" in node:
        first = next(option for option in node["anyOf"] if option.get("type") != "null")
        return _slim(first | {k: v for k, v in node.items() if k != "anyOf"}, definitions)
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]] | node
    slim = {
        key: value
        for key, value in node.items()
        if key not in ("$ref", "$defs", "title", "additionalProperties") and (value or key == "minimum")
    }
    if "properties" in node:
        slim["properties"] = {name: _slim(each, definitions) for name, each in node["properties"].items()}
    if "items" in node:
        slim["items"] = _slim(node["items"], definitions)
    if "enum" in node:
        slim["type"] = "string"
    return slim
