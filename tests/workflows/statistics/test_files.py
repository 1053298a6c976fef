import csv
import json
from collections import Counter
from xml.etree import ElementTree

import pytest
from openpyxl import load_workbook

from newsdesk import stats, write_stats
from newsdesk.cli.main import main
from tests.workflows.statistics.study import ANCHOR, programme


def run(capsys, project, *words):
    status = main(["stats", str(project.folder), *map(str, words)])
    return status, *capsys.readouterr()


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_command_prints_json_or_a_table_with_its_notes_apart(project, capsys):
    status, out, err = run(capsys, project, "--by", "section,date", "--json")
    assert (status, json.loads(out)) == (0, stats(project, ["section", "date"]).rows)
    assert list(json.loads(out)[0]) == ["section", "date", "seconds", "share", "turns", "median_seconds"]
    assert "is uncoded for section" in err
    lines = run(capsys, project, "--by", "section")[1].splitlines()
    assert " ".join(lines[2].split()) == "war 1 min 04 s 80.0% 5 10 s"
    assert lines[-1].split()[:6] == ["(uncoded)", "1", "min", "40", "s", "–"]


def test_the_table_of_every_turn_gives_the_commands_figures(project, capsys, tmp_path):
    project.add(programme("friday", [(5, "=cmd()", ANCHOR, "Siege", "war")]), "bo")
    assert run(capsys, project, "-o", tmp_path / "turns.csv")[:2] == (0, f"{tmp_path / 'turns.csv'}\n")
    rows = read(tmp_path / "turns.csv")
    assert rows[0]["speaker"] == "'=cmd()"
    wanted = {"broadcast": "monday", "date": "2026-03-02", "outlet": "BBC", "story": "Siege", "coder": "ann"}
    assert wanted.items() <= rows[1].items() and (rows[1]["role_origin"], rows[1]["summary_origin"]) == ("imported", "")
    run(capsys, project, "--by", "section", "-o", tmp_path / "sections.CSV")
    totals = Counter()
    for row in rows:
        totals[row["section"]] += float(row["duration"])
    assert totals == {row["section"]: float(row["seconds"]) for row in read(tmp_path / "sections.CSV")}
    assert totals == {"war": 69, "sport": 16, "(no story)": 6, "": 100}


def test_a_workbook_has_numbers_dates_and_no_formulas(project, tmp_path):
    project.add(programme("friday", [(5, "=1+1", ANCHOR, "Siege", "war")], "2026-03-06"), "ann")
    write_stats(project, tmp_path / "turns.xlsx")
    headings, first, *_ = load_workbook(tmp_path / "turns.xlsx").active.iter_rows()
    cells = {heading.value: cell for heading, cell in zip(headings, first, strict=True)}
    assert (cells["duration"].value, cells["speaker"].value, cells["speaker"].data_type) == (5, "=1+1", "s")
    assert cells["date"].value.day == 6


def test_a_chart_stands_on_its_own(project, tmp_path):
    project.add(programme("friday", [(5, "$x$\x1b<b>", ANCHOR, "Siege", "war")]), "ann")
    write_stats(project, tmp_path / "who.svg", "speaker,section")
    texts = [text.strip() for text in ElementTree.parse(tmp_path / "who.svg").getroot().itertext()]
    assert {"Airtime by speaker and section", "$x$ <b>", "war", "(uncoded)"} <= set(texts)
    assert any("is uncoded for section" in text for text in texts)
    write_stats(project, tmp_path / "lengths.png", chart="lengths")
    assert (tmp_path / "lengths.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "say what to count by"),
        (("--by", "role", "-o", "out.pdf"), "out.pdf: end its name in .csv"),
        (("-o", "out.png"), "needs something to count by"),
        (("-o", "out.png", "--chart", "lengths", "--where", "section=arts"), "no turns to chart"),
        (("--by", "role", "-o", "mine.csv"), "newsdesk did not write this file"),
        (("--by", "role", "-o", "study/project.json", "--overwrite"), "a project keeps its own files here"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(project, capsys, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text("mine")
    status, out, err = run(capsys, project, *words)
    assert (status, out) == (1, "") and cause in err
    assert {path.name for path in tmp_path.iterdir()} == {"study", "mine.csv"}
    assert (tmp_path / "mine.csv").read_text() == "mine"
