import json
import tracemalloc

import pytest

from axiom_client.protocol.adoption import DecideAll
from axiom_client.protocol.memories import AddMemory, Note
from axiom_daemon.capture import cues
from axiom_daemon.hosts import transcripts
from tests.support.sandbox import eventually

CORRECTION = "Never store money as floats."


def row(text, role="user", **flags):
    return json.dumps({"type": role, "message": {"role": role, "content": text}, **flags}) + "\n"


def audited(box, *rows, session="s1"):
    """The proposals from a transcript. Its last line is one that is sure to be found, which shows that the audit ended."""
    marker = f"Always sign off as {session}."
    (path := box.home / f"{session}.jsonl").write_text("".join(rows) + row(marker))
    for event in ("SessionStart", "SessionEnd"):
        box.hook(event, session, transcript_path=str(path))
    eventually(lambda: marker in box.ctl("review").stdout)
    return [each for each in box.json("review")["captured"] if "sign off" not in each["quote"]]


@pytest.mark.parametrize(
    ("typed", "kinds"),
    [
        (CORRECTION, ["feedback"]),
        ("No, use pnpm instead of npm here.", ["feedback"]),
        ("Looks good. Let\u2019s go with Postgres for the ledger.", ["decision"]),
        ("Should we always retry on a 500?", []),
        ("Never mind, that was my mistake.", []),
        ("Don't use the cache for now.", []),
        ("It prints this:\n```\nNever call this twice in a row\n```", []),
        (f"<system-reminder>\n{CORRECTION}\n</system-reminder>", []),
        (f"Stop hook feedback:\n{CORRECTION}", []),
    ],
)
def test_cues(typed, kinds):
    assert [kind for kind, _ in cues.statements(cues.typed_by_person(typed))] == kinds


def test_two_shared_words_do_not_make_a_statement_recorded():
    assert not cues.is_recorded("Always sign release tags.", ["Legal must sign before a release"])
    assert cues.is_recorded("Always sign release tags.", ["Release tags are signed"])


def test_a_finding_waits_with_its_quote_and_binds_only_once_approved(axiom):
    (proposal,) = audited(axiom, "not json\n", row(f"Fix the totals. {CORRECTION}"))
    assert (proposal["quote"], axiom.json("memory")) == (CORRECTION, [])

    axiom.call(DecideAll(True, (proposal["id"],)))
    assert [(each["kind"], each["title"]) for each in axiom.json("memory")] == [("feedback", CORRECTION[:-1])]
    assert audited(axiom, row(CORRECTION), session="s2") == []


def test_only_the_person_counts(axiom):
    others = [row(CORRECTION, **{flag: True}) for flag in ("isSidechain", "isMeta", "isCompactSummary")]
    result = row([{"type": "tool_result", "content": CORRECTION}])
    assert audited(axiom, *others, result, row(CORRECTION, "assistant")) == []


def test_the_briefing_fed_back_fifty_times_proposes_nothing(axiom):
    axiom.add("Never call the payment API from a view", rationale="We decided on a queue. Always enqueue.")
    axiom.call(AddMemory(Note(title="Always squash before merging", tier="core")))
    axiom.write(".axiom/soul/conventions.md", "Never use mutable defaults.\n")
    axiom.hook("UserPromptSubmit", "earlier", prompt="Refactor the exporter module.")
    axiom.hook("Stop", "earlier", last_assistant_message="From now on the exporter streams.")
    briefings = []
    for number in range(50):
        briefings.append(axiom.hook("SessionStart", f"f{number}").context)
        axiom.hook("UserPromptSubmit", f"f{number}", prompt=briefings[-1])
        axiom.hook("SessionEnd", f"f{number}")

    assert "Never use mutable defaults." in briefings[-1]
    assert audited(axiom, *map(row, briefings)) == []


def test_a_100_mb_transcript_is_read_in_bounded_memory(tmp_path):
    with (path := tmp_path / "long.jsonl").open("w") as file:
        file.write(row([{"type": "image", "data": "A" * 50_000_000}]))
        file.writelines(row("words " * 10_000, "assistant") for _ in range(850))
        file.write(row(CORRECTION))
    tracemalloc.start()
    typed = [turn.text for turn in transcripts.turns(str(path)) if turn.is_user]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert path.stat().st_size > 100_000_000
    assert typed == [CORRECTION]
    assert peak < 5_000_000
    path.unlink()


def test_cursors_rows_have_a_role_and_wrap_what_was_typed(tmp_path):
    typed = f"<timestamp>Monday</timestamp>\n<user_query>\n{CORRECTION}\n</user_query>"
    rows = [
        {"role": "user", "message": {"content": [{"type": "text", "text": typed}]}},
        {"role": "assistant", "message": {"content": [{"type": "text", "text": "Done."}, {"type": "tool_use"}]}},
        {"type": "turn_ended", "status": "success"},
    ]
    (path := tmp_path / "session.jsonl").write_text("".join(json.dumps(each) + "\n" for each in rows))
    assert [turn[:2] for turn in transcripts.turns(str(path))] == [(True, CORRECTION), (False, "Done.")]
