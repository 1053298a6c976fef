"""How many predictions a few labels change: `./run bench stability [cnn] [mandarin] [samples]`.

Each date is predicted after training on the others, once on all the labels and again after each small change to them.
Both are scored on the same labels, as Compare does. The starter has seen CNN, so its adapted scores flatter.
"""

import os
import sys
from pathlib import Path
from random import Random
from statistics import fmean

from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Role, with_ids
from newsdesk.evaluation.errors.comparison import compare
from newsdesk.evaluation.scoring.splits import Method, Splits
from newsdesk.models.default.model import DefaultModel
from newsdesk.workflows.learning.cross_validation import predict
from tests.benchmarks.bench_models import SAMPLES, read_set

LABELS, DRAWS = 3, 2
# The label before it was corrected, or before it was given.
CHANGES = {
    "roles corrected": (Kind.ROLE, lambda role, random: random.choice([each for each in Role if each != role])),
    "roles added": (Kind.ROLE, lambda *_: None),
    "marks corrected": (Kind.SUMMARY, lambda mark, _: not mark),
}


def held_out(splits, source):
    predictions = {}
    for tests in splits.tests:
        model = DefaultModel(splits.from_scratch).fit(splits.training(tests, source))
        predictions |= {each.id: predict(model, each) for each in tests}
    return predictions


def altered(broadcasts, kind, change, random):
    labelled = [(each.id, turn.id) for each in broadcasts for turn in each.turns if turn.label(kind) is not None]
    chosen = random.sample(labelled, LABELS)
    return [
        each.with_turns(
            replace(turn, **{kind: change(turn.label(kind), random)}) if (each.id, turn.id) in chosen else turn
            for turn in each.turns
        )
        for each in broadcasts
    ]


def measure(name, broadcasts, from_scratch):
    broadcasts = [each.with_turns(with_ids(each.turns)) for each in broadcasts if any(t.role for t in each.turns)]
    splits = Splits.make(broadcasts, Method(folds=3), from_scratch, lambda _: False)
    after = held_out(splits, broadcasts)
    scores = ", ".join(f"{key} {value:.3f}" for key, value in splits.scorer.headlines(after).items())
    print(f"{name}, {'from scratch' if from_scratch else 'adapted'}: {scores}", flush=True)
    for title, (kind, change) in CHANGES.items():
        if any(turn.label(kind) for each in broadcasts for turn in each.turns):
            earlier = (altered(broadcasts, kind, change, Random(draw)) for draw in range(DRAWS))
            found = [compare(splits, "", "", held_out(splits, source), after) for source in earlier]
            counts = "; ".join(f"fixed {len(each.fixed)}, broke {len(each.broke)}" for each in found)
            mean = fmean(len(each.fixed) + len(each.broke) for each in found)
            print(f"  {LABELS} {title:16}{mean:5.1f} changed ({counts})", flush=True)


def main(parts=("cnn", "mandarin", "samples")):
    if "samples" in parts:
        measure("Synthetic samples", read_set(SAMPLES), from_scratch=False)
    if not (data := os.environ.get("NEWSDESK_DATA")):
        print("Real broadcasts skipped: NEWSDESK_DATA does not name a folder of them.")
        return
    if "mandarin" in parts:
        measure("Mandarin write-ups", read_set(Path(data, "cctv")), from_scratch=False)
    if "cnn" in parts:
        for from_scratch in (True, False):
            measure("CNN", read_set(Path(data, "cnn")), from_scratch)


if __name__ == "__main__":
    main(sys.argv[1:] or ("cnn", "mandarin", "samples"))
