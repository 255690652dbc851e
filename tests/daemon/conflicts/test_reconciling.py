"""One decision stands as an exception to another, or is amended so that both hold."""

import contextlib
import json
import sqlite3
from pathlib import Path

import pytest

from axiom_client.errors import AxiomError
from axiom_client.folders import current_folders
from axiom_client.protocol.decision_requests import Decide, GetContext, Resolve
from axiom_client.protocol.decisions import Forbids, Rewording
from axiom_client.protocol.tools import AddDecision, ResolveContradiction
from tests.support.gates import BAN, INSTALL, OPPOSITE, Agent, is_denied_by, unable_to_start
from tests.support.sandbox import CELERY, SQLITE, eventually, saved_id
from tests.support.terminal import on_terminal

FORBIDS = Forbids(
    packages=("left-pad",), imports=("axios",), commands=("curl",), paths=("**/*.gen.js",), patterns=(r"fetch\(",)
)
BREACHES = {
    "derived.js": 'import request from "superagent";\n',
    "package.js": 'import pad from "left-pad";\n',
    "import.js": 'import axios from "axios";\n',
    "pattern.js": "fetch(url);\n",
    "path.gen.js": "// Generated.\n",
}
ONE_PROCESS = "Ping from one process"


@pytest.fixture
def clash(axiom):
    """A required ban of every kind, and an agent's decision to the contrary in `legacy/`."""
    ban = axiom.add(BAN, enforcement="required", forbids=FORBIDS)
    axiom.write("legacy/old.js", "\n")
    axiom.write("src/new.js", "\n")
    axiom.commit()
    axiom.tool(AddDecision(OPPOSITE, paths=("legacy/**",)))
    (conflict,) = axiom.conflicts()
    return ban, conflict


def denied_files(axiom, ban, folder):
    denied = []
    for name, text in BREACHES.items():
        result = axiom.before("Write", {"file_path": str(axiom.project / folder / name), "content": text})
        if is_denied_by(ban.id, result):
            denied.append(name)
    return denied


def edit_file(axiom, decision_id, old, new):
    (path,) = axiom.project.glob(f".axiom/decisions/*{decision_id}.md")
    path.write_text(path.read_text().replace(old, new))


def test_an_exception_lifts_every_check_in_its_paths_and_nowhere_else_until_it_is_undone(axiom, clash):
    ban, conflict = clash
    assert denied_files(axiom, ban, "legacy") == list(BREACHES)
    axiom.ctl("resolve", conflict.id, "--exception", conflict.b)

    assert axiom.titles() == [BAN, OPPOSITE]
    commands = {
        "cd legacy && curl example.com": False,
        "curl -o legacy/page.html example.com": False,
        INSTALL: False,
        "curl example.com": True,
        "cd legacy && curl -o ../src/page.html example.com": True,
        "cd src && npm install superagent": True,
        "npm install left-pad": True,
    }
    assert {command: is_denied_by(ban.id, axiom.bash(command)) for command in commands} == commands
    assert denied_files(axiom, ban, "legacy") == []
    assert denied_files(axiom, ban, "src") == list(BREACHES)
    with unable_to_start(axiom):
        assert denied_files(axiom, ban, "legacy") == []
        assert denied_files(axiom, ban, "src") == list(BREACHES)

    axiom.ctl("resolve", conflict.id, "--undo")
    assert denied_files(axiom, ban, "legacy") == list(BREACHES)
    assert [event["payload"]["outcome"] for event in axiom.audit("conflict.ruled")] == ["exception", "undo"]


def test_the_commit_drift_and_ci_honour_an_exception_which_is_a_loosening(axiom, clash):
    ban, conflict = clash
    axiom.ctl("init", "--git-hooks")
    axiom.git("switch", "--quiet", "-c", "work")
    axiom.call(Resolve(conflict.id, "exception", conflict.b))
    for name, text in BREACHES.items():
        axiom.write(f"legacy/{name}", text)
    axiom.commit()
    assert axiom.json("drift") == []
    axiom.ctl("ci")

    assert "does not apply in legacy/**" in axiom.ctl("ci", "--base", "main", expect=1).stdout
    axiom.ctl("accept", ban.id, "--base", "main", "--reason", "Old code")
    axiom.ctl("ci", "--base", "main")

    axiom.write("src/pattern.js", BREACHES["pattern.js"])
    axiom.git("add", "--all")
    assert "[not in legacy/**]" in axiom.run("git", "commit", "-m", "Work", expect=1).stderr
    assert [violation["path"] for violation in axiom.json("ci", expect=1)["violations"]] == ["src/pattern.js"]


def test_the_excepted_decision_says_where_it_does_not_apply_and_binds_no_file_there(axiom, clash):
    _, conflict = clash
    axiom.call(Resolve(conflict.id, "exception", conflict.b))

    line = f"{BAN} [not in legacy/**]"
    assert line in axiom.hook("SessionStart", "next").context
    for command in (["decisions"], ["conflicts", "--all"], ["search", "undici"]):
        assert line in axiom.ctl(*command).stdout, command
    assert line in axiom.call(GetContext("src/new.js")).text
    assert BAN not in axiom.call(GetContext("legacy/old.js")).text


