import csv

import pytest
import soundfile

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.project import Project
from newsdesk.project.query import Query
from newsdesk.project.search import SearchIndex
from newsdesk.storage.cache import cache_folder
from newsdesk.workflows.search import save_clips, save_table, search
from tests.building import bulletin, write_tones


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    project.add(bulletin(labelled=True, audio=write_tones(tmp_path / "monday.wav")), "ann")
    turns = (Turn(0, 5, "播音", "长江水位今天上涨。"), Turn(5, 9, "=cmd()", "Le café du fleuve"))
    project.add(Broadcast("other", turns), "ann")
    return project


def starts(project, *words, **filters):
    return [(hit.broadcast, hit.start) for hit in search(project, *words, annotator="ann", **filters)]


def test_every_soundbite_by_one_person_on_one_topic(project):
    assert starts(project, speaker="guest 2", role="soundbite", topic="Budget") == [("monday", 12)]
    assert starts(project, speaker="Guest") == []
    assert starts(project, "soundbite harvest") == [("monday", 20)]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("水位", [("other", 0)]), ("位水", []), ("CAFE", [("other", 5)]), ("minist vote", [("monday", 8)]),
        ('"lower town"', [("monday", 0)]), ('"town lower"', []), ('"minist"', []), ("wheat* (", [("monday", 16)]),
        ('NEAR("', []), ("-", []),
    ],
)  # fmt: skip
def test_what_is_typed_is_only_ever_text_to_find(project, typed, found):
    assert starts(project, typed) == found


def test_any_variable_the_date_and_the_outlet_filter(project):
    codes = [{"section": "war", "age": 0}, {"section": "sport", "age": 41.5}, {"age": 100}]
    turns = tuple(Turn(start, start + 1, "Cy", "Hello", codes=each) for start, each in enumerate(codes))
    project.add(Broadcast("coded", turns, date="2026-03-22", outlet="BBC"), "ann")

    def found(**filters):
        return [start for _, start in starts(project, "hello", **filters)]

    assert (found(codes={"Section": "WAR"}), found(codes={"section": None})) == ([0], [2])
    assert [found(codes={"age": age}) for age in (0, ">0", "41,5..", "..99", "x")] == [[0], [1, 2], [1, 2], [0, 1], []]
    dates = "2026-03", "22.03.2026", "2026-03-01..2026-03", "2026-03-23..", "2025"
    assert [len(found(date=date)) for date in dates] == [3, 3, 3, 0, 0]
    assert (found(outlet="bbc", codes={"age": 100}), found(outlet="CNN")) == ([2], [])


@pytest.mark.parametrize(
    ("typed", "text", "marked"),
    [
        ("riv TOWN", "The driver saw the River in town.", ["Riv", "town"]),
        ('"lower town"', "The lower, town and the lower township", ["lower, town"]),
        ("cafe", "Le Café, le cafe\u0301.", ["Café", "cafe\u0301"]),
        ("水位", "长江水位今天上涨。", ["水位"]),
    ],
)
def test_what_is_highlighted_is_what_was_found(typed, text, marked):
    assert [text[each.start : each.stop] for each in Query(typed).matches(text)] == marked


def test_the_index_follows_edits_and_removals_and_mends_itself(project):
    assert starts(project, "zebra") == []
    editor = AnnotationEditor(project, "monday", "ann")
    editor.apply(turn_edits.set_words(editor, 1, "A zebra escaped"))
    project.remove("other")
    assert (starts(project, "zebra"), starts(project, "cafe")) == ([("monday", 2)], [])
    next(cache_folder().glob("search/*.sqlite")).write_bytes(b"rubbish" * 999)
    assert starts(project, "zebra") == [("monday", 2)]


def test_blind_search_hides_colleagues_labels(project):
    seeing, blind = SearchIndex(project, "bo"), SearchIndex(project, "bo", blind=True)
    assert (seeing.update()["topic"], blind.update()["topic"]) == (["Budget", "Flood", "Harvest"], [])


def test_hits_are_saved_as_clips_and_as_a_table(project, tmp_path):
    index = SearchIndex(project, "ann")
    index.update()
    assert save_clips(project, index, Query(labels={"role": "soundbite"}), tmp_path / "clips") == 3
    assert soundfile.info(tmp_path / "clips" / "002 Guest 2 monday 0.12.wav").duration == pytest.approx(2)
    save_table(project, index, Query("fleuve"), tmp_path / "hits.csv")
    [row] = csv.DictReader((tmp_path / "hits.csv").read_text("utf-8-sig").splitlines())
    assert (row["text"], row["speaker"]) == ("Le café du fleuve", "'=cmd()")
