"""A download that goes on after it was analyzed, and a file that another recording has replaced."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from newsdesk.audio.fingerprint import fingerprint_of, has_grown
from newsdesk.cli.main import main
from newsdesk.core.broadcast import Broadcast, Kind, Role
from newsdesk.core.errors import FileError
from newsdesk.formats.registry import read_broadcasts, write_broadcast
from newsdesk.project.project import Project
from newsdesk.workflows.analysis.analyze import analyze
from newsdesk.workflows.analysis.recognise import needs_recognition
from newsdesk.workflows.analysis.stored import analyze_stored, lacking_analysis
from tests.speech.material import TURNS, WHISPER, WORDS, bulletin, require, saved, sound

SHORT, WHOLE = 30, 100


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def download(seconds, start=0):
    return saved(Path("news.wav").absolute(), sound(start, start + seconds))


def transcript(until, audio):
    turns = tuple(turn for turn in bulletin().turns if turn.end < until)
    return Broadcast("news", turns, "en", audio=audio, fingerprint=fingerprint_of(audio))


def speech_seconds(turns, start):
    return sum(turn.duration for turn in turns if start <= turn.start and turn.end <= WHOLE)


def test_analyze_adds_the_rest_to_its_json_beside_the_recording(capsys):
    require(WHISPER)
    download(SHORT)
    assert not main(["analyze", "news.wav", "-o", "news.json", "--voice-model", "builtin", "--recogniser", "base"])
    (short,) = read_broadcasts("news.json")
    assert short.fingerprint.seconds == SHORT
    anchor = max(short.turns, key=lambda turn: turn.duration).speaker
    named = (replace(turn, speaker="Ada") if turn.speaker == anchor else turn for turn in short.turns)
    mine = tuple(replace(turn, role=Role.ANCHOR, summary=False, predicted=(Kind.TOPIC,)) for turn in named)
    write_broadcast(short.with_turns(mine), "news.json")

    download(WHOLE)
    assert not main(["analyze", "news.wav", "-o", "whole.json", "--voice-model", "builtin", "--recogniser", "base"])
    assert "has grown" in capsys.readouterr().err
    (whole,) = read_broadcasts("whole.json")
    old, new = whole.turns[: len(mine)], whole.turns[len(mine) :]
    assert [replace(t, topic="", story_id="", extras={}) for t in old] == [
        replace(t, topic="", story_id="", extras={}) for t in mine
    ]
    assert new[0].start >= short.duration and speech_seconds(new, SHORT) > 0.8 * speech_seconds(bulletin().turns, SHORT)
    assert len(" ".join(turn.text for turn in new).split()) > 100 and "Ada" in {turn.speaker for turn in new}
    assert whole.fingerprint.seconds == WHOLE and not needs_recognition(whole, WORDS)


def test_a_project_takes_in_the_rest_under_its_labels():
    require()
    project = Project.open_or_create("p")
    project.add(transcript(SHORT, download(SHORT)), "ann")
    before = project.labelled("news", "ann").turns
    assert lacking_analysis(project, ["news"], TURNS) == []
    download(WHOLE)
    assert lacking_analysis(project, ["news"], TURNS) == ["news"]
    analyze_stored(project, "news", TURNS)
    after = project.labelled("news", "ann")
    assert after.turns[: len(before)] == before and after.duration > WHOLE - 5
    assert all(turn == turn.unlabelled() for turn in after.turns[len(before) :])
    assert not has_grown(after) and lacking_analysis(project, ["news"], TURNS) == []


def test_a_transcript_that_covers_the_new_length_needs_nothing():
    write_broadcast(given := transcript(1000, download(SHORT)), "news.json")
    download(WHOLE)
    assert not needs_recognition(given)
    (analyzed,) = analyze("news.wav")
    assert analyzed.turns == given.turns and analyzed.fingerprint.seconds == WHOLE


def test_kept_turns_stay_short_with_a_notice_and_can_be_completed_later(capsys):
    write_broadcast(given := transcript(SHORT, download(SHORT)), "news.json")
    download(WHOLE)
    assert not main(["analyze", "news.wav", "--keep-turns", "-o", "kept.json"])
    assert "has grown" in capsys.readouterr().err
    (kept,) = read_broadcasts("kept.json")
    assert kept.turns == given.turns and has_grown(kept)


def test_nothing_is_cut_from_a_replaced_recording(capsys):
    write_broadcast(given := transcript(SHORT, download(SHORT)), "news.json")
    (project := Project.open_or_create("p")).add(given, "ann")
    content = download(SHORT, start=WHOLE).read_bytes()
    assert main(["summarize", "news.json", "-o", "out.wav"]) and not Path("out.wav").exists()
    assert "another recording than the one that is now news.wav" in capsys.readouterr().err
    assert not main(["summarize", "news.json"]) and not main(["analyze", "news.json", "-o", "out.json"])
    assert capsys.readouterr().err.count("news.wav: this is no longer the recording") == 2
    assert read_broadcasts("out.json")[0].fingerprint == given.fingerprint
    with pytest.raises(FileError, match="no longer the recording"):
        analyze_stored(project, "news", TURNS, again=True)
    assert given.audio.read_bytes() == content


@pytest.mark.parametrize(
    "command", [["convert", "old.json", "news.wav", "--format", "json"], ["export", "p", "-o", "."]], ids=lambda c: c[0]
)
def test_no_result_overwrites_a_replaced_recording_or_its_turns(command, capsys):
    write_broadcast(given := transcript(SHORT, download(SHORT)), "old.json")
    Project.open_or_create("p").add(given, "ann")
    write_broadcast(transcript(SHORT, download(SHORT, start=WHOLE)), "news.json")
    before = {path: path.read_bytes() for path in Path().glob("news.*")}
    assert main([*command, "--overwrite"]) and "this would write over" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in before} == before
