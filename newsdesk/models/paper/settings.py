"""Every variant that the two papers describe. Light enough for the window and for `--help`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from itertools import pairwise
from math import isfinite
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import asdict

from newsdesk.core.errors import NewsdeskError

FeatureSet = Literal["lf1", "lf", "lf+sf"]
Weighting = Literal["frequency", "tfidf", "tfiwf", "entropy"]
Formulation = Literal["binary", "three-way"]
Classifier = Literal["svm", "maxent"]

MOST_BINS = 50


class PaperSettings(Struct, frozen=True):
    """The defaults are the papers' final systems, with smoothing added to the network."""

    # Where each bin of position ends, in percent of the turns. The last bin runs to the end.
    position_edges: tuple[float, ...] = (5, 10, 25, 45, 65, 85)
    # The same for length, in seconds. Empty puts the edges at `length_bins` quantiles of the training turns.
    length_edges: tuple[float, ...] = ()
    length_bins: int = 7
    # Speakers of this rank and below share the last bin.
    speaker_bins: int = 4
    # Added to every count of the network. Zero gives the paper's plain maximum likelihood.
    smoothing: float = 1.0

    features: FeatureSet = "lf+sf"
    weighting: Weighting = "entropy"
    formulation: Formulation = "three-way"
    classifier: Classifier = "svm"
    # Features seen this often or less in training are dropped. The paper's Cutoff_1 is 1.
    cutoff: int = 0
    unigrams_only: bool = False
    # Adds the n-grams of the whole turn to those of its first and last sentences.
    all_sentences: bool = False
    # Scales each turn's weighted n-grams to length 1. The paper does not say how it scaled them for libSVM.
    unit_length: bool = True
    # Deals the dates into the five folds that tune the classifier.
    seed: int = 0

    def __post_init__(self) -> None:
        for name, edges in (("position", self.position_edges), ("length", self.length_edges)):
            if len(edges) >= MOST_BINS or not all(low < high and isfinite(high) for low, high in pairwise((0, *edges))):
                raise NewsdeskError(f"the {name} edges must be above 0, rising, and fewer than {MOST_BINS}")
        if self.position_edges and self.position_edges[-1] >= 100:
            raise NewsdeskError("the position edges are percentages, and must be under 100")
        if not (1 <= self.length_bins <= MOST_BINS and 1 <= self.speaker_bins <= MOST_BINS):
            raise NewsdeskError(f"a feature takes from 1 to {MOST_BINS} bins")
        if not (isfinite(self.smoothing) and min(self.smoothing, self.cutoff, self.seed) >= 0):
            raise NewsdeskError("the smoothing, the cut-off and the seed must be 0 or more")


def add_paper_options(parser: ArgumentParser) -> None:
    """One command option for each setting. Read them back with `paper_settings`."""
    add = parser.add_argument_group("the papers' models").add_argument
    add("--position-edges", type=numbers, metavar="5,10,…", help="where the bins of position end, in percent")
    add("--length-edges", type=numbers, metavar="3,8,…", help="where the bins of length end, in seconds")
    add("--length-bins", type=int, metavar="N", help="without edges, this many quantiles of length (default: 7)")
    add("--speaker-bins", type=int, metavar="N", help="ranks of speaker told apart (default: 4)")
    add("--smoothing", type=float, metavar="A", help="added to each count; 0 is plain maximum likelihood (default: 1)")
    add("--features", type=str.lower, choices=get_args(FeatureSet), help="default: lf+sf")
    add("--weighting", type=str.lower, choices=get_args(Weighting), help="default: entropy")
    add("--formulation", type=str.lower, choices=get_args(Formulation), help="default: three-way")
    add("--classifier", type=str.lower, choices=get_args(Classifier), help="default: svm")
    add("--cutoff", type=int, metavar="N", help="drop features seen N times or fewer (default: 0)")
    add("--unigrams-only", action=BooleanOptionalAction, help="leave out bigrams")
    add("--all-sentences", action=BooleanOptionalAction, help="add the n-grams of the whole turn")
    add("--unit-length", action=BooleanOptionalAction, help="scale each turn's n-grams to length 1 (default: on)")
    add("--seed", type=int, metavar="N", help="seeds every random choice (default: 0)")


def paper_settings(arguments: Namespace, base: PaperSettings | None = None) -> PaperSettings:
    """`base`, changed by the options that were given."""
    given = {name: value for name in PaperSettings.__struct_fields__ if (value := getattr(arguments, name)) is not None}
    return PaperSettings(**asdict(base or PaperSettings()) | given)


def numbers(text: str) -> tuple[float, ...]:
    return tuple(map(float, text.replace(",", " ").split()))