@pytest.mark.parametrize("wider", ["- legacy/**\n- src/**", "- '**/*.js'\n- legacy/**", "- '**'"])
def test_widening_the_exception_reopens_the_conflict_and_lifts_no_more(axiom, wider):
    ban = axiom.add(BAN, enforcement="required", forbids=FORBIDS)
    conflict = axiom.add(OPPOSITE, paths=("legacy/**",)).conflicts[0]
    axiom.call(Resolve(conflict.id, "exception", conflict.b))
    edit_file(axiom, conflict.b, "- legacy/**", wider)

    (reopened,) = eventually(axiom.conflicts)
    assert "an exception only in legacy/**" in reopened.reason
    assert denied_files(axiom, ban, "src") == list(BREACHES)
    assert denied_files(axiom, ban, "legacy") == []


def test_an_exception_outlasts_new_words_and_ends_with_its_decision_which_no_agent_brings_back(axiom, clash):
    ban, conflict = clash
    axiom.call(Resolve(conflict.id, "exception", conflict.b))
    with pytest.raises(AxiomError, match="only your own uncommitted"):
        axiom.tool(ResolveContradiction(conflict.b))
    edit_file(axiom, ban.id, "Call partners", "Call all partners")
    eventually(lambda: BAN not in axiom.titles())
    assert axiom.conflicts() == []
    assert denied_files(axiom, ban, "legacy") == []

    axiom.call(Decide(conflict.b, "retired"))
    Agent(axiom).run_script(f"sed -i.old s/retired/active/ .axiom/decisions/*{conflict.b}.md")
    assert denied_files(axiom, ban, "legacy") == list(BREACHES)


def test_an_exception_needs_paths_that_leave_the_other_something(axiom):
    general = axiom.add(SQLITE, paths=("app/**",))
    added = axiom.add(CELERY)
    conflict = added.conflicts[0]
    text_before = (axiom.project / added.file).read_text()
    exception = ("resolve", conflict.id, "--exception", added.id)
    assert "needs paths" in axiom.ctl(*exception, expect=2).stderr
    for glob in ("app/**", "**", "app/"):
        assert "nothing to apply to" in axiom.ctl(*exception, "--path", glob, expect=2).stderr

    assert "needs paths" in on_terminal("axiomctl", *exception, typed="app/pings/**\n")
    assert f"{general.title} [in app/**; not in app/pings/**]" in axiom.briefing()
    assert f"{CELERY} [in app/pings/**]" in axiom.briefing()
    axiom.ctl("resolve", conflict.id, "--undo")
    assert (axiom.project / added.file).read_text() == text_before


def test_a_proposed_replacement_can_stand_as_an_exception_instead(axiom):
    ban = axiom.add(BAN, enforcement="required", forbids=FORBIDS)
    axiom.commit()
    proposal = saved_id(axiom.tool(AddDecision(OPPOSITE, supersedes=ban.id)))
    axiom.ctl("resolve", axiom.conflicts()[0].id, "--exception", proposal, "--path", "legacy/**")

    assert axiom.statuses() == {BAN: "active", OPPOSITE: "active"}
    assert denied_files(axiom, ban, "legacy") == []
    assert denied_files(axiom, ban, "src") == list(BREACHES)
    axiom.ctl("resolve", axiom.conflicts(everything=True)[0].id, "--undo")
    assert axiom.statuses() == {BAN: "active", OPPOSITE: "proposed"}


def test_an_amendment_says_whether_the_two_still_clash_and_one_undo_takes_back_every_try(axiom):
    axiom.add(SQLITE)
    added = axiom.add(CELERY)
    conflict = added.conflicts[0]
    text_before = (axiom.project / added.file).read_text()
    amend = ("resolve", conflict.id, "--amend", added.id)
    assert "--title" in axiom.ctl(*amend, expect=2).stderr
    assert "as it is" in axiom.ctl(*amend, "--title", CELERY, expect=2).stderr

    assert "still clash" in axiom.ctl(*amend, "--rationale", "Faster", expect=1).stdout
    assert [listed.state for listed in axiom.conflicts()] == ["open"]
    assert "no clash" in axiom.ctl(*amend, "--title", ONE_PROCESS, "--path", "pings/**").stdout
    assert axiom.titles() == [SQLITE, ONE_PROCESS]
    axiom.ctl("check", "--all")

    axiom.ctl("resolve", conflict.id, "--undo")
    assert (axiom.project / added.file).read_text() == text_before
    assert [listed.id for listed in axiom.conflicts()] == [conflict.id]
    assert [event["payload"]["outcome"] for event in axiom.audit("conflict.ruled")] == ["amend", "amend", "undo"]


def test_an_amendment_that_narrows_a_required_decision_fails_ci_against_the_base(axiom, clash):
    ban, conflict = clash
    axiom.git("switch", "--quiet", "-c", "work")
    axiom.ctl("resolve", conflict.id, "--amend", ban.id, "--path", "src/**", expect=None)
    assert "applies only to src/**" in axiom.ctl("ci", "--base", "main", expect=1).stdout


