"""A verdict on an error as one undoable edit, with the correction that "label wrong" calls for."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce

from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Story
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.mark import Mark, Origin
from newsdesk.core.variables import VARIABLES, Unit, unit_rows
from newsdesk.core.verdict import Heard, Judgement, Verdict
from newsdesk.evaluation.errors.cases import Case, CaseKey
from newsdesk.evaluation.errors.context import EDGE_SECONDS
from newsdesk.evaluation.scoring.held_out import row_at
from newsdesk.models.codes.units import coded_units
from newsdesk.project.editing.editor import AnnotationEditor, Change, Edit
from newsdesk.project.editing.labelling import Labeller, set_verdict
from newsdesk.project.editing.project_edits import Edits
from newsdesk.project.editing.turn_edits import split
from newsdesk.project.project import Project
from newsdesk.project.store.entries import StoredVerdict, TurnEdit, keyed, now, of_type
from newsdesk.text.english import plural


def team_verdicts(
    project: Project, broadcast_ids: Iterable[str], whose: Callable[[str], bool] = bool
) -> dict[CaseKey, Verdict]:
    """The latest verdict on each case, among the annotators whose names pass the test."""
    stored = [
        (name, entry)
        for name in broadcast_ids
        for annotator, entries in project.work(name).items()
        for entry in of_type(entries, StoredVerdict)
        if whose(annotator)
    ]
    stored.sort(key=lambda pair: pair[1].when)
    return {(name, entry.verdict.turn_id, entry.verdict.kind): entry.verdict for name, entry in stored}


def judge(editor: AnnotationEditor, case: Case, judgement: Judgement, note: str = "") -> Edit:
    """Taking back "label wrong" by giving another verdict puts the label back."""
    row = case.row_in(editor.index)
    if row is None:
        raise NewsdeskError("This turn has been deleted")
    edit = set_verdict(Verdict(case.turn, case.kind, judgement, note.strip(), case.label, case.predicted))
    corrected = _is_corrected(editor, row, case)
    if case.is_listeners or corrected == (judgement == Judgement.LABEL_WRONG):
        return edit
    if case.kind == Heard.STORY:
        rows = [at for span in case.spans if (at := editor.index.nearest(span)) is not None]
        remark = f"{plural(len(rows), 'turn')} of this story: {VARIABLES[Kind.SUMMARY].wording(corrected)}"
        return replace(edit.plus(Labeller(editor).label(rows, Kind.SUMMARY, corrected)), remark=remark)
    if case.is_boundary:
        if corrected:
            raise NewsdeskError("The stories were changed to suit the model; undo that before giving another verdict")
        return edit.plus(_start_story(editor, case) if case.predicted else _join_stories(editor, row))
    value = case.label if corrected else case.predicted
    if value is None:
        raise NewsdeskError("The model only says that this is no soundbite; give it its role in Annotate")
    rows, remark = _rows_judged(editor, row, case), f"The label is now: {case.says(value)}"
    if not editor.variables[case.kind].allows(value):
        raise NewsdeskError(f"The codebook has no {case.kind} called {value!r}; give the right one in Annotate")
    return replace(edit.plus(Labeller(editor).label(rows, case.kind, value)), remark=remark)


def judge_speaker(editor: AnnotationEditor, cases: Sequence[Case], judgement: Judgement, note: str = "") -> Edit:
    """For one speaker's `Worklist.same_errors` in one broadcast. A turn keeps a note of its own.

    A wrong role is wrong in their other turns too, even where the model agreed with it.
    """
    by_row = {row: case for case in cases if (row := case.row_in(editor.index)) is not None}
    first, speakers = cases[0], {editor.turns[row].speaker for row in by_row}
    for row, turn in enumerate(editor.turns if first.kind == Kind.ROLE else ()):
        if turn.speaker in speakers and row not in by_row:
            other = replace(first, turn=turn.id, start=turn.start, end=turn.end)
            shares_error = turn.role == first.label and (turn.id, first.kind) not in editor.verdicts
            if _is_corrected(editor, row, other) or (shares_error and judgement == Judgement.LABEL_WRONG):
                by_row[row] = other
    notes = {turn: verdict.note for (turn, kind), verdict in editor.verdicts.items() if kind == first.kind}
    edits = (judge(editor, case, judgement, notes.get(case.turn) or note) for case in by_row.values())
    edit = reduce(Edit.plus, edits, Edit(f"the verdict on {first.speaker}'s turns", {}))
    return replace(
        edit, remark=f"One verdict for {plural(len(by_row), 'turn')} of {first.speaker}. {edit.remark}".strip()
    )


def judging_speaker(cases: Sequence[Case], judgement: Judgement, note: str = "") -> Edits:
    """The same in any number of broadcasts."""
    by_broadcast = defaultdict(list)
    for case in cases:
        by_broadcast[case.broadcast].append(case)
    return {name: partial(_apply_verdicts, own, judgement, note) for name, own in by_broadcast.items()}


def judged_in(editor: AnnotationEditor, change: Change) -> CaseKey | None:
    """The case whose verdict a change gave or took back."""
    edits = filter(None, (change.edit, change.inverse))
    verdicts = (entry.verdict for edit in edits for entry in of_type(edit.updates, StoredVerdict))
    return next(((editor.id, verdict.turn_id, verdict.kind) for verdict in verdicts), None)


def _apply_verdicts(cases: Sequence[Case], judgement: Judgement, note: str, editor: AnnotationEditor) -> Change:
    return editor.apply(judge_speaker(editor, cases, judgement, note))


def _is_corrected(editor: AnnotationEditor, row: int, case: Case) -> bool:
    """Whether "label wrong" was given, and the label has not been put back by hand since."""
    earlier = editor.entries.get(("verdict", case.turn, case.kind))
    given = isinstance(earlier, StoredVerdict) and (earlier.verdict.judgement, earlier.verdict.label)
    variable = Kind.SUMMARY if case.is_heard else case.kind
    stands = case.is_boundary or editor.turns[row].label(variable) == case.predicted
    return given == (Judgement.LABEL_WRONG, case.label) and stands


def _rows_judged(editor: AnnotationEditor, row: int, case: Case) -> list[int]:
    """A code is corrected for its whole unit."""
    if not (variable := editor.variables.get(case.kind)):
        raise NewsdeskError(f"The codebook no longer has {case.kind}; evaluate again")
    if variable.is_built_in:
        return [row]
    coded = (unit.rows for unit in coded_units(editor.turns, variable))
    if rows := next((rows for rows in coded if row in rows), None):
        return rows
    # The label is somebody else's, and so may the story be.
    if variable.unit is Unit.STORY:
        _check_own_topics(editor, [row])
    return next(rows for rows in unit_rows(editor.turns, variable.unit) if row in rows)


def _join_stories(editor: AnnotationEditor, row: int) -> Edit:
    _check_own_topics(editor, [row - 1, row])
    if editor.turns[row - 1].story == editor.turns[row].story:
        return Edit("topic", {})
    return replace(Labeller(editor).continue_story(row), remark="Joined the story to the one before")


def _start_story(editor: AnnotationEditor, case: Case) -> Edit:
    """With the model's title, to the end of the labelled story. A turn is split if the story starts inside it."""
    row = row_at(editor.turns, case.time)
    row += case.time > editor.turns[row].end - EDGE_SECONDS and row + 1 < len(editor.turns)
    _check_own_topics(editor, [row])
    turn, labeller = editor.turns[row], Labeller(editor)
    remark = f"A new story starts here: {VARIABLES[case.kind].wording(case.title)}"
    if case.time < turn.start + EDGE_SECONDS:
        return replace(labeller.start_story(row, case.title), remark=remark)
    cut = split(editor, row, case.time)
    half = next(each.turn for each in of_type(cut.updates, TurnEdit) if each.id == cut.turn)
    assert half
    story = Story(case.title and half.id, case.title)
    rest = labeller.label(range(row + 1, labeller.story(row).stop), case.kind, story)
    own = keyed(Mark.of(half, case.kind, story, Origin.HAND, now()))
    return cut.plus(rest).plus(Edit("topic", own, remark=remark))


def _check_own_topics(editor: AnnotationEditor, rows: list[int]) -> None:
    if any(row < 0 or editor.turns[row].topic is None for row in rows):
        raise NewsdeskError("These stories are another annotator's; open the project under their name to change them")
