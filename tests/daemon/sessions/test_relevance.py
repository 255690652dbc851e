"""In a log too large for a briefing, a decision reaches the agent when its work does, and only once."""

import itertools
import re

import pytest

from axiom_client.protocol.decision_requests import AddDecisions
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.memories import AddMemory, Note
from axiom_client.protocol.tools import GetProjectContext, QueryDecisions
from tests.support.gates import COMMIT, restart, script_command

NO_RETRY = "A card charge is never retried"
SOFT_DELETE = "Customers are only ever archived"
RETRYING = "def pay(card):\n    for attempt in range(3):\n        retryCharge(card)\n"


def fill(box, paths=()):
    """Add more decisions than a briefing holds, about nothing that the tests write."""
    names = ["".join(letters) for letters in itertools.product("bdfgklmprt", "aeiou", "nxz")]
    drafts = [
        Draft(title=f"The {name} widget is painted {name[::-1]}ish, like {name}ite", paths=paths) for name in names
    ]
    box.call(AddDecisions(drafts))


@pytest.fixture
def large(axiom):
    axiom.add(NO_RETRY, rationale="A second attempt can take the money twice.")
    fill(axiom)
    axiom.commit()
    assert NO_RETRY not in axiom.hook("SessionStart").context
    return axiom


def write(box, name, text, session="s1"):
    """Write a file between its two hooks, and return what the agent was told."""
    arguments = {"file_path": str(box.project / name), "content": text}
    before = box.before("Write", arguments, session=session)
    box.write(name, text)
    return before.context + box.after("Write", arguments, session=session).context


def run(box, script, *, is_reported=True):
    arguments = {"command": script_command(box, script)}
    box.before("Bash", arguments)
    box.run("sh", "-c", arguments["command"])
    return box.after("Bash", arguments).context if is_reported else ""


def read(box, name):
    arguments = {"file_path": str(box.project / name)}
    return box.before("Read", arguments).context + box.after("Read", arguments).context


def listed(text):
    return re.findall(r"^- \w+(?: \(\w+\))?: ([^|\[\n]*[^|\[\n ])", text, re.MULTILINE)


def test_a_large_log_is_briefed_as_what_binds_everywhere_and_a_map(axiom):
    axiom.add("Money is integer cents", rationale="Floats lose pennies.")
    axiom.add(SOFT_DELETE, paths=("src/accounts/**",), enforcement="required")
    fill(axiom, paths=("src/widgets/**",))
    text = axiom.hook("SessionStart").context
    assert (listed(text.partition("Left out")[0]), "Floats lose pennies" in text) == (["Money is integer cents"], True)
    assert "151 more of 152" in text
    assert "By area: src/widgets 150, src/accounts 1 (1 required)." in text
    assert len(text.encode()) < 1500


def test_a_log_that_fits_is_given_whole_with_whole_titles_and_never_again(axiom):
    long_title = "Каждое решение названо целиком " * 12 + "до конца"
    titles = [long_title, *(f"Table t{number} has a key" for number in range(50))]
    axiom.call(AddDecisions([Draft(title=title, paths=("db/**",), rationale="Because. " * 30) for title in titles]))
    assert sorted(listed(axiom.hook("SessionStart").context.partition("Checked for")[0])) == sorted(titles)
    assert write(axiom, "db/tables.py", "table = key()\n") == ""


def test_every_required_decision_that_holds_everywhere_is_in_the_briefing(axiom):
    required = [f"Hard rule {number} about the ledger" for number in range(40)]
    axiom.call(AddDecisions([Draft(title=title, enforcement="required") for title in required]))
    fill(axiom)
    assert sorted(listed(axiom.hook("SessionStart").context)[:40]) == sorted(required)


def test_the_briefings_sample_follows_the_last_sessions_task(large):
    large.hook("UserPromptSubmit", prompt="Why was the card charged twice?")
    write(large, "notes.txt", "Looking.\n")
    large.hook("SessionEnd")
    assert listed(large.hook("SessionStart", "s2").context)[0] == NO_RETRY


def test_code_brings_its_decision_once_until_a_compaction_and_also_across_a_restart(large):
    told = write(large, "pay.py", RETRYING)
    assert (listed(told), "take the money twice" in told) == ([NO_RETRY], True)
    assert write(large, "again.py", RETRYING + "one = two(three, four)\n") == ""
    large.audit("injection")
    restart(large)
    assert NO_RETRY not in write(large, "third.py", RETRYING)

    briefing = large.hook("SessionStart", source="compact").context
    assert (briefing + write(large, "fourth.py", RETRYING)).count(NO_RETRY) == 1


