import json

import pytest

from newsdesk.cli.main import main
from newsdesk.formats.registry import write_broadcast
from newsdesk.project.project import Project
from newsdesk.workflows.importing.batch import import_files
from tests.building import write_tones
from tests.formats.examples import AWKWARD

TABLE = "start,end,speaker,role\n0,3,ann,anchor\n3,6,bob,reporter\n"
CAPTIONS = "WEBVTT\n\n00:00.000 --> 00:03.000\nGood evening.\n\n00:03.000 --> 00:06.000\nThanks.\n"


def make(folder, files):
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_tones(path) if content is None else path.write_text(content)
    return folder


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.json") if ".local" not in path.parts}


def test_a_folder_is_paired_by_stem_and_twice_changes_nothing(tmp_path):
    own = json.dumps({"id": "thursday", "audio": "take7.wav", "turns": [{"start": 0, "end": 1}]})
    corpus = make(
        tmp_path / "corpus",
        {
            "mon.wav": None,
            "mon.csv": TABLE,
            "mon.vtt": CAPTIONS,
            "sound/tue.wav": None,
            "text/tue.csv": TABLE,
            "wed.wav": None,
            "thu.json": own,
            "take7.wav": None,
            "README.txt": "About these.",
            "cover.png": "",
            ".hidden.csv": "",
        },
    )
    report = import_files(corpus / "project", corpus, annotator="ann")
    project = Project.open(corpus / "project")
    recordings = {name: project.base(name).audio.name for name in project.broadcast_ids()}
    assert recordings == {"mon": "mon.wav", "tue": "tue.wav", "wed": "wed.wav", "thursday": "take7.wav"}
    assert [(t.role, t.text) for t in project.labelled("mon", "ann").turns] == [
        ("anchor", "Good evening."),
        ("reporter", "Thanks."),
    ]
    assert project.base("wed").turns == ()
    assert not report.faults and "README.txt" in str(report.notes) and "cover.png" in str(report.notes)
    before = snapshot(project.folder)
    again = import_files(project, corpus, annotator="ann")
    assert [(entry.is_new, entry.labels) for entry in again.imported] == [(False, 0)] * 4
    assert snapshot(project.folder) == before


@pytest.mark.parametrize(
    "files",
    [
        {"x.csv": TABLE + "6,soon,ann,anchor\n"},
        {"x.srt": ""},
        {"x.wav": "not sound"},
        {"x.wav": None, "x.json": '{"turns": ['},
    ],
)
def test_a_bad_file_leaves_the_project_as_it_was(tmp_path, capsys, files):
    bad = str(make(tmp_path, files) / next(iter(files)))
    assert main(["import", str(tmp_path / "p"), bad]) == 1
    assert not (tmp_path / "p").exists()
    assert len(capsys.readouterr().err.splitlines()) == 1
    import_files(tmp_path / "p", make(tmp_path, {"good.csv": TABLE}) / "good.csv")
    before = snapshot(tmp_path / "p")
    assert len(import_files(tmp_path / "p", bad).faults) == 1
    assert snapshot(tmp_path / "p") == before


def test_a_name_in_another_encoding_is_refused_by_name(tmp_path):
    assert "rename it" in import_files(tmp_path / "p", tmp_path / "\udce9.wav").faults[0].cause


def test_a_bad_file_does_not_stop_the_batch(tmp_path):
    report = import_files(tmp_path / "p", [make(tmp_path / "in", {"a.srt": "", "b.csv": TABLE}), tmp_path / "gone.wav"])
    assert [entry.id for entry in report.imported] == ["b"]
    assert [fault.path.name for fault in report.faults] == ["a.srt", "gone.wav"]


@pytest.mark.parametrize("order", [("x.csv", "x.vtt"), ("x.vtt", "x.csv")])
def test_words_and_turns_join_when_they_arrive_apart(tmp_path, order):
    make(tmp_path, {"x.wav": None, "x.csv": TABLE, "x.vtt": CAPTIONS})
    for name in order * 2:
        import_files(tmp_path / "p", tmp_path / name, annotator="ann")
    project = Project.open(tmp_path / "p")
    found = [(t.speaker, t.text, t.role) for t in project.labelled("x", "ann").turns]
    assert found == [("ann", "Good evening.", "anchor"), ("bob", "Thanks.", "reporter")]
    assert project.broadcast_ids() == ["x"]


@pytest.mark.parametrize("suffix", ["eaf", "TextGrid", "csv"])
def test_a_second_annotator_brings_labels_but_no_predictions(tmp_path, suffix):
    write_broadcast(AWKWARD.unlabelled(), tmp_path / "a" / "evening.json")
    write_broadcast(AWKWARD, tmp_path / "b" / f"evening.{suffix}")
    import_files(tmp_path / "p", tmp_path / "a", annotator="ann")
    import_files(tmp_path / "p", tmp_path / "b", annotator="bob")
    project = Project.open(tmp_path / "p")
    assert project.broadcast_ids() == ["evening"]
    assert [turn.role for turn in project.labelled("evening", "bob").turns] == ["anchor", "anchor", None, None, None]


def test_the_command_takes_the_choices_that_the_window_offers(tmp_path, capsys):
    make(tmp_path, {"x.csv": "0,5,Ann,Flood\n5,9,Bob,Sport\n"})
    assert (
        main(["import", str(tmp_path / "p"), str(tmp_path / "x.csv"), "--column", "4=topic", "--annotator", "ann"]) == 0
    )
    assert capsys.readouterr().out == "x: added; turns: 2; new labels: 2\n"
    assert [turn.topic for turn in Project.open(tmp_path / "p").labelled("x", "ann").turns] == ["Flood", "Sport"]
