"""Whether participants could open a link to this server."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from analysis.errors import fault_message
from experiments.spec.schema.recruitment import LOOPBACK

LOCAL_ENDINGS = (".local", ".lan", ".internal", ".home.arpa", ".localhost")


def out_of_reach(address: str) -> str:
    """Say why participants could not open the address, or return "". Only the host's name is checked."""
    host = urlsplit(address).hostname or LOOPBACK[0]
    try:
        is_public = ip_address(host).is_global
    except ValueError:
        is_public = "." in host and not host.endswith(LOCAL_ENDINGS)
    if is_public:
        return ""
    where = "on this computer only" if host in LOOPBACK else f"only inside the network of {host}"
    return fault_message(
        "The study's link will work {where}. For others to take part, set FLORP_URL to a public address.",
        code="link_out_of_reach",
        where=where,
    )
