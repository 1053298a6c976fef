"""Storing and resuming, with a stand-in for the speech models, which have tests of their own."""

import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Turn, Word, with_ids
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from newsdesk.project.project import Project
from newsdesk.speech.settings import SpeechSettings
from newsdesk.workflows.analysis import stored
from newsdesk.workflows.analysis.stored import analyze_stored, lacking_analysis
from tests.building import bulletin, write_tones

SPEECH = SpeechSettings()


class Listener:
    def __init__(self):
        self.turns, self.heard = [Turn(0, 4, "S1"), Turn(4, 8, "S2"), Turn(8, 12, "S1")], []

    def __call__(self, broadcast, speech, *, partial, **_):
        if not broadcast.turns:
            partial(broadcast := broadcast.with_turns(with_ids(self.turns)))
        for row, turn in enumerate(broadcast.turns):
            if turn.recognised is None:
                self.heard.append(turn.start)
                words = (Word(turn.start, turn.end, "heard"),)
                turn = replace(turn, recognised=words, **({} if turn.text else {"text": "heard", "words": words}))
                partial(broadcast := broadcast.with_turns((*broadcast.turns[:row], turn, *broadcast.turns[row + 1 :])))
        return broadcast


@pytest.fixture
def listener(monkeypatch):
    monkeypatch.setattr(stored, "recognise", listener := Listener())
    return listener


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    project.add(Broadcast("bare", audio=write_tones(tmp_path / "bare.wav")))
    return project


def test_a_stopped_analysis_resumes_where_it_was(project, listener):
    def stop_after_one_turn(_):
        if listener.heard:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        analyze_stored(project, "bare", SPEECH, partial=stop_after_one_turn)
    assert [turn.text for turn in project.base("bare").turns] == ["heard", "", ""]
    assert lacking_analysis(project, ["bare"], SPEECH) == ["bare"]
    analyze_stored(project, "bare", SPEECH)
    assert (listener.heard, lacking_analysis(project, ["bare"], SPEECH)) == ([0, 4, 8], [])


def test_a_resumed_analysis_drops_stray_turns_too(project, listener):
    said = (Word(0, 2, "Good"), Word(2, 4, "day."))
    turns = with_ids([Turn(0, 4, "S1", "Good day.", words=said, recognised=said), Turn(4, 4.3, "S2", recognised=())])
    project.update_found("bare", lambda found: replace(found, turns=turns, extras={"analysis": "started"}))
    analyze_stored(project, "bare", SPEECH)
    assert [turn.text for turn in project.base("bare").turns] == ["Good day."]


def test_analyzing_again_keeps_marks_names_and_corrections(project, listener):
    analyze_stored(project, "bare", SPEECH)
    editor = AnnotationEditor(project, "bare", "ann")
    editor.apply(Labeller(editor).choose(0, Kind.SUMMARY))
    editor.apply(turn_edits.rename_speaker(editor, "S1", "Ada"))
    editor.apply(turn_edits.set_words(editor, 1, "corrected"))
    listener.turns = [Turn(0.2, 3.9, "S2"), Turn(4.1, 8.2, "S1"), Turn(8.2, 12, "S2")]
    analyze_stored(project, "bare", SPEECH, again=True)
    assert [(t.start, t.speaker, t.text, t.summary) for t in project.labelled("bare", "ann").turns] == [
        (0.2, "Ada", "heard", True), (4, "S2", "corrected", None), (8.2, "Ada", "heard", None),
    ]  # fmt: skip


def test_a_reference_transcript_stays_beside_what_is_heard(project, listener):
    project.add(bulletin(audio=project.base("bare").audio))
    analyze_stored(project, "monday", SPEECH, again=True)
    turns = project.base("monday").turns
    assert [turn.text for turn in turns] == [turn.text for turn in bulletin().turns]
    assert {turn.recognised[0].text for turn in turns} == {"heard"}


def test_a_recording_with_no_speech_is_not_analyzed_over_and_over(project, listener):
    listener.turns = []
    analyze_stored(project, "bare", SPEECH)
    assert lacking_analysis(project, ["bare"], SPEECH) == []
