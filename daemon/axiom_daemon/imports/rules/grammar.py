"""Telling an order from a description, by the form of an English sentence."""

import re
from itertools import pairwise

from axiom_daemon.rulefiles.prose import CODE_SPAN, mask_asides, mask_code, split_outside_code
from axiom_daemon.rulefiles.verbs import CLEAR_VERBS, NOUN_LIKE_VERBS, VERBS


def any_of(phrases: str) -> str:
    """Return the pattern that matches any of some phrases, which have commas between them."""
    return "(?:" + "|".join(phrase.strip() for phrase in phrases.split(",")) + ")"


SUBJECT = r"(?:(?:you|we|(?:ai |the )?agents?|claude) )?"
NEVER = SUBJECT + any_of(
    "never ever, never, (?:must|should|shall) never, (?:do|must|should|shall|may) ?not, don'?t, mustn't"
)
CLAUSE_BREAK = re.compile(r"; | ?[—–] ?| --? | (?:→|->) ")

_EMPHASIS_WORDS = any_of(
    "(?:very )?important, note, critical, warning, rule(?: #?\\d+)?, remember, caution, mandatory, required, "
    "requirement, tip, reminder, attention, must, hard rule, golden rule"
)
_LINKING_WORDS = any_of(
    "please, also, additionally, furthermore, in addition, in particular, then, finally, and, so, in general, similarly"
)
_PREAMBLE = re.compile(
    rf"(?i)^[^\w`\"'(\[<@./*$~?#\ufffd-]*(?:{_EMPHASIS_WORDS}(?:[:!]| [-–—]) +)*(?:{_LINKING_WORDS},? )?"
)
_CONDITION = re.compile(
    "(?i)"
    + any_of(
        "when, whenever, any ?time, (?:every|each) time, if, for, in, inside, within, before, after, while, during, once, "
        "where, unless, on"
    )
    + r"\b"
)
_ADVERBS = frozenset(
    "always only just also then first instead strongly explicitly generally simply manually carefully properly "
    "actively immediately consistently automatically regularly thoroughly clearly strictly do please".split()
)
_DETERMINERS = frozenset("the a an all any every each your their its".split())
_NOT_VERBS = frozenset(
    "in on at for with without from to of by as if when where while after before once since until unless and or but "
    "not only then also across within inside under over about between through via per like what how why which that "
    "this here there now often both is are was has have can will may see note refer learn visit given even just".split()
)
_FINITE_VERBS = frozenset(
    "is are was were has have live lives go goes uses contains provides includes runs requires require can will may "
    "must should fail fails cause causes applies serves catches exist exists reside resides follow follows use does "
    "takes happens".split()
)
_STARTS_A_SUBCLAUSE = frozenset(
    "that which when if where what whether so because unless before after to and how".split()
)
_WORD = re.compile(r"`x*`|[\w'-]+|[:/]")
_AT_CLAUSE_START = r"(?:^|[,;:(—–] ?|\. | - | but )"
_ORDER = re.compile(
    rf"(?i){_AT_CLAUSE_START}(?:please )?"
    rf"(?:{NEVER},? (?!hesitate|worry|be afraid|need|have |exist|know|currently|yet)\S|{NEVER}\W*$"
    rf"|{SUBJECT}(?:always (?!\w+(?:ed|[^s]s)\b)|(?:strongly )?prefer |avoid |only use |use only |make sure|be sure)\S?)"
)
_DUTY = re.compile(
    r"(?i)\b(?:must|shall|mustn't|shouldn't)\b|(?<!like it )\bshould\b(?! (?:be (?:sufficient|enough|able|fine)|see|work))"
    r"|\b(?:is|are) (?:strictly |now |always |strongly )?"
    + any_of("forbidden, banned, prohibited, not allowed, not permitted, mandatory, preferred, discouraged, off-limits")
    + r"|(?<!not )(?<!no )\b(?:required|mandatory) (?:for|in|on) (?:all|every|any|new)\b"
    r"|^(?:new|all|every|any|each|bug) [^,.:]{1,50} (?:requires?|needs?|ha(?:s|ve) to|go(?:es)? (?:in|through))\b"
    r"|\bbelongs? (?:in|under)\b|^only [^.]{1,100} may\b"
    r"|^use .* only (?:when|if|for|in)\b|\bneeds? to be \w+ed\b"
    r"|^(?-i:FORBIDDEN|BANNED|PROHIBITED) "
)
_NO_SUCH_THING = re.compile(
    r"(?i)(?:^|: )no (?!need|longer|one |setup|.*\b(?:needed|required|necessary|exists?|yet)\b)\S"
)
_CHOICE = re.compile(
    r"(?i)we (?:only |always )?(?:use|follow|prefer|require|put|keep|avoid|favou?r)\b"
    r"|(?:this|the) (?:project|repo|repository|codebase) (?:does not use|(?:uses|follows) .*(?:\bnot\b|for all|exclusively|only))"
)
_CONTRAST = re.compile(r"(?i)\b(?:instead of|rather than)\b|[,(—–] ?(?:not|never) ")
_RIVAL_TOOLS = re.compile(
    r"(?i)\b(?:pnpm|yarn|bun|npm|uv|poetry)`?,? \(?(?:not|never) `?(?:npm|yarn|pnpm|pip|poetry)\b"
)
_BAN_OR_MUST = re.compile(
    rf"(?i){_AT_CLAUSE_START}(?:{NEVER}|{SUBJECT}always|only use|use only)\b|^ask (?:first|before)|(?:^|: )no "
    r"|\b(?:must|shall|mandatory"
    r"|forbidden|banned|prohibited|not allowed|not permitted|required (?:for|in|on))\b"
)
_HEDGE = re.compile(
    r"(?i)\b"
    + any_of(
        "prefer, preferably, should\\w*, try to, consider, generally, usually, typically, ideally, recommended, "
        "(?:where|when|if|as|wherever|whenever) (?:possible|practical|feasible|appropriate|applicable)"
    )
    + r"\b"
)
_NEGATIVE = re.compile(rf"(?i)(?:{NEVER}|no|not|avoid|refrain|forbidden)\b")
_LABEL = re.compile(r"([^:.;]{1,60}): +(?=\S)")
_MOST_LABEL_WORDS = 6
_AFTER_CONDITION = re.compile("[,:] ")
# Before a colon and some code, other verbs only caption a command, as in "Get the logs: `make logs`".
_SETS_A_FORM = frozenset("use follow keep write prefix place put wrap include".split())
_HTTP_METHOD = re.compile(r"(?:GET|PUT|DELETE|UPDATE)(?:/| (?:operations|requests|endpoints|/))")


