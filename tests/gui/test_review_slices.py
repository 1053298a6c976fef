from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Role
from newsdesk.core.cuts import CutEdit, SummaryEdits
from newsdesk.core.span import Span
from newsdesk.core.verdict import Judgement
from newsdesk.evaluation.errors.heard import HeardSummary
from newsdesk.models.default.model import DefaultModel
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import set_summary_edits
from newsdesk.workflows.learning.explaining import keep_model
from tests.building import bulletin
from tests.evaluation.mistakes import evaluation, guesses


def shown(listing):
    model = listing.model()
    return [[model.index(row, at).data() for at in range(model.columnCount())] for row in range(model.rowCount())]


def test_a_speaker_stands_out_and_one_verdict_covers_their_turns_in_every_broadcast(review, labelled, press):
    def evaluate():
        result = evaluation(broadcasts := labelled.training_broadcasts())
        mistakes = {1: Role.ANCHOR, 3: Role.ANCHOR}
        result.predictions["default"] = {each.id: guesses(each, roles=mistakes) for each in broadcasts}
        result.predictions["default"]["monday"] = guesses(broadcasts[1], roles=mistakes | {2: Role.ANCHOR})
        return result

    def roles(speaker):
        session.saver.wait()
        return {turn.role for each in labelled.training_broadcasts() for turn in each.turns if turn.speaker == speaker}

    for day in ("friday", "monday", "tuesday"):
        named = bulletin(day, labelled=True)
        labelled.add(
            named.with_turns(replace(t, speaker=t.speaker.replace("Reporter 1", "Bo Lind")) for t in named.turns), "ann"
        )
    session, view = review(labelled, evaluate=evaluate)
    queue = view.queue
    assert shown(queue.groups)[1] == ["Speaker: Bo Lind", "Wrong role", "6 of 6", "86%", "100%", "3%", ""]
    press("Shift+N", "N")
    assert (len(queue.cases), queue.detail.for_speaker.text()) == (
        6,
        "All 6 such turns of this speaker, in 3 broadcasts",
    )
    press("Shift+W")
    assert (queue.count.text(), shown(queue.groups)[1][-1]) == ("6 errors · 6 judged", "6")
    press("Ctrl+Z")
    assert queue.count.text() == "6 errors · 0 judged"
    press("Shift+L")
    assert (roles("Bo Lind"), len(queue.cases)) == ({Role.ANCHOR}, 1)
    press("Ctrl+Z")
    assert (roles("Bo Lind"), len(queue.cases)) == ({Role.REPORTER}, 7)

    press("G", "Down", "Down")
    assert [row[:3] for row in shown(queue.groups)[1:3]] == [
        ["monday", "Wrong role", "3 of 12"],
        ["friday", "Wrong role", "2 of 12"],
    ]
    press("O", "End", "Shift+P")
    assert {case.broadcast for case in queue.cases} == {"tuesday"}
    press("Shift+N", "S", "Down")
    assert [case.speaker for case in queue.cases] == ["Bo Lind"] * 6 + ["Guest 1"]
    press("N", "E", "H")
    assert len(queue.cases) == 6


def test_the_summary_as_heard_is_played_and_judged_and_the_words_that_counted_are_marked(review, labelled, press):
    def evaluate():
        result, fold = evaluation(labelled.training_broadcasts()), keep_model(DefaultModel(), "default")
        result.predictions["default"]["monday"] = replace(result.predictions["default"]["monday"], fold=fold)
        result.heard = {"default": {"monday": HeardSummary(9, (Span(0, 2), Span(16, 18)))}}
        return result

    def choose(heading):
        view.queue.filters.boxes["heading"].setCurrentText(heading)
        press("N")
        return [(clip.start, clip.end) for clip in session.playback.player.clips], view.queue.detail.words

    dropped = SummaryEdits((CutEdit("t2000", Span(2, 4), "dropped", played=(Span(2, 3),)),))
    AnnotationEditor(labelled, "monday", "bob").apply(set_summary_edits(dropped, "dropping a cut"))
    session, view = review(labelled, evaluate=evaluate)
    played, words = choose("story left out")
    assert (played, "a summary of 0:09 has none of “Budget”" in words.toPlainText()) == ([(8, 10)], True)
    press("L")
    assert session.turns[4].summary is False
    played, words = choose("dropped cut")
    assert (played, "dropped by bob" in words.toPlainText()) == ([(2, 3)], True)
    press("L")
    assert session.editor.verdicts["t2000", "summary,dropped"].judgement == Judgement.LABEL_WRONG
    assert shown(view.queue.grid)[0][:3] == ["Dropped cut", "", "Listener wrong"]

    _, words = choose("wrong role")
    assert view.queue.case.kind == Kind.ROLE
    assert "reporter: " in words.toPlainText()
    assert "background-color" in words.toHtml().rpartition("</table>")[2]
