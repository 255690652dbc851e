"""What an ADR says that it replaces, or is replaced by."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from axiom_daemon.imports.adr.fields import has_label
from axiom_daemon.rulefiles.outline import Line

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
_LINK_OR_CODE = re.compile(r"\[[^\[\]]*\]\([^()]*\)|`[^`]*`")
_BEFORE_RELATION = re.compile(r"(?i)[\W_]*(?:this (?:\w+ ){1,3}?)?(?:is |was |has been )?(?:partially |partly )?")


class Relation(NamedTuple):
    """An ADR's statement that it replaces other records, or that they replace it."""

    is_replaced: bool
    """Whether the ADR that says so is the older side."""
    others: str
    """The text that names the other records."""
    line: int
    is_partial: bool


def opens_with_relation(text: str) -> bool:
    """Tell whether a line starts like `Supersedes …` or `This ADR was replaced by …`."""
    opening = _BEFORE_RELATION.match(text)
    return bool(opening and _RELATION.match(text, opening.end()))


def relations_in(lines: list[Line]) -> Iterator[Relation]:
    """Yield each relation that the lines state as a fact."""
    for line, next_line in pairwise([*lines, Line(0, "")]):
        for clause in _CLAUSE_END.split(line.text):
            own_words = _with_links_masked(clause)
            verb = _RELATION.search(own_words)
            if not verb or _HYPOTHETICAL.search(own_words[: verb.start()]):
                continue
            others = clause[verb.end() :]
            if not re.search(r"\w", others) and _is_continuation(line, next_line):
                others = next_line.text
            yield Relation(
                is_replaced=bool(verb["by"]),
                others=_up_to_end_of_list(others),
                line=line.number,
                is_partial=bool(_PARTIAL.search(own_words)),
            )


def _with_links_masked(text: str) -> str:
    """Overwrite links and code with as many zeros, so that offsets hold. A link that states a relation stays."""

    def mask(link: re.Match[str]) -> str:
        return link[0] if _RELATION.match(link[0], 1) else "0" * len(link[0])

    return _LINK_OR_CODE.sub(mask, text)


def _is_continuation(line: Line, next_line: Line) -> bool:
    is_near = next_line.number - line.number in (1, 2)
    return is_near and not has_label(next_line.text.replace("://", ""))


def _up_to_end_of_list(text: str) -> str:
    end = _LIST_END.search(_with_links_masked(text))
    return text[: end.start()] if end else text
