"""What the import contracts cannot hold."""

import re

from axiom_daemon.enforcement.builtin import DEFAULT_RULES
from tests.support.sandbox import REPOSITORY

DAEMON = REPOSITORY / "daemon/axiom_daemon"


def test_the_architecture_page_maps_every_package():
    page = (REPOSITORY / "docs/architecture.md").read_text()
    rows = [line.split("|")[2] for line in page.splitlines() if re.match(r"\| \d+ \|", line)]
    mapped = {name for row in rows for name in re.findall(r"`(\w+)`", row)}
    assert mapped == {path.parent.name for path in DAEMON.glob("*/__init__.py")}


def test_objections_that_spell_out_an_action_agree_with_the_default_rules():
    spelt = set()
    for path in DAEMON.rglob("*.py"):
        source = path.read_text()
        constants = dict(re.findall(r'^(\w+) = "([\w-]+)"$', source, re.MULTILINE))
        for name, action in re.findall(r'\bObjection\(\s*"?([\w-]+)"?,\s*"(\w+)"', source):
            spelt.add((constants.get(name, name), action))
    differing = {(rule, action) for rule, action in spelt if DEFAULT_RULES[rule].action != action}
    # These two have a second action: where a denial would end the host's run, and for a file that was not checked in full.
    assert differing == {("file-lease", "warn"), ("unchecked", "warn")}
