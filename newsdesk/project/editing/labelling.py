"""Edits that set labels, and what a turn shows when labels and suggestions meet."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count, product

from newsdesk.core.broadcast import NO_STORY, Kind, Label, Story, Turn, story_runs
from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.mark import Mark, Origin
from newsdesk.core.span import clock
from newsdesk.core.suggestion import Suggestion, filled_stories, filled_turn
from newsdesk.core.variables import Unit
from newsdesk.core.verdict import Verdict
from newsdesk.project.editing.editor import AnnotationEditor, Change, Edit
from newsdesk.project.store.entries import Note, StoredSummaryEdits, StoredVerdict, Updates, keyed, now

# A suggestion at least this sure is taken by "accept all confident".
CONFIDENT = 0.9


class Labeller:
    """Builds the edits of a person who sees `suggestions`: one per turn, or none at all."""

    def __init__(
        self, editor: AnnotationEditor, suggestions: Sequence[Suggestion] = (), *, blind: bool = False
    ) -> None:
        self._editor, self._turns, self._blind = editor, editor.turns, blind
        self._suggestions = () if blind else suggestions
        self._by_hand = Origin.BLIND if blind else Origin.HAND

    def after(self, change: Change) -> "Labeller":
        """The labeller for what follows. Most keys leave the stories as shown, and finding them again is slow."""
        new = Labeller(self._editor, self._suggestions, blind=self._blind)
        labels = ((new._turns[row].story, self._turns[row].story, self.stories[row]) for row in change.rows)
        if not change.turns and all(story in (before, shown) for story, before, shown in labels):
            new.stories, new.runs = self.stories, self.runs
        return new

    @cached_property
    def stories(self) -> Sequence[Story | None]:
        """The story shown for each turn."""
        if self._suggestions:
            return filled_stories(self._turns, self._suggestions)
        return [turn.story for turn in self._turns]

    @cached_property
    def runs(self) -> list[tuple[Story | None, range]]:
        return story_runs(self.stories)

    def shown(self, row: int) -> Turn:
        """The turn, with suggestions for the labels that it lacks."""
        turn = self._turns[row]
        return filled_turn(turn, self._suggestions[row], self.stories[row]) if self._suggestions else turn

    def story(self, row: int) -> range:
        """The unbroken stretch of turns shown as one story with this one."""
        return self.runs[bisect_right(self.runs, row, key=lambda run: run[1].start) - 1][1]

    def label(self, rows: Iterable[int], kind: str, value: Label | Story | None) -> Edit:
        rows = list(rows)
        updates = self._marks((row, kind, value, self._by_hand) for row in rows)
        return Edit(self._editor.variables[kind].noun, updates, self._turns[rows[0]].id if rows else None)

    def choose(self, row: int, kind: str, value: Label = True) -> Edit:
        """For the whole unit that the turn is in: itself, its speaker or its story. A flag that is set is unset."""
        turn, variable = self._turns[row], self._editor.variables[kind]
        rows: Iterable[int] = self.story(row) if variable.unit is Unit.STORY else [row]
        # Turns with no speaker named are not one person's.
        if variable.unit is Unit.SPEAKER and turn.speaker:
            rows = (other for other, each in enumerate(self._turns) if each.speaker == turn.speaker)
        updates = self._spread(row, rows, kind, not turn.label(kind) if variable.is_flag else value)
        if variable.is_flag and self.shown(row).value(kind):
            updates |= self._accepting([(row, kind)])
        return Edit(variable.noun, updates, turn.id)

    def start_story(self, row: int, title: str) -> Edit:
        """From this turn to the end of the story shown."""
        story, remark = self.story_starting(row, title.strip())
        updates = self._spread(row, range(row, self.story(row).stop), Kind.TOPIC, story)
        return Edit("topic", updates, self._turns[row].id, remark)

    def story_starting(self, row: int, title: str) -> tuple[Story, str]:
        """The story that a person means by typing that title at this turn, and anything that they should be told."""
        run, shown = self.story(row), self.stories[row]
        if not title:
            return NO_STORY, ""
        if row == run.start and shown and shown.title == title:
            return shown, ""
        turn_id, others = self._turns[row].id, self._turns[:row] + self._turns[run.stop :]
        taken = {story.id for turn in others if (story := turn.story)}
        ids = (f"{turn_id}-{number}" if number > 1 else turn_id for number in count(1))
        return self._titled(Story(next(each for each in ids if each not in taken), title), [range(row, run.stop)])

    def continue_story(self, row: int) -> Edit:
        """No story starts here: the one before goes on. Two with one title become one wherever they are told."""
        run, story = self.story(row), self.stories[row]
        if not run.start or (before := self.stories[run.start - 1]) is None:
            return Edit("topic", {})
        rows = [*self.story(run.start - 1), *run]
        if story and story.title == before.title:
            rows += self._rows_labelled(story)
        return Edit("joining stories", self._spread(row, rows, Kind.TOPIC, before), self._turns[row].id)

    def rename_story(self, row: int, title: str) -> Edit:
        """The story that the turn is labelled with keeps its id, unless the title is that of one told elsewhere."""
        old, title = self._turns[row].story, title.strip()
        if not old or not old.title or title in ("", old.title):
            return Edit("renaming a story", {})
        new, remark = self._titled(Story(old.id, title), [rows for story, rows in self.runs if story == old])
        turns = [self._turns[other] for other in self._rows_labelled(old)]
        marks = ((turn, self._editor.marks[turn.id, Kind.TOPIC]) for turn in turns)
        renamed = (Mark.of(turn, Kind.TOPIC, new, mark.how, now(), mark.spread) for turn, mark in marks)
        return Edit("renaming a story", keyed(*renamed), self._turns[row].id, remark)

    def clear(self, row: int) -> Edit:
        cleared = [
            (row, kind, None, self._by_hand)
            for kind in self._editor.variables
            if self._turns[row].label(kind) is not None
        ]
        return Edit("clearing labels", self._marks(cleared), self._turns[row].id)

    def accept(self, rows: Sequence[int]) -> Edit:
        """Take the turns as shown. A flag that is not shown is thereby reviewed as a no."""
        flags = [kind for kind, variable in self._editor.variables.items() if variable.is_flag]
        unset = ((row, kind) for row, kind in product(rows, flags) if self._turns[row].label(kind) is None)
        updates = self._marks((row, kind, False, self._by_hand) for row, kind in unset)
        updates |= self._accepting(product(rows, self._editor.variables))
        return Edit("accepting", updates, self._turns[rows[0]].id if rows else None)

    def accept_confident(self) -> Edit:
        sure = []
        for _, rows in self.runs if self._suggestions else ():
            # A story is only as sure as its start and every turn since.
            doubted: set[str] = set()
            for row, kind in product(rows, self._editor.variables):
                if self._turns[row].label(kind) is not None:
                    continue
                if self._confidence(row, kind) >= CONFIDENT and kind not in doubted:
                    sure.append((row, kind))
                elif self._editor.variables[kind].unit is Unit.STORY:
                    doubted.add(kind)
        updates = self._accepting(sure)
        return Edit("accepting confident suggestions", updates, remark=f"Accepted {len(updates)} suggestions")

    def most_doubtful(self, skipping: Iterable[int] = ()) -> int | None:
        """The turn whose unlabelled parts are likeliest to be wrong, so that its labels teach the most."""
        skipped = set(skipping)
        open_kinds = {
            row: kinds
            for row, turn in enumerate(self._turns)
            if row not in skipped and (kinds := [kind for kind in self._editor.variables if self._is_open(turn, kind)])
        }
        if not self._suggestions:
            return next(iter(open_kinds), None)

        def doubt(row: int) -> float:
            suggested = [kind for kind in open_kinds[row] if self._suggestions[row].label(kind) is not None]
            return sum(1 - self._confidence(row, kind) for kind in suggested) if suggested else -1.0

        return max(open_kinds, key=doubt, default=None)

    def _confidence(self, row: int, kind: str) -> float:
        """The model's own chance that its suggestion is right."""
        suggestion = self._suggestions[row]
        if suggestion.label(kind) is None:
            return 0.0
        if kind == Kind.TOPIC and row:
            starts = self.stories[row] != self.stories[row - 1]
            return suggestion.story_start if starts else 1 - suggestion.story_start
        return 1.0 if kind == Kind.TOPIC else suggestion.confidence(kind)

    def _is_open(self, turn: Turn, kind: str) -> bool:
        """A topic that only ran on over an unreviewed turn leaves open whether a story starts there."""
        if turn.label(kind) is None:
            return True
        return kind == Kind.TOPIC and turn.summary is None and self._editor.marks[turn.id, kind].spread

    def _titled(self, story: Story, stretches: list[range]) -> tuple[Story, str]:
        """Next to its namesake, a story is another. Apart from it, it is that story returning."""
        beside = {row for rows in stretches for row in (rows.start - 1, rows.stop)}
        namesakes = {row: other for row, other in enumerate(self.stories) if other and other.title == story.title}
        if not namesakes:
            return story, ""
        if not beside.isdisjoint(namesakes):
            return story, f"Two stories in a row are now called “{story.title}”. Join them if they are one"
        start = stretches[0].start
        nearest = min(namesakes, key=lambda row: (self._turns[row].story is None, row > start, abs(row - start)))
        time = clock(self._turns[self.story(nearest).start].start)
        return namesakes[nearest], f"“{story.title}” returns: this is the same story as at {time}"

    def _rows_labelled(self, story: Story) -> list[int]:
        return [row for row, turn in enumerate(self._turns) if turn.story == story]

    def _accepting(self, places: Iterable[tuple[int, str]]) -> Updates:
        shown = ((row, kind, self.shown(row)) for row, kind in places)
        return self._marks(
            (row, kind, _value(turn, kind), Origin.ACCEPTED) for row, kind, turn in shown if kind in turn.predicted
        )

    def _marks(self, labels: Iterable[tuple[int, str, Label | Story | None, Origin]]) -> Updates:
        when = now()
        return keyed(*(Mark.of(self._turns[row], kind, value, how, when) for row, kind, value, how in labels))

    def _spread(self, row: int, rows: Iterable[int], kind: str, value: Label | Story) -> Updates:
        when = now()
        changed = (other for other in rows if other == row or _value(self._turns[other], kind) != value)
        return keyed(*(Mark.of(self._turns[r], kind, value, self._by_hand, when, spread=r != row) for r in changed))


def _value(turn: Turn, kind: str) -> Label | Story | None:
    """A topic is only a title, so a mark takes the story."""
    return turn.story if kind == Kind.TOPIC else turn.value(kind)


def set_note(editor: AnnotationEditor, row: int, text: str | None) -> Edit:
    """Flag a turn, with or without words. None takes the flag away."""
    turn, old = editor.turns[row], editor.notes.get(row)
    updates: Updates = {("note", old.turn): None} if old else {}
    if text is not None:
        updates |= keyed(Note(turn.start, turn.end, turn.id, text.strip(), now()))
    return Edit("flag", updates, turn.id)


def set_verdict(verdict: Verdict) -> Edit:
    return Edit("verdict", keyed(StoredVerdict(verdict, now())), verdict.turn_id)


def set_summary_edits(edits: SummaryEdits, title: str) -> Edit:
    return Edit(title, keyed(StoredSummaryEdits(edits, now())))
