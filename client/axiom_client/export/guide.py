"""An onboarding guide in Markdown: what a newcomer should know, and only what is in force."""

import re
import tomllib

from axiom_client.protocol.decisions import Decision
from axiom_client.protocol.exchange import Bundle
from axiom_client.text import one_line

_GROUPS = {
    "architectural": "Architecture",
    "constraint": "Constraints",
    "product": "Product",
    "technical": "Technical choices",
}


def inert(text: str, max_bytes: int | None = None) -> str:
    """Agents wrote much of this, so none of it may become a tag, a link or an image."""
    return re.sub(r"([\\<\[\]])", r"\\\1", one_line(text, max_bytes))


def _decision(decision: Decision) -> str:
    parts = {
        "Why": decision.rationale.partition("\n\n")[0],
        "Applies to": ", ".join(decision.paths),
        "Must hold": "; ".join(decision.constraints),
        "Instead of": "; ".join(decision.alternatives),
    }
    lines = (f"  - {label}: {inert(text, 600)}" for label, text in parts.items() if text)
    return "\n".join([f"- **{inert(decision.title)}** (`{decision.id}`)", *lines])


def _soul(text: str) -> list[str]:
    parts = re.split(r"(?m)^#+ +(.*)$", re.sub(r"(?s)<!--.*?-->", "", text))
    sections = zip(["", *parts[1::2]], parts[::2], strict=True)
    return [
        f"{f'### {inert(heading)}' * bool(heading)}\n\n{re.sub(r'[<[]', _escaped, body.strip())}\n".lstrip()
        for heading, body in sections
        if body.strip()
    ]


def _escaped(sign: re.Match[str]) -> str:
    return {"<": "&lt;", "[": "&#91;"}[sign[0]]


def onboarding_guide(bundle: Bundle) -> bytes:
    active = [each for each in bundle.decisions if each.status == "active"]
    titles = {each.id: inert(each.title) for each in bundle.decisions}
    try:
        rules = [each for key in ("rule", "reflex") for each in tomllib.loads(bundle.rules).get(key, [])]
    except tomllib.TOMLDecodeError:  # The export reports the file.
        rules = []
    sections = {
        "The project": [
            *_soul(bundle.soul.get("soul/context.md", "")),
            *(f"- {name}: {inert(text)}" for name, text in bundle.facts.items()),
        ],
        "Hard rules": [_decision(each) for each in active if each.enforcement == "required"],
        **{
            name: [_decision(e) for e in active if e.type == kind and e.enforcement != "required"]
            for kind, name in _GROUPS.items()
        },
        "Conventions": _soul(bundle.soul.get("soul/conventions.md", "")),
        "What agents are stopped from doing": [f"- {inert(str(each.get('reason')))}" for each in rules],
        "Lessons": [
            f"- **{inert(e.title)}** {inert(e.body, 400)}".rstrip()
            for e in bundle.memories
            if e.status == "active" and e.kind != "reference"
        ],
        "Still in dispute": [
            f"- “{titles.get(e.a)}” against “{titles.get(e.b)}”. {inert(e.reason)}" for e in bundle.open_conflicts
        ],
    }
    parts = [f"## {heading}\n\n" + "\n".join(lines).strip() for heading, lines in sections.items() if lines]
    return "\n\n".join([f"# Working on {inert(bundle.project)}", *parts]).encode() + b"\n"
