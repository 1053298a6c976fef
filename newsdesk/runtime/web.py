"""Downloads from addresses that strangers chose: over HTTP or HTTPS only, within a size, and never into an inner zone.

A path or a query may hold a private feed's token, so no message quotes more of an address than its host.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http import HTTPStatus
from io import BytesIO
from typing import Any, BinaryIO, NamedTuple, Self

import httpx2

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import silent
from newsdesk.runtime.addresses import Zone, zone_of, zones_of

# Before each try after the first.
RETRY_SECONDS = (1.0, 4.0)
_SILENT_SECONDS = 30.0
# A podcast's links often pass through half a dozen counters.
_MOST_REDIRECTS = 20
# In bytes a second. A server that only trickles must not hold up a scheduled job for ever.
_SLOWEST = 2_000
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class DownloadError(NewsdeskError):
    """Its message is the cause alone."""


class _PassingError(DownloadError):
    """Another try may succeed."""


class Received(NamedTuple):
    # Where the redirects ended, without any password.
    address: str
    # The outermost that it came through, and so as far in as its links may lead.
    zone: Zone


def checked(address: str | httpx2.URL) -> httpx2.URL:
    try:
        url = httpx2.URL(address)
    except (httpx2.InvalidURL, UnicodeError):
        raise DownloadError("the address is malformed") from None
    if url.scheme not in ("http", "https"):
        raise DownloadError("only http:// and https:// addresses are fetched")
    if not url.raw_host or not 0 <= (url.port or 0) < 2**16:
        raise DownloadError("the address is malformed")
    return url


def host_of(url: httpx2.URL) -> str:
    return url.raw_host.decode("ascii")


class Downloader:
    """For one feed and its links. A name and password in the feed's address go to its own server and no other."""

    def __init__(self, feed_address: str) -> None:
        self._home = checked(feed_address)
        try:
            self._client = httpx2.Client(timeout=_SILENT_SECONDS, headers={"User-Agent": "newsdesk (podcast client)"})
        except ImportError:
            raise DownloadError("your SOCKS proxy can be used only after `pip install socksio`") from None
        except (ValueError, httpx2.InvalidURL):
            raise DownloadError("your system's proxy has a malformed address; see http_proxy and all_proxy") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def read(self, address: str, zone: Zone, limit: int) -> tuple[bytes, Received]:
        """For text, which may travel compressed."""
        received = self._retried(_Transfer(content := BytesIO(), limit, silent, "gzip"), address, zone)
        return content.getvalue(), received

    def save(self, address: str, zone: Zone, limit: int, file: BinaryIO, arrived: Callable[[int, int], None]) -> None:
        """`arrived` is told how many bytes have come, and of how many, or 0 if the server does not say."""
        self._retried(_Transfer(file, limit, arrived, "identity"), address, zone)

    def _retried(self, transfer: "_Transfer", address: str, zone: Zone) -> Received:
        pauses = iter(RETRY_SECONDS)
        while True:
            try:
                with _explaining_errors():
                    reply, came_through = self._open(checked(address), zone, transfer.headers())
                    with closing(reply):
                        transfer.take(reply)
                final = str(reply.url.copy_with(userinfo=b""))
                return Received(final, came_through)
            except _PassingError as error:
                if (pause := next(pauses, None)) is None:
                    raise DownloadError(f"{error} (tried {len(RETRY_SECONDS) + 1} times)") from None
                time.sleep(pause)

    def _open(self, url: httpx2.URL, zone: Zone, headers: dict[str, str]) -> tuple[httpx2.Response, Zone]:
        for _ in range(_MOST_REDIRECTS + 1):
            guard = _Guard(host_of(url), zone)
            request = self._client.build_request("GET", url, headers=headers, extensions={"trace": guard.trace})
            reply = self._client.send(request, stream=True, auth=self._password_for(url))
            zone = guard.zone
            if reply.next_request is None:
                return reply, zone
            reply.close()
            url = checked(reply.next_request.url)
        raise DownloadError("the server redirects without end")

    def _password_for(self, url: httpx2.URL) -> tuple[str, str] | None:
        home = self._home
        is_home = (url.host, url.port) == (home.host, home.port) and url.scheme in (home.scheme, "https")
        return (home.username, home.password) if is_home and home.userinfo else None


