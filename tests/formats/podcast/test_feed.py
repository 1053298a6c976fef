import pytest

from newsdesk.core.chapters import Chapter
from newsdesk.core.errors import NewsdeskError
from newsdesk.formats.podcast.feed import Link, read_feed
from newsdesk.formats.podcast.linked import read_chapters, read_transcript
from newsdesk.workflows.feeds.enclosures import with_recordings_only
from tests.feed_server import item, rss

BASE = "https://example.org/shows/feed.xml"


@pytest.mark.parametrize(
    ("spelling", "date"),
    [
        ("Mon, 02 Mar 2026 23:30:00 -0500", "2026-03-02T23:30-05:00"),
        ("Mon, 2 Mar 2026 23:30:07 EST", "2026-03-02T23:30:07-05:00"),
        ("02 Mar 2026 00:30 AEDT", "2026-03-02T00:30+11:00"),
        ("Mon, 02 Mar 2026 06:00:00 +05:30", "2026-03-02T06:00+05:30"),
        ("Mon, 02 Mar 2026 06:00:00 GMT+0100", "2026-03-02T06:00+01:00"),
        ("Monday, 02 March 2026 06:00:00 -0000", "2026-03-02T06:00+00:00"),
        ("2026-03-02T06:00:00.250+09:00", "2026-03-02T06:00+09:00"),
        ("Mon, 02 Mar 2026", "2026-03-02T00:00+00:00"),
        ("Mon, 02 Mar 2026 7:00 PM EST", "2026-03-02T19:00-05:00"),
        ("Mon Mar 02 2026 06:00:00 GMT+0100 (Central European Standard Time)", "2026-03-02T06:00+01:00"),
        ("Mo, 02 Mär 2026 06:00:00 +100", "2026-03-02T06:00+01:00"),
        ("mar., 07 avr. 2026 06:00:00 -0000 GMT", "2026-04-07T06:00+00:00"),
        ("2026/03/02 06:00:00 UTC", "2026-03-02T06:00+00:00"),
        ("2026年3月2日 06:00", "2026-03-02T06:00+00:00"),
        ("02.03.2026 06:00", "2026-03-02T06:00+00:00"),
        ("1772431200", "2026-03-02T06:00+00:00"),
        ("Sun, 07 Dec 1941 14:30:00 EST", "1941-12-07T14:30-05:00"),
        ("02/03/2026", None),
        ("Thu, 01 Jan 1970 00:00:00 +0000", None),
        ("Wed, 30 Nov -0001 00:00:00 +0000", None),
        ("Mon, 02 Mar 2026 06:00:00 +9900", None),
        ("06:00", None),
        ("yesterday", None),
    ],
)
def test_a_date_keeps_its_time_and_zone(spelling, date):
    assert read_feed(rss(item("News", date=spelling)), BASE).episodes[0].date == date


@pytest.mark.parametrize(
    ("title", "declared", "actual"),
    [("Новости дня", "windows-1251", "cp1251"), ("L’été à Orléans", "UTF-8", "cp1252"), ("新闻", "UTF-16", "utf-16")],
)
def test_a_feed_in_another_encoding(title, declared, actual):
    text = rss(item(title)).decode().replace('"1.0"?>', f'"1.0" encoding="{declared}"?>')
    assert read_feed(text.encode(actual), BASE).episodes[0].title == title


def test_a_description_that_is_cut_inside_a_letter_garbles_no_title():
    content = rss(item("L’été à Orléans", extra="<description>café</description>")).replace(b"\xc3\xa9<", b"\xc3<")
    assert read_feed(content, BASE).episodes[0].title == "L’été à Orléans"


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("<title><![CDATA[<b>Floods</b> &amp; Biden&#8217;s plan]]></title>", "Floods & Biden’s plan"),
        ("<title>One&lt;br&gt;Two</title>", "One Two"),
        ("<title>AT&T sells</title>", "AT&T sells"),
        ("<itunes:title>Floods</itunes:title>", "Floods"),
    ],
)
def test_a_title_is_plain_text(written, title):
    assert read_feed(rss(item(extra=written)), BASE).episodes[0].title == title


