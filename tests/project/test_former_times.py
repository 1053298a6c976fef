"""Labels that an earlier release stored stay on the sound that they marked, although times are now counted otherwise.

In tests/stored/format-2, each turn is a tone, and its text gives the pitch.
"""

import json
import shutil

import pytest

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Kind
from newsdesk.core.span import Span
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from newsdesk.project.editing.turn_edits import add_turn
from newsdesk.project.project import Project
from newsdesk.project.team.merging import merge
from newsdesk.speech.settings import DEFAULT_SPEECH
from newsdesk.workflows.analysis.stored import lacking_analysis
from newsdesk.workflows.importing.batch import import_files
from newsdesk.workflows.importing.inputs import load_input
from newsdesk.workflows.importing.relink import relink
from tests.audio.sounds import pitch_of
from tests.building import bulletin

# The sound starts 3 s after the picture, less the encoder's delay.
LATE = 2.936


@pytest.fixture
def stored(pytestconfig, tmp_path):
    return shutil.copytree(pytestconfig.rootpath / "tests/stored/format-2", tmp_path / "project")


@pytest.fixture
def late(stored):
    """The project with only the video whose sound starts late."""
    for path in [*stored.glob("broadcasts/*"), *stored.glob("annotators/*/*")]:
        if path.stem != "late":
            path.unlink()


def assert_on_their_sound(broadcast, sound=None):
    recording = Recording(sound or broadcast.sound)
    assert broadcast.turns
    for turn in broadcast.turns:
        for word in (word for word in turn.words if word.text.isdigit()):
            heard = recording.read(word.start + 0.2, word.end)
            assert pitch_of(heard, recording.rate) == pytest.approx(int(word.text), abs=5)
        assert turn.role and turn.topic and turn.summary is not None


def as_format_1(folder):
    for path in folder.glob("broadcasts/*.json"):
        content = json.loads(path.read_bytes())
        content.pop("audio_fingerprint", None)
        path.write_text(json.dumps(content))
    (folder / "project.json").write_text('{"format": 1}')


def annotators_files(folder):
    return {path: path.read_bytes() for path in folder.glob("annotators/*/*.json")}


@pytest.mark.parametrize("format", [1, 2])
def test_labels_stay_on_their_sound_and_only_move_once(stored, format):
    if format == 1:
        as_format_1(stored)
    before = annotators_files(stored)
    for project in (Project.open(stored, read_only=True), Project.open(stored), Project.open(stored)):
        for name in ("late", "jump", "rates", "chained", "second"):
            assert_on_their_sound(project.labelled(name, "ann"))
        assert project.labelled("late").turns[0].start == LATE
        assert project.labelled("monday").turns == bulletin(labelled=True).turns
    assert project.settings.format == 3 and annotators_files(stored) == before
    # Only half of the chain used to be heard.
    assert lacking_analysis(project, project.broadcast_ids(), DEFAULT_SPEECH) == ["chained"]


def test_format_2_keeps_every_kind_of_work_and_takes_more(stored):
    project = Project.open(stored)
    editor = AnnotationEditor(project, "late", "ann")
    ends = [round(turn.end - LATE, 3) for turn in editor.turns]
    assert (ends, editor.turns[0].speaker) == ([0.85, 1.7, 3.7, 5.7, 7.7, 9.7, 11.5], "Ada")
    assert all(mark.fits(editor.turns[editor.rows[mark.turn]]) for mark in editor.marks.values() if mark.end < 14)
    assert not editor.strays and editor.broadcast.music == (Span(4.636, 4.936),)
    assert {row: note.text for row, note in editor.notes.items()} == {3: "unclear"}
    assert editor.verdicts["t2000", Kind.ROLE].note == "a note"
    assert editor.summary_edits.cuts[0].trim == Span(5.436, 6.436)
    assert [cut.span.start for cut in editor.summary_edits.digests["late + monday"].cuts] == [6.936, 0]
    assert project.labelled("late", "bo").turns[1].role == "reporter"
    assert project.labelled("tuesday").turns == bulletin(labelled=True).turns

    lines = editor.file.path.read_text().splitlines()
    editor.apply(add_turn(editor, Span(0.5, 2), "Nobody"))
    editor.apply(Labeller(editor).choose(0, Kind.SUMMARY))
    assert Project.open(stored).entries("late", "ann") == editor.entries
    kept = [json.loads(line.rstrip(",")) for line in editor.file.path.read_text().splitlines()[1:-1]]
    assert all(json.loads(line.rstrip(",")) in kept for line in lines[1:-1])


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize("way", ["put back", "relinked", "imported"])
def test_labels_move_when_a_recording_that_was_missing_turns_up(stored, late, tmp_path, format, way):
    if format == 1:
        as_format_1(stored)
    away = (stored / "recordings/late.mkv").rename(tmp_path / "late.mkv")
    editor = AnnotationEditor(project := Project.open(stored), "late", "ann")
    editor.apply(Labeller(editor).choose(6, Kind.SUMMARY))
    project.update_found("late", lambda unchanged: unchanged)
    if way == "put back":
        shutil.copy(away, stored / "recordings")
    elif way == "relinked":
        relink(stored, "late", away)
    else:
        import_files(stored, away)
    editor.reload()
    for broadcast in (editor.broadcast, Project.open(stored).labelled("late", "ann")):
        assert_on_their_sound(broadcast)
        assert [turn.summary for turn in broadcast.turns] == [False, False, True, False, False, True, True]


@pytest.mark.parametrize("has_recordings", ["ours", "theirs", "neither now"])
def test_an_old_copy_merges_onto_the_same_sound(stored, late, tmp_path, has_recordings):
    copy = shutil.copytree(stored, tmp_path / "copy")
    sound = shutil.copy(stored / "recordings/late.mkv", tmp_path)
    shutil.rmtree(stored / "annotators/ann")
    shutil.rmtree((stored if has_recordings == "theirs" else copy) / "recordings")
    project = Project.open(stored)
    if has_recordings == "neither now":
        shutil.rmtree(stored / "recordings")
    merged = merge(project, copy)
    assert (merged.broadcasts, merged.notes) == ([], [])
    editor = AnnotationEditor(Project.open(stored), "late", "ann")
    assert_on_their_sound(editor.broadcast, sound)
    assert len(editor.turns) == 7 and not editor.strays


def test_a_removed_broadcast_comes_back_on_its_sound(stored, late):
    merge(project := Project.open(stored), project.remove("late"))
    assert_on_their_sound(project.labelled("late", "ann"))
    assert project.labelled("late").turns[0].start == LATE


def test_a_file_that_an_earlier_release_wrote_is_moved_too_even_if_the_recording_has_new_tags(stored):
    with (stored / "recordings/late.mkv").open("ab") as file:
        file.write(bytes(10))
    (broadcast,) = load_input(stored / "broadcasts/late.json")
    assert broadcast.audio and broadcast.turns[1].start == 2 + LATE
