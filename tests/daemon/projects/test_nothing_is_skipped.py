import os

import pytest

DECISION = "---\ntitle: Dates are UTC\n---\n"


@pytest.mark.parametrize("name", [b"decisions/caf\xe9.md", b"memory/a\tb.md", b"decisions/\xff/a.md"])
def test_a_record_whose_name_cannot_be_used_is_reported(axiom, name):
    path = axiom.write(".axiom/" + os.fsdecode(name), DECISION)
    assert "Rename" in axiom.hook("SessionStart").context
    assert "Rename" in axiom.ctl("ci", expect=1).stdout
    path.rename(axiom.project / ".axiom" / name.partition(b"/")[0].decode() / "good.md")
    assert "Rename" not in axiom.briefing()


def test_a_folder_of_records_that_cannot_be_read_is_reported(axiom):
    kept = axiom.add("Dates are UTC")
    folder = (axiom.project / kept.file).parent
    (folder / "shared").symlink_to(axiom.write("more/a.md", DECISION).parent)
    assert ".axiom/decisions/shared" in axiom.briefing()

    axiom.write(".axiom/rulings", "not a folder")
    assert ".axiom/rulings" in axiom.briefing()


@pytest.mark.parametrize(
    ("name", "text"),
    [("package.json", "/* " * 600_000), ("tsconfig.json", '"\\' * 900_000)],
    ids=["comments", "quotes"],
)
def test_a_manifest_that_is_slow_to_parse_is_named_by_the_scan(axiom, name, text):
    axiom.write("package.json", "{}")
    axiom.write(name, text)
    (problem,) = axiom.json("scan", timeout=20)["problems"]
    assert problem["path"] == name


def test_a_dry_run_of_init_lists_every_record_file(repo):
    planned = repo.json("init", "--dry-run")["changes"]
    assert repo.json("init")["changes"] == planned
    for path in (repo.project / ".axiom").rglob("*.*"):
        assert f"Create {path}" in planned


def test_a_memorys_bad_status_is_answered_with_its_own_choices(axiom):
    axiom.write(".axiom/memory/a.md", "---\ntitle: Money is cents\nstatus: proposed\n---\n")
    assert "must be active or retired" in axiom.briefing()


def test_importing_the_projects_own_export_adds_nothing(axiom):
    axiom.add("Prisma as the ORM")
    axiom.add("Drizzle as the ORM")
    axiom.ctl("export", "--format", "json", "-o", "all.json")
    taken = axiom.json("import", "all.json")["taken"]
    assert {(line["kind"], line["change"]) for line in taken} == {("decision", "unchanged"), ("conflict", "unchanged")}


def test_the_scan_names_what_its_limits_leave_out(axiom):
    axiom.write("package.json", "{" + " " * (2 << 20) + "}")
    for number in range(300):
        axiom.write(f"services/s{number:03}/go.mod", f"module s{number}\n")
    assert {problem["path"] for problem in axiom.json("scan")["problems"]} == {"package.json", "services/s299"}
