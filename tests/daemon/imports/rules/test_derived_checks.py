from types import SimpleNamespace

import pytest
import yaml

from tests.support.checks import failures_of
from tests.support.rule_files import proposed

COMMIT = "git commit -am x"


def edit(path, *commands):
    return {"files": {path: "old"}, "writes": {path: "new"}, "run": list(commands)}


# A rule, what its check must catch, and what it must pass.
PLAIN_RULES = [
    ("Never run `terraform destroy`.", ["cd a && terraform destroy", "terraform apply -destroy"], ["terraform plan"]),
    (
        "Use pnpm, not npm.",
        ["npm install", "npm ci", "cd web && npm run build"],
        ["pnpm install", "npm view react", "npm --version", "npm install -g pnpm", "npx tsc", "grep npm README.md"],
    ),
    (
        "- ONLY use uv, NEVER pip",
        ["pip3 install a", "python -m pip install a"],
        ["uv add a", "uv pip install a", "pip list"],
    ),
    ("- Package manager: bun (not npm or yarn)", ["yarn", "npm i"], ["bun install"]),
    ("Never:\n- Force push", ["git push -f", "git push origin +main"], ["git push"]),
    ("Never use `--no-verify`.", ["git commit -nm x", "git push --no-verify"], ["git commit -m x"]),
    ("## Forbidden\n- `git stash`", ["git stash", "git stash pop"], ["git stash list"]),
    ("Do not run `pytest` directly; use `uv run pytest`.", ["pytest", "python -m pytest"], ["uv run --frozen pytest"]),
    ("Never run `bun test`. Use `bun run test`.", ["bun test"], ["bun run test"]),
    ("Never commit to main.", [edit("a", COMMIT) | {"branch": "main"}], [edit("a", COMMIT)]),
    ("Never edit `*.gen.ts` files by hand - they are generated.", ["src/a.gen.ts"], ["src/a.ts", "make gen"]),
    ("`src/routes.ts` is generated from `pages/`. Do not edit it.", [edit("src/routes.ts")], [edit("pages/a.ts")]),
    (
        "Do not edit files in `db/migrations/`.",
        [edit("db/migrations/1.sql")],
        [{"writes": {"db/migrations/2.sql": "x"}}],
    ),
    ("Run `npm test` before committing.", [edit("a", COMMIT)], [edit("a", "npm run test", COMMIT), edit("a")]),
    ("After editing `*.proto` files, run `buf generate`.", [edit("api/a.proto")], [edit("a.go")]),
    (
        "## Rust\nBefore pushing, run:\n```sh\ncargo fmt\n```",
        [edit("a.rs", COMMIT, "git push")],
        [edit("a.md", COMMIT, "git push")],
    ),
]
DOUBTFUL_RULES = [
    "Never run `make deploy` on a Friday.",
    "Never run `make deploy` - in production, that is.",
    "Never run `cargo test` without `--release`.",
    "Never run `git push --force <branch>`.",
    "Do not run `dev` or `build`.",
    "Never use `black` for text.",
    "Never use `any`.",
    "Avoid `git stash`.",
    "Prefer pnpm over npm.",
    "Use pnpm, not npm, in the frontend.",
    "Never use npm. Exception: publishing.",
    "- Never use npm\n  - It is fine in `examples/`",
    "When releasing:\n- Never run `git push`",
    "## Production\n- Never run `make seed`",
    "Never run slow commands such as `make all`.",
    "Never modify `process.env`.",
    "Never change the `package.json` version.",
    "Never run `make test` before committing.",
    "Run `make docs` before committing if the docs changed.",
    "Run `pytest path/to/test.py` before committing.",
    "## Frontend\nRun `pnpm lint` before committing.",
]


def failures(root, proposal, **examples):
    (check,) = proposal.checks
    text = yaml.safe_dump(yaml.safe_load(check) | examples)
    return failures_of(SimpleNamespace(project=root), text, proposal.draft.paths)


@pytest.mark.parametrize("text, breaks, keeps", PLAIN_RULES)
def test_a_plain_rule_gives_a_check_that_passes_look_alikes(tmp_path, text, breaks, keeps):
    proposal = proposed(tmp_path, text)[0]
    assert failures(tmp_path, proposal) == []
    assert failures(tmp_path, proposal, breaks=breaks, keeps=keeps) == []
    assert "ask:" not in proposal.checks[0]


@pytest.mark.parametrize("text", DOUBTFUL_RULES)
def test_a_qualified_or_unclear_rule_is_proposed_with_no_check(tmp_path, text):
    assert {each.checks for each in proposed(tmp_path, text)} == {()}


@pytest.mark.parametrize(
    "text",
    [
        "Don't use `git stash` without asking.",
        "## Ask first\n- Running `terraform apply`",
        "Never change global.json unless explicitly asked to.",
    ],
)
def test_what_needs_consent_asks(tmp_path, text):
    (proposal,) = proposed(tmp_path, text)
    assert "ask: true" in proposal.checks[0]


def test_a_folders_rules_hold_only_there(tmp_path):
    command, path = proposed(tmp_path, {"web/AGENTS.md": "Use pnpm, not npm.\n\nNever edit `dist/`."})
    assert failures(tmp_path, command, breaks=["cd web && npm i"], keeps=["npm i", "cd api && npm i"]) == []
    assert failures(tmp_path, path, breaks=[edit("web/dist/a.js")], keeps=[edit("dist/a.js")]) == []
