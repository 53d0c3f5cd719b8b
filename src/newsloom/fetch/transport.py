"""One HTTP exchange, through the proxy if there is one. aiohttp's errors become ours here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from http.cookies import Morsel
from ssl import SSLContext
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from newsloom import __version__, clock
from newsloom.errors import FetchError
from newsloom.fetch.connections import Connector, VerbatimCookieJar
from newsloom.fetch.guard import AddressGuard
from newsloom.fetch.headers import SiteHeaders
from newsloom.fetch.response import Response
from newsloom.fetch.tls import client_context, explain_tls_error
from newsloom.messages import Message
from newsloom.page.document import MAX_PAGE_BYTES
from newsloom.reasons import Reason
from newsloom.urls import host_of

AGENT_NAME = "newsloom"
USER_AGENT = f"Mozilla/5.0 (compatible; {AGENT_NAME}/{__version__})"
_TIMEOUT = aiohttp.ClientTimeout(total=120, sock_connect=15, sock_read=30)
_REMEMBERED_HOSTS = 4096


class UnreachableError(FetchError):
    """No connection came about."""


class Transport:
    def __init__(self, own_headers: SiteHeaders | None = None) -> None:
        self.guard = AddressGuard()
        self._own_headers = own_headers
        # Read once: aiohttp's own `trust_env` asks a thread for every request, and sends what ~/.netrc holds.
        found = {scheme: proxy for scheme, proxy in getproxies().items() if scheme in {"http", "https", "all"}}
        self._proxies = {scheme: proxy if "://" in proxy else f"http://{proxy}" for scheme, proxy in found.items()}
        # It goes through the whole environment each time.
        self._bypasses_proxy = lru_cache(_REMEMBERED_HOSTS)(proxy_bypass)
        self._session = aiohttp.ClientSession(
            connector=Connector(self.guard),
            cookie_jar=VerbatimCookieJar(unsafe=True),
            headers={"User-Agent": USER_AGENT},
            timeout=_TIMEOUT,
        )

    async def close(self) -> None:
        await self._session.close()

    def sends_own_headers(self, url: str) -> bool:
        return bool(self._own_headers and self._own_headers.for_url(url))

    def cookies_for(self, url: str) -> list[Morsel[str]]:
        return list(self._session.cookie_jar.filter_cookies(URL(url, encoded=True)).values())

    def set_cookies(self, url: str, headers: Iterable[str]) -> None:
        """As if an answer from the URL had these Set-Cookie headers."""
        self._session.cookie_jar.update_cookies_from_headers(list(headers), URL(url, encoded=True))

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
        proxy = self.proxy_for(url)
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
                ssl=self._tls if url.startswith("https:") else True,
                allow_redirects=False,
            ) as answer:
                body = await _read_body(answer, max_bytes)
                return Response(url, answer.status, answer.headers, body, clock.now())
        except aiohttp.ConnectionTimeoutError:
            raise UnreachableError(Reason.CONNECT_TIMEOUT, host=host) from None
        except TimeoutError as error:
            raise FetchError(Reason.READ_TIMEOUT, host=host) from error
        except (aiohttp.ClientConnectorError, aiohttp.ClientHttpProxyError) as error:
            raise UnreachableError(_explain(error, host)) from None
        except (aiohttp.ClientError, ValueError) as error:
            raise FetchError(_explain(error, host)) from None

    @cached_property
    def _tls(self) -> SSLContext:
        return client_context()

    def proxy_for(self, url: str) -> str | None:
        proxy = self._proxies.get(url.partition(":")[0]) or self._proxies.get("all")
        if not proxy or self._bypasses_proxy(url.split("/", 3)[2]):
            return None
        if not proxy.startswith(("http://", "https://")):
            raise FetchError(Reason.PROXY_NOT_HTTP, lasting=True)
        try:
            self.guard.proxies.add(URL(proxy).raw_host or "")
        except ValueError:
            raise FetchError(Reason.PROXY_INVALID, lasting=True) from None
        return proxy


async def _read_body(answer: aiohttp.ClientResponse, max_bytes: int) -> bytes:
    body = bytearray()
    declared_bytes = answer.content_length or 0
    while max(declared_bytes, len(body)) <= max_bytes:
        chunk = await answer.content.readany()
        if not chunk:
            return bytes(body)
        body += chunk
    raise FetchError(Reason.RESPONSE_TOO_LARGE, megabytes=max_bytes // 10**6, lasting=True)


def _explain(error: Exception, host: str) -> Message:
    """The proxy's address stays out of these, since it may hold a password."""
    match error:
        case aiohttp.ClientProxyConnectionError():
            return Message(Reason.PROXY_UNREACHABLE)
        case aiohttp.ClientHttpProxyError():
            return Message(Reason.PROXY_REFUSED, host=host, answer=error.status)
        case aiohttp.ClientConnectorDNSError():
            return Message(Reason.HOST_NOT_FOUND, host=error.host)
        case aiohttp.ClientConnectorCertificateError():
            return explain_tls_error(error.certificate_error, host)
        case aiohttp.ClientSSLError():
            return explain_tls_error(error.os_error, host)
        case aiohttp.ClientConnectorError() if isinstance(error.os_error, ConnectionResetError):
            return Message(Reason.TLS_FAILED, host=host)  # only a handshake can be cut off while connecting
        case aiohttp.ClientConnectorError():
            return Message(Reason.CANNOT_CONNECT, host=host)
        case aiohttp.ClientPayloadError() | aiohttp.ClientResponseError():
            return Message(Reason.DAMAGED_RESPONSE, host=host)
    return Message(Reason.EXCHANGE_BROKE, host=host, error=type(error).__name__)
