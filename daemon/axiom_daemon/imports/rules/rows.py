"""Wording the rule in a row of a table."""

import re

from axiom_daemon.imports.rules import grammar, programs, titles
from axiom_daemon.imports.rules.surroundings import Surroundings
from axiom_daemon.imports.rules.titles import as_ban, lower_first, upper_first
from axiom_daemon.rulefiles import senses
from axiom_daemon.rulefiles.lead_ins import is_rejected_column
from axiom_daemon.rulefiles.passages import BlockPassages
from axiom_daemon.rulefiles.prose import CODE_SPAN

_CHOSEN_COLUMN = re.compile(r"(?i)✅|\b(?:do|use|good|prefer\w*|correct|right|instead|replacement|alternative)\b")
_TRIGGER = re.compile(r"(?i)(?:(always|never|must) )?(?:run )?((?:after|before) .*)")


def title_of(each: BlockPassages, surroundings: Surroundings) -> str:
    """Word the rule that a row states, or return nothing if it states none."""
    cells = each.block.cells
    header = each.block.parent
    if header and header.kind == "header" and each.lead_in.text == header.text:
        return _contrast_in(header.cells, cells)
    if each.lead_in.sense in ("ban", "ask"):
        return titles.under_lead_in(each.lead_in, " - ".join(filter(None, cells)))
    if title := _rule_in(cells):
        return title
    is_convention = surroundings.labels and re.search(r"(?i)naming|conventions", surroundings.labels[-1])
    if is_convention and header and header.kind == "header" and senses.CROSS not in each.block.text:
        return f"{surroundings.labels[-1]}: {cells[0]}: {', '.join(cells[1:])}"
    return ""


def _contrast_in(header: list[str], cells: list[str]) -> str:
    """Word a row of a table that has a column for what not to do."""
    rejected = chosen = ""
    others = []
    for name, cell in zip(header, cells, strict=False):
        words = senses.without_mark(cell)[1].strip("-—– .")
        if is_rejected_column(name):
            rejected = words
        elif _CHOSEN_COLUMN.search(name):
            chosen = words
        else:
            others.append(words)
    if not rejected:
        return ""
    is_phrase = not (grammar.opens_with_verb(rejected) or grammar.is_negative(rejected))
    if chosen and is_phrase and not grammar.opens_with_verb(chosen) and not grammar.is_explicit(chosen):
        title = f"Use {chosen}, not {rejected}"
    else:
        ban = rejected if grammar.is_negative(rejected) else as_ban("", rejected)
        title = f"{ban}; instead: {lower_first(chosen)}" if chosen else ban
    has_subject = others and not is_rejected_column(header[0]) and not _CHOSEN_COLUMN.search(header[0])
    return f"{others[0]}: {title}" if has_subject else title


def _rule_in(cells: list[str]) -> str:
    """Word a row that has a rule in one of its cells, or return nothing."""
    cells = [cell if cell[:1] in senses.MARKS else grammar.without_preamble(cell) for cell in cells if cell]
    if any(cell[:1] == senses.CROSS for cell in cells):
        return ""
    commands = [cell for cell in cells if CODE_SPAN.fullmatch(cell) and programs.is_command(cell.strip("`"))]
    for index, cell in enumerate(cells):
        trigger = _TRIGGER.fullmatch(cell)
        if trigger and len(commands) == 1:
            return upper_first(f"{trigger[1] or ''} run {commands[0]} {trigger[2][0].lower()}{trigger[2][1:]}".strip())
        if grammar.is_explicit(cell):
            subject = ", ".join(cells[:index])
            return f"{subject}: {cell}" if subject else " - ".join(cells)
    return ""
