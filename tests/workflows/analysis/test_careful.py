"""The careful pass, with a stand-in for Whisper that writes in capitals."""

import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Kind
from newsdesk.core.span import Span
from newsdesk.formats.registry import read_broadcasts, write_broadcast
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from newsdesk.project.project import Project
from newsdesk.project.store.entries import Declined, keyed, now
from newsdesk.project.team.adoption import adopt_turns
from newsdesk.speech.settings import SpeechSettings
from newsdesk.workflows.analysis import careful
from newsdesk.workflows.analysis.analyze import AnalysisOptions, analyze
from newsdesk.workflows.analysis.careful import refine_stored
from newsdesk.workflows.analysis.known_names import known_names
from newsdesk.workflows.analysis.summarize import summarize
from tests.building import find_again
from tests.speech.shouting import quick_bulletin, shout

SPEECH = SpeechSettings()


@pytest.fixture(autouse=True)
def shouting(monkeypatch):
    return shout(monkeypatch)


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    project.add(quick_bulletin(tmp_path), "ann")
    return project


def improved(turns):
    return [row for row, turn in enumerate(turns) if turn.text.isupper()]


def test_rounds_start_with_what_is_asked_for_and_end(project, monkeypatch):
    monkeypatch.setattr(careful, "_ROUND_SECONDS", 6)
    assert refine_stored(project, "monday", SPEECH, [Span(21, 21.5), Span(10.5, 11)])
    assert improved(project.found("monday").turns) == [0, 5, 10]
    assert [refine_stored(project, "monday", SPEECH, []) for _ in range(4)] == [True, True, False, False]
    assert not any(turn.provisional for turn in project.found("monday").turns)


def test_corrections_and_marks_stay_and_other_edits_take_the_careful_words(project):
    editor = AnnotationEditor(project, "monday", "ann")
    editor.apply(Labeller(editor).choose(11, Kind.SUMMARY))
    editor.apply(turn_edits.merge_with_next(editor, 8))
    editor.apply(turn_edits.move_edge(editor, 6, 13.4, is_start=False))
    editor.apply(turn_edits.reassign(editor, 3, "Bo"))
    editor.apply(turn_edits.set_words(editor, 2, "Well, I never saw Aldermere like it."))
    editor.apply(turn_edits.split(editor, 0, 1.0))
    before = project.labelled("monday", "ann").turns
    refine_stored(project, "monday", SPEECH, [])
    for after in (project.labelled("monday", "ann").turns, project.labelled("monday").turns):
        assert [(t.id, t.start, t.end, t.speaker, t.summary) for t in after] == [
            (t.id, t.start, t.end, t.speaker, t.summary) for t in before
        ]
        assert [t.text for t in after] == [t.text if "Aldermere" in t.text else t.text.upper() for t in before]
    assert not project.consensus("monday").conflicts


def test_turns_that_change_during_a_round_are_left_alone(project):
    found = project.found("monday")
    recut = found.with_turns([replace(found.turns[0], end=1.5), *found.turns[1:]])
    refine_stored(project, "monday", SPEECH, [], progress=lambda *_: find_again(project, recut))
    assert improved(project.found("monday").turns) == list(range(1, 12))


def test_people_and_corrections_become_known_names(project):
    editor = AnnotationEditor(project, "monday", "ann")
    editor.apply(turn_edits.set_words(editor, 2, "well I never saw Aldermere like it!"))
    editor.apply(turn_edits.rename_speaker(editor, "Guest 1", "WALTER_BRIGG (MP)"))
    assert known_names(project) == {"anything": "Aldermere"} | {n: n for n in ("Aldermere", "Ada", "Walter Brigg")}


def test_analyze_improves_every_turn_unless_a_size_is_chosen(tmp_path):
    write_broadcast(quick_bulletin(tmp_path), path := tmp_path / "monday.json")
    assert all(turn.text.isupper() for turn in analyze(path)[0].turns)
    assert not improved(analyze(path, AnalysisOptions(speech=SpeechSettings(recogniser="base")))[0].turns)


def test_summarize_hears_only_its_cuts_again(tmp_path, shouting):
    write_broadcast(quick_bulletin(tmp_path), path := tmp_path / "monday.json")
    quick, summary = (summarize(path, length="6s", speech=SpeechSettings(recogniser=size)) for size in ("base", ""))
    assert [(cut.start, cut.end, cut.text) for cut in summary.cuts] == [
        (cut.start, cut.end, cut.text.upper()) for cut in quick.cuts
    ]
    assert 0 < sum(turn.duration for turn in shouting) < 7


@pytest.mark.parametrize("busier", ["ann", "bo"])
def test_careful_words_in_one_persons_turn_do_not_contradict_anothers_correction(project, busier):
    editors = {name: AnnotationEditor(project, "monday", name) for name in ("ann", "bo")}
    corrected = "Well, I never saw Aldermere like it."
    editors["ann"].apply(turn_edits.set_words(editors["ann"], 2, corrected))
    editors["bo"].apply(turn_edits.reassign(editors["bo"], 2, "Cy"))
    project.store_entries("monday", busier, keyed(*(Declined(f"S{number}", now()) for number in range(99))))
    refine_stored(project, "monday", SPEECH, [])
    team = project.consensus("monday")
    assert (team.broadcast.turns[2].speaker, team.broadcast.turns[2].text, team.conflicts) == ("Cy", corrected, [])


def test_going_back_to_what_was_heard_corrects_the_teams_words(project):
    heard, ann = project.found("monday").turns[2].text, AnnotationEditor(project, "monday", "ann")
    ann.apply(turn_edits.set_words(ann, 2, heard.replace("anything", "Aldermere")))
    adopt_turns(project, "monday", "ann")
    bo = AnnotationEditor(project, "monday", "bo")
    bo.apply(turn_edits.set_words(bo, 2, heard))
    assert project.labelled("monday").turns[2].text == heard


def test_quick_words_that_come_back_in_a_file_are_no_corrections(project, tmp_path):
    write_broadcast(project.labelled("monday", "ann"), path := tmp_path / "exported.json")
    refine_stored(project, "monday", SPEECH, [])
    assert not project.add(read_broadcasts(path)[0], "ann").changes
    assert improved(project.labelled("monday", "ann").turns) == list(range(12))


def test_a_broadcast_that_was_removed_while_it_waited_has_nothing_left(project):
    project.remove("monday")
    assert not refine_stored(project, "monday", SPEECH, []) and not project.broadcast_ids()
