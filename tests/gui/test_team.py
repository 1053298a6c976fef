from newsdesk.core.broadcast import Kind, Role
from newsdesk.project.desk import Desk
from newsdesk.project.labelling import Labeller
from tests.building import bulletin


def test_the_queue_plays_each_disagreement_and_writes_the_agreed_label(project, open_window, press, qtbot):
    for name in ("ann", "bo"):
        project.add(bulletin(labelled=True), name)
    bo = Desk(project, "monday", "bo")
    bo.apply(Labeller(bo).toggle_summary(1).plus(Labeller(bo).label([6], Kind.ROLE, Role.ANCHOR)))
    window = open_window(project)
    press("Ctrl+5")
    team = window.view("team")
    qtbot.waitUntil(lambda: team.count.text() == "2 of 2 disagreements to settle", timeout=60_000)
    press("1")
    assert window.session.playback.player.clips[0].start == 12
    press("1", "Ctrl+Z")
    qtbot.waitUntil(lambda: team.count.text() == "1 of 2 disagreements to settle", timeout=60_000)
    press("2")
    qtbot.waitUntil(lambda: window.status.saved.text() == "Saved")
    agreed = project.labelled("monday").turns
    assert (agreed[1].summary, agreed[6].role) == (False, Role.ANCHOR)
    assert project.labelled("monday", "ann").turns == bulletin(labelled=True).turns
