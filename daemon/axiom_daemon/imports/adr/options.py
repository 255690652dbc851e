"""The options that an ADR turned down, and why.

A list of considered options holds the chosen one too. Taking that for a rejection would ban what was chosen, so a list
in which it cannot be found gives no alternatives. The text stays in the rationale either way.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from axiom_client.text import one_line
from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import built_in
from axiom_daemon.catalogue.stance import split_alternative
from axiom_daemon.imports.outline import Section, items_of, plain, sentences, within

_LIST = re.compile(
    r"(?:(?:considered|rejected|other|possible|evaluated|discarded|proposed) )*(?:options|alternatives?|solutions|approaches)"
    r"(?: (?:solutions|approaches|options|designs))?(?: (?:considered|rejected|evaluated|explored))*"
)
_ONLY_REJECTED = re.compile(r"rejected|discarded|other|^alternative")
_LABEL = re.compile(r"(?i)^(?:(?:option|alternative|solution|approach) *#?(\d+|[a-z])\b|(\d+)[.)](?= ))[\s:.)–—-]*")
_MARKED = re.compile(
    r"(?i)[(\[](?:chosen|selected|accepted|preferred|recommended|proposed)\b[^)\]]*[)\]]|[-–—:] (?:chosen|selected)$|✅"
)
_CHOSEN = re.compile(
    r"(?i)\b(?:chosen|selected) (?:option|alternative|solution)s?\b[:\s]*(?:is )?(.+?)(?:,? because\b.*)?$"
)
_AGAINST = re.compile(r"(?i)^\W*(?:bad|cons?|rejected|downside|disadvantages?)\b[,:\s]*(?:because\b\s*)?(.+)")
_TURNING = re.compile(r"(?i)\b(?:instead of|rather than|not|over|because|replac\w+|away from|unlike|but|reject\w*)\b.*")
_TURNED_DOWN = re.compile(
    r"(?i)(?:^|(?<=[;,]))[^;,]*\b(?:is|was|are|were|been|be)(?:n't\b| not\b| (?:\w+ly )?(?:rejected|ruled out|discarded|dropped"
    r"|dismissed|too\b))[^;]*"
)
_NEGATION = re.compile(r"(?i)\b(?:no|not|never|without|avoid|don't)\b")
_INSTEAD = re.compile(
    r"(?i)\b(?:instead of|rather than|in place of) (?:using )?([^\s,;()]+(?: [A-Z]\S*)?)(?=[,;(]|\.?$| (?:for|as|in"
    r"|to|because)\b)"
)
_REFUSING = re.compile(
    r"(?i)(?:we )?(?:(?:will|shall|must|do|should) not|won't|don't|(?:will )?(?:never|no longer)"
    r"|(?:will )?stop) (?:use|using) (.+)"
)
_NOT_OPTIONS = re.compile(
    r"(?i)\W*(?:pros?|cons?|good|bad|neutral|none|n/a|advantages?|disadvantages?|notes?|summary|comparison)\b"
)
_MOST, _LONGEST_NAME = 30, 160


class _Option(NamedTuple):
    label: str
    name: str
    why: str
    is_marked: bool


def _option(position: int, text: str, why: str) -> _Option:
    bold = re.match(r"\*\*(.+?)\*\*[\s:.–—-]*(.*)", text)
    text = plain(f"{bold[1].rstrip(':.')}: {bold[2]}" if bold and bold[2] else text)
    label = _LABEL.match(text)
    name, rest = split_alternative(_MARKED.sub("", _LABEL.sub("", text)).strip())
    name, *more = sentences(name)
    return _Option(
        (label[1] or label[2]).lower() if label else str(position + 1),
        name.strip('"“”.: '),
        why or rest or " ".join(more),
        bool(_MARKED.search(text)),
    )


def _why_not(sections: list[Section]) -> str:
    said = [(section.name, plain(item.text)) for section in sections for item in items_of(section)]
    against = [found[1] for _, text in said if (found := _AGAINST.match(text))]
    against += [text for name, text in said if name in ("cons", "disadvantages")]
    return "; ".join(each.rstrip(".") for each in against) or next(
        (text for _, text in said if not _NOT_OPTIONS.match(text)), ""
    )


def _listed(sections: list[Section], index: int) -> list[_Option]:
    inner = within(sections, index)
    if headed := [
        number
        for number, each in enumerate(inner)
        if each.level == inner[0].level and not _NOT_OPTIONS.match(each.heading)
    ]:
        return [
            _option(count, inner[at].heading, _why_not([inner[at], *within(inner, at)]))
            for count, at in enumerate(headed[:_MOST])
        ]
    bullets = [each for each in items_of(sections[index]) if each.indent is not None]
    top = [each.text for each in bullets if each.indent == bullets[0].indent and not _NOT_OPTIONS.match(each.text)]
    options = [_option(count, text, "") for count, text in enumerate(top[:_MOST])]
    described = {
        _key(_option(0, each.heading, "").name): at
        for at, each in enumerate(sections[:200])
        if at > index and each.level > 2
    }
    return [
        each._replace(why=_why_not([sections[at], *within(sections, at)]) or each.why)
        if (at := described.get(_key(each.name)))
        else each
        for each in options
    ]


def _key(text: str) -> frozenset[str]:
    """Its words. Those after a negation are other words: `No monorepo` has none in common with `Monorepo`."""
    affirmed, *denied = (words.content(words.folded(each)) for each in _NEGATION.split(text, maxsplit=1))
    return affirmed | {f"no {word}" for each in denied for word in each} or frozenset(words.folded(text))


def _affirmed(sentence: str) -> str:
    return _TURNING.sub("", _TURNED_DOWN.sub("", re.split(r"(?i)\b(?:because|since|which)\b", sentence[:1000])[0]))


def _chosen(options: list[_Option], title: str, decision: list[str]) -> list[_Option]:
    """By the first of these that points to any: a mark, the stated choice, the decision's first words, the title."""
    if marked := [each for each in options if each.is_marked]:
        return marked
    stated = [found[1] for text in decision if (found := _CHOSEN.search(text))]
    opening = [_affirmed(sentence) for text in decision[:3] for sentence in sentences(text)[:2]]
    for text in (*stated, *opening, _affirmed(title)):
        said, labels = _key(text), re.findall(r"(?:option|alternative|solution)s? *#?(\d+|[a-z])\b", text.lower())
        if exact := [each for each in options if _key(each.name) == said or each.label in labels]:
            return exact
        shares = {
            each: len(key & said) / (min(len(key), len(said)) if text in stated else len(key))
            for each in options
            if said and (key := _key(each.name))
        }
        if (best := max(shares.values(), default=0)) >= 0.6:
            return [each for each, share in shares.items() if share == best]
    return []


