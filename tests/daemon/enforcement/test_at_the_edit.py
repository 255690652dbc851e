import os
import shutil
import signal

import pytest

from axiom_client.errors import AxiomError
from axiom_client.protocol.decision_requests import AddDecisions
from axiom_client.protocol.decisions import Draft, Forbids
from axiom_client.protocol.tools import AddDecision
from tests.support.enforcement import outcomes
from tests.support.sandbox import eventually

ZOD = "Validate with Zod, not Joi"
IMPORT = {"file_path": "src/a.ts", "content": 'import Joi from "joi";\n'}


@pytest.fixture
def zod(axiom):
    axiom.decision = axiom.add(ZOD, enforcement="required")
    axiom.commit()
    axiom.hook("SessionStart")
    return axiom


def test_every_case_in_five_languages_gets_its_verdict_through_the_installed_hook(axiom):
    results = list(outcomes(axiom, "cases.jsonl"))
    assert len(results) >= 150
    assert [case for case, is_stopped in results if is_stopped != (case["expect"] == "stop")] == []


@pytest.mark.parametrize(
    ("title", "alternatives", "expected"),
    [
        ("Zod instead of Joi", (), ["Joi"]),
        ("Pad by hand", ("left-pad: unmaintained", "a single table", "JSON", "Polling"), ["left-pad"]),
        (
            "Parse with lxml",
            ("the BeautifulSoup library (slow)", "`html5lib` as a fallback"),
            ["BeautifulSoup", "html5lib"],
        ),
        ("Meilisearch for search", ("Postgres full-text search",), []),
        ("No telemetry", (), []),
    ],
)
def test_only_names_of_packages_derive_a_ban(axiom, title, alternatives, expected):
    assert axiom.add(title, alternatives=alternatives).derived.bans == tuple(f"package {name}" for name in expected)


def test_the_reply_and_show_list_what_was_derived_and_how_often_it_is_broken(axiom):
    axiom.write("a.js", "const Joi = require('joi')\n")
    axiom.write("package.json", '{"dependencies": {"joi": "1"}}')
    assert "stops: package Joi (already broken in 2 places" in axiom.tool(AddDecision(ZOD, enforcement="required")).text
    assert "package Joi (already broken in 2 places" in axiom.ctl("show", axiom.json("decisions")[0]["id"]).stdout


@pytest.mark.parametrize(
    ("enforcement", "says"), [("advisory", "Prefer what"), ("informational", "only for your information")]
)
def test_a_decision_that_is_not_required_speaks_once_and_stops_nothing(axiom, enforcement, says):
    axiom.add(ZOD, enforcement=enforcement)
    axiom.hook("SessionStart")
    results = [axiom.before("Write", IMPORT), axiom.bash("npm i joi")]
    assert [(each.verdict, says in each.context) for each in results] == [("pass", True), ("pass", False)]


def test_a_denial_quotes_the_decision_holds_without_the_daemon_and_can_be_overridden(zod):
    assert f"{zod.decision.id} “{ZOD}”" in zod.before("Write", IMPORT).reason
    os.kill(zod.pid, signal.SIGSTOP)
    assert zod.bash("npm install joi").verdict == "deny"
    os.kill(zod.pid, signal.SIGCONT)
    zod.ctl("rules", "off", zod.decision.id)
    assert zod.before("Write", IMPORT).verdict == "pass"


def test_a_superseded_choice_is_banned_and_a_persons_exception_lifts_a_ban_where_an_agents_does_not(zod):
    old = zod.add("Prisma as the ORM")
    zod.add("Drizzle as the ORM", supersedes=(old.id,), enforcement="required")
    assert zod.bash("pnpm add @prisma/client").verdict == "deny"

    zod.tool(AddDecision("Use Joi"))
    zod.add("Use Joi in the old forms", paths=("legacy/**",))
    assert zod.before("Write", IMPORT).verdict == "deny"
    assert zod.before("Write", IMPORT | {"file_path": "legacy/a.ts"}).verdict == "pass"


def test_the_decisions_that_bind_a_file_are_those_of_the_checkout_that_holds_it(zod):
    (other := zod.home / "other").mkdir()
    zod.ctl("init", cwd=other)
    assert zod.before("Write", IMPORT | {"file_path": f"{other}/a.ts"}).verdict == "pass"
    assert zod.before("Write", IMPORT | {"file_path": f"{zod.project}/a.ts"}, cwd=other, session="s2").verdict == "deny"


