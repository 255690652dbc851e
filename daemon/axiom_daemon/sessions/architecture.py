"""Edits that look like an architectural choice: a new dependency, service or schema."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from axiom_daemon.checks import installs, manifests
from axiom_daemon.checks.activity import Activity
from axiom_daemon.checks.edits import text_after
from axiom_daemon.git import repository
from axiom_daemon.guard.context import CallContext
from axiom_daemon.records.reading import current_text
from axiom_daemon.shell.access import Access


class _Sign(NamedTuple):
    path: re.Pattern[str]
    added_text: re.Pattern[str]
    name: str


def _sign(path: str, added_text: str, name: str) -> _Sign:
    return _Sign(re.compile(path), re.compile(added_text, re.MULTILINE | re.IGNORECASE), name)


_SIGNS = (
    _sign(r"(?:^|/)(?:docker-)?compose[\w.-]*\.ya?ml$", r"^[ \t]*(?:image|build):", "a service"),
    _sign(r"(?:^|/)Dockerfile[\w.-]*$", r"^FROM ", "a service"),
    _sign(r"\.ya?ml$", r"^kind: (?:Deployment|StatefulSet|CronJob)", "a service"),
    _sign(r"\.tf$", r"^(?:resource|module) ", "infrastructure"),
    _sign(r"\.sql$|(?:^|/)(?:migrations?|migrate|alembic)/", r"create[ _]?(?:table|model)", "a schema"),
    _sign(r"\.prisma$", r"^model ", "a schema"),
    _sign(r"\.proto$", r"^service ", "a service"),
)


def new_structure(activity: Activity, context: CallContext) -> Iterator[str]:
    """Yield a phrase for each service, schema or piece of infrastructure that a finished call has added."""
    for access, path in _writes(activity, context):
        replaced = "\n".join(replacement.old for replacement in access.replacements)
        for sign in _SIGNS:
            if not sign.path.search(path):
                continue
            if len(sign.added_text.findall(access.text)) > len(sign.added_text.findall(replaced)):
                yield f"{sign.name} in {os.path.basename(path)}"


def new_dependencies(activity: Activity, context: CallContext) -> Iterator[str]:
    """Yield the packages that a finished call has installed or declared, which the last commit lacks. It runs git."""
    for command in activity.commands:
        if install := installs.install_of(command):
            yield from _newly_installed(install, context)
    for access, path in _writes(activity, context):
        if manifests.is_manifest(path):
            yield from _newly_declared(access, path, context)


def _newly_installed(install: installs.Install, context: CallContext) -> list[str]:
    if not install.uses:
        return []
    manifest = context.relative(f"{install.folder}/{manifests.MANIFEST_OF[install.uses[0].ecosystem]}")
    if not manifest:
        return []
    committed = _committed_dependencies(context, manifest)
    return [use.name for use in install.uses if use.name not in committed]


def _newly_declared(access: Access, path: str, context: CallContext) -> list[str]:
    text = current_text(access.path) or ""
    is_written_yet = bool(text) and access.text in text
    if not is_written_yet:
        text = text_after(access, text) or text
    if access.replacements:
        earlier = " ".join(replacement.old for replacement in access.replacements).split('"')
    else:
        earlier = _committed_dependencies(context, path)
    declared = [use.name for use in manifests.dependencies_in(path, text)]
    return [name for name in declared if name not in earlier and name in access.text]


def _writes(activity: Activity, context: CallContext) -> Iterator[tuple[Access, str]]:
    """Yield each write inside the project, with its path from the top of the checkout."""
    for access in activity.accesses:
        path = context.relative(access.path) if access.mode == "write" else None
        if path:
            yield access, path


def _committed_dependencies(context: CallContext, path: str) -> list[str]:
    content = repository.committed_content(context.location.root, "HEAD", path) or b""
    text = content.decode(errors="replace")
    return [use.name for use in manifests.dependencies_in(path, text)]
