from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QInputDialog, QTableView, QWidget

from newsdesk.core.broadcast import Kind, Role
from newsdesk.core.codebook import Codebook
from newsdesk.core.suggestion import Suggestion
from newsdesk.core.variables import Unit, Variable
from newsdesk.gui.shell.banners import Subject
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.tabs.team.rules_dialog import RulesDialog
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from newsdesk.workflows.teams import agreement, set_rules
from tests.building import STORIES, bulletin


def test_the_queue_plays_each_disagreement_and_writes_the_agreed_label(project, open_window, press, qtbot):
    for name in ("ann", "bo"):
        project.add(bulletin(labelled=True), name)
    bo = AnnotationEditor(project, "monday", "bo")
    bo.apply(Labeller(bo).choose(1, Kind.SUMMARY).plus(Labeller(bo).label([6], Kind.ROLE, Role.ANCHOR)))
    window = open_window(project)
    press("Ctrl+5")
    team = window.view("team")
    qtbot.waitUntil(lambda: team.count.text() == "2 of 2 disagreements to settle · 2 ties unsettled", timeout=60_000)
    press("1")
    assert window.session.playback.player.clips[0].start == 12
    press("1", "Ctrl+Z")
    assert team.count.text().startswith("1 of 2 disagreements to settle")
    press("2")
    qtbot.waitUntil(lambda: team.count.text() == "0 of 2 disagreements to settle", timeout=60_000)
    window.session.saver.wait()
    agreed = project.labelled("monday").turns
    assert (agreed[1].summary, agreed[6].role) == (False, Role.ANCHOR)
    assert project.labelled("monday", "ann").turns == bulletin(labelled=True).turns


def test_a_settlement_is_undone_in_its_turn_and_shown_in_team(project, open_window, press, qtbot):
    for name in ("ann", "bo"):
        project.add(bulletin(labelled=True), name)
    bo = AnnotationEditor(project, "monday", "bo")
    bo.apply(Labeller(bo).choose(1, Kind.SUMMARY).plus(Labeller(bo).choose(5, Kind.SUMMARY)))
    window = open_window(project)
    press("Ctrl+5")
    session, team = window.session, window.view("team")
    qtbot.waitUntil(lambda: len(team.listing.items) == 2, timeout=60_000)
    press("2", "Ctrl+1", "Home", "Shift+3", "Ctrl+Z")
    assert (session.tab, session.turn.role) == (Tab.ANNOTATE, Role.ANCHOR)
    press("Ctrl+Z")
    assert (session.tab, team.listing.row, team.listing.item.agreed) == (Tab.TEAM, 0, None)
    assert window.status.message.text() == "Undid adjudication in monday"
    press("Ctrl+Shift+Z")
    assert team.listing.item.agreed is True
    session.saver.wait()
    assert project.labelled("monday").turns[1].summary is True


def test_conflicting_turn_edits_are_listed_and_open_in_annotate(project, open_window, press, qtbot):
    for name, words in (("ann", "One way"), ("bo", "Quite another")):
        editor = AnnotationEditor(project, "monday", name)
        editor.apply(turn_edits.set_words(editor, 3, words))
    window = open_window(project)
    press("Ctrl+5")
    team = window.view("team")
    qtbot.waitUntil(lambda: "1 conflicting edit" in team.count.text(), timeout=60_000)
    press("1", "Return")
    assert (window.session.tab, window.session.row) == (Tab.ANNOTATE, 3)


