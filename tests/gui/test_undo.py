"""The window's one undo."""

from newsdesk.core.broadcast import Kind, Role
from newsdesk.gui.state.tab import Tab
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from tests.building import bulletin


def test_undo_goes_back_across_broadcasts_and_tabs_and_shows_each_edit(project, open_window, press):
    project.add(bulletin("tuesday", repeats=2))
    window = open_window(project, jobs=False)
    session, message = window.session, window.status.message
    press("Down", "Down", "S", "Ctrl+PgDown", "Down", "S", "End", "Ctrl+Z")
    assert (session.editor.id, session.row, session.turn.summary) == ("tuesday", 1, None)
    assert message.text().startswith("Undid") and "tuesday" not in message.text()

    press("Ctrl+2", "Ctrl+Z")
    assert (session.tab, session.editor.id, session.row, session.turn.summary) == (Tab.ANNOTATE, "monday", 2, None)
    assert message.text().endswith("in monday")
    press("Ctrl+Z")
    assert message.text() == "Nothing to undo"

    press("Ctrl+Shift+Z", "Ctrl+Shift+Z")
    assert (session.editor.id, session.row) == ("tuesday", 1)
    session.saver.wait()
    assert project.labelled("monday", "ann").turns[2].summary and project.labelled("tuesday", "ann").turns[1].summary


def test_a_new_edit_anywhere_ends_redo(project, open_window, press):
    project.add(bulletin("tuesday", repeats=2))
    window = open_window(project, jobs=False)
    press("S", "Ctrl+Z", "Ctrl+PgDown", "S", "Ctrl+Shift+Z")
    assert (window.status.message.text(), window.session.editor.id) == ("Nothing to redo", "tuesday")


def test_undo_spares_what_was_changed_elsewhere_and_says_so(project, open_window, press):
    window = open_window(project, jobs=False)
    session, message = window.session, window.status.message
    press("1", "Down", "Shift+3")
    session.saver.wait()
    elsewhere = AnnotationEditor(project, "monday", "ann")
    elsewhere.apply(Labeller(elsewhere).label([0, 1], Kind.ROLE, Role.REPORTER))

    press("Ctrl+Z")
    assert message.text().startswith("Cannot undo")
    press("Ctrl+Z")
    assert message.text().startswith("Undid") and "changed elsewhere" in message.text()
    assert [turn.role for turn in session.turns] == [Role.REPORTER] * 2 + [None] * 10


def test_an_unreadable_broadcast_does_not_block_earlier_undos(project, open_window, press):
    project.add(bulletin("tuesday", repeats=2))
    window = open_window(project, jobs=False)
    press("S", "Ctrl+PgDown", "S")
    window.session.saver.wait()
    press("Ctrl+PgUp")
    project.files.broadcast("tuesday").write_text("{")
    press("Ctrl+Z")
    assert "tuesday.json" in window.banners.texts["error"] and window.session.turn.summary
    press("Ctrl+Z")
    assert window.session.turn.summary is None
