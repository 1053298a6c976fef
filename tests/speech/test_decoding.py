from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsdesk.core.span import Span
from newsdesk.speech.activity import Soundscape
from newsdesk.speech.whisper.alignment import WindowWord, spoken_words
from newsdesk.speech.whisper.beam import Beam, Hypothesis, looping_tail
from newsdesk.speech.whisper.names import NameGuide
from newsdesk.speech.whisper.transcriber import Transcriber, dropped
from newsdesk.speech.whisper.windows import LONGEST, SpeechFrames, plan_windows
from newsdesk.transcripts.words import text_of


def searched(chances):
    """The best tokens, where `chances` gives those of tokens 0 (the end), 1 and 2 after each prefix."""
    beam = Beam(Hypothesis(attention=(np.zeros(1),)), end_token=0, most_tokens=50)
    while beam.live:
        beam.advance(np.log([chances(guess.tokens) for guess in beam.live]), np.zeros((3, 1)))
    assert len(beam.best.attention) == len(beam.best.tokens) + 2
    return beam.best.tokens


def test_the_beam_finds_what_greedy_decoding_misses():
    table = {(): [1e-9, 0.55, 0.45], (1,): [0.34, 0.33, 0.33]}
    assert searched(lambda tokens: table.get(tokens, [0.98, 0.01, 0.01])) == (2,)


def test_a_loop_is_cut_back_to_one_saying():
    assert searched(lambda tokens: [1e-9, 1e-9, 1] if len(tokens) % 2 else [1e-9, 1, 1e-9]) == (1, 2)


def test_people_may_repeat_themselves():
    assert looping_tail((7, *(1, 2, 3, 4) * 3)) == 0
    assert looping_tail((7, *(1, 2, 3, 4) * 4)) == 12


def words_of(pieces, language, audible):
    """Token i spells pieces[i], and is looked at from frame 40 (i + 1) for 40 frames."""
    attention = np.repeat(np.eye(len(pieces) + 2, dtype=np.float32), 20, axis=1)
    guess = Hypothesis(tuple(range(len(pieces))), (0.0,) * len(pieces), tuple(attention))

    def spell(tokens):
        return b"".join(pieces[token] for token in tokens).decode(errors="replace")

    return [(word.text, word.start, word.end) for word in spoken_words(guess, spell, language, audible)]


def test_words_are_timed_by_attention_and_trimmed_of_silence():
    audible = np.ones(280, bool)
    audible[130:210] = False
    found = words_of([b" Good", b"bye", b".", b' "', b"Hello"], "en", audible)
    assert found == [("Goodbye.", 40, 130), ('"Hello', 210, 265)]


def test_mandarin_characters_are_put_together_from_bytes():
    first = "闻".encode()
    found = words_of(["新".encode(), first[:2], first[2:], b",", "好".encode()], "zh", np.ones(280, bool))
    assert [(text, start) for text, start, _ in found] == [("新", 40), ("闻，", 80), ("好", 200)]


@given(st.lists(st.tuples(st.floats(0, 200), st.floats(1, 80)), min_size=1, max_size=8))
def test_windows_hold_all_the_speech_of_the_turns_once(spans):
    turns = [Span(start, start + length) for start, length in spans]
    sound = Soundscape(np.random.default_rng(0).normal(size=30_000), np.ones(30_000, bool))
    windows = plan_windows(turns, sound)
    frames = np.concatenate(windows)
    assert max(map(len, windows)) <= LONGEST and (np.diff(frames) > 0).all()
    assert all(np.isin(np.arange(round(t.start * 100), round(t.end * 100)), frames).all() for t in turns)


def test_windows_end_at_a_pause_and_leave_out_music():
    level, speech = np.zeros(9000), np.ones(9000, bool)
    level[2400:2450] = -6
    speech[4000:8000] = False
    first, second = plan_windows([Span(0, 90)], Soundscape(level, speech))
    assert 2400 < first[-1] < 2450
    assert not np.isin(np.arange(4100, 7900), second).any()


def test_a_gap_with_speech_takes_in_the_stray_word_before_it():
    words = [WindowWord(0, 50, "Done.", 0), WindowWord(60, 100, "If", 0), WindowWord(500, 550, "ever", 0)]
    assert dropped(words, np.ones(600, bool)) == [(50, 500)]
    assert dropped(words, np.arange(600) < 120) == []


class StopsEarly:
    """Says the next of its pieces each second, but only for the first ten of a window."""

    batch_size = 6

    def __init__(self, language, pieces):
        self.vocabulary, self.language, self.pieces = self, language, pieces

    def encode(self, windows):
        return {"seconds": np.array([round(len(samples) / 16_000) for samples in windows])}

    def divided(self, windows, sound):
        return [{self.language: np.arange(len(frames))} for frames in windows]

    def decode(self, sound, language):
        counts = np.minimum(10, sound["seconds"])
        attention = [np.repeat(np.eye(n + 2, 31, -1, np.float32), 50, axis=1) for n in counts]
        log_probs = (0.0, -0.5, -0.5, *[0.0] * 7)
        return [Hypothesis(tuple(range(n)), log_probs[:n], tuple(a)) for n, a in zip(counts, attention, strict=True)]

    def spell(self, tokens):
        return self.pieces[tokens[0] % len(self.pieces)]

    def read(self, start, end, **_):
        return np.zeros(round((end - start) * 16_000), np.float32)

    def words(self, seconds):
        speech = SpeechFrames(self, Soundscape(np.zeros(100 * seconds), np.ones(100 * seconds, bool)))
        ((_, _, words),) = Transcriber(self, speech, self, NameGuide({}, self)).words([np.arange(100 * seconds)])
        return words


def test_speech_that_whisper_drops_is_heard_again():
    words = StopsEarly("en", [" word"]).words(25)
    assert len(words) == pytest.approx(25, abs=1)
    assert all(0 < later.start - word.start < 1.5 for word, later in pairwise(words))


def test_a_word_is_doubtful_by_all_its_tokens():
    words = StopsEarly("en", [" Jim", " Sh", "udo", " says"]).words(4)
    assert [(word.text, word.doubtful) for word in words] == [("Jim", False), ("Shudo", True), ("says", False)]


@pytest.mark.parametrize(
    ("language", "pieces", "expected"),
    [
        ("th", ["ข่าว", "ว", "ัน", "นี้", " ฝน", "ตก"], ["ข่าว", "วัน", "นี้", "ฝน", "ตก"]),
        ("lo", ["ຂ່າວ", "ມື້", "ນີ້", " ຝົນ"], ["ຂ່າວ", "ມື້", "ນີ້", "ຝົນ"]),
        ("my", ["သ", "တ", "င်း", " မိုး"], ["သ", "တ", "င်း", "မိုး"]),
        ("yue", ["今日", "嘅", "新聞"], ["今日", "嘅", "新聞"]),
    ],
)
def test_languages_without_spaces_are_split_at_tokens_and_keep_their_text(language, pieces, expected):
    words = StopsEarly(language, pieces).words(len(pieces))
    assert ([word.text for word in words], text_of(words)) == (expected, "".join(pieces))
