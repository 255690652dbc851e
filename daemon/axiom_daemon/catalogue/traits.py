"""Finding a decision's traits by their patterns."""

from collections.abc import Mapping
from typing import Any

import re2

from axiom_daemon.catalogue.sources import Trait

# RE2 fills whatever its patterns leave of this memory with a cache. The built-in patterns need under 5 MB, and a
# project may add many.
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


class TraitMatcher:
    """Every trait's patterns, compiled together. Creating it raises re2.error if they do not fit in the memory."""

    def __init__(self, traits: Mapping[str, Trait], memory_bytes: int) -> None:
        self._traits_by_title: dict[str, dict[str, Trait]] = {}
        patterns: set[str] = set()
        for key, trait in traits.items():
            self._traits_by_title.setdefault(trait.title, {})[key] = trait
            patterns.update((trait.title, trait.text, trait.unless))
        self._patterns = sorted(patterns - {""})
        self._memory_bytes = memory_bytes
        self._pattern_set = self._compile()
        self._searches = 0

    def _compile(self) -> Any:
        # One pass over a text tries every pattern, in linear time whatever a project's own patterns are.
        pattern_set = re2.Set.SearchSet(pattern_options(self._memory_bytes))
        for pattern in self._patterns:
            pattern_set.Add(pattern)
        pattern_set.Compile()
        return pattern_set

    def release_memory(self) -> None:
        """Free the cache that many searches have filled. RE2 frees it only with the set, so the set is replaced."""
        if self._searches >= _SEARCHES_WORTH_RELEASING:
            self._pattern_set = self._compile()
            self._searches = 0

    def match(self, adopted: str, stated: str, text: str) -> tuple[str, ...]:
        """Return a decision's traits, given what its title adopts, its whole title and constraints, and all its text."""
        candidates = self._traits_in_title(adopted, stated)
        # The whole text is slow to match, and few titles need it.
        if not any(trait.text or trait.unless for trait in candidates.values()):
            return tuple(candidates)
        in_text = self._patterns_in(text)
        found = []
        for key, trait in candidates.items():
            is_confirmed = not trait.text or trait.text in in_text
            if is_confirmed and trait.unless not in in_text:
                found.append(key)
        return tuple(found)

    def _traits_in_title(self, adopted: str, stated: str) -> dict[str, Trait]:
        in_adopted = self._patterns_in(adopted)
        in_stated = in_adopted if stated == adopted else self._patterns_in(stated)
        found = {}
        for pattern in sorted(in_adopted | in_stated):
            for key, trait in self._traits_by_title.get(pattern, {}).items():
                matched = in_stated if trait.rule else in_adopted
                if pattern in matched:
                    found[key] = trait
        return found

    def _patterns_in(self, text: str) -> set[str]:
        self._searches += 1
        indexes = self._pattern_set.Match(text) or ()
        return {self._patterns[index] for index in indexes}
