import json


def transcript(*segments):
    keys = ("speaker", "startTime", "endTime", "body")
    return json.dumps({"version": "1.0.0", "segments": [dict(zip(keys, each, strict=True)) for each in segments]})


def test_words_are_grouped_and_a_missing_speaker_carries_on(read):
    found = read("x.json", transcript(("A", 0, 1, "Good"), (None, "1.0", 2.5, "evening."), ("B", 3, 4, "Hi")))
    assert found.rows == [(0, 2.5, "A", "Good evening."), (3, 4, "B", "Hi")]
    assert found.words == [(0, 1, "Good"), (1, 2.5, "evening.")]


def test_spaces_and_punctuation_as_segments(read):
    bodies = ["It", "'s", " ", "Friday", ",", " ", "June", " "]
    assert read("x.json", transcript(*[("A", n, n + 1, b) for n, b in enumerate(bodies)])).said == [
        ("A", "It's Friday, June")
    ]


def test_segments_that_share_times_are_one_cue(read):
    found = read("x.json", transcript(("A", 0, 4, "one two"), ("A", 0, 4, "three"), ("A", 4, 5, "four")))
    assert found.words == [(0, 4, "one two three"), (4, 5, "four")]


def test_a_missing_end_is_the_next_start(read):
    found = read("x.json", transcript(("A", 0, None, "one"), ("B", 4, 5, "two")))
    assert found.rows == [(0, 4, "A", "one"), (4, 5, "B", "two")]
