"""The commands that put a server online, and check it."""

import re
import sys
import time

import click

from florp.cli.database import start
from florp.cli.terminal import tell

COLOURS = {"ok": "green", "off": None, "warning": "yellow", "failed": "red"}


@click.command()
@click.argument("address", required=False)
@click.option("--print", "printing", is_flag=True, help="Show the files and commands, and change nothing.")
@click.option("--cloud-init", metavar="SOURCE", help="Print a file that sets up a new server from SOURCE.")
@click.option("--upgrade", metavar="SOURCE", help="Install a newer Florp from SOURCE first.")
@click.option("--acme", metavar="URL", help="The directory of another authority than Let's Encrypt.")
@click.option("--first-link", hidden=True)
def deploy(
    address: str | None,
    printing: bool,
    cloud_init: str | None,
    upgrade: str | None,
    acme: str | None,
    first_link: str | None,
) -> None:
    """Set up this Debian or Ubuntu machine to serve Florp, with HTTPS and nightly backups.

    ADDRESS is a name that leads to the machine, or its IPv4 address. By default it is the one given last
    time, or else the machine's own. SOURCE is a wheel, or git+ and a repository's address.
    """
    from annotation_site.deploying.carrying_out import carry_out, check_machine, status_of, upgrade_from
    from annotation_site.deploying.files_and_commands import COMMAND, actions, as_text, choose, program

    if acme and not re.fullmatch(r"https://[\w.:/~%-]+", acme):
        raise click.BadParameter("give an address that starts with https://.", param_hint="--acme")
    if first_link and not re.fullmatch(r"[0-9a-f]{32}", first_link):
        raise click.BadParameter("make the cloud-init file again.", param_hint="--first-link")
    if upgrade is not None and (printing or cloud_init is not None):
        raise click.UsageError("--upgrade goes with neither --print nor --cloud-init.")
    if cloud_init is not None:
        _print_cloud_init(cloud_init, address, acme)
        return
    if printing:
        listed = actions(choose(address, acme, otherwise="studies.example.edu"))
        click.echo("\n".join(map(as_text, listed)), nl=False)
        return
    check_machine()
    choices = choose(address, acme)
    if upgrade is not None:
        upgrade_from(upgrade, tell)
        # The new Florp writes its own files.
        sys.exit(status_of([str(program()), "deploy", choices.host, "--acme", choices.acme]))
    carry_out(actions(choices, first_link), tell)
    tell(f"\nFlorp is set up. Checking https://{choices.host}/, whose certificate can take a minute…")
    sys.exit(status_of([COMMAND, "doctor", "--wait", "90"]))


def _print_cloud_init(source: str, address: str | None, acme: str | None) -> None:
    from annotation_site.deploying.address import host_in
    from annotation_site.deploying.cloud_init import cloud_init_file
    from annotation_site.deploying.files_and_commands import new_first_link

    host, secret = address and host_in(address, must_be_public=not acme), new_first_link()
    arguments = [*([host] if host else []), *(["--acme", acme] if acme else []), "--first-link", secret]
    click.echo(cloud_init_file(source, arguments), nl=False)
    tell(
        "\nPaste that into your provider's field for cloud-init or user data. Once the server is up, this "
        f"link makes its first account:\n  https://{host or 'IP-ADDRESS'}/admin/first-account/{secret}/"
    )


@click.command()
@click.option("--wait", default=0, type=click.IntRange(0), help="Seconds to keep trying while a check fails.")
def doctor(wait: int) -> None:
    """Check the server's address, certificate, disk, memory, workers, backup, mail and Prolific tokens."""
    start()
    from django.conf import settings

    from experiments.operations.accounts.first_account import first_account_path, needs_first_account
    from experiments.operations.monitoring.doctor import examine

    deadline = time.monotonic() + wait
    while True:
        findings = examine()
        has_failed = any(each.verdict == "failed" for each in findings)
        if not has_failed or time.monotonic() >= deadline:
            break
        time.sleep(min(5, wait))
    for subject, verdict, words, fix in findings:
        click.echo(f"{click.style(f'{verdict:<8}', fg=COLOURS[verdict])}{subject:<13}{words}")
        if fix:
            click.echo(f"{'':<21}{fix}")
    if needs_first_account():
        tell(f"\nOpen this link to make the first account:\n{settings.FLORP_URL}{first_account_path()}")
    sys.exit(int(has_failed))
