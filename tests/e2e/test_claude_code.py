"""The real Claude Code CLI, against a scripted model."""

import pytest

from tests.support.claude import mcp, run_claude, shell, subagent
from tests.support.sandbox import CELERY, MODEL, REPOSITORY, SQLITE, eventually
from tests.support.scripted_model import KILL


@pytest.fixture
def installed(repo, clients):
    repo.ctl("init", "--host", "claude", "--approve-tools")
    return repo


@pytest.mark.parametrize(("winner", "loser"), [(SQLITE, CELERY), (CELERY, SQLITE)])
def test_a_decision_reaches_the_next_session_and_a_contradiction_is_caught(installed, clients, winner, loser):
    if winner == SQLITE:
        installed.configure(model=MODEL)
    steps = [
        mcp("add_decision", title=SQLITE, rationale="Nothing to operate."),
        mcp("add_decision", title=CELERY),
        mcp("review_decision", id=r"<<[Ss]aved as (\w+)>>", conflicts=[]),
    ]
    first = run_claude(installed, clients, "Build the monitor.", steps)

    results = [text for text, _ in first.results()]
    assert "CONFLICT" not in results[0]
    assert "CONFLICT" in results[1]
    assert "one writer lock" in results[1]
    assert "Review of" in results[2]

    ids = {each["title"]: each["id"] for each in installed.json("decisions")}
    (conflict,) = installed.json("conflicts")
    installed.ctl("resolve", conflict["id"], "--keep", ids[winner])

    request = run_claude(installed, clients, "Carry on.").sent()[0]
    assert f"## Binding decisions\\n- {ids[winner]}: {winner}" in request
    assert loser not in request
    assert ids[loser] not in request


def test_each_call_is_tied_to_its_session_and_subagent_even_after_a_resume(installed, clients):
    installed.add("Money is integer cents")
    lanes = {"side": [], "helper": [mcp("add_decision", title="From the subagent")]}
    first = run_claude(
        installed, clients, "Go.", [mcp("add_decision", title="From the parent"), subagent("helper")], lanes=lanes
    )
    run_claude(installed, clients, "Again.", [mcp("add_decision", title="After resuming")], "--continue")

    assert "Money is integer cents" in first.sent("helper")[0]
    made = {each["title"]: each for each in installed.json("decisions")}
    parent, helper, resumed = made["From the parent"], made["From the subagent"], made["After resuming"]
    assert parent["session"] in first.output
    assert parent["session"] == helper["session"] == resumed["session"]
    assert parent["agent"] == "claude"
    assert helper["agent"].startswith("claude/")
    assert [event["payload"]["occasion"] for event in installed.audit("briefing")] == [
        "startup",
        "subagent",
        "changes",
        "resume",
    ]


def test_hooks_and_tools_work_in_a_subfolder_of_a_new_worktree_and_nowhere_outside(installed, clients):
    installed.add("Money is integer cents")
    installed.commit()
    folder = installed.worktree("feature") / "src"
    folder.mkdir()

    turn = run_claude(installed, clients, "Go.", [mcp("add_decision", title="Made on the branch")], cwd=folder)
    assert "Money is integer cents" in turn.sent()[0]
    assert installed.statuses()["Made on the branch"] == "pending"

    (outside := installed.home / "other").mkdir()
    request = run_claude(installed, clients, "Go.", cwd=outside).sent()[0]
    assert "mcp__axiom" not in request
    assert "Axiom" not in request


def test_a_denied_command_does_not_run_in_the_session_or_in_a_subagent(installed, clients):
    installed.write(
        ".axiom/rules.toml",
        "[[rule]]\nid = 'denied'\nreason = 'Not this file.'\ncommands = ['touch denied*']\n"
        "[[rule]]\nid = 'asked'\naction = 'ask'\nreason = 'Nor this.'\ncommands = ['touch asked']\n",
    )
    steps = [shell("touch denied-main"), shell("touch asked"), shell("touch fine-main"), subagent("helper")]
    turn = run_claude(
        installed, clients, "Go.", steps, lanes={"helper": [shell("touch denied-sub"), shell("touch fine-sub")]}
    )

    assert sorted(path.name for path in installed.project.glob("[a-z]*")) == ["fine-main", "fine-sub"]
    assert "Not this file." in turn.results()[0][0]
    assert "Nor this." in turn.results()[1][0]
    assert "Not this file." in turn.results("helper")[0][0]
    assert [event["actor"].partition("/")[1] for event in installed.audit("guard.blocked")] == ["", "", "/"]


def test_only_a_command_that_really_succeeded_satisfies_a_reflex(installed, clients):
    reflex = mcp("add_rule", reason="Look first.", before={"commands": ["touch"]}, require={"commands": ["ls"]})
    run_claude(
        installed, clients, "Go.", [reflex, shell("ls absent"), shell("touch early"), shell("ls"), shell("touch late")]
    )
    assert [path.name for path in installed.project.glob("[a-z]*")] == ["late"]


