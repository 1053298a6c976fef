import json
import subprocess
import sys

import pytest
from msgspec.structs import replace

from newsdesk.cli.main import main
from newsdesk.core.broadcast import Kind
from newsdesk.formats.registry import read_broadcasts, write_broadcast
from newsdesk.workflows.analysis.analyze import analyze
from tests.building import bulletin, write_tones
from tests.speech.material import require, saved, sound

RTTM = "".join(f"SPEAKER {name} 1 {start} 2 <NA> <NA> s{start} <NA> <NA>\n" for name in "ab" for start in (0, 3))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_broadcast(bulletin(repeats=3), "bare.json")
    write_broadcast(bulletin(labelled=True), "labelled.json")
    return tmp_path


def command(line):
    return main(["analyze", *line.split()])


def turns_in(path):
    return read_broadcasts(path)[0].turns


def test_predictions_are_listed_and_are_no_labels(capsys):
    assert command("bare.json -o result.json") == 0
    assert capsys.readouterr().out == "result.json\n"
    turns = turns_in("result.json")
    assert all(turn.role and turn.summary is not None for turn in turns)
    assert not any(turn.label(kind) is not None for turn in turns for kind in Kind)


def test_given_labels_never_change():
    assert analyze("labelled.json")[0].turns == turns_in("labelled.json")


def test_top_and_length_size_the_summary():
    command("bare.json -o top.json --keep-turns --top 25%")
    assert sum(turn.summary for turn in turns_in("top.json")) == 9
    command("bare.json -o short.json --keep-turns --length 9s")
    assert 0 < sum(turn.duration for turn in turns_in("short.json") if turn.summary) <= 9
    # Otherwise a summary may take some sentences of a longer turn.
    command("bare.json -o cut.json --length 7s")
    main(["summarize", "bare.json", "--length", "7s", "--cues", "cues.json"])
    cues = turns_in("cues.json")
    assert 0 < sum(cue.duration for cue in cues) <= 7
    assert {turn.id for turn in turns_in("cut.json") if turn.summary} == {cue.extras["turn"] for cue in cues}


def test_keep_turns_keeps_their_order(folder):
    given = [{"start": start, "end": start + 4, "speaker": f"S{start}", "text": "Hello."} for start in (10, 0, 5, 0)]
    (folder / "mixed.json").write_text(json.dumps({"newsdesk": 1, "id": "mixed", "turns": given}))
    command("mixed.json -o kept.json --keep-turns")
    assert [
        {key: turn[key] for key in given[0]} for turn in json.loads((folder / "kept.json").read_text())["turns"]
    ] == given


def test_marked_adds_nothing_to_the_marks_and_needs_some(capsys):
    first, *rest = bulletin().turns
    write_broadcast(bulletin().with_turns([*rest, replace(first, summary=True)]), "one.json")
    assert command("one.json bare.json -o out/ --marked --top 50%") == 1
    assert [turn.id for turn in turns_in("out/one.json") if turn.summary] == [first.id]
    assert "bare.json: no turn has a summary mark" in capsys.readouterr().err


def test_one_bad_file_does_not_stop_the_rest(folder, capsys):
    (folder / "broken.mp3").write_text("not sound")
    assert command("broken.mp3 missing.json bare.json -o out/") == 1
    assert [path.name for path in (folder / "out").iterdir()] == ["bare.json"]
    broken, missing = [line for line in capsys.readouterr().err.splitlines() if line.startswith("newsdesk: ")]
    assert "broken.mp3" in broken and "missing.json" in missing


@pytest.mark.parametrize(
    "line",
    [
        "bare.json -o bare.json",
        "bare.json -o ./",
        "bare.wav -o bare.json",
        "bare.wav --turns labelled.json -o labelled.json",
        "bare.json bare.wav -o out/",
        "bare.json labelled.json -o one.json",
        "bare.wav other.wav --turns labelled.json -o out/",
        "bare.json -o result.docx",
    ],
)
def test_refusals_change_nothing(folder, capsys, line):
    write_tones(folder / "bare.wav")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert command(line) == 1
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_file_of_several_recordings_gives_one_result_each(folder, capsys):
    (folder / "two.rttm").write_text(RTTM)
    assert command("two.rttm -o out/") == 0
    assert sorted(path.name for path in (folder / "out").iterdir()) == ["two-a.json", "two-b.json"]
    (folder / "bare.json").rename("two-a.json")
    assert command("two.rttm two-a.json -o next/") == 1
    assert len(turns_in("next/two-a.json")) >= 36


def test_a_recording_takes_the_turns_beside_it_and_says_so(folder, capsys):
    write_tones(folder / "labelled.wav")
    assert command("labelled.wav -o out/") == 0
    assert "takes its turns from labelled.json" in capsys.readouterr().err
    assert turns_in("out/labelled.json") == turns_in("labelled.json")


def test_turns_whose_recording_is_missing_are_still_analyzed(folder):
    wordless = bulletin(audio=folder / "gone.mp3")
    write_broadcast(wordless.with_turns(replace(turn, text="") for turn in wordless.turns), "wordless.json")
    notices = []
    assert all(turn.role for turn in analyze("wordless.json", notify=notices.append)[0].turns)
    assert any("gone.mp3" in notice for notice in notices)


def test_turns_alone_load_no_slow_library(folder):
    require()
    saved(folder / "news.wav", sound(0, 20))
    program = (
        "import sys; from newsdesk.cli.main import main; main(sys.argv[1:]);"
        "print({'scipy', 'sklearn', 'torch', 'PySide6'} & sys.modules.keys())"
    )
    line = "analyze news.wav -o out.json --no-transcript --voice-model builtin"
    assert subprocess.check_output([sys.executable, "-c", program, *line.split()], text=True).endswith("set()\n")
    assert turns_in("out.json") and not any(turn.text for turn in turns_in("out.json"))


def test_only_its_own_unchanged_result_is_replaced_without_overwrite(folder, capsys):
    assert command("bare.json -o result.json") == command("bare.json -o result.json --top 50%") == 0
    (folder / "result.json").write_text(edited := (folder / "result.json").read_text().replace("Ada", "Ada Lind"))
    assert command("bare.json -o result.json") == 1
    assert "--overwrite" in capsys.readouterr().err and (folder / "result.json").read_text() == edited
    assert command("bare.json -o result.json --overwrite") == 0 and (folder / "result.json").read_text() != edited
    assert command("bare.json -o bare.json --overwrite") == 1
