import pytest

from axiom_client.protocol.decision_requests import Resolve
from axiom_client.protocol.tools import AddDecision, QueryDecisions
from tests.support.sandbox import CELERY, SQLITE
from tests.support.terminal import on_terminal


def test_two_branches_that_supersede_one_decision_differently_are_reported_after_the_merge(axiom):
    old = axiom.add("Invoices go out monthly")
    axiom.commit()
    for branch, title in (("left", "Bill on demand"), ("right", "Charge each order")):
        axiom.git("switch", "--quiet", "-c", branch, "main")
        axiom.add(title, supersedes=(old.id,))
        axiom.commit()
    axiom.git("merge", "--quiet", "--no-edit", "left")
    assert [each.reason for each in axiom.conflicts()] == [f"Each supersedes {old.id}, in a different way."]


def test_opposite_rulings_from_two_branches_reopen_the_conflict_and_lose_neither_side(axiom):
    sides = axiom.add(SQLITE), axiom.add(CELERY)
    conflict = sides[1].conflicts[0].id
    axiom.commit()
    for branch, winner in zip(("left", "right"), sides, strict=True):
        axiom.git("switch", "--quiet", "-c", branch, "main")
        axiom.call(Resolve(conflict, "keep", winner.id))
        axiom.commit()
    axiom.git("merge", "--quiet", "--no-edit", "left")

    assert axiom.titles() == [SQLITE, CELERY]
    assert "ruled on this conflict differently" in axiom.conflicts()[0].reason
    axiom.call(Resolve(conflict, "dismiss"))
    assert (axiom.titles(), axiom.conflicts()) == ([SQLITE, CELERY], [])


@pytest.mark.parametrize("ruling", ["--keep", "--dismiss", "--defer"])
def test_any_ruling_can_be_undone(axiom, ruling):
    sqlite, conflict = axiom.add(SQLITE), axiom.add(CELERY).conflicts[0]
    assert "no ruling to undo" in axiom.ctl("resolve", conflict.id, "--undo", expect=1).stderr
    axiom.ctl("resolve", conflict.id, ruling, *[sqlite.id] * (ruling == "--keep"))
    axiom.ctl("resolve", conflict.id, "--undo")
    assert (axiom.titles(), axiom.conflicts()) == ([SQLITE, CELERY], [conflict])


def test_a_timeline_follows_the_edges_beyond_what_matches(axiom):
    first = axiom.add("Prisma as the ORM")
    second = axiom.add("Drizzle for data access", supersedes=(first.id,))
    rival = axiom.add("TypeORM maps the entities")
    related = axiom.add("Drizzle seeds the demo accounts")
    axiom.add("Unrelated")

    timeline = axiom.json("timeline", "prisma")
    assert [(each["id"], each["status"]) for each in timeline] == [
        (first.id, "superseded"),
        (second.id, "active"),
        (rival.id, "active"),
    ]
    assert [(edge["kind"], edge["id"]) for edge in timeline[1]["edges"]] == [
        ("supersedes", first.id),
        ("contradicts", rival.id),
        ("relates-to", related.id),
    ]
    assert f"superseded by {second.id}" in axiom.ctl("timeline", "prisma").stdout


def test_a_query_warns_of_a_plan_that_revives_something(axiom):
    axiom.add("Validate with Zod", alternatives=("Joi: no type inference",))
    old = axiom.add("Prisma as the ORM")
    axiom.add("Drizzle as the ORM", supersedes=(old.id,))

    def warnings(plan):
        return [line for line in axiom.tool(QueryDecisions(plan)).text.splitlines() if line.startswith("WARNING")]

    assert "rejected Joi. Why: no type inference" in warnings("Should I check the signup form with Joi?")[0]
    assert f"this resembles {old.id}" in warnings("add a Prisma model for orders")[0]
    assert warnings("validate the signup form") == warnings("add a Drizzle ORM table") == []


def test_a_restatement_is_linked_never_dropped_and_merged_with_nothing_lost(axiom):
    first = axiom.add("Use PostgreSQL as the database", rationale="Transactions.", alternatives=("MySQL",))
    reply = axiom.tool(
        AddDecision("PostgreSQL is our primary database", constraints=("One cluster",), enforcement="required")
    )
    assert not reply.is_error
    assert f"restatement of {first.id}" in reply.text
    assert (len(axiom.titles()), axiom.conflicts()) == (2, [])

    assert "Merged as" in on_terminal("axiomctl", "review", typed="a\n")
    (merged,) = axiom.json("decisions")
    fields = ("title", "rationale", "alternatives", "constraints", "enforcement")
    assert [merged[name] for name in fields] == [first.title, "Transactions.", ["MySQL"], ["One cluster"], "required"]
    assert not any(axiom.json("review").values())


def test_review_lists_without_a_terminal_and_takes_proposals_with_one(axiom):
    axiom.add("Suggested", status="proposed")
    assert "on a terminal" in axiom.ctl("review").stdout
    on_terminal("axiomctl", "review", typed="y\n")
    (decision,) = axiom.json("decisions")
    axiom.ctl("retire", decision["id"])
    assert axiom.statuses() == {"Suggested": "retired"}