def without_preamble(sentence: str) -> str:
    """Drop what only draws attention to a sentence or links it to the last, such as "IMPORTANT:" or "Also,"."""
    return _PREAMBLE.sub("", sentence, count=1)


def split_label(sentence: str) -> tuple[str, str]:
    """Split a sentence such as "Database: use Postgres" at its colon. The label is empty if there is none."""
    label = _LABEL.match(mask_asides(sentence))
    if label is None or len(label[1].split()) > _MOST_LABEL_WORDS:
        return "", sentence
    return sentence[: label.end(1)], sentence[label.end() :]


def clauses_of(sentence: str) -> list[str]:
    """Split a sentence at its semicolons, dashes and arrows."""
    return [clause.strip() for clause in split_outside_code(CLAUSE_BREAK, sentence) if clause.strip()]


def first_clause_of(sentence: str) -> str:
    return (clauses_of(sentence) or [""])[0]


def is_condition(text: str) -> bool:
    return _CONDITION.match(text) is not None


def is_negative(sentence: str) -> bool:
    """Tell whether a sentence opens as a ban."""
    return _NEGATIVE.match(sentence) is not None


def is_explicit(sentence: str) -> bool:
    """Tell whether a sentence has words that only a rule has, such as "never", "must" or "use this, not that"."""
    masked = mask_code(sentence)
    if _ORDER.search(masked) or _NO_SUCH_THING.search(masked) or _CHOICE.match(masked):
        return True
    if _DUTY.search(mask_asides(sentence)):
        return True
    if _RIVAL_TOOLS.search(sentence):
        return True
    return bool(_CONTRAST.search(masked)) and gives_an_order(sentence)


