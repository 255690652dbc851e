"""What a decision or a plan is about, and which part of the project it is for, read from its words and paths."""

import functools
import re
from collections.abc import Iterable
from itertools import pairwise

from axiom_client.protocol.decisions import Content
from axiom_daemon.catalogue import quantities, words
from axiom_daemon.catalogue.model import Catalogue, Technology
from axiom_daemon.catalogue.stance import Stance, reason_of
from axiom_daemon.records.scope import stems

# The verbs with which a title says that something does a job, whatever the job is.
PLAIN_VERBS = words.roots(
    "accept add adopt allow apply author become bring build built call carry change choose come compose compute "
    "configure convert create declare define deliver describe do does done draw drive embed enable enforce fetch generate "
    "get give go goes handle held hold implement install integrate introduce keep kept let live load made make manage "
    "migrate move need offer open parse persist pick play power prefer produce provide publish put read rebuild "
    "reimplement rely remain render replace rewrite run save send sent serve set ship show sit standardise standardize "
    "start stay store switch take talk turn want wire work wrap write written"
)
# Words that could be in a sentence about any part of any project.
_PLAIN_WORDS = PLAIN_VERBS | words.roots(
    "about across after again against already also always another app application around back because been before "
    "behind being best better between both but cannot code codebase could data default directly down easy either else "
    "enough even ever everything everywhere few file first framework full good had he here how if instead just last least "
    "less library like main many may more most much must native never new next no none not nothing now off official often "
    "old once ordinary other out over own package plain primary project rather repo repository same second self service "
    "she should simple since single small some standard still such system team them there these they thing those time too "
    "tool top under until up us user very was way well were what while who whole why within without would yet you "
    "above ahead below plus pre post "
    # Folders that every project has, and units.
    "src lib internal pkg cmd java eur usd gbp km"
)
# The word before one of these names a part of the project: "the billing service", "the driver app".
_KINDS_OF_PART = words.roots(
    "service microservice app application site website microsite portal dashboard console panel gateway hub backend "
    "frontend pipeline desk office lab firmware"
)
# These name a part in "the ETA model", and as often name none, as in "view models" or "a typed client".
_KINDS_OF_PART_AFTER_THE = words.roots(
    "api client server worker daemon agent bot tool cli sdk package module library gem crate plugin extension widget "
    "model engine product team controller device box"
)
# These name a part by themselves.
_USUAL_PARTS = words.roots(
    "admin backoffice billing checkout payments invoicing identity notifications notifier marketing storefront cms crm "
    "portal dashboard gateway frontend backend firmware mobile android ios desktop kiosk cli microsite blog helpdesk "
    "ingest etl analytics reporting scheduler importer exporter crawler scraper"
)
_ALL_PARTS = re.compile(
    r"(?i)\b(?:company|project|repo|org|platform)[- ]wide\b|\b(?:all|every|whole|entire|across)(?: (?:of|our|the|new))* "
    r"(?:service|app|package|project|product|repo|repository|monorepo|codebase|backend|frontend)s?\b"
)
# In a rationale, these words are seldom about where the decision applies.
_EVERYWHERE_IN_TITLE = re.compile(
    r"(?i)\b(?:everywhere|anywhere|everything|throughout|standardi[sz]e|the (?:repo|repository|monorepo|codebase))\b"
)
_IMPERATIVE = re.compile(r"(?i)(?:we )?(?:use|adopt|choose|prefer|(?:switch|move|migrate) to) ")
_PURPOSE = re.compile(r"(?i) (?:for|(?:on|in|behind) the) (?P<what>[^,;:]+)")
_ALL_OF_A_KIND = re.compile(r"(?i)\b(?:all|every)\b")
# A reason that looks back on what went wrong is a reason to change something, rather than to add something.
_TROUBLE = re.compile(
    r"(?i)\b(?:was|were|had|kept|took|sat|became|complain\w*|too|no longer|now|not enough|(?:could|did) not|"
    r"keeps? \w+ing|noticed|found|reported|told|rose|fell|lost|caused|produced|showed|hit|(?:has|have) (?:become|gone))\b"
)
# One word in common between two rationales is often chance.
_WORDS_OF_ONE_SUBJECT = 2
_WORDS_OF_TERSE_TITLE = 2
_WIDE_GLOB = re.compile(
    r"/?(?:(?:src|source|lib|app|apps|packages|services|crates|modules|internal|pkg|main|java|kotlin|\*\*?)(?:/|$))*"
    r"(?:\*\.(?:\w+|\{[\w,]+\}))?",
    re.IGNORECASE,
)
_PACKAGE_FOLDER = re.compile(r"(?:apps|packages|services|crates|modules|libs|cmd|projects|plugins)/[^/]+/")
_NAME_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[a-z]{3})\.(?=[a-z]{3})")
_DERIVED_ENDING = re.compile(r"(?<=\w{4})(?:er|or|ion|ation|ment)$")


