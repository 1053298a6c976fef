import json
import shutil

import pytest

from newsdesk.core.codebook import NEWS
from newsdesk.core.mark import Mark, Origin
from newsdesk.core.variables import Unit, Variable
from newsdesk.formats.registry import write_broadcast
from newsdesk.formats.times import date_in
from newsdesk.project.editing.details import set_details
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.project import Project
from newsdesk.project.store.entries import AGREED, keyed, now
from newsdesk.project.team.merging import merge
from newsdesk.workflows.export import export
from newsdesk.workflows.importing.batch import import_files
from newsdesk.workflows.importing.details import outlet_in
from tests.audio.sounds import Take, muxed, speech
from tests.building import bulletin, write_tones

TABLE = "start,end,speaker,text,section,note\n0,5,Ann,Good evening,WAR,\n5,9,Bob,The river rose,Weather,Check it\n"


@pytest.fixture
def project(tmp_path):
    return Project.open_or_create(tmp_path / "project")


def coding(project, name):
    return [(turn.codes, turn.note) for turn in project.labelled(name, "ann").turns]


def test_a_file_that_came_before_the_codebook_says_so_and_gives_its_codes_later(project, tmp_path):
    (path := tmp_path / "x.csv").write_text(TABLE)
    assert "section could be imported as codes" in " ".join(import_files(project, path, annotator="ann").notes)
    project.set_codebook(NEWS)
    assert "“Weather” to the values of section" in import_files(project, path, annotator="ann").gains[0]
    assert coding(project, "x") == [({"section": "war"}, None), ({"section": "Weather"}, "Check it")]


def test_a_code_typed_on_one_row_holds_for_its_whole_unit(project, tmp_path):
    def imported(name, *cells, topics=("Flood", "Flood", "Cup", "Flood", "")):
        rows = (f"{n},{n + 1},{'AB'[n % 2]},Line {n},{topics[n]},{cell}\n" for n, cell in enumerate(cells))
        (tmp_path / "x.csv").write_text(f"start,end,speaker,text,topic,{name}\n{''.join(rows)}")
        import_files(project, tmp_path / "x.csv", annotator="ann")
        return [codes.get(name, "") for codes, _ in coding(project, "x")]

    untitled = [""] * 5
    project.set_codebook(NEWS.with_variable(Variable("editor", Unit.BROADCAST)))
    assert imported("section", "war", "", "", "", "", topics=untitled) == ["war", "", "", "", ""]
    assert imported("section", "war", "", "", "", "") == ["war", "war", "", "war", ""]
    assert imported("section", "", "crime", "", "", "", topics=untitled) == ["crime", "crime", "", "crime", ""]
    assert imported("tone", "negative", "neutral", "", "", "") == ["negative", "neutral", "", "", ""]
    assert imported("source type", "", "expert", "", "", "") == ["", "expert", "", "expert", ""]
    assert imported("editor", "", "", "Kim", "", "") == ["Kim"] * 5
    by_hand = Mark.of(project.base("x").turns[3], "section", "health", Origin.HAND, now())
    project.store_entries("x", "ann", keyed(by_hand))
    assert imported("section", "war", "", "", "", "") == ["war", "crime", "", "health", ""]


@pytest.mark.parametrize("format", ["json", "csv", "xlsx", "eaf", "textgrid", "label-studio"])
def test_the_teams_codes_and_notes_reach_a_new_project(project, tmp_path, format):
    (path := tmp_path / "x.csv").write_text(TABLE)
    project.set_codebook(NEWS)
    import_files(project, path, annotator="ann")
    exported = export(project, tmp_path / "out", format=format)
    import_files(tmp_path / "new", exported, annotator="ann")
    assert coding(new := Project.open(tmp_path / "new"), "x") == coding(project, "x")
    if format in ("json", "eaf", "label-studio"):
        assert new.variables["section"].unit is Unit.STORY and "sport" in new.variables["section"].values
    [again] = import_files(project, exported, annotator="ann").imported
    assert (again.labels, again.changes) == (0, "")


