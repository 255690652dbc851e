"""Finding the names that a sentence rules out.

The conflict rules want every phrase that a decision may reject, and get them from `refusals`. A check denies code, so it
needs more: the bare name, how it was written, and whether the sentence rules it out everywhere.
"""

import functools
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from axiom_daemon.catalogue.library import libraries_called
from axiom_daemon.catalogue.model import Catalogue
from axiom_daemon.catalogue.refusals import CUT, is_preference

Cue = Literal["import", "use", "contrast", "other"]
"""What rules a name out: "never import X", "never use X", "Y, not X", or looser words such as "no X"."""

_MAX_SENTENCE_CHARACTERS = 600
_CLAUSE = re.compile(r"(?:`[^`]*`|(?![.!;] | [—–-]+ |[—–\n]).)+")
_EMPHASIS = re.compile(r"\*\*|[\"“”]|(?<!\w)'|'(?!\w)")

_NEVER = (
    r"(?:do not|don't|does not|doesn't|never|(?:must|should|shall|will|may) ?(?:not|never)|mustn't|shouldn't|won't|cannot|can't"
    r"|(?:nobody|no one) (?:should|may)|(?:are|'re) not|aren't|no longer|stop|avoid|without"
    r"|refrain from|(?:not allowed|forbidden) to)(?: ever| directly| again)?"
)
_IMPORT = (
    r"(?:(?:re-?)?(?:import|install)(?:ing)?(?: anything)?(?: from)?|depend(?:ing)? on|add(?:ing)? a dependency on)"
)
_USE = r"(?:us(?:e|ing)|(?:re-?)?(?:add|adopt|introduc|includ)(?:e|ing)?|(?:bring|pull)(?:ing)? in|reach for|rely(?:ing)? on)"
_REMOVE = (
    r"(?:drop|remove|retire|replace|swap(?: out)?|deprecate|ditch|abandon|ban|forbid|reject|phase out|get rid of|uninstall"
    r"|(?:move|migrate|switch)(?: away)? (?:off(?: of)?|from))"
)
_BANNED = r"(?:banned|forbidden|prohibited|disallowed|off[- ]limits|not (?:allowed|permitted))"
_KINDS = r"(?:librar(?:y|ies)|libs?|packages?|crates?|dependency|dependencies|frameworks?|ORMs?)"
_CUE = re.compile(
    rf"(?<![\w`-])(?:(?P<import>{_NEVER} (?:(?:{_USE}|{_IMPORT}),? (?:or )?)*{_IMPORT}"
    r"|no (?:new )?(?:imports? (?:of|from)|dependenc(?:y|ies) on))"
    rf"|(?P<use>{_NEVER} (?:(?:{_USE}|{_IMPORT}),? (?:or )?)*{_USE}|(?:avoid|no)(?: the| new)? (?:use|usage) of)"
    r"|(?P<contrast>instead of|rather than|in place of|in preference to|over|replaces|replacing|supersedes"
    r"|(?:(?<=, )|(?<=\()|(?<=and )|(?<=but )|^)never|not)"
    rf"|(?P<other>(?:^|(?<=[,:] )|(?<=and )|(?<=we ))(?:{_REMOVE}|no(?: more| new)?|neither)|avoid"
    rf"|(?:stay|keep|moving|moved|migrating|migrated) (?:away from|off)|steer clear of|say no to|{_BANNED}(?: {_KINDS})?:)):? ",
    re.IGNORECASE,
)
_MOVE = re.compile(r"(?i)\b(?:move|migrate|switch|port)[sd]? (?:(?!to )\S+ ){1,3}?from (?=.* to )")
_KEEP_OUT = re.compile(r"(?i)^keep (?P<names>.{1,120}?) out(?= of |$)")
_VERDICT = re.compile(
    rf"(?:^|(?<=[,:] ))(?P<names>[^:]{{1,120}}?)(?:(?: is| are| was| were| stays?| has been| have been|:)(?: now| strictly)? "
    rf"(?:{_BANNED}|deprecated|rejected|retired|dropped|removed|replaced|ruled out|out$|(?:not|never|no longer)(?: to be)? used)"
    rf"|(?: is [\w ]+ and)? (?:must|should|may|shall) (?:not|never) be (?:used|imported|added|installed)"
    rf"| is [\w ]+, (?:so )?{_NEVER} {_USE} it)\b",
    re.IGNORECASE,
)
_NEGATION = re.compile(r"(?i)(?:n't|\b(?:not|never|no|avoid|cannot))\b(?!.*[,:(] ?)")
_AUXILIARY = re.compile(
    r"(?i)\b(?:do|does|did|is|are|was|were|be|must|should|shall|will|would|may|can|could|has|have|if|or|why) $"
)
_TWO_NAMES = re.compile(r"(?i)(?:use |favou?r )?`?(?P<chosen>[^\s`]+)`? over `?(?P<other>[^\s`,]+)")
_NEW_THOUGHT = re.compile(
    r"(?i)(?:,| and|, and) (?:(?:\S+ ){1,2}(?:is|are)|use|prefer|always|only|we|it|no|not|never)\b"
)

