import pytest
from playwright.sync_api import expect

from axiom_client.errors import AxiomError
from axiom_client.protocol.checks import SaveCheck, Waive
from axiom_client.protocol.decision_requests import AddDecisions, Resolve
from axiom_client.protocol.decisions import Draft, Forbids
from tests.support.browser import button, click
from tests.support.busy_project import MONEY
from tests.support.sandbox import CELERY, SQLITE


def new_decision(page, **fields):
    page.keyboard.press("n")
    for label, text in fields.items():
        page.get_by_role("dialog").get_by_label(label.replace("_", " "), exact=True).fill(text)


def test_paths_joined_by_a_comma_are_refused_and_one_a_line_binds(axiom, page):
    page.show("decisions")
    new_decision(page, Title="No pickle", Forbidden_packages="pickle", Applies_to="app/**, lib/**")
    page.get_by_role("dialog").get_by_label("Enforcement").select_option("required")
    expect(page.get_by_label("Applies to")).to_have_accessible_description("One glob a line. None means everywhere.")
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("app/**, lib/**")
    assert axiom.titles() == []
    page.get_by_label("Applies to").fill("app/**\nlib/**")
    click(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("Saved in")
    assert axiom.before("Write", {"file_path": "lib/a.py", "content": "import pickle\n"}).verdict == "deny"
    assert "app/**, lib/**" in axiom.ctl("add", "Other", "--path", "app/**, lib/**", expect=2).stderr


def test_adding_a_retired_decision_again_says_so_and_offers_to_restore_it(axiom, page):
    axiom.ctl("retire", axiom.add("Dates are in UTC").id)
    page.show("decisions")
    new_decision(page, Title="Dates are in UTC")
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was saved")
    expect(page.get_by_role("status")).to_be_empty()
    click(page, "Put it in force")
    expect(page.get_by_role("status")).to_contain_text("It is in force.")
    assert axiom.titles() == ["Dates are in UTC"]


def test_typed_text_outlasts_escape_a_visit_elsewhere_and_a_ruling_made_meanwhile(axiom, page):
    first = axiom.add(SQLITE)
    conflict = axiom.add(CELERY).conflicts[0]
    page.show("decisions")
    new_decision(page, Title="Half a title")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.keyboard.press("n")
    expect(page.get_by_label("Title")).to_have_value("Half a title")
    click(page, "Discard draft")
    expect(page.get_by_label("Title")).to_have_value("")

    page.show(f"conflicts/{conflict.id}")
    page.get_by_label("Why?").fill("Half a reason")
    page.get_by_role("link", name=SQLITE).click()
    button(page, "Retire").wait_for()
    page.go_back()
    expect(page.get_by_label("Why?")).to_have_value("Half a reason")
    axiom.call(Resolve(conflict.id, "keep", first.id))
    expect(page.locator("main")).to_contain_text("What you had written:Half a reason")


def test_a_decision_is_created_found_and_edited_and_keeps_what_the_form_does_not_show(axiom, page):
    page.show("inbox")
    new_decision(page, Title="Validate with Zod", Rejected_alternatives="Joi: no types", Applies_to="../outside")
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("leaves the project")
    page.get_by_label("Applies to").fill("")
    click(page, "Save")
    expect(page.locator("main")).to_contain_text("package Joi")

    (file,) = axiom.project.glob(".axiom/decisions/*")
    file.write_text(file.read_text().replace("status:", "ticket: T-7\nstatus:"))
    page.keyboard.type("gt")
    expect(page.locator("main")).to_contain_text("The chain is intact")
    page.keyboard.press("Control+k")
    page.keyboard.type("zod")
    page.get_by_role("option", name="Validate with Zod").wait_for()
    page.keyboard.press("Enter")
    click(page, "Edit")
    page.get_by_label("Enforcement").select_option("required")
    click(page, "Save")
    expect(page.locator("main")).to_contain_text("Changed enforcement")
    assert (axiom.bash("npm install joi").verdict, "ticket: T-7" in file.read_text()) == ("deny", True)


def test_an_edit_does_not_overwrite_one_made_meanwhile(axiom, page):
    page.show(f"decisions/{axiom.add('Dates are in UTC').id}")
    click(page, "Edit")
    page.get_by_label("Title").fill("Dates are stored in UTC")
    (file,) = axiom.project.glob(".axiom/decisions/*")
    file.write_text(file.read_text() + "\nServers are in three zones.\n")
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("changed")
    expect(page.get_by_label("Title")).to_have_value("Dates are stored in UTC")
    click(page, "Close")
    click(page, "Edit")
    click(page, "Save")
    expect(page.locator("h1")).to_have_text("Dates are stored in UTC")
    assert "three zones" in file.read_text()


def test_a_memory_is_added_and_edited_and_the_soul_is_written(axiom, page):
    page.show("memories")
    click(page, "New memory")
    page.get_by_label("Title").fill("Retry before alerting")
    page.get_by_label("Text").fill("Once is enough.")
    page.get_by_label("Agents are told").select_option("core")
    click(page, "Save")
    click(page, "Edit")
    page.get_by_label("Text").fill("Twice is enough.")
    click(page, "Save")
    expect(page.locator("main")).to_contain_text("Twice is enough.")

    page.show("soul")
    expect(page.locator("main")).to_contain_text("Nothing is written yet.")
    click(page, "Edit the conventions")
    page.get_by_label("Text").fill("<!-- a hint -->\n## Names\n\nTables are **plural**.")
    click(page, "Save")
    expect(page.locator("main strong")).to_have_text("plural")
    expect(page.locator("main")).not_to_contain_text("a hint")
    briefing = axiom.hook("SessionStart").context
    assert ("plural" in briefing, "Retry before alerting" in briefing) == (True, True)


def test_a_check_is_tried_saved_and_waived(axiom, page):
    axiom.write("app/old.py", "print(1)\n")
    axiom.commit()
    page.show(f"decisions/{axiom.add('Log, and never print', enforcement='required').id}")
    click(page, "Add a check")
    field = page.get_by_label("The check, in YAML")
    template = field.input_value()
    field.fill(template.replace("log.info(total)", "print(1)"))
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Its examples fail, so nothing was saved.")
    field.fill(template)
    click(page, "Try it")
    expect(page.get_by_role("alert")).to_contain_text("app/old.py:1")
    assert axiom.json("checks", "list") == []
    click(page, "Save")
    expect(page.locator("main")).to_contain_text("app/old.py:1")

    def verdict():
        return axiom.before("Write", {"file_path": "app/new.py", "content": "print(2)\n"}).verdict

    assert verdict() == "deny"
    click(page, "Waive")
    page.get_by_label("Paths").fill("app/**")
    page.get_by_label("Reason").fill("Being replaced")
    click(page.get_by_role("dialog"), "Waive")
    expect(page.locator("main")).to_contain_text("Being replaced")
    assert verdict() == "pass"
    click(page, "Undo")
    expect(page.locator("main")).not_to_contain_text("Being replaced")
    assert verdict() == "deny"


def test_lists_that_would_bind_nothing_are_refused(axiom):
    decision = axiom.add("Latencies are whole milliseconds").id
    requests = [
        AddDecisions([Draft(title="A", forbids=Forbids(packages=("pandas, polars",)))]),
        AddDecisions([Draft(title="A", forbids=Forbids(commands=("make big, make huge",)))]),
        SaveCheck(MONEY.replace("app/**/*.py", "app/a.py, app/b.py"), decision),
        Waive(decision, ("app/a.py app/b.py",), "Old"),
        Waive(decision, ("app\\win\\a.py",), "Old"),
    ]
    for request in requests:
        with pytest.raises(AxiomError, match=r"looks like several|backslash"):
            axiom.call(request)
    assert axiom.call(Waive(decision, ("app/old/** ", "my notes/a b.md"), "Old")).paths == (
        "app/old/**",
        "my notes/a b.md",
    )


def test_renewing_a_waiver_does_not_shorten_it(axiom, page):
    axiom.call(Waive(axiom.add("Dates are in UTC").id, ("app/**",), "Old", "2099-12-01"))
    page.show("waivers")
    click(page, "Renew")
    expect(page.get_by_label("Last day")).to_have_value("2099-12-01")


def test_an_amendment_does_not_overwrite_an_edit_made_meanwhile(axiom, page):
    axiom.add(SQLITE)
    added = axiom.add(CELERY)
    page.show(f"conflicts/{added.conflicts[0].id}")
    click(page, "Amend B")
    page.get_by_role("dialog").get_by_label("Title").fill("Ping from one process")
    axiom.ctl("edit", added.id, "--title", f"{CELERY} and alerts")
    click(page, "Save the amendment")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("changed since")
    assert axiom.titles() == [SQLITE, f"{CELERY} and alerts"]