def test_a_pattern_that_cannot_work_is_refused(axiom):
    with pytest.raises(AxiomError, match="In `forbids`"):
        axiom.add("No lookbehind", forbids=Forbids(patterns=("(?<=a)b",)))


@pytest.mark.parametrize("when", ["turn end", "commit"])
def test_a_change_that_slipped_in_extends_one_turn_and_stops_every_commit(zod, when):
    zod.write("old.js", "require('joi')\n")
    zod.commit()
    zod.bash("node generate.js")
    zod.write("old.js", "require('joi')\nmore()\n")
    zod.write("gen/new.js", "\nrequire('joi')\n")

    def raised():
        return zod.hook("Stop").reply.get("reason", "") if when == "turn end" else zod.bash("git commit -am x").reason

    first = raised()
    assert ("gen/new.js" in first, "old.js" in first) == (True, False)
    zod.bash("ls")
    assert raised() == ("" if when == "turn end" else first)


@pytest.mark.parametrize(
    ("tool", "arguments", "says"),
    [
        ("Bash", {"command": "uv add celery"}, "the dependency celery"),
        (
            "Edit",
            {"file_path": "compose.yml", "old_string": "a:", "new_string": "cache:\n  image: redis\na:"},
            "a service",
        ),
        ("Write", {"file_path": "db/1.sql", "content": "CREATE TABLE a (id int);"}, "a schema"),
        (
            "Write",
            {"file_path": "package.json", "content": '{"dependencies": {"zod": "1", "pg": "1"}}'},
            "the dependency pg,",
        ),
    ],
)
def test_an_architectural_edit_with_no_decision_brings_one_reminder(zod, tool, arguments, says):
    assert zod.after("Bash", {"command": "npm install && npm i zod"}).context == ""
    assert [says in zod.after(tool, arguments).context for _ in range(2)] == [True, False]
    zod.hook("SessionStart", "s2")
    zod.tool(AddDecision("Something"), "s2")
    assert says not in zod.after(tool, arguments, session="s2").context


def test_drift_lists_file_and_line_and_skips_what_is_ignored_or_only_mentioned(zod):
    zod.ctl("drift")
    zod.write(".gitignore", "dist\n")
    for path in ("dist/a.js", "node_modules/x/a.js", "src/é a.js"):
        zod.write(path, "\ufeff// require('joi')\r\nconst Joi = require('joi')\r\n")
    zod.write("package.json", '{\n"description": "no joi",\n"dependencies": {\n"joi": "1"}}')
    zod.write(
        "App.vue",
        "<template>\n<p>import Joi from 'joi'</p>\n</template>\n<script setup>\nimport Joi from 'joi'\n</script>",
    )
    assert [(each["decision"], each["path"], each["line"]) for each in zod.json("drift", expect=1)] == [
        (zod.decision.id, "App.vue", 5),
        (zod.decision.id, "package.json", 4),
        (zod.decision.id, "src/é a.js", 2),
    ]


def test_settling_lists_the_code_still_built_on_the_loser(axiom):
    axiom.write("db.ts", "import { PrismaClient } from '@prisma/client'\n")
    prisma, drizzle = axiom.add("Prisma as the ORM"), axiom.add("Drizzle as the ORM")
    assert "db.ts:1" not in axiom.ctl("resolve", drizzle.conflicts[0].id, "--keep", prisma.id).stdout
    assert "db.ts:1" in axiom.ctl("resolve", drizzle.conflicts[0].id, "--keep", drizzle.id).stdout


def test_a_decision_is_stale_when_its_paths_vanish_and_not_before_they_exist(axiom):
    axiom.write("old/a.py", "")
    axiom.add("About old code", paths=("old/**",))
    axiom.add("About future code", paths=("new/**",))
    shutil.rmtree(axiom.project / "old")
    assert eventually(lambda: [each["stale"] for each in axiom.json("decisions")]) == [True, False]
    assert "is stale" in axiom.ctl("drift").stderr


def test_every_decision_in_scope_is_enforced_however_many_there_are(axiom):
    drafts = [
        Draft(title=f"Choice {n}", enforcement="required", forbids=Forbids(packages=(f"pkg-{n}",))) for n in range(300)
    ]
    axiom.call(AddDecisions(drafts))
    assert [axiom.bash(f"npm install pkg-{n}").verdict for n in (0, 150, 299, 300)] == ["deny"] * 3 + ["pass"]
