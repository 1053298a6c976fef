from itertools import pairwise, product

import msgspec
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn, with_ids
from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.length import Length
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion
from newsdesk.summary import editing
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.knapsack import best_choice
from newsdesk.summary.select.planning import plan
from newsdesk.summary.select.runs import Version
from newsdesk.summary.summary import Analysis
from newsdesk.transcripts.words import timed_sentences
from tests.summary.scored import ADDS, PATTER, PROGRAMME, TELLS, programme, scored

NONE = SummaryEdits()
EVENING = programme()
FLOOD = PROGRAMME[2][4][0]


def planned(length, edits=NONE, analyses=(EVENING,), **options):
    return plan(CandidateTurns(analyses, **options), Length(length, "seconds"), "model", edits)


def heard(summary):
    return " ".join(cut.text for cut in summary.cuts)


def titles(summary):
    return [chapter.title for chapter in summary.chapters()]


def number_of(summary, words):
    return next(number for number, cut in enumerate(summary.cuts) if words in cut.text)


def test_the_lead_comes_first_though_two_other_stories_would_fit():
    assert heard(planned(8.5)) == FLOOD


def test_a_headline_tells_its_story_in_its_chapter():
    summary = planned(32)
    assert titles(summary) == ["Flood", "Strike", "Budget", "Wreck"]
    headline = summary.cuts[summary.chapters()[1].cuts[0]]
    assert headline.text == "Ferry crews will strike at midnight."
    assert headline.turn.id == EVENING.broadcast.turns[1].id
    assert headline.story == Span(EVENING.broadcast.turns[5].start, EVENING.broadcast.turns[5].end)


@pytest.mark.parametrize("length", [9, 12, 16, 20, 25, 30, 36, 42, 50, 58, 200])
def test_what_is_heard_makes_sense_and_nearly_fills_the_time(length):
    summary = planned(length)
    text = heard(summary)
    assert 0.85 * min(length, 58) <= summary.duration <= length
    assert not any(words in text for words in ("Carpet", "Good evening", "berichtet", "Danke", "all from us"))
    assert text.lower().count("ferry crews") <= 1
    assert ("Parliament" in text) == ("one vote" in text)
    assert ("bakery" in text) == ("ovens" in text)
    assert "He had never" not in text or f"{FLOOD} He had never" in text
    assert len(set(titles(summary))) == len(titles(summary))


def test_a_telling_longer_than_the_summary_stops_after_a_clause_or_a_phrase():
    flood = (programme(PROGRAMME[2:3]),)
    assert heard(planned(4, analyses=flood)) == "The river broke its banks at dawn,"
    assert heard(planned(7.5, analyses=flood)).endswith("of the old town")


def test_where_the_model_doubts_every_telling_the_story_is_told_from_its_top():
    sentences = ("Many old people wear an alarm.", 5, {"tells": 0.02}), ("Yet it is far more.", 5, {"tells": 0.08})
    assert heard(planned(6, analyses=(programme([("Bo", "reporter", "Flood", *sentences)]),))).startswith("Many")


def test_a_recap_that_the_model_took_for_a_story_is_left_out():
    recap = ("Ada", "anchor", "Budget", ("Again, the river broke its banks and flooded the old town.", 3, TELLS))
    assert "Again" not in heard(planned(60, analyses=(programme((*PROGRAMME[2:6], recap)),)))


@pytest.mark.parametrize(
    "turns",
    [
        # A diarizer's edge, and a recogniser's false full stop.
        [
            ("Bo", "reporter", "Wreck", ("Bo Kerr, Radio Nine.", 2, PATTER), ("Today, Mayor", 1, PATTER)),
            ("Ada", "anchor", "Flood", ("Holt closed the bridge to the old town.", 4, TELLS)),
        ],
        [("Ada", "anchor", "Flood", ("Today, Mayor Holt closed the bridge.", 3, TELLS), ("to the old town.", 2, {}))],
    ],
)
def test_a_sentence_in_two_parts_is_played_whole(turns):
    other = ("Ada", "anchor", "Strike", ("Ferry crews will strike.", 2, TELLS))
    summary = planned(6, analyses=(programme([*turns, other]),))
    assert heard(summary).replace(".", "") == "Today, Mayor Holt closed the bridge to the old town"
    assert titles(summary) == ["Flood"]


def test_a_question_is_not_left_without_its_answer():
    host = ("Ada", "anchor", "Flood", ("The river has burst.", 4, TELLS), ("Who is to blame?", 2, {}))
    guest = ("Cy", "reporter", "Flood", ("Nobody has dredged it for years.", 9, {}))
    other = ("Ada", "anchor", "Flood", ("Schools stay shut.", 2, {"adds": 0.4}))
    assert "blame" not in heard(planned(7, analyses=(programme([host, guest, other]),)))


