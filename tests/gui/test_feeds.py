from newsdesk.gui.dialogs.feeds import FeedsDialog
from newsdesk.gui.shell.banners import Subject
from newsdesk.gui.state.tab import Tab
from newsdesk.workflows.feeds.fetching import import_feed
from newsdesk.workflows.feeds.following import feeds
from tests.building import bulletin
from tests.feed_server import Reply, recording, webvtt

PATIENCE = 60_000


def test_a_feed_is_added_cancelled_tried_again_and_heard(open_window, project, host, qtbot, press, shown, click):
    host.serve("/t.vtt", webvtt(bulletin()))
    items = [host.bulletin(hour, "<podcast:transcript url='t.vtt'/>", seconds=24) for hour in (8, 7)]
    address = host.publish(items[1])
    host.serve("/7.wav", Reply(status=404), recording(7, 24))
    window = open_window(project)
    session, folder = window.session, project.folder / "recordings" / "feeds"

    press("Ctrl+G")
    qtbot.waitUntil(shown(FeedsDialog).address.hasFocus)
    press("Return", text=address)
    qtbot.waitUntil(lambda: "404" in window.banners.texts.get(Subject.FEEDS, ""), timeout=PATIENCE)
    click(window.banners, "Try again")
    qtbot.waitUntil(lambda: session.editor.id.endswith("At 7"), timeout=PATIENCE)
    assert Subject.FEEDS not in window.banners.texts

    host.publish(*items)
    host.serve("/8.wav", Reply(recording(8, 24), breaks_at=100_000, stalls=True), recording(8, 24))
    with qtbot.waitActive(window):
        window.activateWindow()
    press("Ctrl+G")
    qtbot.waitUntil(lambda: bool(host.requests["/8.wav"]), timeout=PATIENCE)
    assert len(list(folder.glob("*.wav"))) == 2
    press("Ctrl+.")
    qtbot.waitUntil(lambda: len(list(folder.glob("*.wav"))) == 1, timeout=PATIENCE)

    press("Ctrl+G")
    qtbot.waitUntil(lambda: session.playback.playing, timeout=PATIENCE)
    digest = session.summaries.current
    assert (session.tab, digest.name, len(digest.broadcasts)) == (Tab.LISTEN, "News of 2 Mar 2026", 2)


def test_a_feed_is_listed_and_removed(open_window, project, host, qtbot, press, shown, click, monkeypatch):
    import_feed(project, host.publish(host.bulletin(7)), latest=0, share_address=True)
    open_window(project, jobs=False)
    press("Ctrl+U")
    dialog = shown(FeedsDialog)
    qtbot.waitUntil(dialog.address.hasFocus)
    press("Return", text="file:///feed.xml")
    assert "https://" in dialog.error.text() and [feed.title for feed in dialog.list.items] == ["Morning News"]
    monkeypatch.setattr("newsdesk.gui.dialogs.feeds.ask", lambda *_: "Remove")
    click(dialog, "Remove…")
    assert not feeds(project) and not dialog.list.isVisible()
