"""Edits that set labels, and what a turn shows when labels and suggestions meet."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Label, Role, Turn, topic_runs
from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.mark import Mark, Origin
from newsdesk.core.suggestion import Suggestion
from newsdesk.core.verdict import Verdict
from newsdesk.project.desk import Desk, Edit
from newsdesk.project.entries import Cutting, Note, Ruling, Updates, keyed, now

# A suggestion at least this sure is taken by "accept all confident".
CONFIDENT = 0.9


class Labeller:
    """Builds the edits of a person who sees `suggestions`: one per turn, or none at all."""

    def __init__(self, desk: Desk, suggestions: Sequence[Suggestion] = (), *, blind: bool = False) -> None:
        self._desk, self._turns = desk, desk.turns
        self._suggestions = () if blind else suggestions
        self._by_hand = Origin.BLIND if blind else Origin.HAND

    def shown(self, row: int, kind: Kind) -> Label | None:
        """The turn's label, or else what is suggested."""
        value = self._turns[row].label(kind)
        if value is not None or not self._suggestions:
            return value
        return self.shown_topics[row] if kind is Kind.TOPIC else self._suggestions[row].label(kind)

    @cached_property
    def shown_topics(self) -> list[str | None]:
        """Labelled topics, else suggested ones. A story keeps the name that a person gave to its start."""
        if not self._suggestions:
            return [turn.topic for turn in self._turns]
        topics: list[str | None] = []
        shown = suggested = None
        unnamed = 0
        for turn, suggestion in zip(self._turns, self._suggestions, strict=True):
            if turn.topic is not None:
                # A title accepted in mid-story names its start too, though the model may since have found another.
                if (
                    unnamed
                    and suggestion.topic == suggested
                    and self._desk.marks[turn.id, Kind.TOPIC].how is Origin.ACCEPTED
                ):
                    topics[-unnamed:] = [turn.topic] * unnamed
                shown, unnamed = turn.topic, 0
            elif suggested is None or suggestion.topic != suggested:
                # A new story must not melt into a labelled one that happens to have its title.
                shown = f"{shown} (2)" if shown and shown == suggestion.topic else suggestion.topic
                unnamed = 1
            elif unnamed:
                unnamed += 1
            suggested = suggestion.topic
            topics.append(shown)
        return topics

    def story(self, row: int) -> range:
        """The turns shown as one story with this one."""
        topics = self.shown_topics
        start = next((other + 1 for other in range(row, -1, -1) if topics[other] != topics[row]), 0)
        return range(
            start, next((other for other in range(row, len(topics)) if topics[other] != topics[row]), len(topics))
        )

    def label(self, rows: Iterable[int], kind: Kind, value: Label | None) -> Edit:
        rows = list(rows)
        updates = self._marks((row, kind, value, self._by_hand) for row in rows)
        return Edit(f"{kind} mark", updates, self._turns[rows[0]].id if rows else None)

    def toggle_summary(self, row: int) -> Edit:
        turn = self._turns[row]
        confirms = turn.summary is None and self.shown(row, Kind.SUMMARY)
        how = Origin.ACCEPTED if confirms else self._by_hand
        return Edit("summary mark", self._marks([(row, Kind.SUMMARY, not turn.summary, how)]), turn.id)

    def speaker_role(self, row: int, role: Role) -> Edit:
        """For all the speaker's turns. Turns with no speaker named are not one person's."""
        speaker = self._turns[row].speaker
        rows = [other for other, turn in enumerate(self._turns) if turn.speaker == speaker] if speaker else [row]
        return Edit("role", self._spread(row, rows, Kind.ROLE, role), self._turns[row].id)

    def start_story(self, row: int, topic: str) -> Edit:
        """From this turn to the end of the story shown."""
        rows = range(row, self.story(row).stop)
        return Edit("topic", self._spread(row, rows, Kind.TOPIC, topic.strip()), self._turns[row].id)

    def continue_story(self, row: int) -> Edit:
        """No story starts here: the one before goes on."""
        start = self.story(row).start
        before = self.shown_topics[start - 1] if start else None
        if before is None:
            return Edit("topic", {})
        both = range(self.story(start - 1).start, self.story(row).stop)
        return Edit("joining stories", self._spread(row, both, Kind.TOPIC, before), self._turns[row].id)

    def rename_topic(self, old: str, new: str) -> Edit:
        """Renaming to a topic that exists merges the two."""
        marks = [(self._desk.rows[turn_id], mark) for (turn_id, _), mark in self._desk.marks.items()]
        renamed = [
            replace(mark.moved_to(self._turns[row]), value=new.strip(), when=now())
            for row, mark in marks
            if mark.kind is Kind.TOPIC and mark.value == old
        ]
        return Edit("renaming a topic", keyed(*renamed))

    def clear(self, row: int) -> Edit:
        cleared = [(row, kind, None, self._by_hand) for kind in Kind if self._turns[row].label(kind) is not None]
        return Edit("clearing labels", self._marks(cleared), self._turns[row].id)

    def accept(self, rows: Sequence[int]) -> Edit:
        """Take the turns as shown. One shown without a summary mark is thereby reviewed as not summary-worthy."""
        updates = self._accepting((row, kind) for row in rows for kind in Kind)
        plain = [row for row in rows if self.shown(row, Kind.SUMMARY) is None]
        updates |= self._marks((row, Kind.SUMMARY, False, self._by_hand) for row in plain)
        return Edit("accepting", updates, self._turns[rows[0]].id if rows else None)

    def accept_confident(self) -> Edit:
        sure = [
            (row, kind)
            for row in range(len(self._suggestions))
            for kind in Kind
            if self.confidence(row, kind) >= CONFIDENT
        ]
        # A topic is only as sure as its story's start and every turn since.
        doubted: set[int] = set()
        for _, rows in topic_runs(self.shown_topics) if sure else ():
            unsure = (r for r in rows if self._turns[r].topic is None and self.confidence(r, Kind.TOPIC) < CONFIDENT)
            doubted.update(range(next(unsure, rows.stop), rows.stop))
        updates = self._accepting((row, kind) for row, kind in sure if kind is not Kind.TOPIC or row not in doubted)
        return Edit("accepting confident suggestions", updates, remark=f"Accepted {len(updates)} suggestions")

    def confidence(self, row: int, kind: Kind) -> float:
        """The model's own chance that its suggestion is right."""
        suggestion = self._suggestions[row]
        if suggestion.label(kind) is None:
            return 0.0
        if kind is Kind.ROLE:
            return suggestion.role_confidence
        if kind is Kind.SUMMARY:
            return suggestion.score if suggestion.summary else 1 - suggestion.score
        if row == 0:
            return 1.0
        starts = self.shown_topics[row] != self.shown_topics[row - 1]
        return suggestion.story_start if starts else 1 - suggestion.story_start

    def most_doubtful(self, skipping: Iterable[int] = ()) -> int | None:
        """The turn whose unlabelled parts are likeliest to be wrong, so that its labels teach the most."""
        skipped = set(skipping)
        open_rows = [
            (row, kinds)
            for row, turn in enumerate(self._turns)
            if row not in skipped and (kinds := [kind for kind in Kind if self._is_open(turn, kind)])
        ]
        if not self._suggestions:
            return next((row for row, _ in open_rows), None)

        def doubt(row: int, kinds: list[Kind]) -> float:
            suggested = [kind for kind in kinds if self._suggestions[row].label(kind) is not None]
            return sum(1 - self.confidence(row, kind) for kind in suggested) if suggested else -1.0

        return max(open_rows, key=lambda candidate: doubt(*candidate), default=(None,))[0]

    def _is_open(self, turn: Turn, kind: Kind) -> bool:
        """A topic that only ran on over an unreviewed turn leaves open whether a story starts there."""
        if turn.label(kind) is None:
            return True
        return kind is Kind.TOPIC and turn.summary is None and self._desk.marks[turn.id, kind].spread

    def _accepting(self, places: Iterable[tuple[int, Kind]]) -> Updates:
        suggested = ((row, kind, self.shown(row, kind)) for row, kind in places if self._turns[row].label(kind) is None)
        return self._marks((row, kind, value, Origin.ACCEPTED) for row, kind, value in suggested if value is not None)

    def _marks(self, labels: Iterable[tuple[int, Kind, Label | None, Origin]]) -> Updates:
        when = now()
        return keyed(*(Mark.of(self._turns[row], kind, value, how, when) for row, kind, value, how in labels))

    def _spread(self, row: int, rows: Iterable[int], kind: Kind, value: Label) -> Updates:
        when = now()
        changed = (other for other in rows if other == row or self._turns[other].label(kind) != value)
        return keyed(*(Mark.of(self._turns[r], kind, value, self._by_hand, when, spread=r != row) for r in changed))


def set_note(desk: Desk, row: int, text: str | None) -> Edit:
    """Flag a turn, with or without words. None takes the flag away."""
    turn, old = desk.turns[row], desk.notes.get(row)
    updates: Updates = {("note", old.turn): None} if old else {}
    if text is not None:
        updates |= keyed(Note(turn.start, turn.end, turn.id, text.strip(), now()))
    return Edit("flag", updates, turn.id)


def set_verdict(verdict: Verdict) -> Edit:
    return Edit("verdict", keyed(Ruling(verdict, now())), verdict.turn_id)


def set_summary_edits(edits: SummaryEdits, title: str) -> Edit:
    return Edit(title, keyed(Cutting(edits, now())))
