"""What an ADR says that it replaces, or is replaced by."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from axiom_daemon.imports.outline import Line

_RELATION = re.compile(
    r"(?i)\b(?:(?P<by>(?:super[sc]ee?ded|replaced|obsoleted|deprecated|overridden|reverted|reversed)"
    r"[\s_*-]*(?:\w+ ){0,2}?(?:by|in favou?r of)|super[sc]ee?ded)|super[sc]ee?des|replaces|obsoletes)\b"
)
_CLAUSE_END = re.compile(r"(?i);|(?<=[\])\d])[.,]?(?: and)? (?=super[sc]ed|amend|relate|see |extend)")
# A list of records is over where the words after one of them start on something else.
_LIST_END = re.compile(
    r"(?<=[\])\d])(?:(?:,|,? and|,? but| \()\s*(?!(?:and|or|the|also|adrs?|decisions?|records?|https?)\b)[a-z]{2,}\b"
    r"|\.?\s+(?i:it|this|which|while|builds?|based|depends?|follows?|requires?|refines?|complements?|informed)\b)"
)
_HYPOTHETICAL = re.compile(r"(?i)\b(?:be|not|if|which|that)\W+(?:was |is )?$")
_PARTIAL = re.compile(r"(?i)\b(?:partly|partially|in part|parts? of)\b")
# Another record's title or file name may have any word in it.
_ELSEWHERE = re.compile(r"\[[^\[\]]*\]\([^()]*\)|`[^`]*`")


class Relation(NamedTuple):
    is_replaced: bool
    """Whether this record is the older side."""
    whom: str
    line: int
    is_partial: bool


def _own_words(text: str) -> str:
    return _ELSEWHERE.sub(lambda link: link[0] if _RELATION.match(link[0], 1) else "0" * len(link[0]), text)


def opens_with_one(text: str) -> bool:
    opening = re.match(r"(?i)[\W_]*(?:this (?:\w+ ){1,3}?)?(?:is |was |has been )?(?:partially |partly )?", text)
    return bool(opening and _RELATION.match(text, opening.end()))


def relations_in(lines: list[Line]) -> Iterator[Relation]:
    for line, following in zip(lines, [*lines[1:], Line(0, "")], strict=False):
        for clause in _CLAUSE_END.split(line.text):
            found = _RELATION.search(own := _own_words(clause))
            if found and not _HYPOTHETICAL.search(own[: found.start()]):
                whom = clause[found.end() :]
                is_on_next_line = not re.search(r"\w", whom) and following.number - line.number in (1, 2)
                if is_on_next_line and not re.match(r"[\W_]*[\w ]+[*_ ]*[:|]", following.text.replace("://", "")):
                    whom = following.text
                if over := _LIST_END.search(_own_words(whom)):
                    whom = whom[: over.start()]
                yield Relation(bool(found["by"]), whom, line.number, bool(_PARTIAL.search(own)))
