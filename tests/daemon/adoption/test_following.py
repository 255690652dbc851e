"""Decisions follow the rule files and ADRs that state them."""

import signal

import psutil
import pytest

from axiom_client.protocol.adoption import Adopt, DecideAll
from axiom_client.protocol.decision_requests import GetAgenda, Restore
from axiom_client.protocol.decisions import SourceLink
from axiom_client.protocol.exchange import Import
from axiom_daemon.rulefiles.following import SourceFiles
from axiom_daemon.rulefiles.links import RuleFile, digest_of
from tests.support.adoption import ADR, DESTROY, GENERATED, MONEY, RULES, adopt_all, is_enforced
from tests.support.checks import end_turn, shell, write

TITLE = "Never run `terraform destroy`"
WITHOUT = RULES.replace(DESTROY, "")
SIBLINGS = "- Never edit the billing migrations.\n- Never edit the search migrations.\n"


@pytest.mark.parametrize(
    ("files", "state"),
    [
        ({"CLAUDE.md": "# Other\r\n\r\n*  **never** edit the billing\r\n   migrations\r\n"}, None),
        ({"CLAUDE.md": SIBLINGS.replace("the billing", "any applied billing")}, "reworded"),
        ({"CLAUDE.md": "Always:\n\n- Edit the billing migrations.\n"}, "reworded"),
        ({"CLAUDE.md": "- Never edit the search migrations.\n"}, "removed"),
        ({"CLAUDE.md": f"<!--\n{SIBLINGS}-->\n"}, "removed"),
        ({}, "removed"),
        ({"CLAUDE.md": "", "AGENTS.md": SIBLINGS}, "moved"),
        ({"CLAUDE.md": "", "api/AGENTS.md": SIBLINGS}, "reworded"),
        (
            {"CLAUDE.md": "Never edit the billing migrations, since each customer's ledger replays them nightly."},
            "reworded",
        ),
        ({"CLAUDE.md": "See @docs/rules.md\n", "docs/rules.md": SIBLINGS}, "moved"),
        ({"CLAUDE.md": "", "docs/history.md": SIBLINGS}, "removed"),
        ({"AGENTS.md": "- Never edit applied billing migrations.\n"}, "reworded"),
    ],
)
def test_what_has_become_of_a_sentence(files, state):
    before = RuleFile("CLAUDE.md", SIBLINGS)
    link = before.link_to(before.find(SourceLink("CLAUDE.md", "Never edit the billing migrations")))
    change = SourceFiles(files.get, lambda: list(files)).changes([link]).get(link)
    assert (change and change.state) == state


def test_a_rule_that_a_person_removes_stops_binding_and_its_record_stays(axiom):
    adopt_all(axiom)
    assert is_enforced(axiom)
    axiom.write("CLAUDE.md", WITHOUT)
    assert not is_enforced(axiom)
    assert axiom.statuses()[TITLE] == "retired"
    assert axiom.git("status", "--porcelain") == "M CLAUDE.md"
    axiom.ctl("stop")
    assert not is_enforced(axiom)
    axiom.write("CLAUDE.md", RULES)
    assert is_enforced(axiom)

    axiom.write("CLAUDE.md", WITHOUT)
    (lapsed,) = [each["id"] for each in axiom.json("decisions", "--all") if each["title"] == TITLE]
    assert "CLAUDE.md, but it is no longer in CLAUDE.md" in axiom.ctl("show", lapsed).stdout
    axiom.call(Restore(lapsed))
    assert is_enforced(axiom)


def test_a_moved_rule_keeps_binding_and_is_not_proposed_again(axiom):
    adopt_all(axiom)
    axiom.write(".claude/rules/infra.md", DESTROY)
    axiom.write("CLAUDE.md", WITHOUT)
    assert is_enforced(axiom)
    report = axiom.call(Adopt())
    assert [rule.state for source in report.sources if "infra" in source.path for rule in source.rules] == ["enforced"]
    assert axiom.call(GetAgenda()).captured == []
    axiom.call(Import((".",)))
    (file,) = (axiom.project / ".axiom/decisions").glob("never-run-terraform*")
    assert "file: .claude/rules/infra.md" in file.read_text()