_NAMES = re.compile(
    r"(?:`[^`]*`|[^`]){1,160}?(?=[:()]|[.!]?$|,? (?:for|in|inside|within|outside|on|at|because|since|when|whenever|where|if|until"
    r"|unless|except|to|with|without|by|but|as|so|which|that|from|instead|anywhere|anymore|any more|here|again|directly|ever"
    r"|going forward|entirely|completely|please|under|(?:may|should|can) be|last (?:year|month|week))\b)",
    re.IGNORECASE,
)
_LIST_SEPARATOR = re.compile(r",? (?:or|and|nor|[+/&]) |, ")
_EXAMPLES = re.compile(r" (?:like|such as|named|called) ")
_EXAMPLES_FOLLOW = re.compile(rf"(?i)(?:[\w-]+ ){{0,3}}{_KINDS}(?:,? (?:like|such as)| \((?:e\.g\.,?|like|such as)?) ?")
_LIST_OF_PACKAGES = re.compile(rf"(?i)\b{_KINDS}(?::|,? like|,? such as) $")
_WORDS_BEFORE_NAME = (
    r"(?:(?:the|any|either|plain|raw|old|legacy|deprecated|built-in|stdlib|using|keep|keeping|\w+'s) )*"
)
_WORDS_AFTER_NAME = rf"(?: (?:npm |python |go |rust )?(?P<kind>{_KINDS})| (?:module|sdk|client|imports?|directly))?"
_NAME = re.compile(rf"(?i){_WORDS_BEFORE_NAME}(?P<kind_before>{_KINDS} (?=`))?(?P<name>.+?){_WORDS_AFTER_NAME}")
_QUOTED = re.compile(r"`([^`]+)`")

_EVERYWHERE = (
    r"(?:any(?:thing| \w+)|new \w+|production(?: code)?|favou?r of"
    r"|(?:this|the|our) (?:project|repo|repository|code ?base|code|app|package|crate)"
    r"|(?:any|all) circumstances)\b"
)
_CONDITION = re.compile(r"(?i)\b(?:when|whenever|where|if|unless|except|until|without)\b")
_PLACE = re.compile(rf"(?i),? ?(?:directly )?(?:in|inside|within|outside|on|at|from|under|out of) (?!{_EVERYWHERE})")
_OUTSIDE = re.compile(r"(?i),? ?(?:directly |anywhere )?outside\b")
_DIRECTLY = re.compile(r"(?i)\bdirectly\b")
_NEGATED_VERB = re.compile(
    r"(?i)\b(?:(?:must|should|shall|will|may|do|does|can|are)(?: ?not| never|n't)|won't|can't|never)\b"
)
_BEFORE_SUBJECT = re.compile(r"[,:(]|\b(?:and|but|so|then)\b")
# What stands before "must not" in a rule that is for all of a project's code.
_ANY_SUBJECT = re.compile(
    rf"(?i)\W*(?:{_EVERYWHERE}|(?:all )?(?:code|source(?: code)?|files)|please|just|also|.* to"
    r"|.*\b(?:we|you|I|agents?|assistants?|Claude|contributors|developers|team)\b.*)?\W*"
)
_PURPOSE = re.compile(rf"(?i),? ?(?:directly )?(?:for|to|as|with|by) (?!{_EVERYWHERE})")