def coded(project, **sections):
    """Gives each annotator the bulletin's labels, and their sections of its three stories."""
    project.set_codebook(Codebook((Variable.closed("section", Unit.STORY, ["war", "sport", "crime"]),)))
    for who, values in sections.items():
        turns = enumerate(bulletin(labelled=True).turns)
        project.add(bulletin().with_turns(turn.with_labels({"section": values[row // 4]}) for row, turn in turns), who)


def sections(window):
    window.session.saver.wait()
    return [turn.label("section") for turn in window.session.project.labelled("monday").turns[::4]]


def test_codes_are_settled_by_confusion_by_another_answer_and_all_at_once(
    project, open_window, press, monkeypatch, qtbot
):
    coded(project, ann=["war", "war", "war"], bo=["sport", "crime", "crime"])
    window = open_window(project)
    window.session.show_tab(Tab.TEAM)
    team = window.view(Tab.TEAM)
    qtbot.waitUntil(lambda: len(team.listing.items) == 3, timeout=60_000)
    confusions = team.scores.confusions
    assert [each.cells() for each in confusions.items] == [("2", "crime / war"), ("1", "sport / war")]
    qtbot.mouseClick(
        confusions.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(60, confusions.rowViewportPosition(1) + 4)
    )
    assert [each.turn.topic for each in team.listing.items] == ["Flood"]
    monkeypatch.setattr(QInputDialog, "getItem", lambda *asked, **_: (asked[3][-1], True))
    press("O")
    assert sections(window) == ["crime", None, None]
    monkeypatch.setattr(QInputDialog, "getItem", lambda *asked, **_: (asked[3][0], True))
    press("V", "Shift+A")
    qtbot.waitUntil(lambda: team.count.text() == "0 of 3 disagreements to settle", timeout=60_000)
    assert sections(window) == ["crime", "war", "war"]
    window.session.undo()
    qtbot.waitUntil(lambda: team.count.text().startswith("2 of 3"), timeout=60_000)


def test_a_broadcast_is_ticked_only_once_it_is_coded(project, open_window, press):
    project.add(bulletin(labelled=True), "ann")
    coded(project)
    listed = open_window(project, jobs=False).sidebar.broadcasts
    done = [listed.progress("monday").done]
    for _ in STORIES:
        press("4", "W", "PgDown")
        done.append(listed.progress("monday").done)
    assert done == [0, 1 / 3, 2 / 3, 1]


def test_long_answers_are_not_clipped(project, open_window, qtbot):
    for who in ("Annabel Okonkwo", "Bogdan Lindqvist"):
        project.add(
            bulletin().with_turns(replace(t, topic=f"The flood, as told by {who}") for t in bulletin().turns), who
        )
    team = (window := open_window(project, jobs=False)).view(Tab.TEAM)
    window.session.show_tab(Tab.TEAM)
    team.show_report(agreement(project))
    listing = team.listing
    assert 600 < listing.sizeHintForColumn(4) <= listing.columnWidth(4)
    assert listing.columnViewportPosition(4) + listing.columnWidth(4) <= listing.viewport().width()


def texts(window):
    """All that any widget, list or menu of the window says or could show."""
    for widget in window.findChildren(QWidget):
        yield from (widget.toolTip(), widget.accessibleDescription(), str(widget.property("text")))
        if isinstance(widget, QAbstractItemView | QComboBox) and (model := widget.model()):
            columns = model.columnCount() if isinstance(widget, QTableView) else 1
            yield from (str(model.index(r, c).data()) for r in range(model.rowCount()) for c in range(columns))


def test_under_the_rule_a_newcomer_sees_no_colleagues_label_until_they_leave(project, open_window, press, reply, qtbot):
    project.set_codebook(Codebook((Variable("place", Unit.TURN),)))
    turns = (replace(turn, topic="Zanzibar talks", codes={"place": "Zanzibar"}) for turn in bulletin().turns)
    project.add(bulletin().with_turns(turns), "ann")
    set_rules(project, blind=True)
    window = open_window(project, "cy")
    session = window.session
    session.set_suggestions(session.turns, [Suggestion(topic="Zanzibar")] * 12)
    press("Ctrl+Shift+T", "T")
    press(text="Z")
    assert not any("Zanzibar" in text for text in texts(window))
    press("Esc", "Ctrl+F")
    press(text="river")
    qtbot.waitUntil(lambda: bool(window.view(Tab.SEARCH).listing.items), timeout=60_000)
    for tab in reversed(Tab):
        session.show_tab(tab)
        assert not any("Zanzibar" in text for text in texts(window)), tab
    for choice, stays in ((None, True), ("Leave blind mode", False)):
        QTimer.singleShot(0, session.actions["blind"].trigger)
        assert "asks for blind coding" in reply(choice)
        qtbot.waitUntil(lambda stays=stays: session.actions["blind"].isChecked() == session.blind == stays)
    assert any("Zanzibar" in text for text in texts(window))
    session.show_tab(Tab.SEARCH)
    qtbot.waitUntil(lambda: any("Zanzibar" in text for text in texts(window.view(Tab.SEARCH))), timeout=60_000)
    session.set_blind(True)
    assert not any("Zanzibar" in text for text in texts(window))
    session.set_blind(False)
    session.close()
    assert [open_window(project, who, jobs=False).session.blind for who in ("cy", "di")] == [False, True]


def test_the_rules_dialog_sets_a_share_aside_for_coders_to_go_through(project, open_window, press, shown):
    for name in ("tuesday", "wednesday", "thursday"):
        project.add(bulletin(name, labelled=True), "ann")
    window = open_window(project, jobs=False)
    QTimer.singleShot(0, window.session.actions["team.rules"].trigger)
    dialog = shown(RulesDialog)
    press("Space", "Tab", "Space", "Tab")
    press(text="75")
    assert dialog.count.text() == "3 of 4 broadcasts, at random"
    press("Return")
    assert not window.session.blind
    session = (window := open_window(project, "bo", jobs=False)).session
    visited = set()
    for key in ("Ctrl+D", *["Ctrl+PgDown"] * 3):
        press(key)
        visited.add(session.editor.id)
    assert session.blind and visited == set(agreement(project).set_aside)
    assert "share their stories" in window.banners.texts[Subject.STORIES]
    press("Ctrl+Shift+T")
    assert Subject.STORIES not in window.banners.texts
    assert {(turn.topic, turn.role) for turn in session.turns} == {(title, None) for title in STORIES}
