"""One set of labels from several annotators', for training, scoring and export."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Story, Turn, story_of, with_ids
from newsdesk.core.mark import MarksByTurn, with_marks
from newsdesk.core.variables import VARIABLES, Unit
from newsdesk.project.editing.overlay import attached_marks
from newsdesk.project.editing.three_way import SAME_CUT_SECONDS, Conflict
from newsdesk.project.store.entries import AGREED, Boundary, Entries, of_type
from newsdesk.project.team.turns import by_effort, team_turns
from newsdesk.text.english import plural
from newsdesk.transcripts.words import split_turn

V = TypeVar("V", bound=Hashable)

_OF_STORIES = {kind for kind, variable in VARIABLES.items() if variable.unit is Unit.STORY}


class Consensus(NamedTuple):
    broadcast: Broadcast
    # Labels and story starts that are left open, because the annotators are evenly divided.
    ties: int
    # Edits and titles that gave way to somebody else's.
    conflicts: list[Conflict]


def consensus(base: Broadcast, work: Mapping[str, Entries], *, reviewed_only: bool = False) -> Consensus:
    """Everybody's edits, with the adjudicated labels or else the majority's."""
    boundaries = of_type(work.get(AGREED, {}), Boundary)
    turns, conflicts = team_turns(base, work)
    turns = cut_at(turns, [boundary.start for boundary in boundaries if boundary.starts])
    given = {name: marks_on(entries, turns) for name, entries in by_effort(work).items()}
    checked = {name: reviewed(marks, turns) for name, marks in given.items()}
    given = checked if reviewed_only else {name: _run_on(name, given[name], checked, turns) for name in given}
    agreed = marks_on(work.get(AGREED, {}), turns)
    chosen, ties = next(iter(given.values()), {}), 0
    if len(given) > 1:
        chosen = {}
        for key in {key for marks in given.values() for key in marks if key[1] not in _OF_STORIES} - agreed.keys():
            rivals = [marks[key] for marks in given.values() if key in marks]
            value = _majority(mark.value for mark in rivals)
            chosen.update((key, mark) for mark in rivals if mark.value == value)
            ties += value is None
    chosen = chosen | agreed
    labelled = with_marks(turns, chosen)
    if len(given) > 1 or boundaries:
        views = {name: [_story_in(marks, turn) for turn in turns] for name, marks in given.items()}
        stories, tied = _stories(turns, list(views.values()), boundaries_by_row(turns, boundaries))
        labelled = [
            replace(turn, topic=story.title, story_id="" if story.id == story.title else story.id)
            if story
            else replace(turn, topic=None, story_id="")
            for turn, story in zip(labelled, stories, strict=True)
        ]
        ties, conflicts = ties + tied, [*conflicts, *_titles_not_taken(labelled, views)]
    return Consensus(base.with_turns(labelled), ties, [replace(each, broadcast=base.id) for each in conflicts])


def unsettled_notice(ties: int) -> str:
    return f"{plural(ties, 'label')} left unsettled, where the annotators are evenly divided; the Team tab settles ties"


def marks_on(entries: Entries, turns: Sequence[Turn]) -> MarksByTurn:
    return {key: mark for key, mark in attached_marks(entries, turns).marks.items() if mark.value is not None}


def reviewed(marks: MarksByTurn, turns: Sequence[Turn]) -> MarksByTurn:
    """Without the stories that merely ran on past the last turn that the annotator reached."""
    if not any(mark.spread for mark in marks.values()):
        return marks
    rows = {turn.id: row for row, turn in enumerate(turns)}
    reached = max((rows[turn_id] for (turn_id, _), mark in marks.items() if not mark.spread), default=-1)
    return {k: m for k, m in marks.items() if not (m.spread and m.kind in _OF_STORIES and rows[k[0]] > reached)}


def cut_at(turns: Sequence[Turn], times: Iterable[float]) -> tuple[Turn, ...]:
    """The turns, split at each of those times that is not at a turn's edge already."""
    times = sorted(set(times) - {turn.start for turn in turns})
    if not times:
        return tuple(turns)
    result = []
    for turn in turns:
        for time in times:
            if turn.start + SAME_CUT_SECONDS < time < turn.end - SAME_CUT_SECONDS:
                head, turn = split_turn(turn, time)
                result.append(head)
        result.append(turn)
    return with_ids(sorted(result, key=lambda turn: turn.start))


