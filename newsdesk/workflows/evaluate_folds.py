"""Train and predict fold by fold. Each fold's predictions are cached, so cancelled work resumes where it stopped."""

import hashlib
import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import msgspec
from msgspec.structs import replace

from newsdesk import models
from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.errors import FileError, TooFewLabelsError
from newsdesk.core.progress import Progress, portion, silent
from newsdesk.evaluation.guesses import Guesses, Opening, Predictions, rejoined
from newsdesk.evaluation.learning import LearningCurve, learning_curve
from newsdesk.evaluation.plan import Plan, is_labelled
from newsdesk.evaluation.scores import Scores, all_scores
from newsdesk.models import starter
from newsdesk.models.default import DefaultModel
from newsdesk.models.model import Model
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.storage.cache import cache_path, file_key
from newsdesk.storage.files import write_atomically
from newsdesk.summary import choosing
from newsdesk.workflows.suggest import split_at_stories

# The shares of each fold's labelled broadcasts at which the learning curve is measured.
CURVE_SHARES = (0, 1 / 8, 1 / 4, 1 / 2, 1)


class Recipe(msgspec.Struct, frozen=True):
    """The paper's models if `paper` is given, and otherwise the default ones."""

    paper: PaperSettings | None = None
    from_scratch: bool = True


class HeldOut(msgspec.Struct):
    predictions: Predictions = {}
    # What the model lacked the labels to learn.
    missing: list[str] = []


def cross_validate(
    plan: Plan,
    recipe: Recipe,
    progress: Progress = silent,
    *,
    tests: Sequence[Broadcast] | None = None,
    training: Callable[[Sequence[int]], list[Broadcast]] | None = None,
) -> HeldOut:
    """`tests` stand in for the tested broadcasts of the same ids, and `training` for what each fold learns from."""
    versions = {each.id: each for each in (plan.tested if tests is None else tests)}
    result, size = HeldOut(), plan.share
    for number, fold in enumerate(plan.folds):
        if held := [versions[name] for index in fold if (name := plan.broadcasts[index].id) in versions]:
            share = portion(progress, number / len(plan.folds), (number + 1) / len(plan.folds))
            part = _cached_fold(recipe, (training or plan.training)(fold), held, share)
            result.predictions |= {name: replace(guesses, share=size) for name, guesses in part.predictions.items()}
            result.missing = result.missing or part.missing
    return result


def measure_learning(plan: Plan, model: str, recipe: Recipe, progress: Progress) -> LearningCurve:
    """Each step trains on a larger share of the same shuffled broadcasts, and tests on the same folds."""

    def subset(fold: Sequence[int], share: float) -> list[Broadcast]:
        available = plan.training(fold)
        labelled = [each.id for each in available if is_labelled(each)]
        random.Random(plan.split.seed).shuffle(labelled)
        dropped = set(labelled[max(1, round(share * len(labelled))) if share else 0 :])
        return [each for each in available if each.id not in dropped]

    steps: list[tuple[float, int, dict[str, Scores]]] = []
    for share in CURVE_SHARES[recipe.from_scratch :]:
        sets = {tuple(fold): subset(fold, share) for fold in plan.folds}
        labelled = [[each for each in chosen if is_labelled(each)] for chosen in sets.values()]
        size = fmean(map(len, labelled))
        if steps and size == steps[-1][0]:
            continue
        step = portion(progress, share / 2, share)
        found = cross_validate(plan, recipe, step, training=lambda fold: sets[tuple(fold)]).predictions  # noqa: B023
        turns = round(fmean(sum(len(each.turns) for each in chosen) for chosen in labelled))
        steps.append((size, turns, all_scores(plan.tested, found, plan.split.seed)))
    return learning_curve(model, steps, plan.split.seed)


def saying(doing: str, progress: Progress, start: float, end: float) -> Progress:
    """One name for the whole of a step, whatever its parts call themselves."""
    return portion(lambda _, done: progress(doing, done), start, end)


@cache
def code_version() -> list[tuple[str, int]]:
    """Changes whenever the models might predict otherwise."""
    sources = [*Path(models.__file__).parent.rglob("*.py"), Path(choosing.__file__), Path(__file__)]
    return [file_key(path) for path in sorted([*sources, *starter.FOLDER.glob("*.npz")])]


def _cached_fold(recipe: Recipe, training: list[Broadcast], tests: list[Broadcast], progress: Progress) -> HeldOut:
    progress("", 0)
    recordings = [file_key(each.audio) for each in (*training, *tests) if each.audio and each.audio.is_file()]
    inputs = msgspec.json.encode((recipe, training, tests, recordings, code_version()), enc_hook=str)
    path = cache_path("evaluation", hashlib.blake2b(inputs).hexdigest(), suffix=".msgpack")
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode(path.read_bytes(), type=HeldOut)
    result = _fold(recipe, training, tests, progress)
    with suppress(FileError):
        write_atomically(path, msgspec.msgpack.encode(result))
    return result


def _fold(recipe: Recipe, training: list[Broadcast], tests: list[Broadcast], progress: Progress) -> HeldOut:
    fitting, result, model = portion(progress, 0, 0.8), HeldOut(), DefaultModel(recipe.from_scratch)
    trained: Model = model
    ranks = True
    if recipe.paper:
        from newsdesk.models.paper.model import PaperModel

        try:
            trained = paper = PaperModel(recipe.paper).fit(training, fitting)
        except TooFewLabelsError as lack:
            return HeldOut(missing=[str(lack)])
        result.missing, ranks = paper.missing, paper.network is not None
    elif any(map(is_labelled, training)):
        model.fit(training, fitting)
    for done, broadcast in enumerate(tests):
        progress("", 0.8 + 0.2 * done / len(tests))
        blind = broadcast.unlabelled()
        suggestions = trained.suggest(blind)
        order = tuple(choosing.ranked(blind, suggestions, by_time=False)) if ranks else ()
        stories = not recipe.paper and any(turn.topic is not None for turn in broadcast.turns)
        result.predictions[broadcast.id] = Guesses(suggestions, order, _openings(blind, trained) if stories else None)
    return result


def _openings(broadcast: Broadcast, model: Model) -> tuple[Opening, ...]:
    """Stories as `analyze` would find them if nobody had cut the turns."""
    cut = split_at_stories(rejoined(broadcast), model)
    return tuple(
        Opening(
            turn.start,
            guess.story_start,
            None if guess.topic == before.topic else guess.topic,
            tuple(reason.text for reason in guess.reasons if reason.kind == Kind.TOPIC),
        )
        for turn, (before, guess) in zip(cut.turns[1:], pairwise(model.suggest(cut)), strict=True)
    )
