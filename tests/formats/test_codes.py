"""Codes, flags and notes go through every format that can hold them, and none is dropped in silence."""

import json
from random import Random

import pytest
from msgspec.structs import replace
from openpyxl import load_workbook
from pympi import Eaf

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.codebook import Codebook
from newsdesk.core.variables import Unit, Value, Variable
from newsdesk.formats.registry import read_file, write_broadcast
from newsdesk.formats.source import ReadOptions

SECTION = Variable.closed("section", Unit.STORY, [Value("war", "Armed conflict"), "sport", "N/A", "=1"], "Its subject")
CODEBOOK = Codebook(
    (
        SECTION,
        Variable.closed("source type", Unit.SPEAKER, ["official", "citizen"]),
        Variable.closed("tone", Unit.TURN, ["good", "bad"]),
        Variable("score", Unit.TURN, is_number=True),
        *(Variable(name, Unit.TURN) for name in ("words", "subject", "to@from", "unused")),
    )
)
CODED = Broadcast(
    "x",
    (
        Turn(
            0, 4, "Ann", "Good evening.", codes={"section": "war", "score": 0, "tone": "bad"}, note='See "this"\nagain'
        ),
        Turn(4, 9, "Bob", "It rose.", codes={"section": "N/A", "score": -2.5, "source type": "citizen"}, note=""),
        Turn(8, 12, "Ann", "Sport.", codes={"section": "=1", "words": "a, b", "subject": "NA", "to@from": "Zoë"}),
        Turn(12, 15, "Cy", "No.", codes={"source type": "official", "tone": "good"}, predicted=("source type",)),
    ),
    outlet="Radio 4",
)
FORMATS = {"x.json": None, "x.csv": None, "x.tsv": None, "x.xlsx": None, "x.eaf": None, "x.TextGrid": None}
FORMATS["ls.json"] = "label-studio"
TABLE = "start,end,speaker,text,{}\n0,4,Ann,Good evening.,{}\n4,9,Bob,It rose.,{}\n"


def coding(turns):
    return [(turn.start, turn.speaker, turn.text, turn.codes, turn.note, set(turn.predicted)) for turn in turns]


def codes(found):
    return [turn.codes for turn in found.turns]


@pytest.mark.parametrize("known", [CODEBOOK, Codebook()], ids=["known", "unknown"])
@pytest.mark.parametrize("name", FORMATS)
def test_round_trip(tmp_path, name, known):
    write_broadcast(CODED, tmp_path / name, FORMATS[name], codebook=CODEBOOK)
    found = read_file(tmp_path / name, ReadOptions(codebook=known))
    assert coding(found.broadcasts[0].turns) == coding(CODED.turns)
    assert found.broadcasts[0].outlet == ("" if name == "x.TextGrid" else "Radio 4")
    assert not (found.notes or found.is_doubtful)


@pytest.mark.parametrize("name", FORMATS)
def test_random_variables_and_values_come_back(tmp_path, name):
    names = ["name", "time", "who", "comment", "language", "speech", "phones", "word", "a:b", "政治"]
    names += ["source", "source type", "role played", "story type", "file", "label", "text type", "<b>&", "Ann", "7"]
    texts = [
        "none",
        "NA",
        "-",
        "?",
        "1",
        "2.0",
        "007",
        "yes",
        "sil",
        "(no story)",
        "'x",
        '"q"',
        "a;b",
        "+3",
        "#REF!",
        "é",
    ]
    for chance in map(Random, range(6)):
        values = {each: chance.sample(texts, 3) for each in chance.sample(names, 4)}
        codebook = Codebook(tuple(Variable.closed(each, Unit.TURN, listed) for each, listed in values.items()))
        turns = []
        for start in range(0, 12, 3):
            given = {each: chance.choice(listed) for each, listed in values.items() if chance.random() < 0.7}
            turn = Turn(start, start + chance.choice([2, 4]), chance.choice(["Ann", "Bob"]), "It rose.", codes=given)
            turns.append(
                replace(turn, predicted=tuple(given)[: chance.randrange(3)], note=chance.choice([None, *texts]))
            )
        write_broadcast(Broadcast("x", tuple(turns)), tmp_path / name, FORMATS[name], codebook=codebook)
        [found] = read_file(tmp_path / name, ReadOptions(codebook=codebook)).broadcasts
        assert coding(found.turns) == coding(turns)


@pytest.mark.parametrize("name", ["x.json", "x.eaf", "ls.json"])
def test_the_codebook_travels_with_the_file(tmp_path, name):
    write_broadcast(CODED, tmp_path / name, FORMATS[name], codebook=CODEBOOK)
    assert read_file(tmp_path / name).codebook == CODEBOOK


def test_elan_and_excel_offer_the_values(tmp_path):
    for name in ("x.eaf", "x.xlsx"):
        write_broadcast(CODED, tmp_path / name, codebook=CODEBOOK)
    eaf = Eaf(tmp_path / "x.eaf")
    assert eaf.get_parameters_for_linguistic_type("section")["CONTROLLED_VOCABULARY_REF"] == "section"
    assert eaf.get_cv_entries("section")["war"][0] == [("war", "und", "Armed conflict")]
    sheet = load_workbook(tmp_path / "x.xlsx").active
    assert (sheet["J1"].value, sheet["K3"].value, sheet["H4"].value, sheet["H4"].data_type) == ("tone", -2.5, "=1", "s")
    assert [each.formula1 for each in sheet.data_validations.dataValidation if "J2" in each.sqref] == ['"good,bad"']


def test_a_format_says_that_it_cannot_hold_them(tmp_path):
    write_broadcast(CODED, tmp_path / "x.srt", notify=(notes := []).append)
    assert notes == ["x.srt: SRT cannot hold codes, notes"]


