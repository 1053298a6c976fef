from itertools import pairwise

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from newsdesk.audio.peaks import compute_peaks, load_peaks
from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn, with_ids
from newsdesk.core.length import Length
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion
from newsdesk.summary.cut.pauses import nearest_pause
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import plan
from newsdesk.summary.summary import Analysis
from newsdesk.text.handoffs import is_courtesy, is_hand_off, news_in
from newsdesk.transcripts.words import timed_sentences
from tests.summary.bulletin import candidates_of, make_bulletin


def seconds(amount):
    return Length(amount, "seconds")


def changed(broadcast, change):
    return broadcast.with_turns(map(change, broadcast.turns))


def marking(broadcast, *rows):
    return broadcast.with_turns(replace(turn, summary=row in rows) for row, turn in enumerate(broadcast.turns))


KNOWLEDGE = {
    "word times": lambda turn: turn,
    "text": lambda turn: replace(turn, words=()),
    "unpunctuated text": lambda turn: replace(turn, words=(), text=turn.text.replace(".", "").lower()),
    "no words": lambda turn: replace(turn, words=(), text=""),
    "late times": lambda turn: replace(turn, words=(), text="", start=turn.start + 0.4, end=turn.end - 0.3),
}


@pytest.mark.parametrize("known", KNOWLEDGE)
def test_cuts_fall_between_sentences_and_leave_stings_out(bulletin, known):
    sentences = [sentence for turn in bulletin.turns for sentence in timed_sentences(turn)]
    candidates = candidates_of(changed(bulletin, KNOWLEDGE[known]))
    for length in (15, 30, 50, 200):
        for cut in plan(candidates, seconds(length)).cuts:
            assert not any(each.contains(edge) for each in sentences for edge in (cut.start, cut.end))
            assert not any(cut.overlap(sting) for sting in bulletin.music)


def test_pauses_are_found_over_a_music_bed(tmp_path):
    bulletin = make_bulletin(tmp_path / "bed.wav", bed=0.02)
    division = candidates_of(changed(bulletin, KNOWLEDGE["no words"])).sentences_of(5)
    true = timed_sentences(bulletin.turns[5])
    assert [each.end for each in division.sentences] == pytest.approx([each.end + 0.1 for each in true], abs=0.1)


def test_cached_peaks_give_the_same_cuts(bulletin):
    before = plan(candidates_of(bulletin), seconds(40))
    compute_peaks(bulletin.audio)
    assert plan(candidates_of(bulletin), seconds(40)) == before


def test_it_is_never_too_long_and_nearly_full(bulletin):
    candidates = candidates_of(bulletin)
    for length in range(4, 66):
        duration = plan(candidates, seconds(length)).duration
        assert (0.9 * length if length >= 12 else 0.5) <= duration <= length
    assert plan(candidates, Length(0.5)).asked == pytest.approx(bulletin.duration / 2)


def test_a_tight_summary_takes_the_opening_of_each_story(bulletin):
    summary = plan(candidates_of(bulletin), seconds(20))
    assert [chapter.title for chapter in summary.chapters()][:3] == ["Flood", "Strike", "Budget"]
    assert all(cut.turn.text.startswith(cut.text) for cut in summary.cuts)
    assert any(cut.text != cut.turn.text for cut in summary.cuts)


def test_a_soundbite_comes_with_its_introduction(bulletin):
    introduction, soundbite = plan(candidates_of(marking(bulletin, 4)), None, "marked").cuts
    assert introduction.text == "Their union leader says the owners gave them no choice."
    assert introduction.introduction and soundbite.text == bulletin.turns[4].text


def test_a_hand_off_stays_only_if_it_leads_somewhere(bulletin):
    (alone,) = plan(candidates_of(marking(bulletin, 1)), None, "marked").cuts
    assert alone.text.endswith("left their homes.")
    anchor, reporter = plan(candidates_of(marking(bulletin, 1, 2)), None, "marked").cuts
    assert anchor.text.endswith("correspondent Bo Kerr.")
    assert reporter.text.startswith("The water") and reporter.text.endswith("for the night.")


