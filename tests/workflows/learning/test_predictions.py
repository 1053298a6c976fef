"""Another model's files are scored on what they cover, and never become labels."""

import json

import numpy as np
import pytest
import soundfile
from msgspec.structs import replace

from newsdesk.cli.main import main
from newsdesk.core.broadcast import Kind, Role, Turn
from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.suggestion import Guess
from newsdesk.core.verdict import Judgement
from newsdesk.evaluation import between_models
from newsdesk.evaluation.report.files import as_html
from newsdesk.evaluation.scoring.given import SCORE, held_out_from
from newsdesk.formats.registry import write_broadcast
from newsdesk.models.default.model import DefaultModel
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.project import Project
from newsdesk.workflows.analysis.analyze import analyze
from newsdesk.workflows.learning.cross_validation import recut
from newsdesk.workflows.learning.evaluate import evaluate
from newsdesk.workflows.learning.verdicts import judge
from tests.building import DESK, bulletin, coded_bulletin, write_tones

DAYS = "mon", "tue"
HEADER = "broadcast,start,end"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project.open_or_create(tmp_path_factory.mktemp("project"))
    for day, name in enumerate(DAYS, 2):
        project.add(bulletin(name, labelled=True, date=f"2026-03-0{day}"), "ann")
    return project


@pytest.fixture(autouse=True)
def untrained(monkeypatch):
    """The starter alone will do for a model to compare with."""
    monkeypatch.setattr(DefaultModel, "fit", lambda model, *_: model)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "BERT").mkdir()
    return tmp_path / "BERT"


def table(folder, columns, cell, rows=range(12), days=DAYS, name="all.csv"):
    lines = (f"{day},{2 * row},{2 * row + 2},{cell(row)}" for day in days for row in rows)
    (folder / name).write_text("\n".join([f"{HEADER},{columns}", *lines, ""]))


def role_of(row):
    return bulletin(labelled=True).turns[row].role


def contents(project):
    return {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()}


def scored(project, folder, **options):
    return evaluate(project, **{"models": [], "predictions": folder} | options)


@pytest.mark.parametrize("suffix", ["json", "csv", "eaf", "TextGrid"])
def test_one_wrong_role_is_the_one_error_in_any_format(project, folder, suffix):
    before = contents(project)
    for day in DAYS:
        turns = list(bulletin(labelled=True).turns)
        turns[2] = replace(turns[2], role=Role.REPORTER) if day == "tue" else turns[2]
        write_broadcast(bulletin(day).with_turns(turns), folder / f"{day}.{suffix}")
    result = scored(project, folder)
    assert (result.roles["BERT"].precision, result.roles["BERT"].recall) == (1, round(5 / 6, 4))
    assert result.summary["BERT"].score == result.stories["BERT"].boundary_f1 == 1
    assert [(case.broadcast, case.row, case.predicted) for case in result.errors("BERT")] == [("tue", 2, Role.REPORTER)]
    assert contents(project) == before


def test_of_analyzes_output_only_what_it_predicted_counts(project, folder, tmp_path):
    with_roles = bulletin("mon").with_turns(replace(t, topic=None, summary=None) for t in bulletin(labelled=True).turns)
    write_broadcast(with_roles, tmp_path / "mon.json")
    [analyzed] = analyze(tmp_path / "mon.json")
    write_broadcast(analyzed, folder / "mon.json")
    write_broadcast(bulletin("tue", labelled=True), folder / "tue.json")
    result = scored(project, folder)
    assert "BERT" not in result.roles and list(result.summary["BERT"].broadcasts) == ["mon"]
    picked = {case.row for case in result.cases["BERT"] if case.kind == Kind.SUMMARY and case.predicted}
    assert picked == {row for row, turn in enumerate(analyzed.turns) if turn.summary} != set()
    assert {"BERT has no predictions of role.", "Left out of BERT: 1 file with no predictions (tue.json)."} < {
        *result.notes
    }


