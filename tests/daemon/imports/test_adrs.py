import os
import signal
import subprocess

import pytest
from msgspec.structs import replace

from axiom_client.protocol.exchange import Import
from axiom_daemon.imports import sources
from axiom_daemon.imports.dates import read_date
from tests.support.sandbox import eventually
from tests.support.terminal import on_terminal

NYGARD = (
    "# 7. {title}\n\nDate: 2021-03-14\n\n## Status\n\n{status}\n\n## Context\n\nHard.\n\n## Decision\n\n{decision}\n"
)
MADR = """---
status: accepted
date: 2021-03-14
decision-makers: [Platform team]
---
# Date library

## Considered Options

* moment
* date-fns
* Luxon

## Decision Outcome

Chosen option: "date-fns", because it tree-shakes.

## Pros and Cons of the Options

### moment

```markdown
status: rejected
```

* Good, because everyone knows it
* Bad, because it is mutable
"""


def nygard(status="Accepted", title="Use date-fns", decision="We will use it."):
    return NYGARD.format(status=status, title=title, decision=decision)


def batch_of(box, files):
    for name, text in files.items():
        box.write(f"docs/adr/{name}", "").write_bytes(text.encode())
    return sources.read(str(box.project), [str(box.project / "docs/adr")], lambda _: None)


def decisions(box, files):
    return {os.path.basename(each.origin): each for each, _ in batch_of(box, files).decisions.values()}


@pytest.mark.parametrize(
    ("written", "status"),
    [
        *(
            (each, "active")
            for each in (
                "Accepted",
                "✅ **APPROVED** (2021-03-14).",
                "2021-03-14: Decided",
                "Partly superseded by ADR 9",
            )
        ),
        *(
            (each, "active")
            for each in ("Proposed 2020-01-01\n\nAccepted 2020-02-01", "Accepted. May be superseded by a later ADR.")
        ),
        *(
            (each, "active")
            for each in ("- [x] Accepted\n- [ ] Rejected", ":white_check_mark: Accepted", "This ADR is accepted.")
        ),
        ("Accepted\n\nAmends [4. Colour superseded records](0004-colour-superseded-records.md)", "active"),
        *(
            (each, "proposed")
            for each in ("Pending review", "on hold", "Draft, implemented", "Not yet accepted", "Marinating", "")
        ),
        ("{proposed | rejected | accepted}", "proposed"),
        ("![status](https://img.example/badge/status-proposed-orange)", "proposed"),
        *((each, "rejected") for each in ("❌ Rejected.", "Not accepted", "Withdrawn on 3 May 2021")),
        *(
            (each, "superseded")
            for each in ("Superceded by #12", "~~Accepted~~ Superseded", "Accepted, superseded by ADR-9")
        ),
        ("Accepted\n\nSuperseded by [a later one](https://example.com/issues/7)", "superseded"),
        *((each, "retired") for each in ("Deprecated", "Accepted\nReverted 2022-01-01", "No longer relevant")),
        *((each, "retired") for each in ("Accepted, then reverted", "Accepted but later reverted")),
        ("Accepted but deprecated APIs remain", "active"),
    ],
)
def test_status_words(box, written, status):
    batch = batch_of(box, {"0007-dates.md": nygard(written)})
    assert [each.status for each, _ in batch.decisions.values()] == [status]
    assert any("taken as proposed" in each.message and each.line for each in batch.warnings) == (
        written[:1] in ("M", "{", "")
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("0007-a.md", "# ADR-007: Use X\n\n* Status: rejected\n* Date: 14 March 2021\n\nText."),
        ("0007-a.md", "# ADR 7 - Use X\n\n**Status**: Rejected\n**Date:** March 14th, 2021\n---\n## Context\nText."),
        ("0007-a.md", "Use X\n=====\nStatus: REJECTED\nDate: 14.03.2021\n"),
        ("0007-a.md", "# Use X\n\n| Status | Rejected |\n|--|--|\n| Date | 2021/3/14 |\n| Superseded by | N/A |\n"),
        ("0007-a.md", "# Use X\n\n| Date | Status | Owner |\n|--|--|--|\n| 03/14/2021 | Rejected | |\n"),
        ("20210314-a.md", "# Use X\n\n## Decision\n\nDo it.\n\n## Status\n\nRejected\n"),
        ("0007-a.md", "# [REJECTED] Use X\n\n2021-03-14\n"),
        ("rejected/0007-a.md", "---\ntitle: 'ADR007: Use X'\ndate: 2021-03-14\n---\n## Decision\nDo it."),
        ("0007-a/README.md", "# Use X\n## Status: Rejected (2021-03-14)\n"),
        (
            "0007-a.rst",
            "##########\n0007 Use X\n##########\n\nStatus\n******\n\n**Rejected** *2021-03-14*\n\nContext\n*******\n\nText.",
        ),
        ("0007-a.md", "# Use X\n\nDate: 2021-03-14 | Status: Rejected\n"),
        ("0007-a.md", "# Use X\n\n**Ticket:** T-1 · **Status:** Rejected, **Date:** 14 March 2021\n"),
        ("0007-a.md", "# Use X\n\nAuthor: Bo Date: 2021-03-14 Status: Rejected\n"),
        ("0007-a.md", "# Use X\n\n![Rejected](https://img.example/badge/status-rejected-red)\n\nDate: 2021-03-14\n"),
        ("0007-a.md", "# Use X\n\n![status](https://img.example/badge/status-rejected-red)\n\nDate: 2021-03-14\n"),
        ("0007-a.rst", "7. Use X\n========\n\n:Status: Rejected\n:Date: 2021-03-14\n"),
        ("0007-a.adoc", "= Use X\n\nDate: 2021-03-14\n\n== Status\n\nRejected\n"),
    ],
)
def test_layouts(box, name, text):
    (found,) = decisions(box, {name: text}).values()
    assert (found.title, found.status, found.created[:10]) == ("Use X", "rejected", "2021-03-14")


