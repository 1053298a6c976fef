"""A podcast host on this machine, and the feeds and recordings for it to serve."""

import io
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import soundfile


class Reply(NamedTuple):
    body: bytes = b""
    status: int = 200
    # A value of None leaves that header out.
    headers: dict = {}  # noqa: RUF012
    # How many bytes are sent before the connection breaks or, with `stalls`, hangs.
    breaks_at: int | None = None
    stalls: bool = False


class Host(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.requests, self.closed = {}, defaultdict(list), Event()
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, path, *replies):
        """Each reply in turn, and the last for ever. Returns the address."""
        self.replies[path] = [each if isinstance(each, Reply) else Reply(each) for each in replies]
        return f"http://127.0.0.1:{self.server_port}{path}"

    def bulletin(self, hour, extra="", *, seconds=4, **fields):
        """Serves a recording of its own for that hour, and returns its item."""
        self.serve(f"/{hour}.wav", recording(hour, seconds))
        usual = {"title": f"At {hour}", "guid": f"g{hour}", "date": at(hour), "url": f"/{hour}.wav"}
        return item(**usual | fields, extra=extra)

    def publish(self, *items, path="/feed.xml", title="Morning News"):
        return self.serve(path, rss(*items, title=title))

    def __exit__(self, *_):
        self.closed.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.requests[path].append(self.headers)
        waiting = self.server.replies.get(path, [Reply(status=404)])
        reply = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        status, body, headers = reply.status, reply.body, dict(reply.headers)
        if "Range" in self.headers and self.headers["If-Range"] == headers.get("ETag"):
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
            status, body = 206, body[start:]
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body[: reply.breaks_at])
        if reply.stalls:
            self.server.closed.wait(60)

    def log_message(self, *_):
        pass


def redirect(address):
    return Reply(status=302, headers={"Location": address})


def at(hour):
    return f"Mon, 02 Mar 2026 {hour:02}:00:00 -0500"


def recording(seed, seconds=4, rate=8000):
    """Noise that no other seed gives."""
    file = io.BytesIO()
    soundfile.write(file, np.random.default_rng(seed).uniform(-0.3, 0.3, round(seconds * rate)), rate, format="WAV")
    return file.getvalue()


def item(title="", guid="", date="", url="", type="audio/wav", extra=""):
    fields = {"title": title, "guid": guid, "pubDate": date}
    enclosure = f"<enclosure url={quoteattr(url)} type={quoteattr(type)} length='0'/>" if url else ""
    return f"<item>{''.join(f'<{k}>{escape(v)}</{k}>' for k, v in fields.items() if v)}{enclosure}{extra}</item>"


def rss(*items, title="Morning News"):
    namespaces = (
        'xmlns:podcast="https://podcastindex.org/namespace/1.0" xmlns:psc="http://podlove.org/simple-chapters" '
        'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd" xmlns:media="http://search.yahoo.com/mrss/"'
    )
    channel = f"<title>{escape(title)}</title><language>en-gb</language>{''.join(items)}"
    return f'<?xml version="1.0"?>\n<rss version="2.0" {namespaces}><channel>{channel}</channel></rss>'.encode()


def webvtt(broadcast):
    cues = (f"00:{turn.start:06.3f} --> 00:{turn.end:06.3f}\n<v {turn.speaker}>{turn.text}" for turn in broadcast.turns)
    return "\n\n".join(("WEBVTT", *cues)).encode()
