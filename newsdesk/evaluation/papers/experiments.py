"""The two papers' tables and figures, made again on a project's broadcasts."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Role
from newsdesk.core.estimates import Estimate
from newsdesk.evaluation.papers import conditions
from newsdesk.evaluation.scoring.held_out import Predictions
from newsdesk.evaluation.scoring.intervals import DECIMALS, difference, estimate
from newsdesk.evaluation.scoring.scores import RoleScores, Scorer, Scores, SummaryScores, title_of
from newsdesk.evaluation.scoring.splits import Splits
from newsdesk.evaluation.tables import ResultTable, Row
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.registry import ModelSettings
from newsdesk.text.english import plural

# Held-out predictions of the model with those settings, for those versions of tested broadcasts.
Predict = Callable[[ModelSettings, Sequence[Broadcast]], Predictions]

# The model that these experiments are about.
PAPER = "paper"
FORMULATIONS = ("binary", "three-way")
# Each row's settings, and the F-measures that Liu and Liu published for it, binary and three-way.
_Variants = dict[str, tuple[dict[str, Any], tuple[float, float] | None]]
_WEIGHTINGS: _Variants = {
    "Frequency": ({"weighting": "frequency"}, (0.843, 0.875)),
    "tf·idf": ({"weighting": "tfidf"}, (0.882, 0.872)),
    "tf·iwf": ({"weighting": "tfiwf"}, (0.877, 0.886)),
    "Entropy": ({}, (0.872, 0.898)),
}
_FEATURES: _Variants = {
    "LF-1": ({"weighting": "frequency", "features": "lf1"}, (0.798, 0.844)),
    "LF": ({"weighting": "frequency", "features": "lf"}, (0.845, 0.870)),
    "LF+SF": ({"weighting": "frequency"}, (0.843, 0.875)),
    "Cutoff_1": ({"weighting": "frequency", "cutoff": 1}, (0.846, 0.865)),
    "Only_Uni": ({"weighting": "frequency", "unigrams_only": True}, (0.830, 0.881)),
}
_OTHERS: _Variants = {
    "All sentences": ({"weighting": "frequency", "all_sentences": True}, None),
    "Maximum entropy": ({"classifier": "maxent"}, None),
    "Unscaled vectors": ({"unit_length": False}, None),
}
_CONDITIONS: _Variants = {"ASR_ASB": ({}, (0.506, 0.554)), "ASR_RSB": ({}, (0.697, 0.693)), "REF": ({}, (0.702, 0.727))}
_RECOGNISED_SENTENCES = {"ASR_ASB": conditions.automatic_sentences, "ASR_RSB": conditions.aligned_sentences}
# How many times `predict` is called, at most.
VARIANTS = 1 + len(FORMULATIONS) * (len(_WEIGHTINGS) + len(_FEATURES) - 1 + len(_OTHERS) + 2)


class PaperExperiments:
    """`settings` gives the network's bins and smoothing. The classifier's variants are the paper's own."""

    def __init__(self, splits: Splits, settings: PaperSettings, predict: Predict) -> None:
        self._splits, self._settings, self._predict = splits, settings, predict
        self._seed, self._tested = splits.method.seed, splits.tested
        self._recognised = [each for each in self._tested if conditions.has_both_transcripts(each)]
        # Several tables share a variant.
        self._held_out = cache(lambda settings: predict(ModelSettings(PAPER, options=settings), splits.tested))
        self._roles = cache(self._score_roles)

    def tables(self, summaries: Mapping[str, SummaryScores]) -> list[ResultTable]:
        """`summaries` are the scores of the models and baselines, for the first paper's figures."""
        plain = self._held_out(replace(self._settings, smoothing=0))
        columns = {title_of(name): scores for name, scores in summaries.items()}
        if unsmoothed := self._splits.scorer.summary(plain):
            columns["Paper, unsmoothed"] = unsmoothed
        return [
            self._by_broadcast("figure-2", "figure 2: segment overlap", columns, "segment", "from 0.25 to 0.80"),
            self._by_broadcast("figure-3", "figure 3: topic overlap", columns, "topic", ""),
            self._by_broadcast("table-1", "table 1: overall score", columns, "score", "0.27 to 0.80, mean 0.500"),
            self._counts(),
            self._role_table("table-2", "table 2: weightings", _WEIGHTINGS, "All use LF+SF."),
            self._role_table("table-3", "table 3: feature sets", _FEATURES, "All use frequency weighting."),
            self._transcripts(),
            self._formulations(),
            self._role_table(
                "other", "other variants", _OTHERS, "All sentences uses frequency weighting, and the rest entropy."
            ),
            self._findings(summaries),
        ]

    def _by_broadcast(
        self, key: str, title: str, columns: Mapping[str, SummaryScores], part: str, published: str
    ) -> ResultTable:
        values = [scores.by_broadcast(part) for scores in columns.values()]
        ids = [each.id for each in self._tested if any(each.id in column for column in values)]
        means = (estimate({name: (value, 1) for name, value in column.items()}, self._seed) for column in values)
        rows: list[Row] = [("Mean", *means)] if ids else []
        rows += [(name, *(round(each[name], DECIMALS) if name in each else None for each in values)) for name in ids]
        note = f"Published, on six other programmes: {published}." if published else ""
        note = note if ids else "Not run: no summary marks."
        return ResultTable(f"maskey-{key}", f"Maskey and Hirschberg, {title}", ("Broadcast", *columns), rows, note)

    def _counts(self) -> ResultTable:
        def counted(name: str, broadcasts: Sequence[Broadcast]) -> Row:
            roles = [[turn.role for turn in each.turns if turn.role] for each in broadcasts]
            return name, sum(map(bool, roles)), sum(map(len, roles)), sum(each.count(Role.SOUNDBITE) for each in roles)

        rows = []
        for number, tests in enumerate(self._splits.tests, 1):
            rows.append(counted(f"Fold {number}, training", self._splits.training(tests)))
            rows.append(counted(f"Fold {number}, test", tests))
        rows += [counted("All tests", self._tested), counted("With a recognised transcript", self._recognised)]
        note = "Turns of unknown role are left out. The paper trained on 280 shows, 13,301 turns and 1,715 soundbites."
        columns = "Set", "Shows", "Turns", "Soundbites"
        return ResultTable("liu-table-1", "Liu and Liu, table 1: the data", columns, rows, note)

    def _score_roles(self, name: str, formulation: str) -> RoleScores | None:
        """Of the row of that name in Liu and Liu's tables."""
        changes, _ = (_WEIGHTINGS | _FEATURES | _OTHERS | _CONDITIONS)[name]
        settings = self._variant(formulation, **changes)
        if sentences := _RECOGNISED_SENTENCES.get(name):
            tests = [conditions.under_condition(each, sentences) for each in self._recognised]
            return Scorer(tests, self._seed).roles(self._predict(ModelSettings(PAPER, options=settings), tests))
        tests = self._recognised if name == "REF" and self._recognised else self._tested
        return Scorer(tests, self._seed).roles(self._held_out(settings))

    def _transcripts(self) -> ResultTable:
        heard = self._recognised
        note = (
            f"Trained on reference text, and tested on the {plural(len(heard), 'broadcast')} with both transcripts."
            if heard
            else "The ASR conditions need a broadcast with roles, a reference transcript and a recognised one."
        )
        return self._role_table("table-4", "table 4: transcript conditions", _CONDITIONS, note)

    def _role_table(self, key: str, title: str, variants: _Variants, note: str) -> ResultTable:
        rows: list[Row] = [
            (f"{name}, {formulation}", *_role_cells(self._roles(name, formulation)), figures[side] if figures else "")
            for side, formulation in enumerate(FORMULATIONS)
            for name, (_, figures) in variants.items()
        ]
        if scores := next(filter(None, (self._roles(name, "binary") for name in variants)), None):
            note += f" Always guessing the commoner class has an accuracy of {scores.majority_accuracy:.3f}."
        columns = "Variant", "Soundbite F1", "Precision", "Recall", "Accuracy", "Published F1"
        return ResultTable(f"liu-{key}", f"Liu and Liu, {title}", columns, rows, note)

    def _formulations(self) -> ResultTable:
        sides = [self._held_out(self._variant(formulation)) for formulation in FORMULATIONS]
        outcomes = Counter(
            tuple(
                (side[each.id].suggestions[row].role == Role.SOUNDBITE) == (turn.role == Role.SOUNDBITE)
                for side in sides
            )
            for each in self._tested
            if all(each.id in side and side[each.id].has_roles for side in sides)
            for row, turn in enumerate(each.turns)
            if turn.role
        )
        total = outcomes.total()
        rows: list[Row] = [
            (name, *(round(outcomes[binary, other] / total, DECIMALS) if total else None for other in (True, False)))
            for name, binary in (("Binary correct", True), ("Binary incorrect", False))
        ]
        note = "Shares of the turns, with entropy weighting. Published: 0.946 and 0.008; 0.016 and 0.030."
        title = "Liu and Liu, table 5: binary against three-way"
        return ResultTable("liu-table-5", title, ("Turns", "Three-way correct", "Three-way incorrect"), rows, note)

    def _findings(self, summaries: Mapping[str, SummaryScores]) -> ResultTable:
        def roles(better: str, worse: str) -> tuple[Scores | None, Scores | None]:
            return self._roles(better, "three-way"), self._roles(worse, "three-way")

        claims = {
            "The network beats random turns": (summaries.get(PAPER), summaries.get("random")),
            "The network beats the longest turns": (summaries.get(PAPER), summaries.get("longest_turns")),
            "Three-way beats binary": (self._roles("Entropy", "three-way"), self._roles("Entropy", "binary")),
            "Entropy weighting beats frequency": roles("Entropy", "Frequency"),
            "The neighbours' sentences (LF-2) help": roles("LF", "LF-1"),
            "Lengths (SF) help": roles("LF+SF", "LF"),
            "Adding all sentences hurts": roles("LF+SF", "All sentences"),
            "Recognition errors hurt": roles("REF", "ASR_RSB"),
            "Automatic sentences hurt further": roles("ASR_RSB", "ASR_ASB"),
        }
        rows: list[Row] = []
        for claim, (better, worse) in claims.items():
            gain = difference(better.ratio, worse.ratio, self._seed) if better and worse else None
            rows.append((claim, gain, _outcome(gain) if gain else None))
        note = "Paired differences of summary score or three-way soundbite F1. Unclear means that the interval has 0."
        return ResultTable("findings", "Which findings hold", ("Claim", "Difference", "Here"), rows, note)

    def _variant(self, formulation: Any, **changes: Any) -> PaperSettings:
        return PaperSettings(formulation=formulation, seed=self._seed, **changes)


def _role_cells(scores: RoleScores | None) -> Row:
    return (scores.headline, scores.precision, scores.recall, scores.accuracy) if scores else (None,) * 4


def _outcome(gain: Estimate) -> str:
    low, high = gain.interval or (0, 0)
    return "holds" if low > 0 else "reversed" if high < 0 else "unclear"
