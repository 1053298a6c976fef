"""The stories that a team's topics add up to."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from newsdesk.core.broadcast import NO_STORY, Story, Turn, with_ids
from newsdesk.core.variables import folded
from newsdesk.project.editing.three_way import SAME_CUT_SECONDS, Conflict
from newsdesk.project.store.entries import Boundary
from newsdesk.project.team.votes import majority
from newsdesk.transcripts.words import split_turn


class TitleConflict(Conflict, frozen=True):
    """A title that gave way to somebody else's."""


def cut_at(turns: Sequence[Turn], times: Iterable[float], margin: float = SAME_CUT_SECONDS) -> tuple[Turn, ...]:
    """The turns, split at each of those times that is not within `margin` of a turn's edge."""
    times = sorted(set(times) - {turn.start for turn in turns})
    if not times:
        return tuple(turns)
    result = []
    for turn in turns:
        for time in times:
            if turn.start + margin < time < turn.end - margin:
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


def voted_stories(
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
            starts = majority(votes.values()) if votes else bool(said) and not (current and current.title in titles)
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


def in_story(turn: Turn, story: Story | None) -> Turn:
    if story is None:
        return replace(turn, topic=None, story_id="")
    return replace(turn, topic=story.title, story_id="" if story.id == story.title else story.id)


def story_titled(turns: Sequence[Turn], rows: Sequence[int], title: str) -> Story:
    """The story of those rows under that title. It is one told elsewhere that has it, unless that is next to them."""
    beside = {turns[row + step].story for row in rows for step in (-1, 1) if 0 <= row + step < len(turns)}
    first = turns[rows[0]]
    namesakes = (turn.story for turn in (first, *turns) if turn.topic == title)
    known = next((story for story in namesakes if story == first.story or story not in beside), None)
    return (known or Story(first.id, title)) if title else NO_STORY


def titles_not_taken(
    turns: Sequence[Turn], views: Mapping[str, Sequence[Story | None]], settled: set[int]
) -> list[Conflict]:
    """But for those of the rows whose title was adjudicated."""
    taken = {folded(turn.topic or "") for turn in turns} | {""}
    conflicts: list[Conflict] = []
    for name, view in views.items():
        taken |= {folded(story.title) for row in settled if (story := view[row])}
        for turn, story in zip(turns, view, strict=True):
            if story and turn.topic is not None and folded(story.title) not in taken:
                taken.add(folded(story.title))
                text = f"{name}'s title is “{story.title}”, and the team's “{turn.topic or 'no story'}”"
                conflicts.append(TitleConflict(turn.start, turn.end, text))
    return conflicts
