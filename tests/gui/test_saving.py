from importlib.util import find_spec

from PySide6.QtWidgets import QFileDialog, QWidget

from newsdesk.gui.tabs.listen.saving import EXPORTS, SummarySaver
from newsdesk.project.project import Project
from newsdesk.summary.select.planning import plan
from tests.summary.bulletin import candidates_of, make_bulletin


def test_clips_and_a_timeline_go_into_a_folder_that_exists(tmp_path, open_window, qtbot, monkeypatch):
    summary = plan(candidates_of(make_bulletin(tmp_path / "evening.wav")), None, "soundbites")
    (folder := tmp_path / "evening").mkdir()
    (folder / "notes.txt").write_text("mine")
    session = open_window(Project.open_or_create(tmp_path / "project"), jobs=True).session
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(folder / "cut"), "EDL (*.edl)"))
    saver, expected = SummarySaver(session, QWidget()), ["01 Cy - Strike.wav", "02 Di - Budget.wav", "notes.txt"]
    saver.save(summary, EXPORTS["clips"])
    if find_spec("opentimelineio"):
        saver.save(summary, EXPORTS["timeline"])
        expected.append("cut.edl")
    qtbot.waitUntil(lambda: sorted(path.name for path in folder.iterdir()) == sorted(expected), timeout=60_000)
