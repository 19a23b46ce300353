"""What `florp deploy` writes and runs, in order. Listing the actions changes nothing."""

import re
import secrets
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from string import Template
from typing import NamedTuple

from pydantic import BaseModel

from analysis.errors import FlorpError
from annotation_site.deploying.address import host_in, is_ip_address, own_public_address

ROOT = Path("/")
USER, PORT, DAYS_KEPT = "florp", 8000, 14
HOME, BACKUPS, COMMAND = "/var/lib/florp", "/var/backups/florp", "/usr/local/bin/florp"
VARIABLES, CHOICES, CADDYFILE = "/etc/florp/variables", "/etc/florp/deployed.json", "/etc/caddy/Caddyfile"
NOTICE = "# Written by `florp deploy`, which replaces this file each time."
LETS_ENCRYPT = "https://acme-v02.api.letsencrypt.org/directory"
CADDY_FOR_IP_ADDRESSES = (2, 10, 1)
"""Earlier versions, such as Debian's and Ubuntu's, do not ask Let's Encrypt to certify an IP address."""
CADDY_PACKAGES, CADDY_KEY = "https://dl.cloudsmith.io/public/caddy/stable", "/usr/share/keyrings/caddy.asc"
# Figures need the fonts, the SNACS taggers need WordNet, and rsync copies backups away.
PACKAGES = "ca-certificates curl fonts-noto-cjk fonts-noto-core rsync unattended-upgrades wordnet-base"
# A new machine is often busy with its own updates.
APT = "apt-get -qq -y -o DPkg::Lock::Timeout=600 -o Dpkg::Options::=--force-confold"
CONFINEMENT = f"""User={USER}
UMask=0077
NoNewPrivileges=true
PrivateTmp=true
ProtectHome=true
ProtectSystem=strict
ReadWritePaths={HOME}"""


class Choices(BaseModel):
    """What a later `florp deploy` keeps, unless it is told otherwise."""

    host: str
    acme: str = LETS_ENCRYPT


class File(NamedTuple):
    path: str
    text: str
    mode: int = 0o644


Action = File | list[str]
"""A file to write, or a command to run."""


def on_disk(path: str) -> Path:
    return ROOT / path.lstrip("/")


def program(name: str = "florp") -> Path:
    return Path(sys.executable).with_name(name)


def choose(address: str | None, acme: str | None, otherwise: str | None = None) -> Choices:
    earlier = None
    if on_disk(CHOICES).exists():
        earlier = Choices.model_validate_json(on_disk(CHOICES).read_bytes())
    acme = acme or (earlier.acme if earlier else LETS_ENCRYPT)
    address = address or (earlier.host if earlier else own_public_address()) or otherwise
    if address is None:
        raise FlorpError(
            "This machine does not know its public address. Give the one that your provider shows, or a name "
            "that leads to it: florp deploy ADDRESS",
            code="no_server_address",
        )
    return Choices(host=host_in(address, must_be_public=acme == LETS_ENCRYPT), acme=acme)


def new_first_link() -> str:
    return secrets.token_hex(16)


def _filled(template: str, **values: str) -> str:
    text = Path(__file__).with_name("files").joinpath(template).read_text(encoding="utf-8")
    return Template(text).substitute(
        values,
        notice=NOTICE,
        user=USER,
        port=PORT,
        home=HOME,
        backups=BACKUPS,
        days_kept=DAYS_KEPT,
        command=COMMAND,
        variables=VARIABLES,
        confinement=CONFINEMENT,
        caddy_key=CADDY_KEY,
        caddy_packages=CADDY_PACKAGES,
        program=shlex.quote(str(program())),
    )


def server_files(choices: Choices) -> list[File]:
    issuer = f"dir {choices.acme}"
    if is_ip_address(choices.host) and choices.acme == LETS_ENCRYPT:
        # Let's Encrypt certifies an IP address only for six days at a time.
        issuer += "\n\t\t\tprofile shortlived"
    units = ("florp.service", "florp-backup.service", "florp-backup.timer")
    return [
        File(COMMAND, _filled("command.sh", host=choices.host), 0o755),
        *(File(f"/etc/systemd/system/{unit}", _filled(unit)) for unit in units),
        File(CADDYFILE, _filled("Caddyfile", host=choices.host, issuer=issuer)),
        File(CHOICES, choices.model_dump_json() + "\n"),
    ]


def _caddy_version() -> tuple[int, ...]:
    with suppress(OSError):
        said = subprocess.run([on_disk("/usr/bin/caddy"), "version"], capture_output=True, text=True).stdout
        if found := re.search(r"(\d+)\.(\d+)\.(\d+)", said):
            return tuple(map(int, found.groups()))
    return ()


def _has_user() -> bool:
    accounts = on_disk("/etc/passwd")
    return accounts.exists() and f"\n{USER}:" in accounts.read_text(encoding="utf-8")


def actions(choices: Choices, first_link: str | None = None) -> list[Action]:
    """Every action can be repeated, so running them again finishes a deployment that broke off."""
    listed: list[File | str] = [f"{APT} update", f"{APT} install --no-install-recommends {PACKAGES}"]
    if is_ip_address(choices.host) and _caddy_version() < CADDY_FOR_IP_ADDRESSES:
        listed += [
            f"curl --fail --silent --show-error --location --output {CADDY_KEY} {CADDY_PACKAGES}/gpg.key",
            File("/etc/apt/sources.list.d/caddy-stable.list", _filled("caddy.list")),
            f"{APT} update",
        ]
    listed.append(f"{APT} install --no-install-recommends caddy")
    if not _has_user():
        listed.append(f"useradd --system --user-group --home-dir {HOME} --shell /usr/sbin/nologin {USER}")
    listed.append(f"install -d -o {USER} -g {USER} -m 700 {HOME} {BACKUPS}")
    if not on_disk(VARIABLES).exists():
        listed.append(File(VARIABLES, _filled("variables", first_link=first_link or new_first_link()), 0o640))
    listed += [f"chgrp {USER} {VARIABLES}", *server_files(choices)]
    if on_disk("/usr/sbin/ufw").exists():
        listed.append("ufw allow 80,443/tcp")
    listed += [
        "systemctl daemon-reload",
        "systemctl enable --quiet florp.service florp-backup.timer caddy.service",
        "systemctl restart florp.service florp-backup.timer caddy.service",
        "systemctl start florp-backup.service",
    ]
    return [each if isinstance(each, File) else each.split() for each in listed]


def as_text(action: Action) -> str:
    return (
        f"==> {action.path} <==\n{action.text}" if isinstance(action, File) else f"$ {shlex.join(action)}\n"
    )