@functools.lru_cache(maxsize=256)  # A decision's title is asked for with each of the others that it is compared with.
def telling_words(text: str) -> frozenset[str]:
    """Return the roots of the text's words that tell one subject from another."""
    return telling_roots(words.roots(_NAME_BREAK.sub(" ", text)))


def telling_roots(roots: Iterable[str]) -> frozenset[str]:
    """Return the roots that tell one subject from another, cut so that `pinger` and `ping` are one."""
    kept = set(roots) - _PLAIN_WORDS - quantities.UNIT_WORDS
    return frozenset(_without_derived_ending(root) for root in kept if root[0].isalpha() and len(root) > 1)


@functools.lru_cache(maxsize=1 << 9)
def _without_derived_ending(root: str) -> str:
    return _DERIVED_ENDING.sub("", root)


class Subject:
    """What one decision or plan is about. It is read only for the few pairs that a rule would flag.

    `contested` has the roots of a rejected phrase that is in dispute. Like a choice's name, it is no part of the subject.
    """

    def __init__(self, content: Content, stance: Stance, catalogue: Catalogue, contested: Iterable[str] = ()) -> None:
        self._content = content
        self._catalogue = catalogue
        self._reason = reason_of(content)
        self._names = _name_words(content.title, stance, catalogue) | telling_roots(contested)
        topic = telling_roots(stance.topic)
        self.in_title = topic - self._names
        """The title's telling words, besides the names of its choices and what it rejects."""
        self.has_reason = bool(self._reason.strip())
        self.is_bare = not self.in_title and bool(stance.chosen or topic)
        """Whether the title is only a name, as "Jest" is, and leaves it to the rationale to say what for."""
        self.stated_parts = _package_names(content.paths) or _parts_in(content.title, catalogue)
        """The names of the services, apps or packages that its paths or its title confine it to."""

    @functools.cached_property
    def all_words(self) -> frozenset[str]:
        """The telling words of the title, the rationale and the paths."""
        return telling_words(" ".join((self._content.title, self._reason, *self._content.paths))) - self._names

    @functools.cached_property
    def parts(self) -> frozenset[str]:
        """The stated parts or, if nothing else says where it applies, the parts that the rationale speaks of."""
        if self.stated_parts or not is_wide(self._content.paths) or self.says_everywhere():
            return self.stated_parts
        # A title that says what it is about, or a standing rule, is not confined by a passing mention.
        if len(self.in_title) > _WORDS_OF_TERSE_TITLE or self._content.constraints:
            return frozenset()
        return _parts_in(self._reason, self._catalogue)

    def says_everywhere(self) -> bool:
        """Say whether it claims the whole project, with words such as "everywhere" or "all services"."""
        if self.stated_parts:
            return False
        if _EVERYWHERE_IN_TITLE.search(self._content.title):
            return True
        return _ALL_PARTS.search(" ".join((self._content.title, self._reason, *self._content.constraints))) is not None

    @functools.cached_property
    def tells_of_trouble(self) -> bool:
        """Whether the rationale tells of trouble with how things were, as "Users kept losing their work" does."""
        return _TROUBLE.search(self._reason) is not None

    def purpose(self) -> frozenset[str]:
        """Return the telling words of the title's phrases such as "for the help centre"."""
        return telling_words(" ".join(_PURPOSE.findall(self._content.title))) & self.in_title

    def is_for_another_part_than(self, other: "Subject", role: frozenset[str] = frozenset()) -> bool:
        """Say whether each names its part of the project, and neither speaks of the other's.

        `role` has the words for the role in dispute, such as `dashboard`, which then name no part.
        """
        if self.parts <= role or other.parts <= role:
            return False
        return self.parts.isdisjoint(other.all_words) and other.parts.isdisjoint(self.all_words)

    def is_general(self, role: frozenset[str]) -> bool:
        """Say whether it is plainly about a whole role, given the role's words: it names no narrower use and no part."""
        if self.stated_parts:
            return False
        if self.says_everywhere():
            return True
        if self.is_bare:
            return not self.parts and (not self.has_reason or bool(_IMPERATIVE.match(self._content.title)))
        if _ALL_OF_A_KIND.search(self._content.title) and not self.in_title.isdisjoint(role):
            return True
        narrowing = self.in_title - role
        purpose = self.purpose()
        # The spare word in "Coroutines and Flow for async work" is part of the choice.
        if purpose and purpose <= role:
            return len(narrowing) <= 1
        return not narrowing

    def is_same_as(self, other: "Subject", role: frozenset[str]) -> bool:
        """Say whether the two are about one thing. That both titles name the role is not enough."""
        if (self.in_title & other.in_title) - role:
            return True
        if self.is_bare and other.is_bare and not self.parts and not other.parts:
            return True
        return len(self.all_words & other.all_words) >= _WORDS_OF_ONE_SUBJECT