@pytest.mark.parametrize(
    ("options", "typed", "state"),
    [
        ((), "e\nb\n\npings/**\n", "excepted"),
        ((), f"m\nb\n{ONE_PROCESS}\n\n\n\n", "amended"),
        (("--committing",), "r\ne\nb\n\npings/**\n", "excepted"),
    ],
)
def test_review_and_the_commits_prompt_offer_both(axiom, options, typed, state):
    axiom.add(SQLITE)
    axiom.add(CELERY)
    on_terminal("axiomctl", "review", *options, typed=typed)
    assert [conflict.state for conflict in axiom.conflicts(everything=True)] == [state]


@pytest.mark.parametrize(("kind", "target"), [("json", "export.json"), ("madr", "adrs")])
def test_both_survive_export_and_import_with_their_undo(axiom, clash, kind, target):
    _, exception = clash
    axiom.call(Resolve(exception.id, "exception", exception.b))
    axiom.add(SQLITE)
    amendment = axiom.add(CELERY).conflicts[0]
    axiom.ctl("resolve", amendment.id, "--amend", amendment.b, "--title", ONE_PROCESS, "--path", "pings/**")
    axiom.ctl("export", "--format", kind, "-o", axiom.home / target)

    other = axiom.home / "other"
    axiom.git("init", "--quiet", other)
    axiom.ctl("init", cwd=other)
    axiom.ctl("import", axiom.home / target, cwd=other)
    assert sorted(conflict.state for conflict in axiom.conflicts(other, everything=True)) == ["amended", "excepted"]
    assert f"{BAN} [not in legacy/**]" in axiom.briefing(other)
    axiom.ctl("resolve", amendment.id, "--undo", cwd=other)
    assert f"{CELERY}\t" in axiom.ctl("decisions", cwd=other).stdout


def test_an_exception_that_the_last_release_stored_as_a_dismissal_is_read_again(axiom, clash):
    _, conflict = clash
    axiom.call(Resolve(conflict.id, "exception", conflict.b))
    axiom.ctl("stop")
    with contextlib.closing(sqlite3.connect(Path(current_folders().data, "axiom.db"))) as db, db:
        number, stored = db.execute("SELECT number, record FROM revisions WHERE name LIKE 'rulings/%'").fetchone()
        record = json.loads(stored)
        for field in ("exception", "paths", "amended", "before", "clears_flag"):
            del record["ruling"][field]
        db.execute("UPDATE revisions SET record = ? WHERE number = ?", (json.dumps(record).encode(), number))
    assert "[not in legacy/**]" in axiom.briefing()


def test_a_running_session_is_told_once_when_an_exception_is_made_or_undone(axiom, clash):
    _, conflict = clash
    axiom.hook("SessionStart")
    told = []
    for ruling in (("--exception", conflict.b), ("--undo",)):
        axiom.ctl("resolve", conflict.id, *ruling)
        news = [axiom.hook("UserPromptSubmit", prompt="Go on").context for _ in range(2)]
        line = next(line for line in news[0].partition("## New or changed")[2].splitlines() if BAN in line)
        told.append(("not in legacy/**" in line, news[1]))
    assert told == [(True, ""), (False, "")]


def test_a_decisions_old_words_never_excuse_its_amendment(axiom):
    axiom.add("Use Prisma as the ORM")
    added = axiom.add("Use Drizzle as the ORM")
    for reason in ("Good", "Small", "Fast", "Nice", "Cheap", "Light", "Typed", "Lean"):  # Each sorts by its own hash.
        amended = axiom.call(Resolve(added.conflicts[0].id, "amend", added.id, rewording=Rewording(rationale=reason)))
        assert amended.state == "open", reason


@pytest.mark.parametrize("ruling", [("--keep", "{side}"), ("--keep", "{general}"), ("--dismiss",), ("--undo",)])
def test_a_ruling_that_ends_an_exception_takes_back_its_paths(axiom, ruling):
    general = axiom.add(SQLITE)
    side = axiom.add(CELERY)
    resolve = ("resolve", side.conflicts[0].id)
    for glob in ("legacy/**", "old/**"):
        axiom.ctl(*resolve, "--exception", side.id, "--path", glob)
    axiom.ctl(*resolve, *(word.format(side=side.id, general=general.id) for word in ruling))
    assert [decision["paths"] for decision in axiom.json("decisions", "--all")] == [[], []]
    assert len(axiom.conflicts()) == (ruling == ("--undo",))
    assert len(axiom.titles()) == (1 if "--keep" in ruling else 2)


def test_an_exceptions_own_ban_holds_where_the_other_decision_no_longer_applies(axiom):
    axiom.add("Validate with Zod, not Joi", enforcement="required")
    joi = axiom.add("Validate with Joi, not Zod", enforcement="required", paths=("old/**",))
    axiom.ctl("resolve", joi.conflicts[0].id, "--exception", joi.id)
    writes = [{"file_path": str(axiom.project / name), "content": 'import "zod";'} for name in ("old/a.js", "src/a.js")]
    assert [axiom.before("Write", write).verdict for write in writes] == ["deny", "pass"]
    assert axiom.bash("npm install zod").verdict == "pass"
