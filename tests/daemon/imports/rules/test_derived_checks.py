from types import SimpleNamespace

import pytest
import yaml

from axiom_daemon.catalogue.model import built_in
from axiom_daemon.enforcement.derivation import rejects_a_package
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
    ("Don't run `docker compose up` - it blocks. Add `-d`.", ["docker compose up"], ["docker compose up -d"]),
    ("Never run `npm test`, it hangs. Pass `-- --run`.", ["npm test"], ["npm test -- --run"]),
    ("Never use `pip`; use `python -m pip`.", ["pip install a"], ["python3 -m pip install a"]),
    ("Do not edit `README.md`, it is generated.", [edit("README.md")], [edit("docs/README.md")]),
    ("Never hand-edit `dist/`. It is generated.", [edit("dist/a.js"), "rm dist/a.js"], ["rm -rf dist", "rm -r dist/*"]),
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
    "## Mobile\nUse yarn, not npm.\n## Web\nUse npm, not yarn.",
    "## Docs agent\nNever modify `src/`.",
    "## Git\nThese rules apply only to release branches.\n- Never run `git rebase`",
    "Use `pip3`, not `pip`.",
    "Don't run `pnpm test`. Use `CI=true pnpm test`.",
    "Don't run `pytest`; it takes an hour. Run single files instead.",
    "Never run `jest`, always pass a file: `jest path/to/file`.",
    "Do not edit `src/`. Only `src/a.py` is maintained by hand.",
    "Never run `git push`. Only push when I ask you to.",
    "Run `make lint` before committing. This is optional but recommended.",
    "Run `npm run dev` before committing to check that the page renders.",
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


@pytest.mark.parametrize(
    ("text", "is_banned"),
    [
        ("## Dates\nNever use `moment`.", True),
        ("## Testing\nUse Vitest, not Jest.", True),
        ("## Frontend (`web/`)\nNever import `prisma`.", True),
        ("## Frontend\nNever import `prisma`.", False),
        ("## Domain layer\nNever import `sqlalchemy`.", False),
        ("## Unit tests\nNever use `requests`.", False),
        ("Don't use axios directly, use the wrapper in `src/http.ts`.", False),
        ("Never import `axios`. Only `src/http.ts` may.", False),
        ("Never use `moment`. Legacy code in `src/old/` is exempt.", False),
        ("Do not use `lodash`. Per-method imports such as `lodash/get` are fine.", False),
        ("Never import `React`; the JSX transform does it.", False),
    ],
)
def test_a_package_is_banned_no_more_widely_than_the_file_says(tmp_path, text, is_banned):
    assert rejects_a_package(proposed(tmp_path, text)[0].draft, built_in()) is is_banned
