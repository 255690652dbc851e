import pytest

from axiom_client.protocol.decisions import Decision
from axiom_daemon.checks.added_code import added_between
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.search import ranking, subjects
from axiom_daemon.search.ranking import Meaning


def decisions(count, **fields):
    return {str(n): DecisionRecord(Decision(id=str(n), title="A", **fields), str(n), "", "") for n in range(count)}


def order(among, words=None, cosines=None, reach=None):
    meaning = Meaning(cosines, among) if cosines else Meaning()
    scored = ranking.rank(among, subjects.Subject(paths=("a.py",)), words or {}, meaning, reach or {})
    return [found.record.key for found in scored]


def test_scope_comes_before_meaning_and_meaning_before_a_word():
    among = decisions(4, paths=("x/**",))
    cosines = {"0": 0.1, "1": 0.1, "2": 0.25, "3": 0.1}
    assert order(among, {"1": 1}, cosines, {"3": "selects"}) == ["3", "2", "1", "0"]


def test_strength_parts_equals_and_no_more():
    among = decisions(3) | {"1": decisions(2, enforcement="required")["1"]}
    assert order(among, cosines={"0": 0.2, "1": 0.2, "2": 0.3}) == ["2", "1", "0"]


@pytest.mark.parametrize(
    ("best", "others", "everyday", "is_on_topic"),
    [(0.33, 0.2, 0.1, True), (0.33, 0.05, 0.1, False), (0.33, 0.2, 0.7, False), (0.6, 0.05, 0.1, True)],
)
def test_a_prompt_is_on_topic_if_near_many_records_or_very_near_one_and_not_small_talk(
    best, others, everyday, is_on_topic
):
    among = decisions(200)
    meaning = Meaning(dict.fromkeys(among, others) | {"7": best}, among, everyday)
    found = ranking.on_topic(ranking.rank(among, subjects.of_prompt("A"), {}, meaning, {}), meaning, len(among))
    assert [each.record.key for each in found[:1]] == ["7"] * is_on_topic


def test_code_is_matched_by_the_parts_of_its_new_names():
    added = added_between("pay.ts", "const old = keep()\n", "  const old = keep()\nawait retryCardCharge(HTTPClient)\n")
    words = set(subjects.of_code([added]).words)
    assert words >= {"pay", "retry", "card", "charge", "http", "client"}
    assert words.isdisjoint({"old", "keep", "await"})
