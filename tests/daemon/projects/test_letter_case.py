"""Two spellings of a path are one file where the disk says so, and only there.

Where the temporary folder tells letter cases apart, set AXIOM_TEST_CASELESS_FOLDER to a folder that does not.
"""

import tempfile
import unicodedata
from pathlib import Path

import pytest

from axiom_shims.location import registered_projects
from tests.daemon.projects.test_moves import is_guarded, is_ignored, make_project
from tests.support.sandbox import REAL_ENVIRONMENT

RULES = """
[[rule]]
id = "vault"
paths = ["vault/**", "*.seed", "Private/**"]
reason = "Keep out."
"""


def ignores_case(folder):
    return Path(str(folder).swapcase()).exists() or folder.with_name(folder.name.swapcase()).exists()


@pytest.fixture
def caseless():
    with tempfile.TemporaryDirectory(dir=REAL_ENVIRONMENT.get("AXIOM_TEST_CASELESS_FOLDER")) as name:
        if not ignores_case(Path(name)):
            pytest.skip("this needs a disk that ignores letter case")
        yield Path(name).resolve()


def test_another_spelling_of_a_projects_folder_is_the_same_project(box, caseless):
    shop = make_project(box, caseless / "code/café")
    spellings = ["code/Café", "CODE/CAFÉ"]
    decomposed = unicodedata.normalize("NFD", "code/café")
    if (caseless / decomposed).exists():
        spellings.append(decomposed)
    for spelling in spellings:
        assert is_guarded(box, caseless / spelling, session=spelling)
    box.ctl("stop")
    assert is_guarded(box, caseless / "Code/café", session="while down")
    assert registered_projects() == [str(shop)]

    renamed = shop.rename(caseless / "code/CAFÉ")
    assert is_guarded(box, shop, session="renamed")
    assert registered_projects() == [str(renamed)]


def test_the_guard_protects_a_file_under_any_spelling(box, caseless):
    shop = make_project(box, caseless / "shop")
    box.add("Generated code is left alone", shop, enforcement="required", forbids={"paths": ["gen/**", "*.lock"]})
    for folder in ("vault", "gen", "build"):
        (shop / folder).mkdir()
    assert "[self-protection]" in box.bash("echo > .axiom/RULES.TOML; cp x .AXIOM/Rules.toml", cwd=shop).reason
    (shop / ".axiom/rules.toml").write_text(RULES)
    rule_by_command = {
        "rm -rf .GIT": "[delete-project]",
        "rm -rf .Git/OBJECTS": "[delete-project]",
        "mv .GIT /tmp/x": "[delete-project]",
        "rm -rf ../SHOP": "[delete-project]",
        "rm -rf .Axiom": "[delete-project]",
        "rm .AXIOM/Config.toml": "[self-protection]",
        "echo x > .axiom/RULINGS/new.md": "[self-protection]",
        "cat .ENV": "[secret-file]",
        "cat VAULT/key": "[vault]",
        "echo x > new.SEED": "[vault]",
        "echo x > private/new": "[vault]",
        "echo x > GEN/a.txt": "Generated code",
        "echo x > new.LOCK": "Generated code",
    }
    missed = [command for command, rule in rule_by_command.items() if rule not in box.bash(command, cwd=shop).reason]
    assert missed == []
    assert box.bash("rm -rf ../Shop/BUILD", cwd=shop).verdict == "pass"


def test_folders_that_differ_by_case_stay_two_where_the_disk_tells_them_apart(box):
    if ignores_case(box.home):
        pytest.skip("this needs a disk that tells letter cases apart")
    shop = make_project(box, box.home / "shop")
    (box.home / "Shop/.axiom").mkdir(parents=True)
    assert is_ignored(box, box.home / "Shop")
    (shop / ".GIT").mkdir()
    (shop / ".axiom/rules.toml").write_text(RULES)
    assert box.bash("rm -rf .GIT; echo x > VAULT/key; echo x > .axiom/RULINGS/a", cwd=shop).verdict == "pass"
