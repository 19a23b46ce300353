"""Carrying out the actions of `florp deploy` on this machine, and upgrading the Florp that it runs."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from analysis.errors import FlorpError
from analysis.formats.whole_file import whole_file
from annotation_site.deploying.files_and_commands import (
    CADDYFILE,
    CHOICES,
    NOTICE,
    Action,
    File,
    on_disk,
    program,
)

Tell = Callable[[str], None]
HIDDEN_FROM_SERVICES = ("/root", "/home", "/tmp", "/var/tmp")
CADDYS_OWN_PAGE = "root * /usr/share/caddy"


def _refuse(reason: str) -> FlorpError:
    return FlorpError("{reason} Nothing has changed.", code="cannot_deploy", reason=reason)


def check_machine() -> None:
    if not (on_disk("/etc/debian_version").exists() and on_disk("/run/systemd/system").exists()):
        raise _refuse("This needs Debian or Ubuntu, running systemd. To see what it would do, add --print.")
    if os.geteuid() != 0:
        raise _refuse("This needs root, so run it with sudo.")
    places = (program(), Path(sys.executable).resolve(), Path(__file__))
    if sys.prefix == sys.base_prefix or any(
        place.is_relative_to(folder) for place in places for folder in HIDDEN_FROM_SERVICES
    ):
        raise _refuse("Install Florp where its own user can run it, after: python3 -m venv /opt/florp.")
    if on_disk(CADDYFILE).exists():
        text = on_disk(CADDYFILE).read_text(encoding="utf-8", errors="replace")
        if NOTICE not in text and CADDYS_OWN_PAGE not in text:
            raise _refuse(f"Caddy serves another site here. To replace it, move {CADDYFILE} away.")


def status_of(command: list[str]) -> int:
    # On some systems /tmp is held in memory, which pip would fill.
    env = os.environ | {"DEBIAN_FRONTEND": "noninteractive", "TMPDIR": "/var/tmp"}
    return subprocess.run(command, env=env, stdin=subprocess.DEVNULL, umask=0o022).returncode


def carry_out(actions: list[Action], tell: Tell) -> None:
    for action in actions:
        if isinstance(action, File):
            tell(f"Writing {action.path}")
            (path := on_disk(action.path)).parent.mkdir(parents=True, exist_ok=True)
            path.parent.chmod(path.parent.stat().st_mode | 0o055)
            with whole_file(path, private=True) as file:
                file.write(action.text.encode())
                os.fchmod(file.fileno(), action.mode)
            continue
        tell(f"$ {shlex.join(action)}")
        if status_of(action):
            raise FlorpError(
                "`{command}` failed. Put right what it says above, and run `florp deploy` again.",
                code="deploy_failed",
                command=shlex.join(action),
            )


def upgrade_from(source: str, tell: Tell) -> None:
    """Replace the installed Florp. The server is stopped meanwhile, so that it never mixes two versions."""
    if not on_disk(CHOICES).exists():
        raise _refuse("There is no Florp to upgrade here. Run `florp deploy` first.")
    pip = [str(program("pip")), "install", "--quiet", "--no-cache-dir"]
    # The trial finds a mistyped source while the server still runs.
    carry_out([[*pip, "--dry-run", "--", source], ["systemctl", "stop", "florp.service"]], tell)
    try:
        # pip would otherwise keep a Florp that has the same version number.
        carry_out([[*pip, "--force-reinstall", "--no-deps", "--", source], [*pip, "--", source]], tell)
    finally:
        carry_out([["systemctl", "start", "florp.service"]], tell)
