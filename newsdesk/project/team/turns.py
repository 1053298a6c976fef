"""The turns that a team's edits add up to."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.recut import TurnIndex
from newsdesk.project.editing.corrections import reworded, words_in
from newsdesk.project.editing.overlay import annotated, edited_turns, new_names, renamed
from newsdesk.project.editing.three_way import Combined, Conflict, combine, content, stretches
from newsdesk.project.store.entries import AGREED, Entries, Note, Rename, TurnEdit, of_type
from newsdesk.transcripts.join import is_as_heard


class NameConflict(Conflict, frozen=True):
    """A name for a speaker that gave way to somebody else's."""

    speaker: str = ""


def by_effort(work: Mapping[str, Entries]) -> dict[str, Entries]:
    """People's entries, from whoever has done most. That order settles what no vote can."""
    return dict(sorted(((name, each) for name, each in work.items() if name != AGREED), key=lambda x: -len(x[1])))


def team_turns(base: Broadcast, work: Mapping[str, Entries]) -> Combined:
    """The base turns with everybody's edits, but for those that contradict an edit taken before them."""
    people, agreed = by_effort(work), work.get(AGREED, {})
    editors = {name: entries for name, entries in people.items() if of_type(entries, TurnEdit) or new_names(entries)}
    conflicts = [Conflict(note.start, note.end, note.text) for note in of_type(agreed, Note)]
    if not editors:
        return Combined(base.turns, conflicts)
    names, lost = _team_names(base.turns, editors, agreed)
    conflicts += lost
    turns = tuple(renamed(base.turns, names))
    unedited = _unedited(turns, agreed)
    views = {name: annotated(base, entries).turns for name, entries in people.items()}
    for name, entries in editors.items():
        ancestor, theirs = _before_and_after(base.turns, entries, names)
        others = [view for other, view in views.items() if other != name]
        ancestor = _reheard(_reheard(ancestor, theirs, base.turns), turns, base.turns)
        turns, lost = combine(_reanalyzed(ancestor, turns, unedited), turns, theirs, f"{name}'s", others)
        conflicts += lost
    return Combined(turns, conflicts)


def rebased(base: Sequence[Turn], agreed: Entries, entries: Entries) -> Combined:
    """One person's turns, with whatever the team has adopted beneath their edits that those do not contradict."""
    names = _team_names(base, {"": entries}, agreed)[0]
    team = renamed(base, names)
    ancestor, own = _before_and_after(base, entries, names)
    ancestor = _reheard(_reheard(ancestor, own, base), team, base)
    return combine(_reanalyzed(ancestor, team, _unedited(team, agreed)), own, team, "the team's")


def _team_names(
    base: Sequence[Turn], people: Mapping[str, Entries], agreed: Entries
) -> tuple[dict[str, str], list[Conflict]]:
    """The new name of each speaker of the base, and of each whose name the team has already changed."""
    first_turns = {turn.speaker: turn for turn in reversed(base)}
    adopted = {old: new for old, new in new_names(agreed).items() if old not in first_turns}
    names, conflicts = dict(adopted), list[Conflict]()
    for person, entries in people.items():
        for speaker, wanted in new_names(entries).items():
            if wanted != speaker and (name := names.setdefault(speaker, wanted)) != wanted:
                turn = first_turns.get(speaker) or first_turns.get(name) or Turn(0, 0)
                text = f"{person}'s name for {name} is {wanted}"
                conflicts.append(NameConflict(turn.start, turn.end, text, speaker=speaker))
    return names | {old: names.get(new, new) for old, new in adopted.items()}, conflicts


def _before_and_after(base: Sequence[Turn], entries: Entries, names: dict[str, str]) -> tuple[list[Turn], list[Turn]]:
    """Somebody's turns without and with their edits, both under the team's names."""
    names = names | {own: names.get(speaker, speaker) for speaker, own in new_names(entries).items()}
    return renamed(_ancestor(base, entries), names), renamed(edited_turns(base, entries), names)


def _unedited(turns: Sequence[Turn], agreed: Entries) -> set[tuple[object, ...]]:
    return {content(turn) for turn in turns if ("mend", turn.id) not in agreed}


def _ancestor(base: Sequence[Turn], entries: Entries) -> tuple[Turn, ...]:
    """The turns that the edits were made on, although the base may have changed since."""
    index = TurnIndex(base)
    undone: Entries = {key: entry for key, entry in entries.items() if isinstance(entry, Rename)}
    for edit in of_type(entries, TurnEdit):
        if old := edit.original:
            like = Turn(0, 0) if (row := index.counterpart(edit.id, old)) is None else base[row]
            speaker, text = (like.speaker, like.text) if old.text is None else (old.speaker or "", old.text)
            words = like.words if (like.start, like.end, like.text) == (*old.edges, text) else ()
            turn = Turn(old.start, old.end, speaker, text, id=edit.id, words=words)
            undone["mend", edit.id] = TurnEdit(edit.id, edit.when, turn, old)
    return edited_turns(base, undone)


def _reheard(ancestor: Sequence[Turn], turns: Sequence[Turn], base: Sequence[Turn]) -> list[Turn]:
    """The ancestor, with the words of the turns that nobody has corrected, so that careful words pass for no edit."""
    if not any(turn.recognised for turn in turns):
        return list(ancestor)
    (result, changed), index = _differences(ancestor, turns), TurnIndex(base)
    for old, new in changed:
        # Over a person's text, going back to what was heard is a correction too.
        beneath = (base[row] for turn in old if (row := index.counterpart(turn.id, turn)) is not None)
        # Where turns overlap, one may have been added or deleted with its words.
        are_apart = all(one.end <= other.start for side in (old, new) for one, other in pairwise(side))
        is_heard = old and new and all(turn.words and is_as_heard(turn) for turn in (*new, *beneath))
        result += reworded(old, words_in(new)) if are_apart and is_heard else old
    return result


def _reanalyzed(ancestor: Sequence[Turn], turns: Sequence[Turn], unedited: set[tuple[object, ...]]) -> list[Turn]:
    """The ancestor, with whatever analysis alone has changed since: a person's edit outranks that."""
    result, changed = _differences(ancestor, turns)
    for old, new in changed:
        result += new if new and unedited.issuperset(map(content, new)) else old
    return result


def _differences(ancestor: Sequence[Turn], turns: Sequence[Turn]) -> tuple[list[Turn], Iterator[list[list[Turn]]]]:
    """The ancestor's turns that are unchanged, and both sides of each stretch that is not."""
    shared = set(map(content, ancestor)) & set(map(content, turns))
    changed = stretches(*([turn for turn in side if content(turn) not in shared] for side in (ancestor, turns)))
    return [turn for turn in ancestor if content(turn) in shared], changed
