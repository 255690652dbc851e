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
from axiom_daemon.rulefiles.markup import plain_text, sentences
from axiom_daemon.rulefiles.outline import Section, items_of, subsections, with_subsections

_OPTIONS_HEADING = re.compile(
    r"(?:(?:considered|rejected|other|possible|evaluated|discarded|proposed) )*(?:options|alternatives?|solutions|approaches)"
    r"(?: (?:solutions|approaches|options|designs))?(?: (?:considered|rejected|evaluated|explored))*"
)
_REJECTED_OPTIONS_HEADING = re.compile(r"rejected|discarded|other|^alternative")
_LABEL = re.compile(r"(?i)^(?:(?:option|alternative|solution|approach) *#?(\d+|[a-z])\b|(\d+)[.)](?= ))[\s:.)–—-]*")
_CHOSEN_MARK = re.compile(
    r"(?i)[(\[](?:chosen|selected|accepted|preferred|recommended|proposed)\b[^)\]]*[)\]]|[-–—:] (?:chosen|selected)$|✅"
)
_STATED_CHOICE = re.compile(
    r"(?i)\b(?:chosen|selected) (?:option|alternative|solution)s?\b[:\s]*(?:is )?(.+?)(?:,? because\b.*)?$"
)
_AGAINST = re.compile(r"(?i)^\W*(?:bad|cons?|rejected|downside|disadvantages?)\b[,:\s]*(?:because\b\s*)?(.+)")
_CONTRAST = re.compile(
    r"(?i)\b(?:instead of|rather than|not|over|because|replac\w+|away from|unlike|but|reject\w*)\b.*"
)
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
_BOLD_NAME = re.compile(r"\*\*(.+?)\*\*[\s:.–—-]*(.*)")
_LABEL_IN_TEXT = re.compile(r"(?:option|alternative|solution)s? *#?(\d+|[a-z])\b")
_REASON_BEGINS = re.compile(r"(?i)\b(?:because|since|which)\b")
_HARMLESS_ENDING = re.compile(r"(?i),? (?:any ?more|at all|anywhere|because .*)$")
_MOST_OPTIONS = 30
_MAX_NAME_CHARACTERS = 160
# A text names an option if it has this share of the option's words.
_ENOUGH_SHARED_WORDS = 0.6


class _Option(NamedTuple):
    label: str
    """Its number or letter, as in `Option B`, or else its number in the list."""
    name: str
    drawback: str
    is_marked_chosen: bool


def alternatives(sections: list[Section], title: str, decision_paragraphs: list[str]) -> Iterator[str]:
    """Yield each option that was turned down, as `name` or `name: drawback`."""
    listed_words: set[str] = set()
    for index, section in enumerate(sections):
        if not _OPTIONS_HEADING.fullmatch(section.name):
            continue
        options = _options_under(sections, index)
        for option in _rejected(options, section.name, title, decision_paragraphs):
            if option.name:
                listed_words.update(_key_words(option.name))
                yield _as_alternative(option)
    if not decision_paragraphs:
        return
    first_sentence = sentences(decision_paragraphs[0])[0]
    for match in _INSTEAD.finditer(first_sentence):
        name = match[1].strip("`.")
        if _is_technology(name) and listed_words.isdisjoint(_key_words(name)):
            yield name


def prohibitions(decision_paragraphs: list[str]) -> Iterator[str]:
    """Yield a constraint for each refusal that names a known technology and nothing more.

    A refusal with a qualification does not forbid every use, so it gives no constraint.
    """
    for paragraph in decision_paragraphs[:20]:
        for sentence in sentences(paragraph.replace("’", "'")):
            refusal = _REFUSING.fullmatch(sentence.rstrip("."))
            if not refusal:
                continue
            name = _HARMLESS_ENDING.sub("", refusal[1]).strip("`")
            if _is_technology(name):
                yield f"Do not use {name}"


def _as_alternative(option: _Option) -> str:
    name = one_line(option.name.replace(": ", " - "), _MAX_NAME_CHARACTERS)
    if not option.drawback:
        return name
    return f"{name}: {one_line(option.drawback, 300)}"


def _options_under(sections: list[Section], index: int) -> list[_Option]:
    """List the options under a heading: its subsections, or else its bullets."""
    return _options_from_headings(subsections(sections, index)) or _options_from_bullets(sections, index)


def _options_from_headings(sections: list[Section]) -> list[_Option]:
    options: list[_Option] = []
    for index, section in enumerate(sections):
        if section.level != sections[0].level or _NOT_OPTIONS.match(section.heading):
            continue
        option = _parse_option(section.heading, number=len(options) + 1)
        options.append(_with_drawback_from(option, with_subsections(sections, index)))
        if len(options) == _MOST_OPTIONS:
            break
    return options


def _options_from_bullets(sections: list[Section], index: int) -> list[_Option]:
    bullets = [item for item in items_of(sections[index]) if item.is_bullet]
    outermost = [bullet.text for bullet in bullets if bullet.indent == bullets[0].indent]
    texts = [text for text in outermost if not _NOT_OPTIONS.match(text)]
    discussions = _discussions_after(sections, index)
    options = []
    for number, text in enumerate(texts[:_MOST_OPTIONS], start=1):
        option = _parse_option(text, number)
        discussion_index = discussions.get(_key_words(option.name))
        if discussion_index is not None:
            option = _with_drawback_from(option, with_subsections(sections, discussion_index))
        options.append(option)
    return options


