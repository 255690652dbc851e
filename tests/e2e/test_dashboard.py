import http.client
import json
import os
import socket
import zipfile
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from axiom_client.protocol.coordination import ChangeJob
from axiom_client.protocol.tools import (
    AddDecision,
    AddRule,
    CompleteSession,
    Contradiction,
    Jobs,
    Locks,
    Notepad,
    Remember,
    ResolveContradiction,
    ReviewDecision,
    UpdateProjectSoul,
)
from tests.conftest import unavailable
from tests.support import mcp_client
from tests.support.browser import browsing, chromium, dashboard, views
from tests.support.sandbox import CELERY, SQLITE, eventually, saved_id


@pytest.fixture
def url(axiom):
    with dashboard() as address:
        yield address


@pytest.fixture
def page(url):
    if not chromium():
        unavailable("this needs Chromium or Chrome on the PATH")
    with browsing(url) as opened:
        yield opened
        assert opened.faults == []


def click(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


@pytest.mark.parametrize(("side", "kept", "lost"), [("A", SQLITE, CELERY), ("B", CELERY, SQLITE)])
def test_a_conflict_made_over_mcp_appears_without_a_reload_and_the_ruling_reaches_the_next_briefing(
    axiom, page, side, kept, lost
):
    axiom.add(SQLITE)
    page.show("overview")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    mcp_client.session(lambda client: client.call_tool("add_decision", {"title": CELERY}))
    page.get_by_role("link", name=f"{SQLITE} against {CELERY}").click()
    page.get_by_label("Note").fill("It is simpler.")
    click(page, f"Keep {side}")
    expect(page.locator("main")).to_contain_text("It is simpler.")
    briefing = axiom.hook("SessionStart", "next").context
    assert (kept in briefing, lost in briefing) == (True, False)
    click(page, "Undo the ruling")
    eventually(lambda: len(axiom.conflicts()) == 1)


def test_an_exception_and_an_amendment_are_made_on_the_conflicts_page_and_undone(axiom, page):
    general = axiom.add(SQLITE)
    conflict = axiom.add(CELERY).conflicts[0]
    page.show(f"conflicts/{conflict.id}")
    click(page, "Make B an exception")
    click(page, "Make the exception")
    expect(page.get_by_role("alert")).to_contain_text("needs paths")
    page.get_by_label("Paths").fill("pings/**")
    click(page, "Make the exception")
    expect(page.locator("main")).to_contain_text("Does not apply in")
    assert f"{general.title} [not in pings/**]" in axiom.briefing()

    click(page, "Undo the ruling")
    click(page, "Amend B")
    page.get_by_label("Title").fill("Ping from one process")
    click(page, "Save the amendment")
    expect(page.locator("main")).to_contain_text("It is amended.")
    assert axiom.titles() == [SQLITE, "Ping from one process"]


def test_the_board_offers_an_exception(axiom, page):
    axiom.add(SQLITE)
    axiom.add(CELERY)
    page.show("board")
    page.get_by_label("Open", exact=True).get_by_text("Move to").click()
    click(page, "Settled")
    page.get_by_role("radio", name=CELERY).check()
    page.get_by_role("dialog").get_by_role("combobox").select_option("exception")
    click(page, "Settle")
    page.get_by_role("textbox", name="Paths").fill("pings/**")
    click(page, "Make the exception")
    expect(page.get_by_label("Settled")).to_contain_text(f"{SQLITE} [not in pings/**]")


def test_what_an_agent_cleared_waits_on_the_overview_until_it_is_confirmed(axiom, page):
    axiom.add(SQLITE)
    axiom.tool(AddDecision(CELERY))
    axiom.tool(ResolveContradiction(axiom.conflicts()[0].id, "both", "They only read"))
    page.show("overview")
    expect(page.locator("main")).to_contain_text("cleared by the agent claude: They only read")
    page.get_by_role("link", name=f"{SQLITE} against {CELERY}").click()
    click(page, "Confirm")
    eventually(lambda: not axiom.conflicts())
    assert [conflict.state for conflict in axiom.conflicts(everything=True)] == ["dismissed"]


def test_every_page_loads_empty_and_with_markup_in_every_field_which_stays_text(axiom, page):
    for view in views():
        page.show(view)
        expect(page.locator("main")).not_to_contain_text("could not be loaded")
    markup = "<img src=http://127.0.0.1:1/x onerror=alert(1)><script>alert(1)</script>[a](javascript:alert(1))"
    fields = {"rationale": markup, "alternatives": (markup,), "constraints": (markup,), "paths": ("<b>/**",)}
    axiom.hook("UserPromptSubmit", markup, prompt=markup)
    one, other = (
        saved_id(axiom.tool(AddDecision(f"{markup} {each}", **fields), markup)) for each in ("one", "other thing")
    )
    requests = [
        ReviewDecision(one, (Contradiction(other, markup),)),
        Remember("reference", markup, markup, (markup,), url="javascript:alert(1)"),
        UpdateProjectSoul("context.md", markup),
        AddRule(markup, commands=("halt",)),
        Jobs("post", title=markup, description=markup),
        Locks("claim", "<i>.py", markup),
        Notepad(markup),
        CompleteSession(markup, markup),
    ]
    for request in requests:
        axiom.tool(request, markup)
    axiom.bash(f"halt '{markup}'", session=markup)
    (conflict,) = axiom.conflicts()
    for view in views(one, conflict.id):
        page.show(view)
        if "drift" not in view:
            expect(page.locator("main")).to_contain_text("<img")
        assert page.locator("main :is(img, script, b, i, [href^=javascript])").count() == 0
    axiom.tool(ResolveContradiction(conflict.id, note=markup), markup)
    page.show(f"conflicts/{conflict.id}")
    expect(page.locator(".toolbar")).to_be_visible()


def test_a_request_needs_the_token_and_the_dashboards_own_host_and_origin(url):
    address = urlsplit(url)
    token = address.query.removeprefix("token=")

    def get(path, method="GET", **headers):
        connection = http.client.HTTPConnection(address.netloc)
        connection.request(method, path, "{}" if method == "POST" else None, headers)
        return connection.getresponse()

    for path, method in [
        ("/", "GET"),
        ("/static/app.js", "GET"),
        ("/download/audit", "GET"),
        ("/api/ListCheckouts", "POST"),
    ]:
        assert [get(path + query, method).status for query in ("", "?token=", "?token=wrong")] == [401] * 3
    path = f"/api/ListCheckouts?token={token}"
    assert get(path, "POST", Origin=f"http://{address.netloc}").status == 200
    for foreign in [{"Host": f"evil.example:{address.port}"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}]:
        assert get(path, "POST", **foreign).status == 403
    assert get(f"/api/ChangeSetting?token={token}", "POST").status == 404
    assert "default-src 'none'" in get(f"/?token={token}").headers["content-security-policy"]


def test_it_takes_the_next_free_port(axiom):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        dashboard("--port", str(port := taken.getsockname()[1])) as url,
    ):
        assert urlsplit(url).port > port


