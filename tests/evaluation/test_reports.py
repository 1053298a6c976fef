import base64
import csv
import io
import json
import re

from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Role
from newsdesk.core.verdict import Judgement, Verdict
from newsdesk.evaluation.errors.cue_words import strongest_cues
from newsdesk.evaluation.report import files
from tests.building import bulletin
from tests.evaluation.mistakes import evaluation

HOSTILE = "=1+$\\frac{$<script>"


def hostile_evaluation():
    monday = bulletin(HOSTILE, labelled=True)
    monday = monday.with_turns(replace(turn, speaker=HOSTILE, text=f"{HOSTILE} {turn.text}") for turn in monday.turns)
    result = evaluation([monday, bulletin("tuesday", labelled=True)])
    verdict = Verdict("t4000", Kind.ROLE, Judgement.MODEL_WRONG, HOSTILE, "soundbite", "reporter")
    result.verdicts = {(HOSTILE, "t4000", Kind.ROLE): verdict}
    return result


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_the_page_is_self_contained_and_keeps_text_as_text():
    page = files.as_html(hostile_evaluation()).decode()
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(sources) == 8
    pictures = [base64.b64decode(source.removeprefix("data:image/svg+xml;base64,")).decode() for source in sources]
    assert any("=1+$\\frac{$&lt;script&gt;" in picture for picture in pictures)


def test_csv_has_the_figures_and_no_formula():
    tables, errors = (
        rows(files.tables_as_csv(hostile_evaluation())),
        rows(files.errors_as_csv(hostile_evaluation())),
    )
    f1 = next(
        row for row in tables if (row["table"], row["row"], row["column"]) == ("roles", "Default", "Soundbite F1")
    )
    assert (f1["value"], f1["low"], f1["high"]) == ("0.8", "0.8", "0.8")
    assert (errors[0]["error"], errors[0]["verdict"]) == ("wrong role", "model wrong")
    assert not any(cell.startswith("=") for row in errors for cell in row.values())


def test_json_has_scores_tables_and_errors():
    report = json.loads(files.as_json(hostile_evaluation()))
    assert report["roles"]["default"]["soundbite_f1"] == 0.8
    assert ["Default: wrong role", 2, 1, 0, 0] in report["tables"]["errors"]["rows"]
    assert report["errors"][0]["note"] == HOSTILE


def test_cue_words_belong_to_their_role():
    cues = strongest_cues([bulletin(labelled=True, repeats=2)], most=30)
    assert "never" in [cue.words for cue in cues[Role.SOUNDBITE]]
    assert "never" not in [cue.words for cue in cues[Role.ANCHOR]]
    assert len(cues[Role.SOUNDBITE][0].turns) == 6


def test_the_slices_reach_the_text_and_the_json_and_codes_reach_the_errors():
    days = [bulletin(f"day{n}", labelled=True) for n in range(4)]
    coded = [
        each.with_turns(t.with_labels({"tone": HOSTILE if t.start == 4 else "calm"}) for t in each.turns)
        for each in days
    ]
    result = evaluation(coded)
    found = next(
        each for each in json.loads(files.as_json(result))["slices"]["default"] if each["error"] == "wrong role"
    )
    assert [found[key] for key in ("by", "values", "errors", "rate", "other_rate")] == ["tone", [HOSTILE], 4, 1, 0]
    assert f"Wrong role, tone: {HOSTILE}" in result.as_text()
    assert rows(files.errors_as_csv(result))[0]["code:tone"].endswith(HOSTILE)
