"""One set of labels from several annotators', for training, scoring and export."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Label, Turn
from newsdesk.core.mark import MarksByTurn, Origin, with_marks
from newsdesk.core.variables import Unit, Variable, Variables
from newsdesk.project.editing.overlay import attached_marks, attached_notes, with_notes
from newsdesk.project.editing.three_way import Conflict
from newsdesk.project.store.entries import AGREED, Boundary, Entries, Note, of_type
from newsdesk.project.team.stories import (
    boundaries_by_row,
    cut_at,
    in_story,
    story_titled,
    titles_not_taken,
    voted_stories,
)
from newsdesk.project.team.turns import by_effort, team_turns
from newsdesk.project.team.votes import Dispute, Question, majority, questions, ruling
from newsdesk.text.english import plural


class Consensus(NamedTuple):
    broadcast: Broadcast
    # Turns' labels and story starts that are left open, because the annotators are evenly divided.
    ties: int
    # Edits and titles that gave way to somebody else's.
    conflicts: list[Conflict]
    # What each annotator gave on the team's turns, and what was adjudicated.
    marks: dict[str, MarksByTurn]
    # The labels on which annotators differ, adjudicated or not. Those of a story wait until its start is settled.
    disputes: list[Dispute]


def consensus(
    base: Broadcast, work: Mapping[str, Entries], variables: Variables, *, reviewed_only: bool = False
) -> Consensus:
    """Everybody's edits, with the adjudicated labels or else the majority's."""
    boundaries = of_type(work.get(AGREED, {}), Boundary)
    turns, conflicts = team_turns(base, work)
    turns = cut_at(turns, [boundary.start for boundary in boundaries if boundary.starts])
    given = {name: marks_on(entries, turns) for name, entries in by_effort(work).items()}
    checked = {name: reviewed(marks, turns, variables) for name, marks in given.items()}
    given = checked if reviewed_only else {name: _run_on(name, given[name], checked, turns) for name in given}
    agreed = marks_on(work.get(AGREED, {}), turns)
    if len(given) > 1 or boundaries:
        vote = _Vote(turns, given, agreed, boundaries, variables)
        labelled, ties, disputes, conflicts = vote.turns, vote.ties, vote.disputes, conflicts + vote.conflicts
    else:
        labelled, ties, disputes = with_marks(turns, next(iter(given.values()), {}) | agreed), 0, []
    if notes := [note for entries in work.values() for note in of_type(entries, Note)]:
        labelled = with_notes(labelled, attached_notes(notes, turns))
    conflicts = [replace(each, broadcast=base.id) for each in conflicts]
    return Consensus(base.with_turns(labelled), ties, conflicts, given | {AGREED: agreed}, disputes)


def unsettled_notice(ties: int) -> str:
    return f"{plural(ties, 'label')} left unsettled, where the annotators are evenly divided; the Team tab settles ties"


def marks_on(entries: Entries, turns: Sequence[Turn]) -> MarksByTurn:
    return {key: mark for key, mark in attached_marks(entries, turns).marks.items() if mark.value is not None}


def reviewed(marks: MarksByTurn, turns: Sequence[Turn], variables: Variables) -> MarksByTurn:
    """Without the story that merely ran on past the last turn that the annotator reached, and its codes."""
    if not any(mark.spread for mark in marks.values()):
        return marks
    rows = {turn.id: row for row, turn in enumerate(turns)}
    # A suggested story that was accepted has an end of its own.
    seen = (turn_id for (turn_id, _), mark in marks.items() if not mark.spread or mark.how is Origin.ACCEPTED)
    reached = max((rows[turn_id] for turn_id in seen), default=-1)
    run_on = [turn.id for turn in turns[reached + 1 :] if (turn.id, Kind.TOPIC) in marks]
    unreviewed = {(turn_id, name) for name, each in variables.items() if each.unit is Unit.STORY for turn_id in run_on}
    return {key: mark for key, mark in marks.items() if key not in unreviewed}


def _run_on(name: str, marks: MarksByTurn, checked: Mapping[str, MarksByTurn], turns: Sequence[Turn]) -> MarksByTurn:
    """What was reviewed, and the last story running on until a colleague takes over."""
    unreviewed, reach = marks.keys() - checked[name].keys(), set()
    for key in ((turn.id, Kind.TOPIC) for turn in turns if (turn.id, Kind.TOPIC) in unreviewed):
        if any(key in others for others in checked.values()):
            break
        reach.add(key[0])
    return checked[name] | {key: marks[key] for key in unreviewed if key[0] in reach}


class _Vote:
    """First on where stories start, then on their titles, and then on the other variables."""

    def __init__(
        self,
        turns: Sequence[Turn],
        given: Mapping[str, MarksByTurn],
        agreed: MarksByTurn,
        boundaries: Sequence[Boundary],
        variables: Variables,
    ) -> None:
        self._views = {name: with_marks(turns, marks) for name, marks in given.items()}
        self._agreed = with_marks(turns, agreed) if agreed else turns
        self._stories = {name: [turn.story for turn in view] for name, view in self._views.items()}
        self.disputes: list[Dispute] = []
        stories, self.ties = voted_stories(turns, list(self._stories.values()), boundaries_by_row(turns, boundaries))
        self.turns = list(map(in_story, turns, stories))
        settled = self._take_titles(variables[Kind.TOPIC])
        self.conflicts = titles_not_taken(self.turns, self._stories, settled)
        used = {name for marks in (*given.values(), agreed) for _, name in marks} - {Kind.TOPIC}
        columns = {name: self._labels(variable) for name, variable in variables.items() if name in used}
        self.turns = [
            turn.with_labels({name: column[row] for name, column in columns.items()})
            for row, turn in enumerate(self.turns)
        ]

    def _take_titles(self, variable: Variable) -> set[int]:
        """Returns the rows whose title was adjudicated."""
        settled: set[int] = set()
        for question in self._questions(variable):
            self._is_dispute(variable, question)
            if (title := self._ruling(variable, question)) is not None:
                story = story_titled(self.turns, question.rows, str(title))
                for row in question.rows:
                    self.turns[row] = in_story(self.turns[row], story)
                settled.update(question.rows)
        return settled

    def _labels(self, variable: Variable) -> list[Label | None]:
        labels = [turn.value(variable.name) for turn in self._agreed]
        for question in self._questions(variable):
            value: Label | None = next(iter(question.answers.values()))
            if self._is_dispute(variable, question) and (value := self._ruling(variable, question)) is None:
                value = majority(question.answers.values())
            for row in question.rows:
                if labels[row] is None:
                    labels[row] = value
                    self.ties += value is None
        return labels

    def _questions(self, variable: Variable) -> list[Question]:
        said = {name: [turn.value(variable.name) for turn in view] for name, view in self._views.items()}
        agreed = [turn.value(variable.name) for turn in self._agreed]
        return list(questions(variable, self.turns, said, self._stories, agreed))

    def _is_dispute(self, variable: Variable, question: Question) -> bool:
        """If so it is listed, unless it waits for its story."""
        if len(set(question.answers.values())) == 1:
            return False
        row = question.rows[0]
        is_story_open = self.turns[row].story is None and any(each[row] for each in self._stories.values())
        if not (variable.unit is Unit.STORY and is_story_open):
            self.disputes.append(Dispute(variable.name, *question, self._ruling(variable, question)))
        return True

    def _ruling(self, variable: Variable, question: Question) -> Label | None:
        return ruling([self._agreed[row] for row in question.rows], variable.name)