def test_a_coded_file_that_gives_way_to_another_beside_the_recording_is_named(project, tmp_path):
    (folder := tmp_path / "in").mkdir()
    write_broadcast(bulletin("x", audio=write_tones(folder / "x.wav")), folder / "x.json")
    write_broadcast(bulletin("x", labelled=True), folder / "x.csv")
    assert import_files(project, folder).notes == ["left out x.csv; to take the labels in one, import it by name"]
    assert import_files(project, folder / "x.csv").imported[0].labels == 36


def test_codes_that_cannot_be_kept_refuse_their_file_alone(project, tmp_path):
    for name, codes in (("a", {"age": 30}), ("b", {"age": "old", "mood": "calm"}), ("c", {"start": "x"}), ("d", {})):
        (tmp_path / f"{name}.json").write_text(json.dumps({"turns": [{"start": 0, "end": 1, "codes": codes}]}))
    report = import_files(project, sorted(tmp_path.glob("*.json")), annotator="ann")
    assert [fault.path.name for fault in report.faults] == ["b.json", "c.json"]
    assert (project.broadcast_ids(), [each.name for each in project.codebook.variables]) == (["a", "d"], ["age"])


@pytest.mark.parametrize(
    ("name", "date", "outlet"),
    [
        ("bbc-bulletin-2026032221", "2026-03-22", "BBC"),
        ("CNNW_20260322_180000_Newsroom", "2026-03-22", "CNN"),
        ("2026_03_22 al-jazeera", "2026-03-22", "Al Jazeera"),
        ("Tagesschau 04.03.2026", "2026-03-04", "Tagesschau"),
        ("France24 22nd March 2026", "2026-03-22", "France 24"),
        ("PBS March 22, 2026", "2026-03-22", "PBS"),
        ("新闻联播2026年03月22日", "2026-03-22", ""),
        ("news 03-04-2026", None, ""),
        ("bbc vs cnn 20260322-20260329", None, ""),
        ("abcd-20261345-120260322", None, ""),
    ],
)
def test_only_a_plain_name_gives_a_date_or_an_outlet(name, date, outlet):
    assert (date_in(name), outlet_in(name)) == (date, outlet)


@pytest.mark.parametrize(
    ("tags", "details"),
    [
        ({"date": "2026-03-22T18:00", "publisher": "Harbour FM"}, ("2026-03-22T18:00:00", "Harbour FM")),
        ({"date": "2026", "artist": "NPR News"}, (None, "NPR")),
        ({"creation_time": "2026-03-22", "artist": "Ann Vale"}, (None, "")),
    ],
)
def test_tags(project, tmp_path, tags, details):
    import_files(project, muxed(tmp_path / "x.opus", Take(speech(1), codec="libopus", tags=tuple(tags.items()))))
    assert (project.base("x").date, project.base("x").outlet) == details


def test_copies_that_correct_the_date_and_the_outlet_merge(project, tmp_path):
    project.add(bulletin(date="2026-03-01"), "ann")
    copy = Project.open(shutil.copytree(project.folder, tmp_path / "copy"))
    set_details(AnnotationEditor(project, "monday", AGREED), date="2026-03-02")
    set_details(AnnotationEditor(copy, "monday", AGREED), outlet="Harbour FM")
    merge(project, copy.folder)
    [merged] = project.training_broadcasts()
    assert (merged.date, merged.outlet) == ("2026-03-02", "Harbour FM")


def test_a_broadcast_stays_itself_when_its_date_is_corrected(project, tmp_path):
    def imported(date):
        write_broadcast(bulletin("voa-20260322", date=date), tmp_path / "x.json")
        notes = import_files(project, tmp_path / "x.json", annotator="ann").notes
        [name] = project.broadcast_ids()
        return project.base(name).date, project.base(name).outlet, len(notes)

    assert imported(None) == ("2026-03-22", "VOA", 0)
    assert imported("2026-03-21") == imported(None) == ("2026-03-21", "VOA", 0)
    set_details(AnnotationEditor(project, "voa-20260322", AGREED), date="2026-03-20")
    assert imported("2026-03-20") == imported("2026-03-21") == ("2026-03-20", "VOA", 0)
    assert imported("2026-03-19") == ("2026-03-20", "VOA", 1)
