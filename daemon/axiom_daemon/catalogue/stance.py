"""What a decision adopts and what it rejects, read from its words."""

import re

from msgspec import Struct

from axiom_client.protocol.decisions import Content
from axiom_daemon.catalogue import refusals, words
from axiom_daemon.catalogue.choices import AdoptedTitle
from axiom_daemon.catalogue.model import Catalogue, Mention, Technology
from axiom_daemon.catalogue.quantities import Amount, amounts

# A title that only weighs its options chooses none of them.
_UNDECIDED = re.compile(
    r"^(?:re-?)?(?:evaluate|compare|benchmark|spike|investigate|consider|explore|revisit|trial|postpone|defer|assess|research)\b"
    r"(?! (?:with|on|using|by)\b)|\b(?:vs|versus)\b|\?$|\b(?:postponed|deferred|undecided|on hold|not yet)\b",
    re.IGNORECASE,
)
# Rearranging what is already there says that it is in use, not that it is the one choice for its role.
_UPKEEP = re.compile(r"(?i)(?:merge|combine|split|rename|upgrade|centrali[sz]e|resize|tune) (?!on |to |with )")
_ALTERNATIVE = re.compile(r"(?P<name>.+?)(?:(?::| [—–-]|,? because) +(?P<why>.*)| \((?P<aside>.*)\)\.?)?", re.DOTALL)
# A sentence with one of these words may hold something against the names in it.
_AGAINST = re.compile(
    r"(?i)n't\b|\b(?:not|no|never|nor|cannot|without|than|unlike|instead|rather|but|though|although|whereas|while|would|could|might|"
    r"if|too|like|consider\w*|reject\w*|ruled|tried|avoid\w*|drop\w*|remov\w*|replac\w*|old|previous\w*|legacy|from|still|later|"
    r"earlier|was|were|had|stays?|remains?|overkill|compar\w*|only)\b"
)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+")
_MAX_TEXT_CHARACTERS = 4000
_MAX_NAME_CHARACTERS = 200


class Rejection(Struct, frozen=True, gc=False):
    """One thing that a decision rejects."""

    name: str
    why: str
    technologies: tuple[Technology, ...]
    other_roots: tuple[str, ...]
    """The roots of the name's other words."""
    is_ban: bool
    """Said in the title or a constraint, not merely listed among the alternatives."""


class Stance(Struct, frozen=True, gc=False):
    """What the conflict rules know of a decision's words. Roots are sorted, so that every process breaks a tie alike."""

    chosen: tuple[Technology, ...]
    roles: tuple[tuple[str, Technology], ...]
    """Each role that the decision fills, with the technology that fills it."""
    rejected: tuple[Rejection, ...]
    topic: tuple[str, ...]
    """The roots of the title's words, without those that it rejects."""
    amounts: tuple[Amount, ...]
    traits: tuple[str, ...] = ()
    """Left empty by `read_stance`, since they are slow to find and only the conflict rules need them."""


def read_stance(content: Content, catalogue: Catalogue) -> Stance:
    """Read what a decision chooses and rejects."""
    adopted, refused = refusals.split_title(content.title, catalogue)
    title = AdoptedTitle(adopted, catalogue)
    is_undecided = only_weighs_options(content.title)
    chosen = () if is_undecided else title.choices()
    return Stance(
        chosen=chosen,
        roles=_roles_filled(content, title, chosen),
        rejected=_rejections(content, refused, catalogue),
        topic=tuple(sorted(title.topic)),
        amounts=amounts(adopted),
    )


def only_weighs_options(title: str) -> bool:
    """Say whether a title leaves the matter open, as "Evaluate Zod" does."""
    return _UNDECIDED.search(title) is not None


def split_alternative(text: str) -> tuple[str, str]:
    """Return the name and the reason in `name`, `name: why not` or `name (why not)`."""
    match = _ALTERNATIVE.fullmatch(text)
    if match is None:
        return text, ""
    return match["name"], match["why"] or match["aside"] or ""


