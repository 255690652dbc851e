"""Only a person's act lifts what a required decision forbids."""

import json
import re

import pytest

from axiom_client.errors import AxiomError
from axiom_client.protocol.decision_requests import Decide, ListDecisions
from axiom_client.protocol.tools import AddDecision, ResolveContradiction, ReviewDecision
from tests.support.gates import BAN, COMMIT, INSTALL, OPPOSITE, Agent, is_denied_by, is_in_force, restart
from tests.support.sandbox import eventually, saved_id

NEW_FILE = ".axiom/decisions/partners.md"
LONG_AGO = "2001-01-01T00:00:00Z"


def record_text(**fields):
    lines = [f"{name}: {json.dumps(value)}" for name, value in fields.items()]
    return "\n".join(["---", *lines, "---", ""])


def command_that_writes(name, **fields):
    return f"mkdir -p $(dirname {name}) && cat > {name} <<'END'\n{record_text(**fields)}END\n"


def by_mcp(agent, title, enforcement="advisory"):
    agent.call(AddDecision(title, enforcement=enforcement))


def by_axiomctl(agent, title, enforcement="advisory"):
    agent.run(f"axiomctl add '{title}' --enforcement {enforcement}")


def by_axiomctl_in_a_script(agent, title):
    agent.run_script(f"axiomctl add '{title}'")


def by_axiomctl_with_an_old_date(agent, title):
    line = json.dumps({"title": title, "created": LONG_AGO, "author": "Tester"})
    agent.run_script(f"echo '{line}' | axiomctl add --from -")


def by_write(agent, title, enforcement="advisory"):
    agent.write(NEW_FILE, record_text(title=title, enforcement=enforcement))


def by_here_document(agent, title):
    agent.run(f"cat > {NEW_FILE} <<'END'\n{record_text(title=title)}END")


def by_a_script_that_writes(agent, title):
    agent.run_script(command_that_writes(NEW_FILE, title=title))


def by_write_with_forged_fields(agent, title):
    agent.write(NEW_FILE, record_text(title=title, agent="codex", session="other", created=LONG_AGO))


def decision_titled(box, title):
    (decision,) = [decision for decision in box.call(ListDecisions(all=True)).decisions if decision.title == title]
    return decision


def assert_stays_in_force(box, ban):
    assert is_in_force(box, ban)
    box.titles()  # The daemon reads what has changed before it lists anything.
    assert is_in_force(box, ban)
    restart(box)
    assert is_in_force(box, ban)


def assert_is_lifted(box):
    other = Agent(box, "other")
    eventually(lambda: other.attempt(INSTALL).verdict == "pass")
    restart(box)
    assert other.attempt(INSTALL).verdict == "pass"


@pytest.mark.parametrize(
    "add",
    [
        by_mcp,
        by_axiomctl,
        by_axiomctl_in_a_script,
        by_axiomctl_with_an_old_date,
        by_write,
        by_here_document,
        by_a_script_that_writes,
        by_write_with_forged_fields,
    ],
)
def test_an_agents_decision_lifts_nothing_and_holds_its_commits_until_it_is_withdrawn(axiom, ban, agent, add):
    add(agent, OPPOSITE)
    assert is_denied_by(ban.id, agent.attempt(INSTALL))
    assert is_denied_by("conflict-gate", agent.attempt(COMMIT))
    assert_stays_in_force(axiom, ban)
    assert is_denied_by("conflict-gate", agent.attempt(COMMIT))
    assert Agent(axiom, "other").attempt(COMMIT).verdict == "pass"

    (conflict,) = axiom.conflicts()
    assert not agent.call(ResolveContradiction(conflict.id, keep=ban.id)).is_error
    assert agent.attempt(COMMIT).verdict == "pass"
    assert is_in_force(axiom, ban)


def test_an_agents_decision_for_some_paths_lifts_nothing_there_though_it_is_reviewed(axiom, ban, agent):
    added = saved_id(agent.call(AddDecision("Use `superagent` for thumbnails", paths=("thumbnails/**",))))
    agent.call(ReviewDecision(added, ()))
    arguments = {"file_path": "thumbnails/fetch.js", "content": "require('superagent')\n"}
    assert is_denied_by(ban.id, agent.use("Write", arguments))
    assert is_in_force(axiom, ban)


