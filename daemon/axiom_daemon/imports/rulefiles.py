"""Agents' instruction files. Most of their text is description; the choices and prohibitions become proposals."""

import os
import re
from collections.abc import Iterator
from typing import Any

from axiom_client.protocol.capture import Proposal
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.loose import FieldError
from axiom_client.protocol.rules import Rule
from axiom_client.text import slug
from axiom_daemon.capture import cues, proposals
from axiom_daemon.imports.batch import At, ImportBatch
from axiom_daemon.imports.outline import items_of, plain, sections_of, sentences, split_front_matter
from axiom_daemon.records.matching import BadPattern, CommandSet
from axiom_daemon.records.scope import check_globs
from axiom_daemon.records.tidying import tidy_paths
from axiom_daemon.secrets import strings_in

NAME = re.compile(
    r"(?i)(?P<folder>.*?)(?:^|/)(?:(?:\.claude/)?(?:claude|agents?|gemini)\.md|\.(?:cursor|windsurf|cline)rules|(?:\.github/)?copilot-instructions\.md"
    r"|(?:\.(?:cursor|windsurf|claude)/rules|\.clinerules)/.*\.mdc?|[^/]*\.mdc|(?:\.github/instructions/)?[^/]*\.instructions\.md)"
)
_OUR_BLOCK = re.compile(r"(?s)<!-- axiom:begin -->.*?<!-- axiom:end -->")
_LEAD = re.compile(r"(?i)^[^\w`]*(?:(?:important|note|critical|warning|rule|remember|caution)\b\W+)?(?:please )?")
_NEVER = r"(?:(?:you|we|agents?) )?(?:never|(?:do|must|should|shall|may) ?not(?: ever)?|don't(?: ever)?|mustn't|avoid)"
_PROHIBITION = re.compile(
    rf"(?i){_NEVER} (?!forget|hesitate|worry|be afraid|need|have )\S|no (?!need|longer|more than)\S|.*\b(?:is"
    r"|are) (?:strictly )?(?:forbidden|banned|prohibited|not allowed)\b"
)
_RULE_OF_THUMB = re.compile(
    r"(?i)(?:(?:you|we) )?(?:must |should )?(?:always|only use|prefer)\b|.{3,80}?\b(?:must|shall)\b"
    r"|.*[,;—-] (?:never|do not|don't) \w"
)
_USING = re.compile(r"(?i)(?:we |this (?:project|repo\w*|codebase|app) )?uses? (?!th(?:is|e following|ese)\b)")
_FORBIDDING_HEADING = re.compile(
    r"(?i)(?:things |what )?(?:(?:to )?never(?: do)?|do not|don t|don ts|not to do|forbidden.*|prohibited.*|(?:to )?avoid)"
)
_STACK_HEADING = re.compile(r"(?i).*\b(?:stack|technolog\w+|decisions|libraries)\b")
_HARD = re.compile(r"(?i)\b(?:never|must|forbidden|banned|prohibited|not allowed|do not|don't)\b")
_LIST_OF_CODE = r"((?:`[^`]+`(?:,? (?:or|and|nor) |, |/)?)+)"
_RUNS = re.compile(rf"(?i){_NEVER} (?:(run|running|execute|invoke)|use|using) {_LIST_OF_CODE}(.*)")
_TOUCHES = re.compile(
    rf"(?i){_NEVER} (?:manually |directly |hand-)?((?:(?:edit|modify|change|touch|write to|delete|read"
    r"|open)(?:ing)?(?:, | or | and )?)+) "
    rf"(?:(?:any |the |generated )*(?:files?|code|anything) (?:in|under|inside) )?(?:the )?{_LIST_OF_CODE}(.*)"
)
# After these, the prohibition is still absolute. Anything else, such as "on main" or "without asking", narrows it.
_ABSOLUTE = re.compile(
    r"(?i) ?(?:folder|directory|files?)? ?(?:directly|manually|by hand|yourself|here|ever|in this \w+)? ?(?:$"
    r"|[.!;:(—–-]|, (?:use|it|they|run)|because|as |since)"
)
_ASKS = re.compile(r"(?i).*\b(?:without|unless)\b.*\b(?:ask|approv|permi|confirm|told|request|instruct)")
_PROGRAMS = frozenset(
    "git npm npx yarn pnpm bun pip pip3 uv poetry conda cargo go docker kubectl terraform helm make sudo rm gh aws".split()
)


