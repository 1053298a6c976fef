"""The default models' figures: `./run bench models [speed] [scratch] [starter] [adapting]`.

Every score is on broadcasts that the model did not train on, so `starter` needs NEWSDESK_STARTER to name one that was
built without some of CNN's hours. Without an argument, only speed is measured.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import fmean, median

import numpy as np
from msgspec.structs import replace

from newsdesk.core.broadcast import Role, story_runs, with_ids
from newsdesk.core.length import TOP_TENTH
from newsdesk.evaluation.scoring.metrics import (
    Counts,
    boundary_counts,
    boundary_times,
    soundbite_counts,
    summary_overlap,
)
from newsdesk.formats.registry import read_broadcasts
from newsdesk.models.default.model import DefaultModel
from newsdesk.models.training.augmenting import as_bare_words
from newsdesk.project.project import Project
from newsdesk.text.tokens import words_of
from newsdesk.transcripts.join import rejoined
from newsdesk.workflows.analysis.route import analysis_of, suggest

TEXTS = {"full": str, "bare": lambda text: " ".join(words_of(text)), "no words": lambda _: ""}
SAMPLES = Path(__file__).parents[2] / "sample_broadcasts"


def read_set(folder):
    return [broadcast for path in sorted(folder.glob("*.json")) for broadcast in read_broadcasts(path)]


def with_text(broadcast, condition):
    return broadcast.with_turns(replace(turn, text=TEXTS[condition](turn.text)) for turn in broadcast.turns)


class Tally:
    def __init__(self):
        self.counts, self.means, self.confidences = defaultdict(Counts), defaultdict(list), []

    def roles(self, name, broadcast, suggestions):
        pairs = [(turn.role, guess.role) for turn, guess in zip(broadcast.turns, suggestions, strict=True) if turn.role]
        self.counts[f"soundbites, {name}"] += soundbite_counts([a for a, _ in pairs], [b for _, b in pairs])
        self.means[f"role accuracy, {name}"] += [a == b for a, b in pairs]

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
        faulty = as_bare_words(broadcast, 0.07)
        self.roles("bare, 7% of the words wrong", faulty, suggest(faulty, model))
        found = suggest(broadcast, model)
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


def scratch(data):
    programmes, tally = read_set(data / "cnn"), Tally()
    for date in sorted({each.date for each in programmes}):
        model = DefaultModel(from_scratch=True).fit([each for each in programmes if each.date != date])
        for programme in programmes:
            if programme.date == date:
                tally.programme(model, programme)
    tally.show()


def starter(data):
    model, tally = DefaultModel(), Tally()
    unseen = [each for each in read_set(data / "cnn") if not model.has_seen(each)]
    print(f"{len(unseen)} hours that the starter has not seen")
    for programme in unseen:
        tally.programme(model, programme)
    tally.show()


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


def seconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def reworded(broadcast, word, turns=None):
    """With a word added to each sentence of those turns, or of all, so that they have to be encoded."""
    return broadcast.with_turns(
        replace(turn, text=turn.text.replace(". ", f" {word}. ")) if turns is None or row in turns else turn
        for row, turn in enumerate(broadcast.turns)
    )


def speed(data):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NEWSDESK_CACHE"] = f"{folder}/cache"
        programmes, model = read_set(data / "cnn"), DefaultModel()
        turns = [
            replace(turn, start=turn.start + 4000 * at, end=turn.end + 4000 * at, id="")
            for at, each in enumerate(programmes[1:11])
            for turn in each.turns
        ]
        for name, each in (("an hour", programmes[0]), ("ten hours in one", programmes[1].with_turns(with_ids(turns)))):
            first = seconds(suggest, each, model)
            again = median(seconds(suggest, reworded(each, edit, {10}), model) for edit in range(5))
            print(f"label {name:36}{first:.2f} s; after an edit {again:.2f} s")
        project = Project.open_or_create(f"{folder}/project")
        for hours, options in ((17, ["from_scratch"]), (1000, ["automatic", "automatic"])):
            for number in range(len(project.broadcast_ids()), hours):
                project.add(replace(reworded(programmes[number % 17], number), id=f"hour-{number}"), "bench")
            for number, option in enumerate(options):
                project.add(replace(reworded(programmes[0], f"{hours}-{number}"), id=f"{hours}-{number}"), "bench")
                began, command = time.perf_counter(), [sys.executable, "-c", TRAIN, project.folder, option]
                memory = subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()
                print(
                    f"train, {option}, {hours} hours, run {number + 1}: {time.perf_counter() - began:.1f} s  {memory}"
                )


TRAIN = """
import shutil, sys
from newsdesk import train
train(sys.argv[1], **{sys.argv[2]: True})
if sys.argv[2] == "from_scratch":
    shutil.rmtree(f"{sys.argv[1]}/runs")
if sys.platform == "linux":
    # ru_maxrss would start from the parent's peak.
    print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) // 1024, "MB")
"""


def main(parts=("speed",)):
    if not os.environ.get("NEWSDESK_DATA"):
        print("Skipped: NEWSDESK_DATA does not name a folder of real broadcasts.")
        return
    for part in parts:
        {each.__name__: each for each in (speed, scratch, starter, adapting)}[part](Path(os.environ["NEWSDESK_DATA"]))


if __name__ == "__main__":
    main(sys.argv[1:] or ("speed",))
