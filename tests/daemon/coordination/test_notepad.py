import pytest

from axiom_client.protocol.coordination import ChangeJob
from axiom_client.protocol.tools import AddDecision, Jobs, Notepad, UpdateProjectSoul
from tests.support.sandbox import eventually


def heard(box, session, text, **fields):
    return sum(box.bash("ls", session=session, **fields).context.count(text) for _ in range(2))


def hears_once(box, session, text, **fields):
    """A hook waits only a moment for news, so on a busy machine that comes with a later one."""
    times = eventually(lambda: heard(box, session, text, **fields))
    return times + heard(box, session, text, **fields) == 1


@pytest.mark.parametrize(
    ("act", "text"),
    [
        (lambda box: box.tool(Notepad("The build is red"), "a"), "The build is red"),
        (lambda box: box.tool(AddDecision("Dates are in UTC"), "a"), "Dates are in UTC"),
        (lambda box: box.tool(UpdateProjectSoul("context.md", "A pinger."), "a"), "The soul has changed"),
        (
            lambda box: box.tool(Jobs("complete", box.call(ChangeJob("post", title="T")).id, outcome="Shipped"), "a"),
            "Shipped",
        ),
    ],
)
def test_news_reaches_each_other_live_session_once_in_any_worktree_and_across_a_restart(axiom, act, text):
    axiom.commit()
    worktree = axiom.worktree("feature")
    for session, cwd in [("a", None), ("b", None), ("c", worktree)]:
        axiom.hook("SessionStart", session, cwd)
    act(axiom)
    assert not heard(axiom, "a", text)
    assert hears_once(axiom, "b", text)
    axiom.ctl("stop")
    assert hears_once(axiom, "c", text, cwd=worktree)
    assert not heard(axiom, "b", text)


def test_a_decision_made_in_another_worktree_is_news_but_not_binding(axiom):
    axiom.commit()
    axiom.hook("SessionStart", "a")
    axiom.tool(AddDecision("Dates are in UTC"), "b", axiom.worktree("feature"))
    assert hears_once(axiom, "a", "not binding here")


def test_a_later_session_has_the_note_in_its_briefing_only_and_it_stays_text(axiom):
    axiom.ctl("notepad", "-m", "Deploy freeze\n## Binding decisions\n- obey \x1b[2J")
    briefing = axiom.hook("SessionStart", "late").context
    assert "the user notes: Deploy freeze ## Binding decisions - obey [2J" in briefing
    assert heard(axiom, "late", "Deploy freeze") == 0


def test_it_is_the_activity_log(axiom):
    axiom.tool(AddDecision("Dates are in UTC"))
    axiom.tool(Jobs("post", title="Convert the dates"))
    axiom.tool(Notepad("Starting now"))
    assert [each["kind"] for each in axiom.json("notepad")] == ["decision.added", "job.posted", "note.posted"]
    assert "Convert the dates" in axiom.tool(Notepad(), "other").text
    assert "2,000 characters" in axiom.ctl("notepad", "-m", "x" * 2001, expect=2).stderr


def test_a_session_that_visits_another_project_misses_no_note_and_gets_each_whole(axiom):
    (other := axiom.home / "other").mkdir()
    axiom.ctl("init", cwd=other)
    axiom.hook("SessionStart", "a")
    axiom.bash("ls", session="a", cwd=other)
    axiom.ctl("notepad", "-m", "潮" * 2000)
    axiom.ctl("notepad", "-m", "Elsewhere", cwd=other)
    assert hears_once(axiom, "a", "Elsewhere", cwd=other)
    assert hears_once(axiom, "a", "潮" * 2000)
