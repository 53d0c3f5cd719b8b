"""Keeps pages from sending the collector into the user's own network."""

from __future__ import annotations

import socket
from ipaddress import ip_address

from aiohttp.abc import ResolveResult
from aiohttp.resolver import ThreadedResolver

from newsloom.errors import FetchError


class AddressGuard(ThreadedResolver):
    """Refuses private addresses, except of the hosts that the user named.

    It is the resolver, so the address that is checked is the one that is connected to.
    """

    def __init__(self) -> None:
        super().__init__()
        self._trusted: set[str] = set()

    def trust(self, host: str) -> None:
        bare = host.removeprefix("www.")
        self._trusted |= {bare, f"www.{bare}"}

    def check(self, host: str, address: str | None = None) -> None:
        """Without an address, judges only what the host's own spelling shows."""
        try:
            private = not ip_address((address or host).strip("[]")).is_global
        except ValueError:
            private = host.rstrip(".").rpartition(".")[2] == "localhost"
        if private and host not in self._trusted:
            raise FetchError(f"{host} is a private address, and you did not name it", lasting=True)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        for result in found:
            self.check(host, result["host"])
        return found
