import os
from pathlib import Path

import pytest

from axiom_shims.home import state_file
from tests.support.sandbox import CELERY, REPOSITORY, SQLITE
from tests.support.terminal import on_terminal

ZOD = "Validate with Zod, not Joi"
THEIRS = 'echo ran >> "$HOME/theirs"\n'


@pytest.fixture
def hooked(repo):
    repo.ctl("init", "--git-hooks")
    repo.add(ZOD, enforcement="required", rationale="Types\nfor free; $(touch pwned) `x`.")
    return repo


def try_commit(box, *flags):
    return box.run("git", "commit", "-m", "Work", *flags, expect=None)


def test_a_staged_breach_of_a_required_decision_stops_the_commit_and_nothing_else_does(hooked):
    hooked.add("date-fns, not Moment.js")
    hooked.write("a.js", "require('moment')\n")
    hooked.git("add", "--all")
    hooked.write("a.js", "require('moment')\nrequire('joi')\n")
    first = try_commit(hooked)
    assert (first.returncode, "advisory decision" in first.stderr) == (0, True)

    refused = try_commit(hooked, "--all")
    assert (refused.returncode, "a.js:2: Importing joi breaks" in refused.stderr) == (1, True)
    assert try_commit(hooked, "--all", "--no-verify").returncode == 0
    hooked.git("mv", "a.js", "b.js")
    assert try_commit(hooked).returncode == 0


def test_trailers_carry_a_new_decision_once_and_are_read_back_as_a_proposal(hooked):
    hooked.commit()
    hooked.git("commit", "--amend", "--no-edit")
    assert hooked.git("log", "--format=%(trailers)").splitlines() == [
        f"Axiom-Decision: {ZOD}",
        "Axiom-Rationale: Types for free; $(touch pwned) `x`.",
        "Axiom-Type: technical",
    ]
    assert not (hooked.project / "pwned").exists()
    assert hooked.json("capture", "git") == {"found": 1, "proposed": 0, "queued": 0, "stopped": ""}

    hooked.git("commit", "--allow-empty", "-m", "Old\n\nAxiom-Decision: Ship weekly\nAxiom-Type: Product")
    assert [
        hooked.json("capture", "git", "--since", since)["proposed"] for since in ("HEAD", "2001-01-01", "HEAD~1")
    ] == [0, 1, 0]
    assert hooked.titles() == [ZOD]
    on_terminal("axiomctl", "review", typed="y\n")
    assert {each["title"]: each["type"] for each in hooked.json("decisions")}["Ship weekly"] == "product"


def test_an_empty_message_still_aborts(hooked):
    hooked.git("add", "--all")
    assert (
        "empty commit message" in hooked.run("git", "commit", env=os.environ | {"GIT_EDITOR": "true"}, expect=1).stderr
    )


def test_a_new_dependency_is_proposed_once_and_leaves_the_checkout_clean(hooked):
    hooked.write("package.json", '{"dependencies": {"zod": "1", "drizzle-orm": "1"}}')
    hooked.commit()
    (proposal,) = hooked.json("review")["captured"]
    assert (proposal["draft"]["title"], proposal["quote"]) == (
        "Use Drizzle as the ORM",
        "package.json:1 adds drizzle-orm",
    )
    assert hooked.git("status", "--porcelain") == ""

    on_terminal("axiomctl", "review", typed="n\n")
    hooked.write("web/package.json", '{"dependencies": {"drizzle-orm": "1"}}')
    hooked.commit()
    assert hooked.json("review")["captured"] == []


@pytest.mark.parametrize(
    ("typed", "state"), [(None, "open"), ("i\n", "open"), ("d\n", "deferred"), ("r\na\n\n", "resolved")]
)
def test_an_open_conflict_is_offered_on_a_terminal_and_never_holds_the_commit(hooked, typed, state):
    hooked.add(SQLITE)
    hooked.add(CELERY)
    hooked.git("add", "--all")
    if typed:
        assert "Resolve" in on_terminal("git", "commit", "-m", "Work", typed=typed)
    else:
        assert "1 open conflict" in try_commit(hooked).stderr
    assert hooked.git("log", "--format=%s") == "Work"
    assert [each.state for each in hooked.conflicts(everything=True)] == [state]


