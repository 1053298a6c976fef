import json

import pytest
import soundfile
from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.cli.main import main
from newsdesk.formats.registry import write_broadcast
from newsdesk.project.project import Project
from newsdesk.speech.settings import SpeechSettings
from newsdesk.workflows.analysis.summarize import summarize
from tests.summary.bulletin import make_bulletin


@pytest.fixture
def bulletin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    broadcast = make_bulletin(tmp_path / "evening.wav")
    broadcast = broadcast.with_turns(replace(turn, summary=turn.topic == "Wreck") for turn in broadcast.turns)
    write_broadcast(broadcast, "evening.json")
    write_broadcast(replace(broadcast, id="text", audio=None), "text.json")
    return broadcast


def cues_in(path):
    return json.loads(path.read_text(encoding="utf-8"))["turns"]


def test_a_recording_with_its_turns_beside_it(bulletin, tmp_path, capsys):
    assert not main(
        ["summarize", "evening.wav", "--length", "30s", "-o", "out/a.mp3", "-o", "a.txt", "--cues", "c.json"]
    )
    cues = cues_in(tmp_path / "c.json")
    assert 27 <= Recording("out/a.mp3").duration <= 30
    assert all(cue["text"] in (tmp_path / "a.txt").read_text(encoding="utf-8") for cue in cues)
    assert capsys.readouterr().out.startswith("out/a.mp3, a.txt, c.json: 0:")


def test_a_transcript_is_summarized_as_text(bulletin, capsys):
    assert not main(["summarize", "text.json", "--marked"])
    printed = capsys.readouterr().out
    assert bulletin.turns[-1].text in printed and "river" not in printed


def test_a_digest_names_a_broadcast_that_adds_nothing(bulletin, capsys):
    write_broadcast(replace(bulletin, id="again", audio=None), "again.json")
    assert not main(["summarize", "text.json", "again.json", "--length", "30s"])
    assert "takes nothing from text" in capsys.readouterr().err


def test_top_with_keep_turns_gives_that_many_whole_turns(bulletin, tmp_path):
    assert not main(["summarize", "evening.json", "--top", "25%", "--keep-turns", "--cues", "c.json"])
    spans = [(cue["start"], cue["end"]) for cue in cues_in(tmp_path / "c.json")]
    assert len(spans) == 2 and set(spans) <= {(turn.start, turn.end) for turn in bulletin.turns}


def test_several_inputs_make_a_digest_without_repeats(bulletin):
    summary = summarize(["evening.json", "text.json"], length="2m")
    assert sorted(chapter.title for chapter in summary.chapters()) == ["Budget", "Flood", "Strike", "Wreck"]