def test_a_meeting_is_summarized_by_its_turns():
    meeting = [(name, "anchor", "", (f"{name} agrees.", 5, {})) for name in ("Ada", "Bo", "Cy")]
    assert len(planned(11, analyses=(programme(meeting),)).cuts) == 2


def test_scores_trim_marked_turns_in_any_language_and_whole_turns_stay_whole():
    def marked(*rows):
        return heard(plan(CandidateTurns([programme(labels={row: {"summary": True} for row in rows})]), None, "marked"))

    assert marked(2).endswith("left their homes.")
    assert "their homes. Nun berichtet Bo Kerr. Boats" in marked(2, 3)
    texts = [turn.text for turn in EVENING.broadcast.turns]
    assert all(cut.text in texts for cut in planned(40, whole_turns=True).cuts)


def test_a_persons_stories_are_told_under_their_titles():
    labels = {5: {"topic": "Ferries"}, 6: {"topic": ""}, 8: {"topic": "Farewell"}}
    summary = planned(30, analyses=(programme(labels=labels),))
    assert {"Ferries", "Farewell"} <= set(titles(summary)) and "Parliament" not in heard(summary)
    assert summary.cuts[number_of(summary, "Ferry crews will")].turn.topic == "Ferries"


def test_a_turn_that_holds_two_stories_gives_two_chapters():
    both = (*PROGRAMME[5], ("The budget passed by one vote.", 4, TELLS | {"story_id": "Budget"}))
    assert titles(planned(15, analyses=(programme([both]),))) == ["Strike", "The budget passed by one vote."]


def test_headlines_of_one_turn_are_dropped_and_moved_one_by_one():
    before = planned(32)
    strike = number_of(before, "Ferry crews will")
    dropped = heard(planned(40, editing.drop(NONE, before, strike)))
    assert "Ferry crews will" not in dropped and "treasure ship" in dropped and "voted to strike" in dropped
    moved = planned(32, editing.move_story(NONE, before, strike, -1))
    assert titles(moved) == ["Strike", "Flood", "Budget", "Wreck"]


def test_pinning_a_cut_changes_nothing_and_keeps_it_in_a_shorter_summary():
    before = planned(32)
    edits = editing.toggle_pin(NONE, before, number_of(before, "treasure ship"))
    assert heard(planned(32, edits)) == heard(before)
    assert heard(planned(12, edits)) == f"{FLOOD} Divers find a treasure ship."


def test_dropping_one_cut_of_a_turn_leaves_the_other():
    flood = (programme(PROGRAMME[2:3]),)
    before = planned(13, analyses=flood)
    assert [cut.key for cut in before.cuts] == ["t0", "t0"]
    after = heard(planned(13, editing.drop(NONE, before, 1), flood))
    assert FLOOD in after and "thousand" not in after


def test_headlines_are_offered_before_the_greeting_in_their_turn():
    candidates = CandidateTurns([EVENING])
    spares = [spare.turn.text for spare in editing.spare_turns(candidates, planned(8.5), "model", NONE)]
    assert spares.index("Divers find a treasure ship.") < spares.index("Good evening.")


def test_a_turn_that_was_left_out_comes_in_with_its_introduction():
    candidates = CandidateTurns([EVENING])
    before = plan(candidates, Length(17, "seconds"))
    bite = next(spare for spare in editing.spare_turns(candidates, before, "model", NONE) if "ovens" in spare.turn.text)
    edits = editing.decide(NONE, bite.key, bite.turn, state="pinned")
    after = planned(17, edits)
    assert heard(after) == f"{FLOOD} Cy Dunn runs the bakery. We lost both ovens in ten minutes."
    bare = heard(planned(17, editing.drop(edits, after, 1)))
    assert "ovens" in bare and "bakery" not in bare


def test_a_digest_tells_each_story_once_and_forgets_no_broadcast():
    summary = planned(200, analyses=(programme(name="mon"), programme(PROGRAMME[2:6], "tue")))
    assert sorted(titles(summary)) == ["Budget", "Flood", "Strike", "Wreck"]
    assert heard(summary).lower().count("ferry crews") == 1
    wordless = Analysis(Broadcast("wed", with_ids([Turn(0, 9, "Di")])), [Suggestion(0.9, topic="Story 1")])
    assert {cut.broadcast.id for cut in planned(60, analyses=(EVENING, wordless)).cuts} == {"evening", "wed"}


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 20)), max_size=6), st.integers(2, 70))
def test_any_edits_keep_the_length_and_play_nothing_twice(steps, length):
    candidates, edits = CandidateTurns([EVENING]), NONE
    for action, place in [*steps, (4, 0)]:
        summary = plan(candidates, Length(length, "seconds"), "model", edits)
        assert summary.duration <= length
        assert not any(a.overlap(b) for n, a in enumerate(summary.cuts) for b in summary.cuts[:n])
        if summary.cuts:
            arguments = (edits, summary, place % len(summary.cuts))
            if action < 4:
                part = editing.stepped(*arguments[1:], *[(1, 0), (-1, 0), (0, 1), (0, -1)][action])
                edits = editing.trim(*arguments, part)
            elif action < 6:
                edits = (editing.move_cut, editing.move_story)[action - 4](*arguments, 1)
            else:
                edits = (editing.toggle_pin, editing.drop)[action - 6](*arguments)
    assert msgspec.json.decode(msgspec.json.encode(edits), type=SummaryEdits) == edits


