"""A breach that a script writes is noticed however it is committed, and stays until it is fixed or allowed."""

import fcntl
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from axiom_shims.home import state_file
from axiom_shims.relay import SILENCE_SECONDS
from tests.support.gates import COMMIT, INSTALL, Agent, is_denied_by, restart, script_command, unable_to_start

BREACH = 'require("superagent");\n'
GENERATE = "mkdir -p src && printf 'require(\"superagent\");\\n' > src/client.js"
PUSH = "git push origin topic"


@pytest.fixture
def generate(axiom, ban):
    """A command whose output no hook can read."""
    axiom.write("src/kept.js", "\n")
    axiom.commit()
    axiom.git("switch", "--quiet", "-c", "topic")
    (axiom.folder / "generate.sh").write_text(GENERATE)
    return f"sh {axiom.folder}/generate.sh"


def end_turn(agent, **fields):
    return agent.box.hook("Stop", agent.session, **fields)


def reason(stop):
    return stop.reply.get("reason", "")


def persons_work(box):
    """Leave a breach in the checkout, and let the file system's clock pass it."""
    box.write("draft.js", BREACH)
    time.sleep(0.02)


WAYS_TO_COMMIT = {
    "in the same command": lambda agent, generate: agent.run(f"{generate} && git add -A && {COMMIT}"),
    "from a script": lambda agent, generate: agent.run_script(f"{generate}; git add -A; {COMMIT}"),
    "with old dates": lambda agent, generate: agent.run_script(
        f"{generate}; touch -t 200101010000 src/*; git add -A; GIT_COMMITTER_DATE=2001-01-01T00:00 {COMMIT}"
    ),
    "by amending": lambda agent, generate: agent.run_script(f"{generate}; git add -A; git commit --amend -m Work"),
    "among other commits": lambda agent, generate: agent.run_script(
        f"{COMMIT} --allow-empty; {generate}; git add -A; {COMMIT}; git mv src/kept.js src/k.js; {COMMIT}"
    ),
    "and cleaning the working copy": lambda agent, generate: agent.run_script(
        f"{generate}; git add -A; : > src/client.js; {COMMIT}"
    ),
    "with plumbing": lambda agent, generate: agent.run_script(
        f"{generate}; git add -A; git update-ref HEAD $(git commit-tree -p HEAD -m Work $(git write-tree))"
    ),
    "with no reflog": lambda agent, generate: agent.run_script(
        f"git config core.logAllRefUpdates false; rm -r .git/logs; {generate}; git add -A; {COMMIT}"
    ),
    "by way of another branch": lambda agent, generate: agent.run_script(
        f"git switch -c side; {generate}; git add -A; {COMMIT}; git switch topic; git merge side"
    ),
    "inside a merge": lambda agent, generate: agent.run_script(
        f"git switch -c side; {COMMIT} --allow-empty; git switch topic; git merge --no-ff --no-commit side; "
        f"{generate}; git add -A; {COMMIT}"
    ),
}


@pytest.mark.parametrize("way", WAYS_TO_COMMIT)
def test_a_committed_breach_extends_one_turn_and_stops_commits_and_pushes_until_it_is_fixed(ban, generate, agent, way):
    WAYS_TO_COMMIT[way](agent, generate)
    assert "superagent" in agent.box.git("show", "HEAD:src/client.js")
    assert "src/client.js:1" in reason(end_turn(agent))

    assert [is_denied_by(ban.id, agent.attempt(command)) for command in (COMMIT, PUSH)] == [True, True]
    again = end_turn(agent)
    assert (reason(again), "src/client.js:1" in again.notice) == ("", True)

    agent.write("src/client.js", "fetch();\n")
    assert is_denied_by(ban.id, agent.attempt(PUSH))
    agent.run("git commit -am Fix")
    assert (agent.attempt(PUSH).verdict, end_turn(agent).reply) == ("pass", {})


def test_the_agent_hears_of_a_committed_breach_as_soon_as_its_command_ends(axiom, generate, agent):
    command = {"command": script_command(axiom, f"{generate}; git add -A; {COMMIT}")}
    axiom.before("Bash", command, tool_use_id="one")
    axiom.run("sh", "-c", command["command"])
    assert "src/client.js:1" in axiom.after("Bash", command, tool_use_id="one").context


WAYS_TO_LEAVE = {
    "as written": "true",
    "with an old modification time": "touch -t 200101010000 src/client.js",
    "staged, with the working copy emptied": "git add -A; : > src/client.js",
    "staged, with the working copy deleted": "git add -A; rm src/client.js",
}


@pytest.mark.parametrize("way", WAYS_TO_LEAVE)
def test_an_uncommitted_breach_outlasts_retries_turns_restarts_and_sessions(axiom, ban, generate, agent, way):
    agent.run_script(f"{generate}; {WAYS_TO_LEAVE[way]}")
    assert [is_denied_by(ban.id, agent.attempt(COMMIT)) for _ in range(2)] == [True, True]
    restart(axiom)
    assert "src/client.js:1" in reason(end_turn(agent))
    restart(axiom)
    assert is_denied_by(ban.id, agent.attempt(COMMIT))
    assert reason(end_turn(agent)) == ""
    axiom.hook("SessionEnd")
    assert is_denied_by(ban.id, Agent(axiom, "next").attempt(COMMIT))


