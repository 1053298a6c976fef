"""A run's validation scores, and whether they are worse than those of the model in use."""

from bisect import bisect_right
from collections.abc import Sequence
from statistics import fmean

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.length import TOP_TENTH
from newsdesk.core.suggestion import Suggestion
from newsdesk.evaluation.metrics import Counts, boundary_counts, boundary_times, soundbite_counts, summary_overlap
from newsdesk.models.interface import Model
from newsdesk.project.runs import Snapshot
from newsdesk.summary.choosing import choose

# A smaller fall in the mean score is the noise of retraining.
TOLERANCE = 0.01

HeldOut = tuple[Broadcast, Sequence[Suggestion]]


def validation_scores(results: Sequence[HeldOut]) -> dict[str, float]:
    """Each measure that has both labels and predictions. Only reviewed turns count."""
    overlaps: list[float] = []
    right: list[bool] = []
    soundbites = boundaries = Counts()
    for broadcast, suggestions in results:
        turns = broadcast.turns
        if any(turn.summary for turn in turns):
            unreviewed = [index for index, turn in enumerate(turns) if turn.summary is None]
            # As many turns as were marked, so that a half-reviewed broadcast scores like a whole one.
            length = replace(TOP_TENTH, amount=sum(bool(turn.summary) for turn in turns) / len(turns))
            overlaps.append(summary_overlap(turns, choose(broadcast, suggestions, length, dropped=unreviewed)).score)
        pairs = list(zip(turns, suggestions, strict=True))
        if any(guess.role for guess in suggestions):
            right += [turn.role == guess.role for turn, guess in pairs if turn.role]
            soundbites += soundbite_counts((turn.role for turn in turns), (guess.role for guess in suggestions))
        if any(guess.topic is not None for guess in suggestions):
            found = [replace(turn, topic=None if turn.topic is None else guess.topic) for turn, guess in pairs]
            boundaries += boundary_counts(boundary_times(turns), boundary_times(found))
    scores = {
        "summary_score": fmean(overlaps) if overlaps else None,
        "soundbite_f1": soundbites.f1 if soundbites.true else None,
        "role_accuracy": fmean(right) if right else None,
        "boundary_f1": boundaries.f1 if boundaries.true else None,
    }
    return {name: round(score, 4) for name, score in scores.items() if score is not None}


def unseen_suggestions(model: Model, seen: Snapshot | None, broadcast: Broadcast) -> Sequence[Suggestion]:
    """What a model makes of a broadcast. For one that it trained on, what its run found while holding it out."""
    if seen is None or len(seen.held_out) != len(seen.turns) or not seen.turns:
        return model.suggest(broadcast.unlabelled())
    # Turns may have been split, merged or moved since.
    by_id = {turn.id: index for index, turn in enumerate(seen.turns)}
    starts = [turn.start for turn in seen.turns]
    return [
        seen.held_out[by_id.get(turn.id, max(0, bisect_right(starts, (turn.start + turn.end) / 2) - 1))]
        for turn in broadcast.turns
    ]


def is_worse(scores: dict[str, float], before: dict[str, float]) -> bool:
    changes = [scores[name] - before[name] for name in scores if name in before]
    return bool(changes) and fmean(changes) < -TOLERANCE