def test_a_reworded_rule_binds_as_it_was_until_a_person_takes_or_refuses_the_new_words(axiom):
    adopt_all(axiom)
    axiom.write(
        "CLAUDE.md",
        RULES.replace("`terraform destroy`", "`tofu destroy`").replace("as a float", "in floats"),
    )
    assert is_enforced(axiom)
    assert "The source of 2 decisions" in " ".join(axiom.status().warnings)
    axiom.call(Adopt())
    agenda = axiom.call(GetAgenda())
    assert agenda.captured == []
    by_title = {each.title: each.id for each in agenda.reworded}
    assert "now says “Never run `tofu destroy`" in axiom.ctl("review").stdout
    assert axiom.call(DecideAll(True, all=True)).left == 2

    axiom.ctl("approve", by_title[TITLE])
    axiom.ctl("reject", by_title["Never store money as a float"])
    assert not is_enforced(axiom)
    assert "Never run `tofu destroy`" in axiom.bash("tofu destroy").reason
    assert "Never store money as a float" in axiom.titles()
    axiom.call(Adopt())
    agenda = axiom.call(GetAgenda())
    assert (agenda.reworded, agenda.captured) == ([], [])


def test_each_branch_and_worktree_is_bound_by_its_own_file_and_ci_sees_a_removal(axiom):
    adopt_all(axiom)
    worktree = axiom.worktree("elsewhere")
    axiom.git("switch", "-c", "relaxed")
    axiom.write("CLAUDE.md", WITHOUT)
    axiom.commit()
    assert (is_enforced(axiom), is_enforced(axiom, cwd=worktree, session="s2")) == (False, True)
    assert "it is no longer in CLAUDE.md" in axiom.ctl("ci", "--base", "main", expect=1).stdout
    shell(axiom, "git switch main", lambda: axiom.git("switch", "main"))
    assert is_enforced(axiom)
    assert "does not count" not in shell(axiom, "git switch relaxed", lambda: axiom.git("switch", "relaxed")).context
    assert not is_enforced(axiom)


def test_an_agent_may_reword_or_move_a_required_rule_but_needs_a_person_to_remove_it(axiom):
    adopt_all(axiom)
    denied = write(axiom, "CLAUDE.md", WITHOUT)
    assert (denied.verdict, "removes the required rule" in denied.reason) == ("deny", True)
    for command in ("rm CLAUDE.md", "echo > CLAUDE.md", "git mv CLAUDE.md notes.txt"):
        assert "removes the required rule" in axiom.bash(command).reason
    assert axiom.bash("git mv CLAUDE.md AGENTS.md").verdict == "pass"
    assert write(axiom, "CLAUDE.md", RULES.replace("- Prefer small functions.\n", "")).verdict == "pass"
    assert write(axiom, "CLAUDE.md", RULES.replace("by hand", "by hand, ever")).verdict == "pass"
    assert write(axiom, "web/AGENTS.md", MONEY).verdict == "pass"
    assert write(axiom, "CLAUDE.md", RULES.replace(MONEY, "")).verdict == "pass"
    assert "Never store money as a float" in axiom.titles()

    text = WITHOUT.replace(MONEY, "")
    axiom.ctl("allow", write(axiom, "CLAUDE.md", text).reason.split("axiomctl allow ")[1][:8])
    assert write(axiom, "CLAUDE.md", text).verdict == "pass"
    assert not is_enforced(axiom)


def test_a_scripts_removal_does_not_count_even_once_committed_until_a_person_accepts_it(axiom):
    adopt_all(axiom)
    told = shell(axiom, "./tidy.sh", lambda: axiom.write("CLAUDE.md", WITHOUT)).context
    assert "CLAUDE.md: an agent's command changed this file" in told
    assert is_enforced(axiom)
    write(axiom, "CLAUDE.md", RULES)
    axiom.write("CLAUDE.md", WITHOUT)
    assert not is_enforced(axiom)
    axiom.write("CLAUDE.md", RULES)

    axiom.git("branch", "old")
    told = shell(axiom, "./tidy.sh", lambda: (axiom.write("CLAUDE.md", WITHOUT), axiom.commit())).context
    for branch in ("old", "main"):
        shell(axiom, f"git switch {branch}", lambda branch=branch: axiom.git("switch", branch))
    axiom.ctl("stop")
    assert is_enforced(axiom)
    axiom.ctl("allow", told.split("axiomctl allow ")[1][:8])
    assert not is_enforced(axiom)