class _Guard:
    """Checks a host by its name, and again once connected, since a name may give another address the second time."""

    def __init__(self, host: str, zone: Zone) -> None:
        self._host, self.zone, self._allowed = host, zone, zone
        self._is_direct = False
        self._check(zones_of(host))

    def trace(self, event: str, details: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.started":
            # Otherwise it is the user's own proxy.
            self._is_direct = details["host"] == self._host
        elif event == "connection.connect_tcp.complete" and self._is_direct:
            stream = details["return_value"]
            try:
                self._check({zone_of(stream.get_extra_info("server_addr")[0])})
            except DownloadError:
                stream.close()
                raise

    def _check(self, zones: set[Zone]) -> None:
        if max(zones) > self._allowed:
            place = "this computer" if max(zones) is Zone.COMPUTER else "a private network"
            raise DownloadError(f"{self._host} leads to {place}, where a feed from outside may not point")
        self.zone = min(self.zone, *zones)


class _Transfer:
    """Resumes only a file that the server vouches for, since adverts can make each download of an episode differ."""

    def __init__(self, file: BinaryIO, limit: int, arrived: Callable[[int, int], None], encoding: str) -> None:
        self._file, self._limit, self._arrived, self._encoding = file, limit, arrived, encoding
        self._version, self._total = "", 0

    def headers(self) -> dict[str, str]:
        resuming = {"Range": f"bytes={self._file.tell()}-", "If-Range": self._version} if self._version else {}
        return {"Accept-Encoding": self._encoding, **resuming}

    def take(self, reply: httpx2.Response) -> None:
        if reply.status_code == HTTPStatus.OK:
            self._begin(reply.headers)
        elif not self._continues(reply):
            if self._version and not reply.is_server_error:
                self._version = ""
                raise _PassingError("the transfer broke off")
            raise _refusal(reply)
        began, before = time.monotonic(), self._file.tell()
        for chunk in reply.iter_bytes():
            self._refuse_beyond_limit(size := self._file.tell() + len(chunk))
            self._file.write(chunk)
            self._arrived(size, self._total)
            if time.monotonic() - began > 2 * _SILENT_SECONDS + (size - before) / _SLOWEST:
                raise _PassingError("the server is too slow")
        if self._file.tell() < self._total:
            raise _PassingError("the transfer broke off")

    def _begin(self, headers: httpx2.Headers) -> None:
        self._file.seek(0)
        self._file.truncate()
        length, version = headers.get("Content-Length", ""), headers.get("ETag", "")
        is_plain = headers.get("Content-Encoding", "identity") == "identity"
        self._total = int(length) if is_plain and length.isdecimal() else 0
        # A weak tag, which begins with W/, does not promise the same bytes.
        self._version = version if self._total and version.isascii() and version.startswith('"') else ""
        self._refuse_beyond_limit(self._total)

    def _continues(self, reply: httpx2.Response) -> bool:
        rest = f"bytes {self._file.tell()}-{self._total - 1}/{self._total}"
        stated = reply.status_code, reply.headers.get("ETag"), reply.headers.get("Content-Range")
        return stated == (HTTPStatus.PARTIAL_CONTENT, self._version, rest)

    def _refuse_beyond_limit(self, size: int) -> None:
        if size > self._limit:
            raise DownloadError(f"it is larger than the limit of {self._limit / 1e6:,g} MB")


def _refusal(reply: httpx2.Response) -> DownloadError:
    status = reply.status_code
    cause = f"{host_of(reply.url)} answered {status} {httpx2.codes.get_reason_phrase(status)}".strip()
    if status == HTTPStatus.UNAUTHORIZED:
        cause += "; give the name and password in the address, as https://NAME:PASSWORD@host/feed"
    return _PassingError(cause) if reply.is_server_error or status in _PASSING else DownloadError(cause)


@contextmanager
def _explaining_errors() -> Iterator[None]:
    try:
        yield
    except httpx2.TimeoutException as error:
        raise _PassingError(f"{host_of(error.request.url)} does not answer") from None
    except (httpx2.ConnectError, httpx2.ProxyError) as error:
        cause = str(error).rpartition("] ")[2].partition(" (_ssl")[0]
        raise _PassingError(f"{host_of(error.request.url)} cannot be reached: {cause}") from None
    except httpx2.HTTPError:
        raise _PassingError("the transfer broke off") from None
    except (httpx2.InvalidURL, UnicodeError):
        raise DownloadError("the address is malformed") from None
