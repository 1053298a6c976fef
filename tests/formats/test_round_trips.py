import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn
from newsdesk.formats.registry import read_broadcasts, write_broadcast

LETTERS = "abcXYZ019 éß新闻.,:;!?'\"()[]<>&=+-@#|/\\"
TRICKY = [
    "a name of very many short words",
    "text",
    "words",
    "role",
    "sil",
    "#",
    "NA",
    "1",
    "=A1",
    "'=A1",
    "a@b",
    "Speaker 2",
    "start",
    "yes",
    "-->",
]
phrases = st.one_of(st.sampled_from(TRICKY), st.text(LETTERS, max_size=24).map(str.strip))
sentences = st.lists(
    st.sampled_from(["the", "River", "rose,", "fast.", "&", "<3", "7", "é"]), min_size=1, max_size=40
).map(" ".join)


@st.composite
def turns(draw, speakers=phrases, texts=phrases, overlapping=True):
    cast, result, time = draw(st.lists(speakers, min_size=1, max_size=3)), [], 0
    for _ in range(draw(st.integers(1, 6))):
        start = time + draw(st.integers(1, 3000))
        end = start + draw(st.integers(1, 9000))
        time = start if overlapping else end
        labels = draw(st.tuples(st.none() | st.sampled_from(Role), st.none() | phrases, st.none() | st.booleans()))
        predicted = tuple(kind for kind in Kind if draw(st.integers(0, 5)) == 0)
        speaker = draw(st.sampled_from(cast))
        result.append(
            Turn(start / 1000, end / 1000, speaker, draw(texts), *labels, predicted, estimated=draw(st.booleans()))
        )
    return result


def written_and_read(original, name):
    with tempfile.TemporaryDirectory() as folder:
        write_broadcast(Broadcast("x", tuple(original)), Path(folder, "x"), name)
        (broadcast,) = read_broadcasts(Path(folder, "x"))
    return broadcast.turns


def there_and_back(original, name, fields):
    back = written_and_read(original, name)
    found, expected = ([[getattr(turn, key) for key in fields.split()] for turn in side] for side in (back, original))
    assert found == expected


@pytest.mark.parametrize("name", ["json", "eaf", "textgrid", "csv", "tsv"])
@given(turns())
def test_turns_and_labels_come_back_unchanged(name, original):
    there_and_back(original, name, "start end speaker text role topic summary predicted estimated")


@pytest.mark.parametrize("name", ["json", "eaf", "textgrid", "csv", "tsv"])
@given(turns(), st.lists(st.tuples(st.sampled_from(["In brief", "Flood", "", None]), phrases), min_size=6))
def test_stories_stay_together_and_apart(name, original, stories):
    def partition(turns):
        told = [turn.story for turn in turns]
        return [(story and story.title, told.index(story)) for story in told]

    original = [replace(turn, topic=title, story_id=key) for turn, (title, key) in zip(original, stories, strict=False)]
    assert partition(written_and_read(original, name)) == partition(original)


@pytest.mark.parametrize("name", ["x.eaf", "x.TextGrid", "x.csv", "x.tsv"])
def test_story_ids_are_written_only_where_titles_cannot_tell_stories_apart(read, write, name):
    def written(*stories):
        turns = (Turn(n, n + 1, "Ann", "News.", topic=title, story_id=key) for n, (key, title) in enumerate(stories))
        return write(Broadcast("x", tuple(turns)), name).read_text(encoding="utf-8")

    assert "story_id" not in written(("a", "In brief"), ("a", "In brief"), ("c", "Flood"))
    assert "story_id" in written(("a", "In brief"), ("b", "In brief"), ("c", "Flood"))
    assert [(turn.story_id, turn.topic) for turn in read(name).turns] == [
        ("a", "In brief"),
        ("b", "In brief"),
        ("", "Flood"),
    ]


@pytest.mark.parametrize("name", ["vtt", "audacity"])
@given(turns(st.sampled_from(["Ann Lee", "spk00", "anchor", "a man, 40", "张三"]), sentences, overlapping=False))
def test_speakers_and_text_come_back(name, original):
    there_and_back(original, name, "start end speaker text")


@given(turns(st.text("abcé_1", max_size=6)))
def test_rttm_keeps_times_and_speakers(original):
    there_and_back(original, "rttm", "start end speaker")


@given(
    turns(st.just(""), sentences, overlapping=False),
    st.permutations(["Ann Lee", "spk00", "anchor", "a man, 40", "张三", "X"]),
)
def test_srt_keeps_the_turns_of_different_speakers(original, names):
    named = [Turn(turn.start, turn.end, name, turn.text) for turn, name in zip(original, names, strict=False)]
    there_and_back(named, "srt", "start end speaker text")
