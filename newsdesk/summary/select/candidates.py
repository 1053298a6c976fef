"""The turns that a summary can be cut from, in one list however many broadcasts they come from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from newsdesk.core.broadcast import NO_STORY, Kind, Role, Story, Turn, story_runs
from newsdesk.core.cuts import CutEdit, SummaryEdits
from newsdesk.core.recut import TurnIndex
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion, filled
from newsdesk.summary.cut.sentences import SentenceFinder, TurnSentences
from newsdesk.summary.select.digest import StoryOccurrence, best_occurrence, same_stories
from newsdesk.summary.select.ranking import best_first, blips_last
from newsdesk.summary.summary import Analysis

# A soundbite's introduction is at most this many turns before it, as in a run of voices from the street.
_INTRODUCTION_REACH = 3
_INTRODUCTION_SILENCE = 10.0


class CandidateTurns:
    """Keeps what it learns of each turn's sound, so make it once and plan from it many times.

    With `whole_turns`, turns are taken exactly as given and never trimmed.
    """

    def __init__(self, analyses: Sequence[Analysis], *, whole_turns: bool = False) -> None:
        if all(analysis.broadcast.date for analysis in analyses):
            analyses = sorted(analyses, key=lambda analysis: analysis.broadcast.date or "")
        self.broadcasts = [analysis.broadcast for analysis in analyses]
        self.is_digest = len(analyses) > 1
        self.whole_turns = whole_turns
        self.running_time = sum(broadcast.duration for broadcast in self.broadcasts)
        # For each row: the turn with its labels filled in, its name in `SummaryEdits`, and its broadcast's number.
        self.turns: list[Turn] = []
        self.keys: list[str] = []
        self.source_of: list[int] = []
        self.suggestions: list[Suggestion] = []
        # The stretch of the recording that tells its story.
        self.stories: list[Span] = []
        for number, analysis in enumerate(analyses):
            self._add(number, analysis)
        self.best_score = max((suggestion.score for suggestion in self.suggestions), default=0.0)
        self._row_of = {key: row for row, key in enumerate(self.keys)}
        self._finders = [SentenceFinder(broadcast) for broadcast in self.broadcasts]
        self._sentences: dict[int, TurnSentences] = {}

    def _add(self, number: int, analysis: Analysis) -> None:
        given = analysis.broadcast.turns
        suggestions = blips_last(analysis.broadcast, analysis.suggestions or [Suggestion()] * len(given))
        # Of earlier predictions only the summary marks stay, for `marked`.
        turns = filled(given, [replace(each, summary=t.summary) for t, each in zip(given, suggestions, strict=True)])
        for turn, suggestion in zip(turns, suggestions, strict=True):
            # The ranking follows a person's stories, unless the model is one that ranks by score alone.
            if suggestion.story and turn.story:
                suggestion = replace(suggestion, topic=turn.topic, story_id=f"{number} {turn.story.id}")
            self.suggestions.append(suggestion)
        for story, rows in story_runs(turn.story for turn in turns):
            stretch = Span(turns[rows[0]].start, max(turns[row].end for row in rows))
            self.stories += [stretch if story and story.title else Span(turns[n].start, turns[n].end) for n in rows]
        self.turns += turns
        self.keys += [self._prefix(number) + turn.id for turn in turns]
        self.source_of += [number] * len(turns)

    def _prefix(self, number: int) -> str:
        return f"{self.broadcasts[number].id}/" if self.is_digest else ""

    def sentences_of(self, row: int) -> TurnSentences:
        if row not in self._sentences:
            finder = self._finders[self.source_of[row]]
            self._sentences[row] = (finder.whole if self.whole_turns else finder.divide)(self.turns[row])
        return self._sentences[row]

    def follows(self, row: int) -> bool:
        """Whether the turn comes straight after the one before it in the list."""
        if not 0 < row < len(self.turns) or self.source_of[row] != self.source_of[row - 1]:
            return False
        return self.turns[row].start - self.turns[row - 1].end < _INTRODUCTION_SILENCE

    def neighbours(self, row: int) -> tuple[str, str]:
        """The names of the other speakers just before and after the turn; empty where there is none."""

        def name(other: int, adjacent: bool) -> str:
            if not adjacent or self.turns[other].speaker == self.turns[row].speaker:
                return ""
            return self.suggestions[other].name or self.turns[other].speaker

        return name(row - 1, self.follows(row)), name(row + 1, self.follows(row + 1))

    def introducer(self, row: int) -> int | None:
        """The journalist's turn that leads into this one, if this is a soundbite."""
        if self.turns[row].role is not Role.SOUNDBITE:
            return None
        for earlier in range(row - 1, row - 1 - _INTRODUCTION_REACH, -1):
            if not self.follows(earlier + 1) or self.turns[earlier].story != self.turns[row].story:
                break
            if self.turns[earlier].role is not Role.SOUNDBITE:
                return earlier
        return None

    def marked(self) -> list[int]:
        """The turns that a person marked or, in a broadcast with no such mark, those that `analyze` chose."""
        chosen = [row for row, turn in enumerate(self.turns) if turn.summary]
        by_people = {self.source_of[row] for row in chosen if self.turns[row].label(Kind.SUMMARY)}
        return [row for row in chosen if self.turns[row].label(Kind.SUMMARY) or self.source_of[row] not in by_people]

    def edits_by_row(self, edits: SummaryEdits) -> dict[int, CutEdit]:
        """Each edit at its turn, and at the turns that splitting, merging or recognising again put in its place."""
        named = {self._row_of[edit.turn]: edit for edit in edits.cuts if edit.turn in self._row_of}
        inherited = {row: edit for edit in edits.cuts for row in self._heirs(edit)}
        return {
            row: edit if edit.trim is None or edit.trim.overlap(self.turns[row]) else replace(edit, trim=None)
            for row, edit in (inherited | named).items()
        }

    def _heirs(self, edit: CutEdit) -> Iterator[int]:
        turn = self.turns[self._row_of[edit.turn]] if edit.turn in self._row_of else None
        if turn and Span(turn.start, turn.end) == edit.span:
            return
        for number, broadcast in enumerate(self.broadcasts):
            if edit.turn.startswith(prefix := self._prefix(number)):
                heirs = TurnIndex(broadcast.turns).heirs(edit.span, turn.speaker if turn else None)
                yield from (self._row_of[prefix + heir.id] for heir in heirs)

    def in_order(self, pinned: Sequence[int], others: set[int], *, by_time: bool = False) -> Iterator[int]:
        """`others`, best first. A story that several broadcasts carry counts for more."""
        dropped = set(range(len(self.turns))) - others
        return best_first(self.turns, self._weighted, pinned=pinned, dropped=dropped, by_time=by_time)

    def retold(self, offered: set[int], pinned: set[int]) -> set[int]:
        """The turns to leave out because another broadcast tells their story. A pin decides which tells it."""
        left_out: set[int] = set()
        for group in self._shared_stories:
            usable = [each for each in group if not pinned.isdisjoint(each.turns)]
            usable = usable or [each for each in group if not offered.isdisjoint(each.turns)]
            kept = best_occurrence(usable) if usable else None
            left_out.update(row for each in group if each is not kept for row in each.turns)
        if self._shared_stories:
            # Headlines and teasers tell every story again.
            told = {self.source_of[row] for row, turn in enumerate(self.turns) if turn.topic}
            left_out.update(n for n, turn in enumerate(self.turns) if turn.topic == "" and self.source_of[n] in told)
        return left_out - pinned

    @cached_property
    def _shared_stories(self) -> list[list[StoryOccurrence]]:
        """The occurrences of each story of a digest. A turn whose story is unknown is one on its own."""
        if not self.is_digest:
            return []
        members: dict[tuple[int, Story | int], list[int]] = defaultdict(list)
        for row, turn in enumerate(self.turns):
            if turn.story != NO_STORY:
                members[self.source_of[row], turn.story or row].append(row)
        return same_stories([self._occurrence(number, rows) for (number, _), rows in members.items()])

    @cached_property
    def _weighted(self) -> list[Suggestion]:
        suggestions = list(self.suggestions)
        for group in self._shared_stories:
            weight = 1 + (len(group) - 1) / len(self.broadcasts)
            for row in (row for each in group for row in each.turns):
                suggestions[row] = replace(suggestions[row], score=suggestions[row].score * weight)
        return suggestions

    def _occurrence(self, number: int, rows: list[int]) -> StoryOccurrence:
        text = " ".join(self.turns[row].text for row in rows)
        score = max(self.suggestions[row].score for row in rows)
        return StoryOccurrence(number, rows, text, str(self.turns[rows[0]].label(Kind.TOPIC) or ""), score)
