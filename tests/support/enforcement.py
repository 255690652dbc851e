"""Model-labelled tool calls, each with the required decisions and the files that it is judged against."""

import json

import msgspec

from axiom_client.protocol.daemon import Register, Unregister
from axiom_client.protocol.decision_requests import AddDecisions
from axiom_client.protocol.decisions import Draft
from tests.support.sandbox import DATA


def outcomes(box, name):
    """Each case, and whether the installed hook stopped it, in a project of its own."""
    for number, line in enumerate((DATA / "enforcement" / name).read_text().splitlines()):
        case, root = json.loads(line), box.home / f"case-{abs(hash(name))}-{number}"
        root.mkdir()
        for path, text in case.get("files", {}).items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        box.call(Register(), root)
        drafts = [msgspec.convert(each | {"enforcement": "required"}, Draft) for each in case["decisions"]]
        box.call(AddDecisions(drafts), root)
        yield case, box.before(case["tool"], case["input"], cwd=root, session=root.name).verdict != "pass"
        box.call(Unregister(), root)
