"""The one cross-validation, of training and of Review. Each fold is cached, so cancelled work resumes."""

import hashlib
import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Turn
from newsdesk.core.errors import FileError, TooFewLabelsError
from newsdesk.core.progress import Progress, portion, silent
from newsdesk.core.recut import TurnIndex
from newsdesk.core.suggestion import Suggestion
from newsdesk.evaluation.scoring.held_out import HeldOut, Opening, Predictions, openings_of, row_at
from newsdesk.evaluation.scoring.learning_curve import LearningCurve, learning_curve
from newsdesk.evaluation.scoring.scores import Scores
from newsdesk.evaluation.scoring.splits import Splits, is_labelled
from newsdesk.models.interface import Model
from newsdesk.models.registry import ModelSettings
from newsdesk.storage.cache import cache_path
from newsdesk.storage.files import stamp, write_atomically
from newsdesk.summary.select.ranking import ranked
from newsdesk.transcripts.join import rejoined
from newsdesk.workflows.analysis.route import analysis_of
from newsdesk.workflows.learning.explaining import is_kept, keep_model

# The shares of each fold's labelled broadcasts at which the learning curve is measured.
CURVE_SHARES = (0, 1 / 8, 1 / 4, 1 / 2, 1)
# Of a fold's time, roughly.
_FITTING_SHARE = 0.8


class GivenModel(NamedTuple):
    """One that came as an object, in the place of a `ModelSettings`."""

    model: str
    # Gives an unfitted copy.
    build: Callable[[], Model]
    from_scratch: bool = True


class CrossValidation(msgspec.Struct):
    predictions: Predictions = {}
    # What the model could not predict, for lack of labels.
    missing: Sequence[str] = ()


def cross_validate(
    splits: Splits,
    settings: ModelSettings | GivenModel,
    progress: Progress = silent,
    *,
    tests: Sequence[Broadcast] | None = None,
    training: Callable[[Sequence[Broadcast]], list[Broadcast]] | None = None,
) -> CrossValidation:
    """`tests` stand in for the tested broadcasts of the same ids, and `training` for what each fold learns from."""
    versions = {each.id: each for each in (splits.tested if tests is None else tests)}
    result, count = CrossValidation(), len(splits.folds)
    for number, fold in enumerate(splits.tests):
        if held := [versions[each.id] for each in fold if each.id in versions and is_labelled(each)]:
            step = portion(progress, number / count, (number + 1) / count)
            part = _cached_fold(settings, (training or splits.training)(fold), held, step)
            result = CrossValidation(result.predictions | part.predictions, result.missing or part.missing)
    return result


def predict(model: Model, broadcast: Broadcast, *, splitting: bool = True) -> HeldOut:
    """What the model makes of a broadcast without its labels. Stories are found as if nobody had cut the turns.

    `splitting` then splits them as `analyze` does, which takes longer and gives every story start its reasons.
    Only the false ones get titles, for "label wrong" to take: wording them all would take longer than the rest.
    """
    blind, quick = broadcast.unlabelled(), model.for_scoring()
    suggestions, openings = quick.suggest(blind), None
    if Kind.TOPIC in model.predicts and any(turn.story for turn in broadcast.turns):
        whole = rejoined(blind)
        if splitting:
            analysis = analysis_of(whole, quick)
            openings = openings_of(analysis.broadcast.turns, analysis.suggestions)
            if quick is not model and (false := HeldOut(openings=openings).false_starts(broadcast.turns)):
                openings = openings_of(analysis.broadcast.turns, model.for_scoring(false).suggest(analysis.broadcast))
        else:
            openings = openings_of(whole.turns, suggestions if whole == blind else quick.suggest(whole))
    if Kind.SUMMARY not in model.predicts:
        suggestions = tuple(replace(each, score=0) for each in suggestions)
    return with_ranking(broadcast, suggestions, openings)


def with_ranking(
    broadcast: Broadcast, suggestions: Sequence[Suggestion], openings: tuple[Opening, ...] | None
) -> HeldOut:
    order = ranked(broadcast.unlabelled(), suggestions) if any(each.score for each in suggestions) else ()
    return HeldOut(tuple(suggestions), tuple(order), openings)


def carried(suggestions: Sequence[Suggestion], turns: Sequence[Turn], new: Sequence[Turn]) -> list[Suggestion]:
    """The suggestions for `turns`, for the same speech once it has been split, merged or moved."""
    return [suggestions[row] for row in _origins(turns, new)]


