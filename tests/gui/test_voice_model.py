import shutil

from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog

from newsdesk.core.progress import silent
from newsdesk.gui.dialogs.settings import SettingsDialog
from newsdesk.gui.shell.banners import Subject
from newsdesk.runtime.downloads import ModelUnavailableError
from newsdesk.speech.diarize import voice_models
from newsdesk.speech.pretrained import VOICES
from newsdesk.speech.settings import SpeechSettings


def refused(*_):
    raise ModelUnavailableError("403")


def test_the_notice_leads_to_a_voice_model_that_is_tried_before_it_is_kept(
    project, open_window, click, shown, qtbot, tmp_path, monkeypatch
):
    window = open_window(project)
    session, visited, again = window.session, [], []
    wrong, right = tmp_path / "page.onnx", shutil.copy(voice_models.BUILTIN_NETWORK, tmp_path / "mine.onnx")
    wrong.write_text("<html>Forbidden</html>")
    files = iter([wrong, right])
    monkeypatch.setattr(voice_models, "fetch", refused)
    monkeypatch.setattr(QDesktopServices, "openUrl", visited.append)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(next(files)), ""))
    monkeypatch.setattr("newsdesk.gui.shell.project_commands.ask", lambda _, question, *rest: again.append(question))

    voice_models.voice_model(SpeechSettings(), silent, session.jobs.noticed.emit)
    qtbot.wait(10)
    click(window.banners, "Get it in the browser")
    assert visited == [f"https://huggingface.co/{VOICES.repository}/resolve/main/{VOICES.name}"]
    click(window.banners, "Choose the file…")
    dialog = shown(SettingsDialog)
    qtbot.waitUntil(lambda: "page.onnx: this is not an ONNX model" in dialog.error.text(), timeout=60_000)
    click(dialog, "Choose a file…")
    qtbot.waitUntil(lambda: "works" in dialog.error.text(), timeout=60_000)
    click(dialog, "Save")
    assert session.preferences.speech.voice_model == str(right)
    assert Subject.VOICES not in window.banners.texts
    assert again == ["Analyze monday again?"]
