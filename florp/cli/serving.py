"""The commands for whoever runs the server."""

import os
import signal
from collections.abc import Callable

import click

from florp.cli.database import start, start_to_serve
from florp.cli.terminal import tell

CORES = os.cpu_count() or 1
host_option = click.option(
    "--host", default="127.0.0.1", show_default=True, help="0.0.0.0 admits other machines."
)
port_option = click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True)


@click.command()
@host_option
@port_option
@click.option(
    "--processes", default=min(CORES, 4), type=click.IntRange(1), help="By default one a core, up to 4."
)
def serve(host: str, port: int, processes: int) -> None:
    """Migrate the database and serve. Without Redis, also run the jobs."""
    start_to_serve()
    from experiments.operations.accounts.first_account import first_account_path, needs_first_account

    path = first_account_path() if needs_first_account() else None

    def announce(address: str) -> None:
        tell(f"Florp is serving at {address}/")
        if path:
            tell("Open this link to make the first account. It works once:")
            click.echo(f"{address}{path}")

    _serve(host, port, processes, announce)


def _serve(host: str, port: int, processes: int, when_ready: Callable[[str], None]) -> None:
    from django.db import connection

    from annotation_site.server import serve

    connection.close()
    serve(host, port, processes=processes, when_ready=when_ready)


@click.command()
@click.option("--processes", default=min(CORES, 4), type=click.IntRange(1), help="Processes for long jobs.")
def worker(processes: int) -> None:
    """Run jobs: validation, analyses and calls to recruiters."""
    start_to_serve()
    from annotation_site.workers import Supervisor
    from experiments.operations.jobs.kinds import LONG, QUEUES

    supervisor = Supervisor([*QUEUES, *[LONG] * (processes - 1)])
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: supervisor.stopping.set())
    tell("The worker is running.")
    supervisor.run()


@click.command()
@host_option
@port_option
def demo(host: str, port: int) -> None:
    """Load the examples with simulated participants, serve, and print a sign-in link."""
    start_to_serve()
    from annotation_site.server import claim_address
    from annotation_site.sign_in_links import sign_in_path
    from experiments.operations.data.demo import demo_user, load_examples

    claim_address(host, port)
    tell("Loading the example studies, with simulated participants…")
    studies, path = load_examples(), sign_in_path(demo_user())

    def invite(address: str) -> None:
        links = "".join(f"  {study.title}: {address}/s/{study.slug}/\n" for study in studies)
        tell(f"\nTake a study:\n{links}\nSign in to see the results. The link works once:")
        click.echo(f"{address}{path}")

    _serve(host, port, 1, invite)


# These commands inspect or change the schema, so the database must not be migrated first.
ABOUT_THE_SCHEMA = {"migrate", "makemigrations", "showmigrations", "sqlmigrate", "check", "dbshell", "help"}


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Run one of Django's own commands, such as createsuperuser."""
    from django.core.management import execute_from_command_line

    from annotation_site.startup import configure

    if arguments and arguments[0] not in ABOUT_THE_SCHEMA:
        start()
    configure()
    execute_from_command_line(["florp manage", *arguments])
