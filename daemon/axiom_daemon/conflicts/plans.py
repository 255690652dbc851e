"""Whether a plan adopts what a decision rejected or left behind, for the same purpose and in the same part."""

import re

from axiom_client.protocol.decisions import Content
from axiom_daemon.catalogue import quantities, refusals, words
from axiom_daemon.catalogue.model import Technology
from axiom_daemon.catalogue.stance import Rejection, read_stance
from axiom_daemon.catalogue.subjects import (
    PLAIN_VERBS,
    Subject,
    is_wide,
    read_subject,
    role_words,
    telling_roots,
    telling_words,
)
from axiom_daemon.conflicts.pair_rules.comparison import secondary_uses
from axiom_daemon.conflicts.rules import ConflictRules
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View
from axiom_daemon.records.scope import covers, overlap

_MAX_PLAN_CHARACTERS = 1000
# "And/or" and "CI/CD" are no paths, so a path has a second slash, or ends in a slash, a star or an extension.
_PATH = re.compile(r"(?<![\w/:.-])(?:\./)?((?:[\w.-]+/){2,}[\w.*-]*|[\w.-]+/(?:\*+|[\w-]+\.\w+|(?![\w*])))")
_FILE_NAME = re.compile(r"\w\.\w+$")
# A one-word alternative is being adopted after one of these, as in "export as CSV", and not in "read the bank's CSV".
_ADOPTING_WORDS = PLAIN_VERBS | {words.stem(word) for word in "use using as in into to with via over on by".split()}
_ARTICLES = ("a", "an")
_PHRASE_ENDS = words.FILLER | {"", ",", ";", ".", "instead", "rather", "because", "not"}
_WORDS_OF_A_LIKENESS = 2
# Only this many of the newest decisions that chose a thing are read, however large the log.
_MOST_CHOOSERS = 20


