"""Path checks, from "never edit X" and "X is generated: do not edit it"."""

import re

from axiom_daemon.imports.rules import scopes
from axiom_daemon.imports.rules.derived.rule import AND_OR, Fields, Rule, is_absolute, needs_consent
from axiom_daemon.imports.rules.grammar import NEVER, any_of
from axiom_daemon.records.scope import expand_braces

_SUFFIXES = any_of("json, ya?ml, toml, lock, lockb, config, md, sum, xml, sql, rb, py, ts, go, rs, cs")
_TARGET = rf"(?:`[^`]+`|[\w./*-]+(?:\.{_SUFFIXES}|/)(?![\w/]))"
_TARGETS = rf"(?P<targets>{_TARGET}(?:{AND_OR}{_TARGET})*)(?: (?:files?|folders?|director(?:y|ies)))?"
_EDIT = any_of("edit, modify, change, touch, update, alter, write to, hand-edit, overwrite")
_EDITS = rf"(?:manually |directly )?{_EDIT}(?:(?:,? or |, | and |/)(?:{_EDIT}|delete|commit))*"
_BY_HAND = r"(?: (?:directly|manually|by hand))?"
_FILES_IN = (
    r"(?:(?:any|the|auto-generated|generated|existing) )*(?:(?:files?|code|anything|contents?|output) (?:in|under|inside|of) )?"
    r"(?:the )?"
)
_BAN = re.compile(rf"(?i){NEVER} {_EDITS} {_FILES_IN}{_TARGETS}{_BY_HAND}(?P<rest>.*)")
_ASK = re.compile(
    rf"(?i)(?:always )?ask before (?:editing|modifying|changing|touching) {_FILES_IN}{_TARGETS}(?P<rest>.*)"
)
_READING_BAN = re.compile(rf"(?i){NEVER} (?:read|open)(?: or {_EDIT})? {_FILES_IN}{_TARGETS}(?P<rest>.*)")
_THEN_BAN = (
    rf"(?:{NEVER} {_EDITS}(?: (?:it|them|(?:this|these|those) files?))?"
    r"|(?:must|should) (?:not|never) be (?:manually )?(?:edited|modified|changed))"
    rf"{_BY_HAND}"
)
_GENERATED = re.compile(
    rf"(?i)(?:all )?{_FILES_IN}{_TARGETS}(?: (?:is|are)|:| [-–—])? \(?(?:auto-?|automatically |code-|re)?generated\b"
    rf"(?:(?!\b(?:except|but|some|partly|mostly)\b).)*?{_THEN_BAN}(?P<rest>\)?(?:[;,.]| [-–—]) .*|\)?)"
)
_NAMED_THEN_BAN = re.compile(rf"(?i){_FILES_IN}{_TARGETS}(?::| [-–—])? \(?{_THEN_BAN}(?P<rest>\)?)")
_PATH = re.compile(r"[\w.*/{},@-]*(?:/[\w.*{},-]*|\*|\.[a-z]{1,10})|\.\w+")
# `process.env` and `user.id` look like files, and are not.
_KNOWN_FILE = re.compile(
    rf"(?i).*(?:[/*].*|\.(?:{_SUFFIXES}|js|tsx|h|txt|css|html|graphql|proto|prisma|snap|swift|kt|java|dart|pbxproj|resolved|nix))|\.\w[\w.]*"
)


def derive(rule: Rule) -> list[Fields]:
    """Return the check on the files that a clause says not to edit or not to read, if it is plain."""
    match = _BAN.fullmatch(rule.clause) or _ASK.fullmatch(rule.clause) or _READING_BAN.fullmatch(rule.clause)
    if match is None or not (is_absolute(match["rest"]) or needs_consent(match["rest"])):
        return []
    asks = match.re is _ASK or needs_consent(match["rest"])
    if match.re is _READING_BAN:
        return _checks(rule, match["targets"], "never_read", asks=asks)
    is_generated = re.search(r"(?i)generat", rule.nearby) and "migration" not in match["targets"].lower()
    return _checks(rule, match["targets"], "never_write" if is_generated else "never_edit", asks=asks)


def derive_from_title(rule: Rule) -> list[Fields]:
    """Return the check for a whole title that first names its files, and then says not to edit them."""
    match = _GENERATED.fullmatch(rule.clause) or _NAMED_THEN_BAN.fullmatch(rule.clause)
    if match is None:
        return []
    return _checks(rule, match["targets"], "never_edit", asks=False)


def globs_for(targets: str, folder: str) -> tuple[str, ...]:
    """Return the globs for a list of paths, or none if any of them may be something else."""
    globs = []
    for target in re.findall(f"(?i){_TARGET}", targets):
        path = target.strip("`").removeprefix("./")
        if not _PATH.fullmatch(path) or not _KNOWN_FILE.fullmatch(path) or ".." in path or path.startswith(("/", "@")):
            return ()
        if path.startswith("*/"):
            path = f"*{path}"
        if path == "README.md":  # Any folder may have one of its own.
            path = f"/{path}"
        is_folder = path.endswith("/") or ("/" in path and not {".", "*"}.intersection(path.rpartition("/")[2]))
        globs.append(f"{path.rstrip('/')}/**" if is_folder else path)
    return scopes.inside(folder, tuple(globs))


def example_of(glob: str) -> str:
    """Return the path of a file that a glob selects."""
    path = expand_braces(glob)[0].replace("**/", "").lstrip("/")
    return path.replace("**", "file.txt").replace("*", "a")


def _checks(rule: Rule, targets: str, key: str, *, asks: bool) -> list[Fields]:
    globs = globs_for(targets, rule.folder)
    if not globs:
        return []
    condition: Fields = {key: list(globs)}
    if key != "never_read":
        condition["by_hand"] = True
    if asks:
        condition["ask"] = True
    file = example_of(globs[0])
    if key == "never_read":
        return [{"path": condition, "breaks": [f"cat {file}"], "keeps": [f"echo {file}"]}]
    edit = {"files": {file: "old"}, "writes": {file: "new"}}
    return [{"path": condition, "breaks": [edit], "keeps": [f"cat {file}"]}]