def _rule(statement: str) -> Rule | None:
    """The guard rule that says just what a prohibition does, if there is one."""
    found = _RUNS.match(statement) or _TOUCHES.match(statement)
    if not found or not (_ABSOLUTE.match(found[3]) or _ASKS.match(found[3])):
        return None
    items = tuple(re.findall(r"`([^`]+)`", found[2]))
    fields: dict[str, Any] = {
        "id": slug(f"no {items[0]}"),
        "reason": statement,
        "action": "ask" if _ASKS.match(found[3]) else "deny",
    }
    try:
        if found.re is _RUNS:
            if not all(
                re.fullmatch(r"[\w./-]+(?: [^<>{}]+)?", each) and (found[1] or each.split()[0] in _PROGRAMS)
                for each in items
            ):
                return None
            CommandSet((each, None) for each in items)
            return Rule(**fields, commands=items)
        globs = tuple(each.removeprefix("./") for each in items)
        check_globs("paths", globs)
    except (BadPattern, FieldError):
        return None
    if not all(re.fullmatch(r"[^\s()<>]*(?:[/*]|\.\w{1,8}$)[^\s()<>]*", each) for each in globs):
        return None
    return Rule(**fields, paths=globs) if re.search("(?i)read|open", found[1]) else Rule(**fields, read_only=globs)


def _statements(body: str) -> Iterator[tuple[int, str, str]]:
    """The line, the sentence, and the rest of its paragraph."""
    for section in sections_of(body):
        is_forbidding = bool(_FORBIDDING_HEADING.fullmatch(section.name))
        for item in items_of(section):
            text = plain(item.text).replace("’", "'")
            if item.indent is None:
                is_forbidding = bool(
                    _FORBIDDING_HEADING.fullmatch(section.name)
                    or _FORBIDDING_HEADING.fullmatch(re.sub(r"\W+", " ", text).strip())
                )
            said = [_LEAD.sub("", each) for each in sentences(text)] if not text.startswith("|") else []
            if (
                said
                and item.indent is not None
                and (is_forbidding or text.startswith("❌"))
                and not _is_statement(said[0])
            ):
                said[0] = (
                    f"Do not {said[0][:1].lower()}{said[0][1:]}"
                    if re.match(r"[A-Za-z][a-z]+(?<!ing)(?<![^s]s) ", said[0])
                    else f"Avoid {said[0]}"
                )
            is_stack = item.indent is not None and _STACK_HEADING.match(section.name) and len(text) < 120
            for index, sentence in enumerate(map(_without_label, said)):
                if (
                    6 <= len(sentence) <= 300
                    and sentence[-1] not in "?:"
                    and (_is_statement(sentence) or (is_stack and cues.names_technology(sentence)))
                ):
                    yield (
                        item.number,
                        sentence.rstrip(".!"),
                        " ".join(each for each in said[index + 1 :] if not _is_statement(each)),
                    )


def _without_label(sentence: str) -> str:
    label, colon, rest = sentence.partition(": ")
    return rest if colon and len(label) < 40 and not _is_statement(label) and _is_statement(rest) else sentence


def _is_statement(sentence: str) -> bool:
    is_choice = _USING.match(sentence) and (
        cues.names_technology(sentence) or re.search(r"(?i)instead of|rather than|, not |\bonly\b|for all\b", sentence)
    )
    return bool(
        is_choice
        or _PROHIBITION.match(sentence)
        or _RULE_OF_THUMB.match(sentence)
        or any(kind == "decision" for kind, _ in cues.statements(sentence))
    )


def _scope(haul: ImportBatch, path: str, front: dict[str, Any]) -> tuple[str, ...]:
    """A file's own globs, or else the folder that it is for."""
    named = NAME.fullmatch(haul.shown(path))
    folder = named["folder"] if named and not os.path.isabs(haul.shown(path)) else ""
    typed = (
        []
        if str(front.get("alwaysapply")).lower() == "true"
        else [front.get(key) for key in ("globs", "applyto", "paths")]
    )
    globs = [each.strip(" '\"[]") for text in strings_in(typed) for each in re.split(r",(?![^{]*\})", text)]
    globs = [each for each in globs if each not in ("", "*", "**", "**/*")]
    try:
        return tidy_paths(tuple(f"{folder}/{each}" for each in globs or ["**"]) if folder else tuple(globs))
    except FieldError as error:
        haul.warn(At(path, 1), f"{error} Its statements are proposed for the whole project.")
        return ()


def read(haul: ImportBatch, path: str) -> None:
    if (text := haul.text_of(path)) is None:
        return
    front, body = split_front_matter(_OUR_BLOCK.sub(lambda found: "\n" * found[0].count("\n"), text))
    paths, origin = _scope(haul, path, front), haul.origin(path)
    found = haul.proposals[origin] = []
    for line, statement, rest in _statements(body):
        is_hard = _PROHIBITION.match(statement) and _HARD.search(statement)
        draft = Draft(
            title=statement[:1].upper() + statement[1:],
            rationale=rest,
            paths=paths,
            enforcement="required" if is_hard else "advisory",
            origin=f"{origin}:{line}",
        )
        # A rule holds everywhere, so a file that is for only part of the project offers none.
        rule = None if paths else _rule(statement)
        found.append(
            (Proposal(proposals.id_of(draft), draft, statement, "rule" if rule else "decision", rule), At(path, line))
        )
    if not found:
        haul.skip(At(path), "nothing in it reads as a decision or a prohibition.")
