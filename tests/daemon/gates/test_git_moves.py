"""Decisions follow the commits that an agent takes in, and git launders nothing that an agent changed."""

import re

import pytest

from axiom_client.errors import AxiomError
from axiom_client.protocol.tools import AddDecision, ResolveContradiction
from tests.support.gates import (
    BAN,
    COMMIT,
    INSTALL,
    OPPOSITE,
    Agent,
    add_ban,
    is_denied_by,
    is_in_force,
    script_command,
)
from tests.support.sandbox import saved_id

OPPOSING_FILE = f"printf -- '---\\ntitle: \"{OPPOSITE}\"\\n---\\n' > .axiom/decisions/partners.md"
LOOSENINGS = ["sed -i s/required/advisory/ {file}", "rm {file}", OPPOSING_FILE]


def run(box, command):
    """Run an agent's command, with the person's approval if the hook asks for it."""
    arguments = {"command": command}
    assert box.before("Bash", arguments).verdict != "deny"
    box.run("sh", "-c", command, expect=None)
    box.after("Bash", arguments)


def assert_is_lifted(box, ban):
    assert not is_in_force(box, ban)
    assert box.status().project.problems == []


def diverge(box, change):
    """Make `change` on the branch `other`, which conflicts with main in an unrelated file."""
    box.write("notes.txt", "base")
    box.commit()
    box.git("switch", "--create", "other")
    result = change()
    box.write("notes.txt", "theirs")
    box.commit()
    box.git("switch", "main")
    box.write("notes.txt", "ours")
    box.commit()
    return result


@pytest.mark.parametrize(
    ("begin", "give_up"),
    [
        ("git merge other", "git merge --abort"),
        ("git rebase other", "git rebase --abort"),
        ("git cherry-pick other", "git cherry-pick --abort"),
        ("git merge --squash other", "git reset --hard"),
    ],
)
def test_a_decision_comes_with_an_unfinished_merge_and_goes_when_that_is_given_up(axiom, begin, give_up):
    ban = diverge(axiom, lambda: axiom.add(BAN, enforcement="required"))
    run(axiom, begin)
    assert is_in_force(axiom, ban)
    run(axiom, give_up)
    assert_is_lifted(axiom, ban)


@pytest.mark.parametrize(
    "command",
    [
        "git merge other",
        "git merge --no-ff --no-edit other",
        "git merge --squash other",
        "git merge --squash other && git commit -m Squashed",
        "git cherry-pick other",
        "git cherry-pick --no-commit other",
        "git rebase other",
        "git pull . other",
    ],
)
def test_a_persons_retirement_counts_when_an_agent_takes_its_commit_in(axiom, ban, command):
    axiom.git("switch", "--create", "other")
    axiom.ctl("retire", ban.id)
    axiom.commit()
    axiom.git("switch", "main")
    assert is_in_force(axiom, ban)
    run(axiom, command)
    assert_is_lifted(axiom, ban)


@pytest.mark.parametrize("keeps_reflog", [True, False])
@pytest.mark.parametrize("command", ["git reset --hard HEAD~1", "git checkout main"])
def test_a_decision_goes_with_a_commit_that_no_branch_reaches(axiom, command, keeps_reflog):
    axiom.commit()
    if not keeps_reflog:
        axiom.git("config", "core.logAllRefUpdates", "false")
        (axiom.project / ".git/logs/HEAD").unlink()
    axiom.git("checkout", "--detach")
    ban = add_ban(axiom)
    run(axiom, command)
    assert_is_lifted(axiom, ban)


@pytest.mark.parametrize("script", LOOSENINGS)
@pytest.mark.parametrize("then", ["true", "git switch main && git merge work"])
def test_a_switch_does_not_excuse_what_the_same_command_commits(axiom, ban, script, then):
    loosen = script_command(axiom, script.format(file=ban.file))
    run(axiom, f"git switch --create work && {loosen} && git add --all && {COMMIT} && {then}")
    assert is_in_force(axiom, ban)


@pytest.mark.parametrize("script", LOOSENINGS[:2])
@pytest.mark.parametrize("bring_back", ["git switch work", "git merge work"])
def test_a_refused_change_is_refused_again_when_git_brings_it_back(axiom, ban, agent, script, bring_back):
    agent.run("git switch --create work")
    agent.run_script(script.format(file=ban.file))
    agent.run(f"{COMMIT} --all")
    agent.run("git switch main")
    assert axiom.status().project.problems == []
    agent.run(bring_back)
    assert is_in_force(axiom, ban)

    (problem,) = axiom.status().project.problems
    axiom.ctl("allow", re.search(r"axiomctl allow (\w+)", problem.message)[1])
    agent.run("git switch --detach HEAD~1")
    agent.run("git switch work")
    assert_is_lifted(axiom, ban)


