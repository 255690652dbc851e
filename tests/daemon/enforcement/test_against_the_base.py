"""`axiomctl ci --base` holds a change to its base's decisions, and `axiomctl accept` is the way to loosen one."""

import json
import re
import shlex

import pytest

from tests.support.gates import BAN, OPPOSITE, Agent

FILE = ".axiom/decisions/ban.md"
RULES_FILE = ".axiom/rules.toml"
DECISION = f"""---
id: ban
title: {BAN}
enforcement: required
paths: [web/**, api/**]
constraints: [Retry twice]
forbids:
  patterns: [eval]
  paths: [gen/**]
---

It is faster.
"""
RULES = """protected_branches = ["release"]

[[rule]]
id = "no-deploy"
reason = "CI deploys."
commands = ["make deploy", "make ship"]

[[reflex]]
id = "lint-first"
reason = "Lint first."
before = {commands = ["make release"]}
require = {commands = ["make lint"]}
"""
CATALOGUE = """[roles.ledger]
role = "ledger service"
choices = { Abacus = { npm = ["abacus"] }, Tallyho = { npm = ["tallyho-client"] } }
"""
LEDGER = "---\nid: ledger\ntitle: Abacus for the ledger, not Tallyho\nenforcement: required\n---\n"
UNNAMED = "---\ntitle: Invoices are immutable\nenforcement: required\n---\n"
ADVICE = "---\nid: dates\ntitle: date-fns instead of Moment.js\n---\n"
AGENTS = f"---\nid: bid\ntitle: {OPPOSITE}\nagent: claude\n---\n"
BREACH = {"web/call.js": "require('superagent')\n"}


def edited(old, new):
    assert old in DECISION
    return {FILE: DECISION.replace(old, new)}


def rules_with(old, new):
    assert old in RULES
    return {RULES_FILE: RULES.replace(old, new)}


def new_decision(fields):
    return {".axiom/decisions/new.md": f"---\nid: new\n{fields}\n---\n"}


def change(box, files):
    """Commit these files, deleting those whose text is None."""
    for name, text in files.items():
        if text is None:
            box.git("rm", "-r", "--quiet", name)
        else:
            box.write(name, text)
    box.commit()


def start_again(box):
    box.git("reset", "--quiet", "--hard", "main")


def change_main(box, files):
    box.git("switch", "--quiet", "main")
    change(box, files)
    box.git("switch", "--quiet", "topic")


def check(box, expect):
    """Return the subjects of the loosenings, and the decisions that the code breaks."""
    report = box.json("ci", "--base", "main", expect=expect)
    subjects = [loosening["subject"] for loosening in report["loosenings"]]
    return subjects, [violation["decision"] for violation in report["violations"]]


@pytest.fixture
def topic(repo):
    decisions = {"ledger": LEDGER, "invoices": UNNAMED, "dates": ADVICE}
    files = {f".axiom/decisions/{name}.md": text for name, text in decisions.items()}
    change(repo, files | {FILE: DECISION, RULES_FILE: RULES, ".axiom/catalogue.toml": CATALOGUE})
    repo.git("switch", "--quiet", "-c", "topic")
    return repo


