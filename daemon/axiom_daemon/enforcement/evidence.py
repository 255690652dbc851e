"""Whether words that a decision rules out name a package, in that sense. Without evidence, they do not.

Only the decision's own words and the catalogue count. What the checkout has installed does not, since that differs
between machines, and an agent could lift a ban by editing a manifest.
"""

import re
from collections.abc import Iterable
from functools import cached_property

from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.bans import RuledOut
from axiom_daemon.catalogue.library import is_code, is_everyday, libraries_called
from axiom_daemon.catalogue.model import Catalogue, Technology
from axiom_daemon.catalogue.refusals import CUT
from axiom_daemon.enforcement import naming, shapes
from axiom_daemon.records.scope import has_exclusion

_WORD = re.compile(r"`[^`]+`|@?\w(?:[\w./-]*\w)?")
_CONTRAST = re.compile(rf",? (?:not|instead of|rather than|over) {CUT}")
_PLACEMENT = re.compile(r"\b(?:in|into|on)\b")
# "For date handling" is no narrower than "for dates".
_ANY_WORK = words.roots("new calls requests handling management parsing formatting work")
# As in "Mock fetch, not axios", but not "Test with Vitest, not Jest".
_ACTS_ON_IT = re.compile(
    r"(?i)(?:mock|stub|spy on|patch|test|say|spell|name|upgrade|update|pin|fix|restart|retry|configure|wrap|extend|document)"
    r" (?!.*\b(?:with|using|via|through|by|in)\b)"
)
_QUOTED_COMMAND = re.compile(r"`(?:\./\S+|(?:make|just|npm|npx|pnpm|yarn|bun|uv|poetry|cargo|go|python3?) [^`]+)`")
_LONGEST_NAME_WORDS = 3
# npm allows 214.
_MAX_NAME_CHARACTERS = 214