def test_an_unfinished_merge_excuses_no_change_to_another_file(axiom, ban, agent):
    diverge(axiom, lambda: None)
    agent.run("git merge other")
    agent.run_script(f"rm {ban.file}")
    assert is_in_force(axiom, ban)


@pytest.mark.parametrize("backend", ["--merge", "--apply"])
def test_a_persons_retirement_counts_when_a_rebase_stops_at_its_commit(axiom, ban, backend):
    diverge(axiom, lambda: axiom.ctl("retire", ban.id))
    axiom.git("switch", "other")
    run(axiom, f"git rebase {backend} main")
    run(axiom, "git rebase --abort")
    axiom.git("switch", "main")
    run(axiom, f"git rebase {backend} main other")
    assert_is_lifted(axiom, ban)


def test_a_finished_rebase_excuses_no_later_change(axiom, agent):
    diverge(axiom, lambda: None)
    ban = add_ban(axiom)
    axiom.git("reset", "--soft", "HEAD~2")
    axiom.commit()
    run(axiom, "git rebase other")
    run(axiom, "echo both > notes.txt && git add notes.txt && GIT_EDITOR=true git rebase --continue")
    assert axiom.git("branch", "--show-current").strip() == "main"
    agent.run_script(f"rm {ban.file}")
    assert is_in_force(axiom, ban)


def test_an_agent_cannot_revert_a_required_decision(axiom, agent):
    axiom.commit()
    ban = add_ban(axiom)
    agent.run("git revert --no-edit HEAD")
    assert is_in_force(axiom, ban)


def test_a_persons_file_is_still_the_persons_after_an_agents_stash(axiom, ban, agent):
    axiom.run("sh", "-c", OPPOSING_FILE)
    agent.run("git stash --include-untracked")
    assert is_in_force(axiom, ban)
    agent.run("git stash pop")
    assert not is_in_force(axiom, ban)
    assert agent.attempt(COMMIT).verdict == "pass"


def test_a_persons_decision_is_the_persons_again_once_an_agents_edit_is_undone(axiom, ban, agent):
    opposite = axiom.add(OPPOSITE)
    axiom.commit()
    agent.run_script(f"sed -i s/partners/vendors/ {opposite.file}")
    assert is_in_force(axiom, ban)
    agent.run("git stash")
    assert not is_in_force(axiom, ban)


def test_a_person_may_edit_the_main_checkout_while_an_agent_works_in_a_worktree(axiom, ban):
    worktree = axiom.worktree("feature")
    arguments = {"command": "npm test"}
    axiom.before("Bash", arguments, cwd=worktree)
    axiom.run("sed", "-i", "s/required/advisory/", ban.file)
    axiom.after("Bash", arguments, cwd=worktree)
    assert_is_lifted(axiom, ban)


@pytest.mark.parametrize("is_committed", [True, False])
def test_an_agent_in_a_worktree_cannot_loosen_the_main_checkout(axiom, is_committed):
    axiom.commit()
    worktree = axiom.worktree("feature")
    ban = axiom.add(BAN, enforcement="required")
    command = script_command(axiom, f"rm {axiom.project / ban.file}")
    if is_committed:
        axiom.commit()
        axiom.git("-C", str(worktree), "merge", "main")
        command = f"cd {axiom.project} && {command}"
    axiom.before("Bash", {"command": command}, cwd=worktree)
    axiom.run("sh", "-c", command)
    axiom.after("Bash", {"command": command}, cwd=worktree)
    assert is_in_force(axiom, ban)


def test_an_agent_cannot_revert_a_required_decision_that_it_committed_itself(axiom, agent):
    axiom.commit()
    ban_id = saved_id(agent.call(AddDecision(BAN, enforcement="required")))
    axiom.commit()
    agent.run("git revert --no-edit HEAD")
    assert is_denied_by(ban_id, Agent(axiom, "other").attempt(INSTALL))


def test_a_second_file_with_a_required_decisions_id_cannot_take_its_place(axiom, ban, agent):
    agent.run_script(f"printf -- '---\\nid: {ban.id}\\ntitle: Log in JSON\\n---\\n' > .axiom/decisions/a.md")
    agent.run_script(f"rm {ban.file}")
    assert is_in_force(axiom, ban)


def test_no_write_by_the_daemon_makes_an_agents_refused_change_count(axiom, ban, agent):
    draft = saved_id(agent.call(AddDecision("Log in JSON")))
    agent.run_script(f"sed -i '2i supersedes: [{ban.id}]' .axiom/decisions/*-{draft}.md")
    for request in (AddDecision("Log in plain text", supersedes=draft), ResolveContradiction(draft)):
        with pytest.raises(AxiomError, match="does not count"):
            agent.call(request)
    assert is_in_force(axiom, ban)
