import json

import pytest

from newsdesk.core.errors import NewsdeskError
from newsdesk.formats import limits
from newsdesk.formats.registry import WRITABLE, read_broadcasts, write_broadcast
from newsdesk.formats.times import parse_time
from tests.formats.examples import AWKWARD


@pytest.mark.parametrize("name", [name for name in WRITABLE if name not in ("tsv", "xlsx")])
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("utf-16-le", "\n")])
def test_content_tells_the_format_in_any_encoding(read, tmp_path, name, encoding, line_end):
    write_broadcast(AWKWARD, tmp_path / "clean", name)
    text = (tmp_path / "clean").read_text(encoding="utf-8-sig")
    found = read("other", text.replace("\n", line_end).encode(encoding))
    assert (found.format, found.turns) == (name, read("clean").turns)


def test_a_misleading_name_is_reported_and_an_encoding_can_be_named(read):
    found = read("x.vtt", "1\n00:00:01,000 --> 00:00:02,000\nŁódź\n".encode("cp1250"), encoding="cp1250")
    assert found.said == [("", "Łódź")]
    assert "read as SRT, despite its name" in found.notes


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("x.srt", b"\xef\xbb\xbf \n", "None: the file is empty"),
        ("x.eaf", b"\n<html><body>Not found</body></html>", "2: named as ELAN EAF, but in no format"),
        ("x.json", b'{"title": "a video"}', "1: not in a format"),
        ("x.txt", bytes(range(256)) * 8, "None: neither text nor"),
        ("x.csv", b"start,end,text\n", "None: there are no turns in it"),
        ("x.json", b'{"turns": [], "a": "[[\\"",\n"b": ' + b"[" * 64 + b"]" * 64 + b"}", "2: nested deeper"),
        ("x.json", b"[" * 100_000, "1: nested deeper"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_refused(refusal, name, content, cause):
    assert refusal(name, content).startswith(cause)


def test_limits_on_size_and_turns(refusal, tmp_path, monkeypatch):
    with (tmp_path / "x.srt").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    assert "limit of 100 MB" in refusal("x.srt")
    monkeypatch.setattr(limits, "MAX_TURNS", 1)
    assert "more than the limit" in refusal("x.txt", "0\t1\tA\n1\t2\tB\n")


def test_a_writer_says_what_it_cannot_hold(tmp_path):
    notes = []
    for name in ("x.eaf", "x.TextGrid", "x.json", "x.srt"):
        write_broadcast(AWKWARD, tmp_path / name, notify=notes.append)
    assert notes == ["x.srt: SRT cannot hold roles, topics, summary marks, that times are estimated, word times"]
    with pytest.raises(NewsdeskError, match="must end in a format"):
        write_broadcast(AWKWARD, tmp_path / "x.docx")


@pytest.mark.parametrize(
    "spelling", ["62.5", " 62,5 ", "1:02.5", "0:01:02,500", "00:01:02:15", "1m2.5s", "PT1M2.5S", "62500 ms", "6.25e1"]
)
def test_time_spellings(spelling):
    assert parse_time(spelling) == 62.5


@pytest.mark.parametrize("spelling", ["", "nan", "inf", "pt", "s", "1:", "1.2.3", "12 March"])
def test_what_is_no_time(spelling):
    assert parse_time(spelling) is None


def test_public_files_have_their_known_extent_and_speakers(data):
    expected = json.loads((data / "formats" / "expected.json").read_text(encoding="utf-8"))
    for name, facts in expected.items():
        turns = [turn for broadcast in read_broadcasts(data / "formats" / name) for turn in broadcast.turns]
        spoken = [turn for turn in turns if turn.text or not facts["chars"]]
        assert max(turn.end for turn in spoken) == pytest.approx(facts["end"], abs=0.5), name
        assert facts["speakers"] in (None, len({turn.speaker for turn in spoken} - {""})), name
        characters = sum(len("".join(turn.text.split())) for turn in turns)
        assert facts["chars"] is None or characters == pytest.approx(facts["chars"], rel=0.05), name
