import itertools
import random
import subprocess
import sys

import pytest

from axiom_daemon.conflicts.pair_rules.reach import are_out_of_reach
from axiom_daemon.conflicts.pairs import Side
from axiom_daemon.conflicts.rules import ConflictRules
from axiom_daemon.projects.stances import Stances
from tests.support.logs import (
    FOLDER,
    false_flags,
    flagged_pairs,
    read_logs,
    records_of,
    replay,
    without_conflicts,
    without_paths,
)
from tests.support.sandbox import CELERY, REPOSITORY, SQLITE


def d(title, *alternatives, path=None, **fields):
    return {"title": title, "alternatives": alternatives, "paths": (path,) if path else (), **fields}


def flags(*decisions):
    """The flags that the last decision raises."""
    return list(replay([d(each) if isinstance(each, str) else each for each in decisions]))[-1][1]


@pytest.mark.parametrize(
    ("older", "newer", "kind", "says"),
    [
        (SQLITE, CELERY, "hazard", "one writer lock"),
        (CELERY, SQLITE, "hazard", "several writers"),
        ("Prisma as the ORM", "Move data access to Drizzle", "same-role", "Prisma and Drizzle"),
        ("Use PostgreSQL", "Use MongoDB", "same-role", "PostgreSQL and MongoDB"),
        (
            d("Orchestrate with Airflow", path="dags/**"),
            d("Dagster runs the pipelines", path="flows/**"),
            "same-role",
            "Dagster",
        ),
        (d("Validate with Zod", "Joi: no types"), "Joi checks the forms", "revival", "“no types”"),
        (d("Validate with Zod", "Joi (no types)"), "Joi checks the forms", "revival", "“no types”"),
        (
            d("Zod over Joi", rationale="It is small. Joi infers nothing."),
            "Use Joi",
            "revival",
            "“Joi infers nothing.”",
        ),
        ("Use requests, not httpx", "Use httpx, not requests", "revival", "httpx"),
        ("Prisma as the ORM", "Migrate from Prisma to Drizzle", "revival", "Prisma"),
        ("Format dates with Moment.js", "Moment.js is banned", "revival", "Moment"),
        (
            d("Class weights", "Synthetic oversampling", path="m/**"),
            d("Add synthetic oversampling", path="m/**"),
            "revival",
            "Synthetic",
        ),
        (
            d("Plain text box", "TipTap", path="e/**"),
            d("Inline italics", path="e/**", rationale="Rows mount TipTap."),
            "revival",
            "Tip",
        ),
        ("Ping timeout of 10 seconds", "Ping timeout is 30s", "value", "two different values"),
        ("Use PostgreSQL as the database", "PostgreSQL is our primary database", "duplicate", "same thing"),
    ],
)
def test_a_pair_is_flagged_with_its_reason(older, newer, kind, says):
    (flag,) = flags(older, newer)
    assert flag.kind == kind
    assert says.lower() in flag.reason.lower()


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Prisma as the ORM", "Prisma seeds the demo accounts"),
        ("Prisma as the ORM", "Do not use Drizzle"),
        ("Prisma as the ORM", "Evaluate Drizzle next quarter"),
        ("Prisma as the ORM", d("Paginate with cursors", rationale="Drizzle does the same.")),
        ("PostgreSQL is the database", "Import old orders from MySQL"),
        ("PostgreSQL is the database", "SQLite for unit tests"),
        (d("PostgreSQL holds orders", "Redis: not durable"), "Cache product pages in Redis"),
        (d("Vue for the shop", path="shop/**"), d("React for the admin", path="admin/**")),
        (d("Jest for unit tests", path="apps/api/**"), d("Vitest for unit tests", path="apps/web/**")),
        (d("httpx for outbound calls", "requests"), "Retry failed requests with backoff"),
        (
            d("Plain text box", "TipTap", path="e/**"),
            d("Inline italics", path="e/**", rationale="TipTap would be too heavy."),
        ),
        (d("Access tokens last 15 minutes", path="a/**"), d("Refresh tokens last 30 days", path="a/**")),
        ("Migration phase 1", "Migration phase 2"),
        ("Support Python 3.11", "Support Python 3.12"),
        ("Use C# for the decoder", "Use C# for the encoder"),
    ],
)
def test_compatible_decisions_are_not(older, newer):
    assert flags(older, newer) == []


def test_a_follow_up_does_not_raise_the_same_conflict_again():
    assert flags("Prisma as the ORM", "Drizzle as the ORM", "Drizzle generates the row types") == []
    assert len(flags("Prisma as the ORM", "Prisma seeds the demo accounts", "Drizzle as the ORM")) == 1


