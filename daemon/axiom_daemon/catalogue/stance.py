"""What a decision adopts and what it rejects, read from its words.

A technology that is only mentioned, compared or moved away from is not a choice.
"""

import re
import sys
from collections.abc import Iterator

from msgspec import Struct

from axiom_client.protocol.decisions import Content
from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import Catalogue, Technology
from axiom_daemon.catalogue.quantities import Amount, amounts

_PHRASE_END = (
    r"(?=[;:()—–]|, (?!\S+(?:,| or | and |$))|\. | - |\.?$"
    r"| (?:for|in|on|at|because|since|when|until|unless|to|with|by|but|as)\b)"
)
_REFUSAL = re.compile(
    r"(?<![\w-])(?:(?:do not|don't|never|must not|will not|won't|no longer|stop) (?:use|using|add|adopt|import|install|depend on)"
    r"|instead of|rather than|in place of|in preference to|not|no more|no|never|neither|avoid|without|ban|forbid|reject"
    r"|(?:drop|remove|retire|replace|swap(?: out)?|deprecate|ditch|abandon|supersede)s?"
    r"|replacing|dropping|phase out|(?:move|migrate) off|away from)"
    rf" (?P<what>.{{1,120}}?){_PHRASE_END}",
    re.IGNORECASE,
)
_MOVE = re.compile(r"(?<![\w-])from (?P<what>.{1,80}?)(?= to )", re.IGNORECASE)
_PREFERENCE = re.compile(r"(?<![\w-])over (?P<what>.{1,80}?)" + _PHRASE_END, re.IGNORECASE)
_VERDICT = re.compile(
    r"(?:^|(?<=[;:,] ))(?P<what>[^;:,]{1,80}?) (?:is|are|was|were|stays?) "
    r"(?:banned|forbidden|deprecated|rejected|retired|dropped|removed|out\b|ruled out|not (?:allowed|used|permitted)|replaced)",
    re.IGNORECASE,
)
_UNDECIDED = re.compile(
    r"^(?:re-?)?(?:evaluate|compare|benchmark|spike|investigate|consider|explore|revisit|trial|postpone|defer|assess|research)\b"
    r"(?! (?:with|on|using|by)\b)|\b(?:vs|versus)\b|\?$|\b(?:postponed|deferred|undecided|on hold|not yet)\b",
    re.IGNORECASE,
)
# Rearranging what is already there says that it is in use, not that it is the one choice for its role.
_UPKEEP = re.compile(r"(?i)(?:merge|combine|split|rename|upgrade|centrali[sz]e|resize|tune) (?!on |to |with )")
_BAN = re.compile(r"(?:no|never|do not|don't|must not|avoid)\b", re.IGNORECASE)
_ALTERNATIVE = re.compile(r"(?P<name>.+?)(?:(?::| [—–-]|,? because) +(?P<why>.*)| \((?P<aside>.*)\)\.?)?", re.DOTALL)
_AGAINST = re.compile(
    r"(?i)n't\b|\b(?:not|no|never|nor|cannot|without|than|unlike|instead|rather|but|though|although|whereas|while|would|could|might|"
    r"if|too|like|consider\w*|reject\w*|ruled|tried|avoid\w*|drop\w*|remov\w*|replac\w*|old|previous\w*|legacy|from|still|later|"
    r"earlier|was|were|had|stays?|remains?|overkill|compar\w*|only)\b"
)
_ADOPTING = frozenset(
    "use uses using adopt adopts with via through on in to as by into onto under keep choose prefer pick is are".split()
)
_ONLY_MENTIONING = frozenset(
    "than like unlike of against for legacy old existing former import imports export exports".split()
)
_MOVES_DATA = re.compile(
    r"(?i)\b(?:import|migrat|export|cop[yi]|read|mov|extract|sync|load|pull|port|backfill|ingest|replicat|convert)"
)
_ARTICLES = frozenset("the a an our all plain".split())
_MAX_TEXT_CHARACTERS = 4000


