"""A project with a rule file, for tests of adoption."""

import re

from axiom_client.protocol.adoption import Adopt, DecideAll
from axiom_client.protocol.tools import AdoptRules, RuleAnswer

DESTROY = "- Never run `terraform destroy`.\n"
GENERATED = "- Do not edit `dist/` by hand.\n"
MONEY = "- Never store money as a float.\n"
SMALL = "- Prefer small functions.\n"
RULES = f"# Tidepool\n\n## Rules\n\n{DESTROY}{GENERATED}{MONEY}{SMALL}"
ADR = (
    "# 1. Keep readings in PostgreSQL\n\n## Status\n\nAccepted\n\n## Decision\n\nWe will keep readings in PostgreSQL.\n"
)


def adopt_all(box, text=RULES, name="CLAUDE.md"):
    """Write a rule file, approve all that it proposes, and commit."""
    box.write(name, text)
    box.call(Adopt())
    box.call(DecideAll(True, all=True))
    box.commit()


def is_enforced(box, **fields):
    """Whether the rule in DESTROY stops its command, which is only a string to the guard."""
    return "required decision" in box.bash("terraform destroy", **fields).reason


def ids_in(reply):
    """The id of each item in a batch, by its line."""
    batch = reply.text.rpartition("\nLeft: ")[2]
    return dict(re.findall(r"(?m)^(- (\w+) .*)", batch))


def id_of(reply, words):
    (item_id,) = [item_id for line, item_id in ids_in(reply).items() if words in line]
    return item_id


def answer(box, *answers, session="s1"):
    return box.tool(AdoptRules(tuple(RuleAnswer(**each) for each in answers)), session)
