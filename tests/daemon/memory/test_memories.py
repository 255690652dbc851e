import pytest

from axiom_client.protocol.memories import AddMemory, ChangeMemory, ListMemories, Note
from axiom_client.protocol.tools import QueryDecisions, Remember
from tests.support.sandbox import eventually, saved_id

WEBHOOKS = "Stripe webhooks need an idempotency key"
ON_TOPIC = "Why do the Stripe webhooks charge twice?"


def add(box, title, private=False, **fields):
    return box.call(AddMemory(Note(title=title, **fields), private))


def prompt(box, text, session="s1"):
    return box.hook("UserPromptSubmit", session, prompt=text).context


def test_each_tier_reaches_the_agent_in_its_own_way_and_only_once(axiom):
    add(axiom, "Staging database resets nightly", tier="core")
    add(axiom, WEBHOOKS)
    add(axiom, "Stripe webhooks were first built in a weekend", tier="search")
    add(axiom, "Keep migrations reversible", paths=("db/**",))

    briefing = axiom.hook("SessionStart").context
    assert "resets nightly" in briefing
    assert "Stripe" not in briefing
    assert (
        prompt(axiom, "Write me a haiku about autumn") == prompt(axiom, "When does the staging database reset?") == ""
    )
    injected = prompt(axiom, ON_TOPIC)
    assert WEBHOOKS in injected
    assert "weekend" not in injected
    assert prompt(axiom, ON_TOPIC) == ""
    edit = {"file_path": "db/0001.sql", "content": ""}
    assert ["reversible" in axiom.before("Write", edit).context for _ in range(2)] == [True, False]
    assert "weekend" in axiom.tool(QueryDecisions("stripe weekend")).text

    axiom.hook("SessionStart", source="compact")
    assert WEBHOOKS in prompt(axiom, ON_TOPIC)


def test_the_model_matches_a_prompt_that_shares_no_word(semantic):
    add(semantic, "Money is integer cents, never floats", body="A float subtotal left an invoice one cent off.")

    def is_recalled(sessions=iter(range(1000))):  # noqa: B008
        semantic.hook("SessionStart", session := f"s{next(sessions)}")
        return "integer cents" in prompt(semantic, "Billing amounts in dollars have decimal rounding errors", session)

    eventually(is_recalled)
    semantic.hook("SessionStart", "other")
    assert prompt(semantic, "What is the tallest mountain in Africa?", "other") == ""


def test_a_private_memory_follows_the_user_and_stays_out_of_the_repository(axiom):
    axiom.commit()
    axiom.tool(Remember(kind="feedback", title="Answer tersely", tier="core", private=True))
    assert axiom.git("status", "--porcelain") == ""

    (other := axiom.home / "other").mkdir()
    axiom.ctl("init", "--host", "claude", cwd=other)
    assert "Answer tersely" in axiom.hook("SessionStart", "s2", other).context


def test_a_reference_keeps_its_type_and_tags_and_saying_it_again_adds_nothing(axiom):
    fields = {"kind": "reference", "url": "https://example.com/T-7", "reference_type": "ticket", "tags": ("billing",)}
    first = saved_id(axiom.tool(Remember(title="Refund outage", **fields)))
    assert f"Already remembered as {first}" in axiom.tool(Remember(title="Refund outage", **fields)).text
    (stored,) = axiom.json("memory")
    assert {name: stored[name] for name in fields} == fields | {"tags": ["billing"]}


def test_an_old_memory_is_listed_for_review_ranks_lower_and_is_never_deleted(axiom):
    old = axiom.write(".axiom/memory/old.md", "---\nid: old\ntitle: Deploy\nlast_verified: 2020-01-01\n---\n")
    fresh = add(axiom, "Deploy from the release branch on Tuesdays")
    assert [each.id for each in axiom.call(ListMemories("deploy")).memories] == [fresh.id, "old"]
    assert [each["id"] for each in axiom.json("review")["due_memories"]] == ["old"]

    axiom.ctl("memory", "verify", "old")
    assert axiom.json("review")["due_memories"] == []
    axiom.ctl("memory", "retire", "old")
    assert "status: retired" in old.read_text()
    assert [each["id"] for each in axiom.json("memory")] == [fresh.id]


@pytest.mark.parametrize(("change", "left"), [("merge", 1), ("separate", 2)])
def test_look_alikes_are_offered_until_a_person_settles_them(axiom, change, left):
    first = add(axiom, WEBHOOKS, body="One.")
    second = add(axiom, "Stripe webhooks always need idempotency keys", body="Two.")
    assert len(axiom.json("review")["similar_memories"]) == 1

    kept = axiom.call(ChangeMemory(first.id, change, second.id))
    assert kept.body == ("One.\n\nTwo." if change == "merge" else "One.")
    assert (len(axiom.json("memory")), axiom.json("review")["similar_memories"]) == (left, [])


def test_a_broken_memory_file_is_named(axiom):
    axiom.write(".axiom/memory/bad.md", "---\ntitle: X\ntier: sometimes\n---\n")
    assert "memory/bad.md:3" in axiom.ctl("memory").stderr


def test_a_bad_status_is_answered_with_a_memorys_statuses_and_not_a_decisions(axiom):
    axiom.write(".axiom/memory/bad.md", "---\ntitle: X\nstatus: proposed\n---\n")
    assert "memory/bad.md:3: `status` must be active or retired" in axiom.ctl("memory").stderr


def test_an_absolute_path_in_a_memory_is_made_relative(axiom):
    assert axiom.json("memory", "add", "pattern", "Abs", "-p", axiom.project / "src/a.py")["paths"] == ["src/a.py"]


def test_only_a_person_brings_back_a_retired_memory_by_adding_it_again(axiom):
    axiom.ctl("memory", "retire", axiom.json("memory", "add", "pattern", "Cold cache")["id"])
    assert "retired by the user" in axiom.tool(Remember("pattern", "Cold cache")).text
    assert axiom.json("memory", "add", "pattern", "Cold cache")["status"] == "active"
