"""Speaker turns, beside senko. docs/reference/speech.md says how to set it up.

python -m tests.benchmarks.bench_turns [speed] [accuracy] [length] [edges] [--peer PYTHON] [--voice-model PATH]
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np
import soundfile

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Broadcast
from newsdesk.core.progress import silent
from newsdesk.formats.registry import read_broadcasts
from newsdesk.speech.diarize.turns import find_turns
from newsdesk.speech.settings import BUILTIN, SpeechSettings
from newsdesk.transcripts.words import middle
from newsdesk.workflows.analysis import recognise
from tests.benchmarks.analyzing import SAMPLES, analyze, report
from tests.speech.measures import diarization_error, rows

RATE = 16_000


def reference(recording):
    if (path := recording.with_suffix(".rttm")).exists():
        return rows(read_broadcasts(path)[0].turns)
    path = recording.with_suffix(".json")
    sentences = json.loads(path.read_text(encoding="utf-8")).get("sentences")
    return [tuple(sentence[:3]) for sentence in sentences] if sentences else rows(read_broadcasts(path)[0].turns)


def quality(true, found):
    counts = [len({speaker for *_, speaker in side}) for side in (found, true)]
    return f"DER {diarization_error(true, found):5.1%}, {counts[0]:2} of {counts[1]:2} voices"


def where_labelled(true, found):
    """The model-labelled recordings leave out clips in other languages, which would count as false alarms."""
    parts = ((max(start, first), min(end, last), speaker) for start, end, speaker in found for first, last, _ in true)
    return [part for part in parts if part[0] < part[1]]


def models(options):
    return {"CAM++": options.voice_model, BUILTIN: BUILTIN}.items()


def speed(data, options):
    """The median of three whole processes, against senko once it is warm."""
    recording = data / "audio" / "spliced-b.mp3"
    true, ours = reference(recording), {}
    for name, model in models(options):
        runs = [analyze(recording, "--no-transcript", "--voice-model", model) for _ in range(3)]
        ours[name], memory, found = sorted(runs, key=lambda run: run[0])[1]
        report(name, recording, ours[name], f"{quality(true, rows(found))}, {memory:.0f} MB")
    if options.peer:
        command = [options.peer, Path(__file__).with_name("turns_peer.py")]
        samples = Recording(recording).read(0, np.inf, rate=RATE, mono=True).clip(-1, 1)
        seconds, found = json.loads(subprocess.check_output(command, input=samples.tobytes()).splitlines()[-1])
        report("senko, warm", recording, seconds, quality(true, found))
        print(", ".join(f"{name} is {seconds / taken:.1f} times as fast" for name, taken in ours.items()))


def accuracy(data, options):
    recordings = [*sorted(data.glob("audio/*.mp3")), *sorted(data.glob("audio/*.flac")), *SAMPLES]
    for recording in recordings + sorted(data.glob("recordings/*.mp[34]")):
        true = reference(recording)
        line = f"{recording.stem:<22} one voice {diarization_error(true, [(*row[:2], '') for row in true]):5.1%}"
        for name, model in models(options):
            found = find_turns(Recording(recording), SpeechSettings(voice_model=model), silent, print)[0]
            line += f"; {name} {quality(true, rows(found))}"
            line += f" ({diarization_error(true, where_labelled(true, rows(found))):5.1%} where labelled)"
        print(line, flush=True)


def length(data, options):
    """The two spliced programmes four times over, each time at another level and with more hiss."""
    random, true, start = np.random.default_rng(0), [], 0
    with tempfile.TemporaryDirectory() as scratch:
        recording = Path(scratch, "long.wav")
        with soundfile.SoundFile(recording, "w", RATE, 1) as file:
            for number, part in enumerate(sorted(data.glob("audio/spliced-*.mp3")) * 4):
                true += [(start + first, start + last, speaker) for first, last, speaker in reference(part)]
                for block in Recording(part).blocks(rate=RATE, mono=True):
                    file.write((block * 0.9**number + random.normal(0, 5e-5 * number, len(block))).clip(-1, 1))
                start = file.frames / RATE
        for name, model in models(options):
            seconds, memory, found = analyze(recording, "--no-transcript", "--voice-model", model)
            report(f"Three hours, {name}", recording, seconds, f"{quality(true, rows(found))}, {memory:.0f} MB")


def edges(data, options):
    """What the words put right, with `builtin` and Whisper base."""
    for name, recordings in {"real": sorted(data.glob("recordings/*.mp[34]")), "samples": SAMPLES[3:]}.items():
        totals = {"before": Counter(), "after": Counter()}
        for recording in recordings:
            with patch.object(recognise, "with_whole_sentences", wraps=recognise.with_whole_sentences) as step:
                found = recognise.recognise(Broadcast("", audio=recording), SpeechSettings(BUILTIN, "base")).turns
            for total, turns in zip(totals.values(), (step.call_args_list[0].args[0], found), strict=True):
                total.update(faults(reference(recording), turns))
        print(name, *(f"{when}: {dict(total)}" for when, total in totals.items()), sep="\n  ")


def faults(true, turns):
    """A word is misplaced if another said it than the one who says most in its turn."""
    counts = Counter(turns=len(turns))
    for turn in turns:
        said = Counter(who for word in turn.words for start, end, who in true if start <= middle(word) < end)
        counts.update(words=len(turn.words), misplaced=said.total() - max(said.values(), default=0))
        counts.update(wordless=int(not turn.words), one_word=int(len(turn.words) == 1))
    return counts


def main():
    parts = {part.__name__: part for part in (speed, accuracy, length, edges)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--voice-model", default="")
    parser.add_argument("--peer", metavar="PYTHON", help="the interpreter that has senko")
    options = parser.parse_args()
    for name in options.parts:
        parts[name](Path(os.environ["NEWSDESK_DATA"]), options)


if __name__ == "__main__":
    main()
