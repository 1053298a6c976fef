import soundfile
from PySide6.QtWidgets import QFileDialog

from tests.building import bulletin, write_tones


def test_a_hit_plays_and_opens_in_annotate(project, open_window, press, qtbot, tmp_path):
    project.add(bulletin("tuesday", labelled=True, audio=write_tones(tmp_path / "tuesday.wav")), "ann")
    window = open_window(project)
    press("Ctrl+F")
    press(text="soundbite anything")
    qtbot.waitUntil(lambda: window.view("search").count.text() == "3 turns", timeout=60_000)
    press("Return", "Down")
    [clip] = window.session.playback.player.clips
    assert (clip.path.name, clip.start, clip.end) == ("tuesday.wav", 12, 14)
    press("Return")
    assert (window.session.tab, window.session.editor.id, window.session.row) == ("annotate", "tuesday", 6)
    assert project.labelled("monday", "ann").turns == bulletin().turns


def test_labels_filter_the_hits_and_the_edit_just_made_is_found(project, open_window, press, qtbot):
    window = open_window(project)
    press("Down", "Shift+3", "Ctrl+F")
    search = window.view("search")
    search.filters.boxes["role"].setCurrentText("Soundbite")
    qtbot.waitUntil(lambda: search.count.text() == "1 turn", timeout=60_000)
    assert search.listing.item.start == 2
    search.filters.boxes["summary"].setCurrentText("In the summary")
    assert search.count.text() == "0 turns"


def test_a_variable_of_the_codebook_filters_and_matches_are_highlighted(project, open_window, press, qtbot):
    def marked_pixels():
        image = search.listing.viewport().grab().toImage()
        row = (image.pixelColor(x, search.listing.rowHeight(0) // 2) for x in range(image.width()))
        return sum(colour.red() > colour.blue() + 30 and colour.green() > colour.blue() + 15 for colour in row)

    turns = [turn.with_labels({"section": "war" if turn.start < 8 else "sport"}) for turn in bulletin().turns]
    project.add(bulletin().with_turns(turns), "ann")
    window = open_window(project)
    press("Ctrl+F")
    search = window.view("search")
    search.filters.boxes["section"].setCurrentText("Section: war")
    qtbot.waitUntil(lambda: search.count.text() == "4 turns", timeout=60_000)
    before = marked_pixels()
    press(text="river")
    qtbot.waitUntil(lambda: search.count.text() == "1 turn")
    assert marked_pixels() > before + 10


def test_clips_replace_somebodys_file_only_when_told_to(
    project, open_window, press, reply, qtbot, monkeypatch, tmp_path
):
    def save():
        window.session.actions["search.clips"].trigger()

    def finish():
        qtbot.waitUntil(lambda: not window.session.jobs.tasks, timeout=60_000)

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "clips"))
    window = open_window(project)
    press("Ctrl+F")
    press(text="anything")
    qtbot.waitUntil(lambda: bool(window.view("search").listing.items), timeout=60_000)
    save()
    finish()
    clip = min((tmp_path / "clips").iterdir())
    clip.write_text("mine")
    save()
    assert clip.name in reply()
    finish()
    assert clip.read_text() == "mine"
    save()
    reply("Replace")
    finish()
    assert soundfile.info(clip).duration == 2
