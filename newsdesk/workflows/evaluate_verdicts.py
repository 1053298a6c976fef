"""A verdict on an error as one undoable edit, with the correction that "label wrong" calls for."""

from msgspec.structs import replace

from newsdesk.core.broadcast import Kind
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.mark import Mark, Origin
from newsdesk.core.span import Span
from newsdesk.core.verdict import Judgement, Verdict
from newsdesk.evaluation.cases import Case
from newsdesk.evaluation.guesses import row_at
from newsdesk.project.desk import Desk, Edit
from newsdesk.project.entries import Mend, keyed, now
from newsdesk.project.labelling import Labeller, set_verdict
from newsdesk.project.mending import split

# A story that starts this close to the edge of a turn starts at that edge.
_EDGE_SECONDS = 0.5


def row_of(desk: Desk, case: Case) -> int | None:
    """The annotator's turn for the case. Their turns may differ from those that were evaluated."""
    return desk.rows.get(case.turn, desk.index.nearest(Span(case.start, case.end)))


def judge(desk: Desk, case: Case, judgement: Judgement, note: str = "") -> Edit:
    """Taking back "label wrong" by giving another verdict puts the label back."""
    row = row_of(desk, case)
    if row is None:
        raise NewsdeskError("This turn has been deleted")
    edit = set_verdict(Verdict(case.turn, case.kind, judgement, note.strip(), case.label, case.predicted))
    earlier = desk.verdicts.get((case.turn, case.kind))
    corrected = earlier is not None and earlier.judgement == Judgement.LABEL_WRONG and earlier.label == case.label
    # The label may have been put back by hand since.
    corrected &= case.kind == Kind.TOPIC or desk.turns[row].label(case.kind) == case.predicted
    if corrected == (judgement == Judgement.LABEL_WRONG):
        return edit
    if case.kind == Kind.TOPIC:
        if corrected:
            raise NewsdeskError("The stories were changed to suit the model; undo that before giving another verdict")
        return edit.plus(_start_story(desk, case) if case.predicted else _join_stories(desk, row))
    value = case.label if corrected else case.predicted
    if value is None:
        raise NewsdeskError("The model only says that this is no soundbite; give it its role in Annotate")
    remark = f"The label is now: {case.says(value)}"
    return replace(edit.plus(Labeller(desk).label([row], case.kind, value)), remark=remark)


def _join_stories(desk: Desk, row: int) -> Edit:
    _check_own_topics(desk, [row - 1, row])
    if desk.turns[row - 1].topic == desk.turns[row].topic:
        return Edit("topic", {})
    return replace(Labeller(desk).continue_story(row), remark="Joined the story to the one before")


def _start_story(desk: Desk, case: Case) -> Edit:
    """With the model's title, to the end of the labelled story. A turn is split if the story starts inside it."""
    row = row_at(desk.turns, case.time)
    row += case.time > desk.turns[row].end - _EDGE_SECONDS and row + 1 < len(desk.turns)
    _check_own_topics(desk, [row])
    turn, labeller = desk.turns[row], Labeller(desk)
    title = case.title if case.title != turn.topic else f"{case.title or 'Story'} (2)"
    edit = replace(labeller.start_story(row, title), remark=f"A new story starts here: {title or 'no story'}")
    if case.time < turn.start + _EDGE_SECONDS:
        return edit
    cut = split(desk, row, case.time)
    half = next(each.turn for each in cut.updates.values() if isinstance(each, Mend) and each.id == cut.turn)
    assert half
    # The split's own marks come second, so that the first half keeps its topic.
    return edit.plus(cut).plus(Edit("topic", keyed(Mark.of(half, Kind.TOPIC, title, Origin.HAND, now()))))


def _check_own_topics(desk: Desk, rows: list[int]) -> None:
    if any(row < 0 or desk.turns[row].topic is None for row in rows):
        raise NewsdeskError("These stories are another annotator's; open the project under their name to change them")
