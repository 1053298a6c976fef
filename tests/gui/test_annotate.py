import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, QPointF, Qt

from newsdesk.audio.peaks import compute_peaks
from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn, Word
from newsdesk.core.mark import Origin
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Reason, Suggestion
from newsdesk.gui.tabs.annotate.transport import skimmed
from tests.building import bulletin


@pytest.fixture
def window(project, open_window):
    compute_peaks(project.base("monday").audio)
    return open_window(project, jobs=False)


@pytest.fixture
def stored(window, qtbot):
    """The turns on disk, once the window says that they are saved."""

    def read():
        qtbot.waitUntil(lambda: window.status.saved.text() == "Saved")
        return window.session.project.labelled("monday", "ann").turns

    return read


def suggest(window, unsure=()):
    reasons = (Reason(Kind.SUMMARY, "opens a story"),)
    suggestions = [
        Suggestion(
            0.5 if row in unsure else float(t.summary),
            t.summary,
            t.role,
            0.99,
            t.topic,
            float(t.summary),
            reasons=reasons,
        )
        for row, t in enumerate(bulletin(labelled=True).turns)
    ]
    window.session.set_suggestions(window.session.turns, suggestions)


def test_labelling_by_keys_reaches_the_disk_and_undoes(window, press, stored):
    press("1", "S", "T")
    press("Return", text="Flood 123 x")
    press("Return", "Shift+3")
    first, second, *_ = turns = stored()
    assert (first.role, first.summary, first.topic) == (Role.ANCHOR, True, "Flood 123 x")
    assert (second.role, second.summary, turns[3].role, turns[4].role) == (Role.SOUNDBITE, None, None, Role.ANCHOR)
    assert len(turns) == 12
    press(*["Ctrl+Z"] * 4)
    assert stored() == bulletin().turns
    press(*["Ctrl+Shift+Z"] * 4)
    assert stored() == turns


def test_enter_accepts_as_shown_and_plays_the_next_turn_only(window, press, stored, qtbot):
    suggest(window)
    assert "opens a story" in window.annotate.inspector.remarks.text()
    assert stored() == bulletin().turns
    window.session.playback.set_speed(2.5)
    press("Return")
    assert stored()[:2] == (replace(bulletin(labelled=True).turns[0], story_id="t0"), bulletin().turns[1])
    assert window.session.playback.player.clips[0].start == 2
    qtbot.waitUntil(lambda: not window.session.playback.playing)
    assert (window.session.row, window.session.playback.time) == (1, pytest.approx(4, abs=0.1))


def test_s_first_confirms_a_suggestion(window, press, stored):
    suggest(window)
    press("S")
    assert stored()[0].summary is True
    press("S")
    assert stored()[0].summary is False


def test_a_whole_story_is_accepted_in_one_step(window, press, stored):
    suggest(window)
    press("A")
    accepted = [replace(turn, story_id="t0") for turn in bulletin(labelled=True).turns[:4]]
    assert (stored()[:5], window.session.row) == ((*accepted, bulletin().turns[4]), 4)
    press("Ctrl+Z")
    assert stored() == bulletin().turns


def test_y_takes_a_suggested_name_or_split(window, press, stored):
    others = [Suggestion()] * 10
    names = [Suggestion(name="Eve Vale"), Suggestion(name="Ben Okoro")]
    window.session.set_suggestions(window.session.turns, [*names, *others])
    press("Y", "Down", "Y", "M")
    assert [turn.speaker for turn in stored()[:2]] == ["Ada", "Ben Okoro"]
    window.session.set_suggestions(window.session.turns, [Suggestion(), Suggestion(story_cuts=(4.0,)), *others[1:]])
    press("Y")
    assert [turn.start for turn in stored()[:3]] == [0, 2, 4] and len(stored()) == 12


