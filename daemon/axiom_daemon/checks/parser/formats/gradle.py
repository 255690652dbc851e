"""The dependencies and plugins in Gradle's build scripts and version catalogs."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from axiom_client.nested import table_at, text_at
from axiom_daemon.checks.parser.formats.dependency import Dependency
from axiom_daemon.checks.parser.formats.tokens import Call, calls_in
from axiom_daemon.checks.parser.lines import LineFinder, LineNumbers

# Only these declare a dependency. Others, such as `exclude` and `substitute`, take one away.
_CONFIGURATION = (
    r"api|compile|runtime|implementation|compileOnly(?:Api)?|runtimeOnly|annotationProcessor|classpath|add|(?:kapt|ksp)\w*"
    r"|\w+(?:Api|Compile|Runtime|Implementation|CompileOnly|RuntimeOnly|AnnotationProcessor)"
    r"|developmentOnly|coreLibraryDesugaring|lintChecks|detektPlugins|mavenBom"
)
_PLUGIN_FUNCTIONS = ("id", "apply", "alias", "kotlin")
_WANTED = re.compile("|".join([_CONFIGURATION, *_PLUGIN_FUNCTIONS]))
_COORDINATES = re.compile(r"([A-Za-z][\w.-]*:[A-Za-z][\w.-]*)(?:[:@].*)?")
_CATALOG_ACCESSOR = re.compile(r"libs\.(?!versions\.|bundles\.|find)(?:plugins\.)?(.+?)(?:\.get)?")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


def build_script(text: str) -> Iterator[Dependency]:
    """Yield each `group:artifact`, plugin id and project path, and each alias of a catalog as `a-b`."""
    for call in calls_in(text, _WANTED.fullmatch):
        yield from _accessors(call)
        if call.name in _PLUGIN_FUNCTIONS:
            yield from _plugins(call)
        else:
            yield from _modules(call)


def _accessors(call: Call) -> Iterator[Dependency]:
    for token in call.arguments:
        if token.kind != "word":
            continue
        if alias := _CATALOG_ACCESSOR.fullmatch(token.text):
            yield Dependency(alias[1].replace(".", "-"), token.offset)
        elif token.text.startswith("projects."):
            path = token.text.removeprefix("projects").replace(".", ":")
            yield Dependency(_WORD_START.sub("-", path).lower(), token.offset, own_folder="")


def _plugins(call: Call) -> Iterator[Dependency]:
    strings = call.strings()
    if call.name == "apply":
        if plugin := call.labelled().get("plugin"):
            yield Dependency(plugin.text, plugin.offset)
    elif call.name == "id" and strings:
        yield Dependency(strings[0].text, strings[0].offset)
    elif call.name == "kotlin" and strings:
        yield Dependency(f"org.jetbrains.kotlin.{strings[0].text}", strings[0].offset)


def _modules(call: Call) -> Iterator[Dependency]:
    labelled = call.labelled()
    if "group" in labelled and "name" in labelled:
        yield Dependency(f"{labelled['group'].text}:{labelled['name'].text}", labelled["name"].offset)
        return
    is_project = any(token.kind == "word" and token.text == "project" for token in call.arguments)
    for string in call.strings():
        if is_project and string.text.startswith(":"):
            yield Dependency(string.text, string.offset, own_folder="")
        elif not is_project and (coordinates := _COORDINATES.fullmatch(string.text)):
            yield Dependency(coordinates[1], string.offset)


def version_catalog(text: str) -> Iterator[Dependency]:
    """Yield the `group:artifact` of each library and the id of each plugin."""
    document = tomllib.loads(text)
    finder = LineFinder(text)
    lines = LineNumbers(text)
    for library in table_at(document, "libraries").values():
        if coordinates := _COORDINATES.fullmatch(_module_of(library)):
            # With the group and the name apart, only the name is in the text. An alias in `[versions]` has no quotes.
            spelling = f'"{text_at(library, "name")}"' if text_at(library, "name") else coordinates[1]
            yield Dependency(coordinates[1], lines.start_of(finder.line_of(spelling)))
    for plugin in table_at(document, "plugins").values():
        plugin_id = plugin if isinstance(plugin, str) else text_at(plugin, "id")
        yield Dependency(plugin_id.partition(":")[0])


def _module_of(library: Any) -> str:
    if isinstance(library, str):
        return library
    return text_at(library, "module") or f"{text_at(library, 'group')}:{text_at(library, 'name')}"
