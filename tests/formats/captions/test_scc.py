import pytest
from ttconv.scc import reader

LOAD, SHOW, CLEAR, ROLL, RETURN, PAINT, TOP, BOTTOM = (
    f"{code} {code}" for code in ("9420", "942f", "942c", "9425", "94ad", "9429", "9440", "94e0")
)


def sent(text):
    return (text.encode() + b"\x80" * (len(text) % 2)).hex(" ", 2)


def scc(*lines):
    return "Scenarist_SCC V1.0\n\n" + "".join(f"{time}\t{' '.join(data)}\n\n" for time, *data in lines)


POP_ON = scc(
    ("00:10:01;00", LOAD, BOTTOM, sent("rose."), TOP, sent("ANN: The river"), SHOW),
    (
        "00:10:03;00",
        LOAD,
        TOP,
        sent("BOB: Tres"),
        "9137 9137",
        sent(" U"),
        "92a4 92a4",
        sent("ber"),
        "91ae 91ae",
        sent("<i>"),
        SHOW,
    ),
    ("00:10:06;00", CLEAR),
)


def test_pop_on_captions_last_as_long_as_ttconv_shows_them(read):
    found = read("x.scc", POP_ON)
    assert found.said == [("ANN", "The river rose."), ("BOB", "Tres♪ Über <i>")]
    shown = [
        float(time) for p in reader.to_model(POP_ON).get_body().first_child() for time in (p.get_begin(), p.get_end())
    ]
    assert [time for row in found.rows for time in row[:2]] == pytest.approx(shown, abs=0.002)


@pytest.mark.parametrize("opening", [(ROLL, RETURN, BOTTOM), (PAINT, CLEAR, BOTTOM)])
def test_live_captions_on_a_programme_clock_are_read_once(read, opening):
    texts = [">>> THE RIVER", "ROSE.", ">> Reporter: IT DID."]
    found = read("x.scc", scc(*((f"01:00:0{2 * n}:00", *opening, sent(text)) for n, text in enumerate(texts))))
    assert found.said == [("", "THE RIVER ROSE."), ("Reporter", "IT DID.")]
    assert [turn.start for turn in found.turns] == pytest.approx([0.2, 4.204], abs=0.002)


def test_a_backspace_corrects_and_the_second_channel_is_reported(read):
    found = read("x.scc", scc(("00:00:01:00", ROLL, sent("YEZ"), "94a1 94a1", sent("S"), "1c25 1c25", sent("SI"))))
    assert found.said == [("", "YES")]
    assert "second caption channel (line 3)" in found.notes


def test_damage_names_its_line(refusal):
    assert refusal("x.scc", POP_ON.replace("9137 ", "91x7 ")).startswith("5: not a timecode")
    assert refusal("x.scc", POP_ON.rstrip()[:-2]).endswith("cut short")