@pytest.mark.parametrize(
    ("old", "new", "is_linked"),
    [
        ("Superseded by [2. New](0002-new.md)", "Accepted", True),
        ("Accepted", "Accepted\n\nSupersedes ADR 1", True),
        ("Superseded by [ADR 3](https://example.com/org/repo/blob/main/docs/adr/0003-new.md#status)", "Accepted", True),
        ("Superseded by:\n\n- `new <0002-new.rst>`_", "Accepted", True),
        ("Accepted", "Accepted\n\nSupersedes [#1](https://example.com/org/repo/issues/1)", False),
        ("Accepted", "Accepted. Supersedes [1](0001-old.md), builds on [3](0003-other.md)", True),
        ("Accepted", "Supersedes ADR 1. Depends on ADR 3.", True),
        ("Accepted", "Supersedes ADR 1 and leaves ADR 3 as it is", True),
        ("Accepted", "Supersedes [platform ADR 1](https://example.com/org/platform/adr/0001-queues.md)", False),
        ("Partially superseded by [2](0002-new.md)", "Accepted\n\nSupersedes [1](0001-old.md)", False),
    ],
)
def test_supersession_by_either_side_and_by_name_before_number(box, old, new, is_linked):
    found = decisions(box, {"0001-old.md": nygard(old), "0002-new.md": nygard(new), "0003-other.md": nygard()})
    assert [each.status for each in found.values()] == ["superseded" if is_linked else "active", "active", "active"]
    assert [each.supersedes for each in found.values()] == [(), (found["0001-old.md"].id,) * is_linked, ()]


def test_options_carry_over_without_the_chosen_one(box):
    unclear = "# Dates\n## Options\n* moment\n* Luxon\n## Decision\nThe second.\n"
    prose = nygard(
        decision="We will use Luxon instead of moment. We will not use dayjs. We will not use Redis for dates."
    )
    found = decisions(box, {"1.md": MADR, "2.md": unclear, "3.md": prose})
    assert (found["1.md"].alternatives, found["1.md"].author) == (("moment: it is mutable", "Luxon"), "Platform team")
    assert found["1.md"].rationale.startswith('Chosen option: "date-fns"')
    assert found["2.md"].alternatives == ()
    assert (found["3.md"].alternatives, found["3.md"].constraints) == (("moment",), ("Do not use dayjs",))


def test_a_record_supersedes_all_that_it_lists(box):
    new = nygard("Supersedes [1](0001-a.md), and the [second](0002-b.md)")
    found = decisions(box, dict.fromkeys(("0001-a.md", "0002-b.md"), nygard()) | {"0004-d.md": new})
    assert [each.status for each in found.values()] == ["superseded", "superseded", "active"]


