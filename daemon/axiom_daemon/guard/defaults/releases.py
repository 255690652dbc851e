"""Publishing a package, and creating a tag or a release."""

from collections import defaultdict
from collections.abc import Iterator

from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.defaults.pushes import TAG_ADVICE
from axiom_daemon.shell import gitcall, options
from axiom_daemon.shell.command import Command


def _by_program(text: str) -> dict[str, list[list[str]]]:
    table = defaultdict(list)
    for program, *verbs in map(str.split, text.split(",")):
        table[program].append(verbs)
    return dict(table)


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
_HARMLESS = ("--dry-run", "--dryRun", "--dry-run=true", "--help", "-h", "--snapshot", "--noop", "--version")
_TAG_READING = "-l --list -d --delete -v --verify -n --contains --no-contains --merged --no-merged --points-at --help"


def objections(command: Command) -> Iterator[Objection]:
    program, arguments = command.program, command.arguments
    if any(flag in arguments for flag in _HARMLESS):
        return
    line = " ".join(command.words)
    if _is_listed(_PUBLISHING, command) or _publishes_otherwise(program, arguments):
        if not (program in ("cargo", "dart", "flutter") and "-n" in arguments):
            advice = "Use its dry run to check the package, and let the user publish it."
            yield Objection("publish", "deny", line, "A published package cannot be taken back.", advice)
    elif _is_listed(_RELEASING, command) or _tags(command):
        yield Objection(
            "release", "ask", line, "This creates a tag or a release, which often sets off a deployment.", TAG_ADVICE
        )


def _is_listed(table: dict[str, list[list[str]]], command: Command) -> bool:
    arguments = command.arguments
    if (command.program == "yarn" and arguments[:1] == ("workspace",)) or (
        command.program == "yarn" and arguments[:2] == ("workspaces", "foreach")
    ):
        arguments = arguments[2:]
    return any(options.subcommand_rest(arguments, verbs) is not None for verbs in table.get(command.program, ()))


def _publishes_otherwise(program: str, arguments: tuple[str, ...]) -> bool:
    if program in ("mvn", "mvnw"):
        return bool({"deploy", "deploy:deploy", "deploy:deploy-file", "release:perform"} & set(arguments))
    if program in ("gradle", "gradlew"):
        tasks = (word.rpartition(":")[2] for word in options.parse(arguments, "-x --tests -p").operands)
        return any(task.startswith("publish") and not task.endswith("MavenLocal") for task in tasks)
    return program.startswith("python") and arguments[:1] == ("setup.py",) and "upload" in arguments


def _tags(command: Command) -> bool:
    if call := gitcall.read(command):
        parsed = options.parse(call.arguments, "-m -F -u --message --file --sort --format --local-user")
        creates = call.subcommand == "tag" and bool(parsed.operands) and not parsed.has(_TAG_READING)
        return creates or (
            call.subcommand == "update-ref" and any(w.startswith("refs/tags/") for w in parsed.operands[:1])
        )
    parsed = options.parse(command.arguments, "-X --method -f -F -m -H --field --raw-field --jq -q --input")
    if command.program in ("npm", "pnpm") and parsed.operands[:1] == ["version"]:
        is_untagged = (
            parsed.has("--no-git-tag-version") or "false" in parsed.values("--git-tag-version") + parsed.operands
        )
        return len(parsed.operands) > 1 and not is_untagged
    if command.program == "yarn" and parsed.operands[:1] == ["version"]:
        return parsed.has("--patch --minor --major --new-version") and not parsed.has("--no-git-tag-version")
    if command.program == "gh" and parsed.operands[:1] == ["api"]:
        methods = parsed.values("-X --method") or ["POST"] * parsed.has("-f -F --field --raw-field --input")
        is_release = any(each.rstrip("/").endswith(("/releases", "/git/tags")) for each in parsed.operands)
        return "POST" in map(str.upper, methods) and (
            is_release or any("ref=refs/tags/" in w for w in command.arguments)
        )
    return False
