import pytest

from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.conditions import Regex
from axiom_daemon.checks.result import CheckResult
from axiom_daemon.checks.tally import Tally


def results(*batches):
    """Each batch is words such as `d:a.py`, for a breach of the decision d in a.py."""
    for batch in batches:
        places = [word.split(":") for word in batch.split()]
        yield CheckResult(
            [Breach(Check(name, "", "required", (), Regex(), ""), path, 1, "") for name, path in places], []
        )


@pytest.mark.parametrize("batches", [("e:c d:c", "d:b", "e:a d:d"), ("e:a d:d", "d:b", "e:c d:c")])
@pytest.mark.parametrize(
    ("only", "most_listed", "listed"),
    [("", None, "abccd"), ("", 5, "abccd"), ("", 2, ""), ("e", 2, "ac"), ("d", 2, "")],
)
def test_the_order_of_a_scan_changes_nothing_and_a_list_is_whole_or_empty(batches, only, most_listed, listed):
    tally = Tally(results(*batches), only=only, most_listed=most_listed)
    counts = {"": [(3, "b"), (2, "a")], "d": [(3, "b")], "e": [(2, "a")]}
    assert [(places, first.path) for places, first in tally.most_broken_first()] == counts[only]
    assert "".join(breach.path for breach in tally.listed) == listed
