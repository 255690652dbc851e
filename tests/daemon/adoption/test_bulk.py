"""A person's work on many records: approve, reject, review, edit and undo."""

import os

from axiom_client.protocol.adoption import Adopt
from axiom_client.protocol.decision_requests import Decide, GetAgenda
from axiom_client.protocol.tools import AddCheck, AddDecision, AddRule, GetProjectContext, Remember, UpdateProjectSoul
from tests.support.adoption import MONEY, RULES, SMALL, answer, id_of, is_enforced
from tests.support.checks import NO_FLOATS, write
from tests.support.sandbox import saved_id
from tests.support.terminal import on_terminal


def waiting(box):
    box.call(Adopt())
    return {each.draft.title_with_scope(): each.id for each in box.call(GetAgenda()).captured}


def files_of(box):
    return {path: path.read_text() for path in (box.project / ".axiom").rglob("*") if path.is_file()}


def test_approve_and_reject_by_id_by_source_and_all(axiom):
    axiom.write("CLAUDE.md", RULES)
    for area in ("api", "web"):
        axiom.write(f"{area}/AGENTS.md", SMALL)
    standing = axiom.add("Deploy on Tuesdays").id
    axiom.tool(AddDecision("Deploy daily", supersedes=standing))
    ids = waiting(axiom)
    assert len(ids) == 6
    for arguments in ((), ("--all", "x"), ("--all", "--source", "api")):
        axiom.ctl("approve", *arguments, expect=2)
    assert "There is no proposal `zzzz`" in axiom.ctl("approve", ids["Prefer small functions"], "zzzz", expect=1).stderr
    assert axiom.titles() == ["Deploy on Tuesdays"]

    axiom.ctl("reject", ids["Prefer small functions"][:6])
    axiom.ctl("reject", "--source", "AGENTS.md", cwd=axiom.project / "web")
    (approved,) = axiom.json("approve", "--source", "api")["decided"]
    assert approved["title"] == "Prefer small functions [in api/**]"
    axiom.write("CLAUDE.md", RULES.replace(MONEY, ""))
    result = axiom.json("approve", "--all")
    assert [each["outcome"] for each in result["decided"]] == ["approved", "approved", "withdrawn"]
    assert (result["left"], axiom.statuses()["Deploy daily"], waiting(axiom)) == (1, "proposed", {})
    for command in ("approve --all", "reject --all", "edit x --title y", "undo --session s1"):
        assert axiom.bash(f"axiomctl {command}").verdict == "deny"


def test_review_takes_a_source_at_a_time_with_ranges_and_edits_in_place(axiom):
    axiom.write("CLAUDE.md", RULES)
    waiting(axiom)
    assert "From CLAUDE.md: 4 proposals" in axiom.ctl("review").stdout
    drawn = on_terminal("axiomctl", "review", typed="y 9\nn 4\ne 3\nMoney is whole cents\nsrc/**\n\ny\n")
    assert "No waiting proposal has the number 9." in drawn
    decisions = {each["title"]: each["paths"] for each in axiom.json("decisions")}
    assert (len(decisions), decisions["Money is whole cents"], waiting(axiom)) == (3, ["src/**"], {})
    assert is_enforced(axiom)


def test_edit_changes_a_proposal_or_a_decision_by_options_or_in_an_editor(axiom):
    axiom.write("CLAUDE.md", MONEY)
    (proposal,) = waiting(axiom).values()
    axiom.ctl("edit", proposal, "--path", "src/**", "-r", "It drifts.\n\nBy a cent.")
    axiom.write("CLAUDE.md", f"# Rules\n\n{MONEY}")
    assert list(waiting(axiom)) == ["Never store money as a float [in src/**]"]
    (decided,) = axiom.json("approve", proposal)["decided"]
    decision = decided["record"]
    axiom.ctl("edit", decision, expect=2)

    def edit_with(script, **options):
        return axiom.ctl("edit", decision, env=os.environ | {"EDITOR": f"sed -i -e '{script}'"}, **options)

    assert "`enforcement` must be" in edit_with("s/^enforcement: .*/enforcement: always/", expect=2).stderr
    edit_with("s/^title: .*/title: No/")
    (shown,) = axiom.json("show", decision)
    assert (shown["title"], shown["paths"], shown["rationale"]) == ("No", ["src/**"], "It drifts.\n\nBy a cent.")
    axiom.ctl("edit", decision, "--everywhere", "--unlink")
    (axiom.project / "CLAUDE.md").unlink()
    assert [(each["title"], each["paths"]) for each in axiom.json("decisions")] == [("No", [])]


