"""Telling a project's own source files from its tests, examples and tooling, and counting them by language."""

import functools
import re
from collections import Counter
from collections.abc import Iterable

_EXTENSIONS_BY_LANGUAGE = {
    "Python": "py",
    "TypeScript": "ts tsx mts",
    "JavaScript": "js jsx mjs cjs",
    "Go": "go",
    "Rust": "rs",
    "Java": "java",
    "Kotlin": "kt",
    "Groovy": "groovy",
    "Scala": "scala",
    "Swift": "swift",
    "Objective-C": "m mm",
    "C": "c",
    "C++": "cc cpp",
    "C#": "cs",
    "F#": "fs",
    "Visual Basic": "vb",
    "Ruby": "rb",
    "PHP": "php",
    "Dart": "dart",
    "Elixir": "ex",
    "Terraform": "tf",
}
_LANGUAGE_BY_EXTENSION = {
    extension: language for language, extensions in _EXTENSIONS_BY_LANGUAGE.items() for extension in extensions.split()
}
_SAMPLE = r"(?:tests?|examples?|samples?|demos?|playgrounds?|fixtures?|benchmarks?|bench|benches|e2e)"
_SIDE_FOLDER = re.compile(
    rf"""(?x)
    (?i: {_SAMPLE} | .*[-_.\ ]{_SAMPLE} | (?:tests?|examples?|samples?|demo)[-_].*
       | __\w+__ | testdata | spec | fuzz | templates? | docs? | docs[-_].* | documentation )
  | \w+(?:Tests|Examples?|Samples?|Demo|Benchmarks?) | .*\.(?:Unit|Integration|Functional)Tests?
  | \..+ | Pods | Carthage | buildSrc | build-logic | fastlane | wwwroot | vendor-bin
"""
)
# Below this the folders spell a package's name, such as `com/example/shop`.
_JVM_SOURCE_ROOT = re.compile(r"(?:^|/)src/\w+/(?:java|kotlin|groovy|scala)(?:/|$)")
_NO_SOURCE_ENDINGS = (".min.js", ".config.js", ".config.mjs", ".config.cjs", ".config.ts", "Package.swift")


@functools.lru_cache(maxsize=256)
def is_side_folder(path: str) -> bool:
    """Tell whether a folder is, or is inside, one of tests, examples, documentation or build tooling."""
    if source_root := _JVM_SOURCE_ROOT.search(path):
        path = path[: source_root.end()]
    return any(_SIDE_FOLDER.fullmatch(name) for name in path.split("/"))


def count_by_language(files: Iterable[str]) -> Counter[str]:
    """Count the source files outside side folders or, if there are none, those inside."""
    own: Counter[str] = Counter()
    side: Counter[str] = Counter()
    for path in files:
        folder, _, name = path.rpartition("/")
        language = _LANGUAGE_BY_EXTENSION.get(name.rpartition(".")[2])
        if language is None or name.startswith(".") or name.endswith(_NO_SOURCE_ENDINGS):
            continue
        counts = side if is_side_folder(folder) else own
        counts[language] += 1
    return own or side


def usual_extension(language: str) -> str:
    """Return the extension that most of a language's files have, without its dot."""
    return _EXTENSIONS_BY_LANGUAGE[language].split()[0]
