import pytest

from axiom_client.protocol.decision_requests import Check, Resolve
from axiom_client.protocol.tools import AddDecision, Contradiction, QueryDecisions, ReviewDecision
from axiom_daemon.secrets import redact
from axiom_daemon.secrets.keys import find_keys
from tests.support.keys import KEYS, PRIVATE_KEY, URL_WITH_PASSWORD, noise
from tests.support.sandbox import eventually, saved_id


@pytest.mark.parametrize("kind", KEYS)
def test_each_key_is_named_and_redacted(kind):
    text = f'ключ = "{KEYS[kind]}";'
    assert [(found.kind, found.is_placeholder) for found in find_keys(text)] == [(kind, False)]
    assert redact(text) == 'ключ = "[redacted]";'


def test_private_keys_and_url_passwords_lose_only_the_secret():
    assert redact(URL_WITH_PASSWORD) == "postgres://shop:[redacted]@db.shop.io:5432/shop"
    for text in (PRIVATE_KEY, PRIVATE_KEY.replace("\n", "\\n")):
        assert noise(69) not in redact(text)
        assert noise(11) not in redact(text)
        assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "postgres://user:${PASSWORD}@db.shop.io/x",
        "postgres://user:password@localhost/x",
        "http://localhost:8080/@scope/pkg",
        "git@github.com:acme/shop.git",
        "scikit-learn, sk-learn and task-0123456789abcdef0123456789abcdef",
        "a key starts with -----BEGIN PRIVATE KEY----- and ends likewise",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_a_key_in_any_field_or_payload_reaches_no_file_database_log_or_reply(semantic):
    key = KEYS["Anthropic key"]
    first = semantic.add(f"Call the API with {key}", origin=key)
    fields = {"rationale": key, "alternatives": (key,), "constraints": (key,), "paths": (key,)}
    replies = [semantic.tool(AddDecision(f"Second {key}", **fields), tool_input={"title": key})]
    replies.append(semantic.tool(ReviewDecision(saved_id(replies[0]), (Contradiction(first.id, f"see {key}"),))))
    replies.append(semantic.tool(QueryDecisions(key)))
    replies.append(semantic.call(Resolve(semantic.conflicts()[0].id, "dismiss", note=key)))
    replies.append(semantic.ctl("show", key, expect=1).stderr.lower())
    by_hand = semantic.write(".axiom/decisions/by-hand.md", f"---\ntitle: By hand {key}\n---\n")
    eventually(lambda: "By hand [redacted]" in semantic.titles())
    semantic.call(Check())
    semantic.ctl("stop")

    assert "redacted" in replies[0].text
    fragment = key[20:44]
    assert fragment.lower() not in str(replies).lower()
    files = [path for path in semantic.home.rglob("*") if path.is_file() and path != by_hand]
    assert [
        path
        for path in files
        if fragment.lower() in str(path) or fragment.lower().encode() in path.read_bytes().lower()
    ] == []
