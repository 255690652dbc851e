import pytest

from tests.daemon.shell.test_walk import activity


def touched(script):
    return [(access.mode, access.path) for access in activity(script).accesses]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("grep -n inplace a.py", [("read", "/p/a.py")]),
        ("rg inplace src", [("read", "/p/src")]),
        ("gawk -i inplace '{print}' a.txt", [("write", "/p/a.txt")]),
        ("perl -Ilib -ne print a.txt", [("read", "/p/a.txt")]),
        ("perl -pi -e s/a/b/ a.txt", [("write", "/p/a.txt")]),
        ("sed -i s/a/b/ a.txt", [("write", "/p/a.txt")]),
    ],
)
def test_only_an_edit_in_place_writes_the_file_that_is_searched(script, expected):
    assert touched(script) == expected


@pytest.mark.parametrize(
    ("script", "is_shown"), [("rg -L KEY .env", True), ("rg -l KEY .env", False), ("grep -L KEY .env", False)]
)
def test_ripgrep_shows_lines_when_it_follows_links(script, is_shown):
    assert [access.is_shown for access in activity(script).accesses] == [is_shown]


@pytest.mark.parametrize("option", ["-t out", "--target-directory out", "--target-directory=out"])
def test_a_copy_goes_into_its_target_directory(option):
    assert touched(f"cp {option} a.txt") == [("read", "/p/a.txt"), ("write", "/p/out/a.txt")]


@pytest.mark.parametrize("options", ["czf a.tgz -C app", "-C app -czf a.tgz", "--create --file a.tgz -C app"])
def test_tar_reads_its_files_wherever_the_mode_is_given(options):
    assert ("read", "/p/app/.env") in touched(f"tar {options} .env")


def test_tar_reads_no_member_that_it_extracts():
    assert ("read", "/p/.env") not in touched("tar --extract --file a.tgz .env")


@pytest.mark.parametrize("redirections", ["3>a.py >&3", "2>a.py 1>&2", "4>a.py 3>&4 >&3 4>&-", ">a.py 2>&1"])
def test_output_follows_a_descriptor_to_its_file(redirections):
    assert [(access.path, access.text) for access in activity(f"echo hi {redirections}").accesses] == [
        ("/p/a.py", "hi\n")
    ]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("p = Path('a.py')\ntext = p.read_text()\np.write_text(text)", [("read", "/p/a.py"), ("write", "/p/a.py")]),
        ("p = 'a.py'; open(p, 'w').write('x')", [("write", "/p/a.py")]),
        ("p = 'a.py'; p = p + '.bak'; open(p, 'w')", []),
        ("p = 'a.py'\nfor p in others: open(p, 'w')", []),
        ("p = Path('src') / name; p.write_text('x')", []),
        ("p = 'a.py'; print('open(p)')", []),
    ],
)
def test_inline_code_may_give_a_path_a_name(code, expected):
    assert touched(f"python - <<'END'\n{code}\nEND") == expected


def test_a_trap_sees_the_variables_as_the_script_leaves_them():
    assert touched("""trap 'rm -r "$W"' EXIT; W=scratch""") == [("delete", "/p/scratch")]
