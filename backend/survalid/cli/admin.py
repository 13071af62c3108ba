"""`survalid admin`: accounts, projects, tokens and the audit log, straight on the database."""

import json
import sys
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from survalid.errors import InputError

if TYPE_CHECKING:
    from survalid.store.database import Database

app = typer.Typer(name="admin", help="Manage a shared server.", no_args_is_help=True)

Account = Annotated[str, typer.Argument(help="An account's name.")]
ProjectId = Annotated[str, typer.Argument(help="A project's id, as `projects` lists it.")]
Role = Annotated[Literal["viewer", "member", "owner"], typer.Option(help="What it may do.")]
_ALL = 10**9


def _database() -> AbstractContextManager["Database"]:
    from survalid.settings import load_settings
    from survalid.store.migrations import opened

    return opened(load_settings())


def _password() -> str:
    # Never an argument, which other users of the machine could see.
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")


@app.command()
def add_user(
    name: Account,
    sso: Annotated[bool, typer.Option("--sso", help="No password: NAME is an email.")] = False,
) -> None:
    """Create an account with a project of its own. The password is asked for, or piped in."""
    from survalid.store import accounts

    if sso and "@" not in name:
        raise InputError("An account for single sign-on is named by its email address")
    with _database() as db:
        typer.echo(f"Added {accounts.add_user(db, name, None if sso else _password()).name}.")


@app.command()
def set_password(name: Account) -> None:
    """Set an account's password, lift its sign-in throttle, and sign its browsers out."""
    from survalid.store import accounts, audit

    with _database() as db:
        accounts.set_password(db, audit.ADMINISTRATOR, name, _password())


@app.command()
def disable_user(name: Account) -> None:
    """Refuse an account's sign-ins, sessions and tokens. Its projects stay."""
    from survalid.store import accounts

    with _database() as db:
        accounts.set_disabled(db, name, True)


@app.command()
def enable_user(name: Account) -> None:
    """Let a disabled account in again."""
    from survalid.store import accounts

    with _database() as db:
        accounts.set_disabled(db, name, False)


@app.command()
def users() -> None:
    """List the accounts."""
    from survalid.store import accounts

    with _database() as db:
        for user in accounts.everyone(db):
            way = "password" if user.password_hash else "single sign-on"
            typer.echo(f"{user.name}\t{'disabled' if user.disabled else way}")


@app.command()
def add_project(name: str, owner: Account) -> None:
    """Create a project, and print its id."""
    from survalid.store import audit, projects

    with _database() as db:
        typer.echo(projects.create(db, audit.ADMINISTRATOR, name, owner).id)


@app.command("projects")
def list_projects() -> None:
    """List the projects, with their ids and members."""
    from survalid.store import projects
    from survalid.store.database import Window

    with _database() as db:
        for project in projects.listing(db, None, Window(_ALL)).items:
            members = projects.members(db, project.id, Window(_ALL)).items
            names = ", ".join(f"{member.user.name} ({member.role})" for member in members)
            typer.echo(f"{project.id}\t{json.dumps(project.name, ensure_ascii=False)}\t{names}")


@app.command()
def set_member(project: ProjectId, name: Account, role: Role = "member") -> None:
    """Add an account to a project, or change its role."""
    from survalid.store import audit, projects

    with _database() as db:
        projects.set_member(db, audit.ADMINISTRATOR, project, name, role)


@app.command()
def add_token(
    project: ProjectId,
    name: Account,
    label: Annotated[str, typer.Option(help="What the token is for.")] = "LIMS",
    role: Role = "member",
    days: Annotated[float | None, typer.Option(min=0.01, max=3650, help="Its life.")] = None,
) -> None:
    """Print a new API token that acts as an account within one project."""
    from survalid.store import accounts, audit, projects, tokens

    with _database() as db:
        with db.read() as session:
            user = accounts.named(session, name)
        if project not in projects.roles(db, user.id):
            raise InputError(f"{user.name} is not in a project with the id {project}")
        token, secret = tokens.issue(
            db, audit.ADMINISTRATOR, user.id, project, name=label, role=role, days=days
        )
    typer.echo(f"The token's id is {token.id}. It is shown only this once:", err=True)
    typer.echo(secret)


@app.command("tokens")
def list_tokens(project: ProjectId) -> None:
    """List a project's API tokens."""
    from survalid.store import projects, tokens
    from survalid.store.database import Window

    with _database() as db:
        for token in tokens.of_project(db, projects.get(db, project).id, Window(_ALL), None).items:
            label = json.dumps(token.name, ensure_ascii=False)
            typer.echo(f"{token.id}\t{label}\t{token.user.name}\t{token.role}")


@app.command()
def revoke_token(project: ProjectId, token_id: str) -> None:
    """Revoke one of a project's API tokens."""
    from survalid.store import audit, tokens

    with _database() as db:
        tokens.revoke(db, audit.ADMINISTRATOR, project, token_id)


@app.command("audit")
def show_audit(
    project: Annotated[str | None, typer.Option(help="Only this project's entries.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=_ALL, help="How many entries.")] = 1000,
) -> None:
    """Print the audit log as JSON lines, newest first. It covers deleted projects too."""
    from survalid.store import audit
    from survalid.store.database import Window

    with _database() as db:
        for entry in audit.entries(db, Window(limit), project).items:
            line = {column.name: getattr(entry, column.name) for column in entry.__table__.columns}
            typer.echo(json.dumps(line | {"at": datetime.fromtimestamp(entry.at, UTC).isoformat()}))


@app.command()
def adopt(name: Account) -> None:
    """Hand the datasets and jobs made without accounts to an account."""
    from survalid.store import projects

    with _database() as db:
        typer.echo(f"Projects handed to {name}: {len(projects.adopt(db, name))}.")


@app.command()
def import_laptop(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="Its survalid.db.")],
) -> None:
    """Copy a laptop's database into this server's, which must still be empty."""
    from survalid.store import transfer

    with _database() as db:
        typer.echo(f"Copied {transfer.copy_laptop(file, db):,} rows.")
