"""What a model made of a broadcast that it had not trained on."""

from bisect import bisect_right
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.length import TOP_TENTH, Length
from newsdesk.core.suggestion import Suggestion
from newsdesk.text.scripts import join_text

# One speaker's turns are one stretch of talk unless a longer pause parts them.
_REJOINED_GAP_SECONDS = 5.0


class Opening(Struct, frozen=True, array_like=True):
    """A place where a story could start."""

    time: float
    chance: float
    # The new topic if the model changed it here, else None.
    topic: str | None
    reasons: tuple[str, ...] = ()


class Guesses(Struct, frozen=True):
    suggestions: tuple[Suggestion, ...]
    # The turns in the order that a growing summary takes them. Empty from a model that did not learn to rank.
    order: tuple[int, ...]
    # Found on rejoined turns. None from a model that does not find stories.
    openings: tuple[Opening, ...] | None = None
    # How much of `order` is the model's summary.
    share: Length = TOP_TENTH

    @property
    def has_roles(self) -> bool:
        return any(suggestion.role_confidence for suggestion in self.suggestions)

    def chosen(self, share: Length | None = None) -> tuple[int, ...]:
        return self.order[: (share or self.share).turn_count(len(self.order))]

    def boundaries(self, turns: Sequence[Turn]) -> list[Opening]:
        """The changes of topic found, where a person has reviewed the topic on both sides."""

        def reviewed(time: float) -> bool:
            row = row_at(turns, time)
            return None not in (turns[row].topic, turns[max(0, row - (time <= turns[row].start))].topic)

        return [each for each in self.openings or () if each.topic is not None and reviewed(each.time)]


# By the broadcast's id.
Predictions = dict[str, Guesses]


def row_at(turns: Sequence[Turn], time: float) -> int:
    """The last turn to start by then."""
    return max(0, bisect_right(turns, time, key=lambda turn: turn.start) - 1)


def rejoined(broadcast: Broadcast) -> Broadcast:
    """Without the cuts inside a speaker's talk, which were made at story changes and would give those away."""
    turns: list[Turn] = []
    for turn in broadcast.turns:
        last = turns[-1] if turns else None
        if last and turn.speaker and last.speaker == turn.speaker and turn.start - last.end < _REJOINED_GAP_SECONDS:
            words = last.words + turn.words if last.words and turn.words else ()
            text = join_text((last.text, turn.text))
            turns[-1] = replace(last, end=max(last.end, turn.end), text=text, words=words, recognised=None)
        else:
            turns.append(turn)
    return broadcast.with_turns(turns)
