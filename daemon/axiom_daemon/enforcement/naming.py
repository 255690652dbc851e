"""From a name in a decision to the packages and modules that it stands for."""

import functools
import re
import sys
import tomllib
from collections.abc import Iterator

from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import REGISTRIES, Catalogue, Technology
from axiom_daemon.catalogue.sources import CATALOGUE_FOLDER
from axiom_daemon.checks.uses import module_key, package_key

_PACKAGE_NAME = re.compile(r"@?[A-Za-z][\w.-]*(?:/[\w.-]+)*")
_QUOTED_NAME = re.compile(r"`([^`\s]+)`")
_LIST_SEPARATOR = re.compile(r",? (?:or|and|nor|[+/&]) |, ")
_WORDS_BEFORE_NAME = r"^(?:(?:the|use|using|plain|raw|keep|keeping)\s+)+"
_WORDS_AFTER_NAME = r"(?:\s+(?:library|lib|package|crate|module|framework|sdk|orm|client|directly|v?\d[\d.x]*))+$"
_WORDS_AROUND_NAME = re.compile(f"(?i){_WORDS_BEFORE_NAME}|{_WORDS_AFTER_NAME}")
_PYTHON_AFFIX = re.compile(r"^python-|-(?:python|py|binary)$")
# The crates `md-5` and `xml-rs` are used as `md5` and `xml`.
_CRATE_AFFIX = re.compile(r"-(?:rs$|(?=\d+$))")
# npm allows 214. Looking for a name in a longer text takes quadratic time.
_MAX_NAME_CHARACTERS = 300


@functools.cache
def _import_names() -> dict[str, list[str]]:
    """Load the modules of the Python packages whose imports cannot be guessed from their names."""
    path = CATALOGUE_FOLDER / "import-names.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _module_keys(python_package: str) -> set[str]:
    normalised = package_key("pypi", python_package).partition(":")[2]
    modules = _import_names().get(normalised)
    if modules is None:
        modules = []
        for name in (normalised, _PYTHON_AFFIX.sub("", normalised)):
            modules += [name.replace("-", "_"), name.replace("-", ".")]
    return {module_key(module) for module in modules}


def keys_of_package(name: str) -> set[str]:
    """Return the keys of a package in every registry, since which one is meant is not known."""
    keys = {package_key(registry, name) for registry in ("npm", "pypi", "cargo")}
    keys.update(_module_keys(name))
    keys.add(package_key("cargo", _CRATE_AFFIX.sub("", name)))
    first_part, slash, _ = name.partition("/")
    if slash:
        keys.add(package_key("go", name))
    starts_with_host = bool(slash) and "." in first_part
    if not starts_with_host:
        keys.add(package_key("go", f"*{name}"))
    return keys


def keys_of_import(name: str) -> set[str]:
    """Return the keys of one module, in every language."""
    keys = {package_key(registry, name) for registry in ("npm", "cargo", "go")}
    keys.add(module_key(name))
    return keys


def keys_of_technology(technology: Technology) -> set[str]:
    """Return the keys of all the packages and modules that the catalogue lists for a technology."""
    keys: set[str] = set()
    for choice in technology.roles.values():
        for registry in REGISTRIES:
            keys.update(package_key(registry, name) for name in getattr(choice, registry))
        keys.update(module_key(name) for name in choice.imports)
        for name in choice.pypi:
            keys.update(_module_keys(name))
    if keys and _PACKAGE_NAME.fullmatch(technology.name):
        keys.update(keys_of_package(technology.name))
    return keys


def packages_named(text: str, catalogue: Catalogue, *, known_only: bool = False) -> dict[str, set[str]]:
    """Return the keys of each name in an alternative that is a package. Prose, such as "a single table", names none.

    With `known_only`, a name counts only if the catalogue knows it or it is in backticks.
    """
    names = _QUOTED_NAME.findall(text)
    if names:
        known_only = False
    else:
        names = _listed_names(text)
    packages = {}
    for name in names:
        if len(name) > _MAX_NAME_CHARACTERS:
            continue
        if keys := _keys_of_name(name, catalogue, known_only):
            packages[name] = keys
    return packages


def _listed_names(text: str) -> list[str]:
    """Turn "the Joi library or Yup" into "Joi" and "Yup"."""
    items = [item.strip(" .'\"") for item in _LIST_SEPARATOR.split(text)]
    return [_WORDS_AROUND_NAME.sub("", item) for item in items if len(item) <= _MAX_NAME_CHARACTERS]


def _keys_of_name(name: str, catalogue: Catalogue, known_only: bool) -> set[str]:
    could_be_package = _PACKAGE_NAME.fullmatch(name) is not None
    for technology in _technologies_meant(name, catalogue, could_be_package):
        keys = keys_of_technology(technology)
        if keys and could_be_package:
            return keys | keys_of_package(name)
        if keys:
            return keys
        if not name.islower() and any(choice.cued for choice in technology.roles.values()):
            return set()  # JSON, REST, cron: an approach, whatever packages share its name.
    if known_only or not could_be_package or _is_plain_word(name):
        return set()
    return keys_of_package(name)


def _technologies_meant(name: str, catalogue: Catalogue, could_be_package: bool) -> Iterator[Technology]:
    """Yield each technology that the name stands for as a whole.

    "Joi validation" is Joi, but "Postgres full-text search" is only one use of Postgres.
    """
    folded = words.split_lower(name)
    for start, end, technology in catalogue.mentions(folded):
        if end - start == len(folded):
            yield technology
        elif len(technology.roles) == 1 and not could_be_package:
            other_words = words.roots_of_words(folded[:start] + folded[end:])
            if any(catalogue.is_cue(role, other_words) for role in technology.roles):
                yield technology


def _is_plain_word(name: str) -> bool:
    """Tell whether a capitalised name is likely an ordinary word, as "Polling" and "Queue" are."""
    return not name.islower() and (name.lower() in sys.stdlib_module_names or name.endswith("ing"))
