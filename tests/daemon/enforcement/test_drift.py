"""`axiomctl drift` where much code breaks the decisions."""

from pathlib import Path

from axiom_client.protocol.decisions import Forbids
from axiom_client.protocol.enforcement import GetDrift
from axiom_daemon.stamps import could_change_unseen, file_time, stamp_of
from axiom_shims.home import state_file
from tests.support.checks import add_check
from tests.support.sandbox import eventually
from tests.support.terminal import on_terminal


def test_a_terminal_gets_counts_of_very_many_places_and_a_pipe_gets_them_all(axiom):
    wide = axiom.add("Never print", forbids=Forbids(patterns=(r"\bprint\(",)))
    narrow = axiom.add("Never exit", forbids=Forbids(patterns=(r"\bexit\(",)))
    axiom.write("a.py", "".join(f"print({number})\n" for number in range(499)) + "exit(1)\n")
    assert "a.py:499" in on_terminal("axiomctl", "drift")

    axiom.write("b.py", "print(0)\n")
    counted = on_terminal("axiomctl", "drift")
    assert "501 places in all" in counted and "a.py:499" not in counted
    assert counted.index(wide.id) < counted.index(narrow.id) < counted.index("a.py:500")
    assert "a.py:499" in on_terminal("axiomctl", "drift", "--all")
    assert len(axiom.ctl("drift", expect=1).stdout.splitlines()) == 1 + 501
    assert len(axiom.json("drift", expect=1)) == 501


def test_it_can_list_the_places_of_one_decision(axiom):
    axiom.add("Never print", forbids=Forbids(patterns=(r"\bprint\(",)))
    broken = axiom.add("Never exit", forbids=Forbids(patterns=(r"\bexit\(",)))
    kept = axiom.add("Never eval", forbids=Forbids(patterns=(r"\beval\(",)))
    axiom.write("a.py", "print(1)\nexit(1)\n")

    assert [place["line"] for place in axiom.json("drift", broken.id[:5], expect=1)] == [2]
    assert axiom.ctl("drift", kept.id).stdout == "No code breaks it.\n"
    assert "zzzz" in axiom.ctl("drift", "zzzz", expect=1).stderr


def test_later_scans_of_many_files_follow_each_change_to_the_code_and_the_checks(axiom):
    def places():
        return [count.places for count in axiom.call(GetDrift(most_listed=0)).counts]

    axiom.add("No old calls", forbids=Forbids(patterns=(r"old_call\(",)))
    files = [axiom.write(f"app/m{number}.py", "old_call()\nlegacy()\nlegacy()\n") for number in range(1100)]
    eventually(lambda: not could_change_unseen(stamp_of(files[-1]), file_time()))
    assert places() == places() == [1100]

    files[0].write_text("pass\n")
    files[700].unlink()
    assert places() == [1098]
    axiom.add("No legacy calls", forbids=Forbids(patterns=(r"legacy\(",)))
    assert places() == places() == [2196, 1098]

    (kept,) = Path(state_file("policies")).glob("*.readings")
    kept.write_bytes(kept.read_bytes()[:-1000])
    assert places() == [2196, 1098]


def test_a_protected_line_that_is_gone_since_the_last_commit_is_listed(axiom):
    old = "@login_required\ndef a(): pass\n"
    axiom.write("views.py", old)
    check = {"never_remove": "^@login_required", "never": "csrf_exempt"}
    add_check(axiom, f"message: Keep it.\npaths: '*.py'\nregex: {check}\nbreaks: [csrf_exempt]\nkeeps: [x]")
    axiom.commit()
    assert axiom.json("drift") == []
    axiom.write("views.py", "def a(): pass\n@csrf_exempt\ndef b(): pass\n")
    assert len(axiom.json("drift", expect=1)) == 2