LIFTS_THE_BAN = {
    "deleted": {FILE: None},
    "retired": edited("id: ban", "id: ban\nstatus: retired"),
    "advisory": edited("required", "advisory"),
    "garbled": {FILE: "---\n"},
    "reworded": edited(", not superagent", ""),
    "narrowed": edited("web/**, ", ""),
    "excluded": edited("api/**", "api/**, '!call.js'"),
    "hidden": {FILE: None, ".axiom/decisions/.ban.md": DECISION},
    "superseded": new_decision("title: Call partners as you like\nsupersedes: [ban]"),
    "outweighed": new_decision("title: Use superagent for uploads\npaths: [web/**]"),
}
LOOSENS = {
    "pattern": ("ban", edited("  patterns: [eval]\n", "")),
    "forbidden path": ("ban", edited("gen/**", "gen/*.js")),
    "constraint": ("ban", edited("constraints: [Retry twice]\n", "")),
    "catalogue": ("ledger", {".axiom/catalogue.toml": CATALOGUE.replace("tallyho-client", "other")}),
    "no rules": ("rules.toml", {RULES_FILE: None}),
    "command": ("rules.toml", rules_with(', "make ship"', "")),
    "action": ("rules.toml", rules_with('id = "no-deploy"', 'id = "no-deploy"\naction = "warn"')),
    "tools": ("rules.toml", rules_with('id = "no-deploy"', 'id = "no-deploy"\ntools = ["Other"]')),
    "branch": ("rules.toml", rules_with('"release"]\n\n', "]\n\n")),
    "reflex": ("rules.toml", rules_with('["make lint"]', '["make lint", "true"]')),
}
KEEPS = {
    "rationale": edited("It is faster.", "It is much faster."),
    "reformatted": edited("paths: [web/**, api/**]", "Paths:\n- '{api,web}/**'"),
    "widened": edited("paths: [web/**, api/**]\n", ""),
    "forbids more": edited("[gen/**]", "[gen/, dist/**]\n  packages: [got]"),
    "renamed": {".axiom/decisions/invoices.md": None, ".axiom/decisions/billing/immutable.md": UNNAMED},
    "succeeded": {
        ".axiom/decisions/new.md": DECISION.replace("id: ban", "id: new\nsupersedes: ban").replace("undici", "ky")
    },
    "rules tightened": {RULES_FILE: RULES.replace("CI deploys", "Only CI does").replace('ship"', 'ship", "make go"')},
}


def test_a_change_that_lifts_a_ban_fails_for_that_and_for_its_code(topic):
    for name, files in LIFTS_THE_BAN.items():
        change(topic, files | BREACH)
        assert check(topic, expect=1) == (["ban"], ["ban"]), name
        start_again(topic)


def test_any_other_loosening_fails_by_itself(topic):
    for name, (subject, files) in LOOSENS.items():
        change(topic, files)
        assert check(topic, expect=1) == ([subject], []), name
        start_again(topic)


def test_a_change_that_loosens_nothing_passes(topic):
    for name, files in KEEPS.items():
        change(topic, files)
        assert check(topic, expect=0) == ([], []), name
        start_again(topic)


def test_what_is_only_advice_or_only_words_is_reported_and_passes(topic):
    reworded = UNNAMED.replace("immutable", "final")
    change(topic, {".axiom/decisions/dates.md": None, ".axiom/decisions/invoices.md": reworded})
    assert "0 errors and 2 warnings" in topic.ctl("ci", "--base", "main").stdout


def test_deleting_the_whole_folder_fails_in_every_format(topic):
    change(topic, {".axiom": None} | BREACH)
    subjects, broken = check(topic, expect=1)
    assert {"ban", "ledger", "rules.toml"} < set(subjects)
    assert broken == ["ban"]
    assert f"error: {FILE}:1: " in topic.ctl("ci", "--base", "main", expect=1).stdout
    assert f"::error file={FILE}," in topic.ctl("ci", "--base", "main", "--format", "github", expect=1).stdout
    sarif = json.loads(topic.ctl("ci", "--base", "main", "--format", "sarif", expect=1).stdout)
    assert [result["level"] for result in sarif["runs"][0]["results"]].count("error") == 5


def test_a_ruling_that_lifts_a_ban_is_a_loosening(topic):
    change_main(topic, {".axiom/decisions/bid.md": AGENTS})
    start_again(topic)
    topic.init()
    for outcome in (["--dismiss"], ["--keep", "bid"]):
        topic.ctl("resolve", topic.conflicts()[0].id, *outcome)
        change(topic, BREACH)
        assert check(topic, expect=1) == (["ban"], ["ban"])
        start_again(topic)


def test_a_decision_behind_a_link_counts(topic):
    (topic.project / FILE).unlink()
    (topic.project / FILE).symlink_to("../../docs/ban.md")
    change(topic, {"docs/ban.md": DECISION})
    topic.git("branch", "--force", "main")
    assert check(topic, expect=0) == ([], [])
    change(topic, {"docs/ban.md": DECISION.replace("required", "advisory")})
    assert check(topic, expect=1) == (["ban"], [])


