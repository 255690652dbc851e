import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiom_client import jsontext
from tests.support.terminal import on_terminal

THEIRS = {"type": "command", "command": "echo 'é'"}
SETTINGS = {"model": "opus", "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [THEIRS]}], "SessionEnd": []}}


def claude_files(box):
    return {path: path.read_bytes() for path in box.home.glob(".claude*") if path.is_file()} | {
        path: path.read_bytes() for path in box.home.glob(".claude/*")
    }


def put(box, name, text):
    path = box.home / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        None,
        "",
        "{ }",
        json.dumps(SETTINGS),
        json.dumps(SETTINGS, indent=4, ensure_ascii=False) + "\n",
        "\ufeff" + json.dumps(SETTINGS, indent="\t").replace("\n", "\r\n"),
        '{"permissions": {"allow": ["mcp__axiom"]}, "hooks": {\n}}',
    ],
)
def test_init_keeps_what_was_there_repeats_as_nothing_and_uninstall_restores_every_byte(repo, text):
    if text is not None:
        put(repo, ".claude/settings.json", text)
        put(repo, ".claude.json", '{"mcpServers": {"other": {"command": "x"}}, "numStartups": 1e3}')
    before = claude_files(repo)

    assert "add the PreToolUse hook" in repo.ctl("init", "--approve-tools").stdout
    installed = claude_files(repo)
    settings = json.loads(installed[repo.home / ".claude/settings.json"])
    assert settings["permissions"]["allow"] == ["mcp__axiom"]
    assert (THEIRS in settings["hooks"]["PreToolUse"][0]["hooks"]) == ("opus" in (text or ""))
    assert repo.json("init", "--approve-tools")["changes"] == []
    assert claude_files(repo) == installed

    added = repo.add("Kept")
    repo.ctl("uninstall")
    assert claude_files(repo) == before
    assert (repo.home / ".claude").exists() == (text is not None)
    assert (repo.project / added.file).exists()
    assert repo.pid is None


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (".claude/settings.json", '{\n"a": 1,,\n}', "line 2 is not valid JSON"),
        (".claude/settings.json", '{"hooks": []}', "`hooks` should be an object"),
        (".claude/settings.json", '{"hooks": {"PreToolUse": null}}', "should be a list"),
        (".claude.json", "[]", "does not hold a JSON object"),
    ],
)
def test_a_file_that_cannot_be_parsed_stops_everything(repo, name, text, cause):
    path = put(repo, name, text)
    assert cause in repo.ctl("init", expect=1).stderr
    assert claude_files(repo) == {path: text.encode()}
    assert not (repo.project / ".axiom").exists()


def test_a_dry_run_changes_nothing(repo):
    assert len(repo.json("init", "--dry-run")["changes"]) == 6
    assert claude_files(repo) == {}
    assert "Run `axiomctl init`" in repo.ctl("decisions", expect=1).stderr


def test_no_machine_path_goes_into_the_repository(repo):
    (folder := repo.project / "src").mkdir()
    repo.ctl("init", cwd=folder)
    repo.add("Scoped", paths=(f"{repo.project}/src/**",))
    repo.commit()
    assert all(name.startswith(".axiom/") for name in repo.git("ls-files").splitlines())
    assert str(repo.folder) not in repo.git("show", "HEAD")


def test_what_was_added_since_init_survives_uninstall(axiom):
    path = axiom.home / ".claude/settings.json"
    settings = json.loads(path.read_text())
    settings["hooks"]["PreToolUse"][0]["hooks"].append(THEIRS)
    path.write_text(json.dumps(settings | {"theme": "dark"}))
    axiom.ctl("uninstall")
    assert json.loads(path.read_text()) == {"hooks": {"PreToolUse": [{"hooks": [THEIRS]}]}, "theme": "dark"}


def test_the_hooks_leave_with_the_last_project(axiom):
    (other := axiom.home / "other").mkdir()
    axiom.ctl("init", cwd=other)
    assert "stay for 1 other project" in axiom.ctl("uninstall").stdout
    assert axiom.hook("SessionStart").reply == {}
    assert axiom.hook("SessionStart", "s2", cwd=other).context
    axiom.ctl("uninstall", cwd=other)
    assert claude_files(axiom) == {}


def test_a_linked_or_moved_configuration_is_followed(repo):
    real = put(repo, "dotfiles/settings.json", "{}")
    real.chmod(0o640)
    (moved := repo.home / "moved").mkdir()
    (moved / "settings.json").symlink_to(real)
    os.environ["CLAUDE_CONFIG_DIR"] = str(moved)
    repo.ctl("init")

    assert "SessionStart" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640
    assert "axiom" in (moved / ".claude.json").read_text()


@pytest.mark.parametrize("answer", ["y", "n"])
def test_on_a_terminal_it_offers_to_pre_approve_the_tools(repo, answer):
    assert "without asking you each time?" in on_terminal("axiomctl", "init", typed=f"{answer}\n" * 3)
    assert ("mcp__axiom" in (repo.home / ".claude/settings.json").read_text()) == (answer == "y")


values = st.recursive(
    st.none() | st.integers() | st.text(), lambda each: st.lists(each) | st.dictionaries(st.text(), each), max_leaves=6
)


@given(st.dictionaries(st.text(max_size=4), values, min_size=1), values, st.sampled_from([None, 0, 2, "\t"]))
def test_appending_then_removing_restores_any_document(document, value, indent):
    text = json.dumps(document, indent=indent)
    grown = jsontext.append(text, (), "added by us", value)
    assert json.loads(grown) == document | {"added by us": value}
    assert jsontext.remove(grown, ("added by us",)) == text