def test_a_hand_off_spoken_without_a_pause_is_still_cut_off(bulletin, tmp_path):
    turn = bulletin.turns[1]
    homes, heres = next(pair for pair in pairwise(turn.words) if pair[1].text == "Here's")
    samples, rate = soundfile.read(bulletin.audio)
    soundfile.write(
        tmp_path / "rushed.wav", np.delete(samples, slice(*(round(t * rate) for t in (homes.end, heres.start)))), rate
    )
    lost = heres.start - homes.end
    words = tuple(w if w.end <= homes.end else replace(w, start=w.start - lost, end=w.end - lost) for w in turn.words)
    rushed = Broadcast("rushed", (replace(turn, end=turn.end - lost, words=words),), audio=tmp_path / "rushed.wav")
    (cut,) = plan(CandidateTurns([Analysis(rushed)]), seconds(60)).cuts
    assert cut.text.endswith("homes.") and cut.end == pytest.approx(homes.end, abs=0.02)


def test_news_that_runs_into_a_hand_off_is_neither_lost_nor_cut_at_the_comma():
    text = "The former president goes on trial for fraud on Monday in the capital, here's our correspondent Bo Kerr."
    turn = Turn(0, 9, "Ada", text, Role.ANCHOR)
    assert plan(CandidateTurns([Analysis(Broadcast("text", (turn,)))]), seconds(60)).cuts[0].text == text


def test_a_name_tag_and_a_lead_in_go_with_the_speakers_that_they_name():
    sentences = ["Ray Dunn, of the union.", "Talks resume on Friday.", "Hattie Moor runs the island's only shop."]
    assert news_in(sentences, "Ray Dunn", "Hattie Moor", journalist=True) == range(1, 2)
    assert news_in(sentences, "S1", "S2", journalist=True) == range(3)
    assert news_in(["Ray Dunn has resigned."], "Ray Dunn", "", journalist=True) == range(1)


def test_marked_turns_are_trimmed_to_a_length_and_predictions_yield_to_marks(bulletin):
    marked = marking(bulletin, 1, 5, 7)
    short = plan(candidates_of(marked), seconds(16), "marked")
    assert [cut.turn.topic for cut in short.cuts] == ["Flood", "Budget", "Wreck"] and short.duration <= 16
    guessed = changed(marked, lambda turn: replace(turn, predicted=(Kind.SUMMARY,)) if turn.topic != "Wreck" else turn)
    assert [cut.turn.topic for cut in plan(candidates_of(guessed), None, "marked").cuts] == ["Wreck"]


def test_all_soundbites_and_a_share_of_the_turns(bulletin):
    assert [cut.turn.speaker for cut in plan(candidates_of(bulletin), None, "soundbites").cuts] == ["Cy", "Di"]
    top = plan(candidates_of(bulletin, whole_turns=True), Length.top("25%"))
    assert [(cut.start, cut.end) for cut in top.cuts] == [(turn.start, turn.end) for turn in bulletin.turns[1:4:2]]


def test_turns_past_the_end_of_the_recording_are_passed_over(bulletin):
    late = changed(bulletin, lambda turn: replace(turn, start=turn.start + 60, end=turn.end + 60, words=()))
    summary = plan(candidates_of(late), seconds(60))
    assert summary.cuts and max(cut.end for cut in summary.cuts) <= bulletin.duration + 1.1


