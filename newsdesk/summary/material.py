"""The turns that a summary can be cut from, in one list however many broadcasts they come from."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn, topic_runs
from newsdesk.core.cuts import CutEdit, SummaryEdits
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion
from newsdesk.summary.digest import Telling, best_telling, same_stories
from newsdesk.summary.sentences import Divider, Division

# A soundbite's introduction is at most this many turns before it, as in a run of voices from the street.
_INTRODUCTION_REACH = 3
_INTRODUCTION_SILENCE = 10.0


class Source(Struct, frozen=True):
    """A broadcast, with a suggestion for each turn or none at all."""

    broadcast: Broadcast
    suggestions: Sequence[Suggestion] = ()


class Material:
    """Keeps what it learns of each turn's sound, so make it once and plan from it many times.

    With `whole_turns`, turns are taken exactly as given and never trimmed.
    """

    def __init__(self, sources: Sequence[Source], *, whole_turns: bool = False) -> None:
        dated = all(source.broadcast.date for source in sources)
        self.sources = sorted(sources, key=lambda source: source.broadcast.date or "") if dated else list(sources)
        self.whole_turns = whole_turns
        self.running_time = sum(source.broadcast.duration for source in sources)
        self.turns: list[Turn] = []
        self.keys: list[str] = []
        self.source_of: list[int] = []
        self.suggestions: list[Suggestion] = []
        self.stories: list[Span] = []
        for number, source in enumerate(self.sources):
            self._add(number, source)
        self._index_of = {key: index for index, key in enumerate(self.keys)}
        self._dividers = [Divider(source.broadcast) for source in self.sources]
        self._divisions: dict[int, Division] = {}

    def _add(self, number: int, source: Source) -> None:
        given = source.broadcast.turns
        suggestions = source.suggestions or [Suggestion()] * len(given)
        turns = [_with_suggestion(turn, suggestion) for turn, suggestion in zip(given, suggestions, strict=True)]
        for turn, suggestion in zip(turns, suggestions, strict=True):
            # The ranking follows a person's stories, unless the model is one that ranks by score alone.
            topic = None if suggestion.topic is None else turn.topic and f"{number} {turn.topic}"
            self.suggestions.append(replace(suggestion, topic=topic))
        for topic, run in topic_runs(turn.topic for turn in turns):
            story = Span(turns[run[0]].start, max(turns[index].end for index in run))
            self.stories += [story if topic else Span(turns[index].start, turns[index].end) for index in run]
        self.turns += turns
        self.keys += [self._prefix(number) + turn.id for turn in turns]
        self.source_of += [number] * len(turns)

    def _prefix(self, number: int) -> str:
        return f"{self.sources[number].broadcast.id}/" if len(self.sources) > 1 else ""

    def division(self, index: int) -> Division:
        if index not in self._divisions:
            divider = self._dividers[self.source_of[index]]
            self._divisions[index] = (divider.whole if self.whole_turns else divider.divide)(self.turns[index])
        return self._divisions[index]

    def follows(self, index: int) -> bool:
        """Whether the turn comes straight after the one before it in the list."""
        if not 0 < index < len(self.turns) or self.source_of[index] != self.source_of[index - 1]:
            return False
        return self.turns[index].start - self.turns[index - 1].end < _INTRODUCTION_SILENCE

    def neighbours(self, index: int) -> tuple[str, str]:
        """The names of the other speakers just before and after the turn; empty where there is none."""

        def name(other: int, adjacent: bool) -> str:
            if not adjacent or self.turns[other].speaker == self.turns[index].speaker:
                return ""
            return self.suggestions[other].name or self.turns[other].speaker

        return name(index - 1, self.follows(index)), name(index + 1, self.follows(index + 1))

    def introducer(self, index: int) -> int | None:
        """The journalist's turn that leads into this one, if this is a soundbite."""
        if self.turns[index].role is not Role.SOUNDBITE:
            return None
        for earlier in range(index - 1, index - 1 - _INTRODUCTION_REACH, -1):
            if not self.follows(earlier + 1) or self.turns[earlier].topic != self.turns[index].topic:
                break
            if self.turns[earlier].role is not Role.SOUNDBITE:
                return earlier
        return None

    def marked(self) -> list[int]:
        """The turns that a person marked or, in a broadcast with no such mark, those that `analyze` chose."""
        chosen = [index for index, turn in enumerate(self.turns) if turn.summary]
        by_people = {self.source_of[index] for index in chosen if self.turns[index].label(Kind.SUMMARY)}
        return [i for i in chosen if self.turns[i].label(Kind.SUMMARY) or self.source_of[i] not in by_people]

    def edits_by_turn(self, edits: SummaryEdits) -> dict[int, CutEdit]:
        """Each edit at its turn, and at the turns that splitting, merging or recognising again put in its place."""
        named = {self._index_of[edit.turn]: edit for edit in edits.cuts if edit.turn in self._index_of}
        inherited = {}
        for edit in edits.cuts:
            turn = self.turns[self._index_of[edit.turn]] if edit.turn in self._index_of else None
            if turn and (turn.start, turn.end) == (edit.span.start, edit.span.end):
                continue
            for index, other in enumerate(self.turns):
                if other.overlap(edit.span) > min(other.duration, edit.span.duration) / 2 and (
                    self.keys[index].startswith(f"{edit.turn}+")
                    if turn
                    else edit.turn.startswith(self._prefix(self.source_of[index]))
                ):
                    inherited[index] = edit
        return {
            index: edit if edit.trim is None or edit.trim.overlap(self.turns[index]) else replace(edit, trim=None)
            for index, edit in (inherited | named).items()
        }

    @cached_property
    def shared_stories(self) -> list[list[Telling]]:
        """The tellings of each story. A turn whose story is unknown is a telling of its own."""
        if len(self.sources) == 1:
            return []
        members: dict[tuple[int, str | int], list[int]] = defaultdict(list)
        for index, turn in enumerate(self.turns):
            if turn.topic != "":
                members[self.source_of[index], turn.topic or index].append(index)
        return same_stories([self._telling(number, indexes) for (number, _), indexes in members.items()])

    def retold(self, candidates: set[int], pinned: set[int]) -> set[int]:
        """The turns to leave out because another broadcast tells their story. A pin decides which tells it."""
        left_out: set[int] = set()
        for group in self.shared_stories:
            usable = [telling for telling in group if not pinned.isdisjoint(telling.turns)]
            usable = usable or [telling for telling in group if not candidates.isdisjoint(telling.turns)]
            kept = best_telling(usable) if usable else None
            left_out.update(index for telling in group if telling is not kept for index in telling.turns)
        if self.shared_stories:
            # Headlines and teasers tell every story again.
            told = {self.source_of[index] for index, turn in enumerate(self.turns) if turn.topic}
            left_out.update(i for i, turn in enumerate(self.turns) if turn.topic == "" and self.source_of[i] in told)
        return left_out - pinned

    @cached_property
    def ranking(self) -> Source:
        """All the turns as one broadcast to rank. A story that several broadcasts carry counts for more."""
        suggestions = list(self.suggestions)
        for group in self.shared_stories:
            weight = 1 + (len({telling.source for telling in group}) - 1) / len(self.sources)
            for index in (index for telling in group for index in telling.turns):
                suggestions[index] = replace(suggestions[index], score=suggestions[index].score * weight)
        return Source(Broadcast("", tuple(self.turns)), suggestions)

    def _telling(self, number: int, indexes: list[int]) -> Telling:
        first = self.turns[indexes[0]]
        text = " ".join(self.turns[index].text for index in indexes)
        score = max(self.suggestions[index].score for index in indexes)
        return Telling(number, indexes, text, str(first.label(Kind.TOPIC) or ""), score)


def _with_suggestion(turn: Turn, suggestion: Suggestion) -> Turn:
    """The turn with its missing role and topic predicted."""
    missing = [kind for kind in (Kind.ROLE, Kind.TOPIC) if getattr(turn, kind) is None]
    guesses = {kind.value: suggestion.label(kind) for kind in missing if suggestion.label(kind) is not None}
    return replace(turn, predicted=(*turn.predicted, *map(Kind, guesses)), **guesses) if guesses else turn
