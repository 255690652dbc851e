"""Edits that look like an architectural choice: a new dependency, service or schema."""

import os
import re
from collections.abc import Iterator

from axiom_daemon.checks import installs, manifests
from axiom_daemon.checks.activity import Activity
from axiom_daemon.checks.edits import text_after
from axiom_daemon.git import run as git
from axiom_daemon.guard.context import CallContext
from axiom_daemon.records.reading import current_text
from axiom_daemon.shell.access import Access

# By file name, what must be in the added text, and what to call it.
_SIGNS = [
    (re.compile(path), re.compile(text, re.MULTILINE | re.IGNORECASE), name)
    for path, text, name in (
        (r"(?:^|/)(?:docker-)?compose[\w.-]*\.ya?ml$", r"^\s*(?:image|build):", "a service"),
        (r"(?:^|/)Dockerfile[\w.-]*$", r"^FROM ", "a service"),
        (r"\.ya?ml$", r"^kind: (?:Deployment|StatefulSet|CronJob)", "a service"),
        (r"\.tf$", r"^(?:resource|module) ", "infrastructure"),
        (r"\.sql$|(?:^|/)(?:migrations?|migrate|alembic)/", r"create[ _]?(?:table|model)", "a schema"),
        (r"\.prisma$", r"^model ", "a schema"),
        (r"\.proto$", r"^service ", "a service"),
    )
]


def new_dependencies(activity: Activity, context: CallContext) -> Iterator[str]:
    """The packages that a finished call has installed or declared, which the last commit's manifest lacks."""
    for install in filter(None, map(installs.install_of, activity.commands)):
        for use in install.uses:
            manifest = context.relative(f"{install.folder}/{manifests.MANIFEST_OF[use.ecosystem]}")
            yield from [use.name] * bool(manifest and use.name not in _committed(context, manifest))
    for access, path in _writes(activity, context):
        if manifests.is_manifest(path):
            now = current_text(access.path) or ""
            is_applied = access.text in now and bool(now)
            declared = manifests.dependencies_in(path, now if is_applied else text_after(access, now) or now)
            old = (
                _committed(context, path)
                if not access.replacements
                else " ".join(each.old for each in access.replacements).split('"')
            )
            yield from (use.name for use in declared if use.name not in old and use.name in access.text)


def new_structure(activity: Activity, context: CallContext) -> Iterator[str]:
    for access, path in _writes(activity, context):
        old = "\n".join(each.old for each in access.replacements)
        for name_pattern, text_pattern, name in _SIGNS:
            if name_pattern.search(path) and len(text_pattern.findall(access.text)) > len(text_pattern.findall(old)):
                yield f"{name} in {os.path.basename(path)}"


def _writes(activity: Activity, context: CallContext) -> Iterator[tuple[Access, str]]:
    return (
        (each, path) for each in activity.accesses if each.mode == "write" and (path := context.relative(each.path))
    )


def _committed(context: CallContext, path: str) -> list[str]:
    text = git.ask(context.location.root, "cat-file", "blob", f"HEAD:{path}", seconds=0.5) or ""
    return [use.name for use in manifests.dependencies_in(path, text)]
