"""Labels beside predictions, turn by turn: the errors, and ways to narrow them down. Light enough for the window."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Label, Role
from newsdesk.core.verdict import Judgement, Verdict
from newsdesk.evaluation.guesses import Guesses, Opening, Predictions, row_at
from newsdesk.evaluation.metrics import boundary_times, match_boundaries

_EXCERPT = 240
# The broadcast's id, the turn's id and the kind of label.
Key = tuple[str, str, Kind]
Verdicts = Mapping[Key, Verdict]
LENGTHS = {"under 5 s": (0, 5), "5–15 s": (5, 15), "15–30 s": (15, 30), "30–60 s": (30, 60), "over 60 s": (60, inf)}


class Fault(StrEnum):
    MISSED_SUMMARY = "missed summary turn"
    FALSE_SUMMARY = "false summary turn"
    WRONG_ROLE = "wrong role"
    MISSED_BOUNDARY = "missed story start"
    FALSE_BOUNDARY = "false story start"


class Case(Struct, frozen=True, gc=False):
    """One kind of label on one turn. For topics, `label` and `predicted` say whether a story starts at `time`."""

    broadcast: str
    turn: str
    kind: Kind
    label: Label
    # None is the binary classifier's "not a soundbite".
    predicted: Label | None
    # None where the two agree.
    fault: Fault | None
    # How sure the model was of its prediction.
    confidence: float
    reasons: tuple[str, ...]
    time: float
    start: float
    end: float
    row: int
    # How many turns the broadcast has.
    rows: int
    speaker: str
    role: Role | None
    topic: str | None
    text: str
    # For summaries, the turn's place in the model's order, from 0.
    rank: int = 0
    # For a story start that the model found, its title.
    title: str = ""

    @property
    def key(self) -> Key:
        return self.broadcast, self.turn, self.kind

    def says(self, value: Label | None) -> str:
        """The label or the prediction, in words."""
        if self.kind == Kind.SUMMARY:
            return "in the summary" if value else "not in the summary"
        if self.kind == Kind.TOPIC:
            return "the story changes" if value else "the story goes on"
        return str(value or "not a soundbite")

    def verdict_in(self, verdicts: Verdicts) -> Verdict | None:
        """A verdict lasts while the label stays. Only "model wrong" also covers another wrong prediction."""
        verdict = verdicts.get(self.key)
        if verdict and self.fault and verdict.label == self.label:
            return (
                verdict if verdict.judgement == Judgement.MODEL_WRONG or verdict.predicted == self.predicted else None
            )
        return None


class Filter(Struct, frozen=True):
    """None lets everything through."""

    fault: Fault | None = None
    broadcast: str | None = None
    speaker: str | None = None
    role: Role | None = None
    topic: str | None = None
    # A key of `LENGTHS`.
    length: str | None = None

    def apply(self, cases: Sequence[Case]) -> list[Case]:
        kept = list(cases)
        for field in ("broadcast", "speaker", "topic", "fault", "role"):
            if (wanted := getattr(self, field)) is not None:
                kept = [case for case in kept if getattr(case, field) == wanted]
        if self.length:
            shortest, longest = LENGTHS[self.length]
            kept = [case for case in kept if shortest <= case.end - case.start < longest]
        return kept


def cases_of(broadcasts: Iterable[Broadcast], predictions: Predictions) -> list[Case]:
    """Errors first, the most confident at the top, and then the cases that the model got right."""
    cases = [
        case
        for broadcast in broadcasts
        if (guesses := predictions.get(broadcast.id))
        for find in (_summary_cases, _role_cases, _story_cases)
        for case in find(broadcast, guesses)
    ]
    return sorted(cases, key=lambda case: (case.fault is None, -case.confidence))


def _summary_cases(broadcast: Broadcast, guesses: Guesses) -> Iterator[Case]:
    size = len(guesses.chosen())
    for rank, row in enumerate(guesses.order if any(turn.summary for turn in broadcast.turns) else ()):
        if (label := broadcast.turns[row].summary) is not None:
            picked, score = rank < size, guesses.suggestions[row].score
            fault = None if label == picked else Fault.MISSED_SUMMARY if label else Fault.FALSE_SUMMARY
            place = f"ranked {rank + 1} of {len(guesses.order)}, and the summary takes {size}"
            reasons = (place, *_reasons(guesses, row, Kind.SUMMARY))
            yield _case(
                broadcast, row, Kind.SUMMARY, label, picked, fault, score if picked else 1 - score, reasons, rank
            )


def _role_cases(broadcast: Broadcast, guesses: Guesses) -> Iterator[Case]:
    for row, (turn, guess) in enumerate(
        zip(broadcast.turns, guesses.suggestions if guesses.has_roles else (), strict=False)
    ):
        if turn.role:
            right = guess.role == turn.role or (guess.role is None and turn.role != Role.SOUNDBITE)
            fault, reasons = None if right else Fault.WRONG_ROLE, _reasons(guesses, row, Kind.ROLE)
            yield _case(broadcast, row, Kind.ROLE, turn.role, guess.role, fault, guess.role_confidence, reasons)


def _story_cases(broadcast: Broadcast, guesses: Guesses) -> Iterable[Case]:
    """One case a turn, as a verdict names a turn: its most confident error, if it has several."""
    if guesses.openings is None:
        return ()
    true, found = boundary_times(broadcast.turns), guesses.boundaries(broadcast.turns)
    matches = dict(match_boundaries(true, [opening.time for opening in found]))
    spots: list[tuple[float, Opening, Fault | None]] = []
    for index, time in enumerate(true):
        if index in matches:
            spots.append((time, found[matches[index]], None))
        else:
            spots.append((time, _passed_over(guesses.openings, time), Fault.MISSED_BOUNDARY))
    used = set(matches.values())
    spots += [(each.time, each, Fault.FALSE_BOUNDARY) for index, each in enumerate(found) if index not in used]
    cases = []
    for time, opening, fault in spots:
        label, guess = fault != Fault.FALSE_BOUNDARY, fault != Fault.MISSED_BOUNDARY
        confidence, row = opening.chance if guess else 1 - opening.chance, row_at(broadcast.turns, time)
        case = _case(broadcast, row, Kind.TOPIC, label, guess, fault, confidence, opening.reasons)
        cases.append(replace(case, time=time, title=opening.topic or ""))
    return {case.row: case for case in sorted(cases, key=lambda case: (bool(case.fault), case.confidence))}.values()


def _passed_over(openings: Sequence[Opening], time: float) -> Opening:
    """What the model thought of a labelled story start that it missed. It gives no chance for the inside of a turn."""
    here = next((each for each in openings if each.topic is None and abs(each.time - time) < 1), None)
    if here is None:
        return Opening(time, 0.5, None, ("it made no cut here, inside one speaker's talk",))
    why = "it took what follows for the same story" if here.chance >= 0.5 else "it saw little sign of a new story"
    return replace(here, reasons=(why,))


def _reasons(guesses: Guesses, row: int, kind: Kind) -> tuple[str, ...]:
    return tuple(reason.text for reason in guesses.suggestions[row].reasons if reason.kind == kind)


def _case(
    broadcast: Broadcast,
    row: int,
    kind: Kind,
    label: Label,
    predicted: Label | None,
    fault: Fault | None,
    confidence: float,
    reasons: tuple[str, ...],
    rank: int = 0,
) -> Case:
    turn = broadcast.turns[row]
    excerpt = turn.text if len(turn.text) <= _EXCERPT else f"{turn.text[:_EXCERPT]}…"
    place = turn.start, turn.start, turn.end, row, len(broadcast.turns)
    sides = label, predicted, fault, round(confidence, 4), reasons
    return Case(broadcast.id, turn.id, kind, *sides, *place, turn.speaker, turn.role, turn.topic, excerpt, rank)