def test_a_conflict_holds_the_commit_a_headless_cancel_settles_nothing_and_deferring_lets_it_go(installed, clients):
    installed.add(SQLITE)
    installed.commit()
    conflict = r"<<- conflict (\w+):>>"
    steps = [
        mcp("add_decision", title=CELERY),
        shell("git add -A && git commit -m held"),
        mcp("resolve_contradiction", id=conflict, keep="ask"),
        shell("git add -A && git commit -m still-held"),
        mcp("resolve_contradiction", id=conflict, note="The user is away."),
        shell("git add -A && git commit -m free"),
    ]
    results = run_claude(installed, clients, "Go.", steps).results()

    assert [is_error for _, is_error in results] == [True, True, True, True, False, False]
    assert "Saved as" in results[0][0]
    assert "No person answered" in results[2][0]
    assert installed.git("log", "--format=%s").split() == ["free", "Work"]
    assert [each.state for each in installed.conflicts(everything=True)] == ["deferred"]


def test_a_required_decision_left_unreviewed_extends_the_turn_once(installed, clients):
    installed.add(SQLITE)
    turn = run_claude(
        installed, clients, "Go.", [mcp("add_decision", title="Pages are cached", enforcement="required")]
    )
    assert ["you have not reviewed" in each for each in turn.sent()] == [False, False, True]


def test_one_sessions_required_decision_stops_the_next_ones_import_and_what_slips_by(installed, clients):
    run_claude(
        installed, clients, "Go.", [mcp("add_decision", title="Validate with Zod, not Joi", enforcement="required")]
    )
    write = {
        "tool": "Write",
        "input": {"file_path": str(installed.project / "form.ts"), "content": 'import Joi from "joi";\n'},
    }
    turn = run_claude(installed, clients, "Go.", [write, shell("""echo 'require("JOI")' | sed s/JOI/joi/ > sly.js""")])

    assert not (installed.project / "form.ts").exists()
    assert "Validate with Zod, not Joi" in turn.results()[0][0]
    assert "sly.js:1: Importing joi" in turn.sent()[-1]


def writing(box, name):
    return {"tool": "Write", "input": {"file_path": str(box.project / name), "content": "x = 1\n"}}


def test_a_killed_session_still_hands_over_its_task_and_files(installed, clients):
    steps = [writing(installed, "src/retry.py"), shell("echo y > backoff.cfg"), KILL]
    run_claude(installed, clients, "Add retries to the webhook sender.", steps)

    request = run_claude(installed, clients, "Carry on.").sent()[0]
    assert "cut off without an end" in request
    assert "Task: Add retries to the webhook sender." in request
    assert "Files changed: src/retry.py, backoff.cfg" in request


def test_compaction_gives_back_the_decisions_and_the_working_state(installed, clients):
    run_claude(
        installed, clients, "Add retries to the webhook sender.", [writing(installed, "retry.py"), shell("false")]
    )
    installed.add(SQLITE)
    run_claude(installed, clients, "/compact", [{"text": "<summary>Nothing yet.</summary>"}], "--continue")

    request = run_claude(installed, clients, "Carry on.", (), "--continue").sent()[0]
    assert "being continued from a previous conversation" in request
    assert SQLITE in request
    assert "## Your work so far\\n- Task: Add retries to the webhook sender.\\n- Files changed: retry.py" in request
    assert len(installed.audit("session.compacting")) == 1


def test_a_real_transcript_yields_the_persons_correction_and_not_a_subagents_prompt(installed, clients):
    delegation = subagent("helper")
    delegation["input"]["prompt"] += " Always write the summary in French."
    lanes = {"helper": [{"text": "Never trust the cache layout."}]}
    run_claude(installed, clients, "Fix the totals. Never store money as floats.", [delegation], lanes=lanes)

    (proposal,) = eventually(lambda: installed.json("review")["captured"])
    assert proposal["quote"] == "Never store money as floats."
    trace = installed.json("sessions", installed.json("sessions")[0]["id"])
    assert [step["detail"] for step in trace if step["kind"] == "subagent.finished"] == [
        "general-purpose · Never trust the cache layout."
    ]


def test_the_plugin_is_valid_and_fires_nothing_twice_beside_init(installed, clients):
    plugin = REPOSITORY / "packaging" / "claude-plugin"
    for folder in (plugin, REPOSITORY):
        installed.run("unshare", "-rn", clients / "claude", "plugin", "validate", "--strict", folder)
    installed.add(SQLITE)

    request = run_claude(installed, clients, "Go.", [shell("ls")], "--plugin-dir", str(plugin)).sent()[-1]
    assert "axiom:adversarial-reviewer" in request
    assert "axiom:record-decision" in request
    assert request.count(SQLITE) == request.count('"name": "mcp__axiom__add_decision"') == 1
    assert len(installed.audit("briefing")) == len(installed.audit("prompt")) == 1
