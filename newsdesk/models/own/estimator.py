"""Any scikit-learn estimator behind the interface of every model."""

import copy
import gzip
import zlib
from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from msgspec.structs import replace

from newsdesk.core.broadcast import BUILT_IN_NAMES, Broadcast, Kind, Role, Turn
from newsdesk.core.errors import FileError, NewsdeskError, TooFewLabelsError
from newsdesk.core.progress import Progress, silent
from newsdesk.core.suggestion import Suggestion
from newsdesk.models.arrays import Array, probabilities
from newsdesk.models.default.decode.suggestions import bare_suggestions, story_titles
from newsdesk.models.default.features.columns import TINY, FeatureTable
from newsdesk.models.default.model import DefaultModel
from newsdesk.models.default.pipeline import FEATURES_VERSION
from newsdesk.models.default.rules import segment_stories
from newsdesk.models.default.tasks import OPENING, missing_labels
from newsdesk.models.interface import Model
from newsdesk.models.own.features import Extractor, FeatureFunctions, Rows, column_of, matrix, stacked
from newsdesk.models.own.guard import blaming
from newsdesk.models.probe import Probe, Question
from newsdesk.storage.files import naming_errors, write_atomically

_FILE_NAME = "training-rows.json.gz"
_LARGEST_FILE_BYTES = 1_000_000_000
_GZIP = 16 + zlib.MAX_WBITS
_NOUNS = {Kind.SUMMARY: "the ranking", Kind.ROLE: "roles", Kind.TOPIC: "stories"}
# An SVM is sure at a margin of 1, which this makes a chance of 0.98.
_MARGIN_SLOPE = 4
# A regressor's answer is taken for a chance. This much of it keeps the order of those beyond 0 and 1.
_ORDER_SHARE = 1e-3


class _TrainingRows(msgspec.Struct):
    # Each an `Array`, which a file has as a list.
    columns: dict[str, Any]
    labels: list[int | str]
    # The date of each row, or else its broadcast.
    groups: list[str]


