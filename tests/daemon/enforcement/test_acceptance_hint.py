"""A person who loosens a committed required decision hears what CI will ask for, and CI names it with its scope."""

from tests.support.gates import BAN, OPPOSITE

HINT = "axiomctl accept"


def test_each_command_that_loosens_a_committed_required_decision_names_accept_once(axiom):

    ban = axiom.add(BAN, enforcement="required")
    advice = axiom.add("Keep functions short")
    assert HINT not in axiom.ctl("retire", axiom.add("Invoices are immutable", enforcement="required").id).stderr
    axiom.commit()

    def hints(*arguments):
        stderr = axiom.ctl(*arguments).stderr
        axiom.git("reset", "--quiet", "--hard")
        axiom.git("clean", "--quiet", "--force", "-d")
        return [ban.id in line for line in stderr.splitlines() if HINT in line]

    assert hints("retire", ban.id) == [True]
    assert hints("add", "Call partners as you like", "--supersedes", ban.id) == [True]
    assert hints("add", "Call partners with ky, not superagent", "--supersedes", ban.id) == []
    assert hints("retire", advice.id) == []
    assert hints("retire", axiom.add("Orders are immutable", enforcement="required").id) == []
    opposite = axiom.add(OPPOSITE)
    assert hints("resolve", axiom.conflicts()[0].id, "--keep", opposite.id) == [True]


def test_ci_names_a_loosened_or_conflicting_decision_with_its_scope(axiom):

    ban = axiom.add(BAN, enforcement="required", paths=["web/**"])
    axiom.commit()
    axiom.add(OPPOSITE, paths=["web/app/**"])
    (conflict,) = [line for line in axiom.ctl("ci", expect=1).stdout.splitlines() if "conflicts with" in line]
    assert f"{BAN} [in web/**]" in conflict
    assert f"{OPPOSITE} [in web/app/**]" in conflict

    axiom.ctl("retire", ban.id)
    assert f"loosens {ban.id} “{BAN} [in web/**]”" in axiom.ctl("ci", "--base", "HEAD", expect=1).stdout
    assert f"{BAN} [in web/**]" in axiom.ctl("accept", "--all", "--base", "HEAD", "-m", "Unused").stdout
