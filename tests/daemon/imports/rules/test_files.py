import random

import pytest

from axiom_daemon.imports import formats, sources
from axiom_daemon.imports.rulefiles import read_checkout
from axiom_daemon.rulefiles.passages import passages_in
from axiom_daemon.rulefiles.places import MAX_BYTES
from tests.daemon.imports.rules.test_derived_checks import DOUBTFUL_RULES, PLAIN_RULES
from tests.daemon.imports.rules.test_statements import NO_RULES, TITLES
from tests.support.rule_files import proposed, write_files

CURLY = "## Don’t\n- Log tokens — they leak\n\nDon’t use `git stash`.\n"


def imported(root, path):
    batch = sources.read(str(root), [str(path)], lambda _: None)
    return {origin: [proposal for proposal, _ in found] for origin, found in batch.proposals.items()}


def test_each_of_a_checkouts_rule_files_has_an_entry(tmp_path):
    write_files(
        tmp_path, {"CLAUDE.md": "@AI-AGENTS.md", "AI-AGENTS.md": "Never squash.", "adr/0001-a.md": "Never rebase."}
    )
    batch = read_checkout(str(tmp_path))
    assert {origin: len(found) for origin, found in batch.proposals.items()} == {"CLAUDE.md": 0, "AI-AGENTS.md": 1}
    assert not batch.decisions


def test_a_named_file_is_read_with_what_it_brings_in(tmp_path):
    write_files(tmp_path, {"CLAUDE.md": "@docs/go.md", "docs/go.md": "Never panic.", "GEMINI.md": "Never squash."})
    assert list(imported(tmp_path, tmp_path / "CLAUDE.md")) == ["CLAUDE.md", "docs/go.md"]
    assert list(imported(tmp_path, tmp_path / "docs/go.md")) == ["docs/go.md"]


def test_a_file_outside_the_checkout_is_not_linked_to(tmp_path):
    root = write_files(tmp_path / "project", {"a.txt": ""})
    other = write_files(tmp_path / "other", {"CLAUDE.md": "@go.md", "go.md": "Never panic."})
    (proposal,) = imported(root, other / "CLAUDE.md")["other/go.md"]
    assert proposal.draft.stated_in is None


@pytest.mark.parametrize(
    "name, text, source_format",
    [
        ("AI-AGENTS.md", "Lint it.", formats.RULE_FILE),
        ("team.md", "Never squash. Never rebase. Always lint.", formats.RULE_FILE),
        ("style-rules.md", "# Tabs\n## Status\nAccepted\n## Decision\nNever use spaces.", formats.ADRS),
        ("0002-rules.md", "Never squash. Never rebase. Always lint.", formats.ADRS),
    ],
)
def test_a_named_document_is_a_rule_file_if_it_is_plainly_no_adr(tmp_path, name, text, source_format):
    write_files(tmp_path, {name: text})
    assert [source.format for source in formats.sources_at(str(tmp_path / name), str(tmp_path))] == [source_format]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path, encoding):
    def read(content):
        drafts = [(each.draft, len(each.checks)) for each in proposed(tmp_path, {"AGENTS.md": content})]
        return [(draft.title.replace("—", "-"), draft.origin, checks) for draft, checks in drafts]

    assert read(CURLY.replace("\n", "\r\n").encode(encoding)) == read(CURLY)


@pytest.mark.parametrize(
    "text, problem",
    [("x" * (MAX_BYTES + 1), "over the limit"), ("<<<<<<< a\nNever squash.\n=======\n>>>>>>> b\n", "merge conflict")],
    ids=["large", "conflict"],
)
def test_a_file_that_cannot_be_read_is_reported(tmp_path, text, problem):
    batch = read_checkout(str(write_files(tmp_path, {"AGENTS.md": text})))
    assert problem in batch.unreadable[0].message
    assert not batch.proposals


def test_any_jumble_is_read_and_each_proposal_links_to_one_of_its_passages(tmp_path):
    samples = [*NO_RULES, *DOUBTFUL_RULES, *(case[0] for case in TITLES + PLAIN_RULES)]
    noise = [
        "\n",
        "\n\n",
        "\n  ",
        "`",
        "**",
        "|",
        ":",
        "(",
        ")",
        "❌",
        "<!--",
        "```",
        "#",
        "- ",
        ".",
        "[",
        "{",
        "\\",
        " — ",
    ]
    chance = random.Random(1)
    for _ in range(60):
        text = "\n".join(chance.sample(samples, 6))
        for _ in range(8):
            start = chance.randrange(len(text) + 1)
            text = text[:start] + chance.choice(noise) + text[start + chance.choice((0, 0, 5, 20)) :]
        passages = {(passage.text, passage.lead_in) for passage in passages_in(text)}
        for proposal in proposed(tmp_path, text):
            assert proposal.draft.title, text
            assert (proposal.draft.stated_in.text, proposal.draft.stated_in.under) in passages, text
