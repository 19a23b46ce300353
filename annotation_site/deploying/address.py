"""The name or IP address at which a new server will be reached."""

import re
import socket
from ipaddress import ip_address

import psutil

from analysis.errors import FlorpError
from experiments.spec.review.address_check import out_of_reach

NAME = re.compile(r"([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?")


def is_ip_address(host: str) -> bool:
    try:
        return ip_address(host).version == 4
    except ValueError:
        return False


def host_in(address: str, *, must_be_public: bool) -> str:
    """Return the bare host. It holds nothing that a shell or Caddy could read as syntax."""
    host = address.strip().lower().removeprefix("https://").rstrip("/").removesuffix(".")
    if not (is_ip_address(host) or NAME.fullmatch(host)):
        raise FlorpError(
            "'{address:.80}' should be a name such as studies.example.edu, or an IPv4 address, with no port "
            "or path.",
            code="bad_server_address",
            address=address,
        )
    if must_be_public and out_of_reach(f"https://{host}"):
        raise FlorpError(
            "{host} cannot be reached from the internet, so it can get no certificate. Give the public "
            "address that your provider shows.",
            code="private_server_address",
            host=host,
        )
    return host


def own_public_address() -> str | None:
    """Look at this machine's network interfaces. Nothing is asked of any other machine."""
    for addresses in psutil.net_if_addrs().values():
        for each in addresses:
            if each.family == socket.AF_INET and ip_address(each.address).is_global:
                return str(each.address)
    return None
