"""Labels beside predictions, turn by turn: the errors, and the right answers. Light enough for the window."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from math import inf
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Label, Role
from newsdesk.core.recut import TurnIndex
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Reason
from newsdesk.core.variables import Variable, variable_called
from newsdesk.core.verdict import HEARD_KINDS, Heard, Judgement, Verdict
from newsdesk.evaluation.scoring.codes import tested_units
from newsdesk.evaluation.scoring.held_out import EVEN_CHANCE, HeldOut, Opening, Predictions, row_at, why
from newsdesk.evaluation.scoring.intervals import DECIMALS
from newsdesk.evaluation.scoring.metrics import boundary_times, match_boundaries
from newsdesk.evaluation.scoring.scores import Scorer

_EXCERPT = 240
# The broadcast's id, the turn's id and the variable.
CaseKey = tuple[str, str, str]
# Where each bin of turn length ends.
LENGTHS = {"under 5 s": 5, "5–15 s": 15, "15–30 s": 30, "30–60 s": 60, "over 60 s": inf}


class ErrorType(StrEnum):
    MISSED_SUMMARY = "missed summary turn"
    FALSE_SUMMARY = "false summary turn"
    WRONG_ROLE = "wrong role"
    MISSED_BOUNDARY = "missed story start"
    FALSE_BOUNDARY = "false story start"
    WRONG_CODE = "wrong code"
    STORY_LEFT_OUT = "story left out"
    DROPPED_CUT = "dropped cut"
    ADDED_CUT = "added cut"


# How a no and a yes are put, where they are no values of a variable.
_ANSWERS: dict[str, tuple[str, str]] = {
    Kind.TOPIC: ("the story goes on", "the story changes"),
    Heard.STORY: ("story left out", "story in the summary"),
    Heard.DROPPED: ("dropped it", "played it"),
    Heard.ADDED: ("left it out", "added it"),
}

# A label, a prediction and the error between them.
_Sides = tuple[Label, Label | None, ErrorType | None]


class Case(Struct, frozen=True, gc=False):
    """One variable on one turn. For stories, `label` and `predicted` say whether a story starts at `time`."""

    broadcast: str
    turn: str
    kind: str
    label: Label
    # None is the binary classifier's "not a soundbite".
    predicted: Label | None
    # None where the two agree.
    error: ErrorType | None
    # How sure the model was of its prediction. 0 for a listener's edit.
    confidence: float
    reasons: tuple[Reason, ...]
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
    # A key of `LENGTHS`.
    length: str
    # For summaries, the turn's place in the model's order, from 0.
    rank: int = 0
    # For a story start that the model found, its title.
    title: str = ""
    # With `role` and `topic`, the turn's labels.
    summary: bool | None = None
    codes: dict[str, Label] = {}
    story_id: str = ""
    outlet: str = ""
    # Of the summary as it is heard: a story's marked turns, or what a listener dropped or added.
    spans: tuple[Span, ...] = ()
    # As in `HeldOut`.
    fold: str = ""

    @property
    def key(self) -> CaseKey:
        return self.broadcast, self.turn, self.kind

    @property
    def is_boundary(self) -> bool:
        return variable_called(self.kind).is_title

    @property
    def is_heard(self) -> bool:
        """Whether it is about the summary as it is heard, and not about one variable."""
        return self.kind in HEARD_KINDS

    @property
    def is_listeners(self) -> bool:
        return self.kind in (Heard.DROPPED, Heard.ADDED)

    @property
    def heading(self) -> str:
        """The kind of error, which for a code names its variable."""
        return f"wrong {self.kind}" if self.error == ErrorType.WRONG_CODE else str(self.error or "no error")

    def says(self, value: Label | None) -> str:
        """The label or the prediction, in words."""
        if self.kind in _ANSWERS:
            return _ANSWERS[self.kind][bool(value)]
        return variable_called(self.kind).wording(value) or "not a soundbite"

    def row_in(self, index: TurnIndex) -> int | None:
        """Its turn among an annotator's, which may differ from those that were evaluated."""
        return index.counterpart(self.turn, Span(self.start, self.end))

    def verdict_in(self, verdicts: Mapping[CaseKey, Verdict]) -> Verdict | None:
        """A verdict lasts while the label stays. Only "model wrong" also covers another wrong prediction."""
        verdict = verdicts.get(self.key)
        if not (verdict and self.error and verdict.label == self.label):
            return None
        return verdict if verdict.judgement == Judgement.MODEL_WRONG or verdict.predicted == self.predicted else None


def wording(judgement: Judgement) -> str:
    return judgement.replace("_", " ")


def cases_of(scorer: Scorer, predictions: Predictions, more: Iterable[Case] = ()) -> list[Case]:
    """Errors first, the most confident at the top, and then the cases that the model got right."""
    cases = list(more)
    for broadcast in scorer.broadcasts:
        if held_out := predictions.get(broadcast.id):
            summary = _summary_cases(broadcast, held_out, held_out.summary_size(scorer.share))
            own = *summary, *_role_cases(broadcast, held_out), *_story_cases(broadcast, held_out)
            cases += [replace(case, fold=held_out.fold) for case in own]
    return sorted(cases, key=lambda case: (case.error is None, -case.confidence))