def test_merges_and_rebases_of_old_breaches_go_through(hooked):
    hooked.commit()
    hooked.git("switch", "--quiet", "-c", "side")
    hooked.write("a.js", "require('joi')\n")
    hooked.write("clash", "side")
    hooked.git("add", "--all")
    try_commit(hooked, "--no-verify")
    hooked.git("switch", "--quiet", "main")
    hooked.write("clash", "main")
    hooked.commit()

    hooked.git("merge", "side", expect=1)
    hooked.commit()
    hooked.git("switch", "--quiet", "side")
    hooked.git("rebase", "main~1", expect=1)
    hooked.commit()
    hooked.git("rebase", "--continue")
    assert hooked.git("rev-list", "--count", "main", "side") == "5"


@pytest.mark.parametrize("operation", ["merge", "cherry-pick", "rebase"])
def test_a_breach_that_is_added_while_settling_a_clash_stops_the_commit(hooked, operation):
    hooked.commit()
    for branch in ("side", "other"):
        hooked.git("switch", "--quiet", "-c", branch, "main")
        hooked.write("clash.js", f"// {branch}\n")
        hooked.commit()
    hooked.git(operation, "side", expect=1)
    hooked.write("clash.js", "require('joi')\n")
    assert "clash.js:1: Importing joi" in try_commit(hooked, "--all").stderr


@pytest.mark.parametrize("missing", ["daemon", "hook.sh", "git-hook.sh", "python"])
def test_a_commit_works_whatever_is_missing(hooked, missing):
    hooked.ctl("stop")
    if missing == "python":
        Path(state_file("hook.sh")).write_text(Path(state_file("hook.sh")).read_text().replace("/bin/python", "/gone"))
    elif missing != "daemon":
        os.unlink(state_file(missing))
    hooked.commit()
    assert ("Axiom-Decision" in hooked.git("log")) == (missing != "git-hook.sh")


def plain_script(box):
    box.write(".git/hooks/pre-commit", f"#!/bin/sh\n{THEIRS}exec true\n").chmod(0o755)


def python_script(box):
    box.write(".git/hooks/pre-commit", "#!/usr/bin/env python3\nimport os\nos.system('echo ran >> ~/theirs')\n").chmod(
        0o755
    )


def hooks_path(box):
    box.git("config", "core.hooksPath", "my hooks")
    box.write("my hooks/pre-commit", f"#!/usr/bin/env bash\n{THEIRS}").chmod(0o755)


def husky(box):
    box.run(REPOSITORY / "tests/clients/node_modules/.bin/husky")
    box.write(".husky/pre-commit", THEIRS)


def pre_commit(box):
    hook = "{id: t, name: t, language: system, always_run: true, pass_filenames: false, entry: sh -c 'echo ran >> ~/theirs'}"
    box.write(".pre-commit-config.yaml", f"repos:\n- repo: local\n  hooks: [{hook}]\n")
    box.run("pre-commit", "install")


@pytest.mark.parametrize("manager", [plain_script, python_script, hooks_path, husky, pre_commit])
def test_the_hooks_live_beside_others_and_leave_no_trace(repo, request, manager):
    if manager is husky:
        request.getfixturevalue("clients")
    manager(repo)

    def scripts():
        return {path: path.read_bytes() for path in repo.project.rglob("*commit*") if path.is_file()}

    before = scripts()
    repo.ctl("init", "--git-hooks")
    assert repo.json("init", "--git-hooks")["changes"] == []
    repo.add(ZOD, enforcement="required")
    repo.commit()
    assert (repo.home / "theirs").read_text() == "ran\n"
    assert "Axiom-Decision" in repo.git("log")
    assert str(repo.folder) not in repo.git("show")

    repo.write("a.js", "require('joi')\n")
    repo.git("add", "a.js")
    assert try_commit(repo).returncode == 1
    repo.ctl("uninstall")
    assert scripts() == before


def test_leaving_one_project_keeps_the_git_hooks_that_another_shares(axiom):
    axiom.git("config", "--global", "core.hooksPath", axiom.home / "hooks")
    axiom.ctl("init", "--git-hooks")
    axiom.git("init", "--quiet", other := axiom.home / "other")
    axiom.ctl("init", cwd=other)
    axiom.ctl("uninstall", cwd=other)
    assert (axiom.home / "hooks/pre-commit").exists()
    axiom.ctl("uninstall")
    assert not (axiom.home / "hooks/pre-commit").exists()
