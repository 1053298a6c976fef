import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Turn, with_ids
from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.length import Length
from newsdesk.core.suggestion import Suggestion
from newsdesk.summary import editing
from newsdesk.summary.select.airing import airing_order, of_unknown_order
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import plan
from newsdesk.summary.summary import Analysis
from newsdesk.workflows.analysis.route import analysis_of
from newsdesk.workflows.learning.loading import load_model
from tests.summary.scored import TELLS, programme

MONDAY = (
    "The river flooded Aldermere today, and rescuers moved families from their homes by boat.",
    "Ferry crews voted to strike over night sailings to the Skerrow Islands.",
    "Divers found porcelain in an ancient shipwreck off the cape.",
)
TUESDAY = (
    "Parliament passed the budget by a single vote after a long debate.",
    "Families began returning to their homes in Aldermere as the flooded river fell.",
    "No ferry reached the Skerrow Islands, as the crews began their strike.",
)


def source(name, date, texts, topics=None):
    turns = [Turn(10 * n, 10 * n + 9, "Ada", text, topic=topics[n] if topics else None) for n, text in enumerate(texts)]
    suggestions = [Suggestion(0.8, topic=f"Story {n + 1}") for n in range(len(texts))]
    return Analysis(Broadcast(name, with_ids(turns), date=date), suggestions)


def digest(*sources, edits=None):
    return plan(CandidateTurns(sources), Length(100, "seconds"), "model", edits or SummaryEdits())


def test_each_story_is_told_once_by_its_latest_broadcast():
    summary = digest(source("tue", "2026-03-03", TUESDAY), source("mon", "2026-03-02", MONDAY))
    assert [cut.text for cut in summary.cuts] == [MONDAY[2], *TUESDAY]
    assert all(Kind.TOPIC in cut.turn.predicted for cut in summary.cuts)


def test_without_words_only_a_persons_topics_join_stories():
    silent = ["", ""]
    assert len(digest(source("a", None, silent), source("b", None, silent)).cuts) == 4
    summary = digest(source("a", None, silent, ["Flood", "Wreck"]), source("b", None, silent, ["flood", "Budget"]))
    assert [chapter.title for chapter in summary.chapters()] == ["Wreck", "flood", "Budget"]


def test_dropping_a_telling_brings_in_the_other():
    sources = source("mon", "2026-03-02", MONDAY), source("tue", "2026-03-03", TUESDAY)
    edits = editing.drop(SummaryEdits(), digest(*sources), 2)
    texts = [cut.text for cut in digest(*sources, edits=edits).cuts]
    assert MONDAY[0] in texts and TUESDAY[1] not in texts and MONDAY[1] not in texts


def test_two_stories_of_one_broadcast_are_both_kept_however_alike():
    fires = (
        "A wildfire spread through dry forest above Aldermere, where firefighters evacuated a school.",
        "Helicopters dropped water on a second wildfire, which threatens vineyards beside Lake Orrin.",
    )
    earlier = source("mon", "2026-03-02", (" ".join(fires), *MONDAY[1:]))
    summary = digest(earlier, source("tue", "2026-03-03", (*fires, TUESDAY[0])))
    assert [cut.text for cut in summary.cuts if "wildfire" in cut.text] == list(fires)


def test_a_few_shared_words_do_not_make_one_story():
    texts = (
        "Police arrested a banker for fraud after investors lost their savings in a property scheme.",
        "Police arrested a farmer for poisoning eagles that nested on cliffs above his land.",
    )
    summary = digest(source("mon", None, (texts[0], *MONDAY)), source("tue", None, (texts[1], TUESDAY[0])))
    assert set(texts) <= {cut.text for cut in summary.cuts}


