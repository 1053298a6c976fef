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
    assert (window.tab, window.session.desk.id, window.session.row) == ("annotate", "tuesday", 6)
    assert project.labelled("monday", "ann").turns == bulletin().turns
