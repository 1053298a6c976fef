"""The project's people, in the real window with its jobs."""

import pytest

from newsdesk.core.broadcast import Role
from newsdesk.core.suggestion import Suggestion
from newsdesk.gui.state.background import Background
from newsdesk.gui.state.tab import Tab
from tests.workflows.people.week import LENA, MIRIAM, OWEN, SPEECH, speakers, week


@pytest.fixture
def project(tmp_path):
    return week(tmp_path / "project")


@pytest.fixture
def window(project, open_window, monkeypatch):
    """Without the processes that draw waveforms and run the model."""
    for name in ("_follow_recording", "_suggest"):
        monkeypatch.setattr(Background, name, lambda _: None)
    window = open_window(project)
    window.session.prefer(speech=SPEECH)
    return window


def test_voices_are_suggested_taken_and_completed_and_never_replace_a_typed_name(project, window, press, qtbot):
    session = window.session
    session.open("thursday")
    session.set_suggestions(session.turns, [Suggestion(role=Role.SOUNDBITE)] * 3)
    qtbot.waitUntil(lambda: session.suggested_names == {"S1": MIRIAM, "S2": OWEN}, timeout=60_000)
    rows = {turn.speaker: row for row, turn in enumerate(session.turns)}
    assert session.labeller.shown(rows["S2"]).role is Role.REPORTER and session.turns[rows["S2"]].role is None

    session.select(rows["S2"])
    press("R")
    press("Return", "Y", text="Reporter")
    press("Shift+Y")
    assert {turn.speaker for turn in session.turns} == {MIRIAM, "Reporter", "S3"}
    session.set_suggestions(session.turns, [Suggestion(name="Somebody Else")] * 3)
    assert session.suggested_names == {"S3": "Somebody Else"}

    press("R")
    press("Tab", "Return", text="tarr")
    assert session.turn.speaker == OWEN
    session.people_names = ["Roberto Sánchez"]
    press("R")
    press("Tab", "Return", text="sanch")
    assert session.turn.speaker == "Roberto Sánchez"
    press("Ctrl+B")
    assert not session.suggested_names


def test_the_list_plays_names_merges_and_undoes_across_the_project(project, window, press, qtbot):
    session = window.session

    def listed(*rows):
        def names():
            return sorted((each.name, len(each.appearances), len(each.suggested)) for each in view.people.items)

        qtbot.waitUntil(lambda: names() == sorted(rows) and not session.history.is_busy, timeout=60_000)

    def find(name):
        press("F", "Ctrl+A")
        press("Return", text=name)

    press(session.actions.key("tab.people"))
    view = window.views[Tab.PEOPLE]
    listed(("", 2, 0), (MIRIAM, 1, 1), (OWEN, 1, 1))
    press("Ctrl+Home", "Tab")
    (clip,), sample = session.playback.player.clips, view.appearances.item
    assert session.playback.playing and not sample.name
    assert (clip.path, clip.start) == (project.found(sample.broadcast).audio, sample.start)

    press("R")
    press("Return", text=LENA)
    listed((LENA, 2, 0), (MIRIAM, 1, 1), (OWEN, 1, 1))
    find("miriam")
    press("Y")
    listed((MIRIAM, 2, 0))
    find("owen")
    press("Del")
    listed((OWEN, 1, 0))
    find("r")
    view.people.go([each.name for each in view.people.items].index(LENA))
    press("R")
    press("Return", text=MIRIAM.upper())
    listed((MIRIAM, 3, 0), (OWEN, 1, 0))
    assert window.status.message.text() == f"Merged {LENA} into {MIRIAM} in 2 broadcasts"
    assert speakers(project, "wednesday") == {MIRIAM, "S2"}

    press("Ctrl+Z")
    listed((LENA, 2, 0), (MIRIAM, 2, 0), (OWEN, 1, 0))
    assert (speakers(project, "wednesday"), speakers(project, "thursday")) == ({LENA, "S2"}, {MIRIAM, "S2", LENA})
    press("Ctrl+Shift+Z")
    listed((MIRIAM, 3, 0), (OWEN, 1, 0))

    # Half a name is not applied.
    press("R")
    press("Ctrl+1", text="Mir")
    assert "Nobody was named" in window.status.message.text() and not session.history.is_busy