def test_shift_x_splits_at_every_suggested_story_start_in_one_step(window, press, stored):
    press("M", "M", "M", "S", "Down", "M")
    before = stored()
    cuts = [Suggestion(story_cuts=(0.5, 2.0, 6.0)), Suggestion(story_cuts=(10.0,))]
    window.session.set_suggestions(window.session.turns, [*cuts, *[Suggestion()] * 6])
    press("Shift+X")
    assert [(turn.start, turn.summary) for turn in stored()[:5]] == [
        (0, True),
        (2, True),
        (6, True),
        (8, None),
        (10, None),
    ]
    press("Ctrl+Z")
    assert stored() == before


def test_n_goes_to_the_doubts(window, press):
    suggest(window, unsure=(6, 9))
    press("N")
    assert window.session.row == 6
    press("N")
    assert window.session.row == 9


def test_topics_complete_on_tab_and_nothing_typed_means_no_story(window, press, stored):
    press("T")
    press("Return", "Down", "T", "Return", "Down", "T", text="Flood aid")
    press("Tab", "Return", "Down", "T", text="fl")
    press("Return", "Down", "T", "Esc", text="Flood")
    assert [turn.topic for turn in stored()[:5]] == ["Flood aid", "", "Flood aid", "Flood", "Flood"]


def test_two_stories_with_one_title_are_drawn_as_two_until_joined(window, press, stored):
    def topic_cell(row):
        table = window.annotate.table
        return table.viewport().grab(table.visualRect(table.model().index(row, 4)).adjusted(0, 2, 0, 0)).toImage()

    press("T")
    press("Return", "Down", "Down", "T", text="Flood")
    press("Return", text="flood")
    assert "Two stories in a row are now called “Flood”" in window.status.message.text()
    assert (list(window.timeline_state.scene.stories.titles), stored()[2].story) == (["Flood"] * 2, ("t4000", "Flood"))
    press("Up")
    assert topic_cell(2) != topic_cell(3)
    press("Down", "J", "Up")
    assert (list(window.timeline_state.scene.stories.titles), stored()[2].story) == (["Flood"], ("t0", "Flood"))
    assert topic_cell(2) == topic_cell(3)


def test_a_story_that_returns_is_said_to(window, press, stored):
    for title in ("Flood", "Budget", "Harvest"):
        press("T")
        press("Return", "Down", text=title)
    press("Ctrl+R")
    press("Return", text="flood")
    assert window.status.message.text() == "“Flood” returns: this is the same story as at 0:00"
    assert stored()[2].story == stored()[0].story


def test_the_table_follows_playback_and_labelling_does_not_stop_it(window, press, stored, qtbot):
    press("]", "]", "]", "]", "Space", "T")
    assert window.session.playback.player.speed > 1
    qtbot.waitUntil(lambda: window.session.playback.time > 2.2)
    press("Return", text="Typed while it played")
    qtbot.waitUntil(lambda: window.session.row >= 1)
    press("2")
    assert window.session.playback.playing
    assert stored()[0].topic == "Typed while it played"
    assert window.annotate.table.currentIndex().row() == window.session.row


def test_skim_plays_openings_and_closes(window, press):
    press("M", "M", "M", "M", "K", "Space")
    assert [(clip.start, clip.end) for clip in window.session.playback.player.clips[:3]] == [(0, 3), (8, 10), (10, 12)]
    assert skimmed(Span(0, 5)) == [Span(0, 5)]


def test_editing_turns_by_keys(window, press, stored):
    press("S", "X")
    assert "put the playhead inside" in window.status.message.text()
    window.annotate.transport.seek(1.4)
    press("X", "R")
    press("Shift+Return", "E", "Ctrl+A", text="Bo")
    press("Return", "F", text="Summary: 1 more.")
    press("Return", "Down", "M", "Up", "Up", "R", text="check")
    press("Return", text="Ada Vale")
    turns = stored()
    assert [(turn.speaker, turn.end, turn.summary) for turn in turns[:3]] == [
        ("Ada Vale", 1.4, True),
        ("Bo", 2, True),
        ("Reporter 1", 6, None),
    ]
    assert (turns[1].text, turns[4].speaker, window.session.editor.notes[1].text) == (
        "Summary: 1 more.",
        "Ada Vale",
        "check",
    )


