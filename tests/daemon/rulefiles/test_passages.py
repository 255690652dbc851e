import pytest

from axiom_daemon.rulefiles.passages import Passage, passages_in, words_of

CLEAN = """\
# Tidepool

The poller reads buoys. Keep each reading in the Reading Store, and
don't round `depth_m` (e.g. to metres).

## Storage

Never:

- Commit secrets
- Edit `gen/**` by hand. Run `make gen` instead.

| Task | Command |
|------|---------|
| Lint | `make lint` |
"""


def wordings(text):
    return {(words_of(passage.text), words_of(passage.lead_in)) for passage in passages_in(text)}


def test_every_sentence_and_row_is_a_passage_on_the_line_where_it_starts():
    assert passages_in(CLEAN) == [
        Passage(3, "The poller reads buoys."),
        Passage(3, "Keep each reading in the Reading Store, and don't round `depth_m` (e.g. to metres)."),
        Passage(8, "Never:"),
        Passage(10, "Commit secrets", "Never:"),
        Passage(11, "Edit `gen/**` by hand.", "Never:"),
        Passage(11, "Run `make gen` instead."),
        Passage(15, "Lint | `make lint`"),
    ]


@pytest.mark.parametrize(
    "old, new",
    [
        ("\n", "\r\n"),
        ("# Tidepool", "\ufeff# Tidepool"),
        ("# Tidepool", "---\nglobs: '*'\n---\n# Tidepool"),
        ("## Storage", "## Where things are kept"),
        ("\n- ", "\n* "),
        ("\n- ", "\n1. "),
        ("\n- ", "\n• "),
        ("\n- ", "\n- [ ] "),
        ("\n- ", "\n  -   "),
        ("Never:\n\n", "**NEVER**:\n"),
        ("Commit secrets", "**Commit** _secrets_."),
        ("Commit secrets", "Commit [secrets](docs/secrets.md)"),
        ("Commit secrets", "Commit ~~keys~~ secrets <!-- or tokens -->"),
        ("and\ndon't", "and don’t"),
        ("don't", "don\ufffdt"),
        ("Reading Store", "Reading\nStore"),
        ("The poller", "> The poller"),
        ("| Lint | `make lint` |", "Lint|`make lint`"),
        ("## Storage", "<!-- axiom:begin -->\n- Never ask twice.\n<!-- axiom:end -->\n## Storage"),
    ],
)
def test_layout_does_not_change_a_passage(old, new):
    assert old in CLEAN
    assert wordings(CLEAN.replace(old, new)) == wordings(CLEAN)


@pytest.mark.parametrize(
    "text, lead_in",
    [
        ("## DON'T\n- Use tabs", "DON'T"),
        ("### Ask first\n- Use tabs", "Ask first"),
        ("Privacy matters. Agents MUST:\n- Use tabs", "Agents MUST:"),
        ("- Do not:\n  - Use tabs", "Do not:"),
        ("Never:\nUse tabs", "Never:"),
        ("## Forbidden\n### Style\n- Use tabs", "Forbidden"),
        ("- ❌ Use tabs", "❌"),
        ("## Don't\n- ✅ Use tabs", "✅"),
        ("## Style\n- Use tabs", ""),
        ("## Do's and Don'ts\n- Use tabs", ""),
        ("## Avoid noisy diffs\n- Use tabs", ""),
        ("Never mix indents:\n- Use tabs", ""),
        ("## Never\n- Use spaces\n\nInstead:\n- Use tabs", ""),
        ("## Never\n- Use spaces\n  - Use tabs", ""),
        ("## Never\n- Use spaces\n## Style\n- Use tabs", ""),
    ],
)
def test_only_what_sets_the_sense_is_a_lead_in(text, lead_in):
    assert passages_in(text)[-1][1:] == ("Use tabs", lead_in)


def test_turning_a_mark_round_changes_a_passage():
    assert wordings("- ❌ Use tabs") != wordings("- ✅ Use tabs")


def test_a_file_with_a_rule_to_a_line_needs_no_full_stops():
    assert [passage.line for passage in passages_in("Use tabs\nNever log tokens\nPrefer small files")] == [1, 2, 3]


def test_code_gives_only_the_comments_that_state_a_rule():
    text = "```sh\n# Build it\nmake  # Never build as root\n```\n\nKeep `<!--` escaped. Keep `-->` too."
    assert [passage.text for passage in passages_in(text)] == [
        "Never build as root",
        "Keep `<!--` escaped.",
        "Keep `-->` too.",
    ]


@pytest.mark.parametrize("heading", ["API (deprecated)", "1.0 (deprecated)", "旧版 (deprecated)", "(deprecated)"])
def test_a_heading_may_have_its_only_english_words_in_brackets(heading):
    assert passages_in(f"## {heading}\n\n- Call the poller\n") == [Passage(3, "Call the poller", heading)]