@pytest.mark.parametrize("then", ["true", f"git add -A; {COMMIT}"])
def test_what_a_script_wrote_is_seen(large, then):
    assert listed(run(large, f"printf '{RETRYING}' > pay.py; {then}")) == [NO_RETRY]


def test_a_persons_earlier_work_is_not_taken_for_the_scripts(large):
    large.write("pay.py", RETRYING)
    large.hook("UserPromptSubmit", prompt="Go on")
    assert run(large, "echo hello > greeting.txt") == ""


def test_reading_a_file_brings_what_its_content_is_about(large):
    large.write("pay.py", RETRYING)
    assert [listed(read(large, "pay.py")) for _ in range(2)] == [[NO_RETRY], []]


def test_the_first_touch_of_a_file_brings_the_five_that_matter_and_not_the_newest(axiom):
    axiom.add(NO_RETRY, paths=("billing/**",))
    fill(axiom, paths=("billing/**",))
    axiom.hook("SessionStart")
    axiom.hook("UserPromptSubmit", prompt="The charge sometimes fails")
    told = listed(axiom.before("Read", {"file_path": "billing/pay.py"}).context)
    assert (told[0], len(told)) == (NO_RETRY, 5)


def test_a_decision_for_another_part_of_the_project_is_not_sent_for_a_shared_word(axiom):
    axiom.add(SOFT_DELETE, paths=("shop/accounts/**",))
    axiom.add("Amounts are in cents", paths=("shop/billing/**",))
    fill(axiom, paths=("paint/**",))
    axiom.hook("SessionStart")
    told = write(axiom, "shop/accounts/remove.py", "def remove(user):\n    widget = user.delete()\n")
    assert listed(told) == [SOFT_DELETE, "Amounts are in cents"]


def test_a_prompt_brings_its_decision_and_small_talk_nothing(large):
    assert large.hook("UserPromptSubmit", prompt="Thanks, carry on").context == ""
    assert listed(large.hook("UserPromptSubmit", prompt="Retry the card charge if it fails").context) == [NO_RETRY]


@pytest.mark.parametrize("request_", [QueryDecisions("card charge"), GetProjectContext("pay.py")])
def test_what_a_tool_has_shown_is_ranked_alike_and_not_sent_again(large, request_):
    large.write("pay.py", RETRYING)
    assert f": {NO_RETRY}" in next(line for line in large.tool(request_).text.splitlines() if line.startswith("- "))
    assert NO_RETRY not in write(large, "pay.py", RETRYING)


def test_the_agent_is_told_when_a_decision_that_came_with_its_work_is_retired(large):
    (decision_id,) = re.findall(r"^- (\w+)", write(large, "pay.py", RETRYING), re.MULTILINE)
    large.ctl("retire", decision_id)
    assert f"No longer in force\n- {decision_id}" in large.hook("UserPromptSubmit", prompt="Go on").context


def test_a_memory_for_a_file_comes_with_a_scripts_change_to_it(large):
    large.call(AddMemory(Note(kind="feedback", title="Regenerate after editing", paths=("schema/**",))))
    assert "Regenerate after editing" in run(large, "mkdir schema; echo x > schema/a.sql")


@pytest.mark.parametrize(
    ("enforcement", "is_reported", "is_extended"),
    [("required", False, True), ("required", True, False), ("advisory", False, False)],
)
def test_a_turn_is_extended_once_and_only_for_a_required_decision_that_was_not_heard(
    axiom, enforcement, is_reported, is_extended
):
    axiom.add(SOFT_DELETE, paths=("accounts/**",), enforcement=enforcement)
    axiom.add("Invoices are immutable", paths=("billing/**",), enforcement="required")
    fill(axiom, paths=("paint/**",))
    axiom.commit()
    axiom.hook("SessionStart")
    told = run(axiom, "mkdir accounts; echo 'db.remove(user)' > accounts/remove.py", is_reported=is_reported)
    reason = axiom.hook("Stop").reply.get("reason", "")
    assert listed(reason) == [SOFT_DELETE] * is_extended

    assert axiom.hook("Stop", stop_hook_active=True).reply == {}
    later = axiom.hook("UserPromptSubmit", prompt="Go on").context
    assert (told + reason + later).count(SOFT_DELETE) == 1


def test_the_model_finds_a_decision_that_shares_no_word_with_the_code(semantic):
    semantic.add("Nobody's account is ever erased; it is marked inactive")
    fill(semantic)
    semantic.ctl("check")
    semantic.hook("SessionStart")
    told = write(semantic, "users.py", "def remove_user(user):\n    db.delete(user)\n")
    assert listed(told)[0].startswith("Nobody's account")
