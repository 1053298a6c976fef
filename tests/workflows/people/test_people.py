import json
import shutil

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace

from newsdesk import FileError, NewsdeskError, Project, Role, Suggestion, export, people, rename_person, write_broadcast
from newsdesk.cli.main import main
from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.project_edits import edit_broadcasts, reverting
from newsdesk.project.team.merging import merge
from newsdesk.speech.diarize.voice_models import VoiceModel
from newsdesk.speech.settings import DEFAULT_SPEECH
from newsdesk.storage.cache import cache_folder
from newsdesk.summary.summary import Analysis
from newsdesk.workflows.analysis.analyze import AnalysisOptions, analyze
from newsdesk.workflows.people.appearances import people_names
from newsdesk.workflows.people.identities import Identities, UsualRole
from newsdesk.workflows.people.people import People
from newsdesk.workflows.people.renaming import declining, naming
from tests.building import bulletin
from tests.workflows.people.week import LENA, MIRIAM, OWEN, SPEECH, episode, thursday, week


@pytest.fixture
def project(tmp_path):
    return week(tmp_path / "project")


def rename(project, day, old, new, annotator="ann"):
    editor = AnnotationEditor(project, day, annotator)
    editor.apply(turn_edits.rename_speaker(editor, old, new))


def suggested(project, day, annotator="ann"):
    known = People(project, SPEECH, annotator)
    assert not known.listen(day)
    return {speaker: name for speaker, name in known.identities(day).names.items() if name}