class Estimator(Model):
    """A scikit-learn estimator, of which a clone is fitted for each of `variables` that has labels.

    `features` are functions, by name or in a list, that take a turn without its labels and, if they ask for them, its
    broadcast and its row there. Each gives a number, text, None for a missing number, or a list or dict of those.
    Their columns come first, then the `built_in` ones, and then with `meaning` the encoder's vectors. The estimator
    gets an array or, with `as_frame`, a pandas DataFrame. One that starts with a text vectorizer gets the words, or the
    one feature that is given.
    """

    basis = f"estimator, {FEATURES_VERSION}"

    def __init__(
        self,
        estimator: Any,
        features: FeatureFunctions = (),
        *,
        variables: Iterable[str] | str | None = None,
        built_in: bool = True,
        meaning: bool = False,
        as_frame: bool = False,
    ) -> None:
        if isinstance(estimator, type) or not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise NewsdeskError(f"{estimator!r:.60} is not a model: give a name, or an object with fit and predict")
        self.estimator, self.as_frame = estimator, as_frame
        self._regresses, self._reads_text = _traits(estimator)
        usual = (Kind.SUMMARY, Kind.TOPIC) if self._regresses else tuple(Kind)
        names = [variables] if isinstance(variables, str) else list(usual if variables is None else variables)
        if not names or not BUILT_IN_NAMES.issuperset(names) or not set(usual).issuperset(names):
            raise NewsdeskError(f"{self.name} can learn {', '.join(usual)}, not {', '.join(names) or 'nothing'}")
        self.variables = tuple(kind for kind in Kind if kind in names)
        if self._reads_text:
            features, built_in = features or {"text": _text_of}, False
        self.extractor = Extractor(features, built_in=built_in, meaning=meaning)
        self._learners: dict[Kind, _Learner] = {}
        self._fallback: Model | None = None
        self._titled: Collection[float] | None = None

    @property
    def name(self) -> str:
        """Of the estimator's class or, in a pipeline, of its last step's."""
        last = self.estimator.steps[-1][1] if hasattr(self.estimator, "steps") else self.estimator
        return type(last).__name__

    @property
    def predicts(self) -> Set[Kind]:
        return {*self._learners, *(self._fallback.predicts if self._fallback else ())}

    @property
    def estimators(self) -> dict[str, Any]:
        """The fitted clones, by variable."""
        return {str(kind): learner.fitted for kind, learner in self._learners.items()}

    @property
    def feature_names(self) -> dict[str, list[str]]:
        """The columns that each clone was given."""
        return {str(kind): list(learner.rows.columns) for kind, learner in self._learners.items()}

    def unfitted(self) -> Self:
        """A copy for testing. It and its shallow copies work out a broadcast's features only once."""
        twin = copy.copy(self)
        twin.extractor = self.extractor.copy(remember=True)
        twin._learners, twin._fallback, twin.coder = {}, None, None
        return twin

    def put_to_use(self, fallback: Model) -> None:
        """From now on `fallback` suggests whatever the estimator has not learned, which would spoil a test."""
        self.extractor = self.extractor.copy(remember=False)
        self._fallback = fallback

    def fit(self, broadcasts: Sequence[Broadcast], progress: Progress = silent) -> Self:
        lacks = {kind: lack for kind, lack in missing_labels(broadcasts).items() if kind in self.variables}
        learners = {}
        for done, kind in enumerate(kind for kind in self.variables if kind not in lacks):
            progress(f"Learning {_NOUNS[kind]}", done / len(self.variables))
            learner = _Learner(self, kind, self._training_rows(broadcasts, kind))
            if len(set(learner.rows.labels)) < 2:
                lacks[kind] = (
                    "stories need changes of topic that fall between two sentences or speakers, and others not"
                )
            elif learner.fitted is not None:
                learners[kind] = learner
        if not learners:
            raise TooFewLabelsError(f"too few labels to train on: {'; '.join(lacks.values())}")
        self._learners, self.missing = learners, list(lacks.values())
        return self

    def suggest(self, broadcast: Broadcast) -> tuple[Suggestion, ...]:
        if not self._learners:
            raise NewsdeskError(f"this {self.name} is not trained: use the model that newsdesk.train returns")
        if not broadcast.turns:
            return ()
        rows, learners = self.extractor.rows(broadcast), self._learners
        found: Iterable[Suggestion] = [Suggestion()] * len(broadcast.turns)
        if self._fallback:
            found = (
                replace(each, reasons=tuple(reason for reason in each.reasons if reason.kind not in learners))
                for each in self._fallback.suggest(broadcast)
            )
        if Kind.ROLE in learners:
            found = map(_with_role, found, *learners[Kind.ROLE].classes(rows.by_turn))
        if Kind.TOPIC in learners:
            openings = learners[Kind.TOPIC].chances(rows.by_sentence)
            found = map(_with_story, found, _stories(rows, openings, self._titled))
        if Kind.SUMMARY in learners:
            found = map(_with_score, found, learners[Kind.SUMMARY].chances(rows.by_turn).tolist())
        return tuple(found)

    def for_scoring(self, titled: Collection[float] = ()) -> Self:
        alone = copy.copy(self)
        alone._fallback, alone._titled = None, titled
        return alone

    def probe(self, question: Question) -> Probe:
        return Probe(self.for_scoring().suggest, question)

    def save(self, folder: Path) -> None:
        """A fitted estimator can be stored only as code to run, so its training rows are stored in its place."""
        rows = {kind: learner.rows for kind, learner in self._learners.items()}
        content = msgspec.json.encode(rows, enc_hook=np.ndarray.tolist)
        write_atomically(folder / _FILE_NAME, gzip.compress(content, compresslevel=3, mtime=0))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """For a subclass that takes no arguments. It is fitted to those rows when it first suggests."""
        model, path = cls(), folder / _FILE_NAME  # type: ignore[call-arg]
        with naming_errors(path):
            content = path.read_bytes()
        try:
            unpacked = zlib.decompressobj(_GZIP).decompress(content, _LARGEST_FILE_BYTES)
            stored = msgspec.json.decode(unpacked, type=dict[Kind, _TrainingRows])
            for rows in stored.values():
                rows.columns = {name: column_of(cells) for name, cells in rows.columns.items()}
        except (zlib.error, msgspec.DecodeError, TypeError) as error:
            raise FileError(path, f"it is damaged ({error}); train again") from error
        model._learners = {kind: _Learner(model, kind, rows) for kind, rows in stored.items()}
        model.put_to_use(DefaultModel())
        return model

    def _training_rows(self, broadcasts: Sequence[Broadcast], kind: Kind) -> _TrainingRows:
        found = [(each, examples) for each in broadcasts if (examples := self.extractor.examples(each, kind))]
        return _TrainingRows(
            stacked([examples.columns for _, examples in found]),
            [str(label) if kind == Kind.ROLE else int(label) for _, examples in found for label in examples.labels],
            [each.day or each.id for each, examples in found for _ in examples.labels],
        )