@pytest.mark.parametrize(("name", "least_recall"), [("logs.jsonl", 0.55), ("more-logs.jsonl", 0.48)])
def test_the_rules_keep_their_precision_and_recall_on_the_logs_that_they_were_written_beside(name, least_recall):
    right = wrong = labelled = 0
    for log in read_logs(FOLDER / name):
        conflicts, flagged = {frozenset((each["a"], each["b"])) for each in log["conflicts"]}, flagged_pairs(log).keys()
        right += len(flagged & conflicts)
        wrong += len(flagged - conflicts - set(map(frozenset, log["unclear"])))
        labelled += len(conflicts)
    assert right / (right + wrong) >= 0.9
    assert right / labelled >= least_recall


OURS = """
[roles.ledger]
role = "ledger service"
choices = { Abacus = {}, Tally9 = { also = ["T9"] } }

[traits.night-batch]
title = 'nightly batch'

[traits.live-balance]
title = 'live balance'

[hazards.stale]
between = ["night-batch", "live-balance"]
reason = "A nightly figure is not live."
"""


def test_a_project_adds_its_own_roles_and_hazards_and_a_mistake_keeps_them(axiom):
    for title in ("Book entries in Abacus", "Book entries in T9", "Settle in a nightly batch", "Show a live balance"):
        axiom.add(title)
    assert axiom.conflicts() == []
    axiom.write(".axiom/catalogue.toml", OURS)
    assert sorted(each.kind for each in axiom.conflicts()) == ["hazard", "same-role"]

    axiom.write(".axiom/catalogue.toml", OURS.replace('"live-balance"]', '"typo"]'))
    axiom.ctl("stop")
    assert len(axiom.conflicts()) == 2
    assert "names the trait `typo`" in axiom.ctl("status").stderr


@pytest.mark.parametrize(
    ("older", "newer", "is_flagged"),
    [
        ("Invitations expire after 48h", "An invitation can be accepted for 12 hours", True),
        ("Avatars are 64 px wide", "Banners are 900 px wide", False),
        ("Cap replies at 600 tokens", "The context window holds 8,192 tokens", False),
        ("Exit with 2 on a bad flag", "A clean run exits with status 0", False),
    ],
)
def test_two_values_in_the_same_files_clash_only_when_retold_of_one_subject(older, newer, is_flagged):
    assert bool(flags(*({"title": title, "paths": ["src/x/**"]} for title in (older, newer)))) == is_flagged


def why(title, rationale, *alternatives, path=None):
    return d(title, *alternatives, path=path, rationale=rationale)


@pytest.mark.parametrize("path", [None, "src/**", "**/*.ts"])
@pytest.mark.parametrize(
    ("older", "newer"),
    [
        (d("Invoices live in PostgreSQL", "MongoDB"), d("MongoDB for the recipe catalogue")),
        (d("Rive animates the avatar", "Lottie"), d("The splash screen is a Lottie file")),
        (d("Use Jest in the ledger service"), d("Vitest in the booking service")),
        (why("Mocha", "The ledger service came with it.", "Vitest"), why("Vitest", "The kiosk is built with Vite.")),
        (why("Use Kafka", "The telemetry pipeline replays.", "RabbitMQ"), why("Use RabbitMQ", "Billing needs delays.")),
        (d("Typesense for recipe search"), d("Algolia for the support articles")),
        (why("Request timeout 3 s", "Quotes go stale."), why("Request timeout 45 s", "Banks answer slowly.")),
        (why("Page size 25", "Cards are heavy."), why("Page size 500", "Auditors scan long lists.")),
        (d("The courier app keeps its queue in SQLite"), d("The pricing service runs 4 replicas")),
    ],
)
def test_decisions_about_different_things_are_not_flagged_when_their_paths_say_nothing(older, newer, path):
    paths = (path,) if path else ()
    assert flags({**older, "paths": paths}, {**newer, "paths": paths}) == []


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        (d("Invoices live in PostgreSQL", "MongoDB"), d("Move invoices to MongoDB")),
        (d("Use Jest in the ledger service"), d("The ledger service is tested with Vitest")),
        (why("Jest", "One runner for all services.", "Vitest"), d("Vitest in the booking service")),
        (why("Use PostgreSQL", "We need transactions.", "MongoDB"), why("Keep carts in MongoDB", "No schema.")),
        (why("Request timeout 3 s", "Quotes go stale."), why("Request timeout 45 s", "3 s was too short.")),
        (why("Ping timeout 10 s", "Targets answer at once."), why("Ping timeout 30 s", "Some targets are slow.")),
        (d("The pricing service keeps its rates in SQLite"), d("The pricing service runs 4 replicas")),
    ],
)
def test_without_paths_one_subject_or_a_decision_about_everything_is_still_flagged(older, newer):
    assert len(flags(older, newer)) == 1