@pytest.mark.parametrize(
    ("options", "outcome", "rejected"),
    [
        (("Redis", "In-process cache"), "Redis was rejected. We keep things in memory.", ()),
        (("Redis", "In-process cache"), "Redis is too costly; we use an in-process cache.", ("Redis",)),
        (("Monorepo", "Multiple repositories"), 'Chosen option: "No monorepo"', ()),
        (("Monorepo", "No monorepo"), 'Chosen option: "No monorepo"', ("Monorepo",)),
    ],
)
def test_an_option_that_is_named_to_turn_it_down_is_not_taken_for_the_chosen_one(box, options, outcome, rejected):
    text = "# A choice\n## Considered Options\n* {}\n* {}\n## Decision Outcome\n{}\n".format(*options, outcome)
    assert decisions(box, {"1.md": text})["1.md"].alternatives == rejected


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n\n" + text.replace("\n\n", "\n \n\n\n") + "\n\n",
        lambda text: (
            text.replace("status: accepted", "Status: ACCEPTED")
            .replace("Accepted", "accepted")
            .replace("Status\n", "STATUS\n")
        ),
        lambda text: text.replace("2021-03-14", "14 Mar 2021"),
        lambda text: text.replace("# ", "#\xa0"),
    ],
)
def test_however_a_file_is_saved_it_gives_the_same(box, save):
    files = {"0001-a.md": MADR, "0002-b.md": nygard()}
    clean, saved = (decisions(box, {name: each(text) for name, text in files.items()}) for each in (str, save))
    assert [replace(each, stated_in=None) for each in saved.values()] == [
        replace(each, stated_in=None) for each in clean.values()
    ]


def test_an_ambiguous_date_is_not_guessed():
    with pytest.raises(ValueError, match="could be 2021-03-04 or 2021-04-03"):
        read_date("03/04/2021")


def test_what_is_no_record_or_cannot_be_read_is_named(box):
    box.write("docs/adr/0004-latin.md", "").write_bytes(b"# A\n\xe9")
    (box.project / "docs/adr/0005-link.md").symlink_to(box.home / ".gitconfig")
    pages = dict.fromkeys(("README.md", "adr-template.md", "0000-template.md", "0003-use-templates.md"), nygard())
    batch = batch_of(box, pages | {"notes.md": "# Notes\nText."})
    assert [each.origin for each, _ in batch.decisions.values()] == ["docs/adr/0003-use-templates.md"]
    assert len(batch.skipped) == 4
    assert [(each.path, each.line) for each in batch.unreadable] == [
        ("docs/adr/0004-latin.md", 2),
        ("docs/adr/0005-link.md", None),
    ]


def changes(box, **options):
    return {each.title: each.change for each in box.call(Import(("docs",), **options)).taken}


def test_importing_again_takes_what_changed_there_and_keeps_what_changed_here(axiom):
    paths = [
        axiom.write(f"docs/adr/000{number}-x.md", nygard(title=title)) for number, title in enumerate("ABC", start=1)
    ]
    assert (changes(axiom, dry_run=True), axiom.titles()) == (dict.fromkeys("ABC", "added"), [])
    changes(axiom)
    axiom.ctl("retire", next(each["id"] for each in axiom.json("decisions") if each["title"] == "A"))
    (file,) = axiom.project.glob(".axiom/decisions/b-*")
    file.write_text(file.read_text().replace("advisory", "required"))
    paths[1].write_text(nygard(title="B2"))
    paths[2].write_text(nygard("Deprecated", title="C"))
    assert changes(axiom) == {"A": "unchanged", "B2": "updated", "C": "updated"}
    (axiom.project / "docs/adr").rename(axiom.project / "docs/decisions")
    changes(axiom)
    assert axiom.statuses() == {"A": "retired", "B2": "active", "C": "retired"}
    assert [(each["enforcement"], each["origin"]) for each in axiom.json("decisions")] == [
        ("required", "docs/decisions/0002-x.md")
    ]


