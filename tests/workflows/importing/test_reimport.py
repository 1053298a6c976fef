import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Role
from newsdesk.formats.registry import write_broadcast
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from newsdesk.project.project import Project
from newsdesk.project.team.adoption import adopt_turns
from newsdesk.project.team.merging import merge
from newsdesk.workflows.importing.batch import import_files
from tests.building import bulletin


@pytest.fixture
def project(tmp_path):
    return Project.open_or_create(tmp_path / "project")


def bring(project, broadcast, suffix="csv", **corrections):
    """Import the broadcast as a file in which some words have been replaced."""
    write_broadcast(broadcast, path := project.folder.parent / f"monday.{suffix}")
    for old, new in corrections.items():
        path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    report = import_files(project, path, annotator="ann")
    return str(*report.imported), report.notes


@pytest.mark.parametrize("suffix", ["csv", "srt", "TextGrid"])
@pytest.mark.parametrize("labelled", [False, True])
def test_corrections_are_taken_beside_the_windows_work_and_reported(project, suffix, labelled):
    bring(project, bulletin(labelled=labelled), suffix)
    editor = AnnotationEditor(project, "monday", "ann")
    editor.apply(Labeller(editor).label([1], Kind.SUMMARY, True))
    editor.apply(turn_edits.set_words(editor, 0, editor.turns[0].text.replace("lower", "old")))
    line, _ = bring(project, bulletin(labelled=labelled), suffix, river="Rhine", wheat="barley", Ada="Eve")
    assert line == "monday: updated; turns: 12; new labels: 0; changed: words of 2 turns, speakers of 3 turns"
    turns = project.labelled("monday").turns
    assert turns[0].text.startswith("The Rhine rose over its banks in the night and flooded the old town.")
    assert ("barley" in turns[8].text, turns[8].speaker, turns[1].summary) == (True, "Eve", True)
    line, _ = bring(project, bulletin(labelled=labelled), suffix, river="Rhine", wheat="barley", Ada="Eve")
    assert line == "monday: already in the project; turns: 12; new labels: 0"


def test_a_correction_that_contradicts_the_window_is_listed(project):
    bring(project, bulletin())
    editor = AnnotationEditor(project, "monday", "ann")
    editor.apply(turn_edits.set_words(editor, 4, editor.turns[4].text.replace("Ministers", "Senators")))
    _, notes = bring(project, bulletin(), Ministers="Members", debate="row")
    assert notes == ["monday at 0:08: the file's “Members” for “Ministers” was not taken"]
    assert project.labelled("monday").turns[4].text.startswith("Senators voted on the budget after a long row")


def test_the_first_file_again_undoes_nothing_that_the_team_adopted(project):
    bring(project, bulletin())
    editor = AnnotationEditor(project, "monday", "bo")
    editor.apply(turn_edits.set_words(editor, 2, "I never saw the like."))
    adopt_turns(project, "monday", "bo")
    assert bring(project, bulletin()) == ("monday: already in the project; turns: 12; new labels: 0", [])
    assert project.labelled("monday").turns[2].text == "I never saw the like."


def test_captions_correct_words_without_joining_the_turns_that_they_cannot_hold(project):
    one_voice = bulletin(labelled=True).with_turns(replace(t, speaker="Ada") for t in bulletin(labelled=True).turns)
    bring(project, one_voice)
    bring(project, one_voice, "srt", wheat="barley")
    expected = [replace(turn, text=turn.text.replace("wheat", "barley")) for turn in one_voice.turns]
    assert list(project.labelled("monday").turns) == expected


def test_a_file_of_half_the_turns_deletes_none_and_says_so(project):
    bring(project, bulletin())
    _, notes = bring(project, bulletin().with_turns(bulletin(labelled=True).turns[6:]))
    assert [turn.role for turn in project.labelled("monday").turns[5:7]] == [None, Role.SOUNDBITE]
    assert notes == ["monday at 0:00: the file lacks 6 turns, which the project keeps"]


