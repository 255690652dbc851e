"""Reading, writing or deleting the files that hold secrets."""

import contextlib
import fnmatch
import os
import re
from collections.abc import Iterator

from msgspec.structs import replace

from axiom_daemon.checks.activity import Activity
from axiom_daemon.git import repository as git_repository
from axiom_daemon.git.errors import GitError
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.guard.defaults.deletes import is_temporary
from axiom_daemon.guard.defaults.objection import objection_by
from axiom_daemon.records.reading import current_text, decode, is_inside
from axiom_daemon.shell import taints
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import SOME, is_known

_TEMPLATE = re.compile(
    r"(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults?|schema|mock|fake|dummy)s?(?:[._-]|$)"
)
_SOURCE_CODE = re.compile(r"\.(?:[cm]?[jt]sx?|py|rb|go|rs|md|txt|j2|enc|gpg|vault|pub)$")
_TRANSLATIONS = re.compile("/(?:locales?|i18n)/")
_SECRET_NAME = re.compile(
    r"""
      \.env(?:[._-].+|\*)? | (?!process\.)(?:[\w-]+|\*)\.env | \.dev\.vars | \.secrets | secrets\.(?:json|toml)
    | \.?(?:[\w-]+[._-])?credentials\.(?:json|ya?ml|toml|ini|csv|xml) | credentials\.tfrc\.json
    | \.git-credentials | [._]netrc | \.pgpass | \.pypirc | \.vault-token | judge-key | team-tokens\.json
    | id_(?:rsa|dsa|ecdsa|ed25519)(?:_\w+)? | service[_-]?account[\w-]*\.json | client_secret[\w.-]*\.json
    | (?:[\w.-]*[._-])?(?:key|priv(?:ate)?(?:key)?)(?:[._-][\w.-]*)?\.pem | [\w.-]+\.(?:key|p12|pfx|ppk|kdbx)
    | [\w.*-]+\.tfstate | kubeconfig | [\w.-]+\.kubeconfig | \.my(?:login)?\.cnf | \.pg_service\.conf | \.s3cfg | \.boto
    | \.dockercfg | \.terraformrc | [\w-]*firebase-adminsdk[\w-]*\.json
    """,
    re.VERBOSE,
)
_SECRET_IN_HOME = re.compile(
    r"""
      \.(?:npmrc|yarnrc\.yml|gnupg(?:/(?!.*\.conf$).*)?|password-store/.*|databrickscfg|dbt/profiles\.yml|snowsql/config|mongorc\.js)
    | \.docker/config\.json | \.config/containers/auth\.json | \.kube/(?:config[^/]*|\*|[^/]*\.ya?ml)
    | \.aws/(?:sso|cli)/cache/.* | \.config/gcloud/[^/]*(?:credentials|tokens)[^/]*(?:/.*)? | \.azure/[^/]*token[^/]*
    | \.azure/service_principal_entries\.json | \.fly/config\.yml | \.oci/config | \.config/doctl/config\.yaml
    | \.config/(?:gh/hosts\.yml|hub|glab-cli/config\.yml|rclone/rclone\.conf|hcloud/cli\.toml|netlify/config\.json)
    | \.config/(?:sops/age/keys\.txt|stripe/config\.toml|op/config) | (?:\.config/)?\.wrangler/config/.*
    | \.(?:m2/settings(?:-security)?\.xml|gradle/gradle\.properties|supabase/access-token|cache/huggingface/token)
    | (?:\.config/|\.)composer/auth\.json | \.local/share/(?:keyrings/.*|(?:opencode|com\.vercel\.cli)/auth\.json)
    | \.codex/auth\.json | \.gemini/(?:mcp-)?oauth[^/]*\.json | \.config/github-copilot/(?:hosts|apps)\.json
    | \.cline/data/secrets\.json | (?:\.config/|\.)cursor/auth\.json | Library/Keychains/.*
    """,
    re.VERBOSE,
)
_BACKUP_ENDING = re.compile(r"(?:[._-](?:bak|backup|bkp|old|orig|save|copy|prev|swp|\d[\d._-]{0,30})|~){1,3}$")
_PROCESS_ENVIRONMENT = re.compile(r"/proc/[^/]+/environ$")
_ENV_FILE = re.compile(r"(?:^|/)\.env[^/]*$|\.env$")
_PUBLIC_IN_SSH = re.compile(r".*\.pub|known_hosts.*|allowed_signers")
_COMMON_ENV_FILES = (".env", ".env.local", ".env.production")
_MAX_NAME_CHARACTERS = 255
_HARM_BY_MODE = {
    "read": "Reading it would put them in the conversation",
    "write": "Only the user should write it",
    "delete": "Deleting it would destroy them",
}


def objections(activity: Activity, context: CallContext) -> Iterator[Objection]:
    """Yield the objections of `secret-file`."""
    accesses = [access for access in activity.accesses if _is_at_stake(access, context)]
    if not accesses:
        return
    copies = _copies_within_project(activity, context)
    tested_paths = _tested_paths(activity)
    for access in accesses:
        copy = copies.get(_command_number(access))
        if copy and access.mode != "delete":
            is_allowed = access is copy or os.path.realpath(copy.source) == os.path.realpath(access.path)
        else:
            is_allowed = _is_made_from_template(access, tested_paths) or _saves_new_key(access)
        if not is_allowed and not _is_as_committed(access.path, context):
            reason = f"This file holds secrets. {_HARM_BY_MODE[access.mode]}."
            advice = "Work with an example file such as .env.example, or ask the user to make the change."
            yield objection_by("secret-file", access.path, reason, advice)