def _discussions_after(sections: list[Section], list_index: int) -> dict[frozenset[str], int]:
    """Index the later subsections, such as those of "Pros and Cons", by the key words of the option that each names."""
    index_by_words = {}
    for index, section in enumerate(sections[:200]):
        if index > list_index and section.level > 2:
            name = _parse_option(section.heading, number=1).name
            index_by_words[_key_words(name)] = index
    return index_by_words


def _parse_option(written: str, number: int) -> _Option:
    bold = _BOLD_NAME.match(written)
    if bold and bold[2]:
        written = f"{bold[1].rstrip(':.')}: {bold[2]}"
    text = plain_text(written)
    label = str(number)
    if written_label := _LABEL.match(text):
        label = (written_label[1] or written_label[2]).lower()
    unlabelled = _CHOSEN_MARK.sub("", _LABEL.sub("", text)).strip()
    before_reason, reason = split_alternative(unlabelled)
    name, *later_sentences = sentences(before_reason)
    return _Option(
        label=label,
        name=name.strip('"“”.: '),
        drawback=reason or " ".join(later_sentences),
        is_marked_chosen=bool(_CHOSEN_MARK.search(text)),
    )


def _with_drawback_from(option: _Option, discussion: list[Section]) -> _Option:
    return option._replace(drawback=_drawback_in(discussion) or option.drawback)


def _drawback_in(discussion: list[Section]) -> str:
    """Return the points against an option, or else the first thing that is said of it."""
    texts = []
    under_cons_heading = []
    for section in discussion:
        section_texts = [plain_text(item.text) for item in items_of(section)]
        texts += section_texts
        if section.name in ("cons", "disadvantages"):
            under_cons_heading += section_texts
    points = []
    for text in texts:
        if against := _AGAINST.match(text):
            points.append(against[1])
    points += under_cons_heading
    if joined := "; ".join(point.rstrip(".") for point in points):
        return joined
    return next((text for text in texts if not _NOT_OPTIONS.match(text)), "")


def _rejected(options: list[_Option], heading: str, title: str, decision_paragraphs: list[str]) -> list[_Option]:
    if "rejected" in heading:
        return options
    if _REJECTED_OPTIONS_HEADING.search(heading):  # Such a list need not hold the chosen option, but it may.
        stating_choice = [text for text in decision_paragraphs if _STATED_CHOICE.search(text)]
        chosen = _chosen(options, title, stating_choice or decision_paragraphs)
    else:
        chosen = _chosen(options, title, decision_paragraphs)
        if not chosen:
            return []
    return [option for option in options if option not in chosen]


def _chosen(options: list[_Option], title: str, decision_paragraphs: list[str]) -> list[_Option]:
    """Find the chosen options by a mark, or else the stated choice, or else the decision's first words, or else the title."""
    if marked := [option for option in options if option.is_marked_chosen]:
        return marked
    stated_choices = []
    for paragraph in decision_paragraphs:
        if choice := _STATED_CHOICE.search(paragraph):
            stated_choices.append(choice[1])
    opening_words = []
    for paragraph in decision_paragraphs[:3]:
        opening_words += [_affirmed_part(sentence) for sentence in sentences(paragraph)[:2]]
    for text in (*stated_choices, *opening_words, _affirmed_part(title)):
        if named := _options_named_in(text, options, is_stated_choice=text in stated_choices):
            return named
    return []


def _options_named_in(text: str, options: list[_Option], *, is_stated_choice: bool) -> list[_Option]:
    text_words = _key_words(text)
    labels = _LABEL_IN_TEXT.findall(text.lower())
    if exact := [option for option in options if _key_words(option.name) == text_words or option.label in labels]:
        return exact
    share_by_option = {}
    for option in options:
        option_words = _key_words(option.name)
        if not option_words or not text_words:
            continue
        # A stated choice may shorten the option's name.
        word_count = min(len(option_words), len(text_words)) if is_stated_choice else len(option_words)
        share_by_option[option] = len(option_words & text_words) / word_count
    best_share = max(share_by_option.values(), default=0)
    if best_share < _ENOUGH_SHARED_WORDS:
        return []
    return [option for option, share in share_by_option.items() if share == best_share]


def _key_words(text: str) -> frozenset[str]:
    """Return the words that carry meaning. A negation marks those after it, so `No monorepo` shares none with `Monorepo`."""
    affirmed, *negated = _NEGATION.split(text, maxsplit=1)
    key_words = set(words.roots(affirmed))
    if negated:
        key_words.update(f"no {word}" for word in words.roots(negated[0]))
    return frozenset(key_words or words.split_lower(text))


def _affirmed_part(sentence: str) -> str:
    """Cut from a sentence its reasons, and whatever it names only to turn down."""
    before_reason = _REASON_BEGINS.split(sentence[:1000])[0]
    return _CONTRAST.sub("", _TURNED_DOWN.sub("", before_reason))


def _is_technology(name: str) -> bool:
    """Tell whether the whole name is that of a technology in the catalogue."""
    name_words = words.split_lower(name)
    return any(end - start == len(name_words) for start, end, _ in built_in().mentions(name_words))