def boundaries_by_row(turns: Sequence[Turn], boundaries: Iterable[Boundary]) -> dict[int, Boundary]:
    found = {}
    for boundary in sorted(boundaries, key=lambda each: each.when):
        distances = ((t.id != boundary.turn, abs(t.start - boundary.start), row) for row, t in enumerate(turns))
        if near := [each for each in distances if each[1] <= SAME_CUT_SECONDS]:
            found[min(near)[2]] = boundary
    return found


def _run_on(name: str, marks: MarksByTurn, checked: Mapping[str, MarksByTurn], turns: Sequence[Turn]) -> MarksByTurn:
    """What was reviewed, and the last story running on until a colleague takes over."""
    result = dict(checked[name])
    for key in ((turn.id, kind) for turn in turns for kind in _OF_STORIES if len(result) < len(marks)):
        if key in marks and key not in result:
            if any(key in others for others in checked.values()):
                break
            result[key] = marks[key]
    return result


def _story_in(marks: MarksByTurn, turn: Turn) -> Story | None:
    mark = marks.get((turn.id, Kind.TOPIC))
    return story_of(mark.story_id, str(mark.value)) if mark else None


def _majority(votes: Iterable[V]) -> V | None:
    """None for a tie."""
    (winner, most), *others = Counter(votes).most_common(2)
    return None if others and others[0][1] == most else winner


def _stories(
    turns: Sequence[Turn], views: Sequence[Sequence[Story | None]], rulings: Mapping[int, Boundary]
) -> tuple[list[Story | None], int]:
    """Each turn's story, and the number of ties. Titles are free, so the vote is on whether a story starts.

    After a tie the story is unknown, until those who saw no start have begun a new story too.
    """
    stories: list[Story | None] = []
    current: Story | None = None
    holding_out: set[int] = set()
    ties = 0
    for row, turn in enumerate(turns):
        said = {who: story for who, view in enumerate(views) if (story := view[row])}
        votes = {who: story != views[who][row - 1] for who, story in said.items() if row and views[who][row - 1]}
        titles = Counter(story.title for story in said.values())
        if ruling := rulings.get(row):
            starts: bool | None = ruling.starts
        else:
            starts = _majority(votes.values()) if votes else bool(said) and not (current and current.title in titles)
        staying = {who for who, vote in votes.items() if not vote}
        ties += starts is None
        if holding_out and not starts:
            holding_out = set() if len(titles) == 1 and starts is not None else holding_out & staying
            starts = not holding_out
        elif starts is None:
            holding_out = staying
        if starts or (said and current is None):
            offered = [story for who, story in said.items() if who not in staying]
            offered = offered if offered or ruling else list(said.values())
            story = max(offered, key=lambda each: titles[each.title], default=None)
            story = story or Story(turn.id, ruling.topic if ruling else "")
            current = Story(turn.id, story.title) if story == current and starts and not holding_out else story
            holding_out = set()
        stories.append(current if (said or ruling) and not holding_out else None)
    return stories, ties


def _titles_not_taken(turns: Sequence[Turn], views: Mapping[str, Sequence[Story | None]]) -> list[Conflict]:
    taken, conflicts = {turn.topic for turn in turns}, []
    for name, view in views.items():
        for turn, story in zip(turns, view, strict=True):
            if story and turn.topic is not None and story.title and story.title not in taken:
                taken.add(story.title)
                text = f"{name}'s title is “{story.title}”, and the team's “{turn.topic or 'no story'}”"
                conflicts.append(Conflict(turn.start, turn.end, text))
    return conflicts
