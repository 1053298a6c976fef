import json

import pytest

WORDS = [(1, 2, "It", 0), (2, 3, "rose.", 0), (3, 4, "Yes.", 1)]


def aws_items(label=None, words=WORDS):
    for start, end, text, who in words:
        times = {"start_time": f"{start}.0", "end_time": f"{end}.0"} | ({label: f"n{who}"} if label else {})
        yield {"type": "pronunciation", "alternatives": [{"content": text.rstrip(".")}], **times}
        if text.endswith("."):
            yield {"type": "punctuation", "alternatives": [{"content": "."}]}


def aws(**results):
    return {"results": {"transcripts": [], "language_code": "en-US", "items": list(aws_items()), **results}}


def deepgram(*channels):
    def word(start, end, text, who):
        return {"word": "x", "punctuated_word": text, "start": start, "end": end, "speaker": who}

    return {
        "results": {
            "channels": [
                {"detected_language": "en", "alternatives": [{"words": [word(*w) for w in words]}]}
                for words in channels
            ]
        }
    }


def elevenlabs(words):
    listed = [{"text": "(laughs)", "type": "audio_event", "start": 0, "end": 1}]
    for start, end, text, who in words:
        listed += [{"text": text, "start": start, "end": end, "type": "word", "speaker_id": f"n{who}"}]
        listed += [{"text": " ", "start": end, "end": end, "type": "spacing"}]
    return {"language_code": "eng", "words": listed}


STRETCHES = [{"start_time": "1.0", "speaker_label": "n0"}, {"start_time": "3.0", "speaker_label": "n1"}]
CHANNELS = [
    {"channel_label": f"n{n}", "items": list(aws_items(words=part))} for n, part in enumerate((WORDS[:2], WORDS[2:]))
]


@pytest.mark.parametrize(
    ("format", "content", "names"),
    [
        ("aws", aws(items=list(aws_items("speaker_label"))), ("n0", "n1")),
        ("aws", aws(speaker_labels={"segments": STRETCHES}), ("n0", "n1")),
        ("aws", aws(channel_labels={"channels": CHANNELS}), ("n0", "n1")),
        ("deepgram", deepgram(WORDS), ("Speaker 0", "Speaker 1")),
        ("deepgram", deepgram(WORDS[:2], [(3, 4, "Yes.", 0)]), ("Channel 0 Speaker 0", "Channel 1 Speaker 0")),
        ("elevenlabs", elevenlabs(WORDS), ("n0", "n1")),
        ("elevenlabs", {"transcripts": [elevenlabs(WORDS[:2]), elevenlabs(WORDS[2:])]}, ("n0", "n1")),
    ],
)
def test_words_and_speakers(read, format, content, names):
    found = read("x.json", json.dumps(content))
    assert (found.format, found.broadcast.language) == (format, "en")
    assert found.rows == [(1, 3, names[0], "It rose."), (3, 4, names[1], "Yes.")]
    assert found.words == [word[:3] for word in WORDS[:2]]


def test_a_bad_value_names_its_place(refusal):
    assert "results.items[0].start_time" in refusal("x.json", json.dumps(aws()).replace('"1.0"', '"soon"'))


def test_youtube_s_recognised_lines_overlap_and_time_their_words(read):
    events = [
        {"tStartMs": 0, "dDurationMs": 9000, "id": 1},
        {"tStartMs": 1000, "dDurationMs": 4000, "segs": [{"utf8": "it"}, {"utf8": " rose", "tOffsetMs": 500}]},
        {"tStartMs": 1990, "dDurationMs": 3000, "aAppend": 1, "segs": [{"utf8": "\n"}]},
        {"tStartMs": 2000, "dDurationMs": 5000, "segs": [{"utf8": ">> how"}, {"utf8": " far", "tOffsetMs": 500}]},
    ]
    found = read("x.json3", json.dumps({"events": events}))
    assert found.rows == [(1, 2, "", "it rose"), (2, 3.5, "", "how far")]
    assert found.words == [(1, 1.5, "it"), (1.5, 2, "rose"), (2, 2.5, "how"), (2.5, 3.5, "far")]
