"""How an import reads in the activity feed."""

from axiom_client.protocol.audit import QueryAudit
from axiom_client.protocol.tools import AddCheck, AddRule, Remember
from tests.support.checks import NO_FLOATS


def test_each_event_of_an_import_has_a_sentence(axiom):
    axiom.add("Validate with Joi")
    zod = axiom.add("Validate with Zod", alternatives=("Joi",))
    axiom.ctl("resolve", zod.conflicts[0].id, "--keep", zod.id)
    axiom.tool(AddCheck(axiom.add("Money is whole cents").id, NO_FLOATS))
    axiom.tool(Remember("pattern", "Buoys drift"))
    axiom.tool(AddRule("No purging", commands=("tidepool purge",)))
    axiom.ctl("export", "-o", axiom.home / "all.json")
    (other := axiom.home / "other").mkdir()
    axiom.ctl("init", cwd=other)
    axiom.ctl("import", axiom.home / "all.json", cwd=other)

    entries = axiom.call(QueryAudit(), other).entries
    openings = {entry.event.kind: entry.sentence[0] for entry in entries if entry.event.kind.endswith(".imported")}
    assert openings == {
        "checks.imported": "imported checks",
        "decision.imported": "imported ",
        "memory.imported": "imported the memory ",
        "rules.imported": "imported rules",
        "rulings.imported": "imported rulings",
    }
