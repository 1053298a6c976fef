"""Speakers' names on `programmes/`, by networks that are trained here without them. It needs PyTorch.

A name is right if it is spelled much as the label is. Each source counts equally. Roles are the labelled ones, with a
few at random.
"""

import os
import tempfile
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from importlib.util import find_spec
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
from msgspec.structs import replace

from newsdesk.models.default.decode import names
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.training import augmenting
from newsdesk.models.training.corpus import SYNTHETIC, Programme, read_corpus, read_programmes
from newsdesk.models.training.names_examples import rough_roles
from newsdesk.runtime.networks import open_network

UNSEEN_LANGUAGES = ("fr", "id", "pt", "ru", "sv", "tr")
# These are learned from the scripted bulletins and CCTV alone.
UNSPACED = ("ja", "zh")


def in_lower_case(programme):
    broadcast = programme.broadcast()
    return broadcast.with_turns(replace(turn, text=turn.text.lower()) for turn in broadcast.turns)


def diarized(programme):
    return augmenting.as_diarized(programme, Random(programme.id))


def shares(programme, broadcast):
    """Of the programme's voices: those named rightly, those named, and those whose name is said."""
    arrays = BroadcastArrays(broadcast, worded=True)
    found = names.find_names(arrays, rough_roles(programme, arrays, Random(programme.id)))
    heard = defaultdict(Counter)
    for start, end, voice, _ in programme.sentences:
        turn = np.argmax(np.minimum(end, arrays.turns.end) - np.maximum(start, arrays.turns.start))
        heard[voice][found.get(arrays.speaker_of_turn[turn], "")] += end - start
    pairs = [
        (given.most_common(1)[0][0].lower(), (programme.speakers[voice][0] or "").lower())
        for voice, given in heard.items()
        if programme.speakers[voice][1]
    ]
    rows = [(bool(a and b) and SequenceMatcher(None, b, a).ratio() > 0.6, bool(a), bool(b)) for a, b in pairs]
    return np.mean(rows or [(0, 0, 0)], 0)


def show(title, programmes, as_given=Programme.broadcast):
    by_source = defaultdict(list)
    for programme in programmes:
        by_source[programme.source].append(shares(programme, as_given(programme)))
    means = {source: np.mean(rows, 0) for source, rows in by_source.items()}
    for source, (right, given, said) in ({"all": sum(means.values())} | means).items():
        if given and said:
            score = 1.25 * right / (0.25 * said + given)
            print(f"{title:22}{source:14} precision {right / given:.2f}  recall {right / said:.2f}  F0.5 {score:.2f}")


def trained_on(programmes):
    from newsdesk.models.training.names import train_names

    with tempfile.TemporaryDirectory() as folder:
        train_names(programmes, path := Path(folder, "names.onnx"))
        return patch.object(names, "network", return_value=open_network(path))


def main(data):
    corpus, tested = read_corpus(data), read_programmes(data / "programmes")
    ids, days = {each.id for each in tested}, {(each.source, each.date) for each in tested if each.date}
    foreign = [each for each in corpus if each.language in UNSEEN_LANGUAGES]
    unspaced = [each for each in corpus if each.source == SYNTHETIC and each.language in UNSPACED]
    ids |= {each.id for each in foreign + unspaced}
    with trained_on([each for each in corpus if each.id not in ids and (each.source, each.date) not in days]):
        show("other dates", tested)
        show("in lower case", tested, in_lower_case)
        show("a diarizer's errors", tested, diarized)
        show("unseen languages", foreign)
        show("Chinese and Japanese", unspaced)
    # CCTV's programmes name no speaker, so there is nothing of theirs to hold out.
    sources = {each.source for each in tested} - {"cctv"}
    with trained_on([each for each in corpus if each.source not in sources and each.language != "de"]):
        show("other sources", tested)


if __name__ == "__main__":
    if find_spec("torch"):
        main(Path(os.environ["NEWSDESK_DATA"]))
    else:
        print("Skipped: PyTorch is not installed.")
