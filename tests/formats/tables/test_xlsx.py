import io
import zipfile
from datetime import time, timedelta

from openpyxl import Workbook

from newsdesk.formats import limits

HEADER = ["Start", "End", "Speaker", "Summary"]


def workbook(time_format=None, **sheets):
    book, content = Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"] + sheet["B"] if time_format else ():
            cell.number_format = time_format
    book.save(content)
    return content.getvalue()


def test_cells_of_every_type_under_a_title(read):
    rows = [["Monday"], [], HEADER, [1.5, time(0, 1, 2), "Ann", True], ["1:02", timedelta(seconds=70.25), 7, None]]
    found = read("x.xlsx", workbook(Notes=[["Ask Ann"]], Turns=rows))
    assert found.rows == [(1.5, 62, "Ann", ""), (62, 70.25, "7", "")]
    assert [turn.summary for turn in found.turns] == [True, None]
    assert "left out the sheets Notes" in found.notes


def test_minutes_that_excel_took_for_hours(read):
    found = read("x.xlsx", workbook("h:mm", Turns=[HEADER, [time(0, 5), time(1, 30), "Ann"]]))
    assert found.rows == [(5, 90, "Ann", "")]


def test_each_sheet_of_turns_is_a_broadcast(read):
    rows = [HEADER, [0, 1, "Ann"]]
    assert [broadcast.id for broadcast in read("x.xlsx", workbook(mon=rows, tue=rows)).broadcasts] == ["mon", "tue"]


def test_damaged_and_swollen_workbooks_are_refused(refusal, monkeypatch):
    content = workbook(Turns=[HEADER, [0, 1, "Ann"]])
    assert "cut short" in refusal("x.xlsx", content[:-200])
    changed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, (b'<!DOCTYPE a [<!ENTITY e "x">]>' if "sheet2.xml" in name else b"") + old.read(name))
    assert "XML entities" in refusal("x.xlsx", changed.getvalue())
    monkeypatch.setattr(limits, "MAX_BYTES", len(content))
    assert "unpacked, it is larger" in refusal("x.xlsx", content)