def test_what_the_base_added_since_the_fork_binds_and_is_not_taken_for_deleted(topic):
    added = new_decision("title: Zod, not Joi\nenforcement: required")
    change_main(topic, added | edited("api/**", "api/**, cli/**") | rules_with('ship"', 'ship", "make go"'))
    change(topic, edited("faster", "quicker") | rules_with("CI deploys", "Only CI does"))
    assert check(topic, expect=0) == ([], [])
    change(topic, {"a.js": "require('joi')\n", "cli/b.js": "require('superagent')\n"})
    assert check(topic, expect=1) == ([], ["new", "ban"])


def test_what_the_base_has_itself_loosened_is_no_finding(topic):
    change_main(topic, {FILE: None, RULES_FILE: None})
    change(topic, BREACH)
    assert check(topic, expect=0) == ([], [])
    change(topic, edited("required", "advisory") | {RULES_FILE: ""})
    assert check(topic, expect=0)[0] == []


def accept_as_told(box):
    output = box.ctl("ci", "--base", "main", expect=1).stdout
    (command,) = re.findall(r"`(axiomctl accept [^`]+)`", output)
    box.run(*shlex.split(command.replace("WHY", "The web team needs uploads")))
    box.commit()


def test_an_acceptance_excuses_exactly_one_loosening_once(topic):
    topic.init()
    change(topic, LIFTS_THE_BAN["narrowed"] | BREACH)
    accept_as_told(topic)
    output = topic.ctl("ci", "--base", "main").stdout
    assert "Accepted by Tester: The web team needs uploads" in output
    assert "0 errors and 0 warnings" in output

    change(topic, {"api/call.js": "require('superagent')\n"})
    assert check(topic, expect=1) == (["ban"], ["ban"])
    for further in ({FILE: None}, {RULES_FILE: None}):
        topic.git("reset", "--quiet", "--hard", "HEAD~")
        change(topic, further)
        assert "axiomctl accept" in topic.ctl("ci", "--base", "main", expect=1).stdout

    topic.git("reset", "--quiet", "--hard", "HEAD~")
    change(topic, {FILE: DECISION})
    topic.git("branch", "--force", "main")
    change(topic, LIFTS_THE_BAN["narrowed"])
    assert check(topic, expect=1) == (["ban"], [])


def test_an_acceptance_holds_in_the_merge_that_a_runner_checks_out(topic):
    topic.init()
    change(topic, {RULES_FILE: None})
    accept_as_told(topic)
    change_main(topic, new_decision("title: Zod, not Joi\nenforcement: required"))
    topic.git("merge", "--quiet", "--no-edit", "main")
    assert check(topic, expect=0) == (["rules.toml"], [])


def test_only_a_person_accepts_and_only_what_is_loosened(topic):
    topic.init()
    command = "axiomctl accept ban --base main --reason Because"
    assert "loosens nothing" in topic.run(*command.split(), expect=1).stderr
    change(topic, {FILE: None})
    topic.ctl("accept", "ban", "--base", "main", "--reason", " ", expect=2)

    agent = Agent(topic)
    forged = {"file_path": str(topic.project / ".axiom/acceptances/ban.md"), "content": "---\nsubject: ban\n---\n"}
    assert agent.attempt(command).verdict == "deny"
    assert agent.use("Write", forged).verdict == "deny"
    agent.run_script(command)
    assert not (topic.project / ".axiom/acceptances").exists()

    topic.ctl("accept", "--all", "--base", "main", "--reason", "Because")
    assert check(topic, expect=0) == (["ban"], [])


def test_a_conflict_with_what_the_base_has_gained_fails_until_the_base_gives_way(topic):
    gained = ".axiom/decisions/orm.md"
    change(topic, new_decision("title: Use Peewee as the ORM"))
    change_main(topic, {gained: "---\nid: orm\ntitle: Use SQLAlchemy as the ORM\n---\n"})
    (conflict,) = topic.json("ci", "--base", "main", expect=1)["conflicts"]
    assert {conflict["a"], conflict["b"]} == {"new", "orm"}
    assert "SQLAlchemy" in topic.ctl("ci", "--base", "main", expect=1).stdout
    change_main(topic, {gained: "---\nid: orm\ntitle: Use SQLAlchemy as the ORM\nstatus: retired\n---\n"})
    assert topic.json("ci", "--base", "main")["conflicts"] == []
