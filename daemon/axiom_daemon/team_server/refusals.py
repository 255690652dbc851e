"""The refusals that have an HTTP status of their own."""

from http import HTTPStatus

from axiom_client.errors import AxiomError, Unreachable, UsageError


class Refused(AxiomError):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def unauthorised(message: str) -> Refused:
    return Refused(HTTPStatus.UNAUTHORIZED, message)


def forbidden(message: str) -> Refused:
    return Refused(HTTPStatus.FORBIDDEN, message)


def no_such_project(project: str) -> Refused:
    return Refused(
        HTTPStatus.NOT_FOUND, f"The server has no project {project}. A member's `axiomctl team join` makes it."
    )


def no_provider() -> Refused:
    return Refused(HTTPStatus.NOT_FOUND, "This server takes only its own tokens. Ask its admin for one.")


def status_of(error: AxiomError) -> HTTPStatus:
    if isinstance(error, Refused):
        return error.status
    if isinstance(error, Unreachable):
        return HTTPStatus.SERVICE_UNAVAILABLE
    if isinstance(error, UsageError):
        return HTTPStatus.BAD_REQUEST
    return HTTPStatus.CONFLICT
