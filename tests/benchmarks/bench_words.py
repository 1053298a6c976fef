"""Words, beside faster-whisper. docs/reference/words.md says how to set it up.

python -m tests.benchmarks.bench_words [speed] [accuracy] [times] [--peers PYTHON] [--recogniser SIZE]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from newsdesk.formats.registry import read_broadcasts
from newsdesk.speech.settings import QUICK, SpeechSettings
from newsdesk.text.tokens import words_of
from newsdesk.workflows.analysis.analyze import AnalysisOptions
from newsdesk.workflows.analysis.analyze import analyze as analyze_here
from tests.benchmarks.analyzing import SAMPLES, analyze, report
from tests.speech.measures import word_errors

# The recordings on which the thresholds were chosen.
TUNED_ON = ("ap-news-minute", "cnn", "voa-newscast", "ser-boleto1", "ser-h14palabras", "ser-h25psoe")


def labelled(path):
    """A real recording, its language, and the words that Whisper large-v3-turbo heard in it."""
    labels = json.loads(path.read_text(encoding="utf-8"))
    return path.parent / labels["audio"], labels["language"], " ".join(row[3] for row in labels["sentences"])


def accuracy(folder, options):
    """The reference leaves out clips in another language, so errors are also counted without those turns."""
    counts, speech = Counter(), SpeechSettings(options.voice_model, options.recogniser)
    for path in sorted(folder.glob("*.json")):
        recording, language, text = labelled(path)
        with tempfile.TemporaryDirectory() as scratch:
            turns = analyze_here(shutil.copy(recording, scratch), AnalysisOptions(speech=speech))[0].turns
        words = [word for turn in turns if not turn.language for word in turn.words]
        errors, count = word_errors(text, " ".join(word.text for word in words))
        own = Counter(words=count, errors=errors, all=word_errors(text, " ".join(turn.text for turn in turns))[0])
        spellings = ([" ".join(words_of(word)) for word in side] for side in (text.split(), [w.text for w in words]))
        blocks = SequenceMatcher(None, *spellings, autojunk=False).get_matching_blocks()
        right = {first + step for _, first, size in blocks for step in range(size)}
        own.update((word.doubtful, place in right) for place, word in enumerate(words))
        for half in ("tuned on" if path.stem in TUNED_ON else "held back", "both"):
            counts.update({(language, half, key): value for key, value in own.items()})
    for language, half in sorted({key[:2] for key in counts}):
        own = Counter({key[2]: value for key, value in counts.items() if key[:2] == (language, half)})
        caught, flagged = own[True, False], own[True, False] + own[True, True]
        print(
            f"{language} {half:<10} WER {own['all'] / own['words']:.1%} in {own['words']} words,",
            f"{own['errors'] / own['words']:.1%} without foreign turns;",
            f"doubtful: {flagged / own['words']:.1%} of words,",
            f"{caught / flagged:.0%} of them wrong, {caught / (caught + own[False, False]):.0%} of the wrong ones",
        )


def speed(folder, options):
    recording, _, text = labelled(folder / f"{options.recording}.json")

    def quality(heard):
        errors, count = word_errors(text, heard)
        return f"WER {errors / count:.1%}"

    for size in (options.recogniser, QUICK):
        chosen = ("--recogniser", size) if size else ()
        seconds, memory, turns = analyze(recording, "--voice-model", options.voice_model, *chosen)
        more = f"{quality(' '.join(turn.text for turn in turns))}, {memory:.0f} MB"
        report(" ".join(("analyze", *chosen)), recording, seconds, more)
    if options.peers:
        command = [options.peers, Path(__file__).with_name("words_peer.py"), recording, options.peer_weights]
        seconds, heard = json.loads(subprocess.check_output(command).splitlines()[-1])
        report("faster-whisper small, warm", recording, seconds, quality(heard))


def times(_, options):
    """Against the synthesiser's own times, for the words that are recognised rightly."""
    for recording in SAMPLES[-2:]:
        script = read_broadcasts(recording.with_suffix(".json"))[0].turns
        heard = analyze(recording, "--voice-model", options.voice_model)[2]
        true, found = ([word for turn in side for word in turn.words] for side in (script, heard))
        spellings = ([word.text.lower().strip(".,?!") for word in side] for side in (true, found))
        blocks = SequenceMatcher(None, *spellings, autojunk=False).get_matching_blocks()
        pairs = [(true[a + step], found[b + step]) for a, b, size in blocks for step in range(size)]
        starts = [abs(a.start - b.start) for a, b in pairs]
        ends = [abs(a.end - b.end) for a, b in pairs if a.text[-1] in ".?!"]
        print(recording.stem, "median and 95th percentile of the error in seconds:", end=" ")
        print(
            "word starts",
            np.quantile(starts, [0.5, 0.95]).round(2),
            "sentence ends",
            np.quantile(ends, [0.5, 0.95]).round(2),
        )


def main():
    parts = {part.__name__: part for part in (speed, accuracy, times)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--recording", default="npr-20130911-me-03")
    parser.add_argument("--recogniser", default="")
    parser.add_argument("--voice-model", default="")
    parser.add_argument("--peers", metavar="PYTHON", help="the interpreter that has faster-whisper")
    parser.add_argument("--peer-weights", default="small", help="Whisper small, converted for faster-whisper")
    options = parser.parse_args()
    if not os.environ.get("NEWSDESK_DATA"):
        sys.exit("NEWSDESK_DATA must name the folder of real broadcasts")
    for name in options.parts:
        parts[name](Path(os.environ["NEWSDESK_DATA"], "recordings"), options)


if __name__ == "__main__":
    main()
