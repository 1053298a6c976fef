from newsdesk.core.broadcast import Kind, Role
from newsdesk.gui.state.tab import Tab
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from tests.building import bulletin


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
