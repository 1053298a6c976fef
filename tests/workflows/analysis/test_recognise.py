from itertools import pairwise

import numpy as np
import pytest
from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Broadcast, Role, Turn, with_ids
from newsdesk.core.errors import NewsdeskError
from newsdesk.runtime import downloads
from newsdesk.runtime.downloads import ModelUnavailableError
from newsdesk.speech.whisper import model as whisper
from newsdesk.speech.whisper import transcriber
from newsdesk.text.scripts import join_text
from newsdesk.workflows.analysis.recognise import needs_recognition, recognise
from tests.speech.material import RATE, TURNS, WHISPER, WORDS, bulletin, music, require, saved, sound
from tests.speech.measures import word_errors

ENGLISH = replace(WORDS, language="EN-gb")


@pytest.fixture(scope="module")
def script():
    require(WHISPER)
    return [turn for turn in bulletin().turns if turn.end < 75]


@pytest.fixture(scope="module")
def run(script, tmp_path_factory):
    """The result for the bare start of a sample, the partial results, and the progress. A batch is one window."""
    path = saved(tmp_path_factory.mktemp("sound") / "news.wav", sound(0, script[-1].end + 0.2))
    partials, shares = [], []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(whisper, "_LARGEST_BATCH", 1)
        patch.setattr(transcriber, "WORKERS", 1)
        bare = Broadcast("news", audio=path)
        result = recognise(bare, WORDS, partial=partials.append, progress=lambda _, done: shares.append(done))
    return result, partials, shares


def error_rate(true, found):
    errors, count = word_errors(*(join_text(turn.text for turn in turns) for turns in (true, found)))
    return errors / count


def test_a_bare_recording_gets_turns_words_and_a_language(script, run):
    result, _, shares = run
    assert result.language == "en" and result.music
    assert error_rate(script, result.turns) < 0.15
    assert shares == sorted(shares) and shares[-1] == pytest.approx(1)
    assert not needs_recognition(result)


def test_words_are_heard_when_they_are_said(script, run):
    true, found = ([word for turn in turns for word in turn.words] for turns in (script, run[0].turns))
    starts = np.array([[a.start - b.start if a.text == b.text else 99 for a in true] for b in found])
    assert np.quantile(abs(starts).min(axis=1), 0.7) < 0.15
    assert all(turn.start <= word.start <= word.end <= turn.end for turn in run[0].turns for word in turn.words)


def test_turns_come_first_and_keep_their_ids_and_times(run):
    result, partials, _ = run
    assert not any(turn.text for turn in partials[0].turns)
    assert len({tuple((t.id, t.start, t.end, t.speaker) for t in each.turns) for each in [*partials, result]}) == 1


def test_a_partial_result_resumes_and_keeps_corrections(script, run):
    partial = run[1][-1]
    done = [index for index, turn in enumerate(partial.turns) if turn.text]
    assert 0 < len(done) < len(partial.turns)
    corrected = replace(partial.turns[0], text=f"{partial.turns[0].text} (corrected)", role=Role.ANCHOR)
    partial = partial.with_turns([corrected, *partial.turns[1:]])
    resumed = recognise(partial, WORDS)
    assert [resumed.turns[index] for index in done] == [partial.turns[index] for index in done]
    assert error_rate(script, resumed.turns) < 0.15


def test_given_turns_get_no_words_over_music_or_silence_and_keep_their_reference(script, tmp_path):
    speech = min(script, key=lambda turn: abs(turn.duration - 10))
    path = saved(tmp_path / "mixed.wav", np.r_[music(10), np.zeros(5 * RATE), sound(speech.start, speech.end)])
    turns = [Turn(0, 10, "A"), Turn(10, 14, "B"), Turn(14, 15 + speech.duration, "C", speech.text), Turn(99, 100, "D")]
    notices = []
    settings = replace(ENGLISH, beside_reference=True)
    result = recognise(Broadcast("mixed", with_ids(turns), audio=path), settings, notify=notices.append)
    assert [turn.text for turn in result.turns] == ["", "", speech.text, ""]
    assert [turn.recognised == () for turn in result.turns] == [True, True, False, True]
    assert error_rate([speech], result.turns[2].recognised) < 0.25
    assert result.language == "en" and "before 1 of its turns" in notices[0]