def test_with_no_daemon_a_removal_still_counts_and_an_agents_is_still_stopped(axiom):
    adopt_all(axiom)
    daemon = psutil.Process(axiom.pid)
    daemon.send_signal(signal.SIGSTOP)
    try:
        axiom.write("CLAUDE.md", WITHOUT)
        assert not is_enforced(axiom)
        assert write(axiom, "CLAUDE.md", WITHOUT.replace(GENERATED, "")).verdict == "deny"
    finally:
        daemon.kill()


def test_a_source_that_cannot_be_read_lifts_nothing(axiom):
    adopt_all(axiom, DESTROY, "infra/AGENTS.md")
    cwd = axiom.project / "infra"
    axiom.write("infra/AGENTS.md", "<<<<<<< ours\n=======\n>>>>>>> theirs\n")
    assert is_enforced(axiom, cwd=cwd)
    axiom.git("checkout", "infra")
    axiom.git("sparse-checkout", "set", ".axiom")
    assert not cwd.exists()
    assert axiom.titles() == [TITLE]


def test_a_source_that_is_read_while_a_sparse_checkout_is_half_made_is_read_again(axiom):
    adopt_all(axiom, DESTROY, "infra/AGENTS.md")
    (axiom.project / "infra/AGENTS.md").unlink()
    assert axiom.titles() == []
    axiom.git("sparse-checkout", "set", ".axiom")
    assert axiom.titles() == [TITLE]


def test_an_adr_is_followed_as_a_whole_unless_it_is_imported_with_no_link(axiom):
    title = "Keep readings in PostgreSQL"
    path = axiom.write("docs/adr/0001-postgres.md", ADR)
    axiom.call(Import((".",)))
    path.write_text(ADR.replace("\n", "\r\n"))
    assert axiom.call(GetAgenda()).reworded == []
    path.unlink()
    assert axiom.statuses() == {title: "retired"}
    path = axiom.write("docs/decisions/0001-postgres.md", ADR.replace("Accepted", "Deprecated"))
    axiom.ctl("stop")
    (changed,) = axiom.call(GetAgenda()).reworded
    axiom.ctl("approve", changed.id)
    assert (axiom.statuses(), axiom.call(GetAgenda()).reworded) == ({title: "retired"}, [])

    path.write_text(ADR)
    axiom.ctl("import", "docs", "--no-link")
    path.unlink()
    assert axiom.titles() == [title]


def test_an_import_with_no_link_does_not_bring_back_a_removed_rule(axiom):
    adopt_all(axiom)
    axiom.write("CLAUDE.md", WITHOUT)
    statuses = axiom.statuses()
    assert statuses[TITLE] == "retired"
    axiom.ctl("import", "CLAUDE.md", "--no-link")
    (axiom.project / "CLAUDE.md").unlink()
    assert axiom.statuses() == statuses


def test_a_record_with_no_link_gets_one_only_from_an_import(axiom):
    axiom.write("CLAUDE.md", "## Never\n\n- Commit generated files\n")
    old = "---\ntitle: Do not commit generated files\nenforcement: required\norigin: CLAUDE.md:3\nstated: in a chat\n---\n"
    file = axiom.write(".axiom/decisions/old.md", old)
    axiom.call(Adopt())
    assert file.read_text() == old
    axiom.call(Import((".",)))
    assert axiom.call(GetAgenda()).captured == []
    assert "stated: in a chat" in file.read_text()
    axiom.write("CLAUDE.md", "Nothing here.\n")
    assert axiom.titles() == []


def test_an_export_binds_in_a_project_that_lacks_the_rule_file(axiom):
    adopt_all(axiom)
    axiom.ctl("export", "--format", "json", "-o", axiom.home / "all.json")
    other = axiom.home / "other"
    other.mkdir()
    axiom.ctl("init", "--host", "claude", cwd=other)
    axiom.ctl("import", axiom.home / "all.json", cwd=other)
    assert is_enforced(axiom, cwd=other, session="s2")


