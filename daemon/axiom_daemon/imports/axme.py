"""AXME Code's `.axme-code/` folder. Its front matter looks like YAML, and is not."""

import glob
import os
import re
from collections.abc import Iterator
from typing import Any, get_args

import yaml
from msgspec.structs import replace

from axiom_client.protocol.coordination import Priority
from axiom_client.protocol.decisions import Decision, Enforcement
from axiom_client.protocol.memories import Memory
from axiom_client.protocol.rules import Rule
from axiom_client.protocol.sessions import Handoff
from axiom_client.text import counted, one_line, slug
from axiom_daemon.imports.adr.status import read_status
from axiom_daemon.imports.batch import At, ImportBatch, Job, id_for, lowered, word
from axiom_daemon.imports.outline import as_markdown, items_of, sections_of, split_front_matter
from axiom_daemon.memory.soul import CONTEXT, CONVENTIONS
from axiom_daemon.secrets import strings_in

# What AXME writes into every project, with nothing to tell it from the user's own entries.
_STOCK = frozenset(
    "main,master,develop,rm -rf /,chmod 777,curl | sh,curl | bash,wget | sh,git push --force,git checkout -- .,git clean -f,"
    "git reset --hard,gh workflow run deploy-prod,gh release create,npm publish,twine upload,docker push,dotnet nuget push,"
    "mvn deploy,git tag,shutdown,reboot,halt,poweroff,mkfs,dd if=,/etc/passwd,/etc/shadow,~/.ssh/id_*,~/.aws/credentials,"
    "~/.gnupg/*,.env,*.pem,*.key".split(",")
)


def _files(folder: str, *patterns: str) -> list[str]:
    found = (glob.glob(each, root_dir=folder, include_hidden=True) for each in patterns)
    return [
        f"{folder}/{name}" for names in found for name in sorted(names) if os.path.basename(name).lower() != "index.md"
    ]


def _documents(haul: ImportBatch, folder: str, *patterns: str) -> Iterator[tuple[dict[str, Any], str, At]]:
    """Each file's fields, and its text without the heading that repeats the title."""
    for path in _files(folder, *patterns):
        if (text := haul.text_of(path)) is None:
            continue
        fields, body = split_front_matter(text, is_yaml=False)
        if fields.get("title"):
            sections = [each._replace(heading="") if each.level == 1 else each for each in sections_of(body)]
            yield fields, as_markdown(sections), At(path, 1)
        else:
            haul.fail(At(path, 1), "it has no front matter with a `title`.")


def _identity(haul: ImportBatch, path: str) -> str:
    """The same after a record is archived."""
    return id_for(haul.origin(path).replace("archive/", "").removeprefix(".axme-code/"))


def _decisions(haul: ImportBatch, folder: str) -> None:
    documents = list(_documents(haul, folder, "archive/decisions/*.md", "decisions/*.md"))
    numbers = [(word(fields.get("id")), _identity(haul, at.path)) for fields, _, at in documents]
    replaced: dict[str, list[str]] = {identity: [] for _, identity in numbers}
    for (fields, _, at), (_, identity) in zip(documents, numbers, strict=True):
        links = [
            (key, word(e))
            for key in ("supersedes", "supersededby")
            for e in fields.get(key, "").split(",")
            if e.strip()
        ]
        for key, name in links:
            if len(others := [other for number, other in numbers if number == name and other != identity]) != 1:
                haul.warn(
                    at, f"{len(others) or 'no'} other decisions have the id {name.upper()}, so the link is not taken."
                )
            else:
                replaced[identity if key == "supersedes" else others[0]].append(
                    others[0] if key == "supersedes" else identity
                )
    for (fields, body, at), (_, identity) in zip(documents, numbers, strict=True):
        status = "superseded" if fields.get("supersededby") else read_status([fields.get("status") or "active"])
        if status is None or (status == "active" and word(fields.get("source")) == "preset"):
            why = (
                "it is AXME's stock text" if status else f"the status `{fields['status']}` is not one that Axiom knows"
            )
            haul.warn(at, f"{why}, so the record is taken as proposed.")
            status = "proposed"
        ended = fields.get("revokedreason") or fields.get("archivedreason")
        decision = Decision(
            id=identity,
            title=fields["title"],
            rationale=body + f"\n\nRevoked: {ended}" * bool(ended),
            status="retired" if at.path.startswith(f"{folder}/archive/") and status != "superseded" else status,
            enforcement=next(
                (each for each in get_args(Enforcement) if each == word(fields.get("enforce"))), "informational"
            ),
            supersedes=tuple(replaced[identity]),
            created=haul.date(fields.get("date"), at),
            origin=haul.origin(at.path),
        )
        haul.add_decision(decision, at)


def _memories(haul: ImportBatch, folder: str) -> None:
    for fields, body, at in _documents(haul, folder, "archive/memory/*/*.md", "memory/*/*.md"):
        created = haul.date(fields.get("date"), at)
        memory = Memory(
            id=_identity(haul, at.path),
            kind="feedback" if word(fields.get("type")) == "feedback" else "pattern",
            title=fields["title"],
            body=body,
            tags=(fields.get("keywords", ""),),
            status="retired" if at.path.startswith(f"{folder}/archive/") else "active",
            created=created,
            last_verified=created[:10],
            origin=haul.origin(at.path),
        )
        haul.add_memory(memory, at)