def code_cases(scorer: Scorer, variables: Iterable[Variable], predictions: Predictions) -> Iterator[Case]:
    """One for each coded unit, on its first turn."""
    for variable in variables:
        for broadcast, unit, suggestion in tested_units(scorer.broadcasts, variable, predictions):
            guess = suggestion.codes[variable.name]
            sides = unit.label, guess.value, None if guess.value == unit.label else ErrorType.WRONG_CODE
            yield case_at(broadcast, unit.rows[0], variable.name, sides, guess.confidence, reasons=())


def _summary_cases(broadcast: Broadcast, held_out: HeldOut, size: int) -> Iterator[Case]:
    for rank, row in enumerate(held_out.order if any(turn.summary for turn in broadcast.turns) else ()):
        if (label := broadcast.turns[row].summary) is not None:
            picked, guess = rank < size, held_out.suggestions[row]
            error = None if label == picked else ErrorType.MISSED_SUMMARY if label else ErrorType.FALSE_SUMMARY
            place = Reason(Kind.SUMMARY, f"ranked {rank + 1} of {len(held_out.order)}, and the summary takes {size}")
            sure, reasons = guess.score if picked else 1 - guess.score, (place, *why(guess, Kind.SUMMARY))
            yield case_at(broadcast, row, Kind.SUMMARY, (label, picked, error), sure, reasons=reasons, rank=rank)


def _role_cases(broadcast: Broadcast, held_out: HeldOut) -> Iterator[Case]:
    for row, guess in enumerate(held_out.suggestions if held_out.has_roles else ()):
        if label := broadcast.turns[row].role:
            right = guess.role == label or (guess.role is None and label != Role.SOUNDBITE)
            error, reasons = None if right else ErrorType.WRONG_ROLE, why(guess, Kind.ROLE)
            yield case_at(broadcast, row, Kind.ROLE, (label, guess.role, error), guess.role_confidence, reasons=reasons)


def _story_cases(broadcast: Broadcast, held_out: HeldOut) -> Iterable[Case]:
    """One case a turn, as a verdict names a turn: its most confident error, if it has several."""
    if held_out.openings is None:
        return ()

    def case(time: float, opening: Opening, error: ErrorType | None) -> Case:
        label, guess = error != ErrorType.FALSE_BOUNDARY, error != ErrorType.MISSED_BOUNDARY
        sure, row = opening.chance if guess else 1 - opening.chance, row_at(broadcast.turns, time)
        about = {"reasons": opening.reasons, "time": time, "title": opening.title or ""}
        return case_at(broadcast, row, Kind.TOPIC, (label, guess, error), sure, **about)

    true, found = boundary_times(broadcast.turns), held_out.boundaries(broadcast.turns)
    hits = {true[index]: found[at] for index, at in match_boundaries(true, [opening.time for opening in found])}
    cases = [case(time, opening, None) for time, opening in hits.items()]
    cases += [case(at, _passed_over(held_out.openings, at), ErrorType.MISSED_BOUNDARY) for at in true if at not in hits]
    cases += [case(each.time, each, ErrorType.FALSE_BOUNDARY) for each in found if each not in hits.values()]
    return {each.row: each for each in sorted(cases, key=lambda each: (bool(each.error), each.confidence))}.values()


def _passed_over(openings: Sequence[Opening], time: float) -> Opening:
    """What the model thought of a labelled story start that it missed. It gives no chance for the inside of a turn."""
    here = next((each for each in openings if each.title is None and abs(each.time - time) < 1), None)
    if here is None:
        return Opening(time, reasons=(Reason(Kind.TOPIC, "it made no cut here, inside one speaker's talk"),))
    likely = here.chance >= EVEN_CHANCE
    reason = "it took what follows for the same story" if likely else "it saw little sign of a new story"
    return replace(here, reasons=(Reason(Kind.TOPIC, reason),))


def case_at(broadcast: Broadcast, row: int, kind: str, sides: _Sides, confidence: float, **more: Any) -> Case:
    turn = broadcast.turns[row]
    fields: dict[str, Any] = {"time": turn.start, "start": turn.start, "end": turn.end, "rows": len(broadcast.turns)}
    fields |= {"speaker": turn.speaker, "role": turn.role, "topic": turn.topic, "text": turn.text, "row": row}
    fields |= {"summary": turn.summary, "codes": turn.codes, "story_id": turn.story_id, "outlet": broadcast.outlet}
    fields |= more
    if len(fields["text"]) > _EXCERPT:
        fields["text"] = f"{fields['text'][:_EXCERPT]}…"
    fields["length"] = next(name for name, longest in LENGTHS.items() if fields["end"] - fields["start"] < longest)
    return Case(broadcast.id, turn.id, kind, *sides, round(confidence, DECIMALS), **fields)
