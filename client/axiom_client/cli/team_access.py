"""`axiomctl team token` and `axiomctl team members`: who may use a team server."""

import subprocess
from collections.abc import Sequence
from typing import get_args

import click
import msgspec

from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.tables import print_table
from axiom_client.connection import call, result_of
from axiom_client.errors import AxiomError
from axiom_client.protocol.envelope import Reply, Request, Result
from axiom_client.protocol.team import (
    MAX_TOKEN_DAYS,
    AddMember,
    CreateToken,
    ListMembers,
    ListTokens,
    MemberInfo,
    RemoveMember,
    RevokeTokens,
    TeamRole,
    TokenInfo,
)
from axiom_client.text import counted
from axiom_shims.launch import daemon_command

_database_option = click.option(
    "--database",
    envvar="AXIOM_DATABASE_URL",
    metavar="URL",
    help="Use the server's PostgreSQL directly, as for the first admin. Default: $AXIOM_DATABASE_URL.",
)
_role_option = click.option("--role", type=click.Choice(get_args(TeamRole), case_sensitive=False), required=True)
_projects_option = click.option(
    "--project", "projects", multiple=True, metavar="NAME", help="Only this project; repeatable. Default: all."
)


def _ask(request: Request[Result], database: str | None) -> Result:
    """Send a request to the server that this project has joined, or carry it out on the server's database."""
    if not database:
        return call(request)
    # The address may hold a password, so it is kept off the command line.
    job = msgspec.json.encode([database, type(request).__name__, request])
    process = subprocess.run(daemon_command("--once", "team"), input=job, capture_output=True, check=False)
    if process.returncode != 0:
        raise AxiomError(process.stderr.decode(errors="replace").strip())
    return result_of(request, msgspec.json.decode(process.stdout, type=Reply))


def _projects_text(projects: Sequence[str]) -> str:
    return ", ".join(projects) or "all"


@click.group("token")
def token() -> None:
    """Create, list and revoke the server's own tokens. For an admin."""


@token.command("create")
@click.argument("name")
@_role_option
@click.option("--agent", "is_agent", is_flag=True, help="For an agent: it cannot do what only a person may.")
@_projects_option
@click.option("--days", type=click.IntRange(1, MAX_TOKEN_DAYS), default=90, show_default=True, help="When it expires.")
@_database_option
@json_option
def create(
    name: str, role: TeamRole, is_agent: bool, projects: tuple[str, ...], days: int, database: str | None, as_json: bool
) -> None:
    """Make a token for NAME, and print it once."""
    made = _ask(CreateToken(name, role, days, is_agent, projects), database)
    if as_json:
        print_json(made)
        return
    say(made.token)
    warn([f"This token ({made.id}) expires on {made.expires[:10]}. The server keeps only its hash, so copy it now."])


@token.command("list")
@_database_option
@json_option
def list_tokens(database: str | None, as_json: bool) -> None:
    """List the tokens, without their secrets."""
    tokens = _ask(ListTokens(), database)
    if as_json:
        print_json(tokens)
    else:
        _print_tokens(tokens)


@token.command("revoke")
@click.argument("id_or_name", metavar="ID|NAME")
@_database_option
@json_option
def revoke(id_or_name: str, database: str | None, as_json: bool) -> None:
    """Revoke one token, or all that have a name."""
    revoked = _ask(RevokeTokens(id_or_name), database)
    if as_json:
        print_json(revoked)
        return
    say(f"Revoked {counted(len(revoked), 'token')}.")
    _print_tokens(revoked)


def _print_tokens(tokens: list[TokenInfo]) -> None:
    rows = []
    for each in tokens:
        role = f"{each.role}, agent" if each.is_agent else each.role
        expires = "revoked" if each.revoked else each.expires[:10]
        rows.append((each.id, each.name, role, expires, _projects_text(each.projects)))
    print_table(("ID", "NAME", "ROLE", "EXPIRES", "PROJECTS"), rows, wrapped="PROJECTS")


@click.group("members")
def members() -> None:
    """Say who may sign in through the OpenID provider. For an admin."""


@members.command("add")
@click.argument("name")
@click.option("--subject", required=True, help="Their `sub` at the provider, or their verified email address.")
@_role_option
@_projects_option
@_database_option
@json_option
def add(
    name: str, subject: str, role: TeamRole, projects: tuple[str, ...], database: str | None, as_json: bool
) -> None:
    """Let NAME sign in, or change what they may do."""
    member = _ask(AddMember(MemberInfo(name, subject, role, list(projects))), database)
    _report_members([member], as_json)


@members.command("list")
@_database_option
@json_option
def list_members(database: str | None, as_json: bool) -> None:
    """List those who may sign in."""
    _report_members(_ask(ListMembers(), database), as_json)


@members.command("remove")
@click.argument("name")
@_database_option
@json_option
def remove(name: str, database: str | None, as_json: bool) -> None:
    """Stop NAME from signing in, at once."""
    member = _ask(RemoveMember(name), database)
    if as_json:
        print_json(member)
    else:
        say(f"{member.name} can no longer sign in. Any tokens of theirs stay until you revoke them.")


def _report_members(listed: list[MemberInfo], as_json: bool) -> None:
    if as_json:
        print_json(listed)
        return
    rows = [(member.name, member.subject, member.role, _projects_text(member.projects)) for member in listed]
    print_table(("NAME", "SUBJECT", "ROLE", "PROJECTS"), rows, wrapped="PROJECTS")
