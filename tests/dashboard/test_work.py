"""Jobs and agents."""

from playwright.sync_api import expect

from axiom_client.protocol.coordination import ChangeJob
from tests.support.browser import click, row


def test_each_of_many_jobs_can_be_reached(axiom, page):
    for number in range(35):
        axiom.call(ChangeJob("post", title=f"Port screen{number}", priority="low" if number == 20 else "medium"))
    page.show("jobs")
    page.get_by_role("link", name="See all 35").click()
    expect(page.locator(".row")).to_have_count(35)
    page.get_by_label("Any priority").select_option("low")
    expect(page.locator(".row .title")).to_have_text(["Port screen20"])
    page.show("jobs")
    page.get_by_label("Search jobs").fill("SCREEN33")
    expect(page.locator(".ticket .title")).to_have_text(["Port screen33"])
    page.keyboard.press("Control+k")
    page.keyboard.type("screen34")
    page.get_by_role("option", name="Port screen34").click()
    expect(page.locator("h1")).to_have_text("Port screen34")


def test_finishing_a_job_asks_for_its_outcome_which_shows_on_its_card(axiom, page):
    axiom.call(ChangeJob("post", title="Write the roll-up"))
    page.show("jobs")
    page.locator(".ticket").drag_to(page.get_by_role("region", name="Done"))
    page.get_by_label("Outcome").fill("two tests still fail")
    click(page, "Mark as done")
    expect(page.get_by_role("region", name="Done").locator(".ticket")).to_contain_text("two tests still fail")
    page.get_by_text("Move to").focus()
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("region", name="To do").locator(".ticket")).to_be_focused()
    assert [job["state"] for job in axiom.json("jobs")] == ["ready"]


def test_a_job_has_a_page_where_it_is_edited(axiom, page):
    first = axiom.call(ChangeJob("post", title="Create the table"))
    page.show(f"jobs/{axiom.call(ChangeJob('post', title='Fill it', description='Slowly')).id}")
    click(page, "Edit")
    page.get_by_label("Title").fill("Fill the table")
    page.get_by_label("Description").fill("")
    page.get_by_label("Waits for").select_option(first.id)
    click(page, "Save")
    expect(page.locator("header.page")).to_contain_text("Fill the tableblocked")
    expect(page.locator("main")).to_contain_text("It has no description.")


def test_the_notepad_comes_first_and_keeps_its_text_while_a_session_is_ended(axiom, page):
    axiom.before("Write", {"file_path": "a.py", "content": ""})
    page.show("agents")
    expect(page.locator("main h2").first).to_have_text("Notepad")
    page.get_by_label("A note for every live agent").fill("Half a thought")
    click(row(page, "No task yet"), "End")
    click(page, "End session")
    expect(page.get_by_text("None is running")).to_be_visible()
    expect(page.get_by_label("A note for every live agent")).to_have_value("Half a thought")
    assert (axiom.bash("ls").verdict, axiom.json("locks")) == ("deny", [])
    axiom.hook("UserPromptSubmit", prompt="Go on")
    assert (axiom.bash("ls").verdict, [each["state"] for each in axiom.json("sessions")]) == ("pass", ["running"])


def test_saving_a_job_keeps_what_was_changed_in_it_meanwhile(axiom, page):
    job = axiom.call(ChangeJob("post", title="Write the roll-up", priority="low"))
    page.show(f"jobs/{job.id}")
    click(page, "Edit")
    page.get_by_label("Title").fill("Write the weekly roll-up")
    axiom.call(ChangeJob("post", job.id, priority="critical"))
    click(page, "Save")
    expect(page.locator("h1")).to_have_text("Write the weekly roll-up")
    assert axiom.json("jobs")[0]["priority"] == "critical"