def test_words_being_typed_survive_new_turns_from_the_analysis(window, press, project, stored):
    press("E", "Ctrl+A")
    press(text="My ")
    project.update_found("monday", lambda base: base.with_turns(replace(t, id=f"new {t.id}") for t in base.turns))
    window.session.catch_up()
    press("Return", text="MS3")
    assert [(turn.text, turn.summary) for turn in stored()[:1]] == [("My MS3", None)] and len(stored()) == 12


def test_leaving_a_prompt_closes_it(window, press):
    press("T", "Ctrl+4", "Ctrl+1")
    assert not window.annotate.prompt.isVisible() and not window.annotate.transport.holding


def test_a_deleted_turns_marks_are_shown(window, press):
    press("S", "Del")
    assert window.banners.texts["strays"] == "Marks at 0:00 have no turn: in the summary."
    press("Ctrl+Z")
    assert not window.banners.isVisible()


def test_blind_mode_hides_suggestions_and_colleagues_and_is_recorded(window, press, project):
    project.add(bulletin(labelled=True), "bo")
    window.session.broadcasts_changed.emit()
    suggest(window)
    assert "bo: in the summary · anchor · Flood" in window.annotate.inspector.remarks.text()
    press("Ctrl+B", "Ctrl+5", "Return")
    assert (window.annotate.inspector.remarks.text(), window.session.tab, len(window.timeline_state.scene.scores)) == (
        "",
        "annotate",
        0,
    )
    assert [(mark.value, mark.how) for mark in window.session.editor.marks.values()] == [(False, Origin.BLIND)]


def test_labelling_by_mouse(window, qtbot, stored):
    table = window.annotate.table
    star = table.visualRect(table.model().index(2, 0)).center()
    qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=star)
    lanes = window.annotate.timeline.lanes
    qtbot.mouseClick(lanes, Qt.MouseButton.LeftButton, pos=lanes.places.bar_of(5).center().toPoint())
    qtbot.mouseClick(window.annotate.inspector.buttons["role.reporter"], Qt.MouseButton.LeftButton)
    assert [row for row, turn in enumerate(stored()) if turn.summary or turn.role] == [2, 5, 7]


def test_a_dragged_boundary_snaps_to_the_pause_and_keeps_the_marks(window, qtbot, press, stored):
    press("S")
    lanes = window.annotate.timeline.lanes
    bar = lanes.places.bar_of(0)
    qtbot.mousePress(lanes, Qt.MouseButton.LeftButton, pos=QPointF(bar.right(), bar.center().y()).toPoint())
    target = QPoint(round(lanes.places.x(1.68)), round(bar.center().y()))
    qtbot.mouseMove(lanes, target)
    qtbot.mouseRelease(lanes, Qt.MouseButton.LeftButton, pos=target)
    first, second, *_ = stored()
    assert (first.end, first.summary) == (pytest.approx(1.85, abs=0.02), True)
    assert second.start == first.end


def test_without_sound_a_dragged_boundary_snaps_to_a_word(project, open_window, qtbot):
    words = (Word(0, 0.7, "Good"), Word(1.2, 2, "evening"))
    project.add(Broadcast("silent", (Turn(0, 2, "Ada", "Good evening", words=words), Turn(20, 24, "Bo"))), "ann")
    window = open_window(project, jobs=False)
    window.session.open("silent")
    lanes = window.annotate.timeline.lanes
    bar = lanes.places.bar_of(0)
    target = QPoint(round(lanes.places.x(0.8)), round(bar.center().y()))
    qtbot.mousePress(lanes, Qt.MouseButton.LeftButton, pos=QPointF(bar.right(), bar.center().y()).toPoint())
    qtbot.mouseMove(lanes, target)
    qtbot.mouseRelease(lanes, Qt.MouseButton.LeftButton, pos=target)
    assert window.session.turns[0].end == 0.7


def test_zoom_keeps_the_playhead_in_view(window, press):
    viewport = window.annotate.timeline.viewport
    press("End", "+", "+")
    assert viewport.seconds == pytest.approx(6) and viewport.span.contains(22)
    press("Home")
    assert viewport.start == 0
    press("0")
    assert viewport.seconds == pytest.approx(24)
