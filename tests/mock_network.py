"""Names and connections that exist only in memory, for testing where a feed may lead."""

import socket

import httpcore2
import pytest

_ADDRESSES = {
    "public.test": ["93.184.216.34"],
    "nas.test": ["192.168.1.9"],
    "own.test": ["127.0.0.1"],
    "mixed.test": ["93.184.216.34", "10.0.0.9"],
    "turncoat.test": ["93.184.216.34"],
}
# Its name gives another address when it is looked up again, to connect.
_SECOND_ANSWERS = {"turncoat.test": "127.0.0.1"}


class MockNetwork:
    def __init__(self, monkeypatch):
        # By host, its reply to any request; and the hosts that were sent one.
        self.addresses, self.pages, self.asked = dict(_ADDRESSES), {}, []
        monkeypatch.setattr(socket, "getaddrinfo", self._look_up)
        # Should the client ever connect by another way, its test fails before anything is sent.
        monkeypatch.setattr(socket.socket, "connect", lambda _, address: pytest.fail(f"a connection to {address}"))
        monkeypatch.setattr(httpcore2.SyncBackend, "connect_tcp", lambda _, host, **__: _Stream(self, host))

    def publish(self, host, body):
        self.pages[host] = b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)

    def _look_up(self, host, *_, **__):
        return [(0, 0, 0, "", (address, 0)) for address in self.addresses[host]]


class _Stream(httpcore2.MockStream):
    def __init__(self, network, host):
        super().__init__([network.pages.get(host, b"")])
        self._network, self._host = network, host

    def write(self, buffer, timeout=None):
        if buffer.startswith(b"GET"):
            self._network.asked.append(self._host)

    def get_extra_info(self, info):
        address = _SECOND_ANSWERS.get(self._host) or self._network.addresses[self._host][0]
        return (address, 80) if info == "server_addr" else None
