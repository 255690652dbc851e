"""Checks for tests: tried in this process, or recorded in a project and met through the installed hooks."""

import itertools
import textwrap

from axiom_client.protocol.checks import SaveCheck
from axiom_client.protocol.decisions import Decision
from axiom_daemon.catalogue import project as catalogue_file
from axiom_daemon.checks import check_file, diagnosis, examples
from axiom_daemon.enforcement import stated
from axiom_daemon.projects.record import CheckRecord

NO_FLOATS = """\
message: Use Money.from_cents.
paths: ['src/**']
syntax: {language: python, rule: {pattern: 'float($X)'}}
breaks: ['total = float(row.amount)']
keeps: ['# float(x) is not allowed here']
"""
_calls = itertools.count()


def as_check(text, decision_paths=()):
    """The check that a text gives, and its definition."""
    definition = check_file.parse(textwrap.dedent(text), decision="d")
    decision = Decision(id="d", title="A rule", enforcement="required", paths=decision_paths)
    record = CheckRecord(definition, "checks/c.yaml", "")
    return stated.from_file(record, decision, catalogue_file.with_additions("")), definition


def failures_of(box, text, decision_paths=()):
    """What Axiom says of each example that fails."""
    check, definition = as_check(text, decision_paths)
    failed = examples.failures(check, definition, str(box.project))
    return ["\n".join(diagnosis.explain(failure, check, str(box.project))) for failure in failed]


def add_check(box, text, title="Money is never a float", cwd=None, **fields):
    """Record a decision, required unless `fields` say otherwise, and its check, as a person."""
    decision = box.add(title, cwd, **{"enforcement": "required"} | fields)
    saved = box.call(SaveCheck(textwrap.dedent(text), decision.id), cwd)
    assert saved.outcome == "added", saved.failures
    return saved


def write(box, path, text, cwd=None, **fields):
    """An agent's Write, which happens unless it is stopped. Returns the pre-tool hook's answer."""
    file = (cwd or box.project) / path
    arguments = {"file_path": str(file), "content": text}
    fields |= {"cwd": cwd, "tool_use_id": f"call-{next(_calls)}"}
    before = box.before("Write", arguments, **fields)
    if before.verdict == "pass":
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        box.after("Write", arguments, tool_response={}, **fields)
    return before


def shell(box, command, effect=None, *, succeeds=True, **fields):
    """An agent's command, which is never executed: `effect` stands for it. Returns the last hook's answer."""
    fields |= {"tool_use_id": f"call-{next(_calls)}"}
    before = box.bash(command, **fields)
    if before.verdict != "pass":
        return before
    if effect:
        effect()
    if not succeeds:
        return box.hook(
            "PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error="Exit 1", **fields
        )
    return box.after("Bash", {"command": command}, tool_response={"stdout": "", "interrupted": False}, **fields)


def end_turn(box, **fields):
    """Why the turn must go on, or nothing."""
    reply = box.hook("Stop", **fields).reply
    return reply.get("reason", "") if reply.get("decision") == "block" else ""
