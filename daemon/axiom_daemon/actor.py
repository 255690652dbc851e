"""Who is asking."""

from msgspec import Struct


class Actor(Struct, frozen=True):
    host: str = ""
    """The agent's host; empty for a person, or for the daemon itself."""
    session: str = ""
    subagent: str = ""
    is_person: bool = False

    def __str__(self) -> str:
        if self.is_person:
            return "person"
        return "/".join(filter(None, (self.host, self.subagent))) or "axiom"


PERSON = Actor(is_person=True)
DAEMON = Actor()
