"""Finding a decision's traits by their patterns."""

from collections.abc import Iterable, Mapping
from typing import Any

import re2

from axiom_daemon.catalogue.sources import Trait

# RE2 fills whatever its patterns leave of this memory with a cache. The built-in patterns for titles need under
# 5 MB, and a project may add many.
BUILT_IN_MATCHER_BYTES = 6 << 20
PROJECT_MATCHER_BYTES = 16 << 20
# Fewer searches than this leave too small a cache to be worth the 30 ms of compiling again.
_SEARCHES_WORTH_RELEASING = 200


def pattern_options(memory_bytes: int = PROJECT_MATCHER_BYTES) -> Any:
    """Return the RE2 options that traits' patterns are compiled with."""
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.max_mem = memory_bytes
    return options


class _PatternSet:
    """Patterns that are compiled together. Creating it raises re2.error if they do not fit in the memory."""

    def __init__(self, patterns: Iterable[str], memory_bytes: int) -> None:
        self._patterns = sorted(set(patterns) - {""})
        self._memory_bytes = memory_bytes
        self._compiled = self._compile()
        self._searches = 0

    def _compile(self) -> Any:
        # One pass over a text tries every pattern, in linear time whatever a project's own patterns are.
        compiled = re2.Set.SearchSet(pattern_options(self._memory_bytes))
        for pattern in self._patterns:
            compiled.Add(pattern)
        compiled.Compile()
        return compiled

    def release_memory(self) -> None:
        """Free the cache that many searches have filled. RE2 frees it only with the set, so the set is replaced."""
        if self._searches >= _SEARCHES_WORTH_RELEASING:
            self._compiled = self._compile()
            self._searches = 0

    def found_in(self, text: str) -> set[str]:
        """Return the patterns that match somewhere in the text."""
        self._searches += 1
        indexes = self._compiled.Match(text) or ()
        return {self._patterns[index] for index in indexes}


class TraitMatcher:
    """Every trait's patterns. Creating it raises re2.error if they do not fit in the memory."""

    def __init__(self, traits: Mapping[str, Trait], memory_bytes: int) -> None:
        self._traits_by_title: dict[str, dict[str, Trait]] = {}
        for_text: set[str] = set()
        for key, trait in traits.items():
            self._traits_by_title.setdefault(trait.title, {})[key] = trait
            for_text.update((trait.text, trait.unless))
        # Two sets are quicker than one, since a long text is then spared the intricate patterns for titles.
        self._title_patterns = _PatternSet(self._traits_by_title, memory_bytes)
        self._text_patterns = _PatternSet(for_text, memory_bytes)

    def release_memory(self) -> None:
        """Free the caches that many searches have filled."""
        self._title_patterns.release_memory()
        self._text_patterns.release_memory()

    def match(self, adopted: str, stated: str, text: str) -> tuple[str, ...]:
        """Return a decision's traits, given what its title adopts, its whole title and constraints, and all its text."""
        candidates = self._traits_in_title(adopted, stated)
        # Few titles need the whole text.
        if not any(trait.text or trait.unless for trait in candidates.values()):
            return tuple(candidates)
        in_text = self._text_patterns.found_in(text)
        found = []
        for key, trait in candidates.items():
            is_confirmed = not trait.text or trait.text in in_text
            if is_confirmed and trait.unless not in in_text:
                found.append(key)
        return tuple(found)

    def _traits_in_title(self, adopted: str, stated: str) -> dict[str, Trait]:
        in_adopted = self._title_patterns.found_in(adopted)
        in_stated = in_adopted if stated == adopted else self._title_patterns.found_in(stated)
        found = {}
        for pattern in sorted(in_adopted | in_stated):
            for key, trait in self._traits_by_title[pattern].items():
                matched = in_stated if trait.rule else in_adopted
                if pattern in matched:
                    found[key] = trait
        return found
