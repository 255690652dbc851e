"""From a name in a decision to the packages and modules that it stands for."""

import functools
import re
import sys
import tomllib
from importlib.resources import files

from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import REGISTRIES, Catalogue, Technology
from axiom_daemon.checks.uses import module_key, package_key

_TOKEN = re.compile(r"@?[A-Za-z][\w.-]*(?:/[\w.-]+)*")
_WRAPPING = re.compile(
    r"(?i)^(?:(?:the|use|using|plain|raw|keep|keeping)\s+)+|(?:\s+(?:library|lib|package|crate|module|framework|sdk|orm|client|directly|v?\d[\d.x]*))+$"
)
_SEPARATOR = re.compile(r",? (?:or|and|nor|[+/&]) |, ")


@functools.cache
def _import_names() -> dict[str, list[str]]:
    return tomllib.loads((files("axiom_daemon.catalogue") / "import-names.toml").read_text(encoding="utf-8"))


def _modules_of(package: str) -> list[str]:
    plain = package_key("pypi", package).partition(":")[2]
    trimmed = re.sub(r"^python-|-(?:python|py|binary)$", "", plain)
    guesses = [name.replace("-", separator) for name in (plain, trimmed) for separator in "_."]
    return [module_key(name) for name in _import_names().get(plain, guesses)]


def keys_of_package(name: str) -> set[str]:
    """For a package of no known registry."""
    keys = {package_key(registry, name) for registry in ("npm", "pypi", "cargo")} | set(_modules_of(name))
    keys.add(
        package_key("cargo", re.sub(r"-(?:rs$|(?=\d+$))", "", name))
    )  # `md-5` and `xml-rs` are used as `md5` and `xml`.
    is_path = "." in name.partition("/")[0] and "/" in name
    return keys | {package_key("go", name if is_path else f"*{name}"), *[package_key("go", name)] * ("/" in name)}


def keys_of_import(name: str) -> set[str]:
    return {module_key(name), *(package_key(registry, name) for registry in ("npm", "cargo", "go"))}


def keys_of_technology(technology: Technology) -> set[str]:
    choices = technology.roles.values()
    keys = {
        package_key(registry, name)
        for choice in choices
        for registry in REGISTRIES
        for name in getattr(choice, registry)
    }
    imports = {module_key(name) for choice in choices for name in choice.imports}
    keys |= imports | {key for choice in choices for name in choice.pypi for key in _modules_of(name)}
    return keys | (keys_of_package(technology.name) if keys and _TOKEN.fullmatch(technology.name) else set())


def packages_named(text: str, catalogue: Catalogue, *, known_only: bool = False) -> dict[str, set[str]]:
    """Each name in an alternative that is a package, with its keys. Prose, such as "a single table", names none."""
    if quoted := re.findall(r"`([^`\s]+)`", text):
        items, known_only = quoted, False
    else:
        items = [_WRAPPING.sub("", item.strip(" .'\"")) for item in _SEPARATOR.split(text)]
    found = {item: _keys(item, catalogue, known_only) for item in items}
    return {item: keys for item, keys in found.items() if keys}


def _keys(name: str, catalogue: Catalogue, known_only: bool) -> set[str]:
    folded = words.folded(name)
    is_token = _TOKEN.fullmatch(name) is not None
    for start, end, technology in catalogue.mentions(folded):
        rest = words.content(folded[:start] + folded[end:])
        # "Joi validation" is Joi, but "Postgres full-text search" is only one use of Postgres.
        is_whole = end - start == len(folded) or (
            len(technology.roles) == 1
            and not is_token
            and any(rest in catalogue.cues[role] for role in technology.roles)
        )
        if is_whole and (keys := keys_of_technology(technology)):
            return keys | (keys_of_package(name) if is_token else set())
        if is_whole and not name.islower() and any(choice.cued for choice in technology.roles.values()):
            return set()  # JSON, REST, cron: an approach, whatever packages share its name.
    is_plain_word = not name.islower() and (name.lower() in sys.stdlib_module_names or name.endswith("ing"))
    return keys_of_package(name) if is_token and not known_only and not is_plain_word else set()
