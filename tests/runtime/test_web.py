import gzip
from base64 import b64encode
from io import BytesIO

import pytest

from newsdesk.runtime.addresses import Zone, zone_of
from newsdesk.runtime.web import Downloader, DownloadError
from tests.feed_server import Host, Reply, redirect

BODY = bytes(range(256)) * 400


def saved(address, limit=10**6, zone=Zone.COMPUTER):
    with Downloader(address) as downloader:
        downloader.save(address, zone, limit, file := BytesIO(), lambda *_: None)
    return file.getvalue()


def test_a_broken_transfer_resumes_only_a_file_that_is_still_the_same(host):
    tagged, other = {"ETag": '"a"'}, BODY[::-1]
    broken = Reply(BODY, headers=tagged, breaks_at=1000)
    assert saved(host.serve("/same", broken, Reply(status=503), Reply(BODY, headers=tagged))) == BODY
    assert [each["Range"] for each in host.requests["/same"]] == [None, "bytes=1000-", "bytes=1000-"]
    assert saved(host.serve("/adverts", broken, Reply(other, headers={"ETag": '"b"'}))) == other
    assert saved(host.serve("/untagged", Reply(BODY, breaks_at=1000), other)) == other
    assert "Range" not in host.requests["/untagged"][1]


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        (Reply(status=404), "answered 404 Not Found$", 1),
        (Reply(status=401), "NAME:PASSWORD", 1),
        (Reply(status=500), r"500 Internal Server Error \(tried 3 times\)", 3),
        (Reply(BODY, breaks_at=10), r"broke off \(tried 3 times\)", 3),
        (Reply(BODY * 20, breaks_at=0), "limit of 1 MB", 1),
        (Reply(BODY * 20, headers={"Content-Length": None}), "limit of 1 MB", 1),
        (Reply(gzip.compress(BODY * 20), headers={"Content-Encoding": "gzip"}), "limit of 1 MB", 1),
        (redirect("/a"), "without end", 21),
    ],
)
def test_a_failure_names_its_cause_and_no_token(host, reply, cause, requests):
    with pytest.raises(DownloadError, match=cause) as raised:
        saved(host.serve("/a", reply) + "?token=hush")
    assert len(host.requests["/a"]) == requests and "hush" not in str(raised.value)


def test_a_silent_server_is_given_up(host, monkeypatch):
    monkeypatch.setattr("newsdesk.runtime.web._SILENT_SECONDS", 0.05)
    with pytest.raises(DownloadError, match="does not answer"):
        saved(host.serve("/a", Reply(BODY, breaks_at=10, stalls=True)))


def test_a_password_goes_to_its_own_server_alone(host):
    with Host() as other:
        host.serve("/b", redirect(other.serve("/c", BODY)))
        assert saved(host.serve("/a", redirect("/b")).replace("//", "//ann:p%40ss@")) == BODY
    sent = [server.requests[path][0]["Authorization"] for server, path in ((host, "/a"), (host, "/b"), (other, "/c"))]
    assert sent == [f"Basic {b64encode(b'ann:p@ss').decode()}"] * 2 + [None]


def test_zones():
    expected = {
        Zone.INTERNET: "93.184.216.34 2606:4700::1 64:ff9b::5db8:d822",
        Zone.NETWORK: "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 224.0.0.1 fd00::1 fe80::1%eth0 2002:a00:1::",
        Zone.COMPUTER: "127.0.0.1 127.9.9.9 0.0.0.0 ::1 :: 169.254.0.9 ::ffff:127.0.0.1 64:ff9b::7f00:1",
    }
    assert {zone: {*map(zone_of, listed.split())} for zone, listed in expected.items()} == {z: {z} for z in Zone}


@pytest.mark.parametrize(
    ("start", "target", "cause"),
    [
        ("public.test", "http://nas.test/a", "a private network"),
        ("public.test", "http://mixed.test/a", "a private network"),
        ("public.test", "http://own.test/a", "this computer"),
        ("public.test", "http://turncoat.test/a", "this computer"),
        ("nas.test", "http://own.test/a", "this computer"),
        ("own.test", "file:///recording.wav", "only http"),
        ("public.test", "ftp://public.test/a", "only http"),
    ],
)
def test_no_redirect_leads_inwards_or_out_of_http(network, start, target, cause):
    network.pages[start] = f"HTTP/1.1 302 Found\r\nLocation: {target}\r\nContent-Length: 0\r\n\r\n".encode()
    with pytest.raises(DownloadError, match=cause):
        saved(f"http://{start}/")
    assert network.asked == [start]


def test_a_redirect_may_lead_outwards_and_then_its_links_may_not_return(network):
    network.pages["own.test"] = b"HTTP/1.1 302 Found\r\nLocation: http://public.test/\r\nContent-Length: 0\r\n\r\n"
    network.publish("public.test", b"news")
    with Downloader("http://own.test/") as downloader:
        content, received = downloader.read("http://own.test/", Zone.COMPUTER, 100)
    assert (content, received.zone) == (b"news", Zone.INTERNET)


def test_the_users_own_proxy_may_be_private(network, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://nas.test:3128")
    network.publish("nas.test", b"news")
    assert saved("http://public.test/", zone=Zone.INTERNET) == b"news"
    with pytest.raises(DownloadError, match="this computer"):
        saved("http://own.test/", zone=Zone.INTERNET)


def test_a_proxy_that_cannot_be_used_is_named(network, monkeypatch):
    monkeypatch.setenv("http_proxy", "gopher://nas.test")
    with pytest.raises(DownloadError, match="proxy"):
        saved("http://public.test/")