def _is_at_stake(access: Access, context: CallContext) -> bool:
    if not access.is_shown or not _holds_secrets(access, context.home):
        return False
    if _lists_only_names(access):
        return False
    is_scratch = (
        _ENV_FILE.search(access.path) and is_temporary(access.path, context) and not context.relative(access.path)
    )
    # A project's script uses its own settings, and seldom prints them.
    is_used_by_script = access.command and access.command.script_file and context.relative(access.path)
    return not is_scratch and not (is_used_by_script and not _is_printed_or_lost(access))


def _lists_only_names(access: Access) -> bool:
    command = access.command
    if command is None or access.mode != "read" or not _ENV_FILE.search(access.path):
        return False
    return command.is_cut_to_names or taints.shows_only_names(command)


def _is_printed_or_lost(access: Access) -> bool:
    command = access.command
    if access.mode == "delete":
        return os.path.lexists(access.path)
    return command is not None and command.program in ("cat", "head", "tail", "grep") and not command.redirects


def _is_as_committed(path: str, context: CallContext) -> bool:
    """Say whether a file is as it was in the commit that the session started from, so that every clone has it."""
    location = context.location
    if not location.git_dir or not is_inside(location.root, path) or not os.path.isfile(path):
        return False
    with contextlib.suppress(GitError):
        file = os.path.relpath(path, location.root)
        committed = git_repository.committed_content(location.root, context.made_files.start_commit, file)
        return committed is not None and decode(committed) == current_text(path)
    return False


def is_secret_file(path: str) -> bool:
    """Say whether the file at a full path is of a kind that holds secrets."""
    return _holds_secrets(Access("read", path), os.path.expanduser("~"))


def _holds_secrets(access: Access, home: str) -> bool:
    if _PROCESS_ENVIRONMENT.search(access.path):
        return True
    original = _BACKUP_ENDING.sub("", access.path[-_MAX_NAME_CHARACTERS:])
    if not access.path.endswith(original):
        path = access.path[:-_MAX_NAME_CHARACTERS] + original
        if not os.path.isdir(access.path) and _holds_secrets(replace(access, path=path), home):
            return True
    folder, _, name = access.path.lower().rpartition("/")
    parent = folder.rpartition("/")[2]
    if "/.ssh/" in f"{folder}/":
        return not _PUBLIC_IN_SSH.fullmatch(name)
    if name in (".ssh", ".aws"):
        return access.is_recursive or parent == ".aws"
    if parent == ".aws" and not name.strip("*" + SOME):
        return True
    if access.path.startswith(f"{home}/") and _SECRET_IN_HOME.fullmatch(access.path.removeprefix(f"{home}/")):
        return True
    if name == "credentials":
        return parent.startswith(".") or os.path.isfile(access.path)
    if not _has_secret_name(name) or _is_meant_to_be_shared(folder, name):
        return False
    # A folder named `.env` is a virtual environment.
    return not os.path.isdir(access.path)


def _has_secret_name(name: str) -> bool:
    if len(name) > _MAX_NAME_CHARACTERS:
        return False
    if _SECRET_NAME.fullmatch(name):
        return True
    # The name may be a glob, such as `.e*`.
    return name.startswith(".e") and any(fnmatch.fnmatchcase(env_file, name) for env_file in _COMMON_ENV_FILES)


def _is_meant_to_be_shared(folder: str, name: str) -> bool:
    return bool("public" in name or _TEMPLATE.search(name) or _SOURCE_CODE.search(name) or _TRANSLATIONS.search(folder))


def _command_number(access: Access) -> int | None:
    return access.command.number if access.command else None


def _copies_within_project(activity: Activity, context: CallContext) -> dict[int | None, Access]:
    """Find each command's first copy of a file to a new file of the same name, as for another worktree."""
    copies: dict[int | None, Access] = {}
    for access in activity.accesses:
        if access.mode != "write" or not access.source:
            continue
        if os.path.basename(access.source) != os.path.basename(access.path):
            continue
        if context.relative(access.path) and context.relative(access.source) and not os.path.lexists(access.path):
            copies.setdefault(_command_number(access), access)
    return copies


def _tested_paths(activity: Activity) -> set[str]:
    paths: set[str] = set()
    for command in activity.commands:
        if command.program == "test":
            paths.update(command.path(word) for word in command.arguments)
    return paths


def _is_made_from_template(access: Access, tested_paths: set[str]) -> bool:
    """Say whether the access is like `cp .env.example .env`, where there is no `.env` or the script tests for it."""
    if access.mode != "write" or not _TEMPLATE.search(os.path.basename(access.source).lower()):
        return False
    return not os.path.lexists(access.path) or access.path in tested_paths


def _saves_new_key(access: Access) -> bool:
    """Say whether a command puts a key that the agent never sees into a new file, as `openssl genrsa > a.key` does."""
    is_new_key_file = access.path.endswith((".key", ".pem")) and not os.path.lexists(access.path)
    return access.mode == "write" and is_new_key_file and "/.ssh/" not in access.path and not is_known(access.text)
