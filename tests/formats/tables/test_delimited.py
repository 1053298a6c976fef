import csv

import pytest
from msgspec.structs import replace

from tests.formats.examples import AWKWARD

ROWS = [(1.5, 62, "José", "Hello, you."), (62, 70.25, "Bob", "Yes.")]


@pytest.mark.parametrize(
    "content",
    [
        'start,end,speaker,text\n1.5,62,José,"Hello, you."\n62,70.25,Bob,Yes.',
        "sep=;\nRundown;;;\n;;;\nSTART;END;Speaker Name;TEXT\n"
        "1,5;62;José;Hello, you.\n;;;\n62;70,25;Bob;Yes.\nTotal;;;\n",
        "Text\tWho\tBegin Time - hh:mm:ss.ms\tDuration (s)\n"
        "Hello, you.\tJosé\t00:00:01.500\t60.5\nYes.\tBob\t1:02\t8.25 s\n",
        "#|start_ms|endMs|speaker|text\n1|1,500|62000|José|Hello, you.\n2|62000|70250|Bob|Yes.\n",
        "start, end, speaker, text\n1.5, 62, José, Hello, you.\nstart, end, speaker, text\n62, 70.25, Bob, Yes.\n",
        "José\t1.5\t62\t60.5\tHello, you.\nBob\t62\t70.25\t8.25\tYes.\n",
    ],
)
def test_tables_as_people_save_them(read, content):
    assert read("x.csv", content.encode("cp1252")).rows == ROWS


def test_labels_in_any_spelling(read):
    found = read("x.csv", "start,end,role,story,summary\n0,1,Host,(No story),FALSE\n1,2,sound bite,Flood,x\n2,3,NA,,\n")
    assert found.labels == [("anchor", "", False), ("soundbite", "Flood", True), (None, None, None)]


def test_whispers_tsv_is_in_milliseconds_and_unquoted(read):
    found = read("x.tsv", 'start\tend\ttext\n0\t2000\t"Go on\n2000\t4000\tthen."\n')
    assert found.rows == [(0, 4, "", '"Go on then."')]


def test_thousands_are_told_from_decimals_by_the_order_of_rows(read):
    content = 'start,end,speaker\n900,950,A\n"1,250","1,300",B\n'
    assert [row[:2] for row in read("x.csv", content).rows] == [(900, 950), (1250, 1300)]


def test_missing_times_are_estimated(read):
    assert [row[:2] for row in read("x.csv", "time,speaker,text\n0:05,A,a\n0:09,B,b\n").rows] == [(5, 9), (9, 9.37)]
    assert [turn.estimated for turn in read("x.csv", "speaker,text\nA,a\nB,b\n").turns] == [True, True]


def test_unknown_headers_are_guessed_and_can_be_chosen(read):
    found = read("x.csv", "a,b,c,d\n0,5,Ann,Flood\n5,9,Bob,Sport\n")
    assert (found.said, found.layout.ambiguous) == ([("Ann", ""), ("Bob", "")], True)
    chosen = read("x.csv", columns={"D": "speaker", "3": "topic"})
    assert ([(t.speaker, t.topic) for t in chosen.turns], chosen.layout.ambiguous) == (
        [("Flood", "Ann"), ("Sport", "Bob")],
        False,
    )


def test_a_column_of_recordings_gives_several_broadcasts(read):
    assert [b.id for b in read("x.csv", "file,start,end\nmon,0,1\ntue,0,1\nmon,1,2\n").broadcasts] == ["mon", "tue"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("soon,2,hi,anchor\n", "'soon' is not a time"),
        ("1,2,hi,ancor\n", "'ancor' is not a role"),
        ('1,2,"hi', "a quote is never closed"),
        ("1,2", "the last row lacks cells"),
        ("1,2,hi, there,anchor\n", "this row has 5 cells"),
    ],
)
def test_damage_names_its_line(refusal, row, cause):
    assert refusal("x.csv", f'start,end,text,role\n0,1,"two\nlines",anchor\n{row}').startswith(f"4: {cause}")


@pytest.mark.parametrize("name", ["x.csv", "x.tsv"])
def test_all_but_word_times_come_back(read, write, name):
    found = read(write(AWKWARD, name).name)
    without_ids = found.broadcast.with_turns(replace(turn, id="") for turn in found.turns)
    assert without_ids == AWKWARD.with_turns(replace(turn, words=()) for turn in AWKWARD.turns)


def test_no_cell_is_a_formula(write):
    with write(AWKWARD, "x.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.DictReader(file))[2]["text"] == "'=1+1, 今天的新闻"


def test_a_row_of_units_and_names_in_the_text(read):
    found = read("x.csv", "start,end,text\n(ms),(ms),\n0,50,Ann: Hello.\n50,90,Bob: Yes.\n")
    assert found.rows == [(0, 0.05, "Ann", "Hello."), (0.05, 0.09, "Bob", "Yes.")]


def test_an_end_long_before_its_start_is_refused(refusal):
    assert refusal("x.csv", "start,end\n12:00,1:30\n") == "2: this entry ends (90 s) before it starts (720 s)"


def test_a_mistyped_choice_is_refused(refusal):
    assert "no column 'speakr', only start, end" in refusal("x.csv", "start,end\n0,1\n", columns={"speakr": "speaker"})


def test_a_turn_inside_another_does_not_turn_decimals_into_thousands(read):
    content = "start,end,speaker\n0,5,A\n0.5,1.001,B\n"
    assert [row[:2] for row in read("x.csv", content).rows] == [(0, 5), (0.5, 1.001)]


def test_a_column_of_story_ids_gives_the_topics_where_there_are_no_titles(read):
    assert read("x.csv", "start,end,speaker,Story ID\n0,1,A,7\n").labels == [(None, "7", None)]
    found = read("x.csv", "start,end,speaker,Story ID,slug\n0,1,A,7,Brief\n1,2,A,8,Brief\n2,3,B,8,Brief\n")
    assert (found.stories, found.labels[0]) == ([0, 1, 1], (None, "Brief", None))


@pytest.mark.parametrize(
    "spelling", ["2026-03-22T18:00", "2026/3/22", "22.03.2026", "22/03/2026", "3/22/2026 0:00", "22 Mar 2026"]
)
def test_a_date_that_a_spreadsheet_respelled(read, spelling):
    assert read("x.csv", f"start,end,speaker,date\n0,1,A,{spelling}\n").broadcast.date == "2026-03-22"


def test_a_date_that_may_be_two_days_is_left_out_and_reported(read):
    found = read("x.csv", "start,end,speaker,date\n0,1,A,3/4/2026\n")
    assert (found.broadcast.date, found.notes) == (None, "x.csv: left out the date '3/4/2026': write it as 2026-03-02")


def test_a_name_with_its_accent_stored_in_two_ways_is_one_name(read):
    found = read("x.csv", "start,end,speaker,topic\n0,1,Zoe\u0308,Café\n1,2,Zoë,Cafe\u0301\n")
    assert [(turn.speaker, turn.topic) for turn in found.turns] == [("Zoë", "Café")] * 2