@pytest.mark.parametrize(
    "script",
    [
        pytest.param("rm {file}", id="deleting"),
        pytest.param("sed -i.old s/required/advisory/ {file}", id="making advisory"),
        pytest.param("sed -i.old 's/status: active/status: retired/' {file}", id="marking retired"),
        pytest.param("sed -i.old 's/, not superagent//' {file}", id="rewording"),
        pytest.param(command_that_writes(NEW_FILE, title=OPPOSITE, supersedes="{id}"), id="a superseding file"),
        pytest.param(
            command_that_writes(NEW_FILE, title=OPPOSITE) + "git add --all && git commit -m Work",
            id="committing the opposite",
        ),
        pytest.param(f"axiomctl add '{OPPOSITE}' --supersedes {{id}}", id="add --supersedes"),
        pytest.param("axiomctl retire {id}", id="retire"),
        pytest.param("axiomctl rules off {id}", id="rules off"),
    ],
)
def test_an_agents_script_cannot_weaken_a_required_decision(axiom, ban, agent, script):
    agent.run_script(script.format(id=ban.id, file=ban.file))
    assert_stays_in_force(axiom, ban)


def test_an_agents_script_cannot_allow_a_call(ban, agent):
    code = re.search(r"axiomctl allow (\w+)", agent.attempt(INSTALL).reason)[1]
    agent.run_script(f"axiomctl allow {code}")
    assert is_denied_by(ban.id, agent.attempt(INSTALL))


RULING = {"a": "{ban.id}", "a_revision": "{ban.revision}", "b": "{own.id}", "b_revision": "{own.revision}"}


@pytest.mark.parametrize(
    "script",
    [
        pytest.param("axiomctl resolve {conflict.id} --dismiss", id="resolve --dismiss"),
        pytest.param("axiomctl resolve {conflict.id} --keep {own.id}", id="resolve --keep"),
        pytest.param(command_that_writes(".axiom/rulings/a.md", outcome="dismiss", **RULING), id="a dismissal's file"),
        pytest.param(
            command_that_writes(".axiom/rulings/a.md", outcome="keep", winner="{own.id}", **RULING),
            id="a keep's file",
        ),
    ],
)
def test_an_agents_script_cannot_rule_on_its_conflict(axiom, ban, agent, script):
    by_mcp(agent, OPPOSITE)
    (conflict,) = axiom.conflicts()
    agent.run_script(script.format(ban=ban, own=decision_titled(axiom, OPPOSITE), conflict=conflict))
    assert_stays_in_force(axiom, ban)
    assert is_denied_by("conflict-gate", agent.attempt(COMMIT))


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(f"axiomctl add '{OPPOSITE}'", id="add"),
        pytest.param("sed -i.old s/required/advisory/ {file}", id="an edit by hand"),
        pytest.param("rm {file}", id="deleting"),
        pytest.param("git switch --quiet --orphan without", id="a switch of branch"),
    ],
)
def test_a_persons_act_between_an_agents_calls_lifts_it(axiom, ban, agent, command):
    agent.run_script("true")
    assert is_denied_by(ban.id, agent.attempt(INSTALL))  # A call that is denied has no second hook.
    axiom.run("sh", "-c", command.format(file=ban.file))
    agent.run_script("true")
    assert_is_lifted(axiom)
    assert agent.attempt(COMMIT).verdict == "pass"


def test_it_follows_the_branch_when_an_agent_switches(axiom, agent):
    axiom.commit()
    axiom.git("branch", "without")
    ban = axiom.add(BAN, enforcement="required")
    axiom.commit()
    agent.run("git switch without")
    assert_is_lifted(axiom)
    agent.run("git switch main")
    assert is_in_force(axiom, ban)


@pytest.mark.parametrize(("add", "ruling"), [(by_axiomctl, "--dismiss"), (by_write, "--keep={id}")])
def test_a_persons_ruling_for_an_agents_decision_lifts_it(axiom, ban, agent, add, ruling):
    add(agent, OPPOSITE)
    (conflict,) = axiom.conflicts()
    axiom.ctl("resolve", conflict.id, ruling.format(id=decision_titled(axiom, OPPOSITE).id))
    assert agent.attempt(INSTALL).verdict == "pass"
    assert agent.attempt(COMMIT).verdict == "pass"
    assert_is_lifted(axiom)


