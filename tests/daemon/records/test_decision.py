import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from axiom_client.protocol.decisions import Decision
from axiom_client.protocol.loose import FieldError
from axiom_daemon.records import decision, frontmatter
from axiom_daemon.records.reading import Unreadable, read_text

CLEAN = """---
id: abc123
title: Хранить данные в SQLite 数据库
enforcement: required
alternatives:
- 'PostgreSQL: a server to run'
paths:
- app/**
created: 2026-03-04
---

One file.

Easy backups.
"""


def read(tmp_path, content):
    path = tmp_path / "record.md"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return decision.parse("decisions/record.md", read_text(str(tmp_path), str(path)))


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        "\n\n" + CLEAN + "\n\n",
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("title: ", "title:\xa0"),
        CLEAN.replace("title:", "Title:").replace("required", "Required").replace("abc123", "ABC123"),
        CLEAN.replace("'", ""),
        CLEAN.replace("paths:\n- app/**", "paths: ./app/**"),
        CLEAN.replace("2026-03-04", "2026/3/4"),
        CLEAN.replace("2026-03-04", "2026-03-04 01:00:00+01:00"),
        CLEAN.replace("created:", "confidence:\nsupersedes: null\ntags: [db]\ncreated:"),
    ],
)
def test_a_record_reads_the_same_however_it_was_saved(tmp_path, variant):
    found = read(tmp_path, variant)
    assert found == read(tmp_path, CLEAN)
    assert found.alternatives == ("PostgreSQL: a server to run",)


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("", 1, "empty"),
        ("# Just prose", 1, "must open with"),
        (CLEAN[:60], 4, "cut short"),
        (CLEAN.replace("One file.", "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> other"), 12, "Finish the merge"),
        (CLEAN.replace("required", "mandatory"), 4, "must be required, advisory or informational"),
        (CLEAN.replace("enforcement", "enforcment"), 4, "Did you mean `enforcement`"),
        (CLEAN.replace("id: abc123", "title: Another"), 3, "given twice"),
        (CLEAN.replace("app/**", "**/*.py"), 8, "starts with `*`"),
        (CLEAN.replace("app/**", "../up"), 7, "leaves the project"),
        (CLEAN.replace("2026-03-04", "04/03/2026"), 9, "must be a date such as"),
        ("---\nid: x\n---\n", 1, "title"),
        ("---\ntitle:\n---\n", 2, "title is empty"),
        ("---\ntitle: [a, b]\n---\n", 2, "wrong type"),
        ("---\ntitle: a\nx: " + "[" * 100_000 + "\n---\n", 3, "nest"),
        (CLEAN.encode("utf-16"), 1, "Save the file as UTF-8"),
        (CLEAN + "x" * 300_000, None, "over the limit of 256 KB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_record_is_refused_with_its_line_and_cause(tmp_path, content, line, cause):
    with pytest.raises(Unreadable) as raised:
        read(tmp_path, content)
    assert cause in str(raised.value)
    assert raised.value.line == line


@pytest.mark.parametrize("title", ["No", "1e5", "2026-01-01", "C# 12", "true"])
def test_a_title_that_yaml_would_convert_stays_text(tmp_path, title):
    assert read(tmp_path, f"---\ntitle: {title}\n---\n").title == title


def test_markers_in_a_code_block_are_not_an_unfinished_merge(tmp_path):
    assert "<<<<<<<" in read(tmp_path, CLEAN + "```\n<<<<<<< a\n=======\n>>>>>>> b\n```\n").rationale


texts = st.text() | st.sampled_from(["---", "a\n---\nb", "null", "~", "- x: y", "*a", "# c", "\x85", "'\"", "{a}"])


@given(title=texts, rationale=texts, items=st.lists(texts, max_size=3), confidence=st.none() | st.floats(0, 1))
def test_any_decision_survives_the_round_trip(title, rationale, items, confidence):
    assume(title.split())
    fields = {"rationale": rationale, "alternatives": tuple(items), "confidence": confidence}
    original = decision.tidy(Decision(id="abc", title=title, **fields))
    assert decision.parse("decisions/a.md", decision.render(original)) == original


@given(st.text(alphabet="-:[]{}*&!|>'\"# \n\tabtitle"))
def test_any_front_matter_is_read_or_refused(text):
    try:
        assert decision.parse("decisions/a.md", f"---\n{text}\n---\n").title
    except Unreadable as error:
        assert error.line


def test_a_status_is_changed_without_touching_other_lines():
    text = "---\n# mine\ntitle: A\nStatus:  active\nowner: me\n---\nstatus: in the prose\n"
    assert frontmatter.with_field(text, "status", "rejected") == text.replace("Status:  active", "status: rejected")


def test_a_long_title_is_refused():
    with pytest.raises(FieldError, match="Move detail to the rationale"):
        decision.tidy(Decision(id="a", title="x" * 1001))
