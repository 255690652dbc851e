"""Gradle builds and their modules, for the JVM, Android and Kotlin Multiplatform."""

import re

from axiom_daemon.checks.uses import Use
from axiom_daemon.scan import sources
from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.ecosystems.scripts import read_code
from axiom_daemon.scan.folder import Folder

BUILD_SCRIPTS = ("build.gradle", "build.gradle.kts")
SETTINGS_SCRIPTS = ("settings.gradle", "settings.gradle.kts")

_CATALOG = "gradle/libs.versions.toml"
_JVM_VERSION = re.compile(
    r"""(?:JavaLanguageVersion\.of\(|jvmToolchain\(|sourceCompatibility *=? *(?:JavaVersion\.VERSION_|["'])?)(\d[\d_.]*)"""
)
_ANDROID_BLOCK = re.compile(r"(?m)^android *\{")
_TEST_SOURCE = re.compile(r"(?:^|/)src/(?:test|(?!android)\w+Test)/")
_FLAVOUR_TESTS = re.compile(r"src/test(?!Debug/|Release/|Fixtures/)[A-Z]\w*/")
_NOT_APPLIED = re.compile(r"apply[ (]+false")
_TASKS_BY_PLUGIN = {
    "io.gitlab.arturbosch.detekt": {"lint": "detekt"},
    "org.jlleitschuh.gradle.ktlint": {"lint": "ktlintCheck", "format": "ktlintFormat"},
    "com.diffplug.spotless": {"lint": "spotlessCheck", "format": "spotlessApply"},
    "org.springframework.boot": {"run": "bootRun"},
    "io.quarkus": {"run": "quarkusDev"},
}


def read(folder: Folder) -> PackageFacts:
    """Describe the build or module in a folder. Gradle, run there, takes in the modules beneath it."""
    build_root = folder.nearest_with(*SETTINGS_SCRIPTS) or folder
    dependencies = {name: _dependencies(folder, name, build_root) for name in BUILD_SCRIPTS}
    declared = {use.name for uses in dependencies.values() for use in uses}
    versions = set(_JVM_VERSION.findall(read_code(folder, *BUILD_SCRIPTS)))
    facts = PackageFacts(
        language="Java",
        version=f"JVM {versions.pop().replace('_', '.')}" if len(versions) == 1 else "",
        tools=["Gradle"],
        dependencies=dependencies,
    )
    tasks = {"build": "build", "test": "test"}
    if any("src/commonMain/" in path for path in _own_files(folder)):
        tasks["test"] = "check"  # A multiplatform module has no `test`.
        if folder.path == build_root.path:
            facts.frameworks["Kotlin Multiplatform"] = ""
    elif _is_android(folder):
        tasks |= {"build": "assembleDebug", "lint": "lint"}  # `build` would need the keys that sign a release.
        if _has_flavours(build_root):  # `test` runs every variant, and a team usually keeps only one passing.
            del tasks["test"]
        if folder.path == build_root.path:
            facts.frameworks["Android"] = ""
    if not any(_TEST_SOURCE.search(path) for path in folder.files_under()):
        tasks.pop("test", None)
    if "org.springframework.boot" in declared:
        facts.frameworks["Spring Boot"] = ""
    tasks |= _plugin_tasks(folder, declared)
    if _is_included(folder, build_root):
        program = f"{folder.way_up_to(build_root)}gradlew" if build_root.has("gradlew") else "gradle"
        facts.commands = {purpose: f"{program} {task}" for purpose, task in tasks.items()}
    return facts


def _dependencies(folder: Folder, script: str, build_root: Folder) -> list[Use]:
    """List a script's libraries and applied plugins, with what each alias of the version catalog stands for."""
    lines = folder.read_text(script).split("\n")
    catalog = _catalog(build_root)
    found = []
    for use in folder.read_dependencies(script):
        if not _NOT_APPLIED.search(lines[use.line - 1]):
            found.append(use._replace(name=catalog.get(use.name, use.name)))
    return found


def _catalog(build_root: Folder) -> dict[str, str]:
    lines = build_root.read_text(_CATALOG).split("\n")
    names_by_alias = {}
    for use in build_root.read_dependencies(_CATALOG):
        alias = lines[use.line - 1].partition("=")[0].strip()
        names_by_alias[re.sub("[_.]", "-", alias)] = use.name
    return names_by_alias


def _own_files(folder: Folder) -> list[str]:
    return [path for path in folder.files_under() if not sources.is_side_folder(path.rpartition("/")[0])]


def _is_android(folder: Folder) -> bool:
    """Tell whether most of the source files are in Android modules. A JVM library may have one such module."""
    files = _own_files(folder)
    android_modules = []
    for path in files:
        module, _, name = path.rpartition("/")
        if name in BUILD_SCRIPTS and _ANDROID_BLOCK.search(read_code(folder, path)):
            android_modules.append(f"{module}/src/".lstrip("/"))
    android_files = [path for path in files if path.startswith(tuple(android_modules))]
    return sources.count_by_language(android_files).total() * 2 > sources.count_by_language(files).total()


def _has_flavours(build_root: Folder) -> bool:
    """Tell whether a module has unit tests for one product flavour, in a folder such as `src/testFree`."""
    return bool(_FLAVOUR_TESTS.search("\n".join(build_root.files_under())))  # One search is far faster than one a file.


def _plugin_tasks(folder: Folder, plugins: set[str]) -> dict[str, str]:
    tasks: dict[str, str] = {}
    for plugin, plugin_tasks in _TASKS_BY_PLUGIN.items():
        if plugin in plugins:
            tasks |= plugin_tasks
    if not folder.files_under("src/main"):
        tasks.pop("run", None)
    return tasks


def _is_included(folder: Folder, build_root: Folder) -> bool:
    """Tell whether the settings name a module. Gradle refuses to run in one that they leave out."""
    if folder.path == build_root.path:
        return True
    settings = read_code(build_root, *SETTINGS_SCRIPTS)
    return bool(re.search(rf"""["':/]{re.escape(folder.name)}["']""", settings))
