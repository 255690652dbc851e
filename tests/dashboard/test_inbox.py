import pytest
from playwright.sync_api import expect

from axiom_client.protocol.checks import SaveCheck, Waive
from axiom_client.protocol.tools import AddDecision, Contradiction, ResolveContradiction, ReviewDecision
from tests.support import mcp_client
from tests.support.browser import button, click, row
from tests.support.sandbox import CELERY, SQLITE, eventually, saved_id


def records(axiom):
    return {file: file.read_bytes() for file in axiom.project.glob(".axiom/**/*") if file.is_file()}


def propose(axiom, count):
    rules = "".join(f"- Never rename the table t{number}. Report{number} reads it.\n" for number in range(count))
    axiom.write("CLAUDE.md", rules)
    axiom.ctl("import", "CLAUDE.md")


@pytest.mark.parametrize("gap_ms", [0, 250, 400])
def test_a_double_click_approves_one_proposal_and_not_the_one_that_slides_under_the_pointer(axiom, page, gap_ms):
    propose(axiom, 3)
    page.show("inbox")
    page.get_by_text("Health").wait_for()
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 1"))
    click(page, "Approve")
    if gap_ms:
        expect(page.locator(".item")).to_have_count(2)
        page.clock.run_for(gap_ms)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.clock.resume()
    page.wait_for_timeout(300)
    expect(page.locator(".item")).to_have_count(2)
    assert len(axiom.titles()) == 1


def test_undo_puts_a_rejected_or_approved_record_back_exactly_as_it_was(axiom, page):
    axiom.tool(AddDecision("Dates are in UTC"))
    axiom.add("Names are in English", status="proposed")
    propose(axiom, 1)
    before = records(axiom)
    page.show("inbox")
    for title in ("Dates are in UTC", "Names are in English", "table t0"):
        for answer in ("Reject", "Approve"):
            click(row(page, title), answer)
            expect(page.locator(".item")).to_have_count(2)
            click(page, "Undo")
            expect(page.locator(".item")).to_have_count(3)
            assert records(axiom) == before
    assert axiom.statuses() == {"Dates are in UTC": "active", "Names are in English": "proposed"}


def test_undo_leaves_alone_a_record_that_has_changed_since(axiom, page):
    axiom.add("Names are in English", status="proposed")
    page.show("inbox")
    click(page, "Approve")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    (file,) = axiom.project.glob(".axiom/decisions/*")
    file.write_text(file.read_text() + "\nThe team reads no other language.\n")
    click(page, "Undo")
    expect(page.locator(".toast.bad")).to_contain_text("changed since")
    assert ("no other language" in file.read_text(), axiom.titles()) == (True, ["Names are in English"])


def test_a_rejected_proposal_is_not_said_to_have_been_in_force(axiom, page):
    rejected = axiom.add("Names are in English", status="rejected")
    page.show(f"decisions/{rejected.id}")
    expect(button(page, "Approve after all")).to_be_visible()


def test_proposals_show_their_reason_open_and_are_edited_and_answered_in_bulk_by_keyboard(axiom, page):
    propose(axiom, 30)
    page.show("inbox")
    group = page.get_by_role("region", name="Proposed from CLAUDE.md")
    expect(group).to_contain_text("Report0 reads it.")
    page.keyboard.type("jo")
    expect(page.locator(".unfolded")).to_contain_text("Applies to")
    page.keyboard.type("oe")
    page.get_by_label("Title").fill("Keep the first table's name")
    page.keyboard.press("Control+Enter")
    expect(row(page, "Keep the first table's name")).to_be_focused()
    page.keyboard.type("jrr")
    expect(group.locator("h2")).to_contain_text("28")
    page.keyboard.type("Xa")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    titles = axiom.titles()
    assert (len(titles), "Keep the first table's name" in titles) == (28, True)
    assert not any(title.endswith((" t1", " t2")) for title in titles)
    page.keyboard.type("u")
    expect(group.locator("h2")).to_contain_text("28")
    assert axiom.titles() == []


def test_a_decision_that_was_reworded_after_it_was_shown_is_not_approved(axiom, page):
    axiom.add("Names are in English", status="proposed")
    page.route("**/AwaitChange*", lambda route: None if route.request.post_data_json["seen"] else route.continue_())
    page.show("inbox")
    (file,) = axiom.project.glob(".axiom/decisions/*")
    file.write_text(file.read_text().replace("English", "Latin"))
    click(page, "Approve")
    expect(page.locator(".toast.bad")).to_be_visible()
    assert axiom.statuses() == {"Names are in Latin": "proposed"}


@pytest.mark.parametrize(("side", "kept", "lost"), [("A", SQLITE, CELERY), ("B", CELERY, SQLITE)])
def test_a_conflict_appears_without_a_reload_and_the_ruling_reaches_the_next_briefing(axiom, page, side, kept, lost):
    axiom.add(SQLITE)
    page.show("inbox")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    mcp_client.session(lambda client: client.call_tool("add_decision", {"title": CELERY}))
    page.get_by_role("link", name=f"{SQLITE} against {CELERY}").click()
    page.get_by_label("Why?").fill("It is simpler.")
    click(page, f"Keep {side}")
    expect(page.locator("main")).to_contain_text("The other no longer binds.It is simpler.")
    briefing = axiom.hook("SessionStart", "next").context
    assert (kept in briefing, lost in briefing) == (True, False)
    click(page, "Reopen")
    eventually(lambda: len(axiom.conflicts()) == 1)


