"""Who is asking."""

from msgspec import Struct


class Actor(Struct, frozen=True):
    """A person, an agent, or a part of Axiom itself. Its text form is hashed into the audit trail."""

    host: str = ""
    """The agent's host; empty for a person, or for the daemon itself."""
    session: str = ""
    subagent: str = ""
    is_person: bool = False

    def __str__(self) -> str:
        if self.is_person:
            return "person"
        return "/".join(part for part in (self.host, self.subagent) if part) or "axiom"


PERSON = Actor(is_person=True)
DAEMON = Actor()
