"""The documents that a rule file brings in: by `@import`, or by a link that points to more rules."""

import re
from typing import NamedTuple

from axiom_daemon.rulefiles.blocks import Block, blocks_in
from axiom_daemon.rulefiles.prose import CODE_SPAN, LINK, mask_code

PROSE_SUFFIXES = (".md", ".mdc", ".markdown")

_IMPORT = re.compile(r"(?<![^\s(*_])@((?:[\w./~-]|\\ )+)")
_LONE_PATH = re.compile(r"[\w./-]{1,300}")
_PATH_IN_PROSE = re.compile(r"(?<![^\s`(])[\w./-]{1,300}(?:\.mdc?|/)(?![\w/])")
_NAME_WORD = re.compile(r"[a-z]+")
_RULE_WORDS = frozenset(
    "rule rules convention conventions guideline guidelines standards style styles styleguide instructions".split()
)
_AGENT_WORDS = frozenset("agents claude gemini copilot".split())
# These are written for people, whatever a rule file says of them.
_GENERAL_DOCUMENTS = frozenset("readme contributing changelog license security code_of_conduct skill".split())
_ORDER_TO_FOLLOW = re.compile(
    r"(?i)\b(?:follow|obey|adhere to|comply with|must read|always read)\b[^.]{0,50}$"
    r"|\b(?:rules|conventions|instructions) (?:are|live)\b[^.]{0,30}$"
)
_LOOK_BACK_CHARACTERS = 80


class Reference(NamedTuple):
    path: str
    """As written. A folder's ends in a slash."""
    is_import: bool


def references_in(text: str) -> list[Reference]:
    """List a file's imports, and its links to rules."""
    # Where git makes no symbolic links, it writes the target's path as the file's text.
    if _LONE_PATH.fullmatch(text.strip()):
        return [Reference(text.strip(), is_import=False)]
    found = []
    for block in blocks_in(text):
        if block.kind != "code":
            found += _references_of(block)
    return found


def is_named_for_rules(path: str) -> bool:
    """Tell whether a path's last part says that it holds rules, as `style-guide.md` and `agents/rules/` do."""
    name = path.rstrip("/").rpartition("/")[2]
    words = set(_NAME_WORD.findall(name.lower()))
    if words & _RULE_WORDS:
        return True
    return name.rpartition(".")[0].isupper() and bool(words & _AGENT_WORDS)


def is_general_document(path: str) -> bool:
    """Tell whether a file is one such as `README.md`, which is written for people."""
    name = path.rpartition("/")[2].lower()
    return name.partition(".")[0] in _GENERAL_DOCUMENTS or "template" in name or name.startswith("_")


def _references_of(block: Block) -> list[Reference]:
    written = " ".join(line.text for line in block.lines)
    found = []
    for match in _IMPORT.finditer(mask_code(written)):
        found.append(Reference(match[1].rstrip("._").replace("\\ ", " "), is_import=True))
    for match in LINK.finditer(written):
        target = (match[2] or "").strip("<> ").removeprefix("mdc:").partition("#")[0].replace("%20", " ")
        if _points_to_rules(target, written, match.start()):
            found.append(Reference(target, is_import=False))
    without_links = LINK.sub("", written)
    for match in _PATH_IN_PROSE.finditer(without_links):
        is_folder = match[0].endswith("/")
        # A folder called `rules/` or `styles/` in a map of the project holds code.
        if not is_folder and _points_to_rules(match[0], without_links, match.start()):
            found.append(Reference(match[0], is_import=False))
    return found


def _points_to_rules(path: str, written: str, start: int) -> bool:
    if not path or "://" in path or is_general_document(path):
        return False
    if is_named_for_rules(path) or "/rules/" in f"/{path}":
        return True
    before = CODE_SPAN.sub("", written[max(start - _LOOK_BACK_CHARACTERS, 0) : start])
    return path.endswith(PROSE_SUFFIXES) and bool(_ORDER_TO_FOLLOW.search(before))