def test_a_host_that_loads_the_file_is_not_briefed_on_it_but_is_reminded(axiom):
    adopt_all(axiom)
    axiom.add("Deploy on Tuesdays")
    briefing = axiom.hook("SessionStart", source="startup").context
    assert "4 rules of CLAUDE.md" in briefing
    assert ("Deploy on Tuesdays" in briefing, "money as a float" in briefing) == (True, False)
    payload = {"hook_event_name": "SessionStart", "session_id": "c", "cwd": str(axiom.project), "source": "startup"}
    assert "money as a float" in axiom.deliver("codex", "session_start", payload).context

    arguments = {"file_path": str(axiom.write("pay.py", "money = float(amount)\nstore(money)\n")), "content": "x"}
    arguments["content"] = (axiom.project / "pay.py").read_text()
    assert "money as a float" in axiom.after("Write", arguments, tool_response={}).context
    assert "money as a float" not in end_turn(axiom)


def test_the_same_words_for_another_folder_are_another_rule():
    link = SourceLink("web/AGENTS.md", "Never store money as a float")
    files = {"web/AGENTS.md": "", "api/AGENTS.md": MONEY}
    assert SourceFiles(files.get, lambda: list(files)).changes([link])[link].state == "removed"


@pytest.mark.parametrize(
    ("text", "state"),
    [
        (RULES.replace("terraform destroy", "tofu destroy"), "reworded"),
        (WITHOUT + "- Always run `terraform fmt`.\n", "removed"),
        (WITHOUT + "- Never run `terraform destroy` (ask the platform team to tear down environments).\n", "reworded"),
        ("- Never run `tofu destroy`.\n", "reworded"),
    ],
)
def test_a_sentence_that_is_only_half_alike_must_stand_in_the_rules_place(text, state):
    before = RuleFile("CLAUDE.md", RULES)
    link = before.link_to(before.find(SourceLink("CLAUDE.md", TITLE)))
    assert SourceFiles({"CLAUDE.md": text}.get, lambda: ["CLAUDE.md"]).changes([link])[link].state == state


def test_a_renumbered_adr_is_the_same_adr():
    link = SourceLink("adr/0001-postgres.md", digest=digest_of(ADR))
    files = {"adr/0002-postgres.md": ADR.replace("# 1.", "# 2."), "adr/0001-queues.md": "# 1. Queues"}
    change = SourceFiles(files.get, lambda: list(files)).changes([link])[link]
    assert (change.state, change.file) == ("reworded", "adr/0002-postgres.md")


def test_approving_a_move_to_another_folder_takes_its_paths_and_keeps_what_a_person_chose(axiom):
    adopt_all(axiom, DESTROY, "web/AGENTS.md")
    (decision,) = axiom.json("decisions")
    axiom.ctl("edit", decision["id"], "-r", "It wiped staging.", "--enforcement", "advisory")
    axiom.git("mv", "web", "frontend")
    axiom.ctl("approve", decision["id"])
    (shown,) = axiom.json("show", decision["id"])
    assert (shown["paths"], shown["rationale"], shown["enforcement"]) == (
        ["frontend/**"],
        "It wiped staging.",
        "advisory",
    )


def test_an_agent_lifts_no_rule_by_moving_it_and_having_git_ignore_the_new_file(axiom):
    adopt_all(axiom)
    write(axiom, "tmp/AGENTS.md", DESTROY)
    write(axiom, "CLAUDE.md", WITHOUT)
    write(axiom, ".gitignore", "tmp/\n")
    axiom.ctl("stop")
    assert is_enforced(axiom)


def test_a_rule_is_guarded_in_the_file_that_its_own_has_become_a_link_to(axiom):
    adopt_all(axiom)
    axiom.git("mv", "CLAUDE.md", "AGENTS.md")
    (axiom.project / "CLAUDE.md").symlink_to("AGENTS.md")
    assert "removes the required rule" in write(axiom, "AGENTS.md", WITHOUT).reason


def test_one_code_accepts_all_that_a_script_took_out_of_a_file(axiom):
    adopt_all(axiom)
    told = shell(axiom, "./tidy.sh", lambda: axiom.write("CLAUDE.md", "Nothing here.\n")).context
    axiom.ctl("allow", told.split("axiomctl allow ")[1][:8])
    assert axiom.titles() == []


def test_a_record_that_an_import_links_gains_the_check_that_its_sentence_yields(axiom):
    axiom.write("CLAUDE.md", RULES)
    axiom.write(".axiom/decisions/old.md", f"---\ntitle: {TITLE}\nenforcement: required\norigin: CLAUDE.md:3\n---\n")
    assert not is_enforced(axiom)
    axiom.call(Import((".",)))
    assert is_enforced(axiom)