def is_flat(sentence: str) -> bool:
    """Tell whether a sentence is a ban or a must, with nothing to soften it."""
    return bool(_BAN_OR_MUST.search(mask_code(sentence))) and not is_hedged(sentence)


def is_hedged(sentence: str) -> bool:
    first_clause = first_clause_of(sentence)
    masked = re.sub(r"(?i)should (?:never|always)|(?<=must ).*\bshould", "", mask_asides(first_clause))
    return bool(_HEDGE.search(masked)) or masked.lower().startswith("avoid")


def gives_an_order(sentence: str) -> bool:
    """Tell whether a sentence, or its part after a label, a condition or a dash, is in the imperative."""
    label, rest = split_label(sentence)
    if (
        len(label.split()) > 2
        and _first_word(label) in CLEAR_VERBS | {"group", "order", "name"}
        and is_imperative(label)
    ):
        return _first_word(label) in _SETS_A_FORM or not CODE_SPAN.fullmatch(rest)
    first, *later = clauses_of(rest) or [""]
    if is_imperative(first):
        return True
    if is_condition(first) and _has_order_after_condition(first):
        return True
    return any(_first_word(clause) in CLEAR_VERBS and is_imperative(clause) for clause in later)


def _has_order_after_condition(clause: str) -> bool:
    last_word = clause.rstrip(":").rpartition(" ")[2]
    if last_word in CLEAR_VERBS and not clause.endswith(f"to {last_word}:"):  # Its object is in the block below.
        return True
    parts = split_outside_code(_AFTER_CONDITION, clause)[1:]
    return any(is_imperative(part) and (_first_word(part) in CLEAR_VERBS or part == parts[0]) for part in parts)


def is_imperative(clause: str) -> bool:
    """Tell whether a clause opens with a verb that gives an order."""
    words = _words(clause)
    if len(words) < 2 or words[1] == ":" or _HTTP_METHOD.match(clause):
        return False
    if words[0] in CLEAR_VERBS:
        return words[1] not in _FINITE_VERBS and words[1] != "of"
    if words[0] in NOUN_LIKE_VERBS:
        is_long_enough = len(words) > 2 or words[1].endswith(("ly", "s"))
        return is_long_enough and words[1] not in ("of", "/") and not _has_own_verb(words[1:6])
    is_inflected = words[0].endswith(("s", "ed", "ing", "ly")) or not words[0].isalpha()
    return words[1] in _DETERMINERS and not is_inflected and words[0] not in _NOT_VERBS | _DETERMINERS


def opens_with_verb(entry: str) -> bool:
    """Tell whether an entry of a list can follow "never" or "must"."""
    if _words(entry)[1:2] == ["of"]:
        return False
    return is_imperative(entry) or (_first_word(entry) in VERBS and not split_label(entry)[0] and not has_verb(entry))


def opens_with_gerund(entry: str) -> bool:
    word = _first_word(entry)
    stem = word.removesuffix("ing")
    return word != stem and bool({stem, f"{stem}e", stem[:-1]} & (VERBS | {"forget", "miss"}))


def has_verb(text: str) -> bool:
    """Tell a whole sentence, such as "Tests live in `spec/`", from a phrase."""
    return _has_own_verb(_words(text)[1:])


def _has_own_verb(words: list[str]) -> bool:
    for word, following in pairwise([*words, ""]):
        if word in _STARTS_A_SUBCLAUSE:
            return False
        takes_object = word.endswith("s") and word not in _NOT_VERBS and following in ("the", "a", "an")
        if word in _FINITE_VERBS or takes_object:
            return True
    return False


def _words(clause: str) -> list[str]:
    words = _WORD.findall(mask_asides(clause).lower())
    while len(words) > 1 and words[0] in _ADVERBS and (words[0] != "do" or words[1] in VERBS):
        words.pop(0)
    return words


def _first_word(clause: str) -> str:
    return (_words(clause) or [""])[0]