def test_a_deleted_row_is_a_correction_and_a_selection_of_rows_is_not(project):
    turns = bulletin().turns
    bring(project, bulletin())
    assert bring(project, bulletin().with_turns(turns[::2]))[1] == [
        "monday at 0:02: the file lacks 6 turns, which the project keeps"
    ]
    assert bring(project, bulletin().with_turns(turns[:5] + turns[6:]))[0].endswith("changed: deleted 1 turn")
    assert project.labelled("monday").turns == turns[:5] + turns[6:]


def distinct(labelled=True):
    """The bulletin, with words that tell each turn from the rest."""
    turns = bulletin(labelled=labelled).turns
    return bulletin().with_turns(replace(turn, text=f"{turn.text} Number {row}.") for row, turn in enumerate(turns))


def shifted(broadcast, seconds):
    return broadcast.with_turns(
        replace(t, start=t.start + seconds, end=t.end + seconds, id="") for t in broadcast.turns
    )


def test_a_file_on_another_clock_moves_no_label_to_another_turn(project):
    bring(project, distinct())
    _, [note] = bring(project, shifted(distinct(labelled=False), 3), wheat="barley")
    assert note.startswith("monday at 0:00: the file has these words at 0:03; its times were not taken")
    expected = [replace(turn, text=turn.text.replace("wheat", "barley")) for turn in distinct().turns]
    assert list(project.labelled("monday").turns) == expected


def test_new_times_are_taken_where_nothing_is_labelled(project):
    bring(project, distinct(labelled=False))
    bring(project, shifted(distinct(labelled=False), 3))
    assert [turn.start for turn in project.labelled("monday").turns] == list(range(3, 27, 2))


def test_a_second_half_timed_from_zero_finds_its_place(project):
    bring(project, distinct(labelled=False))
    bring(project, shifted(distinct().with_turns(distinct().turns[6:]), -12))
    assert project.labelled("monday").turns == distinct(labelled=False).turns[:6] + distinct().turns[6:]


@pytest.mark.parametrize("in_both", [0, 2])
def test_two_files_of_half_the_turns_each_make_one_broadcast(project, in_both):
    for name, turns in (("ann", distinct().turns[: 6 + in_both]), ("bo", distinct().turns[6:])):
        write_broadcast(distinct().with_turns(turns), path := project.folder.parent / name / "monday.csv")
        import_files(project, path, annotator=name)
    assert (project.broadcast_ids(), project.labelled("monday").turns) == (["monday"], distinct().turns)


def test_a_file_that_an_export_beside_it_outranks_is_named(project, tmp_path):
    for suffix in ("csv", "json"):
        write_broadcast(bulletin(), tmp_path / "corpus" / f"monday.{suffix}")
    assert import_files(project, tmp_path / "corpus").notes == [
        "left out monday.csv: monday.json has the same stem, and holds more"
    ]


@pytest.mark.parametrize("together", [True, False])
def test_two_people_correct_their_own_halves_of_a_file_that_was_never_imported(project, tmp_path, together):
    unnamed = [replace(t, speaker="S1") if t.speaker == "Ada" else t for t in distinct().turns]
    halves = {
        "ann": [replace(t, text=t.text.replace("river", "Rhine")) for t in distinct().turns[:6]]
        + list(distinct(labelled=False).turns[6:]),
        "bo": [t.unlabelled() for t in unnamed[:6]]
        + [replace(t, text=t.text.replace("wheat", "barley")) for t in unnamed[6:]],
    }
    other = project if together else tmp_path / "other"
    for name, place in (("ann", project), ("bo", other)):
        write_broadcast(bulletin().with_turns(halves[name]), tmp_path / name / "monday.csv")
        notes = import_files(place, tmp_path / name, annotator=name).notes
    notes = notes if together else merge(project, other).notes
    assert "monday at 0:00: the file differs from a colleague's" in notes[-1]
    turns = project.labelled("monday").turns
    assert ("Rhine" in turns[0].text, "barley" in turns[8].text, turns[8].speaker) == (True, True, "Ada")
