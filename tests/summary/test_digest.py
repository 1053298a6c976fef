from newsdesk.core.broadcast import Broadcast, Kind, Turn, with_ids
from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.length import Length
from newsdesk.core.suggestion import Suggestion
from newsdesk.summary import editing
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import plan
from newsdesk.summary.summary import Analysis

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
