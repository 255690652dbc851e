"""Wording a list's entry, or a table's row, so that it has its author's sense without what stands above it."""

import re

from axiom_daemon.imports.rules import grammar, programs
from axiom_daemon.rulefiles import senses
from axiom_daemon.rulefiles.lead_ins import LeadIn
from axiom_daemon.rulefiles.prose import mask_code
from axiom_daemon.rulefiles.verbs import VERBS

_POINTER = re.compile(
    r"(?i)\b(?:any of )?(?:the following|these)(?: (?!without|unless|before|directly|manually|by|in)\w+)?"
)
_ENDS_IN_MODAL = re.compile(
    r"(?i)\b(?:not|never|don't|must|always|should|shall"
    r"|(?:needs?|ha(?:s|ve)|required|expected) to)(?: ever)?$"
)
_CURE = re.compile(r"(?i)^(?:always|prefer|instead|only|make sure|ensure|remember)\b|\binstead\W*$")

_CAPTION_OF_OBJECTS = re.compile(
    r"(?i)(?:what|files|folders|commands|things)(?: that)?(?: you| agents)?(?: must| should| to)? (?:not|never)(?: to)? (\w+)"
)
_IS_A_CAPTION = re.compile(r"(?i)(?:\w+ ){1,3}(?:not to|to not|to never|to avoid)\b")
_SMALL_WORDS = frozenset("An The Any All Always Every Each New Only If When For Agents You We".split())


def upper_first(text: str) -> str:
    """Give a text a capital, unless it opens with a name such as "pnpm" or "camelCase"."""
    word = text.partition(" ")[0]
    is_name = not word.replace("'", "").rstrip(":,").isalpha() or not word.islower()
    if is_name or (word in programs.PROGRAMS and not grammar.is_imperative(text)):
        return text
    return text[0].upper() + text[1:]


def lower_first(text: str) -> str:
    """Take the capital from an opening verb, and leave it on a name."""
    word = text.partition(" ")[0]
    is_plain = grammar.opens_with_verb(text) or grammar.opens_with_gerund(text) or grammar.is_negative(text)
    if word == "A" or (word[1:].islower() and (is_plain or word in _SMALL_WORDS)):
        return text[0].lower() + text[1:]
    return text


def under_lead_in(lead_in: LeadIn, entry: str) -> str:
    """Join an entry to the lead-in that sets its sense. Return nothing if it is unclear what the two mean."""
    stem = re.sub(r"^[\W\d]+|[\s:.!]+$", "", grammar.without_preamble(lead_in.text)) if len(lead_in.text) > 1 else ""
    if lead_in.sense == "ask":
        return _asking(stem, entry)
    if lead_in.sense == "must":
        return _duty(stem, entry)
    if stands_alone(entry):
        return entry
    if lead_in.sense == "ban":
        return as_ban(stem, entry)
    if lead_in.sense == "mistake":
        return _mistake(stem, entry)
    return ""


def stands_alone(entry: str) -> bool:
    """Tell whether an entry under a ban has a sense of its own: it is a ban already, or it says what to do instead."""
    first_clause = grammar.first_clause_of(entry)
    label, rest = grammar.split_label(first_clause)
    if grammar.opens_with_gerund(first_clause.removeprefix("Not ")):
        return False
    if grammar.is_negative(first_clause) or _CURE.search(first_clause):
        return True
    if label and not grammar.opens_with_verb(label):
        return grammar.is_explicit(rest)
    return not grammar.opens_with_verb(first_clause) and grammar.is_explicit(first_clause)


def as_ban(stem: str, entry: str) -> str:
    """Word as a ban an entry under a lead-in such as "Never", or under none."""
    label, _ = grammar.split_label(entry)
    is_order = grammar.opens_with_verb(label or entry)
    if stem and not senses.is_bare(stem):
        return _completed(stem, entry, is_order=is_order)
    if is_order:
        return f"{_negation_in(stem)} {lower_first(entry)}"
    if grammar.opens_with_gerund(entry.removeprefix("Not ")) or not stem or "avoid" in stem.lower():
        return f"Avoid {lower_first(entry)}" if not label else f"Avoid: {entry}"
    return f"Forbidden: {entry}"