class Rejection(Struct, frozen=True, gc=False):
    name: str
    why: str
    technologies: tuple[Technology, ...]
    rest: tuple[str, ...]
    """The roots of the name's other words."""
    is_ban: bool
    """Said in the title or a constraint, not merely listed among the alternatives."""


class Stance(Struct, frozen=True, gc=False):
    chosen: tuple[Technology, ...]
    roles: tuple[tuple[str, Technology], ...]
    rejected: tuple[Rejection, ...]
    topic: tuple[str, ...]
    """The roots of the title's words, without those that it rejects."""
    traits: tuple[str, ...]
    amounts: tuple[Amount, ...]
    relied_on: tuple[str, ...]
    """In lower case, the names that the rationale uses without holding anything against them."""


def read_stance(content: Content, catalogue: Catalogue) -> Stance:
    adopted, refused = _split_title(content.title, catalogue)
    topic = words.content(words.folded(adopted))
    chosen = () if _UNDECIDED.search(content.title) else tuple(dict.fromkeys(_choices(adopted, topic, catalogue)))
    roles = tuple(
        (role, technology) for technology in chosen for role in _roles_meant(technology, topic, content, catalogue)
    )
    if _UPKEEP.match(content.title):
        roles = ()
    bans = (match["what"] for each in content.constraints if _BAN.match(each) for match in _REFUSAL.finditer(each))
    rejected = [_rejection(name, "", catalogue, is_ban=True) for name in refused]
    items = (_rejection(item, "", catalogue, is_ban=True) for name in bans for item in re.split(r", | or | nor ", name))
    # One everyday word out of a constraint, such as "screen" or "update", would match half the log.
    rejected += [each for each in items if each.technologies or len(each.rest) > 1]
    for alternative in content.alternatives:
        name, why = split_alternative(alternative)
        rejected.insert(0, _rejection(name, why, catalogue, is_ban=False))
    stated = "\n".join([content.title, *content.constraints])
    traits = catalogue.traits_of(
        "" if _UNDECIDED.search(content.title) else adopted,
        stated,
        f"{stated}\n{_reason(content)}"[:_MAX_TEXT_CHARACTERS],
    )
    return Stance(
        chosen, roles, tuple(rejected), tuple(topic), traits, amounts(adopted), _relied_on(content, catalogue)
    )


def _reason(content: Content) -> str:
    """Sections after the first, such as an ADR's context and options, speak of what was not chosen."""
    return content.rationale[:_MAX_TEXT_CHARACTERS].partition("\n\n#")[0]


def _relied_on(content: Content, catalogue: Catalogue) -> tuple[str, ...]:
    sentences = re.split(r"(?<=[.!?])\s+", _reason(content))
    names: dict[bool, set[str]] = {True: set(), False: set()}
    for sentence in sentences:
        written = words.split(sentence)
        found = {word.lower() for word in written if not (word[1:].islower() or word.isupper()) and word.isalpha()}
        found |= {
            each.name.lower() for _, _, each in catalogue.mentions([w.lower() for w in written]) if not each.is_word
        }
        names[_AGAINST.search(sentence) is None] |= found
    listed = " ".join(content.alternatives).lower()
    return tuple(sys.intern(name) for name in names[True] - names[False] if name not in listed)


def split_alternative(text: str) -> tuple[str, str]:
    """The name and the reason in `name`, `name: why not` or `name (why not)`."""
    match = _ALTERNATIVE.fullmatch(text)
    return (match["name"], match["why"] or match["aside"] or "") if match else (text, "")


