"""The words with which a title names a setting, made alike where engineers have several words for one thing."""

import functools
import re

from axiom_daemon.catalogue import quantities, words
from axiom_daemon.catalogue.subjects import telling_roots, telling_words

CHANGING_VERBS = (
    "raise lower increase decrease reduce bump extend shorten lengthen widen cut trim switch change double halve"
).split()
# These words speak of a value, and not of which setting has it.
VALUE_WORDS = (
    quantities.UNIT_WORDS
    | words.roots_of_words(CHANGING_VERBS)
    | words.roots("set now after up most least keep kept run last")
)
# Each kind of setting, and the words that speak of it.
_KINDS = {
    "timeout": r"time[sd]?[ -]?outs?|deadline|gives? up|waits?|to (?:respond|answer|reply)|cut-?off",
    "lifetime": (
        r"expir\w+|lifetime|ttl|max-age|lapses?|valid|lasts?|lives? for|h[eo]lds?|releases?|retention|retain\w*|"
        r"keeps?|kept|purge\w*|prune\w*|delete\w*|stays?|idle|(?:sign|log|lock)\w* ?(?:\w+ ){0,2}out"
    ),
    "interval": r"every|interval|period|frequency|poll\w*|refresh(?:es|ed)?(?! token)|times an?|ticks?|step|sampled",
    "limit": r"limit\w*|caps?|capped|max|maximum|ceiling|at most|up to|quota|(?:larger|longer|more) than",
    "threshold": r"threshold|above|below|under|over|starts? at",
    "retry": r"retry|retries|retried|attempts|tries",
    "parallel": r"parallel|concurren\w+|at once|at a time|simultaneous\w*",
    "batch": r"batch\w*|per request",
    "fee": r"fees?|commission|surcharge",
}
_KIND = re.compile("|".join(rf"\b(?P<{kind}>{pattern})\b" for kind, pattern in _KINDS.items()), re.IGNORECASE)
# Every service has settings with these names, so two titles that share only these may well be about two services.
COMMON_WORDS = telling_words(
    "timeout deadline ttl cache cdn expire expiry lifetime retention retry attempts backoff interval heartbeat poll delay "
    "page size batch chunk buffer pool connection limit cap max maximum min minimum rate quota threshold request upstream "
    "upload body payload session token log backup workers threads replicas concurrency memory port"
)


class Setting:
    """What a title says of the setting that it gives a value."""

    def __init__(self, title: str) -> None:
        spaced = title.replace("_", " ")
        self.kinds = frozenset(match.lastgroup for match in _KIND.finditer(spaced))
        """Such as `timeout` or `limit`, in whatever words the title has for them."""
        self.counted = telling_roots(quantities.counted_things(title))
        """What its numbers count, as `tokens` in "600 tokens"."""
        self.owner = telling_words(_KIND.sub(",", spaced)) - telling_roots(VALUE_WORDS)
        """The other telling words, which say whose timeout or limit it is."""

    def is_another_kind_than(self, other: "Setting") -> bool:
        """Say whether each title names its kind of setting, and they have none in common."""
        return bool(self.kinds) and bool(other.kinds) and self.kinds.isdisjoint(other.kinds)


# A decision is compared with many others. The cache is emptied when the checking is done.
@functools.lru_cache(maxsize=4096)
def read_setting(title: str) -> Setting:
    """Return what a title says of its setting."""
    return Setting(title)
