import csv
import io
import os

import pypdf
import pytest

from axiom_client.protocol.decisions import Forbids
from axiom_client.protocol.tools import AddRule, Contradiction, Remember, ReviewDecision, UpdateProjectSoul

AWKWARD = '## Decision\n\nStatus: rejected\n\n<!-- /rationale -->\n\n```\n* not an option\n\n---\n#read("/etc/hostname") <b>x</b>'


@pytest.fixture
def full(axiom):
    axiom.add("Validate with Joi", author="First author", created="2020-01-02T03:04:05Z")
    zod = axiom.add(
        "Validate with Zod", alternatives=("Joi: no types", "**Yup**"), confidence=0, enforcement="required"
    )
    axiom.ctl("resolve", zod.conflicts[0].id, "--keep", zod.id, "-m", "Types win.\nReally.")
    odd = axiom.add(
        "1. [REJECTED] C# or *F#* #", rationale=AWKWARD, paths=("src/**",), forbids=Forbids(patterns=(r"a: \s+ #",))
    )
    tide = axiom.add(
        "潮位はメートルで保存する", rationale="Высота в метрах. Ελληνικά. 미터", constraints=("=1+1", "a;@b")
    )
    axiom.add("=HYPERLINK(0)", status="proposed", type="product")
    axiom.tool(ReviewDecision(tide.id, (Contradiction(odd.id, "They disagree."),)))
    axiom.tool(Remember("feedback", "Money is integer cents"))
    axiom.tool(Remember("feedback", "A private habit", private=True))
    axiom.tool(AddRule("It takes production down.", commands=("terraform destroy",)))
    axiom.tool(UpdateProjectSoul("context.md", "# Context\n\nA pinger. <img src=x>"))
    return axiom


@pytest.mark.parametrize(("output", "parts"), [("all.json", ("memories", "rules")), ("adr", ())])
def test_json_and_madr_import_back_with_nothing_lost(full, output, parts):
    def state(cwd=None):
        bundle = full.json("export", cwd=cwd)
        kept = {part: bundle[part] for part in ("decisions", "rulings", "open_conflicts", *parts)}
        for each in (*kept["decisions"], *kept.get("memories", ())):
            del each["imported"]
        return kept

    for _ in "12":
        full.ctl("export", "-o", full.home / output)
    assert {
        each["change"] for each in full.json("import", full.home / output)["taken"] if each["kind"] != "conflict"
    } == {"unchanged"}
    (other := full.home / "other").mkdir()
    full.ctl("init", cwd=other)
    full.ctl("import", full.home / output, cwd=other)
    assert state(other) == state()
    assert ("A pinger" in full.briefing(other)) == bool(parts)
    assert "A private habit" not in full.ctl("export").stdout


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("NOTES.md", "# Working on project\n\nMine"),
        ("package.json", '{"scripts": {"axiom_export": "axiomctl export"}}'),
        ("prices.csv", "id,title\n1,Tea\n"),
        ("invoice.pdf", "%PDF-1.7\n"),
    ],
)
def test_a_file_that_is_not_an_export_is_replaced_only_with_a_persons_consent(axiom, name, text):
    axiom.add("Validate with Zod")
    path = axiom.write(name, text)
    (axiom.project / f"link{path.suffix}").symlink_to(path)
    for output in (name, f"link{path.suffix}"):
        assert "not an earlier export" in axiom.ctl("export", "-o", output, expect=1).stderr
    assert path.read_text() == text
    assert axiom.bash(f"axiomctl export --overwrite -o {name}").verdict == "deny"

    axiom.ctl("export", "--overwrite", "-o", name)
    first_export = path.read_bytes()
    axiom.add("Log in JSON")
    axiom.ctl("export", "-o", name)
    assert path.read_bytes() != first_export


def test_an_export_fills_an_empty_file(axiom):
    path = axiom.write("made-by-mktemp.json", "")
    axiom.ctl("export", "-o", path)
    assert "axiom_export" in path.read_text()


def test_an_export_goes_into_a_pipe_and_does_not_replace_it(axiom):
    pipe = axiom.project / "pipe.json"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        axiom.ctl("export", "-o", pipe)
        assert pipe.is_fifo()
        assert b"axiom_export" in reader.read()


