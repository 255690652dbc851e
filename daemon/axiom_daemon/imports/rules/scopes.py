"""The paths that a rule is for: from its file's front matter and folder, or from a heading or an opening line."""

import re
from collections.abc import Callable
from typing import Any

from axiom_daemon.rulefiles.prose import CODE_SPAN
from axiom_daemon.secrets import strings_in

_COMMA_OUTSIDE_BRACES = re.compile(r",(?![^{}]{0,200}\})")
_GLOBS_FOR_EVERYTHING = ("*", "**", "**/*", "**/*.*", "**/**")
_PATH = re.compile(r"[\w.*][\w.*/{},-]*")
_FOLDER_OR_GLOB = re.compile(r"`?(?:\./)?([\w.*][\w.*/{},-]*)`?")
_PLACES = r"(?P<places>`[^`]+`(?:(?:,? (?:and|or) |, )`[^`]+`)*|[\w./*-]+)"
_OPENING = re.compile(
    r"(?i)(?:(?:when|while) (?:working|editing|changing|writing)(?: code| files)? (?:in|under|on)|in|inside|within|under"
    rf"|for (?:all )?(?:code|files) (?:in|under)) (?:the )?{_PLACES}(?P<noun> (?:folder|directory|dir)\b[^,:]*)?(?:[,:]|$)"
)
_SUBJECT = re.compile(
    r"(?i)(?:all |new )?(?:source |test )?(?:code|sources?|files|modules|everything) (?:in|inside|under) (?:the )?"
    rf"{_PLACES}(?P<noun> folder| directory)? (?:must|should|shall|may|can|never)"
)
_APPLIES_TO = re.compile(
    r"(?i)(?:(?:these|this|the following|the) \w+(?: below)? (?:only )?)?appl(?:y|ies) (?:only )?to:? "
    rf"(?:(?:all )?(?:code|files|everything) (?:in|under|matching) )?(?:the )?{_PLACES}"
    r"(?P<noun> folder| directory)?(?: only)?\W*$"
)
_NARROWS = re.compile(
    r"(?i)(?:these|this|the following) \w+(?: below)? (?=.*\bonly\b)(?:only )?(?:appl(?:y|ies)|(?:is|are)(?: only)? for)\b"
)

IsFolder = Callable[[str], bool]


def of_file(front_matter: dict[str, Any], folder: str) -> tuple[str, ...]:
    """Return the globs that a whole file is for. No globs mean the whole project."""
    return inside(folder, _declared_globs(front_matter)) or ((f"{folder}/**",) if folder else ())


def inside(folder: str, globs: tuple[str, ...]) -> tuple[str, ...]:
    """Give from the top of the checkout the globs that a folder's rule file has."""
    return tuple(_from_top(folder, glob) for glob in globs)


def _from_top(folder: str, glob: str) -> str:
    if glob.startswith("!"):
        return "!" + _from_top(folder, glob[1:])
    if not folder or glob.startswith(f"{folder}/"):
        return glob
    return f"{folder}/{glob.lstrip('/')}" if "/" in glob else f"{folder}/**/{glob}"


def _declared_globs(front_matter: dict[str, Any]) -> tuple[str, ...]:
    if str(front_matter.get("alwaysapply")).lower() == "true" or front_matter.get("trigger") == "always_on":
        return ()
    values = [front_matter.get(key) for key in ("globs", "applyto", "paths")]
    globs = []
    for text in strings_in(values):
        globs += [glob.strip(" '\"[]") for glob in _COMMA_OUTSIDE_BRACES.split(text)]
    if any(glob in _GLOBS_FOR_EVERYTHING for glob in globs):
        return tuple(glob for glob in globs if glob.startswith("!"))
    return tuple(glob for glob in globs if glob)


def of_heading(heading: str, is_folder: IsFolder) -> tuple[str, ...]:
    """Return the globs in a heading such as "Frontend (`web/`)"."""
    bracketed = re.search(r"\(([^()]+)\)$", heading)
    if bracketed:
        return _globs(bracketed[1], is_folder)
    last_part = re.split(r": | [-–—] | in | for | under ", heading)[-1]
    return _globs(last_part, is_folder) if "/" in last_part else ()


def of_opening(sentence: str, is_folder: IsFolder) -> tuple[str, ...]:
    """Return the globs that a sentence opens with, as "In `api/`, …" and "Code in `api/` must …" do."""
    return _globs_of_match(_OPENING.match(sentence) or _SUBJECT.match(sentence), is_folder)


def of_notice(sentence: str, is_folder: IsFolder) -> tuple[str, ...]:
    """Return the globs in a sentence such as "These rules apply to `api/`", which is about the rest of its section."""
    return _globs_of_match(_APPLIES_TO.match(sentence), is_folder)


def narrows(sentence: str) -> bool:
    """Tell whether a sentence limits the rest of its section, as "This section is for the docs site only" does."""
    return _NARROWS.match(sentence) is not None


def _globs_of_match(match: re.Match[str] | None, is_folder: IsFolder) -> tuple[str, ...]:
    if match is None:
        return ()
    places = match["places"]
    is_named = places.startswith("`") or not places.isalpha()
    if match["noun"] and is_named and _PATH.fullmatch(places.strip("`")):
        return (places.strip("`").removeprefix("./").rstrip("/") + "/**",)
    return _globs(places, is_folder) if is_named or match["noun"] else ()


def _globs(text: str, is_folder: IsFolder) -> tuple[str, ...]:
    """Return the globs for a list of places, or none unless each is plainly a folder or a glob."""
    globs = []
    for written in re.split(r",? (?:and|or) |, ", text):
        match = _FOLDER_OR_GLOB.fullmatch(written)
        if match is None or ".." in match[1]:
            return ()
        path = match[1]
        has_suffix = "." in path.rpartition("/")[2]
        is_plainly_a_path = "/" in path and (CODE_SPAN.fullmatch(written) or path.count("/") > 1) and path.islower()
        if "*" in path and ("/" in path or path.startswith("*.")):
            globs.append(path)
        elif path.endswith("/") or is_folder(path) or (is_plainly_a_path and not has_suffix):
            globs.append(path.rstrip("/") + "/**")
        else:
            return ()
    return tuple(globs)
