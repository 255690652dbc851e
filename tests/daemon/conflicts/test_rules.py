import pytest

from axiom_client.protocol.decisions import Decision
from axiom_daemon.catalogue.model import built_in
from axiom_daemon.conflicts.rules import Rules
from axiom_daemon.projects.revisions import hold
from tests.support.sandbox import CELERY, SQLITE


def flags(*decisions):
    """The flags on the last decision. Each is a title, or a decision's fields."""
    rules, live = Rules(built_in()), {}
    for number, fields in enumerate(decisions):
        decision = Decision(
            id=f"d{number}", created=f"{number:03}", **{"title": fields} if isinstance(fields, str) else fields
        )
        held = hold(decision, "", "")
        live[held.key] = held
        rules.learn(held)
    return list(rules.flags(held, live))


@pytest.mark.parametrize(
    ("older", "newer", "kind", "says"),
    [
        (SQLITE, CELERY, "hazard", "one writer lock"),
        ("Prisma as the ORM", "Move data access to Drizzle", "same-role", "Prisma and Drizzle"),
        (
            {"title": "Validate with Zod", "alternatives": ("Joi: no types",)},
            "Joi checks the forms",
            "revival",
            "“no types”",
        ),
        ("Use requests, not httpx", "Use httpx, not requests", "revival", "httpx"),
    ],
)
def test_a_contradiction_is_flagged_with_its_reason(older, newer, kind, says):
    (flag,) = flags(older, newer)
    assert flag.kind == kind
    assert says in flag.reason


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Prisma as the ORM", "Prisma manages migrations"),
        ("Prisma as the ORM", "Do not use Drizzle"),
        ("PostgreSQL is the database", "Cache sessions in Redis"),
        (
            {"title": "Vue for the shop", "paths": ("shop/**",)},
            {"title": "React for the admin", "paths": ("admin/**",)},
        ),
    ],
)
def test_compatible_decisions_are_not(older, newer):
    assert flags(older, newer) == []
