"""Edits that set labels."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import count, product

from newsdesk.core.broadcast import NO_STORY, Kind, Label, Story, Turn
from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.mark import Mark, Origin
from newsdesk.core.span import clock
from newsdesk.core.suggestion import Suggestion
from newsdesk.core.variables import Unit
from newsdesk.core.verdict import Verdict
from newsdesk.project.editing.editor import AnnotationEditor, Change, Edit
from newsdesk.project.editing.regrouping import regrouped
from newsdesk.project.editing.shown_labels import ShownLabels
from newsdesk.project.store.entries import Note, StoredSummaryEdits, StoredVerdict, Updates, keyed, now
from newsdesk.text.english import plural

# A suggestion at least this sure is taken by "accept all confident".
CONFIDENT = 0.9


class Labeller(ShownLabels):
    """Builds the edits of a person who sees `suggestions`: one per turn, or none at all."""

    def __init__(
        self, editor: AnnotationEditor, suggestions: Sequence[Suggestion] = (), *, blind: bool = False
    ) -> None:
        super().__init__(editor, () if blind else suggestions)
        self._editor, self._blind = editor, blind
        self._by_hand = Origin.BLIND if blind else Origin.HAND

    def after(self, change: Change) -> "Labeller":
        """The labeller for what follows. Most keys leave the stories as shown, and finding them again is slow."""
        new = Labeller(self._editor, self._suggestions, blind=self._blind)
        labels = ((new._turns[row].story, self._turns[row].story, self.stories[row]) for row in change.rows)
        if not change.turns and all(story in (before, shown) for story, before, shown in labels):
            new.stories, new.runs, new._units = self.stories, self.runs, self._units
        return new

    def label(self, rows: Iterable[int], kind: str, value: Label | Story | None) -> Edit:
        rows = list(rows)
        updates = self._marks((row, kind, value, self._by_hand) for row in rows)
        return Edit(self._variables[kind].noun, updates, self._turns[rows[0]].id if rows else None)

    def choose(self, row: int, kind: str, value: Label | None = True) -> Edit:
        """For the whole unit that the turn is in. A flag that is set is unset, and None clears the unit's label."""
        turn, variable = self._turns[row], self._variables[kind]
        rows, remark = self.reach(row, kind), ""
        updates = self._spread(row, rows, kind, not turn.label(kind) if variable.is_flag else value)
        if variable.is_flag and self.shown(row).value(kind):
            updates |= self._accepting([(row, kind)])
        if not variable.is_built_in:
            remark = f"{variable.heading}: {variable.wording(value) or 'cleared'}, for {self.scope(row, kind)}"
            if variable.unit is Unit.STORY and value is not None:
                # Or the story could shift from under its code when the model next learns.
                updates |= self._accepting(((other, Kind.TOPIC) for other in rows), at=row)
        return Edit(variable.noun, updates, turn.id, remark)

    def reach(self, row: int, kind: str) -> Sequence[int]:
        """The rows that a label chosen here goes to. With no story shown, a story's code runs on to the next one."""
        variable = self._variables[kind]
        if variable.unit is not Unit.STORY or self.stories[row] is not None:
            return self.story(row) if variable.is_title else self.unit(row, variable.unit)
        marks = ((r, self._editor.marks.get((self._turns[r].id, kind))) for r in range(row + 1, self.story(row).stop))
        return range(row, next((r for r, mark in marks if mark and not mark.spread), self.story(row).stop))

    def scope(self, row: int, kind: str) -> str:
        """The `reach` in words."""
        unit, count = self._variables[kind].unit, len(self.reach(row, kind))
        if unit is Unit.STORY and self.stories[row] is None:
            return f"{plural(count, 'turn')} from here on, as no story is marked"
        if unit is Unit.STORY and self.stories[row] == NO_STORY:
            return f"{plural(count, 'turn')} with no story"
        return f"this {unit.value}" + (f"'s {count:,} turns" if count > 1 and unit is not Unit.BROADCAST else "")

    def start_story(self, row: int, title: str) -> Edit:
        """From this turn to the end of the story shown."""
        story, remark = self.story_starting(row, title.strip())
        rows = range(row, self.story(row).stop)
        edit = Edit("topic", self._spread(row, rows, Kind.TOPIC, story), self._turns[row].id, remark)
        return edit.plus(self._moving(rows, story))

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
        edit = Edit("joining stories", self._spread(row, rows, Kind.TOPIC, before), self._turns[row].id)
        return edit.plus(self._moving(rows, before))

    def rename_story(self, row: int, title: str) -> Edit:
        """The story shown keeps its id, unless the title is that of one told elsewhere. A suggested one is accepted."""
        old, title = self.stories[row], title.strip()
        if not old or not old.title or title in ("", old.title):
            return Edit("renaming a story", {})
        new, remark = self._titled(Story(old.id, title), [rows for story, rows in self.runs if story == old])
        rows = self.unit(row, Unit.STORY)
        updates = {} if self._turns[row].story else self._spread(row, rows, Kind.TOPIC, new)
        for turn in (self._turns[other] for other in self._rows_labelled(old)):
            mark = self._editor.marks[turn.id, Kind.TOPIC]
            updates |= keyed(Mark.of(turn, Kind.TOPIC, new, mark.how, now(), mark.spread))
        return Edit("renaming a story", updates, self._turns[row].id, remark).plus(self._moving(rows, new))

    def clear(self, row: int) -> Edit:
        cleared = [
            (row, kind, None, self._by_hand) for kind in self._variables if self._turns[row].label(kind) is not None
        ]
        return Edit("clearing labels", self._marks(cleared), self._turns[row].id)

    def accept(self, rows: Sequence[int]) -> Edit:
        """Take the turns as shown. A flag that is not shown is thereby reviewed as a no."""
        flags = [kind for kind, variable in self._variables.items() if variable.is_flag]
        unset = ((row, kind) for row, kind in product(rows, flags) if self._turns[row].label(kind) is None)
        updates = self._marks((row, kind, False, self._by_hand) for row, kind in unset)
        updates |= self._accepting(product(rows, self._variables))
        return Edit("accepting", updates, self._turns[rows[0]].id if rows else None)

    def accept_confident(self) -> Edit:
        sure = []
        for _, rows in self.runs if self._suggestions else ():
            # A story is only as sure as its start and every turn since.
            is_doubted = False
            for row, (kind, variable) in product(rows, self._variables.items()):
                if self._turns[row].label(kind) is not None or (is_doubted and variable.unit is Unit.STORY):
                    continue
                if (self.confidence(row, kind) or 0) >= CONFIDENT:
                    sure.append((row, kind))
                elif variable.is_title:
                    is_doubted = True
        updates = self._accepting(sure)
        return Edit("accepting confident suggestions", updates, remark=f"Accepted {plural(len(updates), 'suggestion')}")

    def most_doubtful(self, skipping: Iterable[int] = ()) -> int | None:
        """The turn whose unlabelled parts are likeliest to be wrong, so that its labels teach the most."""
        kinds = [kind for kind, variable in self._variables.items() if variable.values or variable.is_title]
        open_kinds: dict[int, list[str]] = {}
        # A code is asked for once, at the first turn of its unit that lacks it.
        asked: set[tuple[str, int]] = set()
        for (row, turn), kind in product(enumerate(self._turns), kinds):
            if self._is_open(turn, kind):
                first = self.unit(row, self._variables[kind].unit)[0] if kind in self._codes else row
                if (kind, first) not in asked:
                    asked.add((kind, first))
                    open_kinds.setdefault(row, []).append(kind)

        def doubt(row: int) -> float:
            chances = [chance for kind in open_kinds[row] if (chance := self.confidence(row, kind)) is not None]
            return len(chances) - sum(chances) if chances else -1.0

        return max(sorted(open_kinds.keys() - set(skipping)), key=doubt, default=None)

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

    def _moving(self, rows: Sequence[int], story: Story) -> Edit:
        """What becomes of the stories' codes when those turns go to that story."""
        if not (moved := {row for row in rows if self.stories[row] != story}):
            return Edit("codes", {})
        left = (row for row in self.unit(min(moved), Unit.STORY) if row not in moved)
        hosts = (row for row, other in enumerate(self.stories) if other == story and story.title)
        turns, behind, theirs = ([self._turns[row] for row in some] for some in (sorted(moved), left, hosts))
        return regrouped(self._editor, Unit.STORY, turns, left=behind, hosts=theirs)

    def _accepting(self, places: Iterable[tuple[int, str]], at: int | None = None) -> Updates:
        """A code is accepted for all its unit, but for no turn that is only suggested to be in its story.

        With `at`, the other turns are accepted unheard.
        """
        shown, when = cache(self.shown), now()
        wanted = {(row, kind): at not in (None, row) for row, kind in places if kind in shown(row).predicted}
        units = {(self.unit(row, self._variables[kind].unit)[0], kind) for row, kind in wanted if kind in self._codes}
        for first, kind in sorted(units):
            unit = self._variables[kind].unit
            for row in self.unit(first, unit):
                is_member = unit is not Unit.STORY or self._turns[row].story or (row, Kind.TOPIC) in wanted
                if is_member and kind in shown(row).predicted:
                    wanted.setdefault((row, kind), True)
        return keyed(
            *(
                Mark.of(self._turns[row], kind, _value(shown(row), kind), Origin.ACCEPTED, when, spread)
                for (row, kind), spread in wanted.items()
            )
        )

    def _marks(self, labels: Iterable[tuple[int, str, Label | Story | None, Origin]]) -> Updates:
        when = now()
        return keyed(*(Mark.of(self._turns[row], kind, value, how, when) for row, kind, value, how in labels))

    def _spread(self, row: int, rows: Iterable[int], kind: str, value: Label | Story | None) -> Updates:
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
