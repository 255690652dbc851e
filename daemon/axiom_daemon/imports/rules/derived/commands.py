"""Command checks, from "never run X", "ask before running X" and "use X, not Y"."""

import re

from axiom_daemon.imports.rules import programs
from axiom_daemon.imports.rules.derived import spellings
from axiom_daemon.imports.rules.derived.rule import AND_OR, Fields, Rule, codes_in, is_absolute, needs_consent
from axiom_daemon.imports.rules.grammar import NEVER, SUBJECT, any_of
from axiom_daemon.records.scope import stems
from axiom_daemon.rulefiles.verbs import VERBS

# Without backticks, only these are surely commands.
_BARE_PROGRAM = any_of("npm, npx, yarn, pnpm, bun, pip3?, uv, poetry, pipenv, conda, pdm, sudo, docker-compose")
_BARE_SUBCOMMAND = any_of("install, add, ci, publish, push, commit, stash, rebase, reset, clean, merge, destroy, apply")
_BARE = rf"(?:(?:git|terraform|{_BARE_PROGRAM}) {_BARE_SUBCOMMAND}(?: --?[a-z][\w-]*)*|{_BARE_PROGRAM}|--no-verify)"
_IDIOMS = {
    r"force[- ]push(?:ing|es)?": "git push --force",
    r"amend(?:ing)?(?: commits)?": "git commit --amend",
    r"(?:skip|bypass)(?:ping|ing)? (?:the )?(?:git |pre-commit |commit )?hooks": "--no-verify",
}
_TARGET = rf"(?:`[^`]+`|(?:{_BARE}|{'|'.join(_IDIOMS)})(?![\w.-]*\w))"
_TARGETS = rf"(?P<targets>{_TARGET}(?:{AND_OR}{_TARGET})*)(?: (?:commands?|flag|option|syntax))?"
_TARGETS += r"(?P<directly> directly)?(?P<rest>.*)"
_VERB = r"(?:(?P<run>run|running|execute|executing|invoke) |use |using |do |pass |call )?(?:the |bare |plain |raw )?"
_BAN = re.compile(rf"(?i)(?:{NEVER}(?: ever)?|no|forbidden:) {_VERB}{_TARGETS}")
_DECLARED_BAN = re.compile(
    rf"(?i)(?:running |using )?(?P<targets>{_TARGET}(?:{AND_OR}{_TARGET})*) (?:is|are) (?:strictly )?"
    r"(?:forbidden|banned|prohibited|not allowed)(?P<run>)(?P<directly>)(?P<rest>.*)"
)
_ASK = re.compile(
    rf"(?i){SUBJECT}(?:must )?(?:always )?(?:ask|confirm|get (?:\w+ )?(?:approval|permission))(?: (?:the user|first|me))?"
    rf"(?: for (?:\w+ )?(?:approval|permission|confirmation))?(?: before|:) {_VERB}{_TARGETS}"
)
_GENERAL_PURPOSE = any_of(
    "for (?:all |any )?(?:\\w+ )?(?:package management|packages|dependencies|dependency management|everything|scripts"
    "|commands|operations), as (?:the|your|our) package manager, to (?:install|manage) (?:packages|dependencies), "
    "to run (?:the )?tests, for (?:running )?(?:tests|testing), only, exclusively"
)
_CHOICE = re.compile(
    rf"(?i)(?:(?:we|this (?:project|repo|repository)) |you must )?(?:always |only )*(?:(?:uses?|run) (?:only )?)?"
    rf"(?P<chosen>{_TARGET})(?: {_GENERAL_PURPOSE})?,? (?:and |but )?"
    rf"(?:not|never|instead of|rather than|do not|don't) {_VERB}{_TARGETS}"
)
_PURPOSE = re.compile(rf"(?i) {_GENERAL_PURPOSE}")
_ABOUT_COMMITS = re.compile(
    r"(?i) (?:when committing|(?:on|for|with) (?:git )?commits?|to (?:skip|bypass) (?:\S+ )?hooks)"
)
_NARROWER_RUN = re.compile(r"(?i)\brun (?:only )?(?:an? |the )?(?:single|individual|specific|relevant|affected)\b")
_OPTION_TO_ADD = re.compile(r"(?i)(?:^|[.;,:-] )(?:always )?(?:add|pass|use) `(-[^`]*)`")
_RUNS_IN_ENVIRONMENT = ("uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "bundle exec", "docker", "mise")
_RUNS_A_PACKAGE = ("npx", "pnpm", "pnpm exec", "yarn", "bun", "bunx", "python -m")
_SCRIPT_FOLDERS = ("bin", ".venv/bin", "vendor/bin")
# These are also names of modules, types or colours.
_ALSO_OTHER_THINGS = frozenset(
    "black node task make just go mix swift pytest jest vitest playwright prisma vite".split()
)


def derive(rule: Rule) -> list[Fields]:
    """Return the check on the commands that a rule forbids or reserves for a person's consent, if it is plain."""
    match = _BAN.fullmatch(rule.clause) or _DECLARED_BAN.fullmatch(rule.clause) or _ASK.fullmatch(rule.clause)
    match = match or _CHOICE.fullmatch(rule.clause)
    if match is None:
        return []
    commands = _commands_in(match["targets"], is_said_to_run=bool(match["run"]))
    rest = match["rest"]
    if match.re is _CHOICE and not all(_is_replaced_by(command, match["chosen"]) for command in commands):
        return []
    if match.re is _CHOICE or all(spellings.are_rivals(each, "uv") or each in ("npm", "yarn") for each in commands):
        rest = _PURPOSE.sub("", rest, count=1)
    if "git commit --no-verify" in commands and _ABOUT_COMMITS.match(rest):
        commands = [command for command in commands if command != "git push --no-verify"]
        rest = _ABOUT_COMMITS.sub("", rest)
    asks = match.re is _ASK or needs_consent(rest)
    if not commands or not (is_absolute(rest) or needs_consent(rest)):
        return []
    if any(_is_also_asked_for(command, rule) for command in commands):
        return []
    return [_check(rule, commands, asks=asks, is_only_direct=bool(match["directly"]))]


def _is_also_asked_for(command: str, rule: Rule) -> bool:
    """Tell whether the file asks for some use of a forbidden command that no pattern can tell from the rest."""
    if _NARROWER_RUN.search(rule.nearby):
        return True
    for code in codes_in(rule.nearby):
        words = programs.without_variables(code)
        has_placeholder = words.startswith(f"{command} ") and not programs.is_literal(words)
        if has_placeholder or (words == command and code != command):
            return True
    if rule.paths or not any(command in family for family in spellings.PACKAGE_MANAGERS):
        return False
    names = "|".join(spellings.of(command).patterns)
    return re.search(rf"(?m)(?:^|[-*.] )Use `?(?:{names})`?(?:[.,]|$)", rule.file_text) is not None


def _commands_in(targets: str, *, is_said_to_run: bool) -> list[str]:
    """List the commands that a ban names, or none if its objects may all be something else."""
    commands: list[str] = []
    has_others = False
    for target in re.findall(f"(?i){_TARGET}", targets):
        written = target.strip("` ") if target.startswith("`") else _from_words(target.lower())
        if by_option := spellings.commands_for_option(written):
            commands += by_option
            continue
        is_known = programs.is_command(written) and written not in _ALSO_OTHER_THINGS
        is_run = is_said_to_run and (written in programs.PROGRAMS or _is_unknown_command(written))
        if (
            not (is_known or is_run)
            or not programs.is_literal(written)
            or written != programs.without_variables(written)
        ):
            has_others = True
        else:
            commands.append(written)
    return [command for command in commands if " " in command] if has_others else commands


def _is_unknown_command(code: str) -> bool:
    """Tell a command of a program that is not listed from the name of a task, such as `build` or `db push`."""
    program, _, arguments = code.partition(" ")
    return bool(arguments and re.fullmatch(r"[a-z][\w-]{2,}", program)) and program not in VERBS


def _from_words(words: str) -> str:
    for idiom, command in _IDIOMS.items():
        if re.fullmatch(idiom, words):
            return command
    return words


def _is_replaced_by(command: str, chosen: str) -> bool:
    """Tell whether what is chosen is a command that can stand for another in every use."""
    chosen = chosen.strip("`") if chosen.startswith("`") else chosen.lower()
    if not programs.is_command(chosen):
        return False
    is_whole_tool_for_one_use = (
        " " not in command and " " in chosen and command in ("npm", "yarn", "git", "go", "cargo")
    )
    return not is_whole_tool_for_one_use


def _check(rule: Rule, commands: list[str], *, asks: bool, is_only_direct: bool) -> Fields:
    never: list[str] = []
    unless: list[str] = []
    for command in commands:
        found = spellings.of(command)
        never += found.patterns
        unless += found.harmless
        unless += _recommended_forms(command, commands, rule.nearby)
        if is_only_direct:
            unless += _indirect_forms(command, rule.file_text)
    condition: Fields = {"never": list(dict.fromkeys(never))}
    if unless:
        condition["unless"] = list(dict.fromkeys(unless))
    folders = stems(rule.paths)
    if all(folders):
        condition["in"] = [f"{folder}**" for folder in dict.fromkeys(folders)]
    if asks:
        condition["ask"] = True
    change_folder = f"cd {folders[0]} && " if all(folders) else ""
    look_alikes = [f"grep -rn '{commands[0]}' docs", *(each for each in unless[:1] if " " in each)]
    return {
        "command": condition,
        "breaks": [change_folder + command for command in commands],
        "keeps": [change_folder + command for command in look_alikes],
    }


def _recommended_forms(command: str, forbidden: list[str], nearby: str) -> list[str]:
    """List the commands named beside a ban that would run into it, as `uv run pytest` does with a ban on `pytest`."""
    forms = []
    for code in codes_in(nearby):
        words = programs.without_variables(code).partition(" <")[0]
        if words in forbidden or not programs.is_literal(words):
            continue
        is_wrapper = words in _RUNS_IN_ENVIRONMENT
        is_longer_form = set(command.split()) < {word.rpartition("/")[2] for word in words.split()}
        if is_wrapper or is_longer_form or words.endswith(f"/{command}"):
            forms.append(words)
        if is_longer_form and words.startswith("python "):
            forms.append(words.replace("python", "python3", 1))
    for option in _OPTION_TO_ADD.findall(nearby):
        if option not in command.split():
            forms.append(f"{command} {option.removeprefix('-- ')}")
    return forms


def _indirect_forms(command: str, file_text: str) -> list[str]:
    """List the ways to run a command that is only not to be run "directly"."""
    forms = [f"{runner} {command}" for runner in _RUNS_A_PACKAGE] + [f"{each}/{command}" for each in _SCRIPT_FOLDERS]
    shown = [form for form in forms if re.search(rf"(?<![\w/]){re.escape(form)}\b", file_text)]
    return [f"uv run {command}", *shown, *_RUNS_IN_ENVIRONMENT]