class Context:
    """The words of a decision other than those that it rules out, in whose light a ruled-out name is read."""

    def __init__(self, text: str, catalogue: Catalogue, paths: tuple[str, ...]) -> None:
        self._text = text
        self._catalogue = catalogue
        self._paths = paths

    def keys_banned_by(self, ruled_out: RuledOut) -> set[str]:
        """Return the keys of the package that is ruled out, or none if there is no evidence that a package is."""
        name = ruled_out.name
        if len(name) > _MAX_NAME_CHARACTERS or is_code(name) or not self._is_ruled_out_wholly(ruled_out):
            return set()
        if any(word.strip("`").startswith(f"{name}/") for word in _WORD.findall(self._text)):
            return set()  # "Import `lodash/get`, not `lodash`" keeps the package.
        if self._is_about_something_else(ruled_out):
            return set()
        if not naming.keys_of_known(name, self._catalogue):
            return self._keys_of_unknown(ruled_out)
        if self._is_word(name):
            return self._keys_of_word(ruled_out)
        return naming.keys_of_name(name, self._catalogue)

    def _is_about_something_else(self, ruled_out: RuledOut) -> bool:
        """Say whether the text is about what to do to a package, or how to run it, and not about having it."""
        # JSX needs no import of the name `React`, but hooks are still imported from that package.
        if ruled_out.cue == "import" and ruled_out.name == "React":
            return True
        if ruled_out.cue == "contrast" and _ACTS_ON_IT.match(self._text):
            return True
        is_beside_command = ruled_out.is_quoted and _QUOTED_COMMAND.search(self._text) is not None
        return is_beside_command and not any(libraries_called(rival) for rival in self._names)

    def _is_ruled_out_wholly(self, ruled_out: RuledOut) -> bool:
        """Say whether a ban holds wherever the decision applies. "No Redis for sessions" leaves Redis its other uses."""
        if ruled_out.has_exception:
            return has_exclusion(self._paths)
        if self._paths:
            return True
        if ruled_out.is_in_one_place:
            return False
        technology = naming.technology_called(ruled_out.name, self._catalogue)
        roles = list(technology.roles) if technology else []
        if ruled_out.cue == "contrast":
            # "Keep images in object storage, not Postgres" says where one thing goes.
            is_placement = len(roles) > 1 and _PLACEMENT.search(self._text) is not None
            return not is_placement or self._cues_any(roles) or bool(self._rival_registries(ruled_out.name))
        if not ruled_out.purpose:
            return True
        whole_job = words.roots(" ".join(library.topic for library in libraries_called(ruled_out.name)))
        whole_job = whole_job.union(_ANY_WORK, *map(self._catalogue.cue_roots, roles))
        is_narrower = not words.roots(ruled_out.purpose) <= whole_job
        return len(roles) <= 1 and not is_narrower

    def _cues_any(self, roles: Iterable[str]) -> bool:
        roots = words.roots(self._text)
        return any(self._catalogue.is_cued(role, roots) for role in roles)

    def _keys_of_word(self, ruled_out: RuledOut) -> set[str]:
        """Return the keys of a known package whose name is also an everyday word, if the package is what is meant."""
        name = ruled_out.name
        is_usual_spelling = naming.is_usual_spelling(name, self._catalogue)
        if not ruled_out.is_quoted and not ruled_out.is_called_package and self._reads_as_prose(ruled_out):
            return set()
        if ruled_out.is_quoted and not name.islower() and not is_usual_spelling:
            return set()  # `FormData` is a class.
        if registries := self._rival_registries(name):
            return naming.in_registries(naming.keys_of_name(name, self._catalogue), registries)
        if ruled_out.is_quoted:
            return naming.keys_of_name(name, self._catalogue) if self._is_bare_name(ruled_out) else set()
        if ruled_out.is_called_package or (is_usual_spelling and self._is_meant_as_name(ruled_out)):
            return naming.keys_of_known(name, self._catalogue)
        return set()

    def _reads_as_prose(self, ruled_out: RuledOut) -> bool:
        """Say whether a word has its ordinary sense even beside a rival: "not UUID", "not logging to files"."""
        name = ruled_out.name
        if name.isupper():
            return shapes.is_format(name) or not naming.is_usual_spelling(name, self._catalogue)
        if shapes.is_format(name):
            # In "orjson, not json" both are parsers. In "msgpack, not json" both are formats.
            return not any(name.lower() in rival.lower() for rival in self._names)
        return name.endswith("ing") and bool(ruled_out.purpose)

    def _is_meant_as_name(self, ruled_out: RuledOut) -> bool:
        """Say whether a word is a name by where it stands, as in "never use requests" or "Use fetch, not Got"."""
        if ruled_out.cue == "import":
            return True
        technology = naming.technology_called(ruled_out.name, self._catalogue)
        if ruled_out.name.islower():
            is_library = technology is not None and not any(choice.cued for choice in technology.roles.values())
            return is_library and ruled_out.cue == "use"
        if not ruled_out.is_first_word:
            return not self._text.istitle() or len(self._text.split()) < 4
        return technology is not None and self._cues_any(technology.roles)

    def _keys_of_unknown(self, ruled_out: RuledOut) -> set[str]:
        name = ruled_out.name
        if naming.MAVEN_COORDINATES.fullmatch(name):
            return naming.keys_of_package(name)
        if not naming.PACKAGE_NAME.fullmatch(name):
            return set()
        if shapes.is_only_a_package(name):
            return naming.keys_of_package(name)
        if shapes.is_plainly_code(name):
            return set()
        if ruled_out.is_called_package and (ruled_out.is_quoted or not shapes.may_be_english(name)):
            return naming.keys_of_package(name)
        if ruled_out.is_quoted and self._is_bare_name(ruled_out):
            return naming.keys_of_package(name)
        is_approach = naming.technology_called(name, self._catalogue) is not None
        if ruled_out.cue != "contrast" or is_approach or not shapes.is_coined(name, is_quoted=ruled_out.is_quoted):
            return set()
        # Only a library that stands right before "not X", or ends the title, shows what kind of thing X is.
        registries: set[str] = set()
        choices = _CONTRAST.split(self._text.replace("`", ""))
        for rival in self._names:
            if any(choice.endswith(rival) for choice in choices):
                registries.update(library.registry for library in libraries_called(rival))
        return naming.in_registries(naming.keys_of_package(name), registries)

    def _is_bare_name(self, ruled_out: RuledOut) -> bool:
        """Say whether backticks hold a package's bare name, and not an identifier or a value."""
        name = ruled_out.name
        if not shapes.is_bare_name(name):
            return False
        if "-" in name or ruled_out.is_called_package or ruled_out.cue == "import":
            return True
        if name.endswith(("ed", "ly")) and not libraries_called(name):
            return False
        # In "Use `unknown`, not `whatever`", what is chosen shows that both are code.
        others = [word.strip("`") for word in _WORD.findall(self._text) if word.startswith("`")]
        if any(libraries_called(rival) for rival in self._names) and ruled_out.cue == "contrast":
            return not is_everyday(name) or bool(libraries_called(name))
        if any(is_everyday(other) or not shapes.is_bare_name(other) for other in others):
            return False
        return ruled_out.cue == "use" or bool(others) or not is_everyday(name) or bool(libraries_called(name))

    def _rival_registries(self, name: str) -> set[str]:
        """Return the registries in which the text names another package for the same job."""
        jobs = {(library.registry, library.topic) for library in naming.libraries_meant(name)}
        technology = naming.technology_called(name, self._catalogue)
        registries = set()
        for rival in self._names:
            for library in libraries_called(rival):
                if (library.registry, library.topic) in jobs:
                    registries.add(library.registry)
            if technology and self._competes_with(technology, rival):
                registries.update(naming.registry_of(key) for key in naming.keys_of_technology(technology))
        return registries

    def _competes_with(self, technology: Technology, rival: str) -> bool:
        other = naming.technology_called(rival, self._catalogue)
        return other is not None and bool(self._catalogue.shared_roles(technology, other))

    @cached_property
    def _names(self) -> list[str]:
        """The known libraries and technologies that the text names beyond doubt."""
        written = _WORD.findall(self._text)
        names = []
        for start in range(len(written)):
            for end in range(start + 1, min(start + _LONGEST_NAME_WORDS, len(written)) + 1):
                phrase = " ".join(written[start:end])
                if self._is_known_name(phrase, is_first_word=start == 0):
                    names.append(phrase.strip("`"))
        return names

    def _is_known_name(self, phrase: str, *, is_first_word: bool) -> bool:
        name = phrase.strip("`")
        if not libraries_called(name) and name.lower() not in self._catalogue.technologies:
            return False
        if not self._is_word(name) or (name != phrase and name.islower()):
            return True
        if not naming.is_usual_spelling(name, self._catalogue) or shapes.is_format(name):
            return False
        if name.islower():
            return re.search(rf"(?i)\b(?:use|prefer|with|via|using) {re.escape(name)}\b", self._text) is not None
        return not is_first_word

    def _is_word(self, name: str) -> bool:
        """Say whether a name is also an everyday word. The catalogue says so of those that no list has."""
        technology = self._catalogue.technologies.get(name.lower())
        is_own_word = technology is not None and technology.is_word and not libraries_called(name)
        return is_own_word or is_everyday(name)
