import json

import pytest


def test_whisperx_slips_are_repaired_and_reported(read):
    words = [
        {"word": "In", "start": 1, "end": 2, "speaker": "B", "score": float("nan")},
        {"word": "2020"},
        {"word": "now", "start": 3, "end": 4},
    ]
    segments = [
        {"start": 1, "end": 4, "text": " In 2020 now", "speaker": "A", "words": words},
        {"start": 5, "end": 4.5, "text": "25.", "words": [{"word": "25."}]},
    ]
    found = read("x.json", '{"language": "english", "segments": [\n' + ",\n".join(map(json.dumps, segments)) + "]}")
    assert found.rows == [(1, 5, "A", "In 2020 now 25.")]
    assert found.words == [(1, 2, "In"), (2, 3, "2020"), (3, 4, "now"), (4.5, 5, "25.")]
    assert "reversed (line 3)" in found.notes
    assert found.broadcast.language == "en"


def test_japanese_is_joined_without_spaces(read):
    words = [{"text": "今日", "start": 0, "end": 1}, {"text": " ", "start": 1, "end": 1}]
    segments = [{"start": 0, "end": 1, "text": "今日", "words": words}, {"start": 1, "end": 2, "text": "は晴れ"}]
    assert read("x.json", json.dumps({"segments": segments})).said == [("", "今日は晴れ")]


@pytest.mark.parametrize(
    "content",
    [
        {"transcription": [{"offsets": {"from": 1000, "to": 2500}, "text": " Hello."}]},
        {"speakers": [], "chunks": [{"timestamp": [1, 2.5], "text": " Hello."}]},
        {"words": [{"word": "Hello.", "start": 1, "end": 2.5}]},
        [{"start": 1, "end": 2.5, "text": "Hello."}],
    ],
)
def test_other_programs_layouts(read, content):
    assert read("x.json", json.dumps(content)).rows == [(1, 2.5, "", "Hello.")]


def test_unnamed_speech_is_cut_at_a_sentence_end_after_half_a_minute(read):
    segments = [{"start": n, "end": n + 10, "text": "end." if n == 30 else "on"} for n in range(0, 60, 10)]
    assert [row[:2] for row in read("x.json", json.dumps({"segments": segments})).rows] == [(0, 40), (40, 60)]


def test_a_bad_segment_names_its_line(refusal):
    assert (
        refusal("x.json", '{"segments": [\n{"start": 0, "end": 1, "text": "a"},\n{"start": "x", "text": "b"}]}')
        == "3: 'x' is not a time"
    )


def test_milliseconds_and_a_lost_end(read):
    segments = [{"start": 0, "end": 2000, "text": "Good evening."}, {"start": 2000, "end": 4500, "text": "The news."}]
    assert read("x.json", json.dumps(segments)).rows == [(0, 4.5, "", "Good evening. The news.")]
    assert read("x.json", '[{"start": 600, "end": 0, "text": "Late."}]').rows == [(600, 600.37, "", "Late.")]


def test_a_duration_gives_the_end(read):
    segments = [{"text": "One.", "start": 1, "duration": 4}, {"text": "Two.", "start": 25.5, "duration": 4}]
    assert read("x.json", json.dumps(segments)).rows == [(1, 5, "", "One."), (25.5, 29.5, "", "Two.")]


def test_tinydiarize_marks_changes_of_speaker(read):
    segments = [{"start": n, "end": n + 1, "text": f"{n}", "speaker_turn_next": n == 1} for n in range(3)]
    assert read("x.json", json.dumps({"transcription": segments})).rows == [(0, 2, "", "0 1"), (2, 3, "", "2")]


def test_elevenlabs_export_names_its_speakers(read):
    segment = {"text": "Hi.", "start_time": 1, "end_time": 2, "speaker": {"id": "speaker_0", "name": "Ann"}}
    assert read("x.json", json.dumps({"segments": [segment]})).rows == [(1, 2, "Ann", "Hi.")]