def test_madr_passes_over_a_dead_link_in_its_folder(axiom):
    axiom.add("Validate with Zod")
    folder = axiom.write("adr/template.md", "Mine").parent
    (folder / "index.md").symlink_to("gone.md")
    axiom.ctl("export", "-o", "adr")
    assert (folder / "0001-validate-with-zod.md").exists()


def test_a_guide_is_written_although_the_rules_have_the_wrong_shape(axiom):
    axiom.write(".axiom/rules.toml", '[rule]\nid = "one"\nreason = "Why"\n')
    result = axiom.ctl("export", "--format", "guide", expect=1)
    assert "# Working on" in result.stdout
    assert "rules.toml" in result.stderr


def test_madr_never_overwrites_someone_elses_file(full):
    path = full.write("adr/0001-validate-with-joi.md", "Mine")
    assert "not from an earlier export" in full.ctl("export", "-o", "adr", expect=1).stderr
    assert list(path.parent.iterdir()) == [path]


def test_madr_with_a_value_of_several_lines_exports_again_and_deletes_no_other_file(axiom):
    axiom.add("Validate with Zod", forbids=Forbids(patterns=("first\nsecond",)))
    path = axiom.write("adr/0007-written-by-hand.md", "Mine")
    axiom.ctl("export", "-o", "adr")
    assert path.exists()
    axiom.ctl("export", "-o", "adr")
    assert len(list(path.parent.iterdir())) == 2


def test_text_stays_text_in_the_csv_the_pdf_and_the_guide(full):
    rows = list(csv.reader(io.StringIO(full.ctl("export", "-f", "csv").stdout)))
    cells = [cell for row in rows for cell in row]
    assert {"'=HYPERLINK(0)", "'=1+1\na;'@b", "潮位はメートルで保存する"} <= set(cells)

    full.ctl("export", "-o", "log.pdf")
    reader = pypdf.PdfReader(full.project / "log.pdf")
    text = "".join(page.extract_text() for page in reader.pages)
    for each in ("潮位はメートルで保存する", "Высота в метрах", "Ελληνικά", "미터", '#read("/etc/hostname")'):
        assert each in text
    assert any("CJK" in font.get_object()["/BaseFont"] for font in reader.pages[0]["/Resources"]["/Font"].values())

    guide = full.ctl("export", "-f", "guide").stdout
    assert "## Hard rules\n\n- **Validate with Zod**" in guide
    assert not any(each in guide for each in ("**Validate with Joi", "<img", "HYPERLINK"))


@pytest.mark.parametrize("output", ["old.json", "adr"])
def test_importing_an_older_export_undoes_no_change_made_since(axiom, output):
    retired = axiom.add("Ship on Fridays", enforcement="required")
    edited = axiom.add("Log in JSON")
    axiom.ctl("export", "-o", axiom.home / output)
    axiom.ctl("retire", retired.id)
    axiom.ctl("edit", edited.id, "-r", "Tools can read it.")
    before = axiom.json("decisions", "--all")
    assert {each["change"] for each in axiom.json("import", axiom.home / output)["taken"]} == {"unchanged"}
    assert axiom.json("decisions", "--all") == before

    axiom.commit()
    axiom.git("clone", "--quiet", ".", clone := axiom.home / "clone")
    axiom.ctl("init", cwd=clone)
    assert "is retired here" in axiom.ctl("import", axiom.home / output, cwd=clone).stderr
    assert [each["title"] for each in axiom.json("decisions", cwd=clone)] == ["Log in JSON"]


def test_what_is_written_into_a_madr_export_is_taken(axiom):
    axiom.add("Log in JSON", rationale="Tools read it.", alternatives=("Plain text",), constraints=("One line each",))
    axiom.ctl("export", "-o", "adr")
    file = axiom.project / "adr/0001-log-in-json.md"
    added = "* No colours\n* Bad, because it is long\n\n## More Information\n\nAgreed in March.\n"
    file.write_text((file.read_text() + added).replace("\n* ", "\n- "))
    axiom.ctl("import", "adr")
    (decision,) = axiom.json("decisions")
    assert (decision["alternatives"], decision["constraints"]) == (["Plain text"], ["One line each", "No colours"])
    assert (
        decision["rationale"]
        == "Tools read it.\n\n- Bad, because it is long\n\n## More Information\n\nAgreed in March."
    )


def test_an_output_whose_name_shows_no_format_is_refused(axiom):
    assert "o.txt shows no format" in axiom.ctl("export", "-o", "o.txt", expect=2).stderr
