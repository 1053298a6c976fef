import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QFileDialog

from newsdesk.audio.picture import picture_of
from newsdesk.core.progress import silent
from newsdesk.evaluation.report import charts
from newsdesk.project.project import Project
from newsdesk.workflows.learning import evaluate
from tests.building import bulletin, write_tones
from tests.evaluation.mistakes import evaluation
from tests.video.numbered import number_in, numbered

RATE = 10


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    project.store_settings(replace(project.settings, retrain=False))
    project.add(bulletin(labelled=True, audio=numbered(tmp_path / "monday.mp4", 24, rate=RATE)), "ann")
    project.add(bulletin("radio", audio=write_tones(tmp_path / "radio.wav")), "ann")
    return project


def number_on(monitor):
    """Read from the screen, between any black bars."""
    image = monitor.grab().toImage()
    pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., 1]
    rows, columns = np.nonzero((pixels > 110) & (pixels < 150) & (np.roll(pixels, 2, 1) == pixels))
    if len(rows) < 1000:
        return None
    left, right, bottom = columns.min(), columns.max(), rows.max()
    return number_in(pixels[max(0, bottom - (right - left) * 9 // 16) : bottom, left:right])


def test_annotate_shows_the_frame_at_the_playhead_and_remembers_its_size(project, open_window, press, qtbot):
    window = open_window(project, jobs=False)
    monitor, playback = window.annotate.monitor, window.session.playback
    for key, time in (("Down", 2), ("End", 22), ("Left", 20), ("Home", 0)):
        press(key)
        qtbot.waitUntil(lambda time=time: number_on(monitor) == time * RATE)
    press("Space")
    qtbot.waitUntil(lambda: (number_on(monitor) or 0) >= 4)
    press("Space")
    qtbot.waitUntil(lambda: number_on(monitor) == int((playback.time + 0.001) * RATE))

    usual = monitor.size()
    press("Ctrl+Shift+P")
    qtbot.waitUntil(lambda: monitor.image.width() > 1.5 * usual.width())
    press("Ctrl+Shift+P")
    qtbot.waitUntil(lambda: monitor.size() == usual)
    window.session.open("radio")
    qtbot.waitUntil(monitor.isHidden)
    window.session.open("monday")
    qtbot.waitUntil(lambda: number_on(monitor) == 0)

    press("Ctrl+P")
    assert monitor.isHidden()
    again = open_window(project, jobs=False)
    assert not again.session.actions["picture"].isChecked()
    press("Ctrl+Shift+P")
    qtbot.waitUntil(lambda: again.annotate.monitor.image.width() > 1.5 * usual.width())


def test_listen_shows_the_selected_cut_and_the_one_that_is_heard(project, open_window, press, qtbot, monkeypatch):
    window = open_window(project)
    window.session.show_tab("listen")
    view = window.views["listen"]
    monitor, transport = view.now_playing.monitor, view.transport
    press("2")
    qtbot.waitUntil(lambda: len(transport.summary.cuts) == 3 and not view.planner.busy, timeout=60_000)
    cuts = transport.summary.cuts
    press("Down")
    qtbot.waitUntil(lambda: number_on(monitor) == int((cuts[1].start + 0.001) * RATE))
    transport.go_to(1, cuts[1].end - 0.1, play=True)
    qtbot.waitUntil(lambda: (number_on(monitor) or 0) > cuts[2].start * RATE)
    press("Space", "T")
    view.script.transcript.select_words(5, range(1))
    qtbot.waitUntil(lambda: number_on(monitor) == 10 * RATE)

    path = project.folder.parent / "saved.mp4"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    window.session.actions["listen.save_video"].trigger()
    qtbot.waitUntil(path.exists, timeout=60_000)
    assert picture_of(path).frame_rate == 2 * RATE


def test_review_shows_the_frame_of_the_chosen_error(project, open_window, press, qtbot, monkeypatch):
    def at_once(job, *, on_done=silent, on_ended=silent, **_):
        on_done(job.function(*job.arguments, **job.keywords, **job.relays))
        on_ended()

    project.add(bulletin("tuesday", labelled=True), "ann")
    monkeypatch.setattr(charts, "pictures", lambda *_: ())
    monkeypatch.setattr(evaluate, "evaluate", lambda *_, **__: evaluation(project.training_broadcasts()))
    window = open_window(project, jobs=False)
    monkeypatch.setattr(window.session.jobs, "submit", at_once)
    press("Ctrl+3", "Down")
    queue = window.views["review"].queue
    monitor = queue.detail.monitor
    for case in [case for case in queue.cases if case.broadcast == "monday"][:3]:
        queue.grid.selectRow(list(queue.cases).index(case))
        qtbot.waitUntil(lambda case=case: number_on(monitor) == case.time * RATE)
    usual = monitor.image.width()
    press("Ctrl+Shift+P")
    qtbot.waitUntil(lambda: monitor.image.width() > 1.5 * usual)
    assert monitor.isVisible() and number_on(monitor) == queue.case.time * RATE
