"""What a decision adopts and what it rejects, read from its words."""

import re

from msgspec import Struct

from axiom_client.protocol.decisions import Content
from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import Catalogue, Technology

_REFUSAL = re.compile(
    r"\b(?:not|instead of|rather than|no|never|avoid|without|drop|remove|replace|from)\b (.*?)(?=[,;:]| (?:with|to|for|in)\b|$)",
    re.IGNORECASE,
)


class Rejection(Struct, frozen=True):
    name: str
    why: str
    technology: Technology


class Stance(Struct, frozen=True):
    chosen: tuple[Technology, ...]
    roles: tuple[tuple[str, Technology], ...]
    rejected: tuple[Rejection, ...]
    traits: frozenset[str]


def read_stance(content: Content, catalogue: Catalogue) -> Stance:
    adopted = _REFUSAL.sub(",", content.title)
    folded = words.folded(adopted)
    topic = words.content(folded)
    chosen = tuple(technology for _, _, technology in catalogue.mentions(folded))
    roles = tuple(
        (role, technology)
        for technology in chosen
        for role, choice in technology.roles.items()
        if not choice.cued or any(cue <= topic for cue in catalogue.cues[role])
    )
    refused = [(name, "") for name in _REFUSAL.findall(content.title)]
    refused += [text.partition(":")[::2] for text in content.alternatives]
    rejected = tuple(
        Rejection(name, why.strip(), technology)
        for name, why in refused
        for start, end, technology in catalogue.mentions(words.folded(name))
        if end - start == len(words.folded(name))
    )
    return Stance(chosen, roles, rejected, catalogue.traits_of(adopted, f"{content.title}\n{content.rationale}"))