def test_turns_that_are_cut_differently_give_what_holds_most_of_the_time():
    ours = [Turn(0, 10, codes={"desk": "north"}), Turn(10, 12), Turn(12, 20), Turn(30, 40)]
    theirs = [
        Turn(0, 3, role=Role.SOUNDBITE, topic="A", codes={SCORE: 0.9, "desk": "west"}),
        Turn(3, 10.4, role=Role.ANCHOR, topic="B", codes={SCORE: 0.1, "desk": "south"}),
        Turn(10.4, 31, role=Role.REPORTER, topic="B", codes={SCORE: 0.5}),
    ]
    found = held_out_from(theirs, ours, [DESK])
    assert [each.role for each in found.suggestions] == [Role.ANCHOR, Role.REPORTER, Role.REPORTER, None]
    assert [each.role_confidence for each in found.suggestions] == [0.7, 1, 1, 0]
    assert [each.score for each in found.suggestions] == [0.9, 0.5, 0.5, 0] and found.order == (0, 1, 2)
    assert [each.time for each in found.openings if each.title] == [3]
    assert found.suggestions[0].codes == {"desk": Guess("south", 0.7)}


def test_marks_follow_a_turn_that_is_split_later():
    ours = [Turn(0, 10, id="a"), Turn(10, 20, id="b"), Turn(20, 30, id="c")]
    found = held_out_from([Turn(0, 10, summary=False), Turn(10, 20, summary=True)], ours)
    later = recut(found, ours, [ours[0], Turn(10, 15, id="b"), Turn(15, 20, id="new"), ours[2]])
    assert (found.order, found.marked, later.order, later.marked) == ((1, 0), 1, (1, 2, 0), 2)


def test_a_part_is_scored_beside_the_others_on_that_part(project, folder):
    # The last story of one day, with its lead ranked first and its soundbite missed.
    table(folder, "role,score", lambda row: f"{role_of(row) if row != 10 else 'anchor'},{-row}", range(8, 12), ["mon"])
    result = scored(project, folder, models=["default"])
    assert [(case.kind, case.row) for case in result.errors("BERT")] == [(Kind.ROLE, 10)]
    part = between_models.beside(result, "BERT")
    # A quarter of those four turns, and not the first three of the broadcast.
    assert part[Kind.SUMMARY]["BERT"].score == part[Kind.SUMMARY]["first_turns"].score == 1
    assert result.summary["first_turns"].score < 1
    assert [each.true for each in part[Kind.ROLE]["default"].broadcasts.values()] == [1]
    assert "BERT" not in between_models.beside(result, "default")[Kind.ROLE]
    assert result.differences["BERT"]["soundbite_f1"].before.value == part[Kind.ROLE]["default"].soundbite_f1
    assert result.as_dict()["coverage"]["BERT"]["role"] == {"turns": 4, "labelled": 24, "without": ["tue"]}
    for words in ("BERT (in part)", "no predictions of topic", "none for 1 broadcast: tue", "4 of 24 for role"):
        assert words in result.as_text()
    assert all(case.row >= 8 for case in between_models.avoided(result, "default", "BERT"))


def test_a_list_of_picks_says_no_to_every_other_turn(project, folder):
    table(folder, "summary", lambda _: "yes", [0, 1], name="picks.csv")
    table(folder, "role", lambda _: "soundbite", [2, 3], name="bites.csv")
    result = scored(project, folder)
    assert result.summary["BERT"].segment_overlap == round(1 / 3, 4)
    assert (result.roles["BERT"].precision, result.roles["BERT"].recall) == (0.5, round(1 / 3, 4))
    assert not result.covers["BERT"].has_parts
    assert "BERT marks 17% of the turns for the summary, where a ranking takes 25%." in result.notes


def test_a_file_without_times_or_a_known_name_is_placed_by_its_words(tmp_path, folder):
    project, labelled = Project.open_or_create(tmp_path / "project"), bulletin("mon", labelled=True)
    project.add(labelled, "ann")
    rows = "".join(f'"{turn.text}",{turn.role}\n' for turn in labelled.turns[2:])
    (folder / "output-0.csv").write_text(f"text,role\n{rows}")
    result = scored(project, folder)
    assert (result.roles["BERT"].soundbite_f1, result.covers["BERT"].coverage["role"].turns) == (1, 10)


