"""AXME Code's `safety/rules.yaml`, as guard rules and protected branches."""

import re

import yaml

from axiom_client.nested import lower_keys
from axiom_client.protocol.rules import Rule
from axiom_client.text import counted, slug
from axiom_daemon.imports.batch import ImportBatch, Position
from axiom_daemon.secrets import strings_in

# What AXME writes into every project, with nothing to tell it from the user's own entries.
_STOCK_ENTRIES = frozenset(
    "main,master,develop,rm -rf /,chmod 777,curl | sh,curl | bash,wget | sh,git push --force,git checkout -- .,git clean -f,"
    "git reset --hard,gh workflow run deploy-prod,gh release create,npm publish,twine upload,docker push,dotnet nuget push,"
    "mvn deploy,git tag,shutdown,reboot,halt,poweroff,mkfs,dd if=,/etc/passwd,/etc/shadow,~/.ssh/id_*,~/.aws/credentials,"
    "~/.gnupg/*,.env,*.pem,*.key".split(",")
)
_LIST_NAMES = ("protectedbranches", "deniedprefixes", "deniedcommands", "deniedpaths", "readonlypaths")
_ALIAS_MARK = re.compile(r"(?m)(^|[\s\[,])\*(?=\w)")


def read(batch: ImportBatch, path: str) -> None:
    """Add the user's own entries to the batch, and report how many of AXME's stock entries are left out."""
    text = batch.read_text(path) or ""
    try:
        entries_by_list = _parse_lists(text)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = mark.line + 1 if mark else None
        problem = getattr(error, "problem", "a control character")
        batch.fail(Position(path, line), f"this is not valid YAML ({problem}).")
        return
    stock_count = 0
    for list_name in _LIST_NAMES:
        for entry in entries_by_list.get(list_name, []):
            position = Position(path, _line_of(entry, text))
            if entry in _STOCK_ENTRIES:
                stock_count += 1
            elif list_name == "protectedbranches":
                batch.rule_settings.append(("protected_branches", entry, position))
            else:
                batch.rules.append((_rule(list_name, entry), position))
    if stock_count:
        stock_rules = counted(stock_count, "stock rule")
        batch.skip(Position(path), f"{stock_rules} of AXME's own. Axiom's default policy takes their place.")


def _parse_lists(text: str) -> dict[str, list[str]]:
    """Return the entries of each list by its name, whichever group holds the list. Raises YAMLError."""
    without_aliases = _ALIAS_MARK.sub(r"\1", text)  # Aliases could expand without limit.
    groups = lower_keys(yaml.load(without_aliases, yaml.CBaseLoader))
    entries_by_list = {}
    for group in groups.values():
        for list_name, value in lower_keys(group).items():
            entries_by_list[list_name] = [entry.strip() for entry in strings_in(value) if entry.strip()]
    return entries_by_list


def _line_of(entry: str, text: str) -> int:
    if entry not in text:
        return 1
    return text.count("\n", 0, text.index(entry)) + 1


def _rule(list_name: str, entry: str) -> Rule:
    rule_id = slug(f"no {entry}")
    # In Axiom's globs one slash is the checkout's root, and two start an absolute path.
    glob = f"/{entry}" if entry.startswith("/") else entry
    if list_name == "readonlypaths":
        return Rule(id=rule_id, reason=f"`{entry}` is read-only in this project.", read_only=(glob,))
    reason = f"This project's safety rules forbid `{entry}`."
    if list_name == "deniedpaths":
        return Rule(id=rule_id, reason=reason, paths=(glob,))
    return Rule(id=rule_id, reason=reason, commands=(entry,))