def test_importing_again_keeps_other_tools_fields_and_never_overwrites_a_file_in_mid_edit(axiom):
    source = axiom.write("docs/adr/0001-x.md", nygard())
    changes(axiom)
    (file,) = axiom.project.glob(".axiom/decisions/*")
    file.write_text(file.read_text().replace("status:", "owner: platform\nstatus:"))
    source.write_text(nygard("Deprecated"))
    assert (changes(axiom), "owner: platform" in file.read_text()) == ({"Use date-fns": "updated"}, True)
    file.write_text(typo := file.read_text().replace("owner: ", "owner: [") + "\nA new paragraph.\n")
    source.write_text(nygard())
    result = axiom.ctl("import", "docs", expect=1)
    assert ("must be mended first" in result.stdout + result.stderr, file.read_text()) == (True, typo)


def test_git_supplies_a_missing_date_and_author(axiom):
    axiom.write("docs/adr/0001-x.md", "# X\n## Decision\nDo it.\n")
    axiom.git("add", "docs")
    axiom.git("commit", "--message", "Add", "--date", "2019-05-06T07:08:09Z")
    changes(axiom)
    assert [(each["author"], each["created"][:10]) for each in axiom.json("decisions")] == [("Tester", "2019-05-06")]


def test_an_import_whose_daemon_is_killed_finishes_when_run_again(axiom):
    for number in range(600):
        axiom.write(f"docs/adr/{number:04}-x.md", nygard(title=f"Keep thing{number}"))
    with subprocess.Popen(["axiomctl", "import", "docs"], stderr=subprocess.DEVNULL) as first:
        eventually(lambda: any(axiom.project.glob(".axiom/decisions/*.md")))
        os.kill(axiom.pid, signal.SIGKILL)
    assert first.returncode == 1
    shown = on_terminal("axiomctl", "import", "docs")
    assert all(each in shown for each in ("━", " added", " unchanged"))
    assert sorted(axiom.titles()) == sorted(f"Keep thing{number}" for number in range(600))


def test_init_finds_the_sources_and_shows_where_they_disagree(repo):
    repo.write("docs/adr/0007-dates.md", MADR)
    repo.write("docs/adr/0008-db.md", nygard(title="Use PostgreSQL as the database"))
    repo.write("CLAUDE.md", "- Use MySQL as the database.\n")
    repo.write("tests/fixtures/adr/0001-x.md", nygard())
    for name in "ab":
        repo.write(f"src/{name}.js", 'import moment from "moment"\n')
    offered = repo.ctl("init").stdout
    assert ("docs/adr  (ADRs)" in offered, "CLAUDE.md" in offered, "fixtures" in offered, repo.titles()) == (
        True,
        True,
        False,
        [],
    )
    said = repo.ctl("init", "--import").stdout
    assert "docs/adr/0007-dates.md (“Date library”) rejects moment; it is in 2 files" in said
    assert "(CLAUDE.md:1) against “Use PostgreSQL as the database”" in said
    assert [repo.bash(f"axiomctl import docs {flag}").verdict for flag in ("", "--dry-run")] == ["deny", "pass"]


@pytest.mark.parametrize(
    ("written", "title", "status"),
    [
        ("Drop the legacy API (deprecated 2022)", None, "active"),
        ("Use JSON Schema (draft 7)", None, "active"),
        ("Validate with JSON Schema (Draft 2020-12)", None, "active"),
        ("Use moment (deprecated 2022)", "Use moment", "retired"),
        ("Drop the legacy API (DEPRECATED)", "Drop the legacy API", "retired"),
        ("Drop the legacy API (rejected)", "Drop the legacy API", "rejected"),
    ],
)
def test_a_bracket_in_a_title_is_a_status_only_if_it_is_about_the_record(box, written, title, status):
    (decision,) = decisions(box, {"0007-a.md": nygard(title=written)}).values()
    assert (decision.title, decision.status) == (title or written, status)


@pytest.mark.parametrize("exports_first", [True, False])
def test_a_moved_adr_stays_one_decision_beside_its_export(axiom, exports_first):
    adr = axiom.write("docs/adr/0007-a.md", nygard())
    axiom.ctl("import", ".")
    if exports_first:
        axiom.ctl("export", "-o", "docs/decisions")
    (axiom.project / "doc/adr").mkdir(parents=True)
    adr = adr.rename(axiom.project / "doc/adr/0007-a.md")
    axiom.ctl("import", ".")
    axiom.ctl("export", "-o", "docs/decisions")
    adr.write_text(nygard(decision="We will use it everywhere."))
    axiom.ctl("import", ".")
    (decision,) = axiom.json("decisions", "--all")
    assert decision["rationale"].startswith("We will use it everywhere.")
