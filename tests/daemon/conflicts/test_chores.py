"""What it costs a session to review the decisions of others."""

import re

import pytest

from axiom_client.protocol.decision_requests import AddDecisions
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.tools import AddDecision, CompleteSession, Contradiction, ReviewDecision
from tests.support.gates import restart
from tests.support.sandbox import saved_id

RETENTION = "Keep invoices for thirty days"
REPORT = "The yearly report reads all invoices"


@pytest.fixture
def crowded(axiom):
    """A log too long for one short list. Its required decision is not the newest."""
    axiom.add(RETENTION)
    axiom.add(REPORT, enforcement="required", rationale="Auditors ask for it. " * 20)
    names = [first + last for first in "бвгдж" for last in "аеиоуыэя"]
    axiom.call(AddDecisions([Draft(title=f"Страница {name} показывает свой заголовок") for name in names]))
    axiom.commit()
    return axiom


def offer_in(reply):
    """Return the lines of a reply to `complete_session` from the request for a review on."""
    lines = reply.text.splitlines()
    starts = [number for number, line in enumerate(lines) if "review_decision" in line]
    return lines[starts[0] :] if starts else []


def ids_in(offer):
    return re.findall(r"(?m)^- (\w+)", "\n".join(offer))


def checked(box, title):
    return next(decision["checked"] for decision in box.json("decisions") if decision["title"] == title)


def test_no_hook_asks_for_the_review_of_anothers_decision(crowded):
    said = [crowded.hook("SessionStart").context]
    pulled = crowded.add("Pages are cached", enforcement="required")
    said.append(crowded.hook("UserPromptSubmit", prompt="Cache the pages").context)
    assert RETENTION in crowded.tool(ReviewDecision(pulled.id)).text
    said.append(crowded.tool(AddDecision("Pages are cached", enforcement="required")).text)
    said += [crowded.bash("ls").context for _ in range(2)]
    assert "review_decision" not in "".join(said)
    assert crowded.hook("Stop").reply == {}


@pytest.mark.parametrize("finds_a_conflict", [False, True])
def test_a_whole_chore_takes_at_most_1000_bytes_and_is_given_once(crowded, finds_a_conflict):
    crowded.hook("SessionStart")
    offer = offer_in(crowded.tool(CompleteSession()))
    subject, rival, *others = ids_in(offer)
    assert (REPORT in offer[1], RETENTION in "".join(offer), len(others) >= 2) == (True, True, True)

    restart(crowded)
    crowded.hook("SessionStart", source="compact")
    assert offer_in(crowded.tool(CompleteSession())) == []
    listing = crowded.tool(ReviewDecision(subject)).text
    claims = (Contradiction(rival, "A year is not kept. " * 30),) if finds_a_conflict else ()
    receipt = crowded.tool(ReviewDecision(subject, claims)).text
    assert len("\n".join([*offer, listing, receipt]).encode()) <= 1000
    assert len(crowded.conflicts()) == len(claims)
    assert crowded.bash("ls").context == ""

    crowded.hook("SessionEnd")
    crowded.hook("SessionStart", source="resume")
    assert offer_in(crowded.tool(CompleteSession())) == []


def test_a_short_list_makes_a_spot_check_and_only_the_full_list_a_review(crowded):
    subject, *rivals = ids_in(offer_in(crowded.tool(CompleteSession())))
    for _ in range(2):
        crowded.tool(ReviewDecision(subject, ()))
        assert checked(crowded, REPORT) == "spot-checked"
    assert "0 reviewed, 1 spot-checked, 41 rules only" in crowded.ctl("status").stdout
    (file,) = crowded.project.glob(".axiom/reviews/*.md")
    assert all(rival in file.read_text() for rival in rivals)
    assert ids_in(offer_in(crowded.tool(CompleteSession(), "s2")))[0] != subject

    assert len(ids_in([crowded.tool(ReviewDecision(subject)).text])) == 42
    crowded.tool(ReviewDecision(subject, ()))
    assert checked(crowded, REPORT) == "reviewed"


def test_a_short_list_that_is_the_whole_log_makes_a_review(axiom):
    axiom.add(RETENTION)
    axiom.add(REPORT, enforcement="required")
    subject, _ = ids_in(offer_in(axiom.tool(CompleteSession())))
    axiom.tool(ReviewDecision(subject, ()))
    assert checked(axiom, REPORT) == "reviewed"


def test_a_decision_is_left_to_the_session_that_made_it_until_that_ends(crowded):
    crowded.hook("SessionStart")
    added = saved_id(crowded.tool(AddDecision("Pages are cached", enforcement="required")))
    assert ids_in(offer_in(crowded.tool(CompleteSession(), "s2")))[0] != added
    crowded.hook("SessionEnd")
    assert ids_in(offer_in(crowded.tool(CompleteSession(), "s3")))[0] == added


def test_a_decision_that_nobody_answers_for_gives_way_and_a_subagent_gets_no_chore(crowded):
    assert offer_in(crowded.tool(CompleteSession(), "parent", agent_id="helper")) == []
    offers = [offer_in(crowded.tool(CompleteSession(), f"s{number}")) for number in range(5)]
    assert [REPORT in offer[1] for offer in offers] == [True, True, True, False, False]
    assert offers[3][1] != offers[4][1]
