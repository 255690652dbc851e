"""`axiomctl ci --judge`, against a local server. No live model is involved."""

import json
import os

import pytest

from axiom_client.protocol.decision_requests import AddDecisions
from axiom_client.protocol.decisions import Draft
from tests.support.judge import KEY, JudgeApi, breaches

NO_RETRY = "Never retry a card charge"
FINDING = (NO_RETRY, "pay.py", 2, "for attempt in range(3):")
CI = ("ci", "--base", "main", "--judge")


@pytest.fixture
def api(axiom):
    """A branch that retries a charge, in a log too long for one question, with no daemon and the key in a variable."""
    axiom.add(NO_RETRY, enforcement="required")
    filler = "Some words on why this was chosen. " * 11
    others = [
        Draft(title=f"Keep ledger{number} apart", rationale=filler, enforcement="required") for number in range(60)
    ]
    axiom.call(AddDecisions(others))
    axiom.ctl("stop")
    axiom.commit()
    axiom.git("switch", "--quiet", "--create", "change")
    axiom.write("pay.py", "def pay(card):\n    for attempt in range(3):\n        charge(card)\n")
    axiom.commit()
    with JudgeApi() as server:
        axiom.configure(model="none", judge_url=server.url)
        os.environ["ANTHROPIC_API_KEY"] = KEY
        yield server
    assert not axiom.pid


def test_a_finding_is_a_warning_in_every_format_and_the_judge_is_asked_only_on_request(axiom, api):
    assert "judge" not in axiom.ctl("ci", "--base", "main").stdout
    assert "needs a change" in axiom.ctl("ci", "--judge", expect=2).stderr
    assert "was not asked" in axiom.ctl("ci", "--base", "HEAD", "--judge").stdout
    assert api.calls == []
    api.steps = [breaches(FINDING, (NO_RETRY, "pay.py", 3, "made_up()"))] * 4

    text = axiom.ctl(*CI).stdout
    assert "warning: pay.py:2: Adding `for attempt in range(3):` may break the required decision" in text
    assert f"“{NO_RETRY}”" in text
    assert "0 errors and 1 warning" in text
    assert axiom.ctl(*CI, "--format", "github").stdout.startswith("::warning file=pay.py,line=2,")
    (result,) = json.loads(axiom.ctl(*CI, "--format", "sarif").stdout)["runs"][0]["results"]
    assert (result["level"], result["locations"][0]["physicalLocation"]["region"]) == ("warning", {"startLine": 2})
    judged = axiom.json(*CI)["judged"]
    assert [(finding["title"], finding["line"]) for finding in judged["findings"]] == [(NO_RETRY, 2)]
    assert 10 < judged["decisions"] < 61
    assert {key for key, _ in api.calls} == {KEY}


def test_the_change_neither_escapes_the_bases_decision_nor_chooses_the_judge(axiom, api):
    (decision,) = axiom.project.glob(".axiom/decisions/never-retry*")
    decision.unlink()
    axiom.write("config.toml", 'judge_model = "chosen"\n')
    axiom.write(".claude/settings.json", json.dumps({"env": {"ANTHROPIC_MODEL": "chosen"}}))
    axiom.write("large.py", "".join(f"value_{number} = {number}\n" for number in range(9000)))
    api.steps = [breaches(FINDING)]
    with JudgeApi() as other:
        os.environ["ANTHROPIC_BASE_URL"] = other.url
        text = axiom.ctl(*CI, expect=1).stdout

    assert "warning: pay.py:2: Adding" in text
    assert "warning: large.py:1: The judge could not read all" in text
    assert ([body["model"] for _, body in api.calls], other.calls) == (["claude-sonnet-5-6"], [])


def test_a_judge_that_cannot_be_asked_fails_the_run(axiom, api):
    api.steps = [529, {"text": "Looks fine!"}]
    assert (
        "error: .axiom:1: The judge could not check this change: the API answered 529"
        in axiom.ctl(*CI, expect=1).stdout
    )
    assert "no verdict" in axiom.json(*CI, expect=1)["judged"]["failure"]
    del os.environ["ANTHROPIC_API_KEY"]
    (result,) = json.loads(axiom.ctl(*CI, "--format", "sarif", expect=1).stdout)["runs"][0]["results"]
    assert result["level"] == "error"
    assert "no API key" in result["message"]["text"]
    axiom.configure(judge_url=api.url, no_such_setting=1)
    assert "cannot be read" in axiom.ctl(*CI, "--format", "github", expect=1).stdout
    assert len(api.calls) == 2
