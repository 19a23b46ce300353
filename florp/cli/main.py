"""The `florp` command. Each subcommand imports what it needs only when it runs."""

import atexit
import gc
import io
import os
import sys
from pkgutil import resolve_name
from typing import Any

import click

from analysis.errors import FlorpError

COMMANDS = {
    "demo": "serving:demo",
    "new": "designing:new",
    "materials": "materials:materials",
    "passages": "materials:passages",
    "distractors": "distractors:distractors",
    "check": "designing:check",
    "lists": "designing:lists",
    "load": "running:load",
    "serve": "serving:serve",
    "worker": "serving:worker",
    "deploy": "deploying:deploy",
    "doctor": "deploying:doctor",
    "status": "running:status",
    "open": "running:open_study",
    "pause": "running:pause",
    "close": "running:close",
    "decide": "running:decide",
    "withdraw": "running:withdraw",
    "invite": "annotating:invite",
    "adjudicate": "annotating:adjudicate",
    "prolific": "recruiting:prolific",
    "recruits": "recruiting:recruits",
    "reconcile": "recruiting:reconcile",
    "simulate": "data:simulate",
    "ask": "language_models:ask",
    "convert": "data:convert",
    "import": "data:import_judgments",
    "export": "exporting:export",
    "code": "coding:code",
    "next": "chain:next_study",
    "analyze": "analyze:analyze",
    "preregister": "exporting:preregister",
    "report": "exporting:report",
    "team": "accounts:team",
    "password": "accounts:password",
    "token": "accounts:token",
    "backup": "backups:backup",
    "restore": "backups:restore",
    "manage": "serving:manage",
}
WITHOUT_DESCRIPTIONS = {"check", "lists", "load", "status", "open", "pause", "close", "export"}
"""These commands never show what a setting means."""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        name = "analyze" if name == "analyse" else name
        return resolve_name(f"florp.cli.{COMMANDS[name]}") if name in COMMANDS else None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="florp")
def florp() -> None:
    """Web experiments for linguists, from a spreadsheet of stimuli to a results section."""


def _database_errors() -> tuple[Any, ...]:
    """Return the database's error types, or none if the command never started Django."""
    return (sys.modules["django.db"].OperationalError,) if "django.db" in sys.modules else ()


def _exit_quickly() -> None:
    # Nothing else would close the database, and SQLite would leave the latest changes in its log.
    if "django.db" in sys.modules and sys.modules["django.conf"].settings.configured:
        sys.modules["django.db"].connections.close_all()
    gc.freeze()


def _start_quickly() -> None:
    # Imports make many objects and little garbage, so look for it less often, and not at the exit.
    gc.set_threshold(250_000)
    atexit.register(_exit_quickly)
    # Pydantic would read every installed package's metadata to look for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "true")
    if WITHOUT_DESCRIPTIONS.intersection(sys.argv[1:2]):
        from analysis.strict_model import skip_descriptions

        skip_descriptions()


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        _start_quickly()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        florp(arguments, prog_name="florp")
    except FlorpError as error:
        sys.exit(f"Error: {error}")
    except _database_errors() as error:
        from annotation_site.startup import database_fault

        sys.exit(f"Error: {database_fault(error)}")
    except OSError as error:
        sys.exit(
            f"Error: {': '.join(str(part) for part in (error.filename, error.strerror or error) if part)}."
        )