def test_atom_with_its_own_prefix_and_base():
    atom = b"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:p="https://podcastindex.org/namespace/1.0"
      xmlns:c="http://podlove.org/simple-chapters" xml:base="/media/">
      <title type="html">A &amp;amp; &lt;b>B&lt;/b></title>
      <entry><id>tag:1</id><title>x &lt; y</title><updated>2026-03-02T07:00:00+01:00</updated></entry>
      <entry><id>tag:2</id><published>2026-03-02T02:00:00-05:00</published><link rel="enclosure" href="2.mp4"/>
        <p:transcript url="2.srt" type="application/x-subrip"/><p:transcript url="2.vtt" language="de"/>
        <c:chapters><c:chapter start="0" title="One"/><c:chapter/><c:chapter start="3:07.5" title="Two"/></c:chapters>
      </entry></feed>"""
    channel = read_feed(atom, BASE)
    later, earlier = channel.episodes
    assert (channel.title, earlier.title, later.guid) == ("A & B", "x < y", "tag:2")
    addresses = [link.address.removeprefix("https://example.org") for link in later.enclosures + later.transcripts]
    assert addresses == ["/media/2.mp4", "/media/2.srt", "/media/2.vtt"]
    assert later.chapters == (Chapter(0, "One"), Chapter(187.5, "Two"))


def test_a_feed_that_is_not_well_formed_and_its_enclosures():
    extra = (
        "<enclosure url='live.m3u8' type='application/x-mpegURL'/><enclosure url='get?id=1&amp;v=2' type='video/mp4'/>"
        "<enclosure/><media:content url='a.mp3'/><media:content url='a.mp3'/>"
        "<media:content url='still' medium='image'/><enclosure url='play.aspx'/><enclosure url='notes.pdf'/>"
        "<podcast:transcript url='a.vtt'/><podcast:transcript url='a.srt'/>"
    )
    content = b"\n" + rss(item("Q and A", url="cover.jpg", type="image/jpeg", extra=extra)).replace(b" and ", b" & ")
    episode = with_recordings_only(read_feed(content, BASE).episodes[0])
    assert [link.address.rpartition("/")[2] for link in episode.enclosures] == ["get?id=1&v=2", "play.aspx", "a.mp3"]
    assert episode.title == "Q & A" and len(episode.transcripts) == 2


def test_a_reply_that_spells_a_path_is_not_opened(tmp_path):
    (path := tmp_path / "feed.xml").write_bytes(rss(item("News")))
    with pytest.raises(NewsdeskError, match="no RSS or Atom"):
        read_feed(bytes(path), BASE)


def test_linked_files():
    listed = b'{"chapters": [{"startTime": "5", "title": "A\\nB"}, {"startTime": 9, "toc": false}, {"startTime": 20}]}'
    assert read_chapters(listed) == [Chapter(5, "A B"), Chapter(20, "")]
    listed = '{"chapters": [{"startTime": null}, {"startTime": "1:08.5", "title": "L’été à Orléans"}]}'
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert read_chapters(listed.encode(encoding)) == [Chapter(68.5, "L’été à Orléans")]
    page = b"<html><head><title>x</title></head><cite>Ann:</cite><time>0:00</time><p>Rain &amp; wind.</p>"
    page += b"<cite>Bo:</cite>\n<time>0:04</time>\n<p>Sun\nlater.</p><cite>Ann:</cite><p>Thanks.</p>"
    turns = read_transcript(page, Link("", "text/html"))
    assert [(t.speaker, t.text) for t in turns] == [("Ann", "Rain & wind."), ("Bo", "Sun later."), ("Ann", "Thanks.")]
    with pytest.raises(NewsdeskError, match="web page"):
        read_transcript(page, Link("", "text/vtt"))
    labelled = b'{"audio": "a.wav", "turns": [{"start": 0, "end": 1, "text": "Hi", "role": "anchor", "note": "x"}]}'
    [turn] = read_transcript(labelled, Link(""))
    assert turn == turn.unlabelled() and turn.text == "Hi"
