"""The vote on one variable: what the annotators were each asked, and which answer the team takes."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from newsdesk.core.broadcast import Label, Story, Turn, story_runs
from newsdesk.core.variables import Unit, Variable, folded, unit_rows

V = TypeVar("V", bound=Hashable)
# What one annotator said of each turn.
Column = Sequence[Label | None]
Answers = tuple[Label | None, ...]


class Question(NamedTuple):
    """Turns that are labelled as one: a turn, or those of a speaker, a story or the broadcast."""

    rows: list[int]
    # By annotator.
    answers: dict[str, Label]


class Dispute(NamedTuple):
    """A question with more than one answer."""

    variable: str
    rows: list[int]
    answers: dict[str, Label]
    # The adjudicated one.
    agreed: Label | None


def majority(votes: Iterable[V]) -> V | None:
    """None for a tie."""
    (winner, most), *others = Counter(votes).most_common(2)
    return None if others and others[0][1] == most else winner


def ruling(agreed: Iterable[Turn], name: str) -> Label | None:
    """What was adjudicated for most of these turns' time. A story may have gained a turn since."""
    seconds: defaultdict[Label | None, float] = defaultdict(float)
    for turn in agreed:
        seconds[turn.value(name)] += turn.duration
    return max(seconds, key=seconds.__getitem__)


def questions(
    variable: Variable,
    turns: Sequence[Turn],
    said: Mapping[str, Column],
    stories: Mapping[str, Sequence[Story | None]],
    agreed: Column,
) -> Iterator[Question]:
    """`turns` have the team's stories. `said` and `stories` are each annotator's own."""
    if variable.is_text:
        said = _spelled_alike(said)
    if variable.unit is Unit.STORY:
        said = {who: _without_overspill(turns, said[who], stories[who], variable.is_title) for who in said}
    answers: list[Answers] = list(zip(*said.values(), strict=True))
    for rows in unit_rows(turns, variable.unit):
        if variable.unit is Unit.STORY and not turns[rows[0]].topic:
            # Where there is no story, only the answers show what was labelled as one.
            groups = [(given, list(run)) for given, run in groupby(rows, answers.__getitem__)]
        else:
            groups = _grouped(rows, answers, variable.unit is Unit.STORY)
        for given, members in groups:
            by_name = {who: value for who, value in zip(said, given, strict=True) if value is not None}
            # A speaker's turns may have been adjudicated one by one.
            rulings = dict.fromkeys(agreed[row] for row in members) if variable.unit is Unit.SPEAKER else {}
            parts = [[row for row in members if agreed[row] == each] for each in rulings] or [members]
            yield from (Question(part, by_name) for part in parts if by_name)


def _grouped(rows: list[int], answers: Sequence[Answers], is_story: bool) -> list[tuple[Answers, list[int]]]:
    """A unit's rows by their answers. Those that somebody did not reach go with the ones that everybody did.

    A turn that nobody labelled goes with its story, but not with its speaker, since a role may be one turn's alone.
    """
    if len(rows) == 1:
        return [(answers[rows[0]], rows)]
    by_answers = defaultdict(list)
    for row in rows:
        if is_story or any(value is not None for value in answers[row]):
            by_answers[answers[row]].append(row)
    groups: dict[Answers, list[int]] = {}
    for given, members in sorted(by_answers.items(), key=lambda each: (each[0].count(None), -len(each[1]))):
        fuller = (other for other in groups if all(a is None or a == b for a, b in zip(given, other, strict=True)))
        groups.setdefault(next(fuller, given), []).extend(members)
    return [(given, sorted(members)) for given, members in groups.items()]


def _without_overspill(turns: Sequence[Turn], said: Column, own: Sequence[Story | None], is_title: bool) -> Column:
    """In each of the team's stories, only what the annotator said of their own story that answers to it.

    Where they began a story a turn early, they differ about its start, and not about the story before.
    """
    team = [rows for _, rows in story_runs(turn.story for turn in turns)]
    places = [number for number, rows in enumerate(team) for _ in rows]
    lengths = [sum(turns[row].duration for row in rows) for rows in team]
    best: dict[int, tuple[float, list[int]]] = {}
    kept = [value if story is None else None for value, story in zip(said, own, strict=True)]
    for rows in (rows for story, rows in story_runs(own) if story):
        parts = {place: list(part) for place, part in groupby(rows, places.__getitem__)}
        seconds = {place: sum(turns[row].duration for row in part) for place, part in parts.items()}
        home = max(seconds, key=seconds.__getitem__)
        for place, part in parts.items():
            # A code holds for each story that the team cuts from theirs. A title names only one.
            if place == home or (not is_title and seconds[place] > lengths[place] / 2):
                best[place] = max(best.get(place, (-1.0, [])), (seconds[place], part))
    for row in (row for _, part in best.values() for row in part):
        kept[row] = said[row]
    return kept


def _spelled_alike(said: Mapping[str, Column]) -> dict[str, Column]:
    spellings: dict[str, str] = {}
    return {
        who: [spellings.setdefault(folded(value), value) if isinstance(value, str) else value for value in column]
        for who, column in said.items()
    }
