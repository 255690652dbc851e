import json

import pytest

from axiom_client.protocol.tools import TOOLS
from tests.support.mcp_client import session


def test_the_handshake_needs_no_daemon_and_the_schemas_are_small(box):
    tools = session(lambda client: client.list_tools()).tools
    assert [tool.name for tool in tools] == list(TOOLS)
    assert len(json.dumps([tool.model_dump(exclude_none=True, by_alias=True) for tool in tools])) <= 10_000
    schema = {tool.name: tool.input_schema for tool in tools}["add_decision"]
    assert schema["required"] == ["title"]
    assert schema["properties"]["title"]["type"] == "string"
    assert box.pid is None


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_bridge_outlives_a_daemon_restart(axiom, mode):
    async def script(client):
        await client.call_tool("add_decision", {"title": "Before", "confidence": None})
        axiom.ctl("stop")
        return await client.call_tool("get_project_context", {})

    assert "Before" in session(script, mode).content[0].text


BAD_CALLS = [
    ("add_decision", {"title": "  "}, "title is empty"),
    ("add_decision", {}, "Missing required field `title`"),
    ("add_decision", {"title": 3}, "`title` has the wrong type"),
    ("add_decision", {"title": "A", "type": "vibe"}, "must be architectural, technical, product or constraint"),
    ("add_decision", {"title": "A", "confidence": 80}, "from 0 to 1"),
    ("add_decision", {"title": "A", "reason": "x"}, "unknown field `reason`"),
    ("add_decision", {"title": "A", "rationale": "x" * 200_000}, "over the limit of 128 KB"),
    ("add_decision", {"title": "A", "supersedes": ["nope"]}, "no decision `nope`"),
    ("review_decision", {"id": "nope", "conflicts": []}, "no decision `nope`"),
    ("query_decisions", {"query": ""}, "query is empty"),
    ("get_project_context", {"path": "/etc"}, "not in an Axiom project"),
    ("nope", {}, "The tools are"),
]


def test_bad_calls_are_errors_that_name_the_cause_and_store_nothing(axiom):
    async def script(client):
        return [await client.call_tool(name, arguments) for name, arguments, _ in BAD_CALLS]

    for result, (_, _, cause) in zip(session(script), BAD_CALLS, strict=True):
        assert result.is_error
        assert cause in result.content[0].text
    assert axiom.statuses() == {}
