"""The catalogue's files, and looking names up in them."""

import functools
import hashlib
import tomllib
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Any, Literal

import msgspec
import re2
from msgspec import Struct, field

from axiom_daemon.catalogue import words

_LONGEST_NAME_WORDS = 5

# RE2 fills whatever its patterns leave of this with a cache. The built-in ones need under 5 MB, and a project may add many.
_BUILT_IN_BYTES, _ROOMY_BYTES = 6 << 20, 16 << 20
REGISTRIES = ("npm", "pypi", "cargo", "go")


class Choice(Struct, frozen=True, forbid_unknown_fields=True):
    also: tuple[str, ...] = ()
    npm: tuple[str, ...] = ()
    pypi: tuple[str, ...] = ()
    cargo: tuple[str, ...] = ()
    go: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    word: bool = False
    cued: bool = False
    companions: tuple[str, ...] = field(default=(), name="with")


class Role(Struct, frozen=True, forbid_unknown_fields=True):
    role: str = ""
    reach: Literal["project", "scope"] = "scope"
    cues: tuple[str, ...] = ()
    choices: dict[str, Choice] = {}


class Trait(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    text: str = ""
    unless: str = ""
    rule: bool = False


class Hazard(Struct, frozen=True, forbid_unknown_fields=True):
    between: tuple[str, str]
    reason: str
    reach: Literal["project", "scope"] = "project"


class Source(Struct, frozen=True, forbid_unknown_fields=True):
    roles: dict[str, Role] = {}
    traits: dict[str, Trait] = {}
    hazards: dict[str, Hazard] = {}


class Technology:
    """One name, with what every role that lists it says of it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.roles: dict[str, Choice] = {}
        self.roots = words.content(words.folded(name))
        """The roots of the words in all its spellings."""

    @property
    def is_word(self) -> bool:
        return any(choice.word for choice in self.roles.values())


class Catalogue:
    def __init__(self, sources: Sequence[Source], matcher_bytes: int = _ROOMY_BYTES) -> None:
        self.fingerprint = hashlib.sha256(msgspec.json.encode(sources)).hexdigest()[:12]
        self.roles: dict[str, Role] = {}
        self.cues: dict[str, list[frozenset[str]]] = {}
        self.technologies: dict[str, Technology] = {}
        self.hazards = {key: hazard for source in sources for key, hazard in source.hazards.items()}
        self.partners: dict[str, list[tuple[str, str]]] = {}
        """For each trait, the hazards that it is in, each with its other trait."""
        for key, hazard in self.hazards.items():
            for ours, theirs in (hazard.between, hazard.between[::-1]):
                self.partners.setdefault(ours, []).append((key, theirs))
        self._spellings: dict[tuple[str, ...], Technology] = {}
        for key, role in (item for source in sources for item in source.roles.items()):
            self._add_role(key, role)
        self._first_words = {spelling[0] for spelling in self._spellings}
        self.traits = {key: trait for source in sources for key, trait in source.traits.items()}
        self._traits_by_title: dict[str, list[tuple[str, Trait]]] = {}
        for key, trait in self.traits.items():
            self._traits_by_title.setdefault(trait.title, []).append((key, trait))
        self._patterns = sorted(
            {p for trait in self.traits.values() for p in (trait.title, trait.text, trait.unless) if p}
        )
        # One pass over a text tries every pattern, in linear time whatever a project's own patterns are.
        self._matcher = re2.Set.SearchSet(pattern_options(matcher_bytes))
        for pattern in self._patterns:
            self._matcher.Add(pattern)
        self._matcher.Compile()

    def _add_role(self, key: str, role: Role) -> None:
        self.roles.setdefault(key, role)
        self.cues.setdefault(key, []).extend(words.content(words.folded(cue)) for cue in role.cues)
        for name, choice in role.choices.items():
            technology = self.technologies.setdefault(name.lower(), Technology(name))
            technology.roles[key] = choice
            self._spellings[words.folded(name) or (name,)] = technology
            for spelling in filter(None, map(words.folded, choice.also)):
                self._spellings.setdefault(spelling, technology)
                technology.roots |= words.content(spelling)

    def mentions(self, folded: Sequence[str]) -> Iterator[tuple[int, int, Technology]]:
        """The start, end and technology of each name among lower-case words, preferring the longest."""
        start = 0
        while start < len(folded):
            end = start + 1
            if folded[start] in self._first_words:
                for stop in range(min(len(folded), start + _LONGEST_NAME_WORDS), start, -1):
                    if technology := self._spellings.get(tuple(folded[start:stop])):
                        yield start, stop, technology
                        end = stop
                        break
            start = end

    def are_rivals(self, role: str, one: Technology, other: Technology) -> bool:
        """Whether two choices of a role compete, rather than being one, or one building on the other."""
        ours, theirs = ({each.name, *each.roles[role].companions} for each in (one, other))
        return one.name not in theirs and other.name not in ours

    @functools.cached_property
    def _owners(self) -> dict[tuple[str, str], Technology]:
        return {
            (registry, package.lower()): technology
            for technology in reversed(self.technologies.values())
            for choice in technology.roles.values()
            for registry in REGISTRIES
            for package in getattr(choice, registry)
        }

    def package_owner(self, registry: str, package: str) -> tuple[Technology, str] | None:
        """The technology that a package belongs to, and its role if it has only one."""
        if (technology := self._owners.get((registry, package.lower()))) is None:
            return None
        role, *others = technology.roles
        return technology, "" if others else self.roles[role].role

    def shared_roles(self, one: Technology, other: Technology) -> list[str]:
        return [role for role in one.roles if role in other.roles and self.are_rivals(role, one, other)]

    def is_cued(self, role: str, roots: frozenset[str]) -> bool:
        return any(cue and cue <= roots for cue in self.cues[role])

    def traits_of(self, adopted: str, stated: str, text: str) -> tuple[str, ...]:
        """A decision's traits, from what its title adopts, its title and constraints as stated, and all its text."""
        found = functools.cache(lambda part: {self._patterns[i] for i in self._matcher.Match(part) or ()})
        # The whole text is slow to match, and few titles need it.
        return tuple(
            key
            for pattern in sorted(found(adopted) | found(stated))
            for key, trait in self._traits_by_title.get(pattern, ())
            if pattern in found(stated if trait.rule else adopted)
            and (not trait.text or trait.text in found(text))
            and not (trait.unless and trait.unless in found(text))
        )


def pattern_options(most_bytes: int = _ROOMY_BYTES) -> Any:
    options = re2.Options()
    options.case_sensitive, options.log_errors, options.max_mem = False, False, most_bytes
    return options


@functools.cache
def built_in_sources() -> tuple[Source, ...]:
    folder = files("axiom_daemon.catalogue")
    role_files = sorted((folder / "roles").iterdir(), key=lambda file: file.name)
    tables: list[dict[str, Any]] = [{"roles": tomllib.loads(file.read_text(encoding="utf-8"))} for file in role_files]
    tables.append(tomllib.loads((folder / "hazards.toml").read_text(encoding="utf-8")))
    return tuple(msgspec.convert(table, Source) for table in tables)


@functools.cache
def built_in() -> Catalogue:
    return Catalogue(built_in_sources(), _BUILT_IN_BYTES)
