"""Taking suggested names, none of which replaces a name or anything that a person typed."""

from collections.abc import Sequence

from newsdesk.core.broadcast import Turn
from newsdesk.core.suggestion import Suggestion
from newsdesk.project.editing.editor import AnnotationEditor, Edit
from newsdesk.project.editing.overlay import renaming
from newsdesk.project.store.entries import Entries, Rename, TurnEdit, of_type
from newsdesk.text.english import plural
from newsdesk.text.speakers import is_placeholder


def unnamed_speakers(base: Sequence[Turn], entries: Entries) -> set[str]:
    """The placeholders that an analysis or a file gave."""
    given = {turn.speaker for turn in base} | {each.name for each in of_type(entries, Rename) if each.imported}
    given |= {each.turn.speaker for each in of_type(entries, TurnEdit) if each.imported and each.turn}
    return {speaker for speaker in given if speaker and is_placeholder(speaker)}


def suggested_names(editor: AnnotationEditor, suggestions: Sequence[Suggestion]) -> dict[str, str]:
    """By speaker."""
    names = {turn.speaker: each.name for turn, each in zip(editor.turns, suggestions, strict=False) if each.name}
    unnamed = unnamed_speakers(editor.base.turns, editor.entries) if names else ()
    return {speaker: name for speaker, name in names.items() if speaker in unnamed}


def take_names(editor: AnnotationEditor, names: dict[str, str]) -> Edit:
    remark = f"Named {plural(len(names), 'speaker')}" if names else "No name is suggested here"
    return Edit("naming speakers", renaming(editor.base.turns, editor.entries, names), remark=remark)
