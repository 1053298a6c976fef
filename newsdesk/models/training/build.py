"""Rebuild the starter from the folder that NEWSDESK_DATA names: `python -m newsdesk.models.training.build`."""

import argparse
import os
import sys
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from zlib import crc32

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import NewsdeskError
from newsdesk.models.arrays import Array
from newsdesk.models.default.pipeline import FEATURES_VERSION
from newsdesk.models.default.state import PipelineState
from newsdesk.models.default.tagger import tagger_inputs
from newsdesk.models.starter.weights import FINGERPRINTS, FOLDER, WEIGHTS, fingerprint
from newsdesk.models.training.corpus import SYNTHETIC, Programme, read_corpus, read_marked
from newsdesk.models.training.examples import examples_of
from newsdesk.models.training.layers import train_layers
from newsdesk.models.training.names import train_names
from newsdesk.models.training.tagger import export_tagger, tagged, train_tagger
from newsdesk.models.training.titles import train_titles
from newsdesk.models.weights_file import write_weights
from newsdesk.storage.files import write_atomically

FOLDS = 4


def fold_of(each: Programme | Broadcast) -> int:
    """One date's programmes share stories and clips, and so a fold."""
    return (date.fromisoformat(each.date).day if each.date else crc32(each.id.encode())) % FOLDS


def build(programmes: Sequence[Programme], marked: Sequence[Broadcast]) -> None:
    """The tagger is an ensemble, each member of which leaves one fold out."""
    examples = list(examples_of(programmes))
    fold = {each.id: fold_of(each) for each in programmes}
    members = [train_tagger([e for e in examples if fold[e.programme_id] != out], out) for out in range(FOLDS)]
    export_tagger(members, examples[0], FOLDER / "tagger.onnx")

    def out_of_fold(state: PipelineState) -> Array:
        return tagged(members[fold_of(state.arrays.broadcast)], tagger_inputs(state))

    programmes = [each for each in programmes if not each.has_only_spans]
    write_weights(WEIGHTS, FEATURES_VERSION, train_layers(programmes, marked, out_of_fold))
    train_titles(programmes, FOLDER / "titles.onnx")
    train_names(programmes, FOLDER / "names.onnx")
    write_fingerprints([*marked, *(each.broadcast() for each in programmes if each.source != SYNTHETIC)])


def write_fingerprints(broadcasts: Sequence[Broadcast]) -> None:
    lines = {" ".join(sorted(fingerprint(broadcast))) + "\n" for broadcast in broadcasts}
    write_atomically(FINGERPRINTS, "".join(sorted(lines)).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes into the package, or into the folder NEWSDESK_STARTER.")
    parser.add_argument("--without", help=f"a source, or a fold of dates from 0 to {FOLDS - 1}, to hold out")
    without, data = parser.parse_args().without, Path(os.environ.get("NEWSDESK_DATA", ""))
    try:
        programmes = [each for each in read_corpus(data) if without not in (each.source, str(fold_of(each)))]
        marked = read_marked(data)
        build(programmes, [each for each in marked if without not in ("cnn", str(fold_of(each)))])
    except NewsdeskError as error:
        sys.exit(str(error))
    print(FOLDER)


if __name__ == "__main__":
    main()
