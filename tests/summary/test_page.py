import pytest
from msgspec.structs import replace

from newsdesk.core.length import Length
from newsdesk.summary.export.files import Export, save
from newsdesk.summary.select.planning import plan
from tests.summary.browser import CHROMIUM, browser
from tests.summary.bulletin import candidates_of

MARKUP = '<b id="bold">$title & $sound</b>'


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_plays_follows_and_skips_in_a_real_browser(bulletin, tmp_path):
    odd = (replace(t, topic=MARKUP, speaker=MARKUP) if t.topic == "Budget" else t for t in bulletin.turns)
    summary = plan(candidates_of(replace(bulletin.with_turns(odd), id=MARKUP)), Length(30, "seconds"))
    (path,) = save(summary, [Export(tmp_path / "summary.html")])
    starts = [chapter.start for chapter in summary.chapters()]
    with browser(tmp_path / "profile") as page:
        page.call("Page.navigate", url=path.as_uri())
        page.wait_for("document.readyState == 'complete' && audio.readyState >= 2")
        assert page.value("audio.duration") == pytest.approx(summary.duration, abs=0.1)
        assert page.value("document.querySelector('#story-3 b').textContent") == MARKUP
        assert page.value("document.getElementById('bold')") is None

        page.click("#story-2 .words span")
        page.wait_for(f"audio.currentTime > {starts[1] + 0.1} && document.querySelector('#story-2 span[aria-current]')")
        page.press(" ")
        assert page.value("audio.paused")
        page.press("ArrowRight")
        assert page.value("audio.currentTime") == pytest.approx(starts[2], abs=0.5)
        page.click("#previous")
        assert page.value("audio.currentTime") < starts[2]

        faults = [event for event in page.events if event["method"] in ("Runtime.exceptionThrown", "Log.entryAdded")]
        sent = [e["params"]["request"]["url"] for e in page.events if e["method"] == "Network.requestWillBeSent"]
    assert not faults
    assert [url for url in sent if not url.startswith("data:")] == [path.as_uri()]


def test_a_transcript_gives_a_page_without_a_player(bulletin, tmp_path):
    summary = plan(candidates_of(replace(bulletin, audio=None)), Length(30, "seconds"))
    content = save(summary, [Export(tmp_path / "summary.html")])[0].read_text(encoding="utf-8")
    assert "<audio" not in content and "The river broke its banks" in content