@dataclass
class _Learner:
    """One variable's clone."""

    model: Estimator
    kind: Kind
    rows: _TrainingRows

    @cached_property
    def fitted(self) -> Any:
        from sklearn.base import clone

        with blaming(f"{self.model.name} failed to learn {_NOUNS[self.kind]}"):
            estimator = clone(self.model.estimator, safe=False)
            # Unseeded, it would give other scores each time.
            settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
            if seeds := {name: 0 for name, seed in settings.items() if name.endswith("random_state") and seed is None}:
                estimator.set_params(**seeds)
            by_date = {"groups": self.rows.groups} if "Group" in type(settings.get("cv")).__name__ else {}
            estimator.fit(self._inputs(self.rows.columns), np.array(self.rows.labels), **by_date)
        return estimator

    def classes(self, table: FeatureTable) -> tuple[list[Role], list[float]]:
        """Its own choice for each row, which need not be the likeliest class, and that choice's chance."""
        with blaming(f"{self.model.name} failed to predict {_NOUNS[self.kind]}"):
            inputs = self._inputs(table)
            chosen = np.ravel(self.fitted.predict(inputs)).tolist()
            names, chances = self._by_class(inputs)
            return list(map(Role, chosen)), chances[range(len(chosen)), list(map(names.index, chosen))].tolist()

    def chances(self, table: FeatureTable) -> Array:
        """Of a yes, for each row."""
        with blaming(f"{self.model.name} failed to predict {_NOUNS[self.kind]}"):
            inputs = self._inputs(table)
            if self.model._regresses:
                answers = np.reshape(self.fitted.predict(inputs), (-1, 1))
                return np.ravel((1 - _ORDER_SHARE) * answers.clip(0, 1) + _ORDER_SHARE * probabilities(answers))
            names, chances = self._by_class(inputs)
            return chances[:, names.index(1)]

    def _by_class(self, inputs: Any) -> tuple[list[Any], Array]:
        """From probabilities, else from margins, else from the bare answers."""
        estimator = self.fitted
        names = np.asarray(getattr(estimator, "classes_", sorted(set(self.rows.labels)))).tolist()
        if hasattr(estimator, "predict_proba"):
            return names, np.asarray(estimator.predict_proba(inputs), float)
        if hasattr(estimator, "decision_function"):
            margins = _MARGIN_SLOPE * np.asarray(estimator.decision_function(inputs), float)
            return names, probabilities(np.column_stack([0 * margins, margins]) if margins.ndim == 1 else margins)
        return names, np.equal.outer(np.ravel(estimator.predict(inputs)), names).astype(float)

    def _inputs(self, table: FeatureTable) -> Any:
        columns = stacked([table], self.rows.columns)
        if self.model._reads_text:
            if len(columns) > 1:
                raise ValueError("a text vectorizer takes one feature; a ColumnTransformer can combine several")
            return matrix(columns)[:, 0].tolist()
        if self.model.as_frame:
            import pandas

            return pandas.DataFrame(columns)
        return matrix(columns)


def _traits(estimator: Any) -> tuple[bool, bool]:
    """Whether it is a regressor, and whether its first step takes a list of texts."""
    from sklearn.base import BaseEstimator, is_regressor
    from sklearn.utils import get_tags

    first = estimator
    while steps := getattr(first, "steps", None) or getattr(first, "transformer_list", None) or _wrapped(first):
        first = steps[0][1]
    takes = get_tags(first).input_tags if isinstance(first, BaseEstimator) else None
    regresses = isinstance(estimator, BaseEstimator) and is_regressor(estimator)
    return bool(regresses), bool(takes and takes.string and not takes.two_d_array)


def _wrapped(estimator: Any) -> list[tuple[str, Any]]:
    """What a search or a calibrator wraps, as a list of one step."""
    return [] if (inner := getattr(estimator, "estimator", None)) is None else [("", inner)]


def _text_of(turn: Turn) -> str:
    return turn.text


def _stories(rows: Rows, openings: Array, titled: Collection[float] | None) -> Iterable[Suggestion]:
    """The default model's way from each sentence's chance of opening a story to the stories and their titles."""
    state, chances = copy.copy(rows.state), np.clip(openings, TINY, 1 - TINY)
    state.logits = state.logits | {OPENING: np.log(chances / (1 - chances))[:, None]}
    segment_stories(state)
    topics, titles = state.stories.topic_of_turn.tolist(), story_titles(state, titled)
    return (replace(bare, topic=titles[topic]) for bare, topic in zip(bare_suggestions(state), topics, strict=True))


def _with_role(suggestion: Suggestion, role: Role, confidence: float) -> Suggestion:
    return replace(suggestion, role=role, role_confidence=max(confidence, TINY))


def _with_story(suggestion: Suggestion, own: Suggestion) -> Suggestion:
    fields = {name: getattr(own, name) for name in ("topic", "story_id", "story_start", "story_cuts")}
    sentences = tuple(replace(each, story_id=own.story_id) for each in suggestion.sentences)
    return replace(suggestion, sentences=sentences, **fields)


def _with_score(suggestion: Suggestion, score: float) -> Suggestion:
    """The fallback's view of the turn and of its sentences would overrule this score."""
    return replace(suggestion, score=max(score, TINY), sentences=(), filler=0)
