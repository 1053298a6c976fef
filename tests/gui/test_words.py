import pytest
from msgspec.structs import replace

from newsdesk.jobs.job import Done
from newsdesk.jobs.worker import Worker
from newsdesk.transcripts.join import with_recognised
from newsdesk.workflows.analysis import careful
from tests.building import find_again
from tests.speech.shouting import quick_bulletin, shout


@pytest.fixture
def rounds(project, tmp_path, monkeypatch):
    """For each round of the careful pass that is begun, what ends it. Rounds are of two turns."""
    find_again(project, replace(project.found("monday"), turns=quick_bulletin(tmp_path).turns))
    shout(monkeypatch)
    begun = []

    def submit(worker, job):
        if job.function is careful.refine_stored:
            begun.append(lambda: worker._listen(job, Done(job.function(*job.arguments))))

    monkeypatch.setattr(Worker, "submit", submit)
    monkeypatch.setattr(careful, "_ROUND_SECONDS", 4)
    return begun


def test_the_careful_pass_follows_the_screen_spares_what_is_typed_and_can_be_stopped(
    project, open_window, rounds, press, qtbot
):
    window = open_window(project)
    session = window.session
    assert not rounds
    session.prefer(has_analyzed=True)
    window.background.careful.add_open()
    press("E", "Ctrl+End", "Backspace")
    press(text=", Ada.")
    rounds[0]()
    qtbot.waitUntil(lambda: len(rounds) == 2)
    press("Return", "End")
    assert session.turns[0].text.endswith("TOWN. OUR CORRESPONDENT HAS more, Ada.")
    for done in (1, 2):
        rounds[done]()
        qtbot.waitUntil(lambda done=done: len(rounds) == done + 2)
    assert session.turns[-1].text.isupper() and not session.turns[5].text.isupper()
    assert session.place.improving == ("monday",)
    session.actions["analyze.stop"].trigger()
    window.background.careful.add_open()
    assert (len(rounds), session.jobs.titled, session.place.improving) == (4, [], ())


def test_doubtful_words_are_underlined_and_visited_until_corrected(project, open_window, press, tmp_path):
    def doubting(turn):
        return with_recognised(turn, [replace(w, doubtful=w.text in ("voted", "taxes.")) for w in turn.words])

    find_again(project, replace(project.found("monday"), turns=tuple(map(doubting, quick_bulletin(tmp_path).turns))))
    window, said = open_window(project, jobs=False), []
    window.session.said.connect(said.append)

    def underlined():
        selections = window.annotate.words.extraSelections()
        return [each.cursor.selectedText() for each in selections if each.format.underlineStyle().value]

    press("W", "W", "W")
    assert [line.partition("word ")[2] for line in said] == ["1 of 2: voted", "2 of 2: taxes.", "1 of 2: voted"]
    assert (window.session.row, underlined()) == (4, ["voted", "taxes."])
    press("E")
    window.annotate.words.setPlainText(window.session.turn.text.replace("voted", "vetoed"))
    press("Return")
    assert underlined() == ["taxes."]