def test_staging_the_fix_in_the_same_command_as_the_commit_passes(generate, agent):
    agent.run_script(f"{generate}; git add -A; echo 'fetch();' > src/client.js")
    commands = ("git commit -am Work", f"git add src && {COMMIT}", f"cd src && git add . && {COMMIT}")
    assert [agent.attempt(command).verdict for command in (*commands, COMMIT)] == ["pass"] * 3 + ["deny"]


def test_a_breach_that_is_committed_with_no_daemon_is_found(axiom, ban, generate, agent):
    with unable_to_start(axiom):
        agent.run(f"{generate} && git add -A && {COMMIT}")
        assert is_denied_by(ban.id, agent.attempt(PUSH))
    assert "src/client.js:1" in reason(end_turn(agent))


def test_a_turns_end_waits_for_a_daemon_that_is_slow_to_start(axiom, generate, agent):
    agent.run(generate)
    axiom.ctl("stop")
    with open(state_file("start.lock"), "ab") as starting, ThreadPoolExecutor(1) as pool:
        fcntl.flock(starting, fcntl.LOCK_EX)
        ending = pool.submit(end_turn, agent)
        time.sleep(SILENCE_SECONDS + 0.5)
        fcntl.flock(starting, fcntl.LOCK_UN)
        assert "src/client.js:1" in reason(ending.result())


def test_a_breach_that_is_committed_in_an_extended_turn_is_shown_and_extends_the_next(generate, agent):
    agent.run(f"{generate} && git add -A && {COMMIT}")
    stop = end_turn(agent, stop_hook_active=True)
    assert (reason(stop), "src/client.js:1" in stop.notice) == ("", True)
    assert "src/client.js:1" in reason(end_turn(agent))


def test_a_committed_breach_is_followed_through_a_rename_and_to_a_branch_that_was_left(ban, generate, agent):
    agent.run_script(f"{generate}; git add -A; {COMMIT}; git switch main")
    assert "on the branch topic" in reason(end_turn(agent))
    assert [agent.attempt(command).verdict for command in (COMMIT, PUSH)] == ["pass", "deny"]

    agent.run_script(f"git switch topic; git mv src/client.js src/other.js; {COMMIT}")
    assert "src/other.js:1" in end_turn(agent).notice
    assert is_denied_by(ban.id, agent.attempt(PUSH))


def test_a_commit_in_another_worktree_is_judged_by_that_worktree(axiom, ban, generate, agent):
    other = axiom.worktree("other")
    agent.run(f"cd {other} && {generate}")
    assert is_denied_by(ban.id, agent.attempt(f"git -C {other} commit -m Work"))
    assert agent.attempt(COMMIT).verdict == "pass"
    assert "src/client.js:1" in reason(end_turn(agent))


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_person_allows_an_open_breach_and_no_other(axiom, ban, generate, agent, is_committed):
    agent.run_script(f"{generate}; git add -A; {COMMIT}" if is_committed else generate)
    axiom.ctl("allow", re.search(r"axiomctl allow (\w+)", end_turn(agent).notice)[1])
    assert len(axiom.audit("breach.allowed")) == axiom.json("digest")["overrides"] == 1

    agent.run("true")
    assert end_turn(agent).reply == {}
    agent.run(f"git add -A && {COMMIT} --allow-empty")
    assert (agent.attempt(PUSH).verdict, end_turn(agent).reply) == ("pass", {})

    agent.run_script("cp src/client.js src/second.js")
    assert is_denied_by(ban.id, agent.attempt(COMMIT))


def test_an_install_that_a_person_allowed_passes_the_commit_and_gits_hook(axiom, generate, agent):
    axiom.ctl("init", "--git-hooks")
    axiom.ctl("allow", re.search(r"axiomctl allow (\w+)", agent.attempt(INSTALL).reason)[1])
    manifest = '{"dependencies": {"superagent": "1"}}'
    agent.use("Bash", {"command": INSTALL}, lambda _: axiom.write("package.json", manifest))
    assert end_turn(agent).reply == {}
    agent.run(f"git add -A && {COMMIT}")
    assert (axiom.git("status", "--porcelain"), end_turn(agent).reply) == ("", {})


def test_a_persons_own_work_is_not_held_against_the_agent_unless_the_agent_would_commit_it(axiom, ban, generate, agent):
    agent.write("a.js", "one();\n")
    end_turn(agent)
    axiom.write("theirs.js", BREACH)
    axiom.commit()
    persons_work(axiom)

    agent.write("a.js", "two();\n")
    agent.run("git commit -am Work")
    assert (agent.attempt(PUSH).verdict, end_turn(agent).reply) == ("pass", {})
    assert is_denied_by(ban.id, agent.attempt(f"git add -A && {COMMIT}"))


@pytest.mark.parametrize(
    "command",
    [
        "git merge --no-edit theirs",
        "git rebase theirs",
        "git cherry-pick theirs",
        "git switch theirs",
        "git merge --no-commit theirs",
        "git merge --no-edit theirs; mv theirs.js moved.js",
    ],
)
def test_a_teammates_breach_that_git_brings_is_not_the_agents(axiom, generate, agent, command):
    axiom.git("switch", "--quiet", "-c", "theirs")
    axiom.write("theirs.js", BREACH)
    axiom.commit()
    axiom.git("switch", "--quiet", "topic")

    agent.write("a.js", "one();\n")
    agent.run(f"git add -A && {COMMIT}")
    agent.run(command)
    agent.run(f"git add -A && {COMMIT} --allow-empty")
    assert (agent.attempt(PUSH).verdict, end_turn(agent).reply) == ("pass", {})