def _negation_in(stem: str) -> str:
    if re.fullmatch(rf"(?i){grammar.NEVER}", stem):
        return stem
    return "Never" if "never" in stem.lower() else "Do not"


def _completed(stem: str, entry: str, *, is_order: bool) -> str:
    """Finish a sentence such as "Never run these without asking" with an entry."""
    if caption := _CAPTION_OF_OBJECTS.fullmatch(stem):
        stem = f"Do not {caption[1].lower()}"
    head = grammar.first_clause_of(entry).rstrip(".")
    explanation = entry[len(head) :]
    pointer = _POINTER.search(mask_code(stem))
    before, after = (stem[: pointer.start()].rstrip(), stem[pointer.end() :]) if pointer else (stem, "")
    if is_order:
        before = re.sub(r"(?i) do$", "", before)
    if not before or _IS_A_CAPTION.match(stem):
        return f"{stem}: {entry}"
    if _ENDS_IN_MODAL.search(before):
        return f"{before} {lower_first(head)}{after}{explanation}" if is_order else f"{stem}: {entry}"
    last_word = before.rpartition(" ")[2].lower()
    takes_object = last_word in VERBS or last_word in ("avoid", "when", "if", "to", "in", "for", "before")
    stays_capital = lower_first(head)[:1].isupper() and last_word != "use" and not after
    if takes_object and not is_order and not stays_capital:
        return f"{before} {lower_first(head)}{after}{explanation}"
    return f"{stem}: {entry}"


def _duty(stem: str, entry: str) -> str:
    is_order = grammar.opens_with_verb(entry) or entry.lower().startswith(("not ", "be ", "have "))
    if entry.lower().startswith("not ") and not _ENDS_IN_MODAL.search(stem):
        return f"Do {entry}"
    if not entry.lower().startswith("not ") and (grammar.is_negative(entry) or _CURE.match(entry)):
        return entry
    if stem and not senses.is_bare(stem):
        is_whole = not is_order and (grammar.is_explicit(entry) or grammar.gives_an_order(entry))
        return entry if is_whole else _completed(stem, entry, is_order=is_order)
    if is_order and _ENDS_IN_MODAL.search(stem) and " " in stem:
        return f"{stem} {lower_first(entry)}"
    if is_order and "always" in stem.lower():
        return f"Always {lower_first(entry)}"
    if is_order or grammar.is_explicit(entry) or grammar.gives_an_order(entry):
        return entry
    return f"{stem}: {entry}" if stem else ""


def _asking(stem: str, entry: str) -> str:
    if not senses.is_bare(stem):
        return _completed(stem, entry, is_order=grammar.opens_with_verb(entry))
    if grammar.is_negative(entry):
        return entry
    if grammar.opens_with_gerund(entry) or entry.lower().startswith("before "):
        return "Ask before " + re.sub(r"(?i)^before ", "", lower_first(entry))
    return f"Ask first: {entry}"


def _mistake(stem: str, entry: str) -> str:
    if grammar.opens_with_gerund(entry.removeprefix("Not ")):
        return f"Avoid {entry[0].lower()}{entry[1:]}"
    label, _ = grammar.split_label(entry)
    if grammar.opens_with_verb(label or entry):
        return ""
    if grammar.gives_an_order(entry):  # As in "Stale types: run the generator".
        return entry if re.search(r"(?i)pitfall|mistake", stem) else f"{stem}: {entry}"
    is_to_avoid = re.search(r"(?i)anti|avoid", stem) and not grammar.has_verb(label or entry)
    return f"Avoid: {entry}" if is_to_avoid else ""
