"""`axiomd`."""

import argparse
import contextlib
import gc
import importlib
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import NoReturn

from axiom_client import __version__
from axiom_client.errors import AxiomError

# A single run keeps nearly all that it makes, so at the default of 700 the collector spends a twentieth of it in vain.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def _detach() -> Callable[[], None]:
    """Fork. The parent exits 0 when the child calls the returned function, and 1 if the child ends first."""
    waiting, ready = os.pipe()
    if os.fork():
        os.close(ready)
        os._exit(0 if os.read(waiting, 1) else 1)
    os.close(waiting)
    os.setsid()

    def release() -> None:
        with open(os.devnull, "r+b") as null:
            for descriptor in (0, 1, 2):
                os.dup2(null.fileno(), descriptor)
        with contextlib.suppress(BrokenPipeError):  # Whoever started us may have given up waiting.
            os.write(ready, b"!")
        os.close(ready)

    return release


def _defer_to_a_better_installation() -> None:
    """Hooks carry no version, so an older or slim daemon would go on serving them."""
    from axiom_client.install import launcher

    if launcher.has_a_better_installation():
        os.execv("/bin/sh", ["sh", launcher.launcher_path(), "axiomd", *sys.argv[1:]])


def _run_ci() -> NoReturn:
    """Import and run `ci`. During the import, another core reads the catalogue and starts the parser."""
    from axiom_daemon.catalogue import sources
    from axiom_daemon.checks.parser import pool
    from axiom_daemon.forked import in_a_fork

    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with in_a_fork(sources.read_built_in) as catalogue_sources:
        pool.warm()
        from axiom_daemon import ci

        sources.keep_built_in(catalogue_sources())
    ci.main()
    sys.stdout.flush()
    os._exit(0)  # Nothing is left to save, and freeing all that was read would take 20 ms.


def _team_module(name: str) -> ModuleType:
    """Import an entry point of the team server. Raises AxiomError if the extra that it needs is not installed."""
    try:
        return importlib.import_module(f"axiom_daemon.team_server.{name}")
    except ModuleNotFoundError as error:
        from axiom_client.edition import DISTRIBUTION

        raise AxiomError(
            f"The team server needs {error.name}, which is not installed. "
            f"Install Axiom with the extra `team`, as `{DISTRIBUTION}[team]`."
        ) from error


def main() -> None:
    try:
        if "--team" in sys.argv[1:]:
            _team_module("serve").main([argument for argument in sys.argv[1:] if argument != "--team"])
        else:
            _run(_parse_arguments())
    except (AxiomError, OSError) as error:
        sys.exit(str(error))


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="axiomd", description="Axiom's daemon. Clients start it when they need it.")
    parser.add_argument("--detach", action="store_true", help="go into the background once the socket is ready")
    parser.add_argument(
        "--service", action="store_true", help="for a service manager: wait for the lock, and stay when idle"
    )
    parser.add_argument(
        "--once",
        nargs="?",
        const="hook",
        choices=["hook", "ci", "team"],
        help="answer one request from standard input, and exit",
    )
    parser.add_argument("--team", action="store_true", help="be a team's server instead; see `axiomd --team --help`")
    parser.add_argument("--version", action="version", version=f"axiomd {__version__}")
    return parser.parse_args()


def _run(arguments: argparse.Namespace) -> None:
    if not arguments.once:
        _defer_to_a_better_installation()
    on_ready = _detach() if arguments.detach else lambda: None
    # Imported late: after the fork, since some start threads, and only what this run needs.
    if arguments.once == "ci":
        _run_ci()
    elif arguments.once == "team":
        _team_module("once").main()
    elif arguments.once:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        importlib.import_module("axiom_daemon.once").main()
    else:
        gc.disable()  # Importing makes no garbage worth the search. `run` switches the collector on again.
        importlib.import_module("axiom_daemon.server.process").run(on_ready, is_service=arguments.service)


if __name__ == "__main__":
    main()