@pytest.mark.parametrize(
    ("older", "newer", "is_flagged"),
    [
        (d("Snapshot every 60 seconds", path="jobs/**"), d("state.snapshotting.period is 5s", path="jobs/**"), True),
        (d("Discard frames over 40% blur", path="in/**"), d("Accept blur in frames up to 70%", path="in/**"), True),
        (
            d("Keep audit trails for 14 days", path="ops/**"),
            why("retention_period is 2160h", "Support needs last quarter's audit trails.", path="ops/**"),
            True,
        ),
        (
            d("Nightly backups are kept 35 days", path="db/**"),
            d("Staging holds backups a week, 7 days", path="db/**"),
            False,
        ),
        (d("The index has 12 shards", path="es/**"), d("Give up on an index after 3 failures", path="es/**"), False),
    ],
)
def test_a_setting_is_known_again_in_other_words_in_the_same_folder(older, newer, is_flagged):
    assert bool(flags(older, newer)) == is_flagged


def test_a_library_rejected_with_no_paths_is_flagged_in_a_decision_that_has_some():
    older = d("Luxon does the arithmetic of shifts", "Moment.js")
    assert len(flags(older, d("Birthdays are shown with Moment.js", path="web/people/**"))) == 1


def test_two_purposes_in_one_folder_may_each_have_their_own_choice():
    assert flags(d("Prisma for the ledger", path="api/**"), d("Kysely for sales reports", path="api/sales/**")) == []


def test_a_revival_is_not_raised_again_against_a_follow_up():
    assert len(flags(d("Prisma as the ORM", "Drizzle"), "Prisma is the ORM for data access", "Drizzle as the ORM")) == 1


@pytest.mark.parametrize("name", ["logs.jsonl", "more-logs.jsonl", "monorepos.jsonl"])
def test_logs_with_no_paths_in_which_nothing_contradicts_get_at_most_one_flag_in_200_decisions(name):
    logs = [without_paths(without_conflicts(log)) for log in read_logs(FOLDER / name)]
    decisions = sum(len(log["decisions"]) for log in logs)
    assert 200 * sum(len(false_flags(log)) for log in logs) <= decisions


def test_a_route_from_one_part_to_another_rejects_neither():
    route = d("Show the round trip from AppHost to the service", path="docs/**")
    assert flags(route, d("Open each example with AppHost", path="docs/**")) == []
    assert flags(d("Move the examples from AppHost to Compose", path="docs/**"), d("Open with AppHost", path="docs/**"))


def test_no_rule_flags_a_pair_that_is_taken_to_be_out_of_reach():
    logs = [
        log["decisions"] for name in ("logs", "monorepos", "more-logs") for log in read_logs(FOLDER / f"{name}.jsonl")
    ]
    mixed = [fields | {"id": f"d{number}"} for number, fields in enumerate(itertools.chain(*logs))]
    rules = ConflictRules(Stances())
    records = records_of(random.Random(0).sample(mixed, 400))
    sides = {record.key: Side(record.decision, rules.learn(record)) for record in records}
    skipped = [
        (one, other)
        for one, other in itertools.combinations(records, 2)
        if are_out_of_reach(sides[one.key], sides[other.key], rules.catalogue)
    ]
    assert len(skipped) > 10_000
    assert [(one.id, other.id) for one, other in skipped if rules.pair(one, other, {}).verdict()] == []


def test_the_same_decisions_are_compared_in_every_process():
    script = """
from axiom_daemon.conflicts.rules import ConflictRules
from axiom_daemon.projects.stances import Stances
from tests.support.logs import records_of

rules = ConflictRules(Stances())
titles = [f"Cache the {word}" for word in ("orders", "refunds", "invoices")] + ["Orders, refunds and invoices"]
live = {record.key: record for record in records_of({"title": title} for title in titles)}
for record in live.values():
    rules.learn(record)
cleared = set()
list(rules.flags(record, live, cleared))
print(sorted(cleared))
"""
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], cwd=REPOSITORY, env={"PYTHONHASHSEED": str(seed)})
        for seed in range(3)
    }
    assert len(outputs) == 1 and b"d3" in outputs.pop()
