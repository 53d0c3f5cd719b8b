"""One HTTP exchange, through the proxy if there is one. aiohttp's errors become ours here."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from newsloom import __version__, clock
from newsloom.addresses import host_of, resolve
from newsloom.errors import FetchError
from newsloom.fetch.guard import AddressGuard
from newsloom.page.document import MAX_PAGE_BYTES

AGENT_NAME = "newsloom"
USER_AGENT = f"Mozilla/5.0 (compatible; {AGENT_NAME}/{__version__})"
_TIMEOUT = aiohttp.ClientTimeout(total=120, sock_connect=15, sock_read=30)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_PASSING_STATUSES = {408, 425, 429}


@dataclass(frozen=True)
class Response:
    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes
    fetched_at: datetime

    @property
    def content_type(self) -> str | None:
        return self.headers.get("Content-Type")

    @property
    def redirect(self) -> str | None:
        location = self.headers.get("Location")
        return resolve(location, self.url) if location and self.status in {301, 302, 303, 307, 308} else None

    @property
    def may_pass(self) -> bool:
        """Whether the status says that a later try may do better."""
        return self.status >= 500 or self.status in _PASSING_STATUSES

    def error(self) -> FetchError:
        answer = f"{self.status} {_PHRASES.get(self.status, '')}".strip()
        return FetchError(f"{host_of(self.url)} answered {answer}", lasting=not self.may_pass, status=self.status)


class Transport:
    def __init__(self) -> None:
        self.guard = AddressGuard()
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
        most_bytes: int = MAX_PAGE_BYTES,
    ) -> Response:
        host = host_of(url)
        self.guard.check(host)
        try:
            async with self._session.request(
                method,
                URL(url, encoded=True),
                headers=headers,
                data=data,
                proxy=self._proxy(url),
                allow_redirects=False,
            ) as answer:
                body = bytearray()
                while (answer.content_length or 0) <= most_bytes >= len(body):
                    if not (chunk := await answer.content.readany()):
                        return Response(url, answer.status, answer.headers, bytes(body), clock.now())
                    body += chunk
                raise FetchError(f"the answer is larger than the limit of {most_bytes // 10**6} MB", lasting=True)
        except TimeoutError as error:
            raise FetchError(f"{host} did not answer in time") from error
        except (aiohttp.ClientError, ValueError) as error:
            raise FetchError(_explain(error, host)) from error

    def _proxy(self, url: str) -> str | None:
        proxy = self._proxies.get(url.partition(":")[0]) or self._proxies.get("all")
        if not proxy or proxy_bypass(url.split("/", 3)[2]):
            return None
        if not proxy.startswith(("http://", "https://")):
            raise FetchError("the proxy variables name a proxy that is not an HTTP one", lasting=True)
        self.guard.trust(URL(proxy).raw_host or "")
        return proxy


def _explain(error: Exception, host: str) -> str:
    """The proxy's address stays out of these, since it may hold a password."""
    match error:
        case aiohttp.ClientProxyConnectionError():
            return "cannot connect to the proxy; check the proxy variables"
        case aiohttp.ClientHttpProxyError():
            return f"the proxy refused to connect to {host} with status {error.status}"
        case aiohttp.ClientConnectorDNSError():
            return f"cannot find the host {error.host}"
        case aiohttp.ClientSSLError():
            return f"no secure connection to {host}: it has no valid certificate, or speaks only http://"
        case aiohttp.ClientConnectorError():
            return f"cannot connect to {host}"
        case aiohttp.ClientPayloadError():
            return f"{host} sent a cut or damaged answer"
    return f"the exchange with {host} broke off ({type(error).__name__})"
