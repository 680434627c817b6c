"""Which other hosts a site may send the crawler to. It must not use the crawler to get into a private network."""

import asyncio
from collections.abc import Collection, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import TypeAlias
from urllib.parse import urlsplit
from urllib.request import getproxies

from scrapy.resolver import CachingThreadedResolver, dnscache

Address: TypeAlias = IPv4Address | IPv6Address


class Reach:
    def __init__(self, origins: Iterable[str]) -> None:
        self.site_hosts = {urlsplit(origin).hostname or "" for origin in origins}
        self._addresses: dict[str, set[Address]] = {}

    async def includes(self, url: str) -> bool:
        site = [address for own in self.site_hosts for address in await self._resolved(own)]
        return is_within_reach(await self._resolved(urlsplit(url).hostname or ""), site)

    def pin(self, url: str) -> bool:
        """Make Scrapy connect to the address that was checked, since a name may lead elsewhere when asked again.

        False if the name led nowhere, and no proxy would be the one to ask.
        """
        from twisted.internet import reactor  # importing it installs it

        addresses = self._addresses.get(host := urlsplit(url).hostname or "", set())
        checked = next((str(address) for address in addresses if address.version == 4), None)
        if checked and isinstance(getattr(reactor, "resolver", None), CachingThreadedResolver):
            dnscache[host] = checked
        return bool(addresses) or urlsplit(url).scheme in getproxies()

    async def _resolved(self, host: str) -> set[Address]:
        if host not in self._addresses:
            try:
                found = await asyncio.get_running_loop().getaddrinfo(host, None)
            except (OSError, UnicodeError):
                return set()  # only a proxy could reach it
            self._addresses[host] = {ip_address(address[0]) for *_, address in found}
        return self._addresses[host]


def is_within_reach(target: Collection[Address], site: Collection[Address]) -> bool:
    """A public address is, and this machine is from a site that runs on it."""
    is_local = bool(site) and all(address.is_loopback for address in site)
    return all(address.is_global or (is_local and address.is_loopback) for address in target)