class RuledOut(NamedTuple):
    """Words that a sentence rules out, which may or may not name a package."""

    name: str
    cue: Cue
    is_quoted: bool = False
    """Whether the name is in backticks."""
    is_called_package: bool = False
    """Whether the sentence calls it a library, a package, a crate or the like."""
    is_first_word: bool = False
    """Whether it opens its sentence, where any word may have a capital."""
    is_in_one_place: bool = False
    """Whether it is ruled out only somewhere, as by "in handlers" or "tests must not"."""
    has_exception: bool = False
    """Whether it is allowed somewhere, as by "outside the API client", or in the wrapper that "directly" implies."""
    purpose: str = ""
    """The words that limit the ban to one use, such as "for sessions"."""


class Reading(NamedTuple):
    """What a text rules out, and the rest of its words."""

    ruled_out: tuple[RuledOut, ...]
    rest: str


@functools.lru_cache(maxsize=64)  # A title is read for what it rejects, and then for what it chooses.
def read_statement(text: str, catalogue: Catalogue) -> Reading:
    """Read a title or a constraint. What it rules out only on a condition is neither ruled out nor in the rest."""
    plain = _EMPHASIS.sub("", text[:_MAX_SENTENCE_CHARACTERS].replace("’", "'"))
    ruled_out: list[RuledOut] = []
    rest = []
    for match in _CLAUSE.finditer(plain):
        clause = match[0].strip(" .!;—–-")
        remainder = clause
        for cue, start, end in _rejected_spans(clause, catalogue):
            ruled_out += _names_in_span(clause, cue, start, end)
            remainder = remainder[:start] + CUT.ljust(end - start) + remainder[end:]
        rest.append(" ".join(remainder.split()))
    return Reading(tuple(ruled_out), "; ".join(rest))


def read_alternative(text: str) -> list[RuledOut]:
    """Read the name of an alternative, such as "the Joi library or Yup" or "`html5lib` as a fallback"."""
    text = re.sub(r"(?i)^use ", "", _EMPHASIS.sub("", text[:_MAX_SENTENCE_CHARACTERS]))
    names = [_read_name(item, "contrast") for item in _items(text)]
    if names:
        names[0] = names[0]._replace(is_first_word=text.startswith(names[0].name))
    if any(name.is_quoted for name in names):
        return names
    return [RuledOut(name, "contrast", is_quoted=True) for name in _QUOTED.findall(text)] or names


def _rejected_spans(clause: str, catalogue: Catalogue) -> Iterator[tuple[Cue, int, int]]:
    """Yield the bounds of each list of names that the clause rejects, with what rejects it."""
    for match in [*_VERDICT.finditer(clause), *_KEEP_OUT.finditer(clause)]:
        yield "other", *match.span("names")
    for match in [*_CUE.finditer(clause), *_MOVE.finditer(clause)]:
        if not _is_rejection(match, catalogue):
            continue
        start = match.end()
        if examples := _EXAMPLES_FOLLOW.match(clause, start):
            start = examples.end()
        if names := _NAMES.match(clause, start):
            yield _cue_of(match), start, _end_of_list(names, match)


def _cue_of(match: re.Match[str]) -> Cue:
    cues: tuple[Cue, ...] = ("import", "use", "contrast")
    return next((cue for cue in cues if match.lastgroup == cue), "other")


def _is_rejection(cue: re.Match[str], catalogue: Catalogue) -> bool:
    """Tell a rejection from "is not X", from "JSON over HTTP", and from "never use X instead of Y", which keeps Y."""
    before = cue.string[: cue.start()]
    word = cue[0].strip().lower()
    if before.count("`") % 2:
        return False
    if word == "not" and _AUXILIARY.search(before):
        return False
    if word == "over" and not _is_preference(cue, catalogue):
        return False
    return _NEGATION.search(before) is None


