"""The dependencies in Maven's and .NET's XML files. They are read tag by tag, so one in mid-edit is read too."""

import posixpath
import re
from collections.abc import Iterator

from axiom_daemon.checks.parser.formats.dependency import Dependency

_TAG = re.compile(
    r"""(?sx)
    <!-- .*? (?:-->|\Z) | <!\[CDATA\[ .*? (?:\]\]>|\Z)
  | < (?P<name>/?[\w.:-]++) (?P<attributes> (?:"[^"<]*"|'[^'<]*'|[^<>])*+ ) > (?P<text>[^<]*)
"""
)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(["'])(.*?)\2""")
_MAVEN_DECLARATIONS = ("dependency", "plugin", "parent", "path", "annotationProcessorPath", "extension")
_NUGET_DECLARATIONS = ("packagereference", "packageversion", "globalpackagereference")


def _tags_in(text: str) -> Iterator[re.Match[str]]:
    return (tag for tag in _TAG.finditer(text) if tag["name"])


def pom(text: str) -> Iterator[Dependency]:
    """Yield the `group:artifact` of each dependency and plugin, but not of an exclusion."""
    open_elements: list[tuple[str, dict[str, re.Match[str]]]] = [("", {})]
    for tag in _tags_in(text):
        name = tag["name"]
        if tag["attributes"].endswith("/"):
            continue
        if not name.startswith("/"):
            open_elements[-1][1][name] = tag
            open_elements.append((name, {}))
        elif open_elements[-1][0] == name[1:]:
            element, children = open_elements.pop()
            if element in _MAVEN_DECLARATIONS and "artifactId" in children:
                yield _maven_dependency(children)


def _maven_dependency(children: dict[str, re.Match[str]]) -> Dependency:
    artifact = children["artifactId"]
    name = artifact["text"].strip()
    group = children["groupId"]["text"].strip() if "groupId" in children else "org.apache.maven.plugins"
    if group in ("${project.groupId}", "${project.parent.groupId}"):
        return Dependency(name, artifact.start(), own_folder="")
    return Dependency(f"{group}:{name}", artifact.start())


def msbuild(text: str) -> Iterator[Dependency]:
    """Yield the packages and projects that a project file, a `.props` file or `packages.config` includes."""
    for tag in _tags_in(text):
        name = tag["name"].lower()
        attributes = {key.lower(): value for key, _, value in _ATTRIBUTE.findall(tag["attributes"])}
        included = [item.strip() for item in attributes.get("include", "").split(";")]
        if name == "package":
            yield Dependency(attributes.get("id", ""), tag.start())
        elif name in _NUGET_DECLARATIONS:
            yield from (Dependency(package, tag.start()) for package in included)
        elif name == "projectreference":
            for path in included:
                folder, file_name = posixpath.split(path.replace("\\", "/"))
                yield Dependency(posixpath.splitext(file_name)[0], tag.start(), own_folder=folder or ".")
