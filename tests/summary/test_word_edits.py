import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Role, Turn, Word
from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.length import Length
from newsdesk.core.span import Span
from newsdesk.formats.registry import read_broadcasts
from newsdesk.summary import editing, word_editing
from newsdesk.summary.cut.excerpts import Quote, clips_of, excerpt_from, excerpt_of
from newsdesk.summary.export.files import Export, save
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import plan
from newsdesk.summary.summary import Analysis
from newsdesk.transcripts.words import middle, split_turn, timed_words
from tests.summary.bulletin import SUGGESTIONS, candidates_of

NONE = SummaryEdits()


@pytest.fixture(scope="module")
def candidates(bulletin):
    return candidates_of(bulletin)


def planned(candidates, edits=NONE, length=30):
    return plan(candidates, Length(length, "seconds"), "model", edits)


def said(broadcast, phrase):
    """Those words, as they would be selected in the transcript."""
    wanted = phrase.split()
    for turn in broadcast.turns:
        texts = [word.text for word in timed_words(turn)]
        for first in range(len(texts)):
            if texts[first : first + len(wanted)] == wanted:
                return [excerpt_of(Quote(broadcast, turn, first, first + len(wanted)))]
    raise LookupError(phrase)


def heard(bulletin, spans):
    """By the true times of the words. None may be cut into."""
    words = [word for turn in bulletin.turns for word in turn.words]
    shares = [(word, span.overlap(word) / word.duration) for span in spans for word in words]
    assert not [(word, share) for word, share in shares if 0.15 < share < 0.85]
    return " ".join(word.text for word, share in shares if share > 0.5)


def text(summary):
    return " ".join(cut.text for cut in summary.cuts)


def test_striking_words_changes_nothing_else_and_restoring_them_takes_it_back(bulletin, candidates):
    before, words = planned(candidates), said(bulletin, "at dawn")
    edits = word_editing.strike(NONE, before, words)
    after = planned(candidates, edits)
    assert heard(bulletin, after.cuts) == text(after) == text(before).replace(" at dawn", "")
    assert text(after.as_written) == text(before) and after.paragraphs()[0] == [0, 1]
    assert before.duration - after.duration == pytest.approx(words[0].duration, abs=0.001)
    first, second = after.clips()[:2]
    assert first.gap == 0 and first.levelled_as == second.levelled_as == Span(first.start, second.end)
    assert planned(candidates, word_editing.restore(edits, after.as_written, words)).clips() == before.clips()


def test_a_struck_sentence_leaves_a_pause_and_a_wholly_struck_cut_stays_in_the_script(bulletin, candidates):
    marked = plan(candidates, None, "soundbites")
    edits = word_editing.strike(NONE, marked, said(bulletin, "they never came."))
    edits = word_editing.strike(edits, marked, said(bulletin, bulletin.turns[6].text))
    after = plan(candidates, None, "soundbites", edits)
    assert [cut.turn.speaker for cut in after.cuts] == ["Cy", "Cy"] and 0.25 < after.cuts[0].gap <= 0.4
    assert [cut.turn.speaker for cut in after.as_written.cuts] == ["Cy", "Di"]


def test_added_words_use_the_time_that_strikes_freed_before_anything_gives_way(bulletin, candidates):
    before, quote = planned(candidates), "from door to door"
    crowded = planned(candidates, word_editing.add(NONE, before, said(bulletin, f"are moving {quote} along the high")))
    assert quote in heard(bulletin, crowded.cuts) and crowded.duration <= 30
    assert [each.title for each in crowded.chapters()] == [each.title for each in before.chapters()]
    edits = word_editing.keep_only(NONE, before, said(bulletin, "river broke"))
    after = planned(candidates, word_editing.add(edits, before, said(bulletin, quote)))
    assert heard(bulletin, after.cuts) == f"river broke {quote} " + " ".join(cut.text for cut in before.cuts[1:])


def test_words_can_be_added_from_a_dropped_turn_and_across_a_sting(bulletin, candidates):
    edits = editing.decide(NONE, bulletin.turns[3].id, bulletin.turns[3], state="dropped")
    after = planned(candidates, word_editing.add(edits, planned(candidates), said(bulletin, "tomorrow. The islands")))
    assert [cut.text for cut in after.cuts if cut.key == bulletin.turns[3].id] == ["tomorrow.", "The islands"]
    assert not any(cut.overlap(sting) for cut in after.cuts for sting in bulletin.music)


