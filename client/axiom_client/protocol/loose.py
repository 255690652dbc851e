"""Reading a record's fields as people type them, in front matter or in JSON."""

import difflib
import functools
import re
from collections.abc import Container, Mapping
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import msgspec

from axiom_client.errors import UsageError

Record = TypeVar("Record", bound=msgspec.Struct)

_LISTS = {"alternatives", "constraints", "paths", "supersedes", "packages", "imports", "commands", "patterns"}
_LISTS |= {"tags", "distinct_from"}
# Fields that listings add to a decision, which may be fed back in.
_DERIVED = {"superseded_by", "conflicts"}


class FieldError(UsageError):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def convert(fields: Mapping[str, Any], record_type: type[Record]) -> Record:
    """Build a record. Letter case in names and choices is free, and one item needs no list around it.

    Unknown fields are ignored, so that other tools may add theirs, unless they look like a misspelling of ours.
    """
    known = record_type.__struct_fields__
    tidy = _loosen(fields, _choices(record_type))
    for name in tidy.keys() - set(known) - _DERIVED:
        if close := difflib.get_close_matches(name, known, n=1, cutoff=0.8):
            raise FieldError(name, f"`{name}` is not a field. Did you mean `{close[0]}`?")
    try:
        return msgspec.convert({name: tidy[name] for name in known if name in tidy}, record_type, strict=False)
    except msgspec.ValidationError as error:
        raise explain(error, record_type) from error


@functools.cache
def _choices(record_type: type[msgspec.Struct]) -> dict[str, list[str]]:
    """The values of each field that takes one of a few."""
    return {
        name: list(get_args(option))
        for name, hint in get_type_hints(record_type).items()
        for option in (hint, *get_args(hint))
        if get_origin(option) is Literal
    }


def explain(error: msgspec.ValidationError, record_type: type[msgspec.Struct]) -> FieldError:
    """Say which field is wrong, and what it takes, without the validator's notation."""
    complaint, _, place = str(error).partition(" - at `$.")
    if not place:
        return FieldError("", complaint.replace("Object missing", "Missing").replace("Object contains", "Got") + ".")
    place = place.split("`")[0]
    field = re.split(r"\W", place)[0]
    if options := _choices(record_type).get(field):
        listed = f"{', '.join(options[:-1])} or {options[-1]}"
        return FieldError(field, f"`{field}` must be {listed} ({complaint.replace('enum ', '')}).")
    if field == "confidence":
        return FieldError(field, "`confidence` must be a number from 0 to 1, such as 0.8.")
    return FieldError(field, f"`{place}` has the wrong type: {complaint}.")


def _loosen(fields: Mapping[str, Any], choices: Container[str] = ()) -> dict[str, Any]:
    tidy: dict[str, Any] = {}
    for key, value in fields.items():
        name = key.strip().lower()
        if value is None or (value == "" and name != "title"):
            continue
        if name in _LISTS:
            tidy[name] = _items(value)
        elif name in choices and isinstance(value, str):
            tidy[name] = value.strip().lower()
        else:
            tidy[name] = _loosen(value) if name == "forbids" and isinstance(value, dict) else value
    return tidy


def _items(value: Any) -> list[Any]:
    # YAML reads an unquoted `- Joi: no types` as a mapping.
    items: list[Any] = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and all(isinstance(why, str) for why in item.values()):
            if "name" in item:
                items.append(": ".join([item["name"], *(why for key, why in item.items() if key != "name")]))
            else:
                items.extend(f"{name}: {why}" if why else name for name, why in item.items())
        else:
            items.append(item)
    return items
