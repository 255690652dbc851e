"""What counts as heard has reached the agent, and a required decision that selects a changed file does reach it."""

import re

import pytest

from axiom_client.protocol.decision_requests import AddDecisions
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.memories import AddMemory, Note
from axiom_client.protocol.tools import QueryDecisions
from tests.daemon.sessions.test_relevance import NO_RETRY, RETRYING, SOFT_DELETE, fill, listed, run, write
from tests.support.gates import COMMIT, restart

HOST_LIMIT_BYTES = 10_000
REMOVING = "mkdir -p accounts; echo 'ledger.remove(user, balance, entry)' > accounts/remove.py"


def add_long_titles(box, opening, count, **fields):
    titles = [f"{opening} {number} {'is spelled out at great length ' * 5}here" for number in range(count)]
    box.call(AddDecisions([Draft(title=title, **fields) for title in titles]))
    return titles


def start(box):
    fill(box, paths=("paint/**",))
    box.commit()
    box.hook("SessionStart")


def end_turn(box):
    """Return why the turn was extended, if it was."""
    return box.hook("Stop").reply.get("reason", "")


@pytest.fixture
def large(axiom):
    axiom.add(NO_RETRY, paths=("billing/**",))
    start(axiom)
    return axiom


@pytest.mark.parametrize("is_reported", [True, False])
def test_advisory_decisions_do_not_crowd_out_a_required_one(axiom, is_reported):
    axiom.add(SOFT_DELETE, paths=("accounts/**",), enforcement="required")
    add_long_titles(axiom, "Remove user balance ledger entry", 50, paths=("accounts/**",))
    start(axiom)
    words = " ".join(f"w{letter}{other}" for letter in "abcdef" for other in "uvxyz")
    told = run(axiom, f"{REMOVING}; echo {words} >> accounts/remove.py", is_reported=is_reported)
    reason = end_turn(axiom)
    assert (SOFT_DELETE in told, SOFT_DELETE in reason) == (is_reported, not is_reported)


def test_required_decisions_that_one_message_cannot_hold_come_before_the_turn_ends(axiom):
    titles = add_long_titles(axiom, "Rule", 45, paths=("accounts/**",), enforcement="required")
    start(axiom)
    told = run(axiom, REMOVING)
    assert sorted(listed(told) + listed(end_turn(axiom))) == sorted(titles)


def test_a_required_decision_is_heard_for_a_file_that_is_not_read_or_was_moved_away(axiom):
    cases = [
        ("vendor/**", "Send patches upstream", "mkdir vendor; echo x > vendor/a.go"),
        ("*.svg", "Ask the designer", "echo x > logo.svg"),
        ("yarn.lock", "Pin by hand", "echo x > yarn.lock"),
        ("public/**", "Addresses never change", "git mv public/index.html home.html"),
    ]
    for path, title, _ in cases:
        axiom.add(title, paths=(path,), enforcement="required")
    axiom.add("Prose is British", paths=("**/*.md",), enforcement="required")
    axiom.write("public/index.html", "Hello\n")
    start(axiom)
    for _, title, script in cases:
        assert listed(run(axiom, script) + end_turn(axiom)) == [title]

    axiom.add("A record is no part of the work", paths=("paint/**",))
    assert "British" not in run(axiom, f"git add -A; {COMMIT}") + end_turn(axiom)


def test_a_required_decision_is_heard_although_a_subagents_hook_saw_the_change_first(axiom):
    axiom.add(SOFT_DELETE, paths=("accounts/**",), enforcement="required")
    start(axiom)
    run(axiom, REMOVING, is_reported=False)
    axiom.before("Bash", {"command": "sh other.sh"}, agent_id="a1")
    axiom.after("Bash", {"command": "sh other.sh"}, agent_id="a1")
    assert listed(end_turn(axiom)) == [SOFT_DELETE]


def test_a_memory_that_a_search_has_shown_is_not_sent_again(large):
    large.call(AddMemory(Note(kind="feedback", title="Regenerate after editing", paths=("schema/**",))))
    assert "Regenerate after editing" in large.tool(QueryDecisions("regenerate")).text
    assert "Regenerate after editing" not in write(large, "schema/a.sql", "x")


