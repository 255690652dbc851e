"""A rule as the modules that derive checks see it, and the phrases that they share."""

import re
from typing import Any, NamedTuple

from axiom_daemon.imports.rules.grammar import any_of
from axiom_daemon.rulefiles.prose import CODE_SPAN

Fields = dict[str, Any]
"""A check's keys. It needs no `message`, since a denial gives the rule and its reason."""

AND_OR = r"(?:,? (?:or|and|nor) |, | ?/ ?)"
CODE_LIST = rf"`[^`]+`(?:{AND_OR}`[^`]+`)*"

_EVERYWHERE = any_of(
    "here, ever, at all, anywhere, yourself, under any circumstances?, for any reason, for anything, "
    "(?:in|for|on) this (?:project|repo|repository|codebase|monorepo|workspace)"
)
_REASON = any_of("because, since, as (?:it|they|this|these)")
_CURE = any_of("use, run, always, it, they, this, instead, edit, change, regenerate, update, add, create, let")
_NOTHING_MORE = re.compile(rf"(?i)(?:,? {_EVERYWHERE})*(?:,? {_REASON}\b.*|[,:] {_CURE}\b.*)?")
_WITHOUT_CONSENT = re.compile(
    r"(?i),? (?:without|unless|until) (?:(?:the |an? )?(?:user'?s?|human|explicit|explicitly|prior|first|specifically"
    r"|directly|you are|you're|being|getting|i|has|have|is|express) )*"
    r"(?:ask|approv|permission|confirm|told|request|instruct|consent)\w*"
    r"(?: (?:to|first|for|it|you|me|do so|by|from|the|user|permission|approval|confirmation|explicitly))*"
)


class Rule(NamedTuple):
    clause: str
    """One clause of the title, without its label or its asides."""
    paths: tuple[str, ...]
    """The decision's."""
    folder: str
    """What the paths in the rule's file are relative to."""
    labels: tuple[str, ...]
    nearby: str
    """The rule's whole paragraph or item."""
    listed_commands: tuple[str, ...]
    """Those that the rule introduces with a colon."""
    file_text: str


def codes_in(text: str) -> list[str]:
    """List what a text has between backticks."""
    return [span.strip("` ") for span in CODE_SPAN.findall(text)]


def is_absolute(rest: str) -> bool:
    """Tell whether the words after a ban's object leave it whole. "On Fridays" does not."""
    return _NOTHING_MORE.fullmatch(rest) is not None


def needs_consent(rest: str) -> bool:
    """Tell whether the words after a ban's object are such as "without asking"."""
    consent = _WITHOUT_CONSENT.match(rest)
    return consent is not None and is_absolute(rest[consent.end() :])
