import click

from florp.cli.database import start, study_named
from florp.cli.terminal import show_rows, tell


@click.command()
@click.argument("user")
@click.option("--name", default="Command line", help="What the account page calls it.")
def token(user: str, name: str) -> None:
    """Print a new API token for a user."""
    if not 0 < len(name) <= 100:
        raise click.BadParameter("give 1 to 100 characters.", param_hint="--name")
    start()
    from experiments.operations.accounts.api_tokens import issue_token

    click.echo(issue_token(user, name))


@click.command()
@click.argument("user")
def password(user: str) -> None:
    """Print a link with which a user chooses a new password."""
    start()
    from experiments.operations.accounts.lookup_and_log import find_user
    from experiments.operations.accounts.passwords_and_lockout import LINK_DAYS, password_link

    link = password_link(find_user(user))
    tell(f"Whoever opens this link gets the account. It works once, for {LINK_DAYS} days:")
    click.echo(link)


@click.command()
@click.argument("slug")
@click.argument("user", required=False)
@click.argument(
    "role", required=False, type=click.Choice(["owner", "editor", "analyst", "annotator", "none"])
)
def team(slug: str, user: str | None, role: str | None) -> None:
    """Show a study's team, or give a user a role in it. `none` removes them."""
    if user and not role:
        raise click.UsageError(f"Name the role too, as in: florp team {slug} {user} owner")
    study = study_named(slug)
    from experiments.models.team import Role
    from experiments.operations.accounts.lookup_and_log import find_user
    from experiments.operations.accounts.teams import members_of, set_role
    from experiments.operations.recruiting.connecting import connect_if_unconnected

    if user and role:
        set_role(study, find_user(user), None if role == "none" else Role(role))
    if user and role == Role.OWNER:
        connect_if_unconnected(study, find_user(user))
    if members := [(each.user.username, each.role) for each in members_of(study)]:
        show_rows(["user", "role"], members)
    else:
        tell(
            f"'{slug}' has no team, so only superusers see it. To add an owner: florp team {slug} USER owner"
        )