def _is_preference(over: re.Match[str], catalogue: Catalogue) -> bool:
    clause = over.string
    if is_preference(clause, over.start(), clause[over.end() :], catalogue):
        return True
    names = _TWO_NAMES.match(clause)
    if names is None or names["other"].lower() in catalogue.technologies:
        return False
    topics = {library.topic for library in libraries_called(names["chosen"])}
    return any(library.topic in topics for library in libraries_called(names["other"]))


def _end_of_list(names: re.Match[str], cue: re.Match[str]) -> int:
    """Return where the rejected names end. In "Instead of Joi, Zod" and "No Joi, Zod is enough", that is at the comma."""
    first, comma, others = names[0].partition(", ")
    opens_with_contrast = cue.start() == 0 and cue.lastgroup == "contrast"
    if comma and opens_with_contrast and not re.search(r" (?:or|nor) ", others):
        return names.start() + len(first)
    if new_thought := _NEW_THOUGHT.search(names[0]):
        return names.start() + new_thought.start()
    return names.end()


def _names_in_span(clause: str, cue: Cue, start: int, end: int) -> list[RuledOut]:
    if _CONDITION.search(clause[:start].removesuffix("without using ")) or _CONDITION.search(clause, end):
        return []
    after = clause[end:]
    if verdict := _VERDICT.match(clause, start):
        after = re.sub(r"^ (?:by|with) .*", "", clause[verdict.end() :])
    is_in_one_place = bool(_PLACE.match(clause) or _PLACE.match(after))
    if cue in ("import", "use") and _has_narrow_subject(clause[:start]):
        is_in_one_place = True
    has_exception = bool(_OUTSIDE.match(after) or _DIRECTLY.search(clause))
    purpose = ""
    if _PURPOSE.match(after) and not re.search(r"(?i)\b(?:replace|swap|from|off) (?:out )?$", clause[:start]):
        purpose = after.lstrip(", ")
    elif _PURPOSE.match(clause):
        purpose = clause.partition(",")[0]
    names = []
    for item in _items(clause[start:end]):
        name = _read_name(item, cue)
        if _LIST_OF_PACKAGES.search(clause[:start]):
            name = name._replace(is_called_package=True)
        name = name._replace(is_in_one_place=is_in_one_place, has_exception=has_exception, purpose=purpose)
        names.append(name._replace(is_first_word=clause.startswith(name.name)))
    return names


def _has_narrow_subject(opening: str) -> bool:
    """Say whether words such as "Handlers must not import" speak of only a part of the project."""
    verbs = list(_NEGATED_VERB.finditer(opening))
    if not verbs:
        return False
    subject = _BEFORE_SUBJECT.split(opening[: verbs[-1].start()])[-1]
    return not _ANY_SUBJECT.fullmatch(subject)


def _items(names: str) -> list[str]:
    """Split a list of names. In "names like `a` or `b`", both are examples of something else, and are left out."""
    listed = _EXAMPLES.split(names)[0]
    items = [item.strip(" .") for item in _LIST_SEPARATOR.split(listed)]
    return [item for item in items if item]


def _read_name(item: str, cue: Cue) -> RuledOut:
    match = _NAME.fullmatch(item)
    if match is None:
        return RuledOut(item, cue)
    is_called_package = bool(match["kind"] or match["kind_before"])
    with_its_kind = item[match.start("name") :]
    if libraries_called(with_its_kind) or with_its_kind.endswith(" Framework"):  # As in "React Testing Library".
        return RuledOut(with_its_kind, cue)
    if quoted := _QUOTED.fullmatch(match["name"]):
        return RuledOut(quoted[1], cue, is_quoted=True, is_called_package=is_called_package)
    # "The requests library" is one library, where "logging libraries" and "a logging library" are a kind of them.
    is_one = item.lower().startswith("the ") or item.lower().endswith("crate")
    return RuledOut(match["name"], cue, is_called_package=is_called_package and is_one and not item.endswith("s"))
