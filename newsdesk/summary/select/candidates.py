"""The turns that a summary can be cut from, in one list however many broadcasts they come from."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from newsdesk.core.broadcast import NO_STORY, Kind, Role, Story, Turn
from newsdesk.core.cuts import CutEdit, SummaryEdits
from newsdesk.core.recut import TurnIndex
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion, filled
from newsdesk.models.matching.pairs import StoryContent
from newsdesk.summary.cut.sentences import SentenceFinder, TurnSentences
from newsdesk.summary.select.airing import airing_order
from newsdesk.summary.select.digest import StoryOccurrence, best_occurrence, same_stories
from newsdesk.summary.select.passages import Passage, story_passages, whole_passages
from newsdesk.summary.select.ranking import best_first, blips_last
from newsdesk.summary.select.runs import ScoredStory
from newsdesk.summary.select.stories import has_news, scored_stories
from newsdesk.summary.summary import Analysis

# A soundbite's introduction is at most this many turns before it, as in a run of voices from the street.
_INTRODUCTION_REACH = 3
_INTRODUCTION_SILENCE = 10.0


class CandidateTurns:
    """Keeps what it learns of each turn's sound, so make it once and plan from it many times.

    With `whole_turns`, turns are taken exactly as given and never trimmed. With `by_story`, the rows are
    `story_passages` in place of turns.
    """

    def __init__(self, analyses: Sequence[Analysis], *, whole_turns: bool = False, by_story: bool = False) -> None:
        analyses = [analyses[index] for index in airing_order([analysis.broadcast for analysis in analyses])]
        self._analyses = analyses
        self.broadcasts = [analysis.broadcast for analysis in analyses]
        self.is_digest = len(analyses) > 1
        self.whole_turns, self.by_story = whole_turns, by_story
        self.running_time = sum(broadcast.duration for broadcast in self.broadcasts)
        self.passages: list[Passage] = []
        # The rows of each broadcast.
        self._rows: list[range] = []
        for analysis in analyses:
            first = len(self.passages)
            self.passages += (story_passages if by_story else whole_passages)(*_labelled(analysis))
            self._rows.append(range(first, len(self.passages)))
        # For each row: the turn with its labels filled in, its broadcast's number, and its name in `SummaryEdits`.
        self.turns = [passage.turn for passage in self.passages]
        self.source_of = [number for number, rows in enumerate(self._rows) for _ in rows]
        sourced = list(zip(self.source_of, self.passages, strict=True))
        self.keys = [self._prefix(number) + passage.key for number, passage in sourced]
        self.suggestions = [_in_own_story(number, passage) for number, passage in sourced]
        self.best_score = max((suggestion.score for suggestion in self.suggestions), default=0.0)
        self._row_of = {key: row for row, key in enumerate(self.keys)}
        self._finders = [SentenceFinder(broadcast) for broadcast in self.broadcasts]
        self._sentences: dict[tuple[int, str], TurnSentences] = {}

    @cached_property
    def for_time(self) -> "CandidateTurns":
        """What the model fills a time from: passages, if it has scored the sentences of every broadcast's news."""
        if self.whole_turns or not any(suggestion.sentences for suggestion in self.suggestions):
            return self
        divided = CandidateTurns(self._analyses, by_story=True)
        spoken = (divided.passages[rows.start : rows.stop] for rows in divided._rows if rows)
        return divided if all(map(has_news, spoken)) else self

    @cached_property
    def scored_stories(self) -> list[ScoredStory]:
        """A story that several broadcasts carry weighs more."""
        return [
            ScoredStory(story.lines, story.weight * math.sqrt(self._prominence[story.lines[0].row]))
            for finder, rows in zip(self._finders, self._rows, strict=True)
            for story in scored_stories(self.passages, rows, finder.sound_ends)
        ]

    @cached_property
    def places(self) -> Sequence[int]:
        """Each row's place in the running order. That is the broadcast's own, but a digest leads with its main news."""
        if not (self.is_digest and self.by_story):
            return range(len(self.turns))
        weights = {self._story_at(story.lines[0].row): story.weight for story in self.scored_stories}
        order = sorted(range(len(self.turns)), key=lambda row: -weights.get(self._story_at(row), 0.0))
        return sorted(range(len(order)), key=order.__getitem__)

    def _story_at(self, row: int) -> tuple[int, Story | None]:
        return self.source_of[row], self.turns[row].story

    def carrying(self, rows: Collection[int]) -> set[str]:
        """The ids of the broadcasts that tell any of those rows' stories."""
        told = (group for group in self.shared_stories if any(row in rows for each in group for row in each.turns))
        return {self.broadcasts[each.source].id for group in told for each in group}

    def _prefix(self, number: int) -> str:
        return f"{self.broadcasts[number].id}/" if self.is_digest else ""

    def sentences_of(self, row: int) -> TurnSentences:
        passage, finder = self.passages[row], self._finders[self.source_of[row]]
        if (key := (self.source_of[row], passage.whole_turn.id or str(row))) not in self._sentences:
            self._sentences[key] = (finder.whole if self.whole_turns else finder.divide)(passage.whole_turn)
        whole, numbers = self._sentences[key], {sentence.number for sentence in passage.sentences}
        own = (sentence for sentence in whole.sentences if not numbers.isdisjoint(sentence.scored))
        return replace(whole, sentences=tuple(own)) if numbers else whole

    def follows(self, row: int) -> bool:
        """Whether the turn comes straight after the one before it in the list."""
        if not 0 < row < len(self.turns) or self.source_of[row] != self.source_of[row - 1]:
            return False
        before, turn = self.turns[row - 1 : row + 1]
        return before.start <= turn.start < before.end + _INTRODUCTION_SILENCE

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
        for number, rows in enumerate(self._rows):
            if edit.turn.startswith(self._prefix(number)):
                near = (
                    replace(self.turns[row], id=self.keys[row]) for row in rows if self.turns[row].overlap(edit.span)
                )
                index = TurnIndex(sorted(near, key=lambda each: each.start))
                yield from (self._row_of[heir.id] for heir in index.heirs(edit.span, turn.speaker if turn else None))

    def in_order(self, pinned: Sequence[int], others: set[int], *, by_time: bool = False) -> Iterator[int]:
        """`others`, best first. A story that several broadcasts carry counts for more."""
        dropped = set(range(len(self.turns))) - others
        return best_first(self.turns, self._weighted, pinned=pinned, dropped=dropped, by_time=by_time)

    def retold(self, offered: set[int], pinned: set[int]) -> set[int]:
        """The turns to leave out because another broadcast tells their story. A pin decides which tells it."""
        left_out: set[int] = set()
        for group in self.shared_stories:
            usable = [each for each in group if not pinned.isdisjoint(each.turns)]
            usable = usable or [each for each in group if not offered.isdisjoint(each.turns)]
            kept = best_occurrence(usable) if usable else None
            left_out.update(row for each in group if each is not kept for row in each.turns)
        if self.shared_stories:
            # Headlines and teasers tell every story again.
            told = {self.source_of[row] for row, turn in enumerate(self.turns) if turn.topic}
            left_out.update(n for n, turn in enumerate(self.turns) if turn.topic == "" and self.source_of[n] in told)
        return left_out - pinned

    @cached_property
    def shared_stories(self) -> list[list[StoryOccurrence]]:
        """The occurrences of each story of a digest. A turn whose story is unknown is one on its own."""
        if not self.is_digest:
            return []
        members: dict[tuple[int, Story | int], list[int]] = defaultdict(list)
        for row, turn in enumerate(self.turns):
            if turn.story != NO_STORY:
                members[self.source_of[row], turn.story or row].append(row)
        return same_stories([self._occurrence(number, rows) for (number, _), rows in members.items()])

    @cached_property
    def _prominence(self) -> list[float]:
        """For each row, from 1 to 2, by how many broadcasts carry its story."""
        found, spoken = [1.0] * len(self.turns), sum(map(bool, self._rows))
        for group in self.shared_stories:
            for row in (row for each in group for row in each.turns):
                found[row] += (len(group) - 1) / spoken
        return found

    @cached_property
    def _weighted(self) -> list[Suggestion]:
        pairs = zip(self.suggestions, self._prominence, strict=True)
        return [replace(suggestion, score=suggestion.score * prominence) for suggestion, prominence in pairs]

    def _occurrence(self, number: int, rows: list[int]) -> StoryOccurrence:
        text = " ".join(self.turns[row].text for row in rows)
        passages = [self.passages[row] for row in rows]
        sentences = [s for each in passages for s in [s.scores for s in each.sentences] or each.suggestion.sentences]
        scores = [each.tells for each in sentences] or [self.suggestions[row].score for row in rows]
        label = next(filter(None, (self.turns[row].label(Kind.TOPIC) for row in rows)), "")
        content = StoryContent(text, sentences, self.broadcasts[number].language)
        return StoryOccurrence(number, rows, content, str(label), max(scores))


def _labelled(analysis: Analysis) -> tuple[Sequence[Turn], Sequence[Suggestion]]:
    given = analysis.broadcast.turns
    suggestions = blips_last(analysis.broadcast, analysis.suggestions or [Suggestion()] * len(given))
    # Of earlier predictions only the summary marks stay, for `marked`.
    marks = [replace(each, summary=turn.summary) for turn, each in zip(given, suggestions, strict=True)]
    return filled(given, marks), suggestions


def _in_own_story(source: int, passage: Passage) -> Suggestion:
    """The ranking follows a person's stories, unless the model is one that ranks by score alone."""
    suggestion, story = passage.suggestion, passage.turn.story
    return (
        replace(suggestion, topic=story.title, story_id=f"{source} {story.id}")
        if suggestion.story and story
        else suggestion
    )