# A decision is compared with many others. The cache is emptied when the checking is done.
@functools.lru_cache(maxsize=4096)
def read_subject(content: Content, stance: Stance, catalogue: Catalogue, contested: tuple[str, ...]) -> Subject:
    """Return what a decision is about."""
    return Subject(content, stance, catalogue, contested)


def is_wide(paths: tuple[str, ...]) -> bool:
    """Say whether the paths take in so much, as none at all and `src/**` do, that they say nothing of the subject."""
    for glob in paths:
        if _WIDE_GLOB.fullmatch(glob):
            return True
    return all(glob.startswith("!") for glob in paths)


def role_words(technologies: Iterable[Technology], catalogue: Catalogue) -> frozenset[str]:
    """Return the telling words for the roles that the technologies can fill."""
    roots: set[str] = set()
    for technology in technologies:
        for role in technology.roles:
            roots.update(catalogue.cue_roots(role), words.roots(catalogue.roles[role].role))
    return telling_roots(roots)


def _name_words(title: str, stance: Stance, catalogue: Catalogue) -> frozenset[str]:
    """Return the telling words that the title has only in the names of its choices."""
    folded = words.split_lower(title)
    positions: set[int] = set()
    for mention in catalogue.mentions(folded):
        if mention.technology in stance.chosen:
            positions.update(range(mention.start, mention.end))
    rest = words.roots_of_words(word for position, word in enumerate(folded) if position not in positions)
    return telling_roots(words.roots_of_words(folded) - rest)


def packages_of(paths: tuple[str, ...]) -> set[str]:
    """Return the folders of the monorepo's packages that the paths keep to, or none if they reach outside any."""
    packages = set()
    for stem in stems(paths):
        match = _PACKAGE_FOLDER.match(stem)
        if match is None:
            return set()
        packages.add(match.group())
    return packages


def are_in_separate_packages(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Say whether each of two sets of globs keeps to its own packages of a monorepo."""
    our_packages = packages_of(one)
    their_packages = packages_of(other)
    return bool(our_packages) and bool(their_packages) and our_packages.isdisjoint(their_packages)


def _package_names(paths: tuple[str, ...]) -> frozenset[str]:
    return telling_words(" ".join(folder.split("/")[1] for folder in packages_of(paths)))


def _parts_in(text: str, catalogue: Catalogue) -> frozenset[str]:
    """Return the names of the parts of a project that the text speaks of."""
    folded = list(words.split_lower(text))
    for mention in list(catalogue.mentions(folded)):
        if not mention.technology.is_word:
            folded[mention.start : mention.end] = [","] * (mention.end - mention.start)
    names = set(words.roots_of_words(folded) & _USUAL_PARTS)
    for position, (before, word) in enumerate(pairwise(folded)):
        is_after_the = "the" in folded[max(position - 2, 0) : position]
        kind = words.stem(word)
        if kind in _KINDS_OF_PART or (is_after_the and kind in _KINDS_OF_PART_AFTER_THE):
            names.update(words.roots_of_words([before]))
    return telling_roots(names)
