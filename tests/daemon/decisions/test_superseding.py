import contextlib
import json
import sqlite3
from pathlib import Path

from axiom_client.connection import stop_daemon
from axiom_client.folders import current_folders
from axiom_client.protocol.decisions import Forbids
from axiom_client.protocol.tools import AddDecision, ResolveContradiction
from tests.support.gates import BAN, INSTALL, Agent, add_ban
from tests.support.sandbox import eventually, saved_id

SUCCESSOR = "Call partners with ky, not superagent"


def verdict(box, command=INSTALL):
    return Agent(box, "other").attempt(command).verdict


def write_decision(box, name, *fields):
    return box.write(f".axiom/decisions/{name}.md", "\n".join(["---", f"id: {name}", *fields, "---", ""]))


def test_a_successor_inherits_from_the_command_line_and_from_a_file(axiom):
    ban = add_ban(axiom)
    (first,) = axiom.json("add", SUCCESSOR, "--supersedes", ban.id)
    assert "enforcement: required" in (axiom.project / first["file"]).read_text()
    assert verdict(axiom) == "deny"
    assert not axiom.json("add", SUCCESSOR, "--supersedes", ban.id)[0]["new"]

    line = json.dumps({"title": "Call partners with got, not superagent", "supersedes": first["id"]})
    axiom.ctl("add", "--from", "-", stdin=line)
    assert verdict(axiom) == "deny"


def test_an_agents_proposal_inherits(axiom):
    ban = add_ban(axiom)
    proposal = saved_id(axiom.tool(AddDecision(title=SUCCESSOR, supersedes=ban.id)))
    axiom.ctl("resolve", axiom.conflicts()[0].id, "--keep", proposal)
    assert axiom.titles() == [SUCCESSOR]
    assert verdict(axiom) == "deny"


def test_the_winner_of_a_conflict_inherits_until_the_ruling_is_undone(axiom):
    axiom.add("Prisma as the ORM", enforcement="required", created="2020-01-01")
    winner = axiom.add("Drizzle as the ORM")
    conflict = axiom.conflicts()[0].id
    axiom.ctl("resolve", conflict, "--keep", winner.id)
    (shown,) = axiom.json("show", winner.id)
    assert (shown["enforcement"], shown["revision"]) == ("required", winner.revision)
    assert verdict(axiom, "npm install prisma") == "deny"

    axiom.ctl("resolve", conflict, "--undo")
    assert axiom.json("show", winner.id)[0]["enforcement"] == "advisory"


def test_hand_written_files_inherit_along_a_chain_that_an_agent_cannot_break(axiom):
    first = write_decision(axiom, "first", f"title: {BAN}", "enforcement: required")
    write_decision(axiom, "second", "title: Call partners with got, not superagent", "supersedes: first")
    third = write_decision(axiom, "third", f"title: {SUCCESSOR}", "supersedes: second")
    axiom.commit()
    assert verdict(axiom) == "deny"

    Agent(axiom).run_script(f"sed -i 's/^id: third/&\\nenforcement: advisory/' {third}")
    assert verdict(axiom) == "deny"
    Agent(axiom).run_script(f"sed -i 's/required/advisory/' {first}")
    assert verdict(axiom) == "deny"


def test_an_imported_successor_inherits_a_strength_that_was_set_here(axiom):
    axiom.write("docs/adr/0001-undici.md", f"# 1. {BAN}\n\n## Status\n\nAccepted\n\n## Decision\n\nSo be it.\n")
    axiom.ctl("import", "docs/adr")
    (file,) = (axiom.project / ".axiom/decisions").iterdir()
    file.write_text(file.read_text().replace("enforcement: advisory", "enforcement: required\npaths: [web/**, api/**]"))
    status = "Accepted\n\nSupersedes [1](0001-undici.md)"
    axiom.write("docs/adr/0002-ky.md", f"# 2. {SUCCESSOR}\n\n## Status\n\n{status}\n\n## Decision\n\nSo be it.\n")
    for _ in range(2):
        axiom.ctl("import", "docs/adr")
        assert [(found["title"], found["enforcement"]) for found in axiom.json("decisions")] == [
            (SUCCESSOR, "required")
        ]


def test_the_person_is_told_what_no_longer_holds(axiom):
    old = axiom.add(BAN, enforcement="required", paths=("web/**", "api/**"), forbids=Forbids(commands=("curl",)))
    arguments = ("Call partners with ky", "--supersedes", old.id, "-p", "web/**", "--enforcement", "advisory")
    told = axiom.ctl("add", *arguments).stderr
    for lost in ("only advisory", "command curl", "package superagent", "api/**"):
        assert lost in told
    assert "web/**" not in told
    assert "command curl" in axiom.ctl("show", axiom.json("decisions")[0]["id"]).stdout


def test_a_lowering_proposal_is_named_before_and_after_the_ruling(axiom):
    ban = add_ban(axiom)
    proposal = saved_id(axiom.tool(AddDecision(title=SUCCESSOR, supersedes=ban.id, enforcement="advisory")))
    conflict = axiom.conflicts()[0].id
    assert "only advisory" in axiom.tool(ResolveContradiction(conflict, "ask")).question.message
    assert "only advisory" in axiom.ctl("resolve", conflict, "--keep", proposal).stderr
    assert verdict(axiom) == "pass"


def test_a_live_session_tells_the_person_of_a_loosening_that_no_command_reported(axiom):
    ban = add_ban(axiom)
    other = axiom.add("Dates are UTC", enforcement="required")
    axiom.hook("SessionStart")
    write_decision(axiom, "next", f"title: {SUCCESSOR}", f"supersedes: {ban.id}", "enforcement: advisory")
    (axiom.project / other.file).unlink()
    notices = eventually(lambda: axiom.hook("UserPromptSubmit", prompt="Go on").notice)
    assert "only advisory" in notices
    assert "Dates are UTC" in notices
    assert axiom.hook("UserPromptSubmit", prompt="Go on").notice == ""


def test_a_successor_that_an_earlier_release_stored_inherits(axiom):
    write_decision(axiom, "first", f"title: {BAN}", "enforcement: required")
    write_decision(axiom, "second", f"title: {SUCCESSOR}", "supersedes: first")
    axiom.titles()
    stop_daemon()
    with contextlib.closing(sqlite3.connect(Path(current_folders().data, "axiom.db"))) as db, db:
        db.execute("UPDATE revisions SET record = json_remove(CAST(record AS TEXT), '$.states_enforcement')")
    assert axiom.json("decisions")[0]["enforcement"] == "required"
