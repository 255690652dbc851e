"""From a name in a decision to the packages and modules that it stands for."""

import re
from collections.abc import Collection

from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.library import Library, is_everyday, libraries_called
from axiom_daemon.catalogue.model import REGISTRIES, Catalogue, Technology
from axiom_daemon.checks import package_names
from axiom_daemon.checks.specs import repository_path
from axiom_daemon.checks.uses import SHARED, SHARING_KEYS, module_key, package_key

PACKAGE_NAME = re.compile(r"@?[A-Za-z][\w.-]*(?:/[\w.-]+)*")
MAVEN_COORDINATES = re.compile(r"(?:com|org|io|net|dev|androidx|jakarta|javax)\.[\w.-]+:[a-z][\w.-]*")
_PYTHON_AFFIX = re.compile(r"^python-|-(?:python|py|binary)$")
# The crates `md-5` and `xml-rs` are used as `md5` and `xml`.
_CRATE_AFFIX = re.compile(r"-(?:rs$|(?=\d+$))")


def _module_keys(python_package: str) -> set[str]:
    key = package_key("pypi", python_package)
    for library in libraries_called(python_package):
        is_its_package = any(package_key(library.registry, package) == key for package in library.packages)
        if is_its_package and library.imports:
            return {module_key(module) for module in library.imports}
    normalised = key.partition(":")[2]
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
    return keys | _shared_keys(name)


def _shared_keys(name: str) -> set[str]:
    """Return the keys of a package in the ecosystems that share keys, and of what it is imported as there."""
    if "://" in name or name.startswith("git@"):
        name = repository_path(name)
    name = ":".join(name.split(":")[:2])  # Without the version in `group:artifact:1.0`.
    if name.startswith("@"):
        return set()
    keys = {package_key(SHARED, name)}
    for registry in ("maven", "composer", "swift"):
        if imported := _conventional_import(registry, name):
            keys.add(package_key(registry, imported))
    return keys


def _conventional_import(registry: str, package: str) -> str:
    """Return what a package is imported as by its registry's convention, or nothing if its own name will do."""
    if registry == "maven":
        return package_names.jvm_package(package)
    if registry == "composer":
        return package_names.php_namespace(package)
    if registry == "swift":
        return package_names.swift_module(package)
    return ""


def keys_of_import(name: str) -> set[str]:
    """Return the keys of one module, in every language."""
    keys = {package_key(registry, name) for registry in ("npm", "cargo", "go")}
    keys.add(module_key(name))
    keys.add(package_key(SHARED, name.removeprefix("\\")))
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
    if keys and PACKAGE_NAME.fullmatch(technology.name) and not is_everyday(technology.name):
        keys.update(keys_of_package(technology.name))
    return keys


def keys_of_library(library: Library, name: str) -> set[str]:
    """Return the keys of a library. A name that is one of its several packages leaves the others out."""
    if name in library.imports[1:] and library.registry in SHARING_KEYS:
        return {package_key(library.registry, name)}  # One part of Guava is not all of Guava.
    packages = [package for package in library.packages if package == name and name not in library.imports]
    keys = set()
    for package in packages or library.packages:
        keys.add(package_key(library.registry, package))
        if library.registry == "pypi":
            keys.update(_module_keys(package))
        elif not library.imports and (imported := _conventional_import(library.registry, package)):
            keys.add(package_key(library.registry, imported))
    if library.registry in ("cargo", *SHARING_KEYS):
        keys.update(package_key(library.registry, imported) for imported in library.imports)
    return keys


def keys_of_known(name: str, catalogue: Catalogue) -> set[str]:
    """Return the keys of the technology and the libraries that go by a name, which are none for an unknown name."""
    keys: set[str] = set()
    if technology := technology_called(name, catalogue):
        keys.update(keys_of_technology(technology))
    for library in libraries_meant(name):
        keys.update(keys_of_library(library, name))
    return keys


def keys_of_name(name: str, catalogue: Catalogue) -> set[str]:
    """Return the keys of all that a name stands for, given that it is a package's."""
    keys = keys_of_known(name, catalogue)
    if PACKAGE_NAME.fullmatch(name) or not keys:
        keys.update(keys_of_package(name))
    libraries = libraries_meant(name)
    if libraries and all(library.registry == "maven" and library.imports for library in libraries):
        # The list says which packages are the library's. Its bare name would reach more: `dagger.hilt` is not Dagger.
        keys.discard(package_key(SHARED, name))
    return keys


def libraries_meant(name: str) -> list[Library]:
    """Return the libraries that go by a name. In a registry that has a package of that very name, it is the one meant."""
    libraries = libraries_called(name)
    exact_in = {library.registry for library in libraries if name in library.packages}
    return [library for library in libraries if name in library.packages or library.registry not in exact_in]


def technology_called(name: str, catalogue: Catalogue) -> Technology | None:
    """Return the technology that the name stands for as a whole.

    "Joi validation" is Joi, but "Postgres full-text search" is only one use of Postgres.
    """
    folded = words.split_lower(name)
    for start, end, technology in catalogue.mentions(folded):
        if end - start == len(folded):
            return technology
        if len(technology.roles) == 1 and " " in name and not is_everyday(" ".join(folded[start:end])):
            other_words = words.roots_of_words(folded[:start] + folded[end:])
            if any(catalogue.is_cue(role, other_words) for role in technology.roles):
                return technology
    return None


def is_usual_spelling(name: str, catalogue: Catalogue) -> bool:
    """Say whether the name is written exactly as the catalogue or the list of libraries writes it for people."""
    technology = technology_called(name, catalogue)
    if technology and technology.name == name:
        return True
    return any(name in library.usual_names for library in libraries_called(name))


def registry_of(key: str) -> str:
    """Return the registry of the package or module that a key stands for."""
    prefix = key.partition(":")[0]
    return "pypi" if prefix == "python" else prefix


def in_registries(keys: set[str], registries: Collection[str]) -> set[str]:
    """Return those of the keys that belong to one of the registries. A shared key becomes one for each of them."""
    kept = {key for key in keys if registry_of(key) in registries}
    shared_names = [key.partition(":")[2] for key in keys if registry_of(key) == SHARED]
    for registry in SHARING_KEYS:
        if registry in registries:
            kept.update(package_key(registry, name) for name in shared_names)
    return kept
