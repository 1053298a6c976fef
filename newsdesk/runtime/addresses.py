"""How near to the user a host lies."""

import socket
from enum import IntEnum
from ipaddress import IPv6Address, ip_address, ip_network

# Its addresses stand for the IPv4 address in their last four bytes.
_NAT64 = ip_network("64:ff9b::/96")


class Zone(IntEnum):
    """As in a browser, a server may send its client on to its own zone or an outer one, and never inwards."""

    INTERNET = 0
    NETWORK = 1
    COMPUTER = 2


def zone_of(number: str) -> Zone:
    address = ip_address(number.partition("%")[0])
    if isinstance(address, IPv6Address):
        translated = ip_address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    # A cloud machine's own metadata service is link-local.
    if address.is_loopback or address.is_unspecified or (address.version == 4 and address.is_link_local):
        return Zone.COMPUTER
    return Zone.INTERNET if address.is_global and not address.is_multicast else Zone.NETWORK


def zones_of(host: str) -> set[Zone]:
    """Of all its addresses. A name that is unknown here may be known to a proxy, and counts as the internet's."""
    try:
        return {zone_of(str(found[4][0])) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)}
    except (OSError, UnicodeError):
        return {Zone.INTERNET}
