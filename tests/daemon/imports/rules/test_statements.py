import pytest

from axiom_client.protocol.decisions import SourceLink
from tests.support.rule_files import proposed

TITLES = [
    ("Never:\n- commit secrets", ["Never commit secrets"]),
    ("Agents MUST NOT:\n- Add telemetry", ["Agents MUST NOT add telemetry"]),
    (
        "Agents MUST:\n- NOT reformat old code\n- Never log tokens",
        ["Agents MUST NOT reformat old code", "Never log tokens"],
    ),
    ("Agents MUST use:\n- Kotlin for new code", ["Agents MUST use Kotlin for new code"]),
    ("### Ask first\n- Adding a dependency", ["Ask before adding a dependency"]),
    ("- ❌ Mutate props — always copy them", ["Do not mutate props — always copy them"]),
    ("- 🚫 **Never:** Push tags", ["Never push tags"]),
    ("- FORBIDDEN: imports inside functions", ["Forbidden: imports inside functions"]),
    ("## Security Don'ts\n- Log tokens", ["Security Don'ts: Log tokens"]),
    ("## What not to commit\n- `.env.local`", ["Do not commit `.env.local`"]),
    ("Under no circumstances should you:\n- Disable the linter", ["Do not disable the linter"]),
    ("Never run these without asking:\n- `make seed` - slow", ["Never run `make seed` without asking - slow"]),
    ("## Restrictions\n- Change the CI settings of a fork", ["Restrictions: Change the CI settings of a fork"]),
    ("## Don't\n- Never log tokens\n- Use the logger instead", ["Never log tokens", "Use the logger instead"]),
    ("## Anti-patterns\n- Mutating props\n- Use `any` everywhere", ["Avoid mutating props"]),
    ("When reviewing:\n- Flag every new feed", ["When reviewing, flag every new feed"]),
    (
        "Only add a cache if:\n- reads are slow\n- data is stable",
        ["Only add a cache if: reads are slow; data is stable"],
    ),
    ("| Avoid | Use |\n|-|-|\n| `var` | `const` |", ["Use `const`, not `var`"]),
    (
        "| A | B |\n|-|-|\n| `make lint` | Always run after changes |\n| `make` | Builds |",
        ["Always run `make lint` after changes"],
    ),
    ("1. Edit `db/*.sql` files\n2. Run `make gen`", ["After changing `db/*.sql`, run `make gen`"]),
    ("## Naming\n- `camelCase` for variables", ["Naming: `camelCase` for variables"]),
    ("```sh\n# Do not run the whole suite; it is slow\npytest a.py\n```", ["Do not run the whole suite; it is slow"]),
    ("### Do NOT use the old runner", ["Do NOT use the old runner"]),
    ("Never squash.\n\n- never squash\n\n**Never** squash!", ["Never squash"]),
]
NO_RULES = [
    "The poller never stores a reading twice. It runs hourly.",
    "## Tech stack\n- PostgreSQL for storage",
    "## Commands\n- `make lint` - Lint and fix every file\n- Run `make dev` to start the server",
    "To run one test, use `pytest -k NAME`.",
    "You are a careful engineer. Be concise. Never apologise. Ask me when unsure.",
    "## Communication\n- Always use plain words",
    "See `docs/` for more details. Follow these guidelines precisely.",
    "- `# skip: always` — marks a line that is never run",
    "```js\n// BAD - never do this\nvar a\n```",
    "- Use `var` ❌",
    "- ? Use `var` for counters",
    "<!-- Never squash. -->\n~~Never rebase.~~",
]


@pytest.mark.parametrize("text, titles", TITLES)
def test_a_title_stands_alone_with_its_authors_sense(tmp_path, text, titles):
    assert [each.draft.title for each in proposed(tmp_path, text)] == titles


@pytest.mark.parametrize("text", NO_RULES)
def test_descriptions_manners_and_doubtful_entries_are_not_proposed(tmp_path, text):
    assert proposed(tmp_path, text) == []


@pytest.mark.parametrize(
    "text, enforcement",
    [
        ("Never log tokens.", "required"),
        ("Handlers must be idempotent.", "required"),
        ("## Don't\n- Log tokens", "required"),
        ("Run `make lint` before committing.", "required"),
        ("## Avoid\n- Log tokens", "advisory"),
        ("Prefer small handlers.", "advisory"),
        ("Some examples show Vue. They must not import React.", "advisory"),
        ("Always inline arguments where possible.", "advisory"),
    ],
)
def test_only_a_flat_rule_or_one_with_a_check_is_required(tmp_path, text, enforcement):
    assert [each.draft.enforcement for each in proposed(tmp_path, text)] == [enforcement]


def test_a_proposal_has_its_source_its_reasons_and_its_examples(tmp_path):
    text = """\
# Tidepool
## Money
Never:
- Use floats for prices. They drift by a cent.
  - Exception: charts may round.

  ```py
  # Bad
  price = 1.5
  ```
"""
    (proposal,) = proposed(tmp_path, text)
    assert (proposal.kind, proposal.quote, proposal.draft.origin) == (
        "decision",
        "Use floats for prices.",
        "AGENTS.md:4",
    )
    assert proposal.draft.stated_in == SourceLink("AGENTS.md", "Use floats for prices.", "Never:")
    assert proposal.draft.rationale == "They drift by a cent. Exception: charts may round."
    assert (proposal.headings, proposal.examples) == ("Tidepool > Money", "# Bad\nprice = 1.5")


def test_a_long_good_example_leaves_room_for_the_bad_one(tmp_path):
    (proposal,) = proposed(tmp_path, "Never use `var`.\n```js\n// Good\n" + "const é = 1\n" * 35 + "// Bad\nvar a\n```")
    assert "var a" in proposal.examples
    assert len(proposal.examples.encode()) <= 500


@pytest.mark.parametrize(
    "files, paths",
    [
        ({"api/CLAUDE.md": "Never log tokens."}, ("api/**",)),
        ({"api/CLAUDE.md": "@../docs/a.md", "docs/a.md": "Never log tokens."}, ("api/**",)),
        ({"CLAUDE.md": "@docs/a.md", "docs/a.md": "Never log tokens."}, ()),
        ({".cursor/rules/a.mdc": "---\nglobs: *.tsx,*.{css,scss}\n---\nNever log tokens."}, ("*.tsx", "*.{css,scss}")),
        ({".cursor/rules/a.mdc": "---\nglobs: *.tsx\nalwaysApply: true\n---\nNever log tokens."}, ()),
        ({"web/.cursor/rules/a.mdc": "---\nglobs: *.tsx\n---\nNever log tokens."}, ("web/**/*.tsx",)),
        ({".github/instructions/a.instructions.md": "---\napplyTo: '**/*.go'\n---\nNever log tokens."}, ("**/*.go",)),
        ({".claude/rules/a.md": "---\npaths:\n  - 'db/**'\n---\nNever log tokens."}, ("db/**",)),
        ("## Frontend (`web/`)\n### Logs\nNever log tokens.", ("web/**",)),
        ("In the tide-rs folder:\n- Never log tokens.", ("tide-rs/**",)),
        ("## Logs\nThese rules apply to `api/`.\n\nNever log tokens.", ("api/**",)),
        ("## CI/CD\nNever log tokens.", ()),
    ],
)
def test_a_rule_has_the_scope_of_its_file_or_its_heading(tmp_path, files, paths):
    assert [each.draft.paths for each in proposed(tmp_path, files)] == [paths]
