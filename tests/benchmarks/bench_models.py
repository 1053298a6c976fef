"""The default models' figures: `./run bench models [speed] [scratch] [starter] [adapting]`.

Every score is on a date that the model did not train on. Without an argument, only speed is measured.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from difflib import SequenceMatcher
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import fmean, median

import numpy as np
from msgspec.structs import replace

from newsdesk.core.broadcast import Role, story_runs, with_ids
from newsdesk.core.length import TOP_TENTH
from newsdesk.evaluation.scoring.held_out import rejoined
from newsdesk.evaluation.scoring.metrics import (
    Counts,
    boundary_counts,
    boundary_times,
    soundbite_counts,
    summary_overlap,
)
from newsdesk.models.default.model import DefaultModel
from newsdesk.models.starter.augmenting import as_recognised
from newsdesk.models.starter.build import read_set, train_starter
from newsdesk.project.project import Project
from newsdesk.text.tokens import words_of
from newsdesk.workflows.analysis.route import analysis_of, suggest

TEXTS = {"full": str, "bare": lambda text: " ".join(words_of(text)), "no words": lambda _: ""}
SAMPLES = Path(__file__).parents[2] / "sample_broadcasts"


def with_text(broadcast, condition):
    return broadcast.with_turns(replace(turn, text=TEXTS[condition](turn.text)) for turn in broadcast.turns)


class Tally:
    def __init__(self):
        self.counts, self.means, self.confidences = defaultdict(Counts), defaultdict(list), []

    def roles(self, name, broadcast, suggestions):
        pairs = [(turn.role, guess.role) for turn, guess in zip(broadcast.turns, suggestions, strict=True) if turn.role]
        self.counts[f"soundbites, {name}"] += soundbite_counts([a for a, _ in pairs], [b for _, b in pairs])
        self.means[f"role accuracy, {name}"] += [a == b for a, b in pairs]

    def names(self, name, broadcast, suggestions):
        """Per speaker. A name is right when its last word is close to a word of the transcript's tag."""
        guesses = {turn.speaker: guess.name for turn, guess in zip(broadcast.turns, suggestions, strict=True)}
        for speaker, guess in guesses.items():
            tag = (
                []
                if re.match("(?i)unidentified|question|crowd|announcer", speaker)
                else words_of(speaker.split("(")[0])
            )
            right = guess and any(SequenceMatcher(None, word, words_of(guess)[-1]).ratio() > 0.75 for word in tag)
            self.counts[f"names, {name}"] += Counts(int(bool(right)), int(bool(guess)), int(bool(tag)))

    def boundaries(self, name, model, broadcast):
        """On turns rejoined by speaker, whose cuts give nothing away. Returns the turns chosen from those."""
        analysis = analysis_of(replace(rejoined(broadcast.unlabelled()), audio=None), model)
        pairs = list(zip(analysis.broadcast.turns, analysis.suggestions, strict=True))
        found = boundary_times([replace(turn, topic=guess.topic, story_id=guess.story_id) for turn, guess in pairs])
        self.counts[f"story boundaries, {name}"] += boundary_counts(boundary_times(broadcast.turns), found)
        return [turn for turn, guess in pairs if guess.summary]

    def roles_and_summary(self, name, model, broadcast):
        found = suggest(broadcast, model)
        self.roles(name, broadcast, found)
        if any(turn.summary for turn in broadcast.turns):
            chosen = [index for index, guess in enumerate(found) if guess.summary]
            self.means[f"summary score, {name}"].append(summary_overlap(broadcast.turns, chosen).score)

    def basics(self, name, model, broadcast):
        self.roles_and_summary(name, model, broadcast)
        self.boundaries(name, model, broadcast)

    def programme(self, model, broadcast):
        turns = broadcast.turns
        for condition in TEXTS:
            self.roles_and_summary(condition, model, with_text(broadcast, condition))
        faulty = as_recognised(broadcast, Random(1))
        self.roles("simulated recogniser", faulty, suggest(faulty, model))
        found = suggest(broadcast, model)
        self.names("CNN", broadcast, found)
        self.confidences += [(b.role_confidence, a.role == b.role) for a, b in zip(turns, found, strict=True) if a.role]
        picks = self.boundaries("CNN", model, broadcast)
        chosen = {max(range(len(turns)), key=lambda index: turns[index].overlap(pick)) for pick in picks}
        self.means["summary score, uncut"].append(summary_overlap(turns, chosen).score)
        longest = sorted(range(len(turns)), key=lambda index: -turns[index].duration)[
            : TOP_TENTH.turn_count(len(turns))
        ]
        self.means["summary score, longest turns"].append(summary_overlap(turns, longest).score)
        self.means["role accuracy, always anchor"] += [turn.role is Role.ANCHOR for turn in turns if turn.role]
        talks = {turn.start for turn in rejoined(broadcast).turns}
        anchors = [turn.start for turn in turns[1:] if turn.role is Role.ANCHOR and turn.start in talks]
        self.counts["story boundaries, every anchor turn"] += boundary_counts(boundary_times(turns), anchors)
        told = [(story.id, run) for story, run in story_runs(turn.story for turn in turns) if story and story.id]
        runs = [(topic, found[run[len(run) // 2]].story_id) for topic, run in told]
        for at, (topic, guess) in enumerate(runs):
            linked = [true for true, other in runs[: max(0, at - 1)] if guess and other == guess]
            returns = any(true == topic for true, _ in runs[:at])
            self.counts["returning stories"] += Counts(int(topic in linked), int(bool(linked)), int(returns))

    def averages(self):
        return {name: fmean(values) for name, values in sorted(self.means.items())}

    def show(self):
        for name, counts in sorted(self.counts.items()):
            print(f"{name:42}F1 {counts.f1:.3f}  precision {counts.precision:.3f}  recall {counts.recall:.3f}")
        for name, value in self.averages().items():
            print(f"{name:42}{value:.3f}")
        for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 1.01)) if self.confidences else ():
            rows = [row for row in self.confidences if low <= row[0] < high]
            said, right = np.mean(rows, axis=0)
            print(f"role confidence from {low}: {len(rows)} turns, said {said:.3f}, right {right:.3f}")


def held_out(data, fit):
    programmes, segments = read_set(data / "cnn"), read_set(data / "npr")
    tally = Tally()
    for fold, date in enumerate(sorted({each.date for each in programmes})):
        others = [each for index, each in enumerate(segments) if index % 3 != fold]
        for_cnn, for_npr = fit([each for each in programmes if each.date != date], others)
        for programme in programmes:
            if programme.date == date:
                tally.programme(for_cnn, programme)
        for segment in segments[fold::3]:
            found = suggest(segment, for_npr)
            tally.roles("NPR", segment, found)
            tally.names("NPR", segment, found)
            tally.counts["soundbites, NPR, all but the host"] += soundbite_counts(
                [turn.role for turn in segment.turns],
                [Role.ANCHOR if turn.speaker == segment.turns[0].speaker else Role.SOUNDBITE for turn in segment.turns],
            )
    tally.show()


def scratch(data):
    held_out(data, lambda *sets: [DefaultModel(from_scratch=True).fit(each) for each in sets])


def starter(data):
    held_out(data, lambda *sets: [train_starter(*sets)] * 2)


def adapting(data):
    """The starter before and after a project's first labels, and a project's first labels alone."""

    def adapted(broadcasts):
        return DefaultModel().fit(broadcasts) if broadcasts else DefaultModel()

    tally, mandarin, programmes = Tally(), read_set(data / "cctv"), read_set(data / "cnn")
    for count in (0, 1, 10):
        model = adapted(mandarin[:count])
        for each in mandarin[10:]:
            tally.roles_and_summary(f"Mandarin, {count} labelled", model, each)
    samples = [each for each in read_set(SAMPLES) if each.turns[0].role]
    for count in (0, 1, 2):
        # There are only four, so each choice of the labelled ones is scored on the rest.
        for labelled in combinations(samples, count):
            model = adapted(labelled)
            for sample in (each for each in samples if each not in labelled):
                tally.basics(f"samples, {count} labelled", model, sample)
    for count in (1, 2, 5):
        model = DefaultModel(from_scratch=True).fit(programmes[:count])
        for each in programmes[11:]:
            tally.roles_and_summary(f"CNN, {count} from scratch", model, each)
    tally.show()


def milliseconds(work):
    times = []
    for _ in range(5):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return f"{1000 * median(times):.1f} ms"


def speed(data):
    programmes, model = read_set(data / "cnn"), DefaultModel()
    hour = programmes[0]
    ten = hour.with_turns(
        with_ids(
            [
                replace(turn, start=turn.start + 4000 * at, end=turn.end + 4000 * at, id="")
                for at, each in enumerate(programmes[:10])
                for turn in each.turns
            ]
        )
    )
    for name, broadcast in (("one hour", hour), ("ten hours in one", ten)):
        print(f"label {name:36}{milliseconds(lambda broadcast=broadcast: suggest(broadcast, model))}")
    start = [sys.executable, "-c", "from newsdesk.models.registry import ModelSettings; ModelSettings().build()"]
    print(f"{'start Python, import and load':42}{milliseconds(lambda: subprocess.run(start, check=True))}")
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            project = Project.open_or_create(folder)
            for copy in range(copies):
                for each in programmes:
                    project.add(
                        replace(as_recognised(each, Random(copy)) if copy else each, id=f"{each.id}-{copy}"), "bench"
                    )
            began = time.perf_counter()
            memory = subprocess.run(
                [sys.executable, "-c", TRAIN, folder], check=True, capture_output=True, text=True
            ).stdout
            print(f"train on {17 * copies:3} hours{'':24}{time.perf_counter() - began:.1f} s  {memory.strip()}")


TRAIN = """
import sys
from newsdesk import train
train(sys.argv[1], from_scratch=True)
if sys.platform == "linux":
    import resource
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024, "MB")
"""


def main(parts=("speed",)):
    if not os.environ.get("NEWSDESK_DATA"):
        print("Skipped: NEWSDESK_DATA does not name a folder of real broadcasts.")
        return
    for part in parts:
        {each.__name__: each for each in (speed, scratch, starter, adapting)}[part](Path(os.environ["NEWSDESK_DATA"]))


if __name__ == "__main__":
    main(sys.argv[1:] or ("speed",))