def places(appearances):
    return [(each.broadcast, each.speaker) for each in appearances]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_analyze_suggests_known_voices_with_their_usual_roles_and_no_name_for_a_stranger(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    monday = episode("monday", {MIRIAM: "S1", OWEN: OWEN})
    # No model would take the opening voice for a soundbite.
    project.add(monday.with_turns(replace(turn, role=turn.role or Role.SOUNDBITE) for turn in monday.turns), "ann")
    rename(project, "monday", "S1", "Typed Name")
    write_broadcast(thursday(), given := tmp_path / "thursday.json")
    options = f"--project {project.folder} --voice-model {SPEECH.voice_model} -o {tmp_path / 'out.json'}"
    assert not main(["analyze", str(given), *options.split()])
    turns = {turn["speaker"]: turn for turn in json.loads((tmp_path / "out.json").read_bytes())["turns"]}
    assert {who: turn.get("suggested_name") for who, turn in turns.items()} == {
        "S1": "Typed Name",
        "S2": OWEN,
        "S3": None,
    }
    assert (turns["S1"]["role"], turns["S2"]["role"]) == ("soundbite", "reporter")
    assert "role" in turns["S1"]["predicted"]


def test_voiceprints_are_made_once_stay_out_of_the_project_and_go_with_their_broadcast(project, tmp_path, monkeypatch):
    before, exported = contents(project.folder), [path.read_bytes() for path in export(project, tmp_path / "a")]
    listed = people(project, speech=SPEECH)
    assert contents(project.folder) == before
    assert [path.read_bytes() for path in export(project, tmp_path / "b")] == exported

    monkeypatch.setattr(VoiceModel, "embed", lambda *_: pytest.fail("listened again"))
    assert people(project, speech=SPEECH) == listed
    rename_person(project, MIRIAM, "Miriam Vale", annotator="ann")
    assert suggested(project, "thursday") == {"S1": "Miriam Vale", "S2": OWEN}

    assert len(contents(cache_folder() / "voiceprints")) == 3
    project.remove("monday")
    assert suggested(project, "thursday") == {}
    assert len(contents(cache_folder() / "voiceprints")) == 2


def test_a_recurring_voice_is_offered_once_and_a_decline_reaches_other_copies(project, tmp_path):
    voice, *named = people(project, speech=SPEECH)
    assert (voice.name, places(voice.appearances)) == ("", [("thursday", "S3"), ("wednesday", "S1")])
    assert {each.name: (each.role, places(each.suggested)) for each in named} == {
        MIRIAM: (Role.ANCHOR, [("thursday", "S1")]),
        OWEN: (Role.REPORTER, [("thursday", "S2")]),
    }
    shutil.copytree(project.folder, tmp_path / "copy")
    copy, owen = Project.open(tmp_path / "copy"), next(each for each in named if each.name == OWEN)
    edit_broadcasts(copy, "bo", declining(voice.appearances, naming=True))
    edit_broadcasts(copy, "bo", declining(owen.suggested))
    merge(project, copy)
    assert {each.name for each in people(project, speech=SPEECH)} == {MIRIAM, OWEN}
    # Once it has a name, the voice that was passed over is suggested like any other.
    rename(project, "wednesday", "S1", LENA)
    assert suggested(project, "thursday") == {"S1": MIRIAM, "S3": LENA}


def test_nothing_is_suggested_over_what_was_typed_and_a_colleagues_name_needs_no_voice(project):
    rename(project, "thursday", "S1", "Presenter")
    rename(project, "thursday", "S2", "O. Tarrant")
    rename(project, "thursday", "S3", "Bo's Guest", "bo")
    assert suggested(project, "thursday") == {"S3": "Bo's Guest"}
    assert suggested(project, "wednesday") == {"S1": "Bo's Guest"}
    doubles = {each.name: each.double for each in people(project, annotator="ann", speech=SPEECH) if each.double}
    assert doubles == {OWEN: "O. Tarrant", "O. Tarrant": OWEN}


def test_silence_and_recordings_that_are_missing_or_damaged_give_no_name(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    for number, (day, speaker) in enumerate({"a": "Ann Vale", "b": "S1", "c": "S1", "d": "S1"}.items()):
        soundfile.write(path := tmp_path / f"{day}.wav", np.zeros(8000 * (5 + number)), 8000)
        project.add(Broadcast(day, (Turn(0, 4, speaker), Turn(50, 60, "S2")), audio=path), "ann")
    (tmp_path / "c.wav").unlink()
    (tmp_path / "d.wav").write_bytes(b"no sound")
    assert [(each.name, each.suggested) for each in people(project, speech=SPEECH)] == [("Ann Vale", [])]


def test_a_damaged_cache_is_built_again(project):
    names = suggested(project, "thursday")
    for section in ("voiceprints", "people"):
        for path in contents(cache_folder() / section):
            path.write_bytes(b"damaged" * 99)
    assert suggested(project, "thursday") == names == {"S1": MIRIAM, "S2": OWEN}


@pytest.mark.parametrize(("section", "names"), [("voiceprints", {MIRIAM, OWEN}), ("people", set())])
def test_a_cache_that_cannot_be_written_does_not_cost_the_analysis(project, tmp_path, monkeypatch, section, names):
    (cache := tmp_path / "own cache").mkdir()
    (cache / section).touch()
    monkeypatch.setenv("NEWSDESK_CACHE", str(cache))
    write_broadcast(thursday(), given := tmp_path / "thursday.json")
    [result] = analyze(given, AnalysisOptions(project=project.folder, speech=SPEECH))
    assert {turn.extras.get("suggested_name") for turn in result.turns} - {None} == names


def test_no_model_is_downloaded_without_leave(project, monkeypatch):
    monkeypatch.setattr("newsdesk.runtime.downloads._download", lambda *_: pytest.fail("downloaded"))
    assert People(project, DEFAULT_SPEECH, "ann", may_download=False).listen("thursday", 0) == 5


@pytest.fixture
def transcripts(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    for day, anchor in {"monday": "ADA VALE", "tuesday": "Ada Vale", "friday": "Ada_Vail"}.items():
        turns = bulletin(labelled=True).turns
        turns = [replace(turn, speaker=anchor) if turn.speaker == "Ada" else turn for turn in turns]
        project.add(bulletin(day).with_turns(turns), "ann")
    return project


def test_spellings_are_one_person_and_placeholders_nobody(transcripts):
    assert people_names(transcripts) == ["Ada Vale", "Ada_Vail"]


def test_merging_keeps_every_label_and_undo_spares_a_later_name(transcripts):
    project, days = transcripts, transcripts.broadcast_ids()
    before = {day: project.labelled(day, "ann") for day in days}
    assert rename_person(project, "ada vail", "Ada Vale", annotator="ann") == ["friday", "monday"]
    (ada,) = people(project, annotator="ann")
    assert (ada.name, len(ada.appearances)) == ("Ada Vale", 3)
    assert [project.labelled(day).turns for day in days] == [before["tuesday"].turns] * 3

    changes = edit_broadcasts(project, "ann", naming(ada.appearances, "Eve Hill"))
    rename(project, "friday", "Eve Hill", "Somebody Else")
    assert list(edit_broadcasts(project, "ann", reverting(project, changes))) == ["monday", "tuesday"]
    assert [project.labelled(day, "ann").turns[0].speaker for day in days] == ["Somebody Else", "Ada Vale", "Ada Vale"]


def test_a_rename_that_cannot_be_whole_changes_nothing(transcripts):
    ada = people(transcripts, annotator="ann")[0]
    for old, new, cause in (("Ada Vail", "S1", "one broadcast apart"), ("Eve", "Ada", "called “Eve”")):
        with pytest.raises(NewsdeskError, match=cause):
            rename_person(transcripts, old, new, annotator="ann")
    transcripts.files.annotations("ann", "tuesday").write_text("{")
    before = contents(transcripts.folder)
    with pytest.raises(FileError, match="tuesday"):
        edit_broadcasts(transcripts, "ann", naming(ada.appearances, "Eve Hill"))
    with pytest.raises(NewsdeskError, match="tuesday"):
        rename_person(transcripts, "Ada Vale", "Eve Hill", annotator="ann")
    assert contents(transcripts.folder) == before


def test_a_voice_outranks_the_words_and_a_usual_role_is_as_sure_as_its_record():
    broadcast = Broadcast("news", tuple(Turn(at, at + 1, who) for at, who in enumerate(("S1", "S2", "S3", "BO LI"))))
    guesses = [Suggestion(name=name, role=Role.ANCHOR, role_confidence=0.99) for name in ("Cy", "Ann", "Di", None)]
    roles = {"ann": UsualRole(Role.REPORTER, 3, 3), "bo li": UsualRole(Role.ANCHOR, 1, 1)}
    known = Identities({"S1": "Ann"}, roles).applied(Analysis(broadcast, guesses)).suggestions
    assert [(each.name, each.role, each.role_confidence) for each in known] == [
        ("Ann", Role.REPORTER, 0.8),
        (None, Role.ANCHOR, 0.99),
        ("Di", Role.ANCHOR, 0.99),
        (None, Role.ANCHOR, 0.99),
    ]


def test_a_resemblance_is_enough_only_where_the_words_agree():
    said = {"S1": "Laura Seidel", "S2": "Sydell", "S3": "Cy Young", "S4": None}
    broadcast = Broadcast("news", tuple(Turn(at, at + 1, who) for at, who in enumerate(said)))
    identities = Identities(resemblances=dict.fromkeys(said, "Laura Sydell"))
    known = identities.applied(Analysis(broadcast, [Suggestion(name=name) for name in said.values()])).suggestions
    assert [each.name for each in known] == ["Laura Sydell", "Laura Sydell", "Cy Young", None]