CHANCES = st.sampled_from([0.0, 0.4, 1.0])
ODD_TEXTS = ["", "…", "Yes.", "One, two three. four five six? Seven", "洪水来了。请看报道。", "a " * 90]


@given(
    st.lists(
        st.tuples(
            st.floats(0, 100),
            st.sampled_from([0, 0.4, 3, 70]),
            st.sampled_from(ODD_TEXTS),
            st.sampled_from(["anchor", "soundbite"]),
            st.sampled_from(["", "Flood", "Wreck"]),
        ),
        max_size=6,
    ),
    st.floats(0.05, 120),
    st.booleans(),
    st.data(),
)
def test_any_turns_and_scores_give_a_sound_plan(bulletin, rows, length, audible, data):
    rows = sorted(rows)
    turns = with_ids([Turn(at, at + size, "S", text) for at, size, text, *_ in rows])
    optional = dict.fromkeys(("continues", "patter"), CHANCES) | {"story_id": st.sampled_from(["", "Flood"])}
    scores = st.fixed_dictionaries({"tells": CHANCES}, optional=optional)
    suggestions = [
        scored(turn, role, story, [data.draw(scores) for _ in timed_sentences(turn)])
        for turn, (*_, role, story) in zip(turns, rows, strict=True)
    ]
    broadcast = Broadcast("any", turns, audio=bulletin.audio if audible else None, music=bulletin.music)
    summary = planned(length, analyses=(Analysis(broadcast, suggestions),))
    assert summary.duration <= length and all(0 <= cut.start < cut.end for cut in summary.cuts)


def with_sound(broadcast):
    """The last sentence of each turn tells its story."""
    suggestions = []
    for turn in broadcast.turns:
        scores = [ADDS] * (len(timed_sentences(turn)) - 1) + [TELLS]
        suggestions.append(scored(turn, turn.role, turn.topic, scores))
    return (Analysis(broadcast, suggestions),)


@pytest.mark.parametrize("timed", [True, False])
def test_cuts_in_sound_hold_the_scored_sentences_whole(bulletin, timed):
    sentences = [sentence for turn in bulletin.turns for sentence in timed_sentences(turn)]
    given = bulletin if timed else bulletin.with_turns(replace(turn, words=()) for turn in bulletin.turns)
    for length in (10, 18, 30):
        summary = planned(length, analyses=with_sound(given))
        assert 0.8 * length <= summary.duration <= length
        for cut in summary.cuts:
            assert cut.text == " ".join(
                each.text for each in sentences if cut.start <= each.start < each.end <= cut.end
            )
            assert not any(cut.overlap(sting) for sting in bulletin.music)


def test_sentences_spoken_without_a_pause_are_cut_apart(bulletin, tmp_path):
    turn = bulletin.turns[7]
    ago, its = next(pair for pair in pairwise(turn.words) if pair[1].text == "Its")
    samples, rate = soundfile.read(bulletin.audio)
    pause = slice(round(ago.end * rate), round(its.start * rate))
    soundfile.write(tmp_path / "rushed.wav", np.delete(samples, pause), rate)
    lost = its.start - ago.end
    words = tuple(w if w.end <= ago.end else replace(w, start=w.start - lost, end=w.end - lost) for w in turn.words)
    rushed = Broadcast("rushed", (replace(turn, end=turn.end - lost, words=words),), audio=tmp_path / "rushed.wav")
    (cut,) = planned(3.5, analyses=with_sound(rushed)).cuts
    assert cut.text == "Its hold is still packed with porcelain." and cut.start == pytest.approx(ago.end, abs=0.02)


@given(
    st.lists(st.lists(st.tuples(st.integers(-2, 9), st.integers(1, 12)), max_size=3), max_size=4), st.integers(0, 25)
)
def test_the_knapsack_finds_the_best_choice(rows, room):
    groups = [[Version(worth, seconds, [], 0) for worth, seconds in group] for group in rows]
    choices = product(*([(0, 0), *group] for group in rows))
    best = max(sum(worth for worth, _ in each) for each in choices if sum(seconds for _, seconds in each) <= room)
    chosen = best_choice(groups, room + 0.5)
    assert sum(each.worth for each in chosen) == best and sum(each.seconds for each in chosen) <= room
