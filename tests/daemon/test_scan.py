import json

import pytest

PYTHON = {
    "pyproject.toml": '[project]\nname = "shop"\ndescription = "Sells hats."\nrequires-python = ">=3.12"\n'
    'dependencies = ["fastapi>=0.115"]\n[dependency-groups]\ndev = ["pytest", "ruff"]\n[tool.ruff]\nline-length = 100\n',
    "uv.lock": "",
    "shop/app.py": "",
}
NODE = {
    "package.json": json.dumps(
        {
            "name": "web",
            "engines": {"node": ">=22"},
            "scripts": {"test": "vitest", "build": "tsc", "lint": "eslint ."},
            "dependencies": {"react": "^19.1.0"},
        }
    ),
    "tsconfig.json": '{\n  // As tsc writes it.\n  "compilerOptions": {"strict": true,},\n}',
    "pnpm-lock.yaml": "",
    "src/app.tsx": "",
}
GO = {"go.mod": "module example.com/api\n\ngo 1.23\n\nrequire github.com/gin-gonic/gin v1.10.0\n", "cmd/main.go": ""}
RUST = {
    "Cargo.toml": '[package]\nname = "core"\nedition = "2021"\nrust-version = "1.80"\n'
    '[dependencies]\naxum = { version = "0.8" }\n',
    "src/lib.rs": "",
}


def lay_out(box, files, under="", ending="\n", opening=""):
    for name, text in files.items():
        box.write(under + name, opening + text.replace("\n", ending))


@pytest.mark.parametrize("saved", [{}, {"ending": "\r\n", "opening": "\ufeff"}], ids=["plain", "windows"])
@pytest.mark.parametrize(
    ("files", "languages", "library", "test", "conventions"),
    [
        (
            PYTHON,
            {"Python": ">=3.12"},
            ("FastAPI", ">=0.115"),
            "uv run pytest",
            ["Python lines are at most 100 characters."],
        ),
        (NODE, {"TypeScript": "Node >=22"}, ("React", "^19.1.0"), "pnpm test", ["TypeScript is in strict mode."]),
        (GO, {"Go": "1.23"}, ("Gin", "v1.10.0"), "go test ./...", []),
        (RUST, {"Rust": "1.80"}, ("Axum", "0.8"), "cargo test", ["Rust is edition 2021."]),
    ],
    ids=["python", "node", "go", "rust"],
)
def test_each_ecosystem_is_read(axiom, saved, files, languages, library, test, conventions):
    lay_out(axiom, files, **saved)
    scan = axiom.json("scan")

    assert (scan["languages"], scan["commands"]["test"], scan["conventions"]) == (languages, test, conventions)
    assert {name.lower(): version for name, version in scan["libraries"].items()}[library[0].lower()] == library[1]
    assert {"lint", "test"} <= scan["commands"].keys()
    assert scan["packages"] == scan["problems"] == []


def test_a_monorepo_lists_its_packages_and_not_its_fixtures_or_ignored_folders(axiom):
    for under, files in {
        "services/shop/": PYTHON,
        "apps/web/": NODE,
        "services/api/": GO,
        "crates/core/": RUST,
    }.items():
        lay_out(axiom, files, under)
    for under in ("apps/web/node_modules/x/", "tests/fixtures/"):
        lay_out(axiom, NODE, under)
    lay_out(axiom, {".gitignore": "node_modules\n", "Makefile": "test: build\n\ttrue\nlint := no\n"})
    scan = axiom.json("scan")

    assert [(each["path"], each["language"], each["commands"]["test"]) for each in scan["packages"]] == [
        ("apps/web", "TypeScript", "pnpm test"),
        ("crates/core", "Rust", "cargo test"),
        ("services/api", "Go", "go test ./..."),
        ("services/shop", "Python", "uv run pytest"),
    ]
    assert scan["commands"] == {"test": "make test"}


def test_a_broken_manifest_is_named_and_the_rest_is_scanned(axiom):
    lay_out(axiom, GO | {"package.json": '{"name": \n'})
    result = axiom.ctl("scan")
    assert "package.json" in result.stderr
    assert "go test" in result.stdout


def test_dependencies_that_are_not_a_table_do_not_stop_the_scan(axiom):
    lay_out(axiom, {"package.json": '{"dependencies": 5, "devDependencies": [{}], "scripts": {"test": "vitest"}}'})
    assert axiom.json("scan")["commands"] == {"test": "npm test"}


def test_init_seeds_the_soul_and_a_changed_manifest_reaches_the_next_briefing(repo):
    lay_out(repo, PYTHON)
    repo.ctl("init", "--host", "claude")
    assert "Sells hats." in repo.hook("SessionStart").context

    soul = repo.write(".axiom/soul/context.md", "Ours.\n")
    repo.write("pyproject.toml", PYTHON["pyproject.toml"].replace("3.12", "3.13"))
    assert "Python (>=3.13)" in repo.hook("SessionStart", "s2").context
    repo.ctl("scan")
    assert soul.read_text() == "Ours.\n"
