"""Edits made where a summary is read. Its turns may be parts of the annotator's, and its words are retimed."""

from collections.abc import Sequence

from newsdesk.core.broadcast import Kind, Story, Turn, Word
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.mark import Mark, Origin
from newsdesk.core.span import Span
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor, Edit
from newsdesk.project.editing.labelling import Labeller
from newsdesk.project.store.entries import Updates, keyed, now
from newsdesk.transcripts.words import find_words, middle, places_in, timed_words

# A story's edge that is nearer than this to a turn's, in seconds, is the turn's.
_SAME_EDGE = 0.5


def correct_words(editor: AnnotationEditor, turn: Turn, words: Sequence[Word], chosen: range, text: str) -> Edit:
    """Put `text` in place of those of `words`, which are some of the turn's."""
    for among, first in ((words, chosen.start), (words[chosen.start : chosen.stop], 0)):
        for row in dict.fromkeys((_row_of(editor, turn), *editor.index.rows(turn))):
            written, own = editor.turns[row].text, timed_words(editor.turns[row])
            if (found := find_words(own, among)) is not None:
                places = places_in(written, own)[found + first :][: len(chosen)]
                return turn_edits.set_words(editor, row, written[: places[0][0]] + text + written[places[-1][1] :])
    raise NewsdeskError(f"Those words changed while you typed “{text}”")


def rename_speaker(editor: AnnotationEditor, turn: Turn, name: str) -> Edit:
    row = _row_of(editor, turn)
    old = editor.turns[row].speaker
    return turn_edits.rename_speaker(editor, old, name) if old else turn_edits.reassign(editor, row, name)


def retitle_story(editor: AnnotationEditor, turn: Turn, told: Sequence[Span], title: str, *, blind: bool) -> Edit:
    """The turn's story, which is `told` in those stretches. A suggested one is accepted, and split from its turns."""
    labelled = (row for row, each in enumerate(editor.turns) if each.topic and each.story == turn.story)
    if (row := next(labelled, None)) is not None:
        return Labeller(editor, blind=blind).rename_story(row, title)
    updates: Updates = {}
    members: list[Turn] = []
    for whole in (editor.turns[row] for row in sorted({row for span in told for row in editor.index.rows(span)})):
        edges = {round(time, 3) for span in told for time in (span.start, span.end)}
        inner = sorted(time for time in edges if whole.start + _SAME_EDGE < time < whole.end - _SAME_EDGE)
        parts, splitting = turn_edits.in_parts(editor, whole, inner) if inner else ([whole], {})
        if not whole.topic and (own := [part for part in parts if any(span.contains(middle(part)) for span in told)]):
            updates |= splitting
            members += own
    if not members:
        raise NewsdeskError(f"That story changed while you typed “{title}”")
    story, how, when = Story(members[0].id, title), Origin.BLIND if blind else Origin.HAND, now()
    marks = (Mark.of(each, Kind.TOPIC, story, how, when, spread=each is not members[0]) for each in members)
    return Edit("renaming a story", updates | keyed(*marks), members[0].id)


def _row_of(editor: AnnotationEditor, turn: Turn) -> int:
    if (row := editor.index.counterpart(turn.id, turn)) is None:
        raise NewsdeskError("That turn has been deleted")
    return row