def test_a_conflicts_page_asks_why_first_and_says_what_the_loser_becomes(axiom, page):
    axiom.add(SQLITE)
    page.show(f"conflicts/{axiom.add(CELERY).conflicts[0].id}")
    assert page.get_by_label("Why?").bounding_box()["y"] < button(page, "Keep A").bounding_box()["y"]
    expect(page.locator(".choice", has_text="Keep A")).to_contain_text("B becomes rejected")
    expect(page.locator(".choice", has=page.get_by_text("Keep B", exact=True))).to_contain_text("A becomes superseded")
    click(page, "Keep A")
    expect(button(page, "Reopen")).to_be_visible()
    assert axiom.statuses()[CELERY] == "rejected"
    click(page, "Undo")
    click(page, "Keep B")
    eventually(lambda: axiom.statuses() == {SQLITE: "superseded", CELERY: "active"})


def test_an_exception_and_an_amendment_are_made_and_undone(axiom, page):
    general = axiom.add(SQLITE)
    page.show(f"conflicts/{axiom.add(CELERY).conflicts[0].id}")
    before = records(axiom)
    click(page, "Make B an exception")
    click(page, "Make the exception")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("needs paths")
    page.get_by_label("Paths").fill("pings/**")
    click(page, "Make the exception")
    expect(page.locator("main")).to_contain_text("Does not apply in")
    assert f"{general.title} [not in pings/**]" in axiom.briefing()

    click(page, "Undo")
    click(page, "Amend B")
    assert records(axiom) == before
    page.get_by_label("Title").fill("Ping from one process")
    click(page, "Save the amendment")
    expect(page.locator("main")).to_contain_text("It is amended")
    assert axiom.titles() == [SQLITE, "Ping from one process"]


def test_what_an_agent_cleared_waits_until_it_is_confirmed(axiom, page):
    axiom.add(SQLITE)
    axiom.tool(AddDecision(CELERY))
    axiom.tool(ResolveContradiction(axiom.conflicts()[0].id, "both", "They only read"))
    page.show("inbox")
    expect(page.get_by_role("region", name="Set aside by agents")).to_contain_text("cleared it: They only read")
    click(page, "Confirm")
    eventually(lambda: [conflict.state for conflict in axiom.conflicts(everything=True)] == ["dismissed"])


def test_records_and_agents_go_by_their_names(axiom, page):
    session = "0409e2aa-1111-2222-3333-44445555f462"
    ban = axiom.add("Use httpx for HTTP", alternatives=("requests: it blocks",), enforcement="required")
    adopter = saved_id(axiom.tool(AddDecision("Use requests for the webhooks"), session))
    other = saved_id(axiom.tool(AddDecision("Webhooks are never retried"), session))
    axiom.tool(ReviewDecision(other, (Contradiction(adopter, f"{adopter} retries by default"),)), session)
    axiom.bash("pip install requests", session=session)
    for view in ["inbox", "conflicts", "stops", "agents", "audit", f"conflicts/{axiom.conflicts()[0].id}"]:
        page.show(view)
        text = page.locator("main").inner_text()
        assert not [name for name in (ban.id, adopter, other, session[:6]) if name in text], (view, text)
        assert "Claude Code" in text or view == "conflicts"


def test_the_undo_key_names_what_it_undid_and_does_not_reach_past_another_change(axiom, page):
    propose(axiom, 2)
    page.show("inbox")
    click(page, "Approve")
    expect(page.locator(".item")).to_have_count(1)
    page.keyboard.press("n")
    page.get_by_label("Title").fill("Dates are in UTC")
    page.keyboard.press("Control+Enter")
    expect(page.locator("h1")).to_have_text("Dates are in UTC")
    page.keyboard.press("u")
    expect(page.get_by_role("status")).to_contain_text("Undone: Saved in .axiom/decisions/dates")
    expect(page.locator("h1")).to_have_text("Inbox")

    page.show("agents")
    page.get_by_label("A note for every live agent").fill("Hello")
    click(page, "Send")
    expect(page.get_by_role("status")).to_contain_text("Every live agent")
    page.locator("main").press("u")
    expect(page.get_by_role("status")).to_contain_text("Nothing can be undone")
    assert axiom.titles() == ["Never rename the table t0"]


def test_a_proposal_says_what_it_would_conflict_with(axiom, page):
    axiom.add("Keep raw ping results for 30 days")
    axiom.write("CLAUDE.md", "- Always keep raw ping results for 90 days.\n")
    axiom.ctl("import", "CLAUDE.md")
    page.show("inbox")
    expect(row(page, "90 days")).to_contain_text("would conflict with Keep raw ping results for 30 days")


def test_rules_for_different_files_are_no_duplicates_and_a_merge_keeps_the_checks_and_waivers_of_both(axiom, page):
    for path in ("vendor/**", "CHANGELOG.md", "app/proto/**"):
        axiom.add(f"Do not edit `{path}` by hand")
    for title, path in [("Generated files are read-only", "a/**"), ("All generated files are read-only", "b/**")]:
        decision = axiom.add(title, enforcement="required")
        axiom.call(SaveCheck(f"path: '{path}'\nbreaks: [{path[0]}/x]\nkeeps: [x]", decision.id))
    axiom.call(Waive(decision.id, ("b/old/**",), "Old"))
    page.show("inbox")
    expect(page.locator(".item")).to_have_count(1)
    click(page, "Merge")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    verdicts = [axiom.before("Write", {"file_path": path, "content": ""}).verdict for path in ("a/x", "b/x", "b/old/x")]
    assert verdicts == ["deny", "deny", "pass"]
