"""Finding the ADRs that a text refers to by a link, a title or a number."""

import re
from collections import defaultdict
from urllib.parse import unquote

from axiom_client.text import slug
from axiom_daemon.imports.adr.names import is_numbered, number_in, stem_of, words_in
from axiom_daemon.imports.adr.record import Adr
from axiom_daemon.rulefiles.markup import plain_text

_LINK_TARGET = re.compile(
    r"\]\(\s*<?([^()\s>]+)|<([^<>\s]+)>|:(?:doc|ref):`([^`<]+)`|([^\s()\[\]]+\.(?:md|rst|adoc))\b|(https?://\S+)|\b(\w*\d+(?:-[\w.]*\w){2,})"
)
_RECORD_NUMBER = re.compile(
    r"(?i)(?:\b(?:adr|decision|record)[ #_-]*|^[\W_]*(?<!#)|\[|, *|\band +|\b(?=0))(\d{1,5})\b(?![-/.]\d)"
)
_TRACKER_LINK = re.compile(r"/(?:issues|pull|merge_requests|discussions|commit)/")
_BEFORE_TITLE = re.compile(r"(?i)^\W*(?:adr)?[\W\d]*")


class AdrIndex:
    """The ADRs that are read together, by each name that a reference may use."""

    def __init__(self, adrs: list[Adr]) -> None:
        self._by_stem: defaultdict[str, list[Adr]] = defaultdict(list)
        self._by_words: defaultdict[str, list[Adr]] = defaultdict(list)
        self._by_number: defaultdict[int | None, list[Adr]] = defaultdict(list)
        self._by_title: defaultdict[str, list[Adr]] = defaultdict(list)
        for adr in adrs:
            self._by_stem[adr.stem].append(adr)
            if words := words_in(adr.stem):
                self._by_words[words].append(adr)
            if is_numbered(adr.stem):
                self._by_number[number_in(adr.stem)].append(adr)
            if title := slug(adr.decision.title):
                self._by_title[title].append(adr)

    def referred_to(self, text: str, referrer: Adr) -> list[Adr]:
        """List the ADRs that a text in `referrer` names.

        A name is believed before a number, which goes stale when records are renumbered.
        """
        targets = _link_targets(text)
        if targets and all(_TRACKER_LINK.search(target) for target in targets):
            return []
        local_targets = [target for target in targets if target and not self._is_in_another_log(target)]
        if any(targets) and not local_targets:
            return []
        linked = []
        for target in local_targets:
            linked += self._find_by_stem(stem_of(target), referrer)
        if linked:
            return linked
        words = plain_text(text)
        return self._find_by_title(words, referrer) or self._find_by_numbers(words, referrer)

    def _find_by_stem(self, stem: str, referrer: Adr) -> list[Adr]:
        return (
            _sole_match(self._by_stem[stem], referrer)
            or _sole_match(self._by_words[words_in(stem)], referrer)
            or _sole_match(self._by_number[number_in(stem)], referrer)
        )

    def _find_by_title(self, text: str, referrer: Adr) -> list[Adr]:
        title = slug(_BEFORE_TITLE.sub("", text))
        return _sole_match(self._by_title[title], referrer)

    def _find_by_numbers(self, text: str, referrer: Adr) -> list[Adr]:
        found = []
        for number in _RECORD_NUMBER.findall(text):
            found += _sole_match(self._by_number[int(number)], referrer)
        return found

    def _is_in_another_log(self, target: str) -> bool:
        """Tell whether a link leads to a record of some other collection, whose numbers mean nothing here."""
        is_far = "://" in target or target.startswith("../../")
        if not is_far:
            return False
        stem = stem_of(target)
        words = words_in(stem)
        if not is_numbered(stem) or not words:
            return False
        return not self._by_stem.get(stem) and not self._by_words.get(words)


def _link_targets(text: str) -> list[str]:
    """List where the links in a text lead, without their fragments."""
    targets = []
    for groups in _LINK_TARGET.findall(text):
        target = "".join(groups)  # Each form of link has a group, and the other groups are empty.
        targets.append(unquote(target).partition("#")[0])
    return targets


def _sole_match(candidates: list[Adr], referrer: Adr) -> list[Adr]:
    """Return a list of the one candidate that is meant, or an empty list. Those in the referrer's folder come first."""
    others = [adr for adr in candidates if adr is not referrer]
    in_same_folder = [adr for adr in others if adr.folder == referrer.folder]
    matches = in_same_folder or others
    return matches if len(matches) == 1 else []