def test_undo_takes_back_all_that_one_session_recorded_and_can_be_undone(axiom):
    axiom.write("CLAUDE.md", RULES)
    axiom.write(".axiom/soul/context.md", "A poller.\n")
    axiom.write(".axiom/rules.toml", '# Ours\n[[rule]]\nid = "ours"\nreason = "No"\ncommands = ["tidepool wipe"]\n')
    old = axiom.add("Deploy on Tuesdays").id
    money = axiom.add("Money is whole cents", enforcement="required").id
    axiom.tool(AddDecision("Log in JSON"), "other")
    before = files_of(axiom)

    first = answer(axiom, session="careless")
    answers = ({"id": id_of(first, "terraform")}, {"id": id_of(first, "small"), "skip": "Taste"})
    answer(axiom, *answers, session="careless")
    for request in (
        AddCheck(money, NO_FLOATS),
        Remember("pattern", "Buoys drift"),
        Remember("feedback", "Likes tea", private=True),
        AddRule("No purging", commands=("tidepool purge",)),
        GetProjectContext(),
        UpdateProjectSoul("context.md", "A fish shop."),
    ):
        assert not axiom.tool(request, "careless").is_error
    axiom.call(Decide(saved_id(axiom.tool(AddDecision("Deploy daily", supersedes=old), "careless")), "active"))
    recorded = files_of(axiom)

    assert "Deploy daily" in axiom.ctl("undo", "--session", "care", "--dry-run").stdout
    assert files_of(axiom) == recorded
    axiom.ctl("undo", "--session", "care")
    after = {path: text.strip() for path, text in files_of(axiom).items() if "memor" not in str(path)}
    assert after == {path: text.strip() for path, text in before.items()}
    assert axiom.json("memory", "list") == []
    assert (is_enforced(axiom), write(axiom, "src/a.py", "float(x)").verdict) == (False, "pass")
    assert not any("vanish" in warning or "disappear" in warning for warning in axiom.status().warnings)
    assert "nothing to take back" in axiom.ctl("undo", "--session", "care").stdout
    assert "Left: 7." in answer(axiom).text

    axiom.ctl("stop")
    axiom.write(".axiom/soul/context.md", "A poller of buoys.\n")
    assert "context.md has changed since" in axiom.ctl("undo", "--session", "care", "--revert", expect=1).stderr
    assert files_of(axiom) == recorded | {axiom.project / ".axiom/soul/context.md": "A poller of buoys.\n"}
    assert (is_enforced(axiom), len(axiom.json("memory", "list"))) == (True, 2)


def test_a_derived_check_goes_when_an_edit_changes_what_the_proposal_is_about(axiom):
    axiom.write("CLAUDE.md", RULES)
    axiom.write("dist/a.js", "built")
    ids = waiting(axiom)
    axiom.ctl("edit", ids["Never run `terraform destroy`"], "--title", "Never run `tofu destroy`")
    axiom.ctl("edit", ids["Do not edit `dist/` by hand"], "--title", "Never edit `dist/` by hand: it is built")
    waiting(axiom)
    axiom.ctl("approve", "--all")
    assert (is_enforced(axiom), write(axiom, "dist/a.js", "x").verdict) == (False, "deny")


def test_an_edit_of_a_proposal_outlasts_a_worktree_that_lacks_the_rule(axiom):
    axiom.write("CLAUDE.md", SMALL)
    axiom.commit()
    worktree = axiom.worktree("elsewhere")
    axiom.write("CLAUDE.md", SMALL + MONEY)
    axiom.ctl("edit", waiting(axiom)["Never store money as a float"], "-p", "src/**")
    axiom.ctl("adopt", cwd=worktree)
    assert "Never store money as a float [in src/**]" in waiting(axiom)


def test_undo_revives_nothing_that_a_later_decision_has_replaced_in_turn(axiom):
    old = axiom.add("Deploy on Tuesdays").id
    middle = saved_id(axiom.tool(AddDecision("Deploy daily", supersedes=old), "careless"))
    axiom.call(Decide(middle, "active"))
    axiom.add("Deploy hourly", supersedes=(middle,))
    axiom.ctl("undo", "--session", "careless")
    assert axiom.titles() == ["Deploy hourly"]


def test_undo_leaves_a_file_whose_secret_it_would_have_to_keep(axiom):
    token = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3fG5"
    axiom.tool(AddRule("No purging", commands=("tidepool purge",)), "careless")
    rules = axiom.project / ".axiom/rules.toml"
    rules.write_text(f'{rules.read_text()}\n[[rule]]\nid = "ours"\nreason = "No"\ncommands = ["deploy {token}"]\n')
    assert "holds a secret" in axiom.ctl("undo", "--session", "careless", expect=1).stderr
    axiom.ctl("stop")
    assert [path for path in axiom.home.rglob("*") if path.is_file() and token.encode() in path.read_bytes()] == [rules]


def test_saving_a_successor_as_it_is_in_an_editor_changes_nothing(axiom):
    successor = axiom.add("Validate with Zod", supersedes=(axiom.add("Validate with Joi").id,))
    assert axiom.ctl("edit", successor.id, env=os.environ | {"EDITOR": "touch"}).stdout == "Nothing was changed.\n"


def test_enter_keeps_a_path_that_has_a_space(axiom):
    axiom.write("CLAUDE.md", MONEY)
    (proposal,) = waiting(axiom).values()
    axiom.ctl("edit", proposal, "--path", "Price lists/**")
    on_terminal("axiomctl", "review", typed="e\nMoney is whole cents\n\n\ny\n")
    assert [each["paths"] for each in axiom.json("decisions")] == [["Price lists/**"]]


def test_undo_takes_a_decisions_waiver_with_it(axiom):
    decision = saved_id(axiom.tool(AddDecision("Log in JSON"), "careless"))
    axiom.ctl("waive", decision, "old", "--reason", "Old")
    assert "the waiver of" in axiom.ctl("undo", "--session", "careless").stdout
    assert not list(axiom.project.glob(".axiom/waivers/*"))
    axiom.ctl("undo", "--session", "careless", "--revert")
    assert len(list(axiom.project.glob(".axiom/waivers/*"))) == 1
