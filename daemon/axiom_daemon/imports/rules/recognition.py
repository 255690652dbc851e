"""Deciding whether a sentence that has no lead-in states a rule."""

import re

from axiom_daemon.imports.rules import grammar, programs, topics
from axiom_daemon.imports.rules.grammar import any_of
from axiom_daemon.imports.rules.surroundings import Surroundings
from axiom_daemon.rulefiles.blocks import Block
from axiom_daemon.rulefiles.prose import CODE_SPAN, mask_asides, mask_code

_DUE = re.compile(
    r"(?i)\b(?:before|after|prior to) (?:\S+ ){0,5}?"
    + any_of(
        "commit, push, chang, edit, modif, finish, finaliz, submit, consider, open, creat, merg, add, updat, PR, "
        "running, writing"
    )
    + r"|^(?:if|when|whenever) (?:you )?(?:chang|modif|edit|add|touch|updat)"
)
_HOW_TO = re.compile(r"(?i)^to \w+[^,]*(?:, (?!use the)|$)|^(?:try|or|either|optionally) (?!to )")
_IF_IN_TROUBLE = re.compile(r"(?i)\bif you (?:want|need|don't have|see|get|receive)\b")
_RUNS_SOMETHING = re.compile(r"(?i)(?:run|execute|start|install|build|open|set up|launch|stop|pass|check|navigate)\b")
_PURPOSE = re.compile(r"(?i)^use `x*`(?: \w+)? to \w")
_NAMES_A_THING = re.compile(r"(?:`x*`(?:(?:, | / | or )`x*`)*|[\w-]+[./][\w./-]+)(?: \(x*\))?(?::| [-–—→]) ")
_LIMIT = re.compile(r"(?i)\b(?:max(?:imum)?|at most|at least|minimum|required|only|always|never|no)\b")
_DESCRIBES = re.compile(
    r"(?i)\b(?:located|managed|defined|configured|stored|found|lives?|available|see|provides?|contains?|can|may|optional|fine|ok)\b"
)
_NAMING_HABIT = re.compile(r"(?i)\b(?:are|is) (?:always )?(?:prefixed|suffixed|named|written in)\b|\bfiles mirror\b")
_SETS_A_HABIT = re.compile(r"(?i)(?:^|[,;:] )(?:keep|put|place|follow|name|write|treat|add \w+ tests|add tests)\b")
_IN_PRESENT_TENSE = re.compile(r"(?i)\b(?:use|uses|follow|follows|go|goes|require|requires|return|returns)\b")
_OPENS_A_FACT = re.compile(
    r"(?i)(?:this|it|uses|(?:always )?runs|tools?|config|desired|location|purpose|status|exclusions)\b"
)
_FILE_NAME = re.compile(r"`[\w./*{},-]*(?:/|\.[a-z]{1,5})`")


def is_rule(sentence: str, block: Block, surroundings: Surroundings, *, is_first: bool) -> bool:
    """Tell whether a sentence states a rule. `is_first` says that it opens its block."""
    if sentence.endswith("?") or topics.is_signpost(sentence):
        return False
    if grammar.is_explicit(sentence):
        return True
    masked = mask_code(sentence)
    if (
        _NAMES_A_THING.match(masked)
        and not _DUE.search(masked)
        and (not _is_about_names(surroundings) or _has_command(sentence))
    ):
        return False
    if grammar.gives_an_order(sentence):
        if grammar.split_label(sentence)[0].lower() in ("fix", "solution", "workaround"):
            return False
        if _DUE.search(masked) or _DUE.search(surroundings.condition):
            return True
        if surroundings.topic == "reference":
            return not _has_command(sentence) and not block.is_step and _SETS_A_HABIT.search(masked) is not None
        return not _is_how_to(sentence, block, surroundings)
    if surroundings.topic == "reference":
        return False
    if _NAMING_HABIT.search(masked):
        return True
    return is_first and block.kind == "item" and _is_convention(sentence, block, surroundings)


def _is_about_names(surroundings: Surroundings) -> bool:
    return any(re.search(r"(?i)naming|conventions|style", label) for label in surroundings.labels[-1:])


def _has_command(sentence: str) -> bool:
    return any(programs.is_command(code.strip("`")) for code in CODE_SPAN.findall(sentence))


def _is_how_to(sentence: str, block: Block, surroundings: Surroundings) -> bool:
    """Tell whether an order only says how to do a thing, for whoever wants to."""
    label, rest = grammar.split_label(sentence)
    masked = mask_code(rest)
    if _HOW_TO.search(masked) or label.lower().startswith("to "):
        return True
    if _IF_IN_TROUBLE.search(masked) and _has_command(sentence):
        return True
    if surroundings.topic == "rules":
        return False
    shows_commands = any(
        child.kind == "code" and child.language in programs.SHELL_LANGUAGES for child in block.children
    )
    if not _has_command(sentence) and not (shows_commands and sentence.endswith(":")):
        return False
    return bool(_RUNS_SOMETHING.match(masked) or _PURPOSE.match(masked) or (label and rest.startswith("`")))


def _is_convention(phrase: str, block: Block, surroundings: Surroundings) -> bool:
    """Tell whether an entry with no order in it, such as "Line length: 100", sets a convention."""
    label, rest = grammar.split_label(phrase)
    if phrase.endswith(":") or _has_command(phrase) or _DESCRIBES.search(mask_asides(phrase)):
        return False
    if len(phrase.split()) < (2 if label else 3) or (block.children and not label) or _FILE_NAME.fullmatch(rest):
        return False
    if block.parent and block.parent.kind == "item" and surroundings.labels[-1:] != (block.parent.text.rstrip(":"),):
        return False
    if _LIMIT.search(mask_asides(phrase)) and not grammar.has_verb(rest):
        return True
    is_checklist = any("checklist" in each.lower() for each in surroundings.labels[-2:])
    if grammar.has_verb(rest) and not is_checklist and not _IN_PRESENT_TENSE.search(mask_asides(rest)):
        return False
    if _OPENS_A_FACT.match(phrase):
        return False
    is_near = topics.topic_of(surroundings.labels[-1]) == "rules" if surroundings.labels else False
    if not is_near and not label and "`" not in phrase and not _LIMIT.search(phrase) and grammar.has_verb(phrase):
        return False
    return surroundings.topic == "rules" and topics.topic_of(surroundings.labels[-1]) != "reference"
