"""Tells addresses on the user's own machine or network from those on the internet."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

_LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".home.arpa")
# Some VPNs and office gateways answer every look-up of a public name with a stand-in from these.
_STAND_INS = ip_network("100.64.0.0/10"), ip_network("198.18.0.0/15")


def origin_of(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)


def is_private(host: str) -> bool:
    """Whether the host is private on its face, in any of the spellings that a system would connect to."""
    name = host.rstrip(".").lower()
    with suppress(ValueError):
        return not _is_public(ip_address(name))
    with suppress(OSError, ValueError):
        return not _is_public(IPv4Address(socket.inet_aton(name)))
    return "." not in name or name.endswith(_LOCAL_ENDINGS)


def resolves_privately(host: str) -> bool:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return False
    addresses = [ip_address(entry[4][0]) for entry in found]
    return any(not _is_public(one) and not any(one in block for block in _STAND_INS) for one in addresses)


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    return address.is_global and not address.is_multicast