def test_an_untimed_transcript_gets_its_times(script, tmp_path):
    true = [turn for turn in script if turn.end < 30]
    path = saved(tmp_path / "news.wav", sound(0, true[-1].end + 0.2))
    untimed = [Turn(i, i + 1, turn.speaker, turn.text, id=turn.id, estimated=True) for i, turn in enumerate(true)]
    result = recognise(Broadcast("news", tuple(untimed), audio=path), ENGLISH)
    assert [turn.text for turn in result.turns] == [turn.text for turn in true]
    assert [turn.start for turn in result.turns] == pytest.approx([turn.start for turn in true], abs=1)
    assert not needs_recognition(result)


def test_words_with_no_speakers_join_the_turns_in_the_sound(script, run):
    words = tuple(word for turn in script for word in turn.words)
    text = join_text(word.text for word in words)
    captions = Broadcast("news", with_ids([Turn(0, words[-1].end, text=text, words=words)]), audio=run[0].audio)
    assert recognise(captions, TURNS, keep_turns=True) == captions
    result = recognise(captions, TURNS)
    assert join_text(turn.text for turn in result.turns) == text
    assert len({turn.speaker for turn in result.turns}) > 1


def test_a_wrong_language_or_size_is_refused(run):
    for wrong in ({"language": "xx"}, {"recogniser": "huge"}):
        with pytest.raises(NewsdeskError, match=repr(*wrong.values())):
            recognise(run[1][0], replace(WORDS, **wrong))


def test_text_becomes_whispers_own_tokens(script):
    vocabulary = whisper.Whisper("base").vocabulary
    mandarin = [3588, 4438, 1541, 29993, 19550, 21596, 1546, 12560, 8259, 119, 1543]
    assert vocabulary.tokens("以下是普通话的新闻。") == mandarin
    assert vocabulary.spell(vocabulary.tokens(text := " Erdoğan, O'Neill_2\tสวัสดี")) == text


def one_turn_each(path, *parts):
    edges = np.cumsum([0, *map(len, parts)]) / RATE
    turns = [Turn(start, end, f"S{row}") for row, (start, end) in enumerate(pairwise(edges.tolist()))]
    return Broadcast("news", with_ids(turns), audio=saved(path, np.concatenate(parts)))


def test_a_french_clip_in_an_english_bulletin_stays_french(script, data, tmp_path):
    french = Recording(data / "audio" / "frint980428.wav").read(10.8, 20, rate=RATE, mono=True)
    given = one_turn_each(tmp_path / "news.wav", sound(10.4, 18), french, sound(29.6, 34))
    turns = recognise(replace(given, language="en"), WORDS).turns
    assert [turn.language for turn in turns] == ["", "fr", ""]
    assert "budget" in turns[0].text and "news from" in turns[2].text
    assert len({"de", "la", "le", "les", "que", "et", "des", "du"} & set(turns[1].text.split())) > 1


def test_a_known_name_is_heard_and_a_missing_careful_model_costs_no_words(script, tmp_path, monkeypatch):
    def fetch(file, *more):
        if "small" in file.repository:
            raise ModelUnavailableError("no network")
        return downloads.fetch(file, *more)

    monkeypatch.setattr(whisper, "fetch", fetch)
    monkeypatch.setattr("newsdesk.speech.whisper.words._kept", {})
    given, notices = replace(one_turn_each(tmp_path / "news.wav", sound(29.6, 34)), language="en"), []
    (plain,) = recognise(given, replace(WORDS, recogniser=""), notify=notices.append).turns
    assert (
        plain.provisional and "news from" in plain.text and "Calvenna" not in plain.text and "no network" in notices[0]
    )
    (guided,) = recognise(given, WORDS, names={"Radio Calvenna": "Radio Calvenna"}).turns
    assert "Radio Calvenna" in guided.text and not guided.provisional


def test_an_encoder_that_pools_its_steps_still_hears_and_times_words(script, tmp_path, monkeypatch):
    monkeypatch.setitem(whisper._SIZES, "base", whisper._Size(16, pooled_from=5))
    true = script[5]
    given = one_turn_each(tmp_path / "news.wav", sound(true.start, true.end + 0.2))
    (heard,) = recognise(replace(given, language="en"), WORDS).turns
    assert error_rate([true], [heard]) == 0
    assert [w.start + true.start for w in heard.words] == pytest.approx([w.start for w in true.words], abs=0.3)
