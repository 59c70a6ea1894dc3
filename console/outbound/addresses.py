"""Which addresses and host names may be reached. Nothing here touches the network."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

GLOBAL_UNICAST = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")

# Some supported versions of Python call these global.
NOT_PUBLIC = [
    ip_network("168.63.129.16/32"),  # Azure's host services
    ip_network("192.0.0.0/24"),  # Protocol assignments
    ip_network("192.88.99.0/24"),  # 6to4 relays
    ip_network("2001::/23"),  # Protocol assignments, Teredo among them
    ip_network("3fff::/20"),  # Documentation
]


def address_allowed(address: str, allowed_networks: Iterable[str]) -> bool:
    """Whether an IP address is public, or in one of the networks."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address) and ip.ipv4_mapped:
        ip = ip.ipv4_mapped
    return _is_public(ip) or any(
        ip in ip_network(network.strip(), strict=False) for network in allowed_networks
    )


def _is_public(ip: IPv4Address | IPv6Address) -> bool:
    if isinstance(ip, IPv6Address):
        # A gateway turns these two into the IPv4 address that they carry.
        if ip in NAT64:
            return _is_public(IPv4Address(ip.packed[-4:]))
        if ip.sixtofour:
            return _is_public(ip.sixtofour)
        if ip not in GLOBAL_UNICAST:
            return False
    return ip.is_global and not ip.is_multicast and not any(ip in net for net in NOT_PUBLIC)


def host_allowed(host: str, patterns: Iterable[str]) -> bool:
    """Whether a pattern names the host. ``*.example.com`` means any name below example.com."""
    name = _comparable(host)
    return any(
        name.endswith("." + _comparable(pattern[2:]))
        if pattern.startswith("*.")
        else name == _comparable(pattern)
        for pattern in patterns
    )


def _comparable(host: str) -> str:
    labels = host.strip("[]").removesuffix(".").lower().split(".")
    # Not the "idna" codec, which takes faß.de and fass.de for one name.
    return ".".join(
        label if label.isascii() else "xn--" + label.encode("punycode").decode() for label in labels
    )
