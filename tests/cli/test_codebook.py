import json

import pytest
from msgspec.structs import replace

from newsdesk.cli.main import main
from newsdesk.core.variables import Unit, Variable
from newsdesk.project.project import Project
from tests.building import bulletin

SECTION = {"name": "section", "unit": "story", "values": ["war", "sport"]}


@pytest.fixture
def run(tmp_path, capsys):
    def ran(content=None, *options, encoding="utf-8"):
        file = tmp_path / "book.json"
        file.write_text(content if isinstance(content, str) else json.dumps(content, ensure_ascii=False), encoding)
        status = main(["codebook", str(tmp_path / "study"), *[str(file)] * (content is not None), *options])
        output = capsys.readouterr()
        return status, output.out + output.err

    return ran


def test_it_makes_the_project_and_prints_the_codebook_back_with_every_key(run):
    war = {"name": "Krieg <b>", "description": "Kämpfe", "key": "k", "colour": "#aa0000", "code": [1, {"a": None}]}
    variables = [
        SECTION | {"values": ["sport", war], "key": "q", "type": "ordinal", "source": "Smith 2001"},
        {"name": "age", "unit": "speaker", "type": "number"},
        {"name": "remark", "unit": "broadcast", "type": "text"},
    ]
    book = {"title": "Study", "variables": variables}
    assert run(book, encoding="utf-16")[0] == 0
    assert json.loads(run()[1]) == book
    variables[0]["values"].reverse()
    run(book)
    assert json.loads(run()[1]) == book


def test_it_reads_a_file_as_people_type_it(run):
    values = [1, 2.0, True, {"Name": " a  b ", "Color": "Red"}]
    run([{"Name": "Tone", "UNIT": "Story", "Values": values}, {"name": "n", "unit": "turn", "values": "number"}])
    tone, number = json.loads(run()[1])["variables"]
    assert (tone["values"], number["type"]) == (["1", "2", "yes", {"name": "a b", "colour": "#ff0000"}], "number")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("section,story", "not a codebook"),
        ('{"variables": [\n{"name": "a",}]}', "line 2"),
        ({"turns": []}, "not a codebook"),
        (["section"], "not a codebook"),
        ([SECTION | {"unit": "week"}], "'week'"),
        ([SECTION | {"name": " "}], 'no "name"'),
        ([SECTION | {"name": "Role"}], "uses the name"),
        ([SECTION, SECTION | {"name": "Section"}], "two variables"),
        ([SECTION | {"values": ["war", "war"]}], "two values of section"),
        ([SECTION | {"values": "war, sport"}], "must be a list"),
        ([SECTION | {"type": "number"}], "either"),
        ([SECTION | {"values": [{"name": "a", "key": "k"}, {"name": "b", "key": "K"}]}], "both have the key K"),
        ([SECTION | {"values": [{"name": "a", "colour": "warm"}]}], "not a colour"),
        ([SECTION | {"values": list(range(1001))}], "at most 1,000"),
    ],
)
def test_a_bad_file_is_named_with_the_cause_and_makes_no_project(run, tmp_path, content, cause):
    status, said = run(content)
    assert status == 1 and "book.json" in said and cause in said
    assert not (tmp_path / "study").exists()


def test_labels_are_carried_by_formerly_and_dropped_only_when_asked(run, tmp_path):
    run([SECTION])
    project = Project.open(tmp_path / "study")
    project.add(bulletin().with_turns(replace(turn, codes={"section": "war"}) for turn in bulletin().turns), "ann")
    status, said = run([SECTION | {"values": ["conflict"]}])
    assert status == 1 and "“war” (12 turns)" in said
    assert run([SECTION | {"values": [{"name": "conflict", "formerly": "war"}]}])[0] == 0
    assert project.labelled("monday").turns[0].codes == {"section": "conflict"}
    assert "Set aside" in run(None, "--news", "--remove")[1]


def test_numbers_are_read_as_people_write_them_unless_that_is_ambiguous():
    age = Variable("age", Unit.TURN, is_number=True)
    assert [age.parse(text) for text in ("0", " 3,5", "0,125", "\N{MINUS SIGN}2.0", "1e3", "")] == [
        0,
        3.5,
        0.125,
        -2,
        1000,
        None,
    ]
    for text in ("1,200", "nan", "inf", "1e999", "old"):
        with pytest.raises(ValueError, match="not a number"):
            age.parse(text)
