import pytest
from openpyxl import Workbook


def table(start, end):
    return f'Speaker,Start Time,End Time,Text\nAnn,"{start}","{end}",Hello.\n'


@pytest.mark.parametrize(
    ("start", "end", "seconds", "rate"),
    [
        ("00:00:00:12", "00:00:05:24", (0.48, 5.96), "25 frames"),
        ("00:00:00:12", "00:00:05:23", (0.5, 5.958), "24 frames"),
        ("00:00:00:24", "00:00:05:48", (0.48, 5.96), "50 frames"),
        ("00:00:00:30", "00:00:05:57", (0.5, 5.95), "60 frames"),
        ("00:00:00:15", "00:00:05:00", (0.5, 5), "30 frames a second, which is a guess"),
        ("00;00;00;14", "00;00;05;29", (0.467, 5.973), "29.97 frames a second, drop-frame"),
        ("00:01:00;02", "00:50:00;00", (60.06, 2999.997), "29.97 frames a second, drop-frame"),
        ("00;00;59;59", "00;01;00;04", (60.043, 60.06), "59.94 frames a second, drop-frame"),
    ],
)
def test_the_rate_comes_from_the_frame_numbers(read, start, end, seconds, rate):
    for name, content in (("x.csv", table(start, end)), ("x.txt", f"{start} - {end}\nAnn: Hello.\n")):
        found = read(name, content)
        assert found.rows == [(*seconds, "Ann", "Hello.")]
        assert rate in found.notes


def test_a_chosen_rate_is_used_and_must_fit(read, refusal):
    assert read("x.csv", table("00:00:00:00", "00:50:00:27"), frame_rate=29.97).rows[0][1] == 3003.901
    assert refusal("x.csv", frame_rate=25) == "2: 00:50:00:27 is not a timecode at 25 frames a second"


def test_timecode_in_a_workbook(read, tmp_path):
    book = Workbook()
    book.active.append(["start", "end", "speaker"])
    book.active.append(["00:00:00:24", "00:00:05:48", "Ann"])
    book.save(tmp_path / "x.xlsx")
    assert read("x.xlsx").rows == [(0.48, 5.96, "Ann", "")]
