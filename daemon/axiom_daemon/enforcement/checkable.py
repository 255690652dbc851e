"""Guessing from a decision's words whether a program could check it. The guess only prompts an invitation."""

import re

from axiom_client.protocol.decisions import Decision

_RULE_WORDS = re.compile(
    r"(?i)\b(?:never|always|must|only|no|not|don't|avoid|banned|forbidden|every|each|before|after|instead of)\b"
)
# Code, a file's name or path, an option, or a thing that one of the kinds of check is about.
_CHECKABLE_THING = re.compile(
    r"`|\w\(\)|\w[/_.]\w|(?<!\w)--\w|[a-z][A-Z]|(?i:\b(?:import|commit|branch|push|run|regenerate|nam(?:e|ed|ing)|"
    r"file|folder|director(?:y|ie)|command|migration|comment|float|cast|type|call|function|class|test|log|print)s?\b)"
)


def looks_checkable(decision: Decision) -> bool:
    """Say whether a decision that is more than information states a rule about code, files, commands or commits."""
    if decision.enforcement == "informational":
        return False
    statements = (decision.title, *decision.constraints)
    return any(_RULE_WORDS.search(text) and (decision.paths or _CHECKABLE_THING.search(text)) for text in statements)
