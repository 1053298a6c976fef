"""Turns and words, beside senko and faster-whisper. docs/reference/speech.md says how to set the peers up.

python -m tests.benchmarks.bench_speech [accuracy] [turns] [words] [times] [length] [--peers PYTHON]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import soundfile

from newsdesk.audio.decode.recording import Recording
from newsdesk.formats.registry import read_broadcasts
from newsdesk.text.scripts import join_text
from tests.speech.measures import diarization_error, rows, word_errors

SAMPLES = sorted(Path(__file__).parents[2].glob("sample_broadcasts/*.opus"))
# Runs the command, then reports its peak memory in MB where the system tells it.
COMMAND = """
import sys
from pathlib import Path
from newsdesk.cli.main import main
status = main()
lines = Path("/proc/self/status").read_text().splitlines() if sys.platform == "linux" else ["VmHWM: nan"]
print(next(float(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith("VmHWM")))
sys.exit(status)
"""


def analyze(recording, *options):
    """The seconds, peak memory and turns of the whole process, with an empty cache and no file of turns beside."""
    with tempfile.TemporaryDirectory() as scratch:
        bare, output = shutil.copy(recording, scratch), Path(scratch, "result.json")
        command = [sys.executable, "-c", COMMAND, "analyze", bare, "-o", output, *options]
        began = time.perf_counter()
        printed = subprocess.check_output(command, env=os.environ | {"NEWSDESK_CACHE": f"{scratch}/cache"})
        return time.perf_counter() - began, float(printed.split()[-1]), read_broadcasts(output)[0].turns


def peer(python, *words):
    script = Path(__file__).with_name("speech_peers.py")
    return json.loads(subprocess.check_output([python, script, *words]).splitlines()[-1])


def reference(recording):
    path = next(path for suffix in (".rttm", ".json") if (path := recording.with_suffix(suffix)).exists())
    return rows(read_broadcasts(path)[0].turns)


def report(name, recording, seconds, more):
    print(f"{name:<34}{seconds:7.1f} s {Recording(recording).duration / seconds:5.0f}x  {more}", flush=True)


def turns_quality(recording, found):
    true = reference(recording)
    counts = [len({speaker for *_, speaker in side}) for side in (found, true)]
    return f"DER {diarization_error(true, found):6.1%}, {counts[0]} of {counts[1]} speakers"


def accuracy(folder, options):
    for recording in [*sorted(folder.glob("*.mp3")), *sorted(folder.glob("*.flac")), *SAMPLES]:
        found = (analyze(recording, "--no-transcript", "--voice-model", v)[2] for v in (options.voice_model, "builtin"))
        print(f"{recording.stem:<22}", "; builtin ".join(turns_quality(recording, rows(turns)) for turns in found))


def turns(folder, options):
    recording = folder / options.recording
    for name, voice_model in (("analyze --no-transcript", options.voice_model), ("  with builtin", "builtin")):
        seconds, memory, found = analyze(recording, "--no-transcript", "--voice-model", voice_model)
        report(name, recording, seconds, f"{turns_quality(recording, rows(found))}, {memory:.0f} MB")
    if options.peers:
        seconds, found = peer(options.peers, "senko", recording)
        report("senko, warm", recording, seconds, turns_quality(recording, found))


def words(folder, options):
    recording = folder / options.recording
    text = " ".join(" ".join(line.split()[5:]) for line in recording.with_suffix(".stm").read_text().splitlines())

    def quality(heard):
        errors, count = word_errors(text, heard)
        return f"WER {errors / count:.2%} ({errors} in {count})"

    for name, given in (
        ("analyze, turns and words", ()),
        ("analyze, words in given turns", ("--turns", recording.with_suffix(".rttm"))),
    ):
        seconds, memory, found = analyze(recording, "--voice-model", options.voice_model, *given)
        report(name, recording, seconds, f"{quality(join_text(turn.text for turn in found))}, {memory:.0f} MB")
    for mode in ("default", "batched") if options.peers else ():
        seconds, heard = peer(options.peers, "whisper", recording, options.peer_weights, mode)
        report(f"faster-whisper, {mode}", recording, seconds, quality(heard))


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


def length(folder, options):
    """The two long programmes, repeated."""
    programmes = [Recording(path) for path in sorted(folder.glob("spliced-*.mp3"))]
    with tempfile.TemporaryDirectory() as scratch:
        for repeats in (1, 4):
            recording = Path(scratch, f"{repeats}.flac")
            with soundfile.SoundFile(recording, "w", 44_100, 1, compression_level=0) as file:
                for block in (block for part in programmes * repeats for block in part.blocks(rate=44_100, mono=True)):
                    file.write(block.clip(-1, 1))
            for name, voice_model in (("voice model", options.voice_model), ("builtin", "builtin")):
                seconds, memory, found = analyze(recording, "--no-transcript", "--voice-model", voice_model)
                more = f"{memory:.0f} MB, {len({turn.speaker for turn in found})} speakers"
                report(f"{Recording(recording).duration / 60:.0f} minutes, {name}", recording, seconds, more)


def main():
    parts = {part.__name__: part for part in (accuracy, turns, words, times, length)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--recording", default="spliced-b.mp3")
    parser.add_argument("--voice-model", default="")
    parser.add_argument("--peers", metavar="PYTHON", help="the interpreter that has senko and faster-whisper")
    parser.add_argument("--peer-weights", default="base", help="Whisper base, converted for faster-whisper")
    options = parser.parse_args()
    if not os.environ.get("NEWSDESK_DATA"):
        sys.exit("NEWSDESK_DATA must name the folder of real broadcasts")
    for name in options.parts:
        parts[name](Path(os.environ["NEWSDESK_DATA"], "audio"), options)


if __name__ == "__main__":
    main()
