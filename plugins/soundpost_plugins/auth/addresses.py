"""Which address a request comes from."""

import ipaddress
import re
from collections.abc import Sequence
from functools import lru_cache

from aiohttp import web

LONGEST_WAY = 1000  # characters, which is room for twenty proxies
_WITH_PORT = re.compile(r"([\d.]+):\d+|\[(.+)\](?::\d+)?")  # as IIS writes a hop


def parse_networks(entries: Sequence[str]) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    return [ipaddress.ip_network(entry.strip(), strict=False) for entry in entries]


def client_address(
    request: web.BaseRequest, trusted_proxies: Sequence[str], *, trust_peer: bool = False
) -> str:
    """The nearest address that is not a trusted proxy. Anything further left could be forged."""
    forwarded = ",".join(request.headers.getall("X-Forwarded-For", []))
    way = f"{forwarded[-LONGEST_WAY:]},{request.remote or ''}"
    return _nearest_stranger(way, tuple(trusted_proxies), trust_peer)


@lru_cache(maxsize=256)  # an app asks hundreds of times by one way
def _nearest_stranger(way: str, proxies: tuple[str, ...], trust_peer: bool) -> str:
    trusted, client = parse_networks(proxies), ""
    for place, hop in enumerate(reversed(way.split(","))):
        match = _WITH_PORT.fullmatch(hop.strip())
        try:
            address = ipaddress.ip_address((match[1] or match[2]) if match else hop.strip())
        except ValueError:
            break
        address = getattr(address, "ipv4_mapped", None) or address
        # One subscriber has a whole /64 to pick from.
        client = str(
            address if address.version == 4 else ipaddress.ip_network((address, 64), False)
        )
        if not (trust_peer and place == 0) and not any(address in each for each in trusted):
            break
    return client
