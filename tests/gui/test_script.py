"""Editing a summary by its words, and clips of selected words."""

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QFileDialog

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.length import Length
from newsdesk.core.span import Span
from newsdesk.gui.tabs.listen.script.paragraph import Look
from newsdesk.gui.tabs.listen.script.transcript import Transcript
from newsdesk.project.search import SearchIndex
from tests.gui import test_listen
from tests.summary.test_word_edits import heard

LEFT = Qt.MouseButton.LeftButton
bulletin, project, listen = test_listen.bulletin, test_listen.project, test_listen.listen


def point_of(view, text):
    row, word = next(
        (row, number)
        for row, paragraph in enumerate(view.paragraphs)
        for number, word in enumerate(paragraph.words)
        if word.text == text
    )
    view.reveal(row, word)
    return view.setting(row).box(word).center()


def drag(qtbot, view, start, end):
    qtbot.mousePress(view.viewport(), LEFT, pos=start)
    qtbot.mouseMove(view.viewport(), end)
    qtbot.mouseRelease(view.viewport(), LEFT, pos=end)


def choose(widget, point, title):
    """From the menu of a right click there."""
    QApplication.sendEvent(widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point)))
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text().startswith(title))
    menu.close()
    action.trigger()
    # With no window manager, nothing gives the keyboard back.
    QApplication.processEvents()
    widget.activateWindow()
    QApplication.processEvents()


def shown(view, look):
    pairs = (zip(each.words, view.looks(row), strict=True) for row, each in enumerate(view.paragraphs))
    return " ".join(word.text for words in pairs for word, its in words if its & look)


def playing(session, bulletin):
    return heard(bulletin, [Span(clip.start, clip.end) for clip in session.playback.player.clips])


def test_words_are_struck_restored_and_kept_alone_while_the_summary_plays(listen, qtbot, bulletin, click):
    tab = listen()
    script = tab.view.playlist
    tab.press("Space")
    whole = playing(tab.session, bulletin)
    drag(qtbot, script, point_of(script, "dawn"), point_of(script, "at"))
    tab.press("Del")
    assert playing(tab.session, bulletin) == whole.replace(" at dawn", "") and tab.view.transport.playing
    assert shown(script, Look.STRUCK) == "at dawn" and script.paragraphs[0].text.startswith(
        "The river broke its banks at"
    )
    tab.press("Backspace", "Backspace")
    assert shown(script, Look.STRUCK) == "its banks at dawn"
    choose(script.viewport(), point_of(script, "banks"), "Restore")
    tab.press("Space")
    assert shown(script, Look.STRUCK) == "its at dawn"
    tab.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Esc", "Home", "Space")
    assert playing(tab.session, bulletin) == whole

    tab.press("Space", "Ctrl+Right", "Right", "Shift+Right", "Shift+Right", "Shift+Right", "Shift+Left", "O")
    assert tab.view.transport.summary.cuts[0].text == "river broke"
    tab.press("Ctrl+A", "Shift+Space", "Ctrl+C")
    assert playing(tab.session, bulletin) == QGuiApplication.clipboard().text() == "river broke"
    tab.session.saver.wait()
    again = listen()
    assert again.view.transport.summary == tab.view.transport.summary
    again.press("Ctrl+Right")
    click(again.view.cut_panel, "Drop")
    again.press()
    assert "river broke" not in again.summary.cuts[0].text


def test_a_quote_is_found_in_the_transcript_and_added(listen, qtbot, bulletin):
    tab = listen()
    tab.press("T")
    transcript = tab.view.script.transcript
    assert shown(transcript, Look.IN_SUMMARY) == " ".join(cut.text for cut in tab.summary.cuts)
    tab.press("/")
    tab.press("Return", "Shift+Down", "I", text="along the")
    qtbot.waitUntil(lambda: tab.view.playlist.cut.text == "along the high street.")
    assert tab.summary.duration <= 25 and "along the high street." in shown(transcript, Look.IN_SUMMARY)
    qtbot.mouseDClick(transcript.viewport(), LEFT, pos=point_of(transcript, "school"))
    tab.press("Shift+Space")
    qtbot.waitUntil(lambda: playing(tab.session, bulletin) == "school")
    tab.press("T", "Del")
    assert not any("high street" in cut.text for cut in tab.summary.cuts) and tab.view.cut_panel.isVisible()


