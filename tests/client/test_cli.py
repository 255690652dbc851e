import json
import os
import sys

import pytest

from axiom_client.folders import current_folders
from axiom_client.protocol.daemon import Register
from tests.support.terminal import on_terminal


def test_recording_and_reading_a_decision(axiom):
    options = ["-r", "Typed.", "-a", "Joi: no types", "-a", "Yup", "-c", "At every boundary", "-p", "src/**"]
    (added,) = axiom.json("add", "Validate with Zod", *options, "--enforcement", "Required", "--confidence", "0.9")
    short = added["id"][:4]

    assert axiom.ctl("decisions").stdout == (
        "ID\tSTATUS\tENFORCEMENT\tCHECKED\tTITLE\tHELD BY\n"
        f"{added['id']}\tactive\trequired\trules only\tValidate with Zod [in src/**]\tcheck\n"
    )
    assert axiom.ctl("show", short).stdout.splitlines()[:8] == [
        f"{added['id']}  Validate with Zod",
        "Status        active",
        "Kind          technical, required, confidence 0.9",
        "Applies to    src/**",
        "Rationale     Typed.",
        "Rejected      Joi: no types",
        "              Yup",
        "Constraints   At every boundary",
    ]
    assert axiom.json("show", short)[0]["author"] == "Tester"
    assert [each["id"] for each in axiom.json("search", "validating")] == [added["id"]]
    assert axiom.json("context")["text"] == axiom.ctl("context").stdout.rstrip("\n")
    assert axiom.json("status")["project"]["decisions"] == 1
    assert axiom.json("audit", "verify")["first_bad"] is None


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (("add", " "), 2, "title is empty"),
        (("add",), 2, "Give either a TITLE"),
        (("add", "A", "--type", "vibe"), 2, "'architectural'"),
        (("add", "caf\udce9"), 2, "not valid UTF-8"),
        (("show", "nope"), 1, "`axiomctl decisions --all`"),
        (("config", "set", "nope", "1"), 2, "The settings are"),
        (("config", "set", "worker_idle_seconds", "soon"), 2, "does not suit"),
    ],
)
def test_bad_input_names_the_cause(axiom, arguments, code, cause):
    assert cause in axiom.ctl(*arguments, expect=code).stderr
    assert axiom.statuses() == {}


def test_a_file_is_added_in_order_with_new_ids_and_only_once(axiom):
    rows = [{"id": "d2", "title": "New", "supersedes": "d1"}, {"id": "d1", "Title": "Old\u2028one", "Type": "Product"}]
    path = axiom.write("in.jsonl", "\ufeff" + "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in rows))
    new, old = axiom.json("add", "--from", path)

    assert (new["title"], new["supersedes"], old["type"]) == ("New", [old["id"]], "product")
    assert old["id"] != "d1"
    assert axiom.titles() == ["New"]
    assert axiom.ctl("add", "--from", path).stdout == "Added 0 decisions; 2 already recorded.\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"title": ', "not JSON"),
        ("[1]", "not an object"),
        ('{"title": ""}', "title is empty"),
        ('{"title": "A", "pahts": "a"}', "`paths`"),
    ],
)
def test_one_bad_line_is_named_and_nothing_is_added(axiom, line, cause):
    good = "".join(json.dumps({"title": f"Good {number}"}) + "\n" for number in range(300))
    error = axiom.ctl("add", "--from", axiom.write("in.jsonl", good + line), expect=2).stderr
    assert "in.jsonl:301: " in error
    assert cause in error
    assert axiom.statuses() == {}


def test_a_terminal_gets_a_coloured_table_in_which_text_stays_text(axiom):
    axiom.add("[bold]Brackets[/bold] and \x1b]0;escape\x07")
    screen = on_terminal("axiomctl", "decisions")
    assert "\x1b[32mactive" in screen
    assert "[bold]Brackets[/bold]" in screen
    assert "\x1b]" not in screen


def test_settings_change_in_place_and_a_typo_keeps_the_last_good_ones(axiom):
    path = f"{current_folders().config}/config.toml"
    with open(path, "a") as file:
        file.write("# mine\n")
    axiom.ctl("config", "set", "worker_idle_seconds", "60")
    with open(path, "r+") as file:
        assert "# mine" in file.read()
        file.write("oops\n")

    assert axiom.json("config")["worker_idle_seconds"] == 60
    for command in (["status"], ["config"], ["config", "get", "model"]):
        assert "last good settings" in axiom.ctl(*command).stderr


def test_the_shell_completes_commands_and_ids(axiom):
    added = axiom.add("Kept")
    assert "complete -o" in axiom.ctl("completion", "bash").stdout
    for typed, expected in (("axiomctl res", "resolve"), (f"axiomctl show {added.id[0]}", added.id)):
        words = {"_AXIOMCTL_COMPLETE": "bash_complete", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
        assert f"plain,{expected}" in axiom.ctl(env=os.environ | words).stdout


def test_a_sandbox_that_refuses_sockets_is_named_and_nothing_is_spawned(axiom):
    axiom.ctl("stop")
    script = (
        "import errno, sys\n"
        "def refuse(event, arguments):\n"
        "    if event == 'socket.__new__': raise PermissionError(errno.EPERM, 'Operation not permitted')\n"
        "sys.addaudithook(refuse)\n"
        "from axiom_client.cli.main import main; main()"
    )
    assert (
        "sandbox does not allow Unix sockets" in axiom.run(sys.executable, "-c", script, "decisions", expect=1).stderr
    )
    assert axiom.pid is None


@pytest.mark.parametrize("is_private", [False, True])
def test_approve_and_waive_say_to_commit_unless_the_project_is_private(repo, is_private):
    repo.call(Register(is_private))
    ids = [repo.add(title, status="proposed").id for title in ("Validate with Zod", "Log in JSON")]
    assert ("Commit .axiom/" in repo.ctl("approve", *ids).stdout) is not is_private
    assert ("Commit .axiom/" in repo.ctl("waive", ids[0], "legacy/**", "-m", "Old code").stdout) is not is_private
