"""One HTTP exchange, through the proxy if there is one. aiohttp's errors become ours here."""

from __future__ import annotations

from collections.abc import Mapping
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from newsloom import __version__, clock
from newsloom.errors import FetchError
from newsloom.fetch.guard import AddressGuard
from newsloom.fetch.headers import SiteHeaders
from newsloom.fetch.response import Response
from newsloom.messages import Message
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.reasons import Reason
from newsloom.urls import host_of

AGENT_NAME = "newsloom"
USER_AGENT = f"Mozilla/5.0 (compatible; {AGENT_NAME}/{__version__})"
_TIMEOUT = aiohttp.ClientTimeout(total=120, sock_connect=15, sock_read=30)


class UnreachableError(FetchError):
    """No connection came about."""


class Transport:
    def __init__(self, own_headers: SiteHeaders | None = None) -> None:
        self.guard, self._own_headers = AddressGuard(), own_headers
        # Read once: aiohttp's own `trust_env` asks a thread for every request, and sends what ~/.netrc holds.
        found = {scheme: proxy for scheme, proxy in getproxies().items() if scheme in {"http", "https", "all"}}
        self._proxies = {scheme: proxy if "://" in proxy else f"http://{proxy}" for scheme, proxy in found.items()}
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=self.guard),
            cookie_jar=aiohttp.CookieJar(unsafe=True),
            headers={"User-Agent": USER_AGENT},
            timeout=_TIMEOUT,
        )

    async def close(self) -> None:
        await self._session.close()

    async def send(
        self,
        url: str,
        *,
        method: str = "GET",
        headers: Mapping[str, str] | None = None,
        data: bytes | None = None,
        max_bytes: int = MAX_PAGE_BYTES,
    ) -> Response:
        host = host_of(url)
        proxy = self._proxy(url)
        self.guard.check(host)
        if self._own_headers:
            headers = {name.title(): value for name, value in (headers or {}).items()}
            headers |= self._own_headers.for_url(url)
        try:
            async with self._session.request(
                method,
                URL(url, encoded=True),
                headers=headers,
                data=data,
                proxy=proxy,
                allow_redirects=False,
            ) as answer:
                body = bytearray()
                while (answer.content_length or 0) <= max_bytes >= len(body):
                    if not (chunk := await answer.content.readany()):
                        return Response(url, answer.status, answer.headers, bytes(body), clock.now())
                    body += chunk
                raise FetchError(Reason.RESPONSE_TOO_LARGE, megabytes=max_bytes // 10**6, lasting=True)
        except aiohttp.ConnectionTimeoutError:
            raise UnreachableError(Reason.CONNECT_TIMEOUT, host=host) from None
        except TimeoutError as error:
            raise FetchError(Reason.READ_TIMEOUT, host=host) from error
        except (aiohttp.ClientConnectorError, aiohttp.ClientHttpProxyError) as error:
            raise UnreachableError(_explain(error, host)) from None
        except (aiohttp.ClientError, ValueError) as error:
            raise FetchError(_explain(error, host)) from None

    def _proxy(self, url: str) -> str | None:
        proxy = self._proxies.get(url.partition(":")[0]) or self._proxies.get("all")
        if not proxy or proxy_bypass(url.split("/", 3)[2]):
            return None
        if not proxy.startswith(("http://", "https://")):
            raise FetchError(Reason.PROXY_NOT_HTTP, lasting=True)
        try:
            self.guard.proxies.add(URL(proxy).raw_host or "")
        except ValueError:
            raise FetchError(Reason.PROXY_INVALID, lasting=True) from None
        return proxy


def _explain(error: Exception, host: str) -> Message:
    """The proxy's address stays out of these, since it may hold a password."""
    match error:
        case aiohttp.ClientProxyConnectionError():
            return Message(Reason.PROXY_UNREACHABLE)
        case aiohttp.ClientHttpProxyError():
            return Message(Reason.PROXY_REFUSED, host=host, answer=error.status)
        case aiohttp.ClientConnectorDNSError():
            return Message(Reason.HOST_NOT_FOUND, host=error.host)
        case aiohttp.ClientSSLError():
            return Message(Reason.TLS_FAILED, host=host)
        case aiohttp.ClientConnectorError():
            return Message(Reason.CANNOT_CONNECT, host=host)
        case aiohttp.ClientPayloadError():
            return Message(Reason.DAMAGED_RESPONSE, host=host)
    return Message(Reason.EXCHANGE_BROKE, host=host, error=type(error).__name__)
