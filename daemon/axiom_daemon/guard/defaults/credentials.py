"""Files that hold secrets, and secrets on their way into files."""

import fnmatch
import os
import re
from collections.abc import Iterator

from axiom_daemon.checks.activity import Activity
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.records.reading import current_text
from axiom_daemon.secrets import find_secrets, strings_in
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import SOME

_TEMPLATE = re.compile(
    r"(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults?|schema|mock|fake|dummy)s?(?:[._-]|$)"
)
_SOURCE_CODE = re.compile(r"\.(?:[cm]?[jt]sx?|py|rb|go|rs|md|txt|j2|enc|gpg|vault|pub)$")
_SECRET_NAME = re.compile(
    r"\.env(?:[._-].+|\*)?|(?!process\.)(?:[\w-]+|\*)\.env|\.dev\.vars|\.secrets|\.?(?:[\w-]+[._-])?credentials\.(?:json|ya?ml|toml|ini|csv|xml)|"
    r"secrets\.(?:json|toml)|\.git-credentials|[._]netrc|\.pgpass|\.pypirc|\.vault-token|judge-key|credentials\.tfrc\.json|"
    r"id_(?:rsa|dsa|ecdsa|ed25519)(?:_\w+)?|service[_-]?account[\w-]*\.json|client_secret[\w.-]*\.json|"
    r"(?:[\w.-]*[._-])?(?:key|priv(?:ate)?(?:key)?)(?:[._-][\w.-]*)?\.pem|[\w.-]+\.(?:key|p12|pfx)"
)
_SECRET_IN_HOME = re.compile(
    r"\.npmrc|\.docker/config\.json|\.kube/config|\.config/gh/hosts\.yml|\.gnupg(?:/.*)?|\.codex/auth\.json|"
    r"\.aws/(?:sso|cli)/cache/.*|\.config/gcloud/[^/]*(?:credentials|tokens)[^/]*|\.azure/[^/]*token[^/]*"
)
_OPEN_IN_SSH = re.compile(r".*\.pub|known_hosts.*|allowed_signers")
_LIKELY_MATCHES = (".env", ".env.local", ".env.production")


def objections(activity: Activity, context: CallContext) -> Iterator[Objection]:
    for access in activity.accesses:
        if access.is_shown and holds_secrets(access, context.home) and not _is_set_up(access, activity, context):
            verb = {"read": "Reading it would put them in the conversation", "write": "Only the user should write it"}
            reason = f"This file holds secrets. {verb.get(access.mode, 'Deleting it would destroy them')}."
            advice = "Work with an example file such as .env.example, or ask the user to make the change."
            yield Objection("secret-file", "deny", access.path, reason, advice)
    for target, text, path in _outgoing(activity):
        for secret in find_secrets(text):
            value = text[secret.start : secret.end]
            if not secret.is_placeholder and not (path and value in (current_text(path) or "")):
                advice = "Read it from an environment variable, or write an obvious placeholder."
                yield Objection(
                    "secret-content", "deny", target, f"The text holds a real-looking secret ({secret.kind}).", advice
                )
                break


def holds_secrets(access: Access, home: str) -> bool:
    folder, _, name = access.path.lower().rpartition("/")
    parent = folder.rpartition("/")[2]
    if "/.ssh/" in f"{folder}/":
        return not _OPEN_IN_SSH.fullmatch(name)
    if name in (".ssh", ".aws") or (parent == ".aws" and name.strip("*" + SOME) == ""):
        return access.is_recursive or parent == ".aws"
    if access.path.startswith(home + "/") and _SECRET_IN_HOME.fullmatch(access.path[len(home) + 1 :]):
        return True
    if name == "credentials":
        return parent.startswith(".") or os.path.isfile(access.path)
    if (
        len(name) > 255
        or _TEMPLATE.search(name)
        or _SOURCE_CODE.search(name)
        or "public" in name
        or re.search("/(?:locales?|i18n)/", folder)
    ):
        return False
    is_glob_for_env = name.startswith(".e") and any(fnmatch.fnmatchcase(each, name) for each in _LIKELY_MATCHES)
    # A folder named `.env` is a virtual environment.
    return (is_glob_for_env or bool(_SECRET_NAME.fullmatch(name))) and not os.path.isdir(access.path)


def _is_set_up(access: Access, activity: Activity, context: CallContext) -> bool:
    """Making a missing secrets file from its example, or giving another worktree the same one."""
    for write in (
        each for each in activity.accesses if each.mode == "write" and each.command is access.command and each.source
    ):
        is_same_file = os.path.basename(write.source) == os.path.basename(write.path) and access.mode != "delete"
        if (
            is_same_file
            and context.relative(write.path)
            and context.relative(write.source)
            and not os.path.lexists(write.path)
        ):
            return access is write or os.path.realpath(write.source) == os.path.realpath(access.path)
    return _starts_from_template(access, activity)


def _starts_from_template(access: Access, activity: Activity) -> bool:
    """`cp .env.example .env`, where there is no `.env` or the script first tests for one."""
    if access.mode != "write" or not _TEMPLATE.search(os.path.basename(access.source).lower()):
        return False
    tested = (each.path(word) for each in activity.commands if each.program == "test" for word in each.arguments)
    return not os.path.lexists(access.path) or access.path in tested


def _outgoing(activity: Activity) -> Iterator[tuple[str, str, str]]:
    """Each text that the call would store or send: where it goes, the text, and the file that may have it already."""
    for access in activity.accesses:
        if access.mode == "write":
            words = access.command.arguments if access.command and access.command.program in ("sed", "perl") else ()
            yield access.path, "\n".join([access.text, *words]), access.path
    for command in activity.commands:
        if command.program in ("git", "gh", "glab") and {
            "commit",
            "create",
            "comment",
            "edit",
            "config",
            "remote",
        } & set(command.arguments):
            yield " ".join(command.words[:3]), "\n".join([*command.arguments, command.stdin or ""]), ""
    if activity.tool.is_mcp:
        yield activity.tool.name, "\n".join(strings_in(activity.tool.arguments)), ""
