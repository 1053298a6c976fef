import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Role, Turn, Word
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import Span
from newsdesk.formats.json.newsdesk_json import decode, encode
from tests.formats.examples import AWKWARD

WORDS = (Word(0.0, 1.0, "Good"), Word(1.0, 2.0, "evening"))


def test_every_field_comes_back(tmp_path):
    turns = [
        *AWKWARD.turns,
        Turn(20, 22, words=WORDS, recognised=WORDS, id="a", extras={"score": [1, {"x": None}]}),
        Turn(22, 24, words=WORDS, recognised=WORDS[:1]),
        Turn(24, 25, recognised=()),
    ]
    whole = replace(AWKWARD.with_turns(turns), audio=tmp_path / "a" / "b.mp3", music=(Span(1, 2),), extras={"by": "x"})
    assert decode(encode(whole, tmp_path / "c"), tmp_path / "c" / "other.json") == whole


def test_another_programs_key_makes_way_for_newsdesks_own(tmp_path):
    turn = Turn(0, 1, codes={"tone": "good"}, note="", extras={"codes": [1], "flag": "red"})
    back = decode(encode(Broadcast("e", (turn,), outlet="BBC", extras={"outlet": 5}), tmp_path), tmp_path / "e.json")
    assert back.turns == (replace(turn, extras={"source_codes": [1], "source_flag": "red"}),)
    assert (back.outlet, back.extras) == ("BBC", {"source_outlet": 5})


def test_the_stored_form_is_one_turn_a_line(tmp_path):
    turn = Turn(0.0, 2.0, "S1", "Good evening", Role.ANCHOR, "", True, words=WORDS, recognised=WORDS)
    content = encode(Broadcast("e", (turn,), audio=tmp_path / "sound" / "e.mp3"), tmp_path / "out")
    assert content.decode().splitlines() == [
        '{"newsdesk": 1, "id": "e", "audio": "../sound/e.mp3", "turns": [',
        '{"start": 0.0, "end": 2.0, "speaker": "S1", "text": "Good evening", "role": "anchor", "topic": "", '
        '"summary": true, "words": [[0.0, 1.0, "Good"], [1.0, 2.0, "evening"]], "recognised": true}',
        "]}",
    ]


def test_values_as_scripts_and_people_write_them(read):
    turns = [{"start": "1:02,5", "end": 70, "speaker": 3, "text": None, "role": "Anchor", "summary": 1}]
    found = read("x.json", json.dumps({"turns": turns}).encode("utf-16"))
    assert (found.broadcast.id, found.rows, found.labels) == ("x", [(62.5, 70, "3", "")], [("anchor", None, True)])


def test_turns_are_sorted_unless_their_order_is_kept(read):
    content = '{"turns": [{"start": 5, "end": 6}, {"start": 1, "end": 2}]}'
    assert [turn.id for turn in read("x.json", content).turns] == ["t1000", "t5000"]
    assert [turn.id for turn in read("x.json", content, keep_order=True).turns] == ["t5000", "t1000"]


@pytest.mark.parametrize(
    ("turn", "cause"),
    [
        ('{"start": 5, "end": 4}', "it ends (4 s) before it starts (5 s)"),
        ('{"start": -1, "end": 4}', "negative time"),
        ('{"start": 1, "end": 1e12}', "limit of 168 hours"),
        ('{"start": NaN, "end": 4}', 'no "start"'),
        ('{"start": 1}', 'no "end"'),
        ('{"start": 1, "end": 2, "role": "boss"}', "'boss' is not a role"),
        ("[1, 2]", 'expected "object"'),
    ],
)
def test_a_bad_turn_is_refused_with_its_line(refusal, turn, cause):
    message = refusal("x.json", f'{{"newsdesk": 1, "turns": [\n{{"start": 0, "end": 1}},\n{turn}\n]}}')
    assert message.startswith("3: turn 2: ")
    assert cause in message


def test_damaged_and_newer_files_are_refused(refusal):
    assert "newer newsdesk" in refusal("x.json", '{"newsdesk": 2, "turns": {}}')
    assert refusal("x.json", '{"turns": [\n{"start": 0, "e').startswith("2: the JSON stops before its end")
    assert refusal("x.json", '{"turns": [\n{"start": 0 "end": 1}]}').startswith("2: not valid JSON")
    assert "before it starts" in refusal("x.json", '{"turns": [{"start": 0, "end": 1, "words": [[2, 1, "a"]]}]}')


def test_nothing_is_written_that_could_not_be_read():
    with pytest.raises(NewsdeskError, match="cannot be saved"):
        encode(Broadcast("x", (Turn(float("nan"), 1),)), Path())


@pytest.mark.parametrize(("given", "date"), [("22.03.2026", "2026-03-22"), ("2026-03-22T18:00",) * 2, ("spring",) * 2])
def test_a_date_is_respelled_only_where_nothing_is_lost(read, given, date):
    assert read("x.json", f'{{"date": "{given}", "turns": []}}').broadcast.date == date


def test_doubts_are_listed_apart_so_that_a_word_stays_three_values(tmp_path):
    words = (WORDS[0], Word(1.0, 2.0, "evening", doubtful=True))
    turn = Turn(0.0, 2.0, text="Good evening", words=words, recognised=words, language="fr", provisional=True)
    content = encode(Broadcast("e", (turn,)), tmp_path)
    assert b'[1.0, 2.0, "evening"]], "doubtful": [1]' in content
    assert decode(content, tmp_path / "e.json").turns == (turn,)
    scored = b'{"turns": [{"start": 0, "end": 1, "words": [[0.0, 1.0, "Good", 0.93]]}]}'
    assert decode(scored, tmp_path / "e.json").turns[0].words == WORDS[:1]