def _is_technology(name: str) -> bool:
    folded = words.folded(name)
    return any(end - start == len(folded) for start, end, _ in built_in().mentions(folded))


def alternatives(sections: list[Section], title: str, decision: list[str]) -> Iterator[str]:
    """`decision` is the paragraphs of the section that states it."""
    named: set[str] = set()
    for index in (index for index, each in enumerate(sections) if _LIST.fullmatch(each.name)):
        options = _listed(sections, index)
        if _ONLY_REJECTED.search(sections[index].name):
            stated = [text for text in decision if _CHOSEN.search(text)]
            chosen = [
                each for each in _chosen(options, title, stated or decision) if "rejected" not in sections[index].name
            ]
        elif not (chosen := _chosen(options, title, decision)):
            continue
        for each in (each for each in options if each not in chosen and each.name):
            named |= _key(each.name)
            yield one_line(each.name.replace(": ", " - "), _LONGEST_NAME) + f": {one_line(each.why, 300)}" * bool(
                each.why
            )
    for found in _INSTEAD.finditer(sentences(decision[0])[0] if decision else ""):
        if _is_technology(name := found[1].strip("`.")) and not _key(name) & named:
            yield name


def prohibitions(decision: list[str]) -> Iterator[str]:
    """Only those that name a known technology and nothing more. A qualified one is no ban on all of it."""
    for sentence in (each for text in decision[:20] for each in sentences(text.replace("’", "'"))):
        found = _REFUSING.fullmatch(sentence.rstrip("."))
        if found and _is_technology(
            name := re.sub(r"(?i),? (?:any ?more|at all|anywhere|because .*)$", "", found[1]).strip("`")
        ):
            yield f"Do not use {name}"