@pytest.mark.parametrize(
    ("given", "order", "unknown"),
    [
        ({"a": "2026-03-02T18:00", "b": "2026-03-02 06:00", "c": "2026-03-01"}, "c b a", ""),
        ({"a": "2026-03-02T23:00-05:00", "b": "2026-03-03T01:00+01:00"}, "b a", ""),
        ({"a-2026030218": None, "b-2026030200": None, "c 1 March 2026": None}, "c b a", ""),
        ({"a 6pm": "2026-03-02", "b_2026-03-02_09-30-00": None, "c 1300": "2026-03-02"}, "b c a", ""),
        ({"a 18.00": None, "b 0600": None}, "b a", ""),
        ({"a 02.03.2026": "2026-03-02", "b 1987": "2026-03-02", "c": "2026-03-01"}, "c a b", "a b"),
        ({"a": "2026-03-03", "b": None, "c": "2026-03-02", "d": "spring"}, "c b a d", "b d"),
    ],
)
def test_broadcasts_are_ordered_by_when_they_went_out(given, order, unknown):
    broadcasts = [Broadcast(name, date=date) for name, date in given.items()]
    assert [broadcasts[index].id[0] for index in airing_order(broadcasts)] == order.split()
    assert [name[0] for name in of_unknown_order(broadcasts)] == unknown.split()


def bulletin(name, *stories):
    return programme([("Ada", "anchor", story, (text, 6, scores)) for story, text, scores in stories], name)


def test_the_main_story_leads_in_its_latest_state_unless_that_only_mentions_it():
    morning = bulletin("0600", ("Flood", MONDAY[0], TELLS), ("Strike", MONDAY[1], TELLS), ("Wreck", MONDAY[2], TELLS))
    evening = bulletin("1800", ("Strike", TUESDAY[2], {"tells": 0.1}), ("Flood", TUESDAY[1], {"tells": 0.5}))
    summary = digest(evening, morning)
    assert [cut.text for cut in summary.cuts] == [TUESDAY[1], *MONDAY[1:]]
    moved = digest(evening, morning, edits=editing.move_to(SummaryEdits(), summary, 2, 0))
    assert [cut.text for cut in moved.cuts] == [MONDAY[2], TUESDAY[1], MONDAY[1]]


def test_a_broadcast_without_a_cut_is_named_with_the_reason():
    stories = ("Flood", MONDAY[0], TELLS), ("Wreck", MONDAY[2], TELLS), ("Flood", TUESDAY[1], TELLS)
    summary = plan(CandidateTurns(list(map(bulletin, "abc", stories))), Length(7, "seconds"))
    assert summary.omissions == (
        "The digest takes nothing from a, whose stories, where they fit, are heard from others; "
        "nor from b, none of whose stories fit"
    )


def test_a_story_that_runs_through_hundreds_of_broadcasts_is_one():
    days = [source(f"day {day}", None, (MONDAY, TUESDAY)[day % 2]) for day in range(200)]
    assert sorted(map(len, CandidateTurns(days).shared_stories)) == [100, 100, 200, 200]


def test_meaning_joins_one_event_in_two_languages():
    texts = {
        "en": (
            "A powerful earthquake has destroyed hundreds of houses in Orrin, and rescuers are digging for survivors.",
            "The central bank has raised interest rates again to slow the rise in prices.",
        ),
        "de": (
            "Die Fußballer haben das Endspiel nach Verlängerung mit zwei zu eins gewonnen.",
            "Ein schweres Beben hat in Orrin Hunderte Häuser zerstört, und Helfer graben nach Überlebenden.",
        ),
    }
    broadcasts = [replace(source(code, None, own).broadcast, language=code) for code, own in texts.items()]
    analyses = [analysis_of(each, load_model(), keep_turns=True) for each in broadcasts]
    told = [
        replace(each, suggestions=[replace(s, topic=str(n), story_id=str(n)) for n, s in enumerate(each.suggestions)])
        for each in analyses
    ]
    groups = [[each.turns[0] for each in group] for group in CandidateTurns(told).shared_stories]
    assert groups == [[0, 3], [1], [2]]
    unread = [replace(each, suggestions=[replace(s, sentences=()) for s in each.suggestions]) for each in told]
    assert len(CandidateTurns(unread).shared_stories) == 4