def test_a_column_is_matched_in_any_case_and_keeps_a_strange_value(read):
    found = read("x.csv", TABLE.format("Source_Type", "OFFICIAL", "witness"), codebook=CODEBOOK)
    assert codes(found) == [{"source type": "official"}, {"source type": "witness"}]


def test_a_table_that_went_through_a_spreadsheet_or_r(read):
    header = ",Start,End,Speaker,Text,Role,Topic,Summary,score,Broadcast,date,outlet\n"
    found = read("x.csv", header + '1,0,4,Ann,Hello.,NA,NA,NA,"1,200.5",x,46103,NA\n')
    assert (codes(found), found.broadcast.date, found.broadcast.outlet) == ([{"score": 1200.5}], "2026-03-22", "")


def test_what_is_no_number_is_refused_with_its_line(refusal):
    assert refusal("x.csv", TABLE.format("score", "NA", "high"), codebook=CODEBOOK).startswith("3: in score, 'high' is")


def test_an_unknown_column_is_offered_and_taken_when_asked_for(read):
    found = read("x.csv", TABLE.format("Mood,age", "calm,30", "angry,41.5"))
    assert (codes(found), found.layout.offers) == ([{}, {}], ["Mood", "age"])
    assert "--make-variables, or --column Mood=variable" in found.notes
    assert codes(read("x.csv", make_variables=True)) == [{"Mood": "calm", "age": 30}, {"Mood": "angry", "age": 41.5}]
    assert codes(read("x.csv", columns={"mood": "variable"}))[0] == {"Mood": "calm"}
    assert codes(read("x.csv", columns={"mood": "tone", "6": "variable:Years"}, codebook=CODEBOOK))[0] == {
        "tone": "calm",
        "Years": 30,
    }


@pytest.fixture
def elan(tmp_path):
    """Utterances with a vocabulary on a dependent tier, and a free tier of sections."""
    eaf = Eaf()
    eaf.add_language("en")
    eaf.add_controlled_vocabulary("stances")
    for value in ("for", "against", "undecided"):
        eaf.add_cv_entry("stances", value, [(value, "en", f"Is {value}")])
    eaf.add_linguistic_type("coded", param_dict={"LINGUISTIC_TYPE_ID": "coded", "CONTROLLED_VOCABULARY_REF": "stances"})
    eaf.add_tier("Ann")
    eaf.add_tier("Ann_stance", "coded", "Ann")
    eaf.add_tier("Ressort")
    for start, stance in ((0, "for"), (4000, "for"), (8000, "against")):
        eaf.add_annotation("Ann", start, start + 3900, "The river rose again in the night.")
        eaf.add_ref_annotation("Ann_stance", "Ann", start + 1, stance)
    eaf.add_annotation("Ressort", 0, 12000, "war")
    eaf.to_file(tmp_path / "x.eaf")


def test_an_elan_vocabulary_becomes_a_variable_and_grouping_keeps_its_codes(read, elan, tmp_path):
    found = read("x.eaf")
    assert (found.layout.offers, [turn.speaker for turn in found.turns]) == (["Ann_stance", "Ressort"], ["Ann"])
    taken = read_file(tmp_path / "x.eaf", ReadOptions(make_variables=True))
    assert [(turn.start, turn.codes) for turn in taken.broadcasts[0].turns] == [
        (0, {"stance": "for", "Ressort": "war"}),
        (8, {"stance": "against", "Ressort": "war"}),
    ]
    assert taken.codebook.find("stance").values["undecided"].description == "Is undecided"


def test_a_point_that_may_part_thousands_is_never_guessed_beside_a_decimal_comma(read, refusal):
    table = "start;end;text;score\n0;1;One;1,5\n1;2;Two;1.200\n"
    assert "in score, '1.200' is unclear beside '1,5'" in refusal("x.csv", table, codebook=CODEBOOK)
    assert read("x.csv", table.replace("1,5", "1.5"), codebook=CODEBOOK).turns[1].codes == {"score": 1.2}
    assert read("x.csv", table, columns={"score": "variable"}).turns[1].codes == {"score": "1.200"}


def test_json_as_a_script_writes_it(read, refusal):
    turns = [
        {"start": 0, "end": 1, "codes": {"Section": "war", "tone": None}, "predicted": "section", "flag": True},
        {"start": 1, "end": 2, "tone": "good", "note": {"by": "another program"}},
    ]
    first, second = read("x.json", json.dumps({"codes": {"score": 3}, "turns": turns}), codebook=CODEBOOK).turns
    assert (first.codes, first.predicted, first.note) == ({"score": 3, "Section": "war"}, ("Section",), "")
    assert (second.codes, second.extras) == ({"score": 3, "tone": "good"}, {"note": {"by": "another program"}})
    turns[1]["codes"] = {"section": ["war", "sport"]}
    assert "turn 2: the code for 'section' must be one value" in refusal("x.json", json.dumps({"turns": turns}))


def test_another_programs_outlet_is_carried_through(read, write):
    found = read("x.json", json.dumps({"outlet": {"id": 5}, "turns": []})).broadcast
    assert (found.outlet, json.loads(write(found, "y.json").read_text())["outlet"]) == ("", {"id": 5})


def test_label_studio_choices_for_a_whole_task_are_codes_of_every_turn(read):
    region = {"id": "a", "from_name": "speaker", "type": "labels", "value": {"start": 0, "end": 2, "labels": ["Ann"]}}
    whole = {"id": "b", "from_name": "genre", "type": "choices", "value": {"choices": ["bulletin"]}}
    found = read("x.json", json.dumps([{"data": {}, "annotations": [{"result": [region, whole]}]}]))
    assert found.layout.offers == ["genre"]
    assert codes(read("x.json", make_variables=True)) == [{"genre": "bulletin"}]