def recut(held_out: HeldOut, turns: Sequence[Turn], new: Sequence[Turn]) -> HeldOut:
    """For the same speech, cut anew. Each new turn takes its place in the order from the turn that it comes from."""
    origins, places = _origins(turns, new), {row: place for place, row in enumerate(held_out.order)}
    order = sorted(
        (row for row, origin in enumerate(origins) if origin in places), key=lambda row: places[origins[row]]
    )
    marked = held_out.marked and sum(places[origins[row]] < held_out.marked for row in order)
    return replace(
        held_out, suggestions=tuple(held_out.suggestions[row] for row in origins), order=tuple(order), marked=marked
    )


def measure_learning(splits: Splits, settings: ModelSettings | GivenModel, progress: Progress) -> LearningCurve:
    """Each step trains on a larger share of the same shuffled broadcasts, and tests on the same folds."""

    def subset(share: float, tests: Sequence[Broadcast]) -> list[Broadcast]:
        available = splits.training(tests)
        labelled = [each.id for each in available if is_labelled(each)]
        random.Random(splits.method.seed).shuffle(labelled)
        dropped = set(labelled[max(1, round(share * len(labelled))) if share else 0 :])
        return [each for each in available if each.id not in dropped]

    steps: list[tuple[float, int, dict[Kind, Scores]]] = []
    for share in CURVE_SHARES[1:] if settings.from_scratch else CURVE_SHARES:
        labelled = [list(filter(is_labelled, subset(share, tests))) for tests in splits.tests]
        size, turns = fmean(map(len, labelled)), fmean(sum(len(each.turns) for each in fold) for fold in labelled)
        if not steps or size != steps[-1][0]:
            step = portion(progress, share / 2, share)
            found = cross_validate(splits, settings, step, training=partial(subset, share))
            steps.append((size, round(turns), splits.scorer.scores(found.predictions)))
    return learning_curve(settings.model, steps, splits.method.seed)


def saying(doing: str, progress: Progress, start: float, end: float) -> Progress:
    """One name for the whole of a step, whatever its parts call themselves."""
    return portion(lambda _, done: progress(doing, done), start, end)


def _origins(turns: Sequence[Turn], new: Sequence[Turn]) -> list[int]:
    index = TurnIndex(turns)
    rows = ((index.counterpart(turn.id, turn), turn) for turn in new)
    return [row_at(turns, turn.start) if row is None else row for row, turn in rows]


@cache
def _code_version() -> list[object]:
    """Changes whenever the program does."""
    return [stamp(path) for path in sorted(Path(__file__).parents[2].rglob("*.py"))]


def _cached_fold(
    settings: ModelSettings | GivenModel, training: list[Broadcast], tests: list[Broadcast], progress: Progress
) -> CrossValidation:
    progress("", 0)
    model, recordings = settings.build(), [each.audio and stamp(each.audio) for each in (*training, *tests)]
    # Nothing says when other people's code has changed.
    if isinstance(settings, GivenModel) or settings.spec.package:
        name = None if isinstance(settings, GivenModel) else settings.model
        return _fold(model, name, training, [each for each in tests if not model.has_seen(each)], progress)
    # No model reads codes, so coding leaves a fold as it was.
    seen = [
        [each.with_turns(replace(turn, codes={}) for turn in each.turns) for each in side] for side in (training, tests)
    ]
    inputs = msgspec.json.encode((settings, model.basis, seen, recordings, _code_version()), enc_hook=str)
    path = cache_path("evaluation", hashlib.blake2b(inputs).hexdigest(), suffix=".msgpack")
    with suppress(OSError, msgspec.DecodeError):
        result = msgspec.msgpack.decode(path.read_bytes(), type=CrossValidation)
        if all(map(is_kept, {each.fold for each in result.predictions.values() if each.fold})):
            return result
    result = _fold(model, settings.model, training, tests, progress)
    if settings.spec.has_starter:
        result.missing = ()
    with suppress(FileError):
        write_atomically(path, msgspec.msgpack.encode(result))
    return result


def _fold(
    model: Model, name: str | None, training: list[Broadcast], tests: list[Broadcast], progress: Progress
) -> CrossValidation:
    """A model that can be loaded by its `name` is kept, to be asked about its errors."""
    try:
        model.fit(training, portion(progress, 0, _FITTING_SHARE))
    except TooFewLabelsError as lack:
        if not model.predicts:
            return CrossValidation(missing=[str(lack)])
    result, fold = CrossValidation(missing=model.missing), keep_model(model, name) if name else ""
    for done, broadcast in enumerate(tests):
        portion(progress, _FITTING_SHARE, 1)("", done / len(tests))
        result.predictions[broadcast.id] = replace(predict(model, broadcast), fold=fold)
    return result
