"""What moving or deleting a file, and the way that a file is saved, mean for a check."""

import codecs

import pytest

from axiom_client.protocol.decisions import Forbids
from tests.support.checks import add_check, write
from tests.support.gates import BAN

BREACH = 'const agent = require("superagent");\nmodule.exports = agent;\n'


@pytest.fixture
def topic(axiom):
    """A branch of a project that bans superagent in web/, and any change to generated files."""
    axiom.add(BAN, enforcement="required", paths=("web/**",))
    axiom.add("Generated files stay", enforcement="required", forbids=Forbids(paths=("gen/**", "**/snapshots/**")))
    for path in ("legacy/d.js", "legacy/deep/e.js", "web/old.js", "web/notes.txt", "web/vendor/lib.js"):
        axiom.write(path, f"// {path}\n{BREACH}")
    for path in ("gen/a.txt", "pkg/snapshots/one.txt", "general.txt"):
        axiom.write(path, path)
    axiom.commit()
    axiom.git("switch", "--quiet", "-c", "topic")
    return axiom


BREAKS = {
    "git mv legacy/d.js web/d.js": "web/d.js",
    "git mv legacy/d.js web": "web/d.js",
    "mv legacy/deep web/deep": "web/deep/e.js",
    "cd web && mv notes.txt notes.js": "web/notes.js",
    "git mv web/vendor/lib.js web/lib.js": "web/lib.js",
    "rm gen/a.txt": "gen/a.txt",
    "git rm -rq gen": "gen/a.txt",
    "git mv gen/a.txt a.txt": "gen/a.txt",
    "mv gen elsewhere": "gen/a.txt",
    "mv pkg/snapshots pkg/old": "pkg/snapshots/one.txt",
    "git mv general.txt gen/": "gen/general.txt",
    "mkdir gen/vendor && echo x > gen/vendor/x": "gen/vendor/x",
}
KEEPS = [
    "git mv web/old.js web/new.js",
    "mv web/old.js web/renamed.js",
    "mv web/old.js legacy/",
    "git mv legacy attic",
    "mv legacy/d.js web/vendor/d.js",
    "rm general.txt web/old.js",
    "cp gen/a.txt b.txt",
]


def outcome(box, command):
    """The hook's verdict on a command, and the files that `ci` names before and after its work is committed."""
    verdict = box.bash(command).verdict
    box.run("sh", "-c", command)
    named = [[violation["path"] for violation in box.json("ci", "--base", "main", expect=None)["violations"]]]
    box.commit()
    named.append([violation["path"] for violation in box.json("ci", "--base", "main", expect=None)["violations"]])
    box.git("reset", "--quiet", "--hard", "main")
    return verdict, *named


def test_a_move_into_a_bound_folder_and_any_change_to_a_forbidden_path_count(topic):
    expected = {command: ("deny", [path], [path]) for command, path in BREAKS.items()}
    assert {command: outcome(topic, command) for command in BREAKS} == expected


def test_other_moves_and_deletes_pass(topic):
    assert {command: outcome(topic, command) for command in KEEPS} == dict.fromkeys(KEEPS, ("pass", [], []))


def test_a_forbidden_path_that_nobody_touched_is_no_violation(axiom):
    axiom.write("gen/a.txt", "a")
    axiom.commit()
    added = axiom.add("Generated files stay", enforcement="required", forbids=Forbids(paths=("gen/**",)))
    assert "already broken in 0 places" in axiom.ctl("show", added.id).stdout
    axiom.ctl("ci")
    assert axiom.json("drift") == []

    axiom.write("gen/a.txt", "b")
    assert "Writing gen/a.txt" in axiom.ctl("ci", expect=1).stdout


def test_a_vendored_folder_is_scanned_where_a_decision_names_it(axiom):
    axiom.add(BAN, enforcement="required", paths=("shop/vendor/**", "lib/**"))
    axiom.write("shop/vendor/payouts.js", BREACH)
    axiom.write("lib/vendor/theirs.js", BREACH)
    assert [violation["path"] for violation in axiom.json("drift", expect=1)] == ["shop/vendor/payouts.js"]


SAVED = {
    "powershell": codecs.BOM_UTF16_LE + "flask==3\r\nrequests==2\r\n".encode("utf-16-le"),
    "big-endian": codecs.BOM_UTF16_BE + "flask==3\nrequests==2\n".encode("utf-16-be"),
    "utf-32": codecs.BOM_UTF32_LE + "flask==3\nrequests==2\n".encode("utf-32-le"),
    "utf-32-be": codecs.BOM_UTF32_BE + "flask==3\nrequests==2\n".encode("utf-32-be"),
    "notepad": codecs.BOM_UTF8 + b"flask==3\r\nrequests==2\r\n",
    "old-mac": b"flask==3\rrequests==2\r",
}


def test_a_requirements_file_is_read_as_pip_reads_it(axiom):
    axiom.add("Use httpx, not requests", enforcement="required")
    for name, content in SAVED.items():
        (axiom.project / f"requirements-{name}.txt").write_bytes(content)
    expected = sorted((f"requirements-{name}.txt", 2) for name in SAVED)
    for violations in (axiom.json("drift", expect=1), axiom.json("ci", expect=1)["violations"]):
        assert sorted((violation["path"], violation["line"]) for violation in violations) == expected

    axiom.commit()
    rewritten = {"file_path": "requirements-powershell.txt", "content": "flask==4\nrequests==2\n"}
    assert axiom.before("Write", rewritten).verdict == "pass"


def test_a_glob_or_a_deleted_folder_is_judged_by_the_files_in_it(axiom):
    for path in ("app/shop/migrations/1.py", "app/shop/views.py", "css/vendor.css", "css/own.css", "KEYS.md", "old.js"):
        axiom.write(path, "x")
    axiom.write(".axiom/rules.toml", '[[rule]]\nid = "keys"\nreason = "Private."\npaths = ["KEYS.md"]\n')
    for condition, example in (
        ("{never_edit: 'app/*/migrations/*.py'}", "{files: {app/a/migrations/1.py: x}, run: rm app/a/migrations/1.py}"),
        ("{never_write: css/vendor.css, by_hand: true}", "css/vendor.css"),
        ("{never_create: '*.js'}", "new.js"),
    ):
        add_check(axiom, f"message: Leave it.\npath: {condition}\nbreaks: [{example}]\nkeeps: [a.txt]", condition)
    axiom.commit()
    write(axiom, "app/new/migrations/1.py", "x")
    expected = {
        "sed -i s/a/b/ css/*.css": "deny",
        'for f in css/*; do sed -i s/a/b/ "$f"; done': "deny",
        "rm app/shop/migrations/[0-9]*": "deny",
        "rm -rf app/shop/migrations": "deny",
        "git rm -r app/s*": "deny",
        "cat *.md": "deny",
        "sed -i s/a/b/ css/o*.css app/shop/*.py *.js": "pass",
        "cat css/*.css": "pass",
        "cp drafts/*.py app/shop/migrations/": "pass",
        "rm -f c*": "pass",
        "rg -g '*.md' word app": "pass",
        "rm -rf app/new": "pass",
    }
    assert {command: axiom.bash(command).verdict for command in expected} == expected