class Plan:
    """What an agent says that it will do."""

    def __init__(self, text: str, rules: ConflictRules, view: View) -> None:
        self._rules = rules
        self._view = view
        # A plan may be put as a question, which in a title would mean that nothing is chosen.
        title = " ".join(text.replace("?", ".").split())[:_MAX_PLAN_CHARACTERS]
        self._paths = tuple(path.rstrip(".") for path in _PATH.findall(title))
        content = Content(title=title, paths=self._paths)
        self.stance = read_stance(content, rules.catalogue)
        self._subject = Subject(content, self.stance, rules.catalogue)
        adopted, _ = refusals.split_title(title, rules.catalogue)
        self._written = words.split(adopted)
        self._roots = [words.stem(word.lower()) for word in self._written]

    def revives(self, record: DecisionRecord, rejection: Rejection) -> bool:
        """Say whether the plan adopts what the decision rejected, for the use and the part that it was rejected for."""
        if rejection.technologies:
            adopted = [technology for technology in rejection.technologies if technology in self.stance.chosen]
            is_revived = any(self._revives_technology(record, rejection, technology) for technology in adopted)
        else:
            is_revived = self._revives_phrase(record, rejection)
        return is_revived and not self._is_elsewhere(record)

    def repeats(self, loser: DecisionRecord, winner: DecisionRecord | None, *, is_nearest_in_meaning: bool) -> bool:
        """Say whether the plan goes back to what a superseded or rejected decision had, and its successor has not."""
        if self._is_elsewhere(loser):
            return False
        choices = set(self._rules.learn(loser).chosen)
        own_words = _title_words(loser)
        abandoned_words = own_words
        if winner:
            choices.difference_update(self._rules.learn(winner).chosen)
            abandoned_words = own_words - _title_words(winner)
        if choices:
            revived = [technology for technology in self.stance.chosen if technology in choices]
            return any(self._revives_technology(loser, _as_rejection(choice), choice) for choice in revived)
        plan_words = _with_numbers(self.stance.topic)
        repeated = abandoned_words & plan_words
        if not repeated:
            return False
        if is_nearest_in_meaning:
            return True
        return 2 * len(repeated) > len(abandoned_words) and len(own_words & plan_words) >= _WORDS_OF_A_LIKENESS

    def _is_elsewhere(self, record: DecisionRecord) -> bool:
        """Say whether the plan's paths, or the service that it names, lie outside the decision's."""
        scope = record.decision.paths
        if self._paths and scope:
            return not any(_reaches(scope, path) for path in self._paths)
        subject = self._subject_of(record)
        is_confined = bool(subject.stated_parts) or subject.is_bare
        return is_confined and subject.is_for_another_part_than(self._subject)

    def _revives_technology(self, record: DecisionRecord, rejection: Rejection, technology: Technology) -> bool:
        stance = self._rules.learn(record)
        names_a_use = bool(telling_roots(rejection.other_roots))
        if names_a_use and not set(rejection.other_roots).issubset(self.stance.topic):
            # Part of "cron on a VM" or "AWS access keys" is not the whole, unless it ousts what the decision chose.
            keeps_choice = not set(stance.chosen).isdisjoint(self.stance.chosen)
            if keeps_choice or not self._is_rival(record, technology):
                return False
        choosers = self._rules.having([("chosen", technology.name)], self._view.live)
        if self._follows_one_of(choosers, record, rejection):
            return False
        if self._is_for_same_use(record, rejection):
            return True
        # A library with one job is wanted for that job, whatever the plan calls it.
        return technology.has_one_use and not choosers and self._is_main_use(record)

    def _revives_phrase(self, record: DecisionRecord, rejection: Rejection) -> bool:
        if not self._has_phrase(record, rejection) or not self._is_for_same_use(record, rejection):
            return False
        phrase = set(rejection.other_roots)
        with_a_word = self._rules.having([("word", root) for root in phrase], self._view.live)
        choosers = [other for other in with_a_word if phrase.issubset(self._rules.learn(other).topic)]
        return not self._follows_one_of(choosers, record, rejection)

    def _is_rival(self, record: DecisionRecord, technology: Technology) -> bool:
        return any(
            self._rules.catalogue.shared_roles(technology, choice) for choice in self._rules.learn(record).chosen
        )

    def _is_main_use(self, record: DecisionRecord) -> bool:
        """Say whether the plan is for no secondary use, such as a test or a demo, that the decision is not for."""
        return secondary_uses(self.stance) <= secondary_uses(self._rules.learn(record))

    def _follows_one_of(self, choosers: list[DecisionRecord], record: DecisionRecord, rejection: Rejection) -> bool:
        """Say whether the plan is about the subject of another decision, which chose what `record` rejected."""
        role = role_words(rejection.technologies, self._rules.catalogue)
        closeness = len(self._shared_words(record, rejection))
        for chooser in choosers[-_MOST_CHOOSERS:]:
            shared = self._shared_words(chooser, rejection)
            is_in_title = not shared.isdisjoint(self._subject_of(chooser).in_title - role)
            if (is_in_title or len(shared) >= closeness) and not self._is_elsewhere(chooser):
                return True
        return False

    def _is_for_same_use(self, record: DecisionRecord, rejection: Rejection) -> bool:
        decision = record.decision
        if self._paths and not is_wide(decision.paths):
            return True  # Whether those paths are in the decision's is a separate question.
        subject = self._subject_of(record, rejection)
        role = role_words((*self._rules.learn(record).chosen, *rejection.technologies), self._rules.catalogue)
        if subject.is_general(role) and self._is_main_use(record):
            return True
        shared = self._shared_words(record, rejection)
        in_title_or_paths = subject.in_title | telling_words(" ".join(decision.paths))
        return not shared.isdisjoint(in_title_or_paths) or len(shared) >= _WORDS_OF_A_LIKENESS

    def _shared_words(self, record: DecisionRecord, rejection: Rejection) -> frozenset[str]:
        """Return the telling words that the plan and a decision have in common, besides the rejected thing's name."""
        shared = self._subject_of(record, rejection).all_words & self._subject.all_words
        return shared - telling_words(rejection.name)

    def _subject_of(self, record: DecisionRecord, rejection: Rejection | None = None) -> Subject:
        contested = rejection.other_roots if rejection else ()
        return read_subject(record.decision, self._rules.learn(record), self._rules.catalogue, contested)

    def _has_phrase(self, record: DecisionRecord, rejection: Rejection) -> bool:
        """Say whether the plan adopts a rejected phrase that names no known technology."""
        phrase = set(rejection.other_roots)
        if phrase.issubset(self._rules.learn(record).topic):
            return False
        if len(phrase) == 1:
            return any(root in phrase and self._is_adopted(position) for position, root in enumerate(self._roots))
        # Scattered through a sentence, the same words mean something else.
        meaningful = [root for root in self._roots if root in self.stance.topic]
        starts = range(len(meaningful))
        return any(set(meaningful[start : start + len(phrase)]) == phrase for start in starts)

    def _is_adopted(self, position: int) -> bool:
        """Say whether the plan takes up the word at a position, as in "keep them on a stack" but not "a stack trace"."""
        earlier = [root for root in self._roots[:position] if root not in _ARTICLES]
        if earlier and earlier[-1] not in _ADOPTING_WORDS:
            return False
        following = self._written[position + 1 : position + 2]
        is_name = position > 0 and not self._written[position].islower()
        return is_name or "".join(following).lower() in _PHRASE_ENDS


def _reaches(scope: tuple[str, ...], path: str) -> bool:
    """Say whether a file or folder that a plan names is in the scope, or holds some of it."""
    if _FILE_NAME.search(path) and "*" not in path:
        return covers(scope, path)
    return overlap(scope, (path,))


def _as_rejection(technology: Technology) -> Rejection:
    return Rejection(technology.name, "", (technology,), (), is_ban=False)


def _title_words(record: DecisionRecord) -> frozenset[str]:
    return _with_numbers(tuple(words.roots(record.decision.title)))


def _with_numbers(roots: tuple[str, ...]) -> frozenset[str]:
    """Return the telling roots, and those that give an amount, which may be all that a successor changed."""
    return telling_roots(roots) | {root for root in roots if quantities.amounts(root) or root in quantities.UNIT_WORDS}
