import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from newsdesk.gui.state import background
from tests.building import bulletin, write_tones


@pytest.fixture
def window(project, open_window, monkeypatch, tmp_path):
    """On Monday, which is uncoded, and a coded Tuesday. Only the tab starts a process."""
    for job in ("_suggest", "_follow_recording"):
        monkeypatch.setattr(background.Background, job, lambda _: None)
    project.add(bulletin("tuesday", labelled=True, audio=write_tones(tmp_path / "t.wav"), date="2026-03-03"), "ann")
    return open_window(project)


def test_from_a_bar_to_its_turns_to_a_correction_and_a_table(window, press, qtbot, monkeypatch, tmp_path):
    def settle():
        qtbot.wait(1)
        qtbot.waitUntil(lambda: not (session.jobs.tasks or view.is_counting), timeout=60_000)

    def bars():
        return {part.title: part.size for part in view.plot.bars.parts}

    press("Ctrl+6")
    session, view = window.session, window.view("statistics")
    settle()
    assert bars() == {"reporter": 12, "anchor": 6, "soundbite": 6, "(uncoded)": 24}
    assert view.panel.coverage.lines["Uncoded"][3].text() == "50%"

    press("Down", "Down", "Down", "Return")
    settle()
    assert [(turn.broadcast, turn.start) for turn in view.turns.listing.items] == [("tuesday", t) for t in (4, 12, 20)]
    session.playback.set_speed(2)
    assert [(clip.path.name, clip.start) for clip in session.playback.player.clips] == [("t.wav", 4)]
    qtbot.waitUntil(lambda: session.playback.player.clips[0].start == 12, timeout=20_000)
    press("Space", "Return")
    assert (session.tab, session.editor.id, session.row, session.playback.playing) == ("annotate", "tuesday", 6, False)

    press("Shift+1", "Ctrl+6")
    settle()
    assert (bars()["soundbite"], len(view.turns.listing.items)) == (4, 2)
    uncoded = view.plot.box(view.plot.picture.spots[-1]).center().toPoint()
    qtbot.mouseClick(view.plot, Qt.MouseButton.LeftButton, pos=uncoded)
    settle()
    assert view.turns.heading.text() == "(uncoded) · 12 turns"

    press("3")
    settle()
    assert view.caption.text() == "Without 24 s of broadcasts that have no date." and not view.turns.listing.items
    view.panel.filter.setCurrentText("Turns whose role is")
    settle()
    view.panel.value.setCurrentText("anchor")
    view.panel.first.setCurrentText("Speaker")
    press("4")
    settle()
    assert [(group.levels, group.seconds) for group in view.table.items] == [(("Ada",), 6), (("Guest 2 (tuesday)",), 2)]
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "anchors"), "CSV (*.csv)"))
    press("Ctrl+Shift+S")
    settle()
    assert (tmp_path / "anchors.csv").read_text(encoding="utf-8-sig").splitlines()[1] == "Ada,6.0,0.75,3,2.0"


def test_blind_mode_hides_the_tab(project, open_window, press):
    window = open_window(project, jobs=False)
    press("Ctrl+6", "Ctrl+B", "Ctrl+6")
    assert window.session.tab == "annotate"
