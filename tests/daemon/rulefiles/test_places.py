import pytest

from axiom_daemon.rulefiles import places
from tests.support.rule_files import write_files

KNOWN = [
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    ".claude/CLAUDE.md",
    ".claude/rules/api/errors.md",
    ".clinerules/style.md",
    ".cursor/rules/ui.mdc",
    ".cursorrules",
    ".github/copilot-instructions.md",
    ".github/instructions/go.instructions.md",
    ".windsurf/rules/a.md",
    ".windsurfrules",
    "tests/AGENTS.md",
    "web/.cursor/rules/ui.mdc",
]
OTHERS = [
    "README.md",
    "docs/agents.md",
    ".clinerules/workflows/release.md",
    "node_modules/left-pad/AGENTS.md",
    "tests/fixtures/app/CLAUDE.md",
    "tests/data/AGENTS.md",
    "vendor/lib/CLAUDE.md",
]


def found(files):
    return set(places.rule_files(files, files.get))


def test_hosts_files_are_found_at_any_depth_but_not_among_fixtures_or_vendored_code():
    assert found(dict.fromkeys(KNOWN + OTHERS, "")) == set(KNOWN)


@pytest.mark.parametrize(
    "text, brought_in",
    [
        ("@docs/go.md", {"docs/go.md"}),
        ("Write Go as @docs/go.md, and @package.json, say.", {"docs/go.md"}),
        ("docs/go.md", {"docs/go.md"}),
        ("Follow `docs/go.md`.", {"docs/go.md"}),
        ("See the [style guide](docs/style-guide.md#names).", {"docs/style-guide.md"}),
        ("- [More](ai/rules/)", {"ai/rules/a.md"}),
        ("See [the Go notes](docs/go.md) and [README](README.md).", set()),
        ("Imports look like `@docs/go.md`. Write to me@docs/go.md.\n```\n@docs/go.md\n```", set()),
        ("<!-- @docs/go.md -->", set()),
        ("@../docs/go.md @/docs/go.md @~/docs/go.md @missing.md", set()),
    ],
)
def test_imports_and_links_to_rules_bring_files_in(text, brought_in):
    others = ["docs/go.md", "docs/style-guide.md", "ai/rules/a.md", "ai/rules/README.md", "README.md", "package.json"]
    assert found({"CLAUDE.md": text} | dict.fromkeys(others, "")) == {"CLAUDE.md"} | brought_in


def test_a_cycle_of_imports_ends():
    files = {"CLAUDE.md": "@docs/a.md", "docs/a.md": "@b.md", "docs/b.md": "@a.md and @../CLAUDE.md"}
    assert found(files) == set(files)


def test_a_link_counts_as_its_target_and_never_leads_out(tmp_path):
    root = write_files(tmp_path / "project", {"docs/ai.md": ""})
    write_files(tmp_path, {"private.md": ""})
    (root / "CLAUDE.md").symlink_to("docs/ai.md")
    (root / "AGENTS.md").symlink_to("docs/ai.md")
    (root / "GEMINI.md").symlink_to("../private.md")
    assert places.rule_files_at(str(root), ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "docs/ai.md"]) == ["docs/ai.md"]
    assert places.loaded_by("claude", str(root)) == {"docs/ai.md"}
    assert places.loaded_by("gemini", str(root)) == set()


@pytest.mark.parametrize(
    "host, loaded",
    [
        ("claude", {"CLAUDE.md", "docs/go.md", ".claude/rules/all.md"}),
        ("codex", {"AGENTS.md"}),
        ("gemini", {"GEMINI.md", "AGENTS.md", "docs/sql.md"}),
        ("cursor", {"AGENTS.md", ".cursor/rules/all.mdc"}),
        ("copilot", {"AGENTS.md", ".github/copilot-instructions.md"}),
        ("vscode", {".github/copilot-instructions.md"}),
        ("windsurf", {".windsurf/rules/all.md"}),
        ("cline", {".clinerules/all.md"}),
        ("opencode", {"AGENTS.md"}),
        ("unknown", set()),
    ],
)
def test_a_host_loads_only_its_own_unscoped_files(tmp_path, host, loaded):
    scoped = "---\npaths:\n  - 'web/**'\n---\n"
    files = {
        "CLAUDE.md": "See @docs/go.md and [the style](docs/style.md).",
        "AGENTS.md": "@docs/sql.md",
        "GEMINI.md": "@./AGENTS.md",
        ".claude/rules/web.md": scoped,
        ".clinerules/web.md": scoped,
        ".cursor/rules/all.mdc": "---\r\nalwaysApply: true\r\n---\r\n",
        ".cursor/rules/web.mdc": "---\nglobs: *.tsx\nalwaysApply: false\n---\n",
        ".windsurf/rules/all.md": "---\ntrigger: always_on\n---\n",
        ".windsurf/rules/web.md": "---\ntrigger: manual\n---\n",
    }
    plain = "docs/go.md docs/sql.md docs/style.md web/CLAUDE.md .claude/rules/all.md .clinerules/all.md"
    write_files(tmp_path, files | dict.fromkeys([*plain.split(), ".github/copilot-instructions.md"], "Be kind."))
    assert places.loaded_by(host, str(tmp_path)) == loaded


@pytest.mark.parametrize(
    "files, loaded",
    [({"AGENTS.md": "x" * 40_000}, set()), ({"AGENTS.md": "x", "AGENTS.override.md": "y"}, {"AGENTS.override.md"})],
)
def test_codex_does_not_load_a_file_that_it_cuts_or_overrides(tmp_path, files, loaded):
    assert places.loaded_by("codex", str(write_files(tmp_path, files))) == loaded
