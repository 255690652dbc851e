"""The table of handlers, and who may reach each."""

import enum
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

from axiom_client.errors import AxiomError
from axiom_client.protocol.envelope import Request
from axiom_daemon.actor import Actor
from axiom_daemon.projects.registry import Registry, project_id
from axiom_shims.location import Location


class Role(enum.Enum):
    ANYONE = enum.auto()
    """A person or an agent."""
    PERSON = enum.auto()
    """For whatever overturns a decision, settles a conflict or loosens a rule."""


class Caller(NamedTuple):
    """Who is asking, and from where."""

    actor: Actor
    cwd: str
    registry: Registry

    @property
    def location(self) -> Location:
        """The caller's checkout. Raises AxiomError outside a project."""
        return self.registry.require(self.cwd)

    @property
    def project_id(self) -> str:
        return project_id(self.location.project)

    def require_person(self) -> None:
        """Raise AxiomError if an agent is asking."""
        if not self.actor.is_person:
            raise AxiomError(
                "Only a person may do this, and this request comes from an agent, or a command that one ran. "
                "Ask the user to run it in their own terminal."
            )


class Route(NamedTuple):
    request_type: type[Request[Any]]
    role: Role
    handler: Callable[..., Awaitable[Any]]

    def check_role(self, caller: Caller) -> None:
        """Raise AxiomError if the route is for a person and an agent is asking."""
        if self.role is Role.PERSON:
            caller.require_person()


Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])
ROUTES: dict[str, Route] = {}
"""By the request's class name, which is its name on the wire."""


def route(role: Role) -> Callable[[Handler], Handler]:
    """Make a handler answer the type of request that its `request` parameter is annotated with."""

    def add(handler: Handler) -> Handler:
        request_type = handler.__annotations__["request"]
        ROUTES[request_type.__name__] = Route(request_type, role, handler)
        return handler

    return add
