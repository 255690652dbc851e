"""Telling whether a file that a person has named holds rules, or is to be read as something else."""

import os
import re

from axiom_daemon.imports import rulefiles
from axiom_daemon.imports.adr import collection
from axiom_daemon.imports.rules.statements import statements_in
from axiom_daemon.rulefiles import places
from axiom_daemon.rulefiles.disk import FilesOnDisk
from axiom_daemon.rulefiles.references import PROSE_SUFFIXES, is_named_for_rules

_HOSTS_ENDINGS = (".mdc", ".instructions.md", "copilot-instructions.md")
_NAMED_AS_ADR = re.compile(r"(?i)\d|m?adr")
_PART_OF_ADR = re.compile(
    r"(?im)^[#*_ |-]{0,8}(?:status|axiom|decision(?: outcome)?|deciders|consequences)[*_ ]{0,4}(?::|\||$)"
)
_FEWEST_FLAT_RULES = 3


def is_rule_file(path: str, root: str) -> bool:
    """Tell whether a file is one that hosts read, one that those bring in, or plainly rules and no ADR."""
    folder, name = os.path.split(path)
    if places.is_known_to_hosts(path) or places.is_known_to_hosts(name) or name.endswith(_HOSTS_ENDINGS):
        return True
    if not name.lower().endswith(PROSE_SUFFIXES):
        return False
    if _NAMED_AS_ADR.match(name) or collection.FOLDER_NAME.fullmatch(os.path.basename(folder)):
        return False
    text = FilesOnDisk(folder).read(name) or ""
    if _PART_OF_ADR.search(text):
        return False
    if is_named_for_rules(name) or rulefiles.is_brought_in(root, path):
        return True
    flat_rules = [statement for statement in statements_in(text, lambda _: False) if statement.is_flat]
    return len(flat_rules) >= _FEWEST_FLAT_RULES
