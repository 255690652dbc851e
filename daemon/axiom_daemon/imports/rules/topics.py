"""What a heading or a sentence is about: rules, a description of the project, or manners in conversation."""

import re
from typing import Literal

from axiom_daemon.imports.rules.grammar import any_of
from axiom_daemon.rulefiles.prose import mask_asides, mask_code

Topic = Literal["rules", "reference", "manners", ""]

_HEADINGS: dict[Topic, str] = {
    "manners": "relationship, communication, communicating, personality, persona, proactiveness, when stuck, "
    "responses? (?:style|guidelines), ^tone, ^your role, ^role$, interaction, conversation, trust these",
    "rules": "rules?, conventions?, guidelines?, standards?, style, naming, principles, practices, requirements, policy, "
    "policies, constraints, checklist, boundaries, quality, preferences, ^(?:code )?formatting$, guardrails",
    "reference": "overview, ^structure, "
    "(?:project|repo\\w*|code\\w*|files?|folder|package|monorepo) structure, "
    "layout, "
    "errors (?:and )?solutions, common errors, failures$, causes$, director(?:y|ies), key \\w+, "
    "stack, technolog(?:y|ies), commands?, set ?up, "
    "install(?:ation|ing)?, getting started, quick ?start, troubleshooting, debugging, references?$, ^resources, "
    "available \\w+, (?:module|package) types, prerequisites, ^build(?:ing)?$, ^running, "
    "usage, ^examples?$, ^features$, about, acronyms, glossary, "
    "applicability, locations, common issues, "
    "error resolution, what this, links, see also, further reading, environment variables",
}
_HEADING_PATTERNS = {topic: re.compile(rf"\b{any_of(words)}\b") for topic, words in _HEADINGS.items()}
_MANNERS = re.compile(
    r"(?i)\b"
    + any_of(
        "me, my, apolog\\w+, sycophan\\w+, honest\\w*, agreeable, flatter\\w*, polite\\w*, speak up, push(?:ing)? back, "
        "clarif(?:ying questions?|ication), ask for (?:help|context), ask (?:\\w+ )?questions, step[- ]by[- ]step, "
        "think (?:hard|deeply|carefully), "
        "your (?:responses?|answers?|replies|reply|job is|role is), (?:respond|reply|answer) in, "
        "^be (?:concise|terse|brief|direct|casual|friendly|helpful|accurate), ^you are (?:an?|the|not), ^act as, "
        "when in doubt. ask, absolutely right, treat the user, in other words, "
        "hallucinat\\w+, knowledge cutoff"
    )
    + r"\b"
)
_ABOUT_THE_FILE = re.compile(
    r"(?i)^(?:this (?:file|document|section|guide|rule)|these (?:instructions|guidelines|rules|requirements|conventions))\b"
    r"|^(?:\w+ )?(?:follow|read|obey) (?:these|this|the following|them)\b|\bmust be loaded\b|\bany rule\b"
)
_POINTER = re.compile(
    r"(?i)^(?:for [^:;]{1,250}, )?(?:see|refer to|consult|look at|check out|check|read|visit)\b.*"
    r"(?:\bfor (?:\w+ ){0,2}(?:more|details?|full|information|examples?|current|reference)\b|https?://\S+$)"
    r"|^(?:for [^:;]{1,250}, )?(?:see|refer to)\b|^(?:examples?|e\.g\.|for example)\b"
)


def topic_of(heading: str) -> Topic:
    """Return what a heading says that its section holds."""
    words = " ".join(re.findall(r"[a-z]+", mask_asides(heading).lower()))
    for topic, pattern in _HEADING_PATTERNS.items():
        if pattern.search(words):
            return topic
    return ""


def is_manners(sentence: str) -> bool:
    """Tell whether a sentence is about how to talk, and not how to work."""
    return _MANNERS.search(mask_code(sentence)) is not None


def is_signpost(sentence: str) -> bool:
    """Tell whether a sentence only speaks of the file itself, points elsewhere or gives an example."""
    return bool(_ABOUT_THE_FILE.search(sentence) or _POINTER.match(mask_code(sentence)))
