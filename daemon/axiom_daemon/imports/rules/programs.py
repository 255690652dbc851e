"""Telling a command from the other things that people put between backticks."""

import re

PROGRAMS = frozenset(
    """
    ansible-playbook apt apt-get aws az bazel biome black brew buf bun bundle bunx cargo clang-format cmake composer conda
    ctest curl dart deno docker docker-compose dotnet eslint flake8 flutter gcloud gh git go gofmt golangci-lint gradle
    hatch helm isort jest just kill killall kubectl make mise mix mvn mypy ninja nix node nox npm npx nx pdm php phpstan
    pip pip3 pipenv pipx pkill playwright pnpm pnpx podman poetry pre-commit prek prettier prisma psql pulumi pyright
    pytest python python3 rails rake rm rspec rubocop ruff rustfmt sbt sudo swift swiftformat swiftlint task terraform
    alembic drizzle-kit sqlc tox ts-node tsc turbo uv uvx vite vitest wget wrangler xcodebuild yarn zig
    """.split()
)
SHELL_LANGUAGES = ("", "sh", "bash", "shell", "zsh", "console")

_SCRIPT = re.compile(r"(?:\./|(?:\.?\w+/)?(?:bin|scripts?|tools|hack)/)[\w./-]+")
_PLAIN_WORDS = re.compile(r"[\w./][\w./:@=+, -]*")
_PLACEHOLDER = re.compile(r"(?i)\.\.\.|path/to|\b(?:foo|bar|xxx|your|my)\b|[_-]name\b|\bfilename\b|example")
_UPPER_CASE_OPERAND = re.compile(r" (?!HEAD\b)[A-Z_]{3,}\b(?!=)")
_VARIABLES = re.compile(r"^(?:[A-Z_]+=\S+ )+")


def is_command(code: str) -> bool:
    """Tell whether some code starts with a well-known program or a project's script."""
    program = without_variables(code).partition(" ")[0]
    return program in PROGRAMS or _SCRIPT.fullmatch(program) is not None


def is_literal(command: str) -> bool:
    """Tell whether a command is one command that can be run just as it is written."""
    has_placeholder = _PLACEHOLDER.search(command) or _UPPER_CASE_OPERAND.search(command)
    return _PLAIN_WORDS.fullmatch(command) is not None and not has_placeholder


def without_variables(command: str) -> str:
    return _VARIABLES.sub("", command)
