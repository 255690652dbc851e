"""The table of handlers."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

from axiom_client.protocol.envelope import Request
from axiom_daemon.actor import Actor
from axiom_daemon.api.core import Core, OpenCheckout
from axiom_shims.location import Location


class Call(NamedTuple):
    core: Core
    cwd: str
    actor: Actor

    @property
    def location(self) -> Location:
        """Raises AxiomError outside a project."""
        return self.core.registry.require(self.cwd)

    async def enter(self) -> OpenCheckout:
        return await self.core.enter(self.cwd)


Handler = TypeVar("Handler", bound=Callable[[Call, Any], Awaitable[Any]])
ROUTES: dict[str, tuple[type[Request[Any]], Callable[[Call, Any], Awaitable[Any]]]] = {}


def route(handler: Handler) -> Handler:
    """Make `handler` answer the request type that its `request` parameter names."""
    request_type = handler.__annotations__["request"]
    ROUTES[request_type.__name__] = request_type, handler
    return handler