def test_a_word_a_speaker_and_a_title_are_retyped_in_place(listen, qtbot):
    tab = listen()
    script, before = tab.view.playlist, tab.session.turns
    qtbot.mouseDClick(script.viewport(), LEFT, pos=point_of(script, "river"))
    tab.press("E")
    tab.press("Return", text="River Senn")
    qtbot.mouseDClick(script.viewport(), LEFT, pos=script.setting(0).speaker.center())
    tab.press("Return", text="Ada Lind")
    tab.press("Ctrl+R")
    tab.press("Esc", "Ctrl+R", text="Thrown away")
    tab.press("Ctrl+1", "Ctrl+2", text="<b>Floods")
    turn, first = tab.session.turns[1], script.paragraphs[0]
    assert (turn.speaker, turn.topic, turn.text[:20]) == ("Ada Lind", "<b>Floods", "The River Senn broke")
    assert (first.speaker, first.heading[0], first.text[:20]) == (turn.speaker, turn.topic, turn.text[:20])
    tab.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert tab.session.turns == before


def test_a_digests_cut_is_corrected_and_struck_while_another_broadcast_is_open(project, open_window, press, qtbot):
    project.add(Broadcast("late", (Turn(0, 2, "Eve", "Good night."),)), "ann")
    window = open_window(project)
    session = window.session
    session.open("late")
    session.summaries.open_digest("Both", ["evening", "late"], Length(60, "seconds"))
    script = window.views["listen"].playlist
    qtbot.waitUntil(lambda: any("river" in each.text for each in script.paragraphs), timeout=60_000)
    qtbot.mouseDClick(script.viewport(), LEFT, pos=point_of(script, "dawn"))
    press("Backspace", "E")
    press("Return", text="then")
    qtbot.waitUntil(lambda: any("at dawn then flooded" in each.text for each in script.paragraphs), timeout=60_000)
    assert session.editor.id == "late" and shown(script, Look.STRUCK) == "dawn"


def test_a_cut_is_dragged_by_its_speakers_line(listen, qtbot):
    tab = listen()
    script = tab.view.playlist
    drag(qtbot, script, script.setting(0).byline.center(), script.setting(len(tab.summary.cuts) - 1).area.bottomLeft())
    tab.press()
    assert tab.titles[0] == "Strike" and tab.titles[-1] == "Flood"


def test_words_selected_in_annotate_or_search_play_and_save_as_a_clip(
    project, open_window, press, qtbot, bulletin, tmp_path, monkeypatch
):
    window = open_window(project)
    session = window.session
    press("Down", "Ctrl+Right", *["Shift+Right"] * 4, "Shift+Space")
    qtbot.waitUntil(lambda: playing(session, bulletin) == "river broke its banks")
    [clip] = session.playback.player.clips
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "quote"), "FLAC (*.flac)"))
    press("Ctrl+Shift+S")
    qtbot.waitUntil((tmp_path / "quote.flac").exists, timeout=60_000)
    assert Recording(tmp_path / "quote.flac").duration == pytest.approx(clip.end - clip.start, abs=0.001)

    project.add(replace(bulletin, id="late", turns=bulletin.turns[:1], fingerprint=None), "ann")
    SearchIndex(project, "ann").update()
    session.open("late")
    press("Ctrl+F")
    press(text="shopkeeper")
    search = window.views["search"]
    qtbot.waitUntil(lambda: search.words.toPlainText() == bulletin.turns[2].text)
    search.listing.setFocus()
    press("Shift+Right", "Shift+Right", "Shift+Right")
    choose(search.words.viewport(), search.words.cursorRect().center() - QPoint(4, 0), "Play")
    qtbot.waitUntil(lambda: playing(session, bulletin) == "shopkeeper told me")


def test_every_word_is_found_under_the_mouse_in_any_script_and_far_down_a_long_transcript(qtbot):
    texts = (
        "ارتفع النهر في الفجر وغمر البلدة القديمة ",
        "河水在黎明时分漫过了堤岸。",
        "Up 🙂 it\nwent, <b>at</b> 🌊 dawn ",
    )
    turns = [Turn(10 * n, 10 * n + 9, "Ada", texts[n % 3] * (1 + n % 7), id=f"t{n}") for n in range(600)]
    qtbot.addWidget(view := Transcript())
    view.resize(400, 300)
    view.show()
    view.show_broadcast(Broadcast("long", tuple(turns)), ())
    for row in (599, 3, 304):
        for word in range(len(view.paragraphs[row].words)):
            view.reveal(row, word)
            qtbot.mouseDClick(view.viewport(), LEFT, pos=(point := view.setting(row).box(word).center()))
            assert view.selection == [(row, range(word, word + 1))] and view.viewport().rect().contains(point)
