"""The real window, `summarize` and `analyze`, side by side on synthetic sample broadcasts."""

from itertools import groupby

import pytest
from msgspec.structs import replace

from newsdesk.cli.main import main
from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn, with_ids
from newsdesk.core.span import Span
from newsdesk.formats.registry import read_broadcasts, write_broadcast
from newsdesk.gui.dialogs.import_flow import add_files
from newsdesk.gui.state.tab import Tab
from newsdesk.project.project import Project
from newsdesk.transcripts.words import text_of
from newsdesk.workflows.importing.samples import sample_project
from tests.speech.material import WHISPER, WORDS, bulletin, require, saved, sound

# What is typed into the window's length field, and the same as options.
LENGTHS = {"": "", "45s": "--length 45s", "30%": "--length 30%", "top 20%": "--top 20%"}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project.open_or_create(tmp_path / "p")
    project.store_settings(replace(project.settings, retrain=False))
    return project


def transcript():
    """Unlabelled, with one turn for each run of a speaker, so that stories start inside turns, and with a blip."""
    turns = []
    for speaker, run in groupby((turn for turn in bulletin().turns if turn.end < 150), lambda turn: turn.speaker):
        words = tuple(word for turn in run for word in turn.words)
        turns.append(Turn(words[0].start, words[-1].end, speaker, text_of(words), words=words))
    turns.insert(1, Turn(turns[0].end, turns[0].end + 0.3, "Cough", recognised=()))
    return Broadcast("news", with_ids(turns), "en")


def commands(source, options):
    """The cuts that `summarize` plays, having checked that `analyze` marks their turns and adds no others."""
    assert not main(["summarize", source, "--project", "p", "--cues", "out/cues.json", *options.split()])
    assert not main(["analyze", source, "--project", "p", "-o", "out/analyzed.json", *options.split()])
    cuts = read_broadcasts("out/cues.json")[0].turns
    marked = [turn for turn in read_broadcasts("out/analyzed.json")[0].turns if turn.summary]
    by_people = {turn.id for turn in marked if turn.label(Kind.SUMMARY)}
    assert {turn.id for turn in marked} == {cut.extras["turn"] for cut in cuts} | by_people
    assert marked and all(turn.text for turn in marked)
    return [(cut.start, cut.end, cut.text, cut.role, cut.topic) for cut in cuts]


@pytest.fixture
def listen(open_window, qtbot, press):
    """Adds a file in the window, and gives a function that presses keys in Listen and returns the cuts."""

    def opened(project, source):
        session = (window := open_window(project)).session
        session.prefer(speech=WORDS)
        with qtbot.waitSignal(session.added, timeout=120_000):
            add_files(session, [source], window)
        press("Ctrl+2")
        view = window.views[Tab.LISTEN]

        def heard(*keys, length=""):
            press(*keys)
            if length:
                press("L")
                press("Return", text=length)
            qtbot.waitUntil(lambda: not (session.jobs.tasks or view.planner.busy), timeout=300_000)
            return [(c.start, c.end, c.text, c.turn.role, c.turn.topic) for c in view.transport.summary.cuts]

        return heard, session

    return opened


@pytest.mark.parametrize("audible", [True, False])
def test_a_transcript_is_split_at_stories_for_the_summary_alone(project, listen, press, tmp_path, audible):
    given = transcript()
    if audible:
        given = replace(given, audio=saved(tmp_path / "news.wav", sound(0, given.duration + 0.2)))
    write_broadcast(given, "news.json")
    heard, session = listen(project, "news.json")
    for typed, options in LENGTHS.items():
        assert (cuts := heard(length=typed)) == commands("news.json", options)
    assert len(read_broadcasts("out/analyzed.json")[0].turns) > len(given.turns)
    assert session.turns == project.labelled("news", "ann").turns == given.turns
    press("End", "A")
    assert session.tab is Tab.ANNOTATE and session.turn.contains((cuts[-1][0] + cuts[-1][1]) / 2)


def test_a_bare_recording(project, listen, tmp_path):
    require(WHISPER)
    saved(tmp_path / "news.wav", sound(0, 35))
    heard, _ = listen(project, "news.wav")
    # Under 70 s, the default length is not a tenth.
    assert heard() == commands("news.wav", "--voice-model builtin --recogniser base")
    (tmp_path / "out/analyzed.json").rename("out/earlier.json")
    assert heard(length="15s") == commands("out/earlier.json", "--length 15s")


def test_earlier_predictions_count_for_nothing(project, listen):
    write_broadcast(transcript(), "news.json")
    assert not main(["analyze", "news.json", "-o", "earlier.json", "--length", "20s"])
    (earlier,) = read_broadcasts("earlier.json")
    wrong = (replace(turn, role=Role.SOUNDBITE, topic="Old", story_id="old") for turn in earlier.turns)
    write_broadcast(earlier.with_turns(wrong), "earlier.json")
    heard, _ = listen(project, "earlier.json")
    assert heard(length="45s") == commands("earlier.json", "--length 45s") == commands("news.json", "--length 45s")


def test_marked_turns_with_the_introduction_of_a_soundbite(project, listen):
    given = transcript()
    marked = {next(turn.id for turn in given.turns if turn.speaker == "Walter Brigg")}
    write_broadcast(given.with_turns(replace(t, summary=t.id in marked or None) for t in given.turns), "news.json")
    heard, _ = listen(project, "news.json")
    assert heard("2") == commands("news.json", "--marked")
    (introduction,) = (t for t in read_broadcasts("out/analyzed.json")[0].turns if t.summary and t.id not in marked)
    assert Kind.SUMMARY in introduction.predicted


def test_a_mark_made_in_the_window_keeps_its_turn_whole_as_in_an_export(project, listen, press):
    write_broadcast(transcript(), "news.json")
    heard, session = listen(project, "news.json")
    before = heard(length="top 20%")
    session.select(2)
    press("Ctrl+1", "S", "Ctrl+2")
    after = heard()
    write_broadcast(session.editor.broadcast, "marked.json")
    assert before != after == commands("marked.json", "--top 20%")
    assert Span(session.turns[2].start, session.turns[2].end) in {
        Span(turn.start, turn.end) for turn in read_broadcasts("out/analyzed.json")[0].turns
    }


def test_the_papers_models(project, listen):
    sample_project(project.folder, "ann")
    project.store_settings(replace(project.settings, model="paper"))
    write_broadcast(transcript(), "news.json")
    heard, _ = listen(project, "news.json")
    for typed, options in LENGTHS.items():
        assert heard(length=typed) == commands("news.json", f"--model paper {options}")


@pytest.mark.parametrize("options", LENGTHS.values())
def test_kept_turns_are_played_and_marked_whole(project, options):
    write_broadcast(given := transcript(), "news.json")
    cuts = commands("news.json", f"--keep-turns {options}")
    assert {cut[:2] for cut in cuts} <= {(turn.start, turn.end) for turn in given.turns}


def test_marked_falls_back_on_earlier_predictions_in_both_commands(project):
    write_broadcast(transcript(), "news.json")
    assert not main(["analyze", "news.json", "-o", "earlier.json", "--top", "10%"])
    chosen = [turn for turn in read_broadcasts("earlier.json")[0].turns if turn.summary]
    cuts = commands("earlier.json", "--marked")
    assert all(any(turn.start < end and start < turn.end for start, end, *_ in cuts) for turn in chosen)