def _split_title(title: str, catalogue: Catalogue) -> tuple[str, list[str]]:
    """The title without the phrases that it rejects, and those phrases."""
    refused: list[str] = []

    def cut(match: re.Match[str]) -> str:
        refused.append(match["what"])
        return ","

    def cut_if_rival(match: re.Match[str]) -> str:
        # "Zod over Joi" is a preference; "JSON over HTTP" is not.
        before, after = (
            {t for _, _, t in catalogue.mentions(words.folded(e))}
            for e in (match.string[: match.start()], match["what"])
        )
        is_rival = any(catalogue.shared_roles(one, other) for one in before for other in after)
        return (
            cut(match) if is_rival or re.search(r"(?i)\b(?:prefer|choose|chose|pick)", match.string) else match.group()
        )

    title = re.sub(r"(?i)\bnon-(?=\w)", "non", title)
    adopted = _PREFERENCE.sub(cut_if_rival, _REFUSAL.sub(cut, _MOVE.sub(cut, _VERDICT.sub(cut, title))))
    return adopted, refused


def _choices(adopted: str, topic: frozenset[str], catalogue: Catalogue) -> Iterator[Technology]:
    written = words.split(adopted)
    folded = [word.lower() for word in written]
    for start, end, technology in catalogue.mentions(folded):
        before = next((word for word in reversed(folded[:start]) if word not in _ARTICLES), "")
        before = "on" if folded[max(start - 2, 0) : start] == ["top", "of"] else before
        if before == "from" and _MOVES_DATA.search(adopted):
            continue
        if before in _ONLY_MENTIONING and not (before == "for" and adopted.startswith(",")):
            continue
        if folded[end : end + 1] in (["style"], ["compatible"], ["like"], ["free"], ["era"]):
            continue
        is_plain_word = technology.is_word and folded[start:end] == list(words.folded(technology.name))
        if not is_plain_word or _is_meant_as_name(
            technology, written[start], start, before, folded[end : end + 1], topic, catalogue
        ):
            yield technology


def _is_meant_as_name(
    technology: Technology,
    spelt: str,
    position: int,
    before: str,
    after: list[str],
    topic: frozenset[str],
    catalogue: Catalogue,
) -> bool:
    """For `requests`, `Room` or `Go`: whether this is the technology, and not the everyday word."""
    if technology.name[0].isupper() and position:
        return spelt[0].isupper()
    stands_alone = after in ([], [","], [";"], ["and"], ["for"], ["as"], ["everywhere"])
    if position:
        return (
            before in ("use", "uses", "using", "adopt", "with", "prefer", "to", "via", "on") and stands_alone
        ) or _has_cue(technology, topic, catalogue, before)
    is_subject = spelt == technology.name and bool(after) and after[0].endswith("s") and not spelt.islower()
    return stands_alone or is_subject or (spelt == technology.name and _has_cue(technology, topic, catalogue, "use"))


def _has_cue(technology: Technology, topic: frozenset[str], catalogue: Catalogue, before: str) -> bool:
    others = topic - words.content(words.folded(technology.name))
    return before in _ADOPTING and any(catalogue.is_cued(role, others) for role in technology.roles)


def _roles_meant(technology: Technology, topic: frozenset[str], content: Content, catalogue: Catalogue) -> list[str]:
    """Of a technology's roles, those that the title points to or, failing that, those that need no pointing, or its paths do."""
    others = topic - words.content(words.folded(technology.name))
    cued = [role for role in technology.roles if catalogue.is_cued(role, others)]
    if plain := cued or [role for role, choice in technology.roles.items() if not choice.cued]:
        return plain
    context = words.content(words.folded(" ".join(content.paths)))
    return [role for role in technology.roles if catalogue.is_cued(role, context)]


def _rejection(name: str, why: str, catalogue: Catalogue, *, is_ban: bool) -> Rejection:
    folded = words.folded(name[:200])
    mentions = [
        (start, end, technology)
        for start, end, technology in catalogue.mentions(folded)
        if not technology.is_word
        or end - start == len(folded)
        or (technology.name in name and technology.name[0].isupper() and start)
    ]
    # In "Twilio SendGrid" the first name only says whose the second is.
    mentions = [each for each in mentions if all(each[1] != other[0] for other in mentions)]
    rest = [word for index, word in enumerate(folded) if not any(start <= index < end for start, end, _ in mentions)]
    return Rejection(name, why, tuple(technology for _, _, technology in mentions), tuple(words.content(rest)), is_ban)