def test_edits_hold_when_turns_are_split_merged_or_recognised_again(bulletin, candidates):
    before = planned(candidates)
    edits = word_editing.strike(NONE, before, said(bulletin, "at dawn"))
    edits = word_editing.add(edits, before, said(bulletin, "from door to door"))
    _, anchor, reporter, *rest = bulletin.turns
    late = tuple(Word(word.start + 0.04, word.end + 0.02, word.text.upper()) for word in anchor.words)
    merged = replace(
        anchor, end=reporter.end, text=f"{anchor.text} {reporter.text}", words=anchor.words + reporter.words
    )
    for turns in (
        [*split_turn(anchor, anchor.words[6].start), *split_turn(reporter, reporter.words[16].start)],
        [replace(anchor, id="new", text=anchor.text.upper(), words=late), reporter],
        [merged],
    ):
        suggestions = (*[SUGGESTIONS[1]] * len(turns), *SUGGESTIONS[3:])
        after = planned(CandidateTurns([Analysis(bulletin.with_turns((*turns, *rest)), suggestions)]), edits, 12)
        assert heard(bulletin, after.cuts).lower() == text(after).lower()
        assert text(after).lower().startswith("the river broke its banks and flooded the old town.")
        assert "homes. from door to door" in text(after).lower()


def test_words_with_no_times_are_cut_in_the_pause_after_a_comma(bulletin):
    untimed = bulletin.with_turns(replace(turn, words=()) for turn in bulletin.turns)
    for phrase in ("Radio Nine,", "Aldermere.", "The school has become a shelter for the night."):
        assert heard(bulletin, [Span(each.start, each.end) for each in clips_of(said(untimed, phrase))]) == phrase


def test_an_interruption_is_added_as_its_own_speakers_and_heard_once(bulletin):
    long = bulletin.turns[2]
    aside = Turn(long.words[3].start, long.words[4].end, "Cy", "Quite so", Role.SOUNDBITE, "Flood", id="aside")
    broadcast = bulletin.with_turns((long, aside))
    edits = word_editing.add(NONE, None, said(broadcast, "Quite so"))
    assert text(plan(CandidateTurns([Analysis(broadcast)]), None, "marked", edits)) == "Quite so"


def test_the_keys_for_cuts_work_on_one_whose_words_were_edited(bulletin, candidates):
    edits = word_editing.add(NONE, None, said(bulletin, "from door to door"))

    def cuts(edits):
        return plan(candidates, None, "marked", edits)

    edits = editing.trim(edits, cuts(edits), 0, editing.stepped(cuts(edits), 0, end=1))
    assert text(cuts(edits)) == "from door to door along the high street."
    edits = word_editing.keep_only(edits, cuts(edits), said(bulletin, "the high"))
    written = cuts(edits).as_written
    assert text(cuts(editing.trim(edits, written, 0, editing.stepped(written, 0, end=1)))) == "the high street."
    assert not cuts(editing.drop(edits, written, 0)).as_written.cuts
    assert editing.trim(edits, written, 0, None) == NONE


def test_every_export_has_what_is_heard(bulletin, candidates, tmp_path):
    edits = word_editing.strike(NONE, plan(candidates, None, "soundbites"), said(bulletin, "three times"))
    summary = plan(candidates, None, "soundbites", edits)
    names = {"s.wav": "summary", "s.txt": "summary", "s.vtt": "summary", "s.html": "summary", "c.json": "cues"}
    files = save(summary, [Export(tmp_path / name, kind) for name, kind in (names | {"clips": "clips"}).items()])
    sentence = "We asked them to talk and they never came."
    assert Recording(files[0]).duration == pytest.approx(summary.duration, abs=0.001)
    assert all(sentence in path.read_text(encoding="utf-8") for path in files[1:4])
    [captions], [cues] = read_broadcasts(files[2]), read_broadcasts(files[4])
    assert captions.duration == pytest.approx(summary.duration, abs=0.002)
    assert heard(bulletin, cues.turns) == " ".join(turn.text for turn in cues.turns) == text(summary)
    assert len(files[5:]) == 2 and Recording(files[5]).duration == pytest.approx(summary.starts[2] - 0.4, abs=0.001)


@given(st.lists(st.tuples(*[st.integers(0, 40)] * 4), max_size=6), st.booleans())
def test_after_any_edits_the_script_is_what_is_heard(bulletin, candidates, steps, with_sound):
    candidates = candidates if with_sound else candidates_of(replace(bulletin, audio=None))
    edits = NONE
    for action, row, first, count in steps:
        row %= len(bulletin.turns)
        whole = candidates.sentences_of(row)
        words = whole.words[first % len(whole.words) :][: 1 + count % 6]
        change = (word_editing.strike, word_editing.restore, word_editing.keep_only, word_editing.add)[action % 4]
        excerpt = excerpt_from(bulletin, bulletin.turns[row], whole, words)
        edits = change(edits, planned(candidates, edits).as_written, [excerpt])
        playing = [any(cut.contains(middle(word)) for cut in planned(candidates, edits).cuts) for word in words[:1]]
        assert playing == {0: [False], 3: [True]}.get(action % 4, playing)
    summary = planned(candidates, edits)
    shown = [
        word.text for cut in summary.as_written.cuts for word in cut.words if not word_editing.is_struck(cut, word)
    ]
    assert heard(bulletin, summary.cuts) == text(summary) == " ".join(shown)
    assert summary.duration <= 30 or all(cut.pinned or cut.introduction for cut in summary.cuts)
    assert msgspec.json.decode(msgspec.json.encode(edits), type=SummaryEdits) == edits
