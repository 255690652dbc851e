"""Content that would crash or stall a reader."""

import time

import pytest

from axiom_daemon.checks import content, disk
from axiom_daemon.checks.change import between
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import Package, Regex
from axiom_daemon.checks.context import Context
from axiom_daemon.enforcement.naming import keys_of_package

BAN = Check("d", "No requests", "required", (), Package(), "requests", keys=tuple(keys_of_package("requests")))
PATTERN = Check("p", "No z", "required", ("*.c",), Regex(never=("z.*y|z",), places=("all",)), "z")
CHECKS = CheckSet([BAN, PATTERN])
DEEP = "".join(" " * depth + "if x:\n" for depth in range(600)) + " " * 600 + 'y = "s"\n'
# Each case's file, its text, whether a breach is found, and what the note on an unchecked file says.
CASES = {
    "imports on one line": ("a.py", "# requests\n" + "import () " * 100_000, False, ""),
    "a long dotted name": ("a.py", "import requests" + ".a" * 50_000, True, ""),
    "only mentions after deep code": (
        "a.py",
        DEEP + '"""\nimport requests\n"""\n# import requests\nx = "\\\nimport requests"\n',
        False,
        "crashes the parser",
    ),
    "an import in parentheses after deep code": ("a.py", DEEP + "from requests import (\n a, # )\n)", True, "crashes"),
    "comments never closed": ("a.js", "// requests\n" + "import /* " * 100_000, False, ""),
    "script tags never closed": ("a.vue", "<script>" * 100_000 + "requests", False, ""),
    "rust paths on one line": ("a.rs", "// requests\n" + "a::" * 100_000, False, ""),
    "many rust uses": ("a.rs", "use requests::a;\nfn f() { requests::b(); }\n" * 2000, True, "1,000 breaches"),
    "a large bundle": ("a.js", "f();" * 600_000 + "require('requests')", False, "limit of 2 MB"),
    "a large file that imports first": ("a.js", "require('requests')\n\n" + "f();\n" * 600_000, True, ""),
    "a file past reading": ("a.js", " " * (disk.MAX_BYTES + 1), False, "limit of 16 MB"),
    "a binary file past reading": ("a.bin", "\0" * (disk.MAX_BYTES + 1), False, ""),
    "source in UTF-16 with no mark": ("a.py", "\0".join("import requests"), False, "not UTF-8"),
    "a file past reading that no check covers": ("a.csv", " " * (disk.MAX_BYTES + 1), False, ""),
    "many requirements": ("requirements.txt", "".join(f"p{n}\n" for n in range(10_000)) + "requests", True, ""),
    "a long git url": ("requirements.txt", "git+" + "/a@" * 100_000 + " x\nrequests", True, ""),
    "an escaped name": ("package.json", r'{"dependencies": {"r\u0065quests/\ud800": "1"}}', True, ""),
    "a deep setup.py": ("setup.py", "# requests\nx = " + "-" * 100_000 + "1", False, "to parse"),
    "blocks never closed": ("go.mod", "// requests\n" + "require (\n" * 100_000, False, "too long"),
    "a pattern that reads to the end each time": ("a.c", "z" * 4_000_000, True, "not fully checked"),
}


def check_new_file(box, path, new_content):
    change = between(path, None, "")._replace(after=lambda: new_content)
    return content.check_added(CHECKS, change, Context(str(box.project)))


@pytest.mark.parametrize("case", CASES)
def test_it_gets_a_verdict_or_a_note_and_costs_the_caller_little(box, case):
    path, text, is_breach, says = CASES[case]
    started = time.thread_time()
    result = check_new_file(box, path, text.encode())
    assert time.thread_time() - started < 3
    assert bool(result.breaches) == is_breach
    assert [says in problem.message for problem in result.unchecked] == ([True] if says else [])


def test_the_strings_of_one_long_line_are_found_in_time(box):
    check_set = CheckSet([Check("t", "No TODO", "required", (), Regex(never=("TODO",)), "TODO")])
    change = between("a.js", None, "f(" + '"é, and some more text", ' * 20_000 + '"TODO");\nTODO;')
    result = content.check_added(check_set, change, Context(str(box.project)))
    assert ([breach.line for breach in result.breaches], result.unchecked) == ([2], [])


def test_a_manifest_in_utf_16_with_no_byte_order_mark_is_named(box):
    result = check_new_file(box, "requirements.txt", "requests".encode("utf-16-le"))
    assert "no byte-order mark" in result.unchecked[0].message


def test_an_old_breach_is_not_blamed_on_a_change_because_the_old_file_could_not_be_parsed(box):
    old_breach = '__import__("requests")\n'
    change = between("a.py", DEEP + old_breach, f"{old_breach}import requests\n")
    result = content.check_added(CHECKS, change, Context(str(box.project)))
    assert [breach.line for breach in result.breaches] == [2]
