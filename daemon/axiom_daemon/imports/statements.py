"""Finding the sentences of an instruction file that state a choice or a prohibition."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from axiom_daemon.capture import cues
from axiom_daemon.rulefiles.markup import plain_text, sentences
from axiom_daemon.rulefiles.outline import Item, Section, items_of, sections_of

_LEAD_IN = re.compile(r"(?i)^[^\w`]*(?:(?:important|note|critical|warning|rule|remember|caution)\b\W+)?(?:please )?")
NEVER = r"(?:(?:you|we|agents?) )?(?:never|(?:do|must|should|shall|may) ?not(?: ever)?|don't(?: ever)?|mustn't|avoid)"
_PROHIBITION = re.compile(
    rf"(?i){NEVER} (?!forget|hesitate|worry|be afraid|need|have )\S|no (?!need|longer|more than)\S|.*\b(?:is"
    r"|are) (?:strictly )?(?:forbidden|banned|prohibited|not allowed)\b"
)
_RULE_OF_THUMB = re.compile(
    r"(?i)(?:(?:you|we) )?(?:must |should )?(?:always|only use|prefer)\b|.{3,80}?\b(?:must|shall)\b"
    r"|.*[,;—-] (?:never|do not|don't) \w"
)
_USING = re.compile(r"(?i)(?:we |this (?:project|repo\w*|codebase|app) )?uses? (?!th(?:is|e following|ese)\b)")
_FORBIDDING_HEADING = re.compile(
    r"(?i)(?:things |what )?(?:(?:to )?never(?: do)?|do not|don t|don ts|not to do|forbidden.*|prohibited.*|(?:to )?avoid)"
)
_STACK_HEADING = re.compile(r"(?i).*\b(?:stack|technolog\w+|decisions|libraries)\b")
_STRONG_WORDS = re.compile(r"(?i)\b(?:never|must|forbidden|banned|prohibited|not allowed|do not|don't)\b")
_EXCLUDES_OTHERS = re.compile(r"(?i)instead of|rather than|, not |\bonly\b|for all\b")
# A first word that ends in neither "-ing" nor a plural's "s".
_OPENS_WITH_VERB = re.compile(r"[A-Za-z][a-z]+(?<!ing)(?<![^s]s) ")


class Statement(NamedTuple):
    line: int
    text: str
    explanation: str
    """The sentences after it in its paragraph that are not statements themselves."""


def statements_in(body: str) -> Iterator[Statement]:
    """Yield the choices and prohibitions in a Markdown text."""
    for section in sections_of(body):
        yield from _statements_in_section(section)


def is_firm_prohibition(statement: str) -> bool:
    """Tell a statement that forbids ("never", "must not") from one that only advises ("avoid")."""
    return bool(_PROHIBITION.match(statement) and _STRONG_WORDS.search(statement))


def _statements_in_section(section: Section) -> Iterator[Statement]:
    has_forbidding_heading = bool(_FORBIDDING_HEADING.fullmatch(section.name))
    has_stack_heading = bool(_STACK_HEADING.match(section.name))
    is_in_forbidding_list = has_forbidding_heading
    for item in items_of(section):
        text = plain_text(item.text).replace("’", "'")
        if not item.is_bullet:
            is_in_forbidding_list = has_forbidding_heading or _introduces_forbidding_list(text)
        if text.startswith("|"):  # A row of a table.
            continue
        item_sentences = [_LEAD_IN.sub("", sentence) for sentence in sentences(text)]
        is_forbidden = item.is_bullet and (is_in_forbidding_list or text.startswith("❌"))
        if is_forbidden:
            item_sentences[0] = _as_prohibition(item_sentences[0])
        is_stack_entry = item.is_bullet and has_stack_heading and len(text) < 120
        yield from _statements_in_item(item, item_sentences, is_stack_entry=is_stack_entry)


def _introduces_forbidding_list(paragraph: str) -> bool:
    words = re.sub(r"\W+", " ", paragraph).strip()
    return _FORBIDDING_HEADING.fullmatch(words) is not None


def _as_prohibition(entry: str) -> str:
    """Word an entry of a list of forbidden things so that it stands alone."""
    if _is_statement(entry):
        return entry
    if _OPENS_WITH_VERB.match(entry):
        return f"Do not {entry[:1].lower()}{entry[1:]}"
    return f"Avoid {entry}"


def _statements_in_item(item: Item, item_sentences: list[str], *, is_stack_entry: bool) -> Iterator[Statement]:
    for index, written in enumerate(item_sentences):
        sentence = _without_label(written)
        if not 6 <= len(sentence) <= 300 or sentence.endswith(("?", ":")):
            continue
        if _is_statement(sentence) or (is_stack_entry and cues.names_technology(sentence)):
            explanation = " ".join(later for later in item_sentences[index + 1 :] if not _is_statement(later))
            yield Statement(item.number, sentence.rstrip(".!"), explanation)


def _without_label(sentence: str) -> str:
    """Drop the label from a statement such as `Database: always use Postgres`."""
    label, colon, rest = sentence.partition(": ")
    if colon and len(label) < 40 and not _is_statement(label) and _is_statement(rest):
        return rest
    return sentence


def _is_statement(sentence: str) -> bool:
    if _is_choice(sentence) or _PROHIBITION.match(sentence) or _RULE_OF_THUMB.match(sentence):
        return True
    return any(kind == "decision" for kind, _ in cues.statements(sentence))


def _is_choice(sentence: str) -> bool:
    if not _USING.match(sentence):
        return False
    return bool(cues.names_technology(sentence) or _EXCLUDES_OTHERS.search(sentence))
