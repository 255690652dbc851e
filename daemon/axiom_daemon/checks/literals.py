"""The words that a file must hold for an ast-grep rule to match in it. A file that lacks them is not parsed."""

import re
from typing import Any

Choices = tuple[str, ...]
"""Words of which the file must hold at least one."""

_METAVARIABLE = re.compile(r"\$+[A-Z_][A-Z0-9_]*|\$\$\$")
_WORD = re.compile(r"[A-Za-z_]\w+", re.ASCII)
_LITERAL = r"(?:\w|\\\.)+"
# As in `^print$` or `^(get|post)$`.
_LIST_OF_LITERALS = re.compile(rf"\^?(?:\((?:\?:)?({_LITERAL}(?:\|{_LITERAL})*)\)|({_LITERAL}))\$?")
_RELATIONS = ("has", "inside", "precedes", "follows")


def required_by(config: dict[str, Any]) -> list[Choices]:
    """List what a file must hold, the most telling first. The rule must be one that ast-grep accepts."""
    required = _required_by_rule(config["rule"])
    pattern = config["rule"].get("pattern")
    if isinstance(pattern, str):
        captured = {name.lstrip("$") for name in _METAVARIABLE.findall(pattern) if not name.startswith("$$$")}
        for name, constraint in config.get("constraints", {}).items():
            if name in captured and not name.startswith("_"):
                required += _required_by_rule(constraint)
    return sorted(set(required), key=_rank)


def _rank(choices: Choices) -> tuple[int, Choices]:
    return -min(map(len, choices)), choices


def _required_by_rule(rule: dict[str, Any]) -> list[Choices]:
    required: list[Choices] = []
    # A pattern with a context or another strictness may match without some of its words.
    if isinstance(rule.get("pattern"), str):
        required += [(word,) for word in _WORD.findall(_METAVARIABLE.sub(" ", rule["pattern"]))]
    if literals := _LIST_OF_LITERALS.fullmatch(rule.get("regex", "")):
        required.append(tuple((literals[1] or literals[2]).replace("\\", "").split("|")))
    for part in (*rule.get("all", ()), *(rule[relation] for relation in _RELATIONS if relation in rule)):
        required += _required_by_rule(part)
    alternatives = [_required_by_rule(alternative) for alternative in rule.get("any", ())]
    if alternatives and all(alternatives):
        required.append(tuple(word for each in alternatives for word in min(each, key=_rank)))
    return required
