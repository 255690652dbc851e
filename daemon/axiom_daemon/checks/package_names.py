"""How a package's name and the names that code imports from it follow from each other, where they are not the same.

These are the conventions. `catalogue/libraries` lists the well-known packages that break them.
"""

import re

# No check names a module that lies deeper, and each level of a name makes one more key.
_MAX_LEVELS = 32
_TOP_LEVEL_DOMAINS = frozenset("ai app ch co com de dev eu fr info io it me net nl org ru uk".split())
# Publishers of many unrelated libraries, each of which is named by the next part.
_PUBLISHERS = frozenset(
    "androidx com.android com.facebook com.fasterxml com.github com.google com.jakewharton com.squareup io.github org.apache "
    "org.eclipse org.jetbrains".split()
)
# Families of artifacts, each with its group. `firebase-auth` is imported as `com.google.firebase.auth`.
_FAMILIES = {"firebase-": "com.google.firebase", "play-services-": "com.google.android.gms"}
_PLATFORM_SUFFIX = re.compile(r"-(?:ktx|jvm|android)$")
_COMPOSER_NAME = re.compile(r"([\w-]+)/([\w-]+)")
_PHP_AFFIX = re.compile(r"^(?:laravel|php)-|-php$")
_SWIFT_AFFIX = re.compile(r"^swift-|[.-](?:swift|ios)$")


def prefixes(name: str, separator: str) -> list[str]:
    """List `a`, `a.b` and `a.b.c` for `a.b.c`."""
    parts = name.split(separator)[:_MAX_LEVELS]
    return [separator.join(parts[:end]) for end in range(1, len(parts) + 1)]


def jvm_owner(package: str) -> str:
    """Return the start of a package that tells whose it is: `lombok`, `org.mockito` or `com.google.gson`."""
    for prefix in prefixes(package, "."):
        if prefix not in _TOP_LEVEL_DOMAINS and prefix not in _PUBLISHERS:
            return prefix
    return package


def jvm_package(name: str) -> str:
    """Return the package that a `group:artifact` or an artifact of a known family is likely to hold, or else nothing."""
    group, _, artifact = name.lower().rpartition(":")
    artifact = _PLATFORM_SUFFIX.sub("", artifact)
    for family, family_group in _FAMILIES.items():
        if artifact.startswith(family) and group in ("", family_group):
            group = family_group
            artifact = artifact.removeprefix(family)
    if not group:
        return ""
    group_words = re.split(r"[.-]", group)
    own_words = [word for word in artifact.split("-") if word not in group_words]
    return ".".join([group, *own_words])


def jvm_artifact(imported: str) -> str:
    """Return the `group:artifact` that an import comes from, if it is of a known family, or else nothing."""
    for family, group in _FAMILIES.items():
        if imported.startswith(f"{group}."):
            member = imported.removeprefix(f"{group}.").partition(".")[0]
            return f"{group}:{family}{member}"
    return ""


def php_namespace(name: str) -> str:
    """Return the namespace that a Composer package is likely to hold, or nothing if the name is not one's."""
    package = _COMPOSER_NAME.fullmatch(name.lower())
    if package is None:
        return ""
    vendor = package[1].replace("-", "")
    project = _PHP_AFFIX.sub("", package[2]).replace("-", "")
    if vendor == project:
        return vendor
    if vendor == "symfony":
        section = "bundle" if project.endswith("bundle") else "component"
        return f"symfony\\{section}\\{project}"
    return f"{vendor}\\{project}"


def swift_module(repository: str) -> str:
    """Return the module of a repository such as `swift-case-paths` or `GRDB.swift`, or nothing for a plainer name."""
    name = repository.lower().rpartition("/")[2]
    module = _SWIFT_AFFIX.sub("", name)
    return module.replace("-", "") if module != name else ""


def maven_names(name: str, *, is_declaration: bool) -> list[str]:
    """List the names that reach an import, a `group:artifact` or a plugin's id."""
    group, _, artifact = name.partition(":")
    names = prefixes(jvm_package(name) if artifact else name, ".")
    names.append(jvm_owner(group).rpartition(".")[2])
    last_word = group.rpartition(".")[2]
    if artifact:
        names += [name, artifact]
    if is_declaration and (not artifact or artifact.startswith(f"{last_word}-")):
        names.append(last_word)  # As in `io.freefair.lombok` and `com.acme.json:json-kotlin`.
    return names


def gem_names(name: str) -> list[str]:
    """List the names that reach a gem or a required file. The gem `net-ssh` is required as `net/ssh`."""
    paths = prefixes(name, "/")
    return paths + [path.replace("/", "-") for path in paths[1:]]


def composer_names(name: str, *, is_declaration: bool) -> list[str]:
    """List the names that reach a package, or a name in a namespace."""
    if is_declaration:
        return [name, *name.split("/")]
    return prefixes(name, "\\")


def swift_names(name: str, *, is_declaration: bool) -> list[str]:
    """List the names that reach a module, a pod or a repository."""
    if not is_declaration:
        return prefixes(name, ".")
    host, _, path = name.partition("/")
    if "." not in host or not path:
        return prefixes(name, "/")  # A pod, perhaps with one of its parts.
    return [name, path, path.rpartition("/")[2]]