def _roles_filled(
    content: Content, title: AdoptedTitle, chosen: tuple[Technology, ...]
) -> tuple[tuple[str, Technology], ...]:
    if _UPKEEP.match(content.title):
        return ()
    filled = []
    for technology in chosen:
        for role in title.roles_meant(technology, content.paths):
            filled.append((role, technology))
    return tuple(filled)


def _rejections(content: Content, refused_in_title: list[str], catalogue: Catalogue) -> tuple[Rejection, ...]:
    rejections = []
    for alternative in reversed(content.alternatives):
        name, why = split_alternative(alternative)
        rejections.append(_read_rejection(name, why, catalogue, is_ban=False))
    for phrase in refused_in_title:
        rejections.append(_read_rejection(phrase, "", catalogue, is_ban=True))
    for constraint in content.constraints:
        for phrase in refusals.banned_phrases(constraint):
            ban = _read_rejection(phrase, "", catalogue, is_ban=True)
            # One everyday word out of a constraint, such as "screen" or "update", would match half the log.
            if ban.technologies or len(ban.other_roots) > 1:
                rejections.append(ban)
    return tuple(rejections)


def _read_rejection(name: str, why: str, catalogue: Catalogue, *, is_ban: bool) -> Rejection:
    folded = words.split_lower(name[:_MAX_NAME_CHARACTERS])
    mentions = [mention for mention in catalogue.mentions(folded) if _names_technology(mention, name, len(folded))]
    starts = {mention.start for mention in mentions}
    technologies = []
    named_positions: set[int] = set()
    for mention in mentions:
        # In "Twilio SendGrid" the first name only says whose the second is.
        if mention.end not in starts:
            technologies.append(mention.technology)
            named_positions.update(range(mention.start, mention.end))
    other_roots = words.roots_of_words(word for position, word in enumerate(folded) if position not in named_positions)
    return Rejection(name, why, tuple(technologies), tuple(sorted(other_roots)), is_ban)


def _names_technology(mention: Mention, phrase: str, phrase_words: int) -> bool:
    """Say whether a mention in a rejected phrase means the technology, and not an everyday word."""
    technology = mention.technology
    is_whole_phrase = mention.end - mention.start == phrase_words
    if is_whole_phrase or not technology.is_word:
        return True
    has_capital = technology.name[0].isupper() and technology.name in phrase
    return has_capital and mention.start > 0


def read_traits(content: Content, catalogue: Catalogue) -> tuple[str, ...]:
    """Find the catalogue's traits that a decision has."""
    adopted = ""
    if not only_weighs_options(content.title):
        adopted, _ = refusals.split_title(content.title, catalogue)
    stated = "\n".join([content.title, *content.constraints])
    text = f"{stated}\n{reason_of(content)}"
    return catalogue.trait_matcher.match(adopted, stated, text[:_MAX_TEXT_CHARACTERS])


def reason_of(content: Content) -> str:
    """Return the rationale's first section. Later ones, such as an ADR's options, speak of what was not chosen."""
    return content.rationale[:_MAX_TEXT_CHARACTERS].partition("\n\n#")[0]


def relied_on(content: Content, catalogue: Catalogue) -> set[str]:
    """Return, in lower case, the names that the rationale uses without holding anything against them."""
    favoured: set[str] = set()
    doubted: set[str] = set()
    for sentence in _SENTENCE_BREAK.split(reason_of(content)):
        names = _names_in(sentence, catalogue)
        if _AGAINST.search(sentence):
            doubted.update(names)
        else:
            favoured.update(names)
    alternatives = " ".join(content.alternatives).lower()
    return {name for name in favoured - doubted if name not in alternatives}


def _names_in(sentence: str, catalogue: Catalogue) -> set[str]:
    """Return, in lower case, the sentence's technologies and its words in mixed case, such as `TipTap`."""
    written = words.split(sentence)
    names = {word.lower() for word in written if _is_mixed_case(word)}
    for mention in catalogue.mentions([word.lower() for word in written]):
        if not mention.technology.is_word:
            names.add(mention.technology.name.lower())
    return names


def _is_mixed_case(word: str) -> bool:
    return not word[1:].islower() and not word.isupper() and word.isalpha()
