"""Moving old code, fixing a breach and working beside a person's draft are not held against an agent."""

import time

import pytest

from tests.support.gates import COMMIT, is_denied_by

BREACH = 'require("superagent");\n'
GENERATE = "echo 'require(\"superagent\");' >>"
COMMIT_ALL = f"git add -A && {COMMIT}"
LICENCE = "// The long licence line with which each file begins\n"


def end_turn(agent):
    return agent.box.hook("Stop", agent.session).reply


@pytest.fixture
def topic(axiom, ban):
    axiom.write("a.js", "one();\n")
    axiom.commit()
    axiom.git("switch", "--quiet", "-c", "topic")


def test_old_code_that_is_moved_without_git_is_still_old(axiom, topic, agent):
    for number in range(60):
        axiom.write(f"src/m{number}/index.js", f"part{number}();\n")
    axiom.write("src/z/index.js", BREACH + "many();\n")
    axiom.write("repeats.js", BREACH + "  });\n" * 40)
    axiom.write("alike/a.js", LICENCE)
    axiom.write("alike/b.js", LICENCE + BREACH)
    axiom.commit()

    for move in ("mv src lib", "mv repeats.js r.js", "mv alike/a.js c.js; mv alike/b.js d.js; echo >> d.js"):
        agent.run(move)
        assert end_turn(agent) == {}, move
        agent.run(COMMIT_ALL)


def test_a_command_may_fix_a_breach_and_commit(ban, topic, agent):
    agent.run_script(f"{GENERATE} a.js")
    fixes = ("git restore a.js", "git checkout -- a.js", "git checkout .", "cat > a.js <<'END'\ntwo();\nEND")
    assert [fix for fix in fixes if is_denied_by(ban.id, agent.attempt(f"{fix}\n{COMMIT_ALL}"))] == []

    others = ("git restore b.js", "git restore --staged a.js", "echo 'two();' >> a.js", f"echo '{BREACH}' > a.js")
    assert [is_denied_by(ban.id, agent.attempt(f"{other}\n{COMMIT_ALL}")) for other in others] == [True] * len(others)
    assert "by itself first" in agent.attempt(f"sed -i /superagent/d a.js && {COMMIT_ALL}").reason
    assert "by itself first" not in agent.attempt(COMMIT_ALL).reason

    agent.run("git add a.js")
    assert is_denied_by(ban.id, agent.attempt(f"git restore a.js && {COMMIT_ALL}"))
    agent.run_script(f"git reset --hard; {GENERATE} new.js")
    assert is_denied_by(ban.id, agent.attempt(f"git restore new.js; {COMMIT_ALL}"))


def test_a_push_is_judged_by_what_it_sends(axiom, ban, topic, agent):
    axiom.git("branch", "clean")
    agent.run_script(f"{GENERATE} a.js; {COMMIT_ALL}; git branch copy; {COMMIT} --allow-empty")

    def stopped(*commands):
        return [is_denied_by(ban.id, agent.attempt(command)) for command in commands]

    assert not any(stopped("git push origin clean", "git push origin --delete old", "git push -u origin clean:new"))
    assert all(stopped("git push", "git push origin copy", "git push origin HEAD:clean", "git push origin $BRANCH"))
    assert all(stopped("git switch clean && git merge topic && git push origin clean"))
    agent.run("git switch clean")
    assert all(stopped("git push --all", "git push origin refs/heads/topic", "git switch topic && git push"))
    assert not any(stopped("git push"))


def test_a_persons_draft_stays_theirs_when_the_agent_edits_or_stashes_it(axiom, ban, topic, agent):
    axiom.write("a.js", BREACH)
    axiom.write("draft.js", BREACH)
    for command in ("echo 'more();' >> draft.js", "sed -i s/more/less/ draft.js", "git stash -u && git stash pop"):
        time.sleep(0.02)  # The file system's clock must pass the last change.
        agent.run(command)
        assert agent.attempt(f"git add b.js && {COMMIT}").verdict == "pass", command
        assert is_denied_by(ban.id, agent.attempt(COMMIT_ALL))
        assert end_turn(agent) == {}, command

    time.sleep(0.02)
    agent.run_script(f"{GENERATE} own.js")
    agent.run("git stash -u && git stash pop")
    reason = end_turn(agent)["reason"]
    assert ("own.js" in reason, "draft.js" in reason) == (True, False)


@pytest.mark.parametrize("next_session", ["s1", "another"])
def test_what_a_person_writes_after_interrupting_a_turn_is_theirs(axiom, topic, agent, next_session):
    agent.run_script(f"{GENERATE} own.js")
    time.sleep(0.05)
    axiom.write("draft.js", BREACH)
    axiom.hook("UserPromptSubmit", next_session, prompt="Go on")
    agent.session = next_session
    agent.write("b.js", "two();\n")
    reason = end_turn(agent)["reason"]
    assert ("own.js" in reason, "draft.js" in reason) == (True, False)


def test_what_an_interrupted_command_wrote_is_the_agents(axiom, topic, agent):
    axiom.bash("sh generate.sh", tool_use_id="interrupted")
    agent.write("b.js", "two();\n")
    time.sleep(0.05)
    axiom.write("own.js", BREACH)
    axiom.hook("UserPromptSubmit", prompt="Go on")
    assert "own.js" in end_turn(agent)["reason"]
