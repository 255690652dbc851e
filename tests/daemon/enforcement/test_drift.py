"""`axiomctl drift` where much code breaks the decisions."""

from axiom_client.protocol.decisions import Forbids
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