def test_a_decision_is_created_found_edited_and_exported_by_keyboard_and_mouse(axiom, page):
    page.show("overview")
    page.keyboard.press("n")
    page.keyboard.type("Validate with Zod")
    page.get_by_label("Rejected alternatives").fill("Joi: no types")
    page.get_by_label("Applies to").fill("../outside")
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("leaves the project")
    page.get_by_label("Applies to").fill("")
    click(page, "Save")
    expect(page.locator("main")).to_contain_text("package Joi")

    (file,) = axiom.project.glob(".axiom/decisions/*")
    file.write_text(file.read_text().replace("status:", "ticket: T-7\nstatus:"))
    page.keyboard.type("ga")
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

    page.show("decisions?enforcement=advisory")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.get_by_text("Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="ADR files").click()
    assert zipfile.ZipFile(download.value.path()).namelist() == ["adr/0001-validate-with-zod.md"]


def test_cards_really_move_and_what_is_being_typed_survives_an_update(axiom, page):
    axiom.add(SQLITE), axiom.add(CELERY)
    axiom.call(ChangeJob("post", title="Write the roll-up"))
    page.show("board")
    page.get_by_label("Note").fill("Half a thought")
    page.get_by_text("Write the roll-up", exact=True).drag_to(page.get_by_label("Done"))
    expect(page.get_by_label("Done")).to_contain_text("Write the roll-up")
    page.get_by_label("Open", exact=True).get_by_text("Move to").focus()
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_label("Deferred")).to_contain_text(SQLITE)
    expect(page.get_by_label("Deferred").get_by_text("Move to")).to_be_focused()
    assert ([each["state"] for each in axiom.json("jobs", "--all")], axiom.conflicts()) == (["done"], [])
    expect(page.get_by_label("Note")).to_have_value("Half a thought")


def test_a_form_sent_twice_is_saved_once(axiom, page):
    page.show("board")
    click(page, "Post a job")
    page.get_by_label("Title").fill("Write the roll-up")
    page.locator("dialog form").evaluate("form => (form.requestSubmit(), form.requestSubmit())")
    expect(page.get_by_label("To do")).to_contain_text("Write the roll-up")
    assert len(axiom.json("jobs")) == 1


def test_todays_decisions_are_approved_or_rejected_and_a_session_is_ended(axiom, page):
    for title in ("Dates are in UTC", "Names are in English"):
        axiom.tool(AddDecision(title))
    axiom.before("Write", {"file_path": "a.py", "content": ""})
    page.show("overview")
    page.locator(".row", has_text="Dates").get_by_role("button", name="Approve").click()
    page.locator(".row", has_text="Names").get_by_role("button", name="Reject").click()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert axiom.titles() == ["Dates are in UTC"]
    click(page, "End")
    click(page, "End session")
    expect(page.get_by_text("None is running")).to_be_visible()
    assert (axiom.bash("ls").verdict, axiom.json("locks")) == ("deny", [])
    axiom.hook("UserPromptSubmit", prompt="Go on")
    assert (axiom.bash("ls").verdict, [each["state"] for each in axiom.json("sessions")]) == ("pass", ["running"])


def test_the_graph_clusters_a_long_log_and_finds_one_decision_in_another_project(axiom, page):
    (other := axiom.home / "zebra").mkdir()
    axiom.ctl("init", cwd=other)
    rows = "".join(json.dumps({"title": f"Keep thing{number}"}) + os.linesep for number in range(300))
    axiom.ctl("add", "--from", "-", cwd=other, stdin=rows)
    page.show("graph")
    page.get_by_label("Project").select_option(label="zebra")
    expect(page.locator(".cluster").first).to_be_visible()
    assert page.locator(".node").count() < 12
    page.get_by_label("Find a decision").fill("thing137")
    page.locator(".node:not(.dim)", has_text="thing137").click()
    expect(page.get_by_label("Decision", exact=True)).to_contain_text("Keep thing137")
    page.reload()
    expect(page.locator(".node.selected")).to_contain_text("thing137")


def test_the_tab_key_moves_from_one_card_of_the_graph_to_the_next(axiom, page):
    axiom.add(SQLITE)
    axiom.add(CELERY)
    page.show("graph")
    page.locator(".node").first.focus()
    page.keyboard.press("Tab")
    expect(page.locator(".node").last).to_be_focused()
