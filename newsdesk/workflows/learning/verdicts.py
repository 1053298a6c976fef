"""A verdict on an error as one undoable edit, with the correction that "label wrong" calls for."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Story
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.mark import Mark, Origin
from newsdesk.core.span import Span
from newsdesk.core.variables import VARIABLES
from newsdesk.core.verdict import Judgement, Verdict
from newsdesk.evaluation.errors.cases import Case, CaseKey
from newsdesk.evaluation.scoring.held_out import row_at
from newsdesk.project.desk import Change, Desk, Edit
from newsdesk.project.entries import Mend, Ruling, keyed, now, of_type
from newsdesk.project.labelling import Labeller, set_verdict
from newsdesk.project.mending import split
from newsdesk.project.project import Project

# A story that starts this close to the edge of a turn starts at that edge.
EDGE_SECONDS = 0.5


def team_verdicts(
    project: Project, broadcasts: Iterable[Broadcast], whose: Callable[[str], bool] = bool
) -> dict[CaseKey, Verdict]:
    """The latest verdict on each case, among the annotators whose names pass the test."""
    rulings = [
        (broadcast.id, ruling)
        for broadcast in broadcasts
        for annotator, entries in project.work(broadcast.id).items()
        for ruling in of_type(entries, Ruling)
        if whose(annotator)
    ]
    rulings.sort(key=lambda pair: pair[1].when)
    return {(name, ruling.verdict.turn_id, ruling.verdict.kind): ruling.verdict for name, ruling in rulings}


def row_of(desk: Desk, case: Case) -> int | None:
    """The annotator's turn for the case. Their turns may differ from those that were evaluated."""
    return desk.index.counterpart(case.turn, Span(case.start, case.end))


def judge(desk: Desk, case: Case, judgement: Judgement, note: str = "") -> Edit:
    """Taking back "label wrong" by giving another verdict puts the label back."""
    row = row_of(desk, case)
    if row is None:
        raise NewsdeskError("This turn has been deleted")
    edit = set_verdict(Verdict(case.turn, case.kind, judgement, note.strip(), case.label, case.predicted))
    earlier = desk.verdicts.get((case.turn, case.kind))
    corrected = earlier is not None and earlier.judgement == Judgement.LABEL_WRONG and earlier.label == case.label
    # The label may have been put back by hand since.
    corrected &= case.is_boundary or desk.turns[row].label(case.kind) == case.predicted
    if corrected == (judgement == Judgement.LABEL_WRONG):
        return edit
    if case.is_boundary:
        if corrected:
            raise NewsdeskError("The stories were changed to suit the model; undo that before giving another verdict")
        return edit.plus(_start_story(desk, case) if case.predicted else _join_stories(desk, row))
    value = case.label if corrected else case.predicted
    if value is None:
        raise NewsdeskError("The model only says that this is no soundbite; give it its role in Annotate")
    remark = f"The label is now: {case.says(value)}"
    return replace(edit.plus(Labeller(desk).label([row], case.kind, value)), remark=remark)


def judged_in(desk: Desk, change: Change) -> CaseKey | None:
    """The case whose verdict a change gave or took back."""
    edits = filter(None, (change.edit, change.inverse))
    verdicts = (ruling.verdict for edit in edits for ruling in of_type(edit.updates, Ruling))
    return next(((desk.id, verdict.turn_id, verdict.kind) for verdict in verdicts), None)


def _join_stories(desk: Desk, row: int) -> Edit:
    _check_own_topics(desk, [row - 1, row])
    if desk.turns[row - 1].story == desk.turns[row].story:
        return Edit("topic", {})
    return replace(Labeller(desk).continue_story(row), remark="Joined the story to the one before")


def _start_story(desk: Desk, case: Case) -> Edit:
    """With the model's title, to the end of the labelled story. A turn is split if the story starts inside it."""
    row = row_at(desk.turns, case.time)
    row += case.time > desk.turns[row].end - EDGE_SECONDS and row + 1 < len(desk.turns)
    _check_own_topics(desk, [row])
    turn, labeller = desk.turns[row], Labeller(desk)
    remark = f"A new story starts here: {VARIABLES[case.kind].wording(case.title)}"
    if case.time < turn.start + EDGE_SECONDS:
        return replace(labeller.start_story(row, case.title), remark=remark)
    cut = split(desk, row, case.time)
    half = next(each.turn for each in of_type(cut.updates, Mend) if each.id == cut.turn)
    assert half
    story = Story(case.title and half.id, case.title)
    rest = labeller.label(range(row + 1, labeller.story(row).stop), case.kind, story)
    own = keyed(Mark.of(half, case.kind, story, Origin.HAND, now()))
    return cut.plus(rest).plus(Edit("topic", own, remark=remark))


def _check_own_topics(desk: Desk, rows: list[int]) -> None:
    if any(row < 0 or desk.turns[row].topic is None for row in rows):
        raise NewsdeskError("These stories are another annotator's; open the project under their name to change them")
