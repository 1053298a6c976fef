from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QComboBox, QInputDialog

from newsdesk.project.project import Project
from tests.audio.sounds import Take, muxed, tone
from tests.building import bulletin

LEVELS = (("eng", 0.1), ("fra", 0.6))


def test_the_window_says_which_track_it_took_and_plays_and_draws_another(project, open_window, click, qtbot):
    project.remove("monday")
    takes = (Take(tone(24, 8000, level=level), 8000, "flac", tags=(("language", code),)) for code, level in LEVELS)
    project.add(bulletin(labelled=True, audio=muxed(project.folder / "news.mka", *takes)), "ann")
    window = open_window(project)
    qtbot.waitUntil(lambda: "took sound track 1 (eng)" in window.banners.texts.get("track", ""), timeout=60_000)

    def choose_the_next():
        if isinstance(dialog := QApplication.activeModalWidget(), QInputDialog):
            qtbot.keyClick(dialog.findChild(QComboBox), Qt.Key.Key_Down)
            qtbot.keyClick(dialog, Qt.Key.Key_Return)

    timer = QTimer(interval=10)
    timer.timeout.connect(choose_the_next)
    timer.start()
    click(window.banners, "Choose another…")
    qtbot.waitUntil(lambda: "took sound track 2 (fra)" in window.banners.texts.get("track", ""), timeout=60_000)
    timer.stop()
    qtbot.waitUntil(lambda: bool((peaks := window.timeline_state.peaks) and peaks.loudest > 0.5), timeout=60_000)
    window.session.actions["play"].trigger()
    assert {clip.tracks for clip in window.session.playback.player.clips} == {(2,)}
    assert Project(project.folder).labelled("monday").turns == bulletin(labelled=True).turns
