"""Real projects' rules, with a check written for each, met by each case through the installed hooks."""

import json
import shutil

from axiom_client.protocol.daemon import Register, Unregister
from axiom_client.protocol.tools import AddCheck
from axiom_daemon.checks.examples import activity_of
from axiom_daemon.shell import gitcall
from tests.support.checks import end_turn, shell, write
from tests.support.sandbox import DATA

# No case's command is executed. Git is given those of its parsed calls that only change the scratch repository.
_LOCAL = ("add", "commit", "switch", "checkout", "branch", "rm", "mv")


def rules_with_checks(rules_name, checks_name):
    """Each rule that a program can check, with the texts of its checks."""
    rules = [json.loads(line) for line in (DATA / "enforcement" / rules_name).read_text().splitlines()]
    written = [json.loads(line) for line in (DATA / "enforcement" / checks_name).read_text().splitlines()]
    checks = {each["rule"]: each["checks"] for each in written}
    return [(rule, checks.get(rule["rule"], [])) for rule in rules if rule["kind"] not in ("judgement", "info")]


def make_project(box, root, rule, checks):
    """Commit a rule's files, its decision and its checks. Returns the decision's id and add_check's replies."""
    root.mkdir()
    box.git("init", "--quiet", "--initial-branch", "work", cwd=root)
    for path, text in rule.get("files", {}).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    box.call(Register(), root)
    decision = box.add(rule["rule"][:300], root, enforcement="required", paths=tuple(rule["paths"])).id
    replies = [box.tool(AddCheck(decision, text), f"author-{root.name}", root) for text in checks]
    box.commit(root)
    return decision, replies


def outcomes(box, rule, checks, name):
    """Each of a rule's cases, whether it is a break, and what Axiom said against it, each in a copy of the project."""
    template = box.home / name
    decision, _ = make_project(box, template, rule, checks)
    box.call(Unregister(), template)
    for kind in ("breaks", "keeps"):
        for number, case in enumerate(rule[kind]):
            root = box.home / f"{name}-{kind}-{number}"
            shutil.copytree(template, root)
            box.call(Register(), root)
            yield case, kind == "breaks", _objection(box, root, case, decision)
            box.call(Unregister(), root)


def _objection(box, root, case, decision):
    return next((text for text in _play(box, root, case) if f"breaks the required decision {decision}" in text), "")


def _play(box, root, case):
    session = {"session": root.name, "cwd": root}
    for path, text in case.get("writes", {}).items():
        yield write(box, path, text, **session).reason
    for command in case.get("commands", []):
        answer = shell(box, command, lambda command=command: _follow(box, root, command), **session)
        yield answer.reason + answer.context
    yield end_turn(box, **session)


def _follow(box, root, command):
    for each in activity_of(command, str(root)).commands:
        call = gitcall.read(each)
        if call and call.subcommand in _LOCAL and call.folder == str(root):
            box.git(call.subcommand, *call.arguments, cwd=root, stdin=each.stdin, expect=None)
