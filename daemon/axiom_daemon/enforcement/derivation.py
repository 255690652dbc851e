"""What a decision forbids: what it says outright, what it rejected, and what it replaced."""

import re
from collections.abc import Iterable

from axiom_client.protocol.decisions import Decision
from axiom_client.text import one_line
from axiom_daemon.catalogue.model import Catalogue
from axiom_daemon.catalogue.stance import Stance, split_alternative
from axiom_daemon.checks.check import CodeCheck, Kind
from axiom_daemon.enforcement.naming import keys_of_import, keys_of_package, keys_of_technology, packages_named

_NAMED_CHOICE = re.compile(
    r"(?i)\b(?:use|adopt|prefer|with|via|using|to) +(`?[@\w][\w./-]*`?)(?=$|[,;]| (?:for|as|in|on|instead|over|rather)\b)"
)


def chosen_packages(decision: Decision, stance: Stance) -> dict[str, set[str]]:
    """The packages that a decision chooses, by name, with their keys."""
    chosen = {each.name: keys for each in stance.chosen if (keys := keys_of_technology(each))}
    refused = " ".join(each.name for each in stance.rejected)
    for name in (match[1].strip("`.") for match in _NAMED_CHOICE.finditer(decision.title)):
        # Outside the catalogue, only the spelling of a name says that it is a package's.
        is_package = (
            re.search(r"[a-z][-_/][a-z]|^@|[a-z][A-Z]", name)
            or f"`{name}`" in decision.title
            or re.match(rf"(?i)use {re.escape(name)}\b", decision.title)
        )
        if is_package and name not in refused and not any(name.lower() == each.lower() for each in chosen):
            chosen[name] = keys_of_package(name)
    return chosen


def derive(
    decision: Decision, stance: Stance, replaced: Iterable[tuple[Decision, Stance]], catalogue: Catalogue
) -> list[CodeCheck]:
    def check(kind: Kind, name: str, keys: Iterable[str] = (), why: str = "", *, is_derived: bool = False) -> CodeCheck:
        return CodeCheck(
            decision.id,
            one_line(decision.title, 200),
            decision.enforcement,
            decision.paths,
            kind,
            name,
            one_line(why, 200),
            tuple(sorted(keys)),
            is_derived,
        )

    forbids = decision.forbids
    checks = [
        check("package", name, packages_named(f"`{name}`", catalogue).get(name) or keys_of_package(name))
        for name in forbids.packages
    ]
    checks += [check("import", name, keys_of_import(name)) for name in forbids.imports]
    plain: dict[Kind, tuple[str, ...]] = {
        "command": forbids.commands,
        "path": forbids.paths,
        "pattern": forbids.patterns,
    }
    checks += [check(kind, name) for kind, names in plain.items() for name in names]

    rejected: dict[str, tuple[set[str], str]] = {}
    for name, why in map(split_alternative, decision.alternatives):
        rejected |= {each: (keys, why) for each, keys in packages_named(name, catalogue).items()}
    for rejection in (each for each in stance.rejected if each.is_ban):
        # "No telemetry" and "Never log tokens" reject no package unless the catalogue knows one.
        is_bare = not re.search(
            rf"(?i)(?<!\bno)(?<!\bnever)(?<!\bwithout)(?:^| ){re.escape(rejection.name)}", decision.title
        )
        rejected = {
            each: (keys, "") for each, keys in packages_named(rejection.name, catalogue, known_only=is_bare).items()
        } | rejected
    own = chosen_packages(decision, stance)
    for old, old_stance in replaced if own or stance.chosen else ():
        for name, keys in chosen_packages(old, old_stance).items():
            if name.lower() not in stance.relied_on and name not in own:
                rejected.setdefault(name, (keys, f"{old.id} chose it, and was superseded."))
    kept = set[str]().union(*own.values())
    for name, (keys, why) in rejected.items():
        # "psycopg, not psycopg2" rejects one of its own technology's packages.
        if narrowed := keys - kept | (keys_of_package(name) if name not in own and name.islower() else set()):
            checks.append(check("package", name, narrowed, why, is_derived=True))
    return checks
