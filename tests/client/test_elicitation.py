"""Either winner, through every surface that a person has, gives the same briefing."""

import mcp_types as types
import pytest

from tests.support.mcp_client import session
from tests.support.sandbox import CELERY, SQLITE
from tests.support.terminal import on_terminal


def ask_over_mcp(conflict, mode, result):
    questions = []

    async def person(context, params):
        questions.append(params.message)
        return result

    reply = session(
        lambda client: client.call_tool("resolve_contradiction", {"id": conflict.id, "keep": conflict.b}),
        mode=mode,
        elicitation_callback=person if result else None,
    )
    return reply, questions


@pytest.mark.parametrize("side", ["a", "b"])
@pytest.mark.parametrize("surface", ["resolve", "review", "auto", "legacy"])
def test_either_winner_through_every_surface(axiom, surface, side):
    axiom.add(SQLITE, rationale="[red]Simple[/red]")
    conflict = axiom.add(CELERY).conflicts[0]
    winner, loser = (SQLITE, CELERY) if side == "a" else (CELERY, SQLITE)
    if surface == "resolve":
        axiom.ctl("resolve", conflict.id, "--keep", getattr(conflict, side), "--note", "Because")
    elif surface == "review":
        screen = on_terminal("axiomctl", "review", typed=f"{side}\nBecause\n")
        assert any(conflict.a in line and conflict.b in line for line in screen.splitlines())
        assert "[red]Simple[/red]" in screen
    else:
        answer = types.ElicitResult(action="accept", content={"choice": f"Keep {side.upper()}", "note": "Because"})
        reply, (question,) = ask_over_mcp(conflict, surface, answer)
        assert f"A: {conflict.a}: {SQLITE}" in question
        assert not reply.is_error

    binding = axiom.hook("SessionStart").context.partition("## Binding decisions\n")[2]
    assert binding.startswith(f"- {getattr(conflict, side)}: {winner}")
    assert loser not in binding
    assert [(each.winner, each.note) for each in axiom.conflicts(everything=True)] == [
        (getattr(conflict, side), "Because")
    ]
    assert [each["actor"] for each in axiom.audit("conflict.ruled")] == ["person"]


@pytest.mark.parametrize(("mode", "action"), [("auto", "cancel"), ("legacy", "decline"), ("auto", None)])
def test_a_cancel_a_decline_or_a_host_that_cannot_ask_is_no_answer(axiom, mode, action):
    axiom.add(SQLITE)
    conflict = axiom.add(CELERY).conflicts[0]
    reply, _ = ask_over_mcp(conflict, mode, action and types.ElicitResult(action=action))

    assert reply.is_error
    assert "No person answered" in reply.content[0].text
    assert axiom.conflicts() == [conflict]


@pytest.mark.parametrize(
    ("form", "state", "line"),
    [
        (
            {"choice": "B is an exception to A, within its paths", "paths": "a/** b/**"},
            "excepted",
            "[not in a/**, b/**]",
        ),
        ({"choice": "Amend B so that both hold", "title": "Ping from one process"}, "amended", "Ping from one process"),
    ],
)
def test_the_question_offers_an_exception_and_an_amendment(axiom, form, state, line):
    axiom.add(SQLITE)
    conflict = axiom.add(CELERY).conflicts[0]
    reply, _ = ask_over_mcp(conflict, "auto", types.ElicitResult(action="accept", content=form))

    assert f"is {state}" in reply.content[0].text
    assert line in axiom.briefing()
