"""The dependencies that a manifest declares."""

import ast
import json
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from axiom_client.nested import table_at
from axiom_daemon.checks.uses import Ecosystem, Use

_REQUIREMENTS = re.compile(r"(?:^|/)(?:[\w.-]*requirements[\w.-]*|requirements/[\w.-]+)\.(?:txt|in)$")
_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*)\s*(?:$|[\[<>=!~@;(#])")
_NPM_SECTIONS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def requirement_name(spec: str) -> str:
    """The package in a pip requirement, or nothing if it is an option or a path."""
    if egg := re.search(r"[#&]egg=([\w.-]+)", spec):
        return egg[1]
    if repository := re.match(r"(?:-e +)?git\+\S+/([\w.-]+?)(?:\.git)?(?:@\S+)?$", spec.strip()):
        return repository[1]
    match = _REQUIREMENT.match(spec.strip())
    return match[1] if match and not match[1].endswith((".whl", ".gz", ".txt")) else ""


def npm_name(spec: str) -> str:
    """The package in `name`, `name@1` or `alias@npm:name@1`."""
    return re.sub(r"(?<=.)@.*", "", spec.rpartition("npm:")[2])


def _specs(*lists: Any) -> Iterator[str]:
    return (
        requirement_name(spec) for each in lists if isinstance(each, list) for spec in each if isinstance(spec, str)
    )


def _package_json(text: str) -> Iterator[str]:
    document = json.loads(text)
    for name, version in (item for section in _NPM_SECTIONS for item in table_at(document, section).items()):
        yield npm_name(version) if isinstance(version, str) and version.startswith("npm:") else name


def _pyproject(text: str) -> Iterator[str]:
    document = tomllib.loads(text)
    tool = table_at(document, "tool")
    yield from _specs(table_at(document, "project").get("dependencies"), table_at(tool, "uv").get("dev-dependencies"))
    for groups in (
        table_at(document, "project", "optional-dependencies"),
        table_at(document, "dependency-groups"),
        table_at(tool, "pdm", "dev-dependencies"),
    ):
        yield from _specs(*groups.values())
    yield from _specs(*(table_at(each).get("dependencies") for each in table_at(tool, "hatch", "envs").values()))
    for group in (table_at(tool, "poetry"), *table_at(tool, "poetry", "group").values()):
        yield from (*table_at(group, "dependencies"), *table_at(group, "dev-dependencies"))


def _pipfile(text: str) -> Iterator[str]:
    document = tomllib.loads(text)
    return iter([*table_at(document, "packages"), *table_at(document, "dev-packages")])


def _requirements(text: str) -> Iterator[str]:
    return (requirement_name(line.rstrip("\\ ")) for line in text.splitlines())


def _setup_py(text: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.keyword) and node.arg in ("install_requires", "extras_require", "tests_require"):
            for each in (each for each in ast.walk(node.value) if isinstance(each, ast.List | ast.Tuple)):
                yield from _specs([item.value for item in each.elts if isinstance(item, ast.Constant)])


def _cargo(text: str) -> Iterator[str]:
    document = tomllib.loads(text)
    for owner in (document, table_at(document, "workspace"), *table_at(document, "target").values()):
        for section in ("dependencies", "dev-dependencies", "build-dependencies"):
            yield from (str(table_at(spec).get("package", name)) for name, spec in table_at(owner, section).items())


def _go_mod(text: str) -> Iterator[str]:
    for block in re.finditer(r"(?ms)^require\s*(?:\((.*?)^\)|([^\n]*))", text):
        lines = (line for line in (block[1] or block[2] or "").splitlines() if "// indirect" not in line)
        yield from (words[0] for line in lines if (words := line.partition("//")[0].split()))


_READERS: dict[str, tuple[Ecosystem, Callable[[str], Iterator[str]]]] = {
    "package.json": ("npm", _package_json),
    "pyproject.toml": ("pypi", _pyproject),
    "Pipfile": ("pypi", _pipfile),
    "setup.py": ("pypi", _setup_py),
    "Cargo.toml": ("cargo", _cargo),
    "go.mod": ("go", _go_mod),
}
MANIFEST_OF: dict[Ecosystem, str] = {
    "npm": "package.json",
    "pypi": "pyproject.toml",
    "cargo": "Cargo.toml",
    "go": "go.mod",
}


def is_manifest(path: str) -> bool:
    return path.rpartition("/")[2] in _READERS or _REQUIREMENTS.search(path) is not None


def dependencies_in(path: str, text: str) -> list[Use]:
    """A manifest in mid-edit may not parse; then each line that looks like a dependency counts."""
    ecosystem, reader = _READERS.get(path.rpartition("/")[2], ("pypi", _requirements))
    try:
        names = list(reader(text))
    except (ValueError, SyntaxError, RecursionError):
        names = re.findall(r"""(?m)^\s*["']?([@\w][\w./-]*)(?:["']?\s*[:=]\s*["{][\^~<>=*\dv ]|[<>=~]=|\[)""", text)
    return [Use(ecosystem, name, _line_of(name, text), "manifest") for name in dict.fromkeys(filter(None, names))]


def _line_of(name: str, text: str) -> int:
    whole = rf"(?<![\w/@-]){re.escape(name)}(?![\w/-])"
    declared = re.search(rf"""(?m)^[ \t]*["']?{whole}(?:["']?[ \t]*[:=<>~\[,.v]|["']?$)""", text)
    match = declared or re.search(rf"(?m)^[^#\n]*?{whole}", text)
    return text.count("\n", 0, match.end()) + 1 if match else 1