def _safety(haul: ImportBatch, path: str) -> None:
    try:
        text = haul.text_of(path) or ""
        groups = lowered(
            yaml.load(re.sub(r"(?m)(^|[\s\[,])\*(?=\w)", r"\1", text), yaml.CBaseLoader)
        )  # Aliases could expand without limit.
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        haul.fail(
            At(path, mark.line + 1 if mark else None),
            f"this is not valid YAML ({getattr(error, 'problem', 'a control character')}).",
        )
        return
    lists = {key: list(strings_in(value)) for group in groups.values() for key, value in lowered(group).items()}
    stock = 0
    for key in ("protectedbranches", "deniedprefixes", "deniedcommands", "deniedpaths", "readonlypaths"):
        for entry in filter(None, map(str.strip, lists.get(key, ()))):
            at = At(path, text.count("\n", 0, max(text.find(entry), 0)) + 1)
            globs = ("/" * entry.startswith("/") + entry,)
            rule = Rule(id=slug(f"no {entry}"), reason=f"This project's safety rules forbid `{entry}`.")
            if entry in _STOCK:
                stock += 1
            elif key == "protectedbranches":
                haul.policy.append(("protected_branches", entry, at))
            elif key == "readonlypaths":
                haul.rules.append(
                    (replace(rule, reason=f"`{entry}` is read-only in this project.", read_only=globs), at)
                )
            else:
                haul.rules.append(
                    (replace(rule, paths=globs) if key == "deniedpaths" else replace(rule, commands=(entry,)), at)
                )
    if stock:
        haul.skip(At(path), f"{counted(stock, 'stock rule')} of AXME's own. Axiom's default policy takes their place.")


def _handoffs(haul: ImportBatch, folder: str) -> None:
    found = {}
    for path in _files(folder, "plans/handoff.md", "plans/handoff-*.md"):
        text, at = haul.text_of(path) or "", At(path, 1)
        head = {
            name.lower(): value.strip()
            for name, value in re.findall(r"(?i)\b(date|session|stopped at): *([^|\n]*)", text)[::-1]
        }
        parts = {e.name: [i.text for i in items_of(e) if word(i.text) != "none"] for e in sections_of(text)}
        if not head.get("session"):
            haul.fail(at, "it has no `Session:` line.")
            continue
        found[head["session"].lower()] = (
            Handoff(
                session=f"axme-{head['session'].lower()}",
                host="axme",
                root=haul.root,
                started=haul.date(head.get("date"), at),
                ended=True,
                task=head.get("stopped at", ""),
                summary="; ".join(
                    [
                        *parts.get("summary", ()),
                        *parts.get("in progress", ()),
                        *(f"Uncommitted work on {e}" for e in parts.get("dirty branches", ())),
                    ]
                ),
                pull_requests=[each.rpartition(" - ")[2] for each in parts.get("prs", ())],
                last_test="; ".join(parts.get("test results", ())),
                blockers=parts.get("blockers", []),
                next_steps=parts.get("next steps", []),
            ),
            at,
        )
    haul.handoffs += sorted(found.values(), key=lambda each: each[0].started)


def _questions(text: str) -> Iterator[str]:
    for section in sections_of(text):
        said = {
            name.lower(): value.strip()
            for name, value in re.findall(r"(?s)\*\*(\w+)\*\*:(.*?)(?=\n\*\*|\Z)", section.text)
        }
        if "question" in said:
            answer = said.get("answer", "").replace("_(empty)_", "") or "Not answered yet."
            yield one_line(f"- {said['question']} {answer} {said.get('context', '')}")


def read(haul: ImportBatch, folder: str) -> None:
    _decisions(haul, folder)
    _memories(haul, folder)
    _safety(haul, f"{folder}/safety/rules.yaml")
    _handoffs(haul, folder)
    for fields, body, at in _documents(haul, folder, "backlog/*.md"):
        title = re.sub(r'\\+(["\\])', r"\1", re.sub(r'^"(.*)"$', r"\1", fields["title"]))
        priority: Priority = next(
            (each for each in get_args(Priority) if each == word(fields.get("priority"))), "medium"
        )
        state = "done" if word(fields.get("status")) == "done" else "open"
        haul.jobs.append(
            (Job(haul.origin(at.path), title, body, priority, state, haul.date(fields.get("created"), at)), at)
        )
    for name in ("stack", "structure", "glossary", "patterns"):
        if text := as_markdown(sections_of(haul.text_of(path := f"{folder}/oracle/{name}.md") or ""), top=3):
            haul.soul.append(
                (CONVENTIONS if name == "patterns" else CONTEXT, f"## {name.capitalize()}\n\n{text}", At(path))
            )
    if questions := list(_questions(haul.text_of(path := f"{folder}/open-questions.md") or "")):
        haul.soul.append((CONTEXT, "\n".join(["## Questions", "", *questions]), At(path)))
    for path in _files(folder, "worklog.*", "sessions", "deploy", "test-plan.yaml", "plans/*.md"):
        if not os.path.basename(path).startswith("handoff"):
            haul.skip(At(path), "Axiom has no place for AXME's logs, plans and checklists.")
