"""Must-run checks, from "run X before committing" and "after changing Y, run X"."""

import re
from typing import NamedTuple

from axiom_daemon.imports.rules import programs
from axiom_daemon.imports.rules.derived import files
from axiom_daemon.imports.rules.derived.rule import CODE_LIST, Fields, Rule, codes_in, is_absolute
from axiom_daemon.imports.rules.grammar import SUBJECT, any_of

_MOMENTS = {
    "commit": any_of(
        "committing(?: (?:any |your )?(?:changes|code))?, (?:every|each|any|a) commit, you commit, commits?"
    ),
    "push": any_of("pushing(?: (?:any |your )?(?:changes|code))?, (?:every|each|any|a) push, you push, push"),
    "gh pr create": any_of("(?:opening|creating|submitting|raising) (?:a |the |any |your )?(?:PR|pull request)s?"),
    "end": any_of(
        "finishing(?: (?:a|the|any|your) (?:task|work|change))?, you finish, completing (?:a|the|any|your) (?:task|work), "
        "(?:considering|marking|declaring) (?:a |the |any |your )?(?:task|work|change) (?:as )?(?:complete|done|finished)"
    ),
}
_SUFFIXES_BY_LANGUAGE = {
    "python": "py",
    "rust": "rs",
    "go": "go",
    "typescript": "{ts,tsx}",
    "javascript": "{js,jsx}",
    "ruby": "rb",
    "java": "java",
    "kotlin": "kt",
    "swift": "swift",
    "php": "php",
    "markdown": "md",
}
_LANGUAGE = any_of(", ".join(_SUFFIXES_BY_LANGUAGE))
_PATHS = rf"(?:files? (?:in|under) )?(?P<paths>{CODE_LIST})(?: files?)?"
_WHAT = rf"(?:(?:any|the|all|your) )?(?:(?P<language>{_LANGUAGE}) (?:code|files?)|{_PATHS})"
_ANY_CHANGE = re.compile(
    rf"(?i)after (?:making |you make |you(?: have|'ve)? (?:made|finished making) )?(?:any |every |each |all |your )?"
    rf"(?:(?P<language>{_LANGUAGE}) )?(?:code )?(?:changes?|edits?|modifications?)(?P<paths>)"
)
_SOME_CHANGE = re.compile(
    r"(?i)(?:after (?:changing|editing|modifying|updating|(?:making |any )?(?:changes|edits) (?:to|in))"
    rf"|(?:if|when|whenever|after) you (?:change|edit|modify|touch|update)) {_WHAT}"
)
_RUN = rf"{SUBJECT}(?:must |always |make sure to |be sure to |remember to |(?:don't|do not) forget to )*(?:re-?)?run:?"
_WHEN = r"(?P<when>(?:before|after|if|when(?:ever)?) .*?)"
_TAIL = r"(?: (?:to \w+ (?:(?!\b(?:if|when|only|for|unless)\b).)*|and (?:fix|ensure|make sure) .*))?"
_WHEN_LAST = re.compile(rf"(?i){_RUN} (?P<commands>{CODE_LIST})(?: locally)? {_WHEN}{_TAIL}")
_WHEN_FIRST = re.compile(rf"(?i){_WHEN}[,:] {_RUN}(?: (?P<commands>{CODE_LIST}))?{_TAIL}")
_LISTED = re.compile(
    rf"(?i){_RUN} (?:these |the following )?(?:commands |checks )?(?:in (?:order|sequence) )?"
    r"(?P<when>(?:before|after) .*)(?P<commands>)"
)
# Under any other heading, such as "Frontend", the rule may be for only part of the project.
_GENERAL_WORDS = frozenset(
    """
    a after agent agents ai always and before best boundaries build building changes check checking checklist checks code
    coding command commands commit commits committing common contributing contribution conventions core critical dev
    development do done essential finishing for format formatting general git guide guidelines hard important
    instructions key lint linting making mandatory must notes pr practices pre process project prs pull pushing quality
    quick reference request requests required requirements rules run running standards style submitting task test testing
    tests definition dependencies expectations management manager of package policy principles reminders verify
    the tooling tools type useful validation verification work workflow workflows working you your
    """.split()
)
_MOST_COMMANDS = 4
_NEVER_ENDS = re.compile(r"(?: (?:dev|start|serve|runserver|preview)|[ :-]watch)$")


class _When(NamedTuple):
    before: list[str]
    paths: tuple[str, ...] = ()


def derive(rule: Rule) -> list[Fields]:
    """Return a check for each command that a rule says to run at a plain moment."""
    match = _WHEN_LAST.fullmatch(rule.clause) or _WHEN_FIRST.fullmatch(rule.clause) or _LISTED.fullmatch(rule.clause)
    when = _read_when(match["when"], rule.folder) if match else None
    if match is None or when is None:
        return []
    written = codes_in(match["commands"] or "") or rule.listed_commands
    commands = [programs.without_variables(part.strip()) for each in written for part in each.split("&&")]
    if not 0 < len(commands) <= _MOST_COMMANDS or not all(map(_is_plain, commands)):
        return []
    if not when.paths and not rule.paths:
        paths = _paths_by_heading(rule.labels)
        if paths is None:
            return []
        when = when._replace(paths=paths)
    if re.search(r"`,? or `|` ?/ ?`", match["commands"] or ""):
        return [_check(commands, when, rule)]
    return [_check([command], when, rule) for command in commands]


def _read_when(phrase: str, folder: str) -> _When | None:
    if change := _ANY_CHANGE.fullmatch(phrase) or _SOME_CHANGE.fullmatch(phrase):
        if change["paths"]:
            globs = files.globs_for(change["paths"], folder)
            return _When(["commit", "end"], globs) if globs else None
        return _When(["commit", "end"], _globs_of_language(change["language"] or ""))
    for moment, words in _MOMENTS.items():
        before = re.match(rf"(?i)before {words}\b", phrase)
        if before and is_absolute(phrase[before.end() :]):
            return _When([moment])
    return None


def _globs_of_language(name: str) -> tuple[str, ...]:
    return (f"*.{_SUFFIXES_BY_LANGUAGE[name.lower()]}",) if name else ()


def _paths_by_heading(labels: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return the globs for the language that the headings name, or None if they may narrow the rule in another way."""
    words = set(re.findall(r"[a-z]+", " ".join(labels).lower())) - _GENERAL_WORDS
    if not words <= _SUFFIXES_BY_LANGUAGE.keys():
        return None
    return tuple(glob for word in sorted(words) for glob in _globs_of_language(word))


def _is_plain(command: str) -> bool:
    is_read_only_git = command.startswith("git ")
    if is_read_only_git or _NEVER_ENDS.search(command):
        return False
    return programs.is_command(command) and programs.is_literal(command)


def _check(commands: list[str], when: _When, rule: Rule) -> Fields:
    file = files.example_of(
        next((glob for glob in when.paths or rule.paths if not glob.startswith("!")), "src/main.txt")
    )
    if when.paths and rule.folder and "/" not in file:
        file = f"{rule.folder}/{file}"
    steps = {"commit": ["git commit -am change"], "push": ["git commit -am change", "git push"], "end": []}
    last_steps = steps.get(when.before[0], ["git commit -am change", when.before[0]])
    fields: Fields = {"paths": list(when.paths)} if when.paths else {}
    return fields | {
        "must-run": {"run": [command.removesuffix(" .") for command in commands], "before": when.before},
        "breaks": [{"writes": {file: "new"}, "run": last_steps}],
        "keeps": [{"writes": {file: "new"}, "run": [commands[0], *last_steps]}],
    }
