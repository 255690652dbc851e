import json
import os

import jsonschema
import pytest

from tests.support.sandbox import CELERY, SQLITE

SCHEMA = "../@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"


@pytest.fixture
def clone(repo):
    """A repository with decisions and one old violation, where `init` was never run."""
    repo.write(
        ".axiom/decisions/zod.md", "---\nid: zod\ntitle: 'Zod, not Joi: 100% {typed}'\nenforcement: required\n---\n"
    )
    repo.write(".axiom/decisions/dates.md", "---\ntitle: date-fns instead of Moment.js\n---\n")
    repo.write("old.js", "require('joi')\n")
    repo.commit()
    repo.git("switch", "--quiet", "-c", "topic")
    return repo


def test_only_new_violations_of_required_decisions_fail_and_nothing_is_left_behind(clone):
    before = sorted(clone.home.rglob("*"))
    assert "old.js:1" in clone.ctl("ci", expect=1).stdout
    assert (
        clone.ctl("ci", "--base", "main").stdout
        == "0 errors and 0 warnings, from 2 decisions checked by rules and committed reviews.\n"
    )
    assert (clone.pid, sorted(clone.home.rglob("*"))) == (None, before)

    clone.git("mv", "old.js", "moved.js")
    clone.write("dates.js", "require('moment')\n")
    clone.commit()
    assert "warning: dates.js:1" in clone.ctl("ci", "--base", "main").stdout
    clone.write("new.js", "require('joi')\n")
    clone.commit()
    clone.git("update-ref", "refs/remotes/origin/main", "main")
    os.environ["GITHUB_BASE_REF"] = "main"
    assert [each["path"] for each in clone.json("ci", expect=1)["violations"]] == ["dates.js", "new.js"]


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"a": f"---\ntitle: {SQLITE}\n---\n", "b": f"---\ntitle: {CELERY}\n---\n"}, "one writer lock"),
        ({"torn": "---\n"}, "torn.md:1"),
    ],
)
def test_an_open_conflict_or_an_unreadable_record_fails(clone, files, says):
    for name, text in files.items():
        clone.write(f".axiom/decisions/{name}.md", text)
    assert says in clone.ctl("ci", "--base", "main", expect=1).stdout


def test_what_cannot_be_checked_is_an_error(clone):
    assert "fetch-depth: 0" in clone.ctl("ci", "--base", "origin/absent", expect=1).stderr
    assert "no .axiom/ folder" in clone.ctl("ci", cwd=clone.home, expect=1).stderr


def test_annotations_escape_their_text(clone):
    clone.write("a,b\n::error::.js", "require('joi')\n")
    assert clone.ctl("ci", "--base", "main", "--format", "github", expect=1).stdout.splitlines()[0] == (
        "::error file=a%2Cb%0A%3A%3Aerror%3A%3A.js,line=1,title=Axiom%3A Zod%2C not Joi%3A 100%25 {typed}"
        "::Importing joi breaks the required decision zod “Zod, not Joi: 100%25 {typed}”."
    )


def test_the_sarif_is_valid(clone, clients):
    clone.write("é b.js", "require('moment')\n")
    clone.write(".axiom/decisions/torn.md", "")
    sarif = json.loads(clone.ctl("ci", "--format", "sarif", expect=1).stdout)
    jsonschema.validate(sarif, json.loads((clients / SCHEMA).read_text()))
    places = [
        (each["level"], each["locations"][0]["physicalLocation"]["artifactLocation"]["uri"])
        for each in sarif["runs"][0]["results"]
    ]
    assert places == [("error", "old.js"), ("warning", "%C3%A9%20b.js"), ("error", ".axiom/decisions/torn.md")]


def test_against_a_base_only_the_checks_that_the_change_touches_are_proved(clone):
    def failed(*options):
        return [each["path"] for each in clone.json("ci", *options, expect=None)["failed_examples"]]

    failing = "decision: zod\nmessage: Do not.\npaths: ['*.py']\nregex: forbidden\nbreaks: [allowed]\nkeeps: [fine]\n"
    clone.write(".axiom/checks/old.yaml", failing)
    clone.commit()
    assert failed("--base", "main") == failed() == [".axiom/checks/old.yaml"]
    assert failed("--base", "HEAD") == []
    clone.write(".axiom/decisions/zod.md", "---\nid: zod\ntitle: Zod\nenforcement: required\npaths: [src/]\n---\n")
    assert failed("--base", "HEAD") == [".axiom/checks/old.yaml"]


def test_a_log_that_is_read_on_two_cores_is_read_whole(clone):
    for number in range(600):
        clone.write(f".axiom/decisions/m{number:03}.md", f"---\ntitle: Keep to rule{number}\n---\n")
    clone.write(".axiom/decisions/a-broken.md", "---\n")
    clone.write(".axiom/decisions/y-broken.md", "---\n")
    report = clone.json("ci", expect=1)
    assert report["decisions"] == 602
    assert [problem["path"].rpartition("/")[2] for problem in report["problems"]] == ["a-broken.md", "y-broken.md"]
    assert [each["path"] for each in report["violations"]] == ["old.js"]

    clone.write(".axiom/config.toml", "format = 99\n")
    assert clone.json("ci", expect=1)["decisions"] == 0
