"""Publishing a package, and creating a tag or a release."""

from collections.abc import Iterator

from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.defaults.objection import objection_by
from axiom_daemon.guard.defaults.pushes import TAG_ADVICE
from axiom_daemon.shell import options
from axiom_daemon.shell.command import Command
from axiom_daemon.shell.gitcall import GitCall

_SubcommandsByProgram = dict[str, list[list[str]]]


def _by_program(commands: str) -> _SubcommandsByProgram:
    table: _SubcommandsByProgram = {}
    for command in commands.split(","):
        program, *subcommand = command.split()
        table.setdefault(program, []).append(subcommand)
    return table


_PUBLISHING = _by_program("""
    npm publish, npm unpublish, pnpm publish, pnpm recursive publish, yarn publish, yarn npm publish, bun publish,
    yarn lerna publish, pnpm lerna publish, lerna publish, changeset publish, yarn changeset publish,
    pnpm changeset publish, np, deno publish, jsr publish, vsce publish, ovsx publish, nx release publish, rush publish,
    twine upload, uv publish, poetry publish, hatch publish, flit publish, pdm publish, rye publish, maturin publish,
    maturin upload, anaconda upload, cargo publish, cargo workspaces publish, wasm-pack publish, gem push, rake release,
    dotnet nuget push, nuget push, pod trunk push, pod repo push, dart pub publish, flutter pub publish, mix hex.publish,
    rebar3 hex publish, helm push, cabal upload, stack upload, luarocks upload, conan upload, choco push, sbt publish,
    sbt publishSigned, lein deploy, ansible-galaxy collection publish
""")
_RELEASING = _by_program("""
    gh release create, gh release new, gh release delete, gh release upload, glab release create, hub release create,
    goreleaser release, semantic-release, release-it, standard-version, cargo release, lerna version
""")
_HARMLESS = frozenset({"--dry-run", "--dryRun", "--dry-run=true", "--help", "-h", "--snapshot", "--noop", "--version"})
_MAVEN_PUBLISHING = frozenset({"deploy", "deploy:deploy", "deploy:deploy-file", "release:perform"})
_CREATES_NO_TAG = (
    "-l --list -d --delete -v --verify -n --contains --no-contains --merged --no-merged --points-at --help"
)
_GIT_TAG_VALUED = "-m -F -u --message --file --sort --format --local-user"
_VERSION_AND_API_VALUED = "-X --method -f -F -m -H --field --raw-field --jq -q --input"


def objections(command: Command, git_call: GitCall | None) -> Iterator[Objection]:
    """Yield the objections of `publish` and `release` to one command, which is `git_call` if it is git."""
    if not _HARMLESS.isdisjoint(command.arguments):
        return
    if _publishes(command):
        is_dry_run = command.program in ("cargo", "dart", "flutter") and "-n" in command.arguments
        if not is_dry_run:
            reason = "A published package cannot be taken back."
            advice = "Use its dry run to check the package, and let the user publish it."
            yield objection_by("publish", " ".join(command.words), reason, advice)
    elif _is_listed(_RELEASING, command) or _creates_tag(command, git_call):
        reason = "This creates a tag or a release, which often sets off a deployment."
        yield objection_by("release", " ".join(command.words), reason, TAG_ADVICE)


def _is_listed(table: _SubcommandsByProgram, command: Command) -> bool:
    if command.program not in table:
        return False
    arguments = command.arguments
    chooses_workspaces = arguments[:1] == ("workspace",) or arguments[:2] == ("workspaces", "foreach")
    if command.program == "yarn" and chooses_workspaces:
        arguments = arguments[2:]
    return any(options.subcommand_rest(arguments, subcommand) is not None for subcommand in table[command.program])


def _publishes(command: Command) -> bool:
    program = command.program
    arguments = command.arguments
    if program in ("mvn", "mvnw"):
        return not _MAVEN_PUBLISHING.isdisjoint(arguments)
    if program in ("gradle", "gradlew"):
        tasks = [word.rpartition(":")[2] for word in options.parse(arguments, "-x --tests -p").operands]
        return any(task.startswith("publish") and not task.endswith("MavenLocal") for task in tasks)
    if program.startswith("python"):
        return arguments[:1] == ("setup.py",) and "upload" in arguments
    return _is_listed(_PUBLISHING, command)


def _creates_tag(command: Command, git_call: GitCall | None) -> bool:
    if git_call:
        return _git_creates_tag(git_call)
    program = command.program
    if program not in ("npm", "pnpm", "yarn", "gh"):
        return False
    parsed = options.parse(command.arguments, _VERSION_AND_API_VALUED)
    if program == "gh":
        return parsed.operands[:1] == ["api"] and _api_call_creates_tag(command, parsed)
    if parsed.operands[:1] != ["version"] or parsed.has("--no-git-tag-version"):
        return False
    if program == "yarn":
        return parsed.has("--patch --minor --major --new-version")
    switches_tag_off = "false" in parsed.values("--git-tag-version") or "false" in parsed.operands
    return len(parsed.operands) > 1 and not switches_tag_off


def _git_creates_tag(call: GitCall) -> bool:
    if call.subcommand not in ("tag", "update-ref"):
        return False
    parsed = options.parse(call.arguments, _GIT_TAG_VALUED)
    if not parsed.operands:
        return False
    if call.subcommand == "tag":
        return not parsed.has(_CREATES_NO_TAG)
    return parsed.operands[0].startswith("refs/tags/")


def _api_call_creates_tag(command: Command, parsed: options.Arguments) -> bool:
    if methods := parsed.values("-X --method"):
        is_post = any(method.upper() == "POST" for method in methods)
    else:
        is_post = parsed.has("-f -F --field --raw-field --input")
    goes_to_releases = any(path.rstrip("/").endswith(("/releases", "/git/tags")) for path in parsed.operands)
    names_tag = any("ref=refs/tags/" in word for word in command.arguments)
    return is_post and (goes_to_releases or names_tag)
