"""The track that is taken is named, another can be chosen, and the choice is remembered."""

import shutil

import pytest
import soundfile
from av.stream import Disposition
from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.peaks import compute_peaks, load_peaks
from newsdesk.cli.main import main
from newsdesk.core.broadcast import Kind, Turn, Word
from newsdesk.formats.registry import write_broadcast
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from newsdesk.project.project import Project
from newsdesk.workflows.importing.relink import relink
from newsdesk.workflows.tracks import choose_track
from tests.audio.sounds import Take, muxed, pitch_of, tone
from tests.building import bulletin


@pytest.fixture(scope="module")
def dubbed(tmp_path_factory):
    french = Take(tone(24, 8000, 300, 0.1), 8000, "flac", tags=(("language", "fra"),))
    english = Take(tone(24, 8000, 500, 0.5), 8000, "flac", 0, Disposition.default, (("language", "eng"),))
    return muxed(tmp_path_factory.mktemp("sound") / "news.mka", french, english)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, dubbed):
    monkeypatch.chdir(tmp_path)
    shutil.copy(dubbed, tmp_path)


def pitch(sound):
    return pitch_of((recording := Recording(sound)).read(0.2, 1.2), recording.rate)


def test_a_project_remembers_the_track_through_imports_and_exports(capsys, tmp_path):
    assert not main(["import", "p", "news.mka"])
    assert "took sound track 2 (eng, default), and not 1 (fra); --track" in capsys.readouterr().err
    compute_peaks(Project("p").found("news").sound)
    assert not main(["import", "p", "news.mka", "--track", "French"])
    assert "changed: the sound track" in capsys.readouterr().out
    write_broadcast(bulletin("news", labelled=True), tmp_path / "news.json")
    assert not main(["import", "p", "news.mka"])
    assert "took sound track 1 (fra)" in capsys.readouterr().err
    assert Project("p").broadcast_ids() == ["news"] and pitch(sound := Project("p").found("news").sound) == 300
    assert load_peaks(sound) is None
    assert not main(["export", "p", "-o", "out"]) and not main(
        ["summarize", "out/news.json", "--marked", "-o", "s.wav"]
    )
    assert pitch("s.wav") == 300


@pytest.mark.parametrize(("option", "heard"), [([], 500), (["--track", "1"], 300)])
def test_a_summary_is_cut_from_the_chosen_track(tmp_path, option, heard):
    write_broadcast(bulletin("news", labelled=True), tmp_path / "news.json")
    assert not main(["summarize", "news.mka", "--marked", "-o", "s.wav", *option])
    assert pitch("s.wav") == heard


@pytest.mark.parametrize("track", ["3", "0", "1+3", "de", "", "²"])
def test_a_track_that_is_not_there_is_refused_with_those_that_are(capsys, tmp_path, track):
    assert main(["import", "p", "news.mka", "--track", track]) == 1
    assert "its tracks are 1 (fra), 2 (eng, default)" in capsys.readouterr().err
    assert not (tmp_path / "p").exists()


@pytest.mark.parametrize("is_marked", [False, True])
def test_what_was_heard_in_the_old_track_goes_and_marks_stay(is_marked):
    main(["import", "p", "news.mka"])
    words = (Word(0, 2, "Hello"),)
    heard = {"turns": (Turn(0, 2, "S1", "Hello", words=words, recognised=words),), "extras": {"analysis": "finished"}}
    (project := Project("p")).update_found("news", lambda found: replace(found, language="en", **heard))
    if is_marked:
        (editor := AnnotationEditor(project, "news", "ann")).apply(Labeller(editor).choose(0, Kind.SUMMARY))
    choose_track(project, "news", "1+2")
    after = project.labelled("news", "ann")
    assert (after.sound.tracks, after.language) == ((1, 2), "")
    assert [(turn.text, turn.recognised, turn.summary) for turn in after.turns] == [("", None, True)] * is_marked


def test_a_copy_of_the_chosen_track_alone_is_the_same_recording(tmp_path):
    main(["import", "p", "news.mka", "--track", "1"])
    soundfile.write("french.wav", Recording(Project("p").found("news").sound).read(0, 24), 8000)
    relink("p", "news", "french.wav")
    assert pitch(Project("p").found("news").sound) == 300