def test_a_decision_that_is_in_force_again_is_told_again(axiom):
    fill(axiom, paths=("paint/**",))
    axiom.commit()
    axiom.git("switch", "--quiet", "--create", "payments")
    axiom.add(NO_RETRY, paths=("billing/**",))
    axiom.commit()
    axiom.hook("SessionStart")
    assert NO_RETRY in write(axiom, "billing/pay.py", RETRYING)

    axiom.git("switch", "--quiet", "main")
    axiom.titles()
    assert "No longer in force" in axiom.hook("UserPromptSubmit", prompt="Go on").context
    axiom.git("switch", "--quiet", "payments")
    axiom.titles()
    told = axiom.hook("UserPromptSubmit", prompt="Go on").context + write(axiom, "billing/again.py", RETRYING)
    assert told.count(NO_RETRY) == 1


def test_a_decision_that_a_search_showed_as_not_binding_is_told_once_it_binds(axiom):
    fill(axiom, paths=("paint/**",))
    axiom.commit()
    other = axiom.worktree("payments")
    axiom.add(NO_RETRY, other, paths=("billing/**",))
    axiom.commit(other)
    axiom.hook("SessionStart")
    assert "pending in another worktree" in axiom.tool(QueryDecisions("card charge")).text

    axiom.git("merge", "--quiet", "payments")
    axiom.titles()
    assert write(axiom, "billing/pay.py", RETRYING).count(NO_RETRY) == 1


@pytest.mark.parametrize("is_restarted", [False, True])
def test_a_resumed_session_is_not_told_again_what_came_with_its_work(large, is_restarted):
    assert NO_RETRY in write(large, "billing/pay.py", RETRYING)
    large.audit("injection")
    if is_restarted:
        restart(large)
    large.hook("SessionStart", source="resume")
    assert NO_RETRY not in write(large, "billing/again.py", RETRYING)


def test_a_resumed_session_is_told_when_what_came_with_its_work_is_retired(large):
    (decision_id,) = re.findall(r"^- (\w+)", write(large, "billing/pay.py", RETRYING), re.MULTILINE)
    large.hook("SessionStart", source="resume")
    large.ctl("retire", decision_id)
    assert "No longer in force" in large.hook("UserPromptSubmit", prompt="Go on").context


def test_a_message_that_waits_through_a_compaction_is_not_said_twice(large):
    run(large, f"mkdir billing; printf '{RETRYING}' > billing/pay.py", is_reported=False)
    assert end_turn(large) == ""
    told = large.hook("SessionStart", source="compact").context + write(large, "billing/again.py", RETRYING)
    assert told.count(NO_RETRY) == 1


def test_a_message_that_a_restart_drops_is_not_counted_as_heard(axiom):
    axiom.add(NO_RETRY, paths=("billing/**",))
    axiom.add(SOFT_DELETE, paths=("accounts/**",), enforcement="required")
    start(axiom)
    run(axiom, f"mkdir billing; printf '{RETRYING}' > billing/pay.py", is_reported=False)
    assert end_turn(axiom) == ""
    axiom.before("Bash", {"command": "sh task.sh"}, agent_id="a1")  # The main agent's message goes on waiting.
    axiom.run("sh", "-c", REMOVING)
    assert listed(end_turn(axiom)) == [SOFT_DELETE]
    axiom.audit("injection")
    restart(axiom)
    assert NO_RETRY in write(axiom, "billing/again.py", RETRYING)


def test_the_reason_for_extending_a_turn_fits_a_hosts_limit(axiom):
    for folder in ("one", "two", "three"):
        add_long_titles(axiom, f"Rule {folder}", 28, paths=(f"{folder}/**",), enforcement="required")
    start(axiom)
    for folder in ("one", "two", "three"):  # The agent has no hook of its own, so each message waits.
        axiom.before("Bash", {"command": "sh task.sh"}, agent_id="a1")
        axiom.write(f"{folder}/a.py", "x = 1\n")
        if folder != "three":
            axiom.hook("Stop", stop_hook_active=True)
    assert 0 < len(end_turn(axiom).encode()) < HOST_LIMIT_BYTES
