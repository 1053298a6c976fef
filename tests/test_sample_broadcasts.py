import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import soundfile

FOLDER = Path(__file__).parent.parent / "sample_broadcasts"
BULLETINS = [json.loads(path.read_text("utf-8")) for path in sorted(FOLDER.glob("*.json"))]


def test_four_bulletins_are_labelled_and_two_are_for_practice():
    labels = [{len(turn.keys() & {"role", "topic", "summary"}) for turn in each["turns"]} for each in BULLETINS]
    assert labels == [{3}] * 4 + [{0}] * 2
    for bulletin in BULLETINS[:4]:
        stories = {turn["topic"] for turn in bulletin["turns"]} - {"", "Weather"}
        leads = [turn["topic"] for turn in bulletin["turns"] if turn["summary"]]
        assert len(stories) in (5, 6)
        assert sorted(leads) == sorted(stories)


def test_the_samples_fit_in_ten_megabytes():
    assert sum(path.stat().st_size for path in FOLDER.rglob("*") if path.is_file()) <= 10_000_000


@pytest.mark.parametrize("bulletin", BULLETINS, ids=lambda bulletin: bulletin["id"])
def test_the_sound_agrees_with_the_turns(bulletin):
    samples, rate = soundfile.read(FOLDER / bulletin["audio"], dtype="float32")

    def level(start, end):
        return np.sqrt(np.mean(samples[round(start * rate) : round(end * rate)] ** 2))

    assert 330 < len(samples) / rate < 390
    assert np.abs(samples).max() < 1
    for turn in bulletin["turns"]:
        start, end, words = turn["start"], turn["end"], turn["words"]
        assert max(level(start - 0.15, start - 0.05), level(end + 0.05, end + 0.15)) < 0.001
        # A phone line takes away a last "s" or breath, so the end needs more room.
        assert min(level(start, start + 0.15), level(end - 0.3, end)) > 0.002
        assert " ".join(text for _, _, text in words) == turn["text"]
        assert (words[0][0], words[-1][1]) == (start, end)
        assert all(first < last for first, last, _ in words)
        assert all(one[1] <= other[0] for one, other in pairwise(words))