def test_a_file_is_known_by_its_recording_whatever_its_name(tmp_path, folder):
    project, heard = Project.open_or_create(tmp_path / "project"), write_tones(tmp_path / "tape.wav")
    project.add(bulletin("mon", labelled=True, audio=heard), "ann")
    soundfile.write(tmp_path / "other.wav", np.random.default_rng(0).uniform(-0.3, 0.3, 30 * 8000), 8000)
    project.add(bulletin("tue", labelled=True, audio=tmp_path / "other.wav"), "ann")
    found = replace(project.found("mon"), id="tue", turns=(Turn(0, 24, role=Role.ANCHOR),))
    write_broadcast(found, folder / "tue.json")
    assert list(scored(project, folder).roles["BERT"].broadcasts) == ["mon"]


def test_files_that_cannot_be_used_are_named_and_the_rest_is_scored(project, folder):
    table(folder, "role", role_of, days=["mon"], name="a.csv")
    table(folder, "role", lambda _: "anchor", days=["mon"], name="b.csv")
    table(folder, "role", role_of, days=["sun"], name="c.csv")
    (folder / "config.json").write_text('{"epochs": ')
    words = " ".join(f"word{number}" for number in range(60))
    write_broadcast(bulletin("tue").with_turns([Turn(0, 24, "A", words, Role.ANCHOR)]), folder / "tue.json")
    result = scored(project, folder)
    assert list(result.roles["BERT"].broadcasts) == ["mon"] and not result.errors("BERT")
    for words in (
        "an error (config.json",
        "same thing (b.csv)",
        "2 files with no broadcast in the project (c.csv; tue",
    ):
        assert words in " ".join(result.notes)


def test_a_folder_with_nothing_to_score_is_refused(project, folder):
    with pytest.raises(FileError, match="nothing here can be scored: it needs files"):
        scored(project, folder)
    with pytest.raises(FileError, match="no such folder"):
        scored(project, folder / "typo")
    table(folder, "score", lambda _: "high")
    with pytest.raises(FileError, match=r"all.csv, line 2: .*'high' is not a number"):
        scored(project, folder)


def test_codes_are_scored_by_unit_beside_the_coders(tmp_path, folder):
    project = Project.open_or_create(tmp_path / "project")
    project.set_codebook(Codebook((DESK,)))
    for day, name in enumerate(DAYS, 2):
        project.add(coded_bulletin(name, f"2026-03-0{day}"), "ann")
    table(folder, "Desk", lambda row: ["North", "north", "west", "north", *["east"] * 4][row], range(8))
    result = scored(project, folder, models=["default"])
    assert (result.codes_of("BERT")["desk"].accuracy, result.codes_of("BERT")["desk"].units) == (0.5, 4)
    assert [(case.label, case.predicted) for case in result.errors("BERT")] == [("south", "east")] * 2
    assert result.codes["desk"].units == 6 and result.differences["BERT"]["desk"].after.value == 0.5
    assert any("count as wrong: east" in note for note in result.notes)
    with pytest.raises(NewsdeskError, match="no desk called 'east'"):
        judge(AnnotationEditor(project, "mon", "ann"), result.errors("BERT")[0], Judgement.LABEL_WRONG)


def test_the_labels_themselves_are_suspected(tmp_path, folder):
    project, labelled = Project.open_or_create(tmp_path / "project"), bulletin(labelled=True, repeats=3)
    project.add(labelled, "ann")
    write_broadcast(labelled, folder / "monday.json")
    assert "BERT agrees with every label of summary, role, topic" in scored(project, folder).as_text()


def test_the_command_names_each_folder_and_takes_its_columns(project, tmp_path, capsys):
    folders = [tmp_path / "a" / "out", tmp_path / "b" / "out", tmp_path / "default"]
    for each in folders:
        each.mkdir(parents=True)
        table(each, "guess", role_of)
    options = [word for each in folders for word in ("--predictions", str(each))]
    assert (
        main(["evaluate", str(project.folder), "--model", "default", "--json", "--column", "guess=role", *options]) == 0
    )
    printed = json.loads(capsys.readouterr().out)
    assert list(printed["roles"]) == ["default", "out", "b/out", f"{tmp_path.name}/default", "majority"]
    assert printed["differences"]["out"]["soundbite_f1"]["after"]["value"] == 1


def test_a_folders_name_stays_text_in_a_report(project, tmp_path):
    (folder := tmp_path / "R&amp;D").mkdir()
    table(folder, "role", role_of, days=["mon"])
    page = as_html(scored(project, folder)).decode()
    assert "R&amp;amp;D" in page and "R&amp;D" not in page
