"""The rules that Axiom ships: the default policy's names, and the reflexes that a project may switch on."""

from typing import NamedTuple

from axiom_client.protocol.rules import Action, Reflex, Trigger


class DefaultRule(NamedTuple):
    action: Action
    summary: str
    is_reserved: bool = True
    """Whether `rules.toml` may not use its id. Files of format 1 were free to use the others."""


DEFAULT_RULES = {
    "force-push": DefaultRule("deny", "Force pushes, and rewriting or deleting a protected branch"),
    "protected-branch": DefaultRule("ask", "Pushes to main, master, develop or a branch that the project protects"),
    "release": DefaultRule("ask", "Creating or pushing tags and releases"),
    "publish": DefaultRule("deny", "Publishing a package"),
    "discard-work": DefaultRule(
        "ask", "Git commands that discard uncommitted work, a stash or the only copy of a branch"
    ),
    "delete-outside": DefaultRule("deny", "Recursive deletes outside the project and temporary folders"),
    "delete-project": DefaultRule("deny", "Deleting the project's root, .git or .axiom"),
    "delete-unresolved": DefaultRule("ask", "Recursive deletes whose target is not known until they run"),
    "delete-glob": DefaultRule(
        "ask", "Deleting by a glob outside the project and temporary folders", is_reserved=False
    ),
    "delete-uncommitted": DefaultRule(
        "ask", "Deleting in bulk uncommitted work that the session did not create", is_reserved=False
    ),
    "other-checkout": DefaultRule(
        "ask", "Writing or committing in another checkout, from a worktree", is_reserved=False
    ),
    "skip-hooks": DefaultRule("ask", "Skipping or removing git hooks or branch protection", is_reserved=False),
    "wipe-database": DefaultRule(
        "ask", "Resetting, dropping or emptying a database that is not a test's", is_reserved=False
    ),
    "remove-volumes": DefaultRule("ask", "Removing container volumes", is_reserved=False),
    "destroy-infrastructure": DefaultRule("ask", "Destroying infrastructure or a hosted repository", is_reserved=False),
    "kill-by-name": DefaultRule("ask", "Ending processes by name or pattern", is_reserved=False),
    "wipe-disk": DefaultRule("deny", "Erasing or overwriting a disk", is_reserved=False),
    "print-secret": DefaultRule("ask", "Printing a credential or the whole environment", is_reserved=False),
    "chmod-777": DefaultRule("deny", "Opening files to everyone"),
    "pipe-to-shell": DefaultRule("deny", "Running a download unseen"),
    "secret-file": DefaultRule("deny", "Reading, writing or deleting files that hold secrets"),
    "secret-content": DefaultRule("deny", "Writing a key, token or password into a file, a commit or an MCP tool"),
    "self-protection": DefaultRule("deny", "Weakening Axiom, or doing what is reserved for people"),
    "unchecked": DefaultRule("ask", "Commands too long or deep to check, or about which git did not answer"),
    "conflict-gate": DefaultRule("deny", "`git commit` by a session whose decision is in an open conflict"),
    "file-lease": DefaultRule("deny", "Changing a file that another session holds"),
    "session-ended": DefaultRule("deny", "Any tool in a session that you ended, until you prompt it again"),
    "context-gate": DefaultRule("deny", "With `strict_context`, any tool before the session has its briefing"),
}
"""By id."""

SOLO_PRESET = ("protected-branch", "release")
"""The rules that `axiomctl init --solo` switches off."""

_TEST_COMMANDS = """
    pytest, unittest, tox, nox, jest, vitest, mocha, playwright test, rspec, phpunit, ctest,
    npm test, pnpm test, yarn test, bun test, deno test, cargo test, go test, mix test, dotnet test, swift test,
    flutter test, npm run test*, pnpm run test*, yarn run test*, bun run test*,
    make test, just test, rake test, rails test, hatch test, bazel test, manage.py test, zig build test,
    mvn test, mvn verify, mvn check, mvnw test, mvnw verify, mvnw check,
    gradle test, gradle verify, gradle check, gradlew test, gradlew verify, gradlew check,
    cargo nextest, make check, node --test
"""
_SEARCH_BEFORE_DRAFT = Reflex(
    id="search-before-draft",
    reason="Search the mail for an existing thread with each recipient before drafting to them.",
    before=Trigger(tools=("*mail*draft*",), unless_tools=("*list*", "*get*", "*delete*", "*search*"), argument="to"),
    require=Trigger(tools=("*mail*search*",), argument="*"),
)
_PATTERNS_BEFORE_BROWSER = Reflex(
    id="patterns-before-browser",
    action="warn",
    reason="Look up this project's saved patterns with query_decisions before driving a browser.",
    before=Trigger(tools=("mcp*playwright*", "mcp*puppeteer*", "mcp*browser*", "mcp*chrome*")),
    require=Trigger(tools=("*query_decisions",)),
)
_TESTS_BEFORE_PUSH = Reflex(
    id="tests-before-push",
    reason="The tests must pass after the last edit and before a push.",
    before=Trigger(commands=("git push",)),
    require=Trigger(commands=tuple(command.strip() for command in _TEST_COMMANDS.split(","))),
    since_last_edit=True,
)
RECIPES = {recipe.id: recipe for recipe in (_SEARCH_BEFORE_DRAFT, _PATTERNS_BEFORE_BROWSER, _TESTS_BEFORE_PUSH)}
"""The reflexes that a project may switch on, by id."""
