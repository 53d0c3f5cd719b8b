"""Keeps pages from sending the collector into the user's own network."""

from __future__ import annotations

import socket
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from aiohttp.abc import ResolveResult
from aiohttp.resolver import ThreadedResolver

from newsloom.errors import FetchError
from newsloom.reasons import Reason

_CARRY_IPV4 = [IPv6Network(prefix) for prefix in ("::/96", "::ffff:0:0/96", "64:ff9b::/96")]
# Proxies such as Clash answer every name with an address from here, and catch the connections to it.
_PROXY_RANGE = IPv4Network("198.18.0.0/15")


class AddressGuard(ThreadedResolver):
    """Refuses private addresses, except of the hosts that the user named.

    It is the resolver, so the address that is checked is the one that is connected to.
    """

    def __init__(self) -> None:
        super().__init__()
        self._trusted: set[str] = set()
        self._start_host: str | None = None
        self.proxies: set[str] = set()
        """These may be connected to as proxies, and no page may lead to them."""

    def trust(self, host: str) -> None:
        self._start_host = self._start_host or host
        bare = host.removeprefix("www.")
        self._trusted |= {bare, f"www.{bare}"}

    def check(self, host: str, address: str | None = None) -> None:
        """Without an address, judges only what the host's own spelling shows."""
        private = is_private_spelling(address or host) or (address is None and host in self.proxies)
        if private and host not in self._trusted:
            raise FetchError(Reason.PRIVATE_ADDRESS, host=host, lasting=True)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        if host in self.proxies or host in self._trusted:
            return found
        for result in found:
            if not (_is_in_proxy_range(result["host"]) and await self._starts_in_proxy_range()):
                self.check(host, result["host"])
        return found

    async def _starts_in_proxy_range(self) -> bool:
        if self._start_host is None:
            return False
        return any(_is_in_proxy_range(result["host"]) for result in await super().resolve(self._start_host))


def _is_in_proxy_range(address: str) -> bool:
    return ip_address(address) in _PROXY_RANGE


@lru_cache(maxsize=4096)
def is_private_spelling(host: str) -> bool:
    try:
        return _is_private(ip_address(host.strip("[]")))
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"


def _is_private(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if any(address in prefix for prefix in _CARRY_IPV4):
            return _is_private(IPv4Address(address.packed[-4:]))
        if address.is_site_local or (address.sixtofour and _is_private(address.sixtofour)):
            return True
    return not address.is_global or address.is_multicast
