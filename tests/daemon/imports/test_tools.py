import re
import shutil
from collections import Counter

import pytest

from axiom_client.protocol.exchange import Import
from axiom_daemon.imports import sources
from tests.support.sandbox import DATA, SQLITE


def bring(box, sample):
    report = box.call(Import((str(DATA / "imports" / sample),)))
    assert {each.change for each in box.call(Import((str(DATA / "imports" / sample),))).taken} == {"unchanged"}
    return report


def test_axiom_hub_statuses_follow_from_its_resolutions(axiom):
    report = bring(axiom, "axiom-hub")
    statuses, listed = axiom.statuses(), {each["title"]: each for each in axiom.json("decisions", "--all")}
    ended = {SQLITE: "superseded", "API key auth": "superseded", "FastAPI with BackgroundTasks": "rejected"}
    assert (len(statuses), {title: each for title, each in statuses.items() if each != "active"}) == (12, ended)
    assert Counter(each.status for each in report.taken if each.kind == "conflict") == {
        "open": 1,
        "resolved": 2,
        "dismissed": 2,
    }
    # The open one has a side that has since lost.
    assert Counter(each.state for each in axiom.conflicts(everything=True)) == {
        "moot": 1,
        "resolved": 2,
        "dismissed": 2,
    }
    assert listed["潮位はメートルで保存する"]["confidence"] == 0
    assert listed[SQLITE]["constraints"] == ["Single writer only; keep transactions short"]
    assert (listed[SQLITE]["created"][:19], listed[SQLITE]["author"]) == ("2026-12-31T10:32:50", "lore-hook")


def test_a_damaged_log_gives_every_whole_record_and_names_the_rest(axiom):
    said = axiom.ctl("import", DATA / "imports/axiom-hub-damaged", expect=1).stderr
    assert re.findall(r"decisions.jsonl:(\d)", said) == ["2", "5"]
    assert sorted(axiom.titles()) == ["API key auth", SQLITE, "Single-process deployment"]


def test_axme(axiom):
    bring(axiom, "axme-code")
    assert Counter(axiom.statuses().values()) == {"active": 5, "superseded": 1, "retired": 2}
    assert {each["title"]: each["enforcement"] for each in axiom.json("decisions")}[
        "Timestamps: always UTC # no local time"
    ] == "informational"
    assert (len(axiom.json("memory")), "単位を混ぜない" in axiom.ctl("memory").stdout) == (3, True)
    assert [(each["title"], each["priority"]) for each in axiom.json("jobs")] == [
        ('Add a "storm mode" poll rate', "high")
    ]
    assert [each["pull_requests"] for each in axiom.json("handoff")] == [["https://git.example.test/tidepool/pull/12"]]
    assert [axiom.bash(each).verdict for each in ("tidepool purge", "echo > vendor/a", "cat vendor/a")] == [
        "deny",
        "deny",
        "pass",
    ]
    for text in ("Port the read path", "Frame: one radio packet", "Who owns the night alerts?", "Ninety days."):
        assert text in axiom.briefing()


def test_axis(axiom):
    report = bring(axiom, "axis")
    assert [(each["title"], each["state"]) for each in axiom.json("jobs")] == [
        ("Port the read path", "ready"),
        ("Drop the old tables", "blocked"),
    ]
    context = (axiom.project / ".axiom/soul/context.md").read_text()
    assert ("## this line is inside a fence" in context, "Core Features" in context) == (True, False)
    assert len(report.skipped) == 3
    assert "SAMPLE01" not in str(axiom.json("jobs"))


@pytest.mark.parametrize("heading", ["", "# Context\n\n"])
def test_a_part_of_the_soul_follows_a_source_that_loses_its_last_line(axiom, heading):
    source = ".axis/instructions/context.md"
    axiom.write(source, heading + "We sell tide tables.\nWe also sell maps.\n")
    axiom.ctl("import", ".")
    axiom.write(source, heading + "We sell tide tables.\n")
    axiom.ctl("import", ".")
    context = (axiom.project / ".axiom/soul/context.md").read_text()
    assert (context.count("tide tables"), context.count("maps")) == (1, 0)


def test_what_a_person_wrote_in_an_imported_part_of_the_soul_stays(axiom):
    source = ".axis/instructions/context.md"
    axiom.write(source, "We sell tide tables.\n")
    axiom.ctl("import", ".")
    context = axiom.project / ".axiom/soul/context.md"
    edited = context.read_text().replace("tide tables.", "tide tables and maps.")
    context.write_text(edited)
    assert "edited here" not in axiom.ctl("import", ".").stderr
    axiom.write(source, "We sell almanacs.\n")
    assert "edited here" in axiom.ctl("import", ".").stderr
    assert context.read_text() == edited


def test_mem_refs_are_all_kept_and_stay_out_of_the_repository(axiom):
    bring(axiom, "axiom-reflex")
    assert Counter((each["kind"], each["private"]) for each in axiom.json("memory")) == {
        ("reference", True): 7,
        ("pattern", True): 1,
    }
    assert not (axiom.project / ".axiom/memory").exists()


@pytest.mark.parametrize("sample", ["axiom-hub", "axme-code", "axis", "axiom-reflex"])
def test_however_the_files_are_saved_they_give_the_same(box, sample):
    def read():
        batch = sources.read(str(box.project), [str(folder)], lambda _: None)
        assert batch.unreadable == batch.warnings == []
        groups = (
            batch.decisions.values(),
            batch.memories.values(),
            batch.conflicts,
            batch.rules,
            batch.soul,
            batch.jobs,
            batch.handoffs,
        )
        return [[each[:-1] for each in group] for group in groups]

    folder = shutil.copytree(DATA / "imports" / sample, box.project / "copy")
    clean = read()
    for path in (path for path in folder.rglob("*") if path.is_file()):
        text = re.sub(
            r'(?m)^(status|enforce|type|priority): [\w-]+$|"(status|type|title|uuid)":',
            lambda found: found[0].upper(),
            path.read_text(),
        )
        text = text.replace("date: 2026-12-31", "Date: 31 December 2026").replace("}\n{", "}\n\n{")
        path.write_bytes(f"\ufeff\n{text}\n\n".replace("\n", "\r\n").encode())
    assert read() == clean


def test_two_clones_each_keep_the_handoff_that_they_import(axiom):
    bring(axiom, "axme-code")
    (other := axiom.home / "other").mkdir()
    axiom.ctl("init", cwd=other)
    axiom.ctl("import", DATA / "imports/axme-code", cwd=other)
    assert [len(axiom.json("handoff", cwd=cwd)) for cwd in (axiom.project, other)] == [1, 1]