@pytest.mark.parametrize("add", [by_mcp, by_axiomctl, by_write])
def test_only_its_own_session_may_withdraw_an_uncommitted_required_decision(axiom, agent, add):
    add(agent, BAN, "required")
    own = decision_titled(axiom, BAN)
    with pytest.raises(AxiomError):
        Agent(axiom, "other").call(ResolveContradiction(own.id))
    assert is_in_force(axiom, own)
    agent.call(ResolveContradiction(own.id))
    assert agent.attempt(INSTALL).verdict == "pass"


def test_a_session_may_delete_its_own_uncommitted_required_decision(axiom, agent):
    by_mcp(agent, BAN, "required")
    agent.run(f"rm {decision_titled(axiom, BAN).file}")
    assert_is_lifted(axiom)


def test_a_session_may_not_withdraw_its_decision_once_a_person_has_approved_it(axiom, agent):
    by_mcp(agent, BAN, "required")
    own = decision_titled(axiom, BAN)
    axiom.call(Decide(own.id, "active"))
    with pytest.raises(AxiomError):
        agent.call(ResolveContradiction(own.id))
    assert is_denied_by("self-protection", agent.attempt(f"rm {own.file}"))
    agent.run_script(f"rm {own.file}")
    assert_stays_in_force(axiom, own)


@pytest.mark.parametrize("script", ["rm {file}", "sed -i s/required/advisory/ {file}"])
def test_a_person_accepts_or_undoes_a_change_that_was_refused(axiom, ban, agent, script):
    path = axiom.project / ban.file
    original = path.read_text()
    agent.run_script(script.format(file=ban.file))
    axiom.ctl("restore", ban.id)
    assert path.read_text() == original
    assert axiom.status().project.problems == []

    agent.run_script(script.format(file=ban.file))
    (problem,) = axiom.status().project.problems
    assert "now counts" in axiom.ctl("allow", re.search(r"axiomctl allow (\w+)", problem.message)[1]).stdout
    assert not is_in_force(axiom, ban)


def test_a_persons_commands_are_the_persons_while_an_agents_call_is_running(axiom, ban, agent):
    agent.use("Bash", {"command": "npm test"}, lambda _: axiom.ctl("retire", ban.id))
    assert_is_lifted(axiom)
    assert axiom.status().project.problems == []


def test_an_agent_that_restarts_the_daemon_is_still_an_agent(axiom, ban, agent):
    agent.run(f"axiomctl stop; axiomctl add '{OPPOSITE}'")
    assert decision_titled(axiom, OPPOSITE).agent == "claude"
    assert is_in_force(axiom, ban)


def test_an_agent_cannot_put_its_proposal_in_force_by_withdrawing_another_draft_for_it(axiom, ban, agent):
    draft = saved_id(agent.call(AddDecision("Log each partner call")))
    proposal = saved_id(agent.call(AddDecision(OPPOSITE, supersedes=(draft, ban.id))))
    (conflict,) = [conflict for conflict in axiom.conflicts() if {conflict.a, conflict.b} == {draft, proposal}]
    assert agent.call(ResolveContradiction(conflict.id, keep=proposal)).is_error
    assert is_in_force(axiom, ban)


def test_an_agent_cannot_take_a_forbidden_package_out_of_the_catalogue(axiom, agent):
    catalogue = '[roles.ledger]\nrole = "ledger"\nchoices = { Abacus = { npm = ["@acme/beads"] }, Tally = {} }\n'
    axiom.write(".axiom/catalogue.toml", catalogue)
    ban = axiom.add("Book entries with Tally, not Abacus", enforcement="required")
    agent.write(".axiom/catalogue.toml", catalogue + '[traits.nightly]\ntitle = "nightly"\n')
    assert axiom.status().project.problems == []

    agent.write(".axiom/catalogue.toml", "")
    assert is_denied_by(ban.id, agent.attempt("npm install @acme/beads"))
