"""A sparse checkout leaves `.axiom/` off the disk, and is bound by it all the same."""

import os
import shutil

import pytest

from axiom_client.protocol.daemon import Register
from axiom_client.protocol.decision_requests import ListDecisions
from axiom_client.protocol.rules import ListRules
from tests.support.gates import BAN, INSTALL, Agent, SlowGit, add_ban, is_denied_by, restart, unable_to_start

RULES = '[[rule]]\nid = "no-deploy"\nreason = "CI deploys."\ncommands = ["make deploy"]\n'
DEPLOY = "make deploy"
WAYS = (
    "git sparse-checkout set src",
    "git sparse-checkout set --sparse-index src",
    "git sparse-checkout set --no-cone /src/",
    "git sparse-checkout set --no-cone '/*' '!/.axiom/decisions/' '!*.toml'",
)


@pytest.fixture
def ban(axiom):
    axiom.write("src/app.js", "")
    axiom.write(".axiom/rules.toml", RULES)
    axiom.write(".axiom/soul/context.md", "# Context\n\nA shop for kites.\n")
    return add_ban(axiom)


def assert_enforced(box, ban, cwd=None):
    assert is_denied_by(ban.id, box.bash(INSTALL, session="other", cwd=cwd))
    assert is_denied_by("no-deploy", box.bash(DEPLOY, session="other", cwd=cwd))


def test_an_agent_that_makes_the_checkout_sparse_loosens_nothing_and_is_not_blamed(axiom, ban):
    for command in WAYS:
        Agent(axiom).run(command)
        assert not (axiom.project / ".axiom/rules.toml").exists()
        assert_enforced(axiom, ban)
        assert BAN in axiom.briefing()
        assert axiom.call(ListDecisions()).problems == []
        assert axiom.call(ListRules()).problems == []
        Agent(axiom).run("git sparse-checkout disable")
        assert_enforced(axiom, ban)
    assert "vanished" not in axiom.briefing()


def test_a_new_daemon_a_hook_without_one_and_ci_read_the_records_from_git(axiom, ban):
    axiom.git("sparse-checkout", "set", "src")
    restart(axiom)
    assert_enforced(axiom, ban)
    with unable_to_start(axiom):
        assert_enforced(axiom, ban)
    axiom.write("src/app.js", "require('superagent')\n")
    for options in ((), ("--base", "main")):
        report = axiom.json("ci", *options, expect=1)
        assert [violation["decision"] for violation in report["violations"]] == [ban.id]
        assert report["loosenings"] == []


def test_ci_checks_a_changed_file_that_is_left_out(axiom, ban):
    axiom.git("switch", "--quiet", "-c", "topic")
    axiom.write("web/call.js", "require('superagent')\n")
    axiom.commit()
    axiom.git("sparse-checkout", "set", "src")
    for command in (("ci", "--base", "main"), ("ci",), ("drift",)):
        assert "web/call.js:1" in axiom.ctl(*command, expect=1).stdout


def test_a_sparse_worktree_follows_what_a_merge_brings(axiom, ban):
    worktree = axiom.worktree("topic")
    axiom.git("sparse-checkout", "set", "src", cwd=worktree)
    assert_enforced(axiom, ban, worktree)

    axiom.ctl("retire", ban.id)
    other = axiom.add("Validate with Zod, not Joi", enforcement="required")
    axiom.write(".axiom/rules.toml", RULES.replace("make deploy", "make ship"))
    axiom.write(".axiom/decisions/torn.md", "---\n")
    axiom.commit()
    axiom.git("merge", "--quiet", "main", cwd=worktree)
    assert not (worktree / ".axiom").exists()
    assert axiom.bash(INSTALL, cwd=worktree).verdict == "pass"
    assert is_denied_by(other.id, axiom.bash("npm i joi", cwd=worktree))
    assert is_denied_by("no-deploy", axiom.bash("make ship", cwd=worktree))
    assert "torn.md" in axiom.ctl("status", cwd=worktree).stderr
    assert "torn.md" in axiom.ctl("doctor", cwd=worktree, expect=None).stdout


def test_records_are_written_and_committed_in_a_sparse_checkout(axiom, ban):
    axiom.git("sparse-checkout", "set", "src")
    axiom.ctl("init", "--host", "claude")
    assert not (axiom.project / ".axiom/config.toml").exists()
    axiom.add("Validate with Zod, not Joi")
    axiom.ctl("retire", ban.id)
    axiom.ctl("rules", "on", "tests-before-push")
    axiom.git("add", "--sparse", ".axiom")
    axiom.git("commit", "--quiet", "--message", "Work")
    axiom.git("sparse-checkout", "reapply")

    assert not (axiom.project / ".axiom").exists()
    assert axiom.statuses() == {BAN: "retired", "Validate with Zod, not Joi": "active"}
    assert is_denied_by("no-deploy", axiom.bash(DEPLOY))
    assert "kites" in axiom.git("show", "HEAD:.axiom/soul/context.md")


def test_an_agent_cannot_write_over_or_remove_a_file_that_is_left_out(axiom, ban):
    axiom.git("sparse-checkout", "set", "src")
    (path,) = axiom.git("ls-files", ".axiom/decisions").splitlines()
    for name, text in ((".axiom/rules.toml", "# None\n"), (path, "---\ntitle: Anything goes\n---\n")):
        assert axiom.before("Write", {"file_path": str(axiom.project / name), "content": text}).verdict == "deny"
    Agent(axiom).run_script(f"git rm --quiet --sparse {path} .axiom/rules.toml")
    assert axiom.git("ls-files", ".axiom/decisions") == ""
    assert_enforced(axiom, ban)


def test_a_partial_clone_is_enforced_or_says_that_it_cannot_be(axiom, ban):
    axiom.git("config", "uploadpack.allowFilter", "true")
    for name in ("online", "offline"):
        axiom.git("clone", "--quiet", "--filter=blob:none", "--sparse", axiom.project.as_uri(), axiom.home / name)
    axiom.call(Register(), axiom.home / "online")
    assert_enforced(axiom, ban, axiom.home / "online")
    assert "leaves 1 file unchecked" in axiom.ctl("ci", cwd=axiom.home / "online", expect=1).stdout

    axiom.git("remote", "set-url", "origin", axiom.home / "gone", cwd=axiom.home / "offline")
    assert "git sparse-checkout add .axiom" in axiom.ctl("ci", cwd=axiom.home / "offline", expect=1).stdout


def test_a_checkout_that_is_not_sparse_runs_no_git_for_it(repo):
    git = SlowGit(repo)
    log = repo.folder / "git.log"
    (repo.folder / "slow-git/git").write_text(f'#!/bin/sh\necho "$@" >> {log}\nexec {shutil.which("git")} "$@"\n')
    git.start_daemon()
    add_ban(repo)
    repo.bash(INSTALL)
    assert "--stage" not in log.read_text()

    repo.git("sparse-checkout", "set", "src")
    repo.bash(INSTALL)
    assert "--stage" in log.read_text()
    repo.git("sparse-checkout", "disable")
    repo.bash(INSTALL)
    os.truncate(log, 0)
    repo.write("new.js", "")
    repo.commit()
    repo.bash(INSTALL)
    assert "--stage" not in log.read_text()