def test_a_missing_recording_matters_only_for_sound(bulletin, capsys):
    bulletin.audio.unlink()
    assert not main(["summarize", "evening.json"])
    assert "summarized as text" in capsys.readouterr().err
    assert main(["summarize", "evening.json", "-o", "a.wav"])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("text.json -o a.mp3", "text.json: it has no recording"),
        ("evening.json -o evening.wav", "write over"),
        ("evening.wav -o a.wav --cues evening.json", "write over"),
        ("evening.wav -o evening.vtt", "would be taken for the turns of evening.wav"),
        ("evening.json --labels Evening.txt", "would be taken for the turns of evening.wav"),
        ("evening.json -o evening.mp3", "would be taken for the sound of evening.wav"),
        ("evening.wav -o a.avi", "a.avi: a summary's name must end in"),
        ("evening.wav -o a.wav --length 0.2s", "nothing fits into 0.2 s"),
        ("evening.wav -o a.wav --marked --clips clips", "no soundbites"),
        ("evening.wav other.wav --turns text.json", "one recording's turns"),
        ("nowhere.mp3 -o a.wav", "nowhere.mp3"),
    ],
)
def test_a_fault_is_one_line_and_changes_nothing(bulletin, tmp_path, capsys, words, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(["summarize", *words.split()])
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_minute_of_the_real_bulletin(data, tmp_path):
    speech = SpeechSettings(transcript=False)
    summary = summarize(data / "audio/voa-newscast.mp3", tmp_path / "a.flac", length="60s", speech=speech)
    assert 54 <= Recording(tmp_path / "a.flac").duration <= 60
    assert len(summary.chapters()) >= 5


@pytest.mark.parametrize("name", ["project.json", "broadcasts/evening.json"])
def test_the_project_whose_models_are_used_is_not_written_over(bulletin, tmp_path, capsys, name):
    Project.open_or_create(tmp_path / "p").add(bulletin, "ann")
    before = (tmp_path / "p" / name).read_bytes()
    assert main(["summarize", "evening.wav", "--project", "p", "--cues", f"p/{name}"])
    assert "own files" in capsys.readouterr().err and (tmp_path / "p" / name).read_bytes() == before


def test_a_recording_named_with_its_own_turns_is_one_broadcast(bulletin):
    assert summarize(["evening.wav", "evening.json"]) == summarize("evening.wav")


def test_clips_get_legible_names_from_long_and_awkward_titles(bulletin, tmp_path):
    turns = (replace(turn, speaker="Cy: who?", topic="渡轮罢工" * 30) for turn in bulletin.turns)
    write_broadcast(bulletin.with_turns(turns), "evening.json")
    summarize("evening.wav", selection="soundbites", clips="clips")
    assert sorted(clip.name[:16] for clip in (tmp_path / "clips").iterdir()) == [
        f"0{number} Cy who - 渡轮罢工" for number in (1, 2)
    ]


def test_a_short_clip_gets_a_whole_sentence_by_default(bulletin):
    write_broadcast(bulletin.with_turns(bulletin.turns[1:2]), "evening.json")
    assert (
        summarize("evening.wav").cuts[0].text.startswith("The river broke its banks at dawn and flooded the old town.")
    )


def test_a_recording_that_stops_before_its_turns_is_reported(bulletin):
    soundfile.write(bulletin.audio, Recording(bulletin.audio).read(0, 20), 16000)
    notes = []
    assert max(cut.end for cut in summarize("evening.wav", notify=notes.append).cuts) <= 20
    assert any("its recording to 0:20" in note for note in notes)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ("-o a.txt", "a.txt"),
        ("-o a.wav", "a.wav"),
        ("--cues a.csv", "a.csv"),
        ("--labels a.txt", "a.txt"),
        ("text.json --labels a.txt", "a-text.txt"),
        ("--soundbites --clips .", "01 Cy - Strike.wav"),
    ],
)
def test_somebodys_file_is_replaced_only_with_overwrite(bulletin, tmp_path, capsys, options, name):
    own_story = replace(bulletin.turns[1], text="Miners found gold in Tarn Valley today.", words=(), topic="Gold")
    write_broadcast(replace(bulletin, id="text", audio=None, turns=(own_story,)), "text.json")
    line = ["summarize", "evening.json", *options.split(), "--length", "2m"]
    (tmp_path / name).write_text("mine")
    before = set(tmp_path.iterdir())
    assert main(line) and name in capsys.readouterr().err
    assert (tmp_path / name).read_text() == "mine" and set(tmp_path.iterdir()) == before
    assert not main([*line, "--overwrite"]) and (tmp_path / name).read_bytes() != b"mine"
    assert not main(line)


def test_a_digest_takes_the_latest_by_its_name_and_says_when_it_cannot_tell(bulletin):
    for name in ("a 6pm", "b 9am", "c"):
        write_broadcast(replace(bulletin, id=name, audio=None), f"{name}.json")
    notices = []
    summary = summarize(["a 6pm.json", "b 9am.json"], length="30s", notify=notices.append)
    assert {cut.broadcast.id for cut in summary.cuts} == {"a 6pm"} and "went out" not in str(notices)
    summarize(["a 6pm.json", "c.json"], length="30s", notify=notices.append)
    assert "c went out, so the last one named counts as the latest" in str(notices)