@given(
    st.lists(
        st.tuples(
            st.floats(0, 100),
            st.sampled_from([0, 0.01, 0.4, 3, 20, 70]),
            st.sampled_from(
                ["", "…", "Yes.", "One two three. Four five six? Seven.", "洪水来了。请看报道。", "a " * 90]
            ),
            st.sampled_from([None, "anchor", "soundbite"]),
            st.sampled_from([None, "", "A"]),
        ),
        max_size=8,
    ),
    st.floats(0.05, 120),
    st.booleans(),
)
def test_any_turns_give_a_sound_plan(bulletin, rows, length, audible):
    turns = with_ids(
        [
            Turn(at, at + size, "S", text, role and Role(role), topic)
            for at, size, text, role, topic in sorted(rows, key=lambda row: row[0])
        ]
    )
    broadcast = Broadcast("any", turns, audio=bulletin.audio if audible else None, music=bulletin.music)
    summary = plan(CandidateTurns([Analysis(broadcast, [Suggestion(0.5, topic="")] * len(turns))]), seconds(length))
    assert summary.duration <= length
    assert all(0 <= cut.start < cut.end for cut in summary.cuts)
    assert sum(len(chapter.cuts) for chapter in summary.chapters()) == len(summary.cuts)


@pytest.mark.parametrize(
    "sentence",
    [
        "Here's our correspondent in Lagos.",
        "NPR's Ana Ruiz has more.",
        "Tom Hale reports from the border.",
        "Let's go live now to the capital.",
        "Joining us now is the mayor.",
        "Our political editor, Sam Oke, has the story.",
        "请看记者从现场发回的报道。",
    ],
)
def test_hand_offs(sentence):
    assert is_hand_off(sentence)


@pytest.mark.parametrize(
    "sentence",
    [
        "The city has more rain than it can drain.",
        "Police are checking reports from the border.",
        "There were no reports from the islands.",
        "Thanks to the rain, the fires are out.",
        "Well over a thousand homes were lost.",
        "Good morning trade lifted the markets.",
        "The company reports a loss.",
        "The trial opened today. Here's our correspondent.",
    ],
)
def test_news_is_neither_hand_off_nor_courtesy(sentence):
    assert not is_hand_off(sentence) and not is_courtesy(sentence)


def test_every_story_is_told_before_one_gets_a_second_cut():
    topics_and_scores = (("Flood", 0.9), ("Flood", 0.9), ("Flood", 0.9), ("Wreck", 0.05))
    turns = [Turn(10 * n, 10 * n + 9, f"S{n}", topic=topic) for n, (topic, _) in enumerate(topics_and_scores)]
    suggestions = [Suggestion(score, topic=topic) for topic, score in topics_and_scores]
    summary = plan(CandidateTurns([Analysis(Broadcast("x", with_ids(turns)), suggestions)]), Length(20, "seconds"))
    assert [cut.turn.topic for cut in summary.cuts] == ["Flood", "Wreck"]


def test_two_neighbouring_stories_with_one_title_are_two_chapters():
    turns = [Turn(10 * n, 10 * n + 9, f"S{n}", topic="Fire", story_id=story) for n, story in enumerate("aab")]
    summary = plan(CandidateTurns([Analysis(Broadcast("x", with_ids(turns)))]), seconds(60))
    assert [(chapter.title, len(chapter.cuts)) for chapter in summary.chapters()] == [("Fire", 2), ("Fire", 1)]
    assert [cut.story for cut in summary.cuts] == [Span(0, 19), Span(0, 19), Span(20, 29)]


def test_a_dragged_time_goes_to_the_nearest_pause_in_reach(bulletin):
    compute_peaks(bulletin.audio)
    peaks, (before, after) = load_peaks(bulletin.audio), bulletin.turns[4:6]
    assert nearest_pause(peaks, before.end - 0.3, 1) == pytest.approx((before.end + after.start) / 2, abs=0.05)
    assert nearest_pause(peaks, before.end, 0.1) == pytest.approx(before.end + 0.1)
    assert nearest_pause(peaks, before.end - 1, 0.2) is None
    assert nearest_pause(peaks, peaks.duration + 60, 1) is nearest_pause(peaks, -60, 1) is None
