"""How well summaries are cut and levelled, judged by other programs.

Needs NEWSDESK_DATA and `pip install pocketsphinx pyloudnorm`. PocketSphinx finds the words' edges, and pyloudnorm
measures the saved MP3. The first run also transcribes the recordings, which takes some minutes; that is cached.
"""

import os
import tempfile
from bisect import bisect_right
from functools import partial
from itertools import repeat
from pathlib import Path

import msgspec
import numpy as np
import pyloudnorm
import soundfile
import soxr
from msgspec.structs import replace
from pocketsphinx import Decoder

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Turn, with_ids
from newsdesk.core.length import Length
from newsdesk.formats.json import newsdesk_json
from newsdesk.storage.cache import cache_path, file_key
from newsdesk.storage.files import write_atomically
from newsdesk.summary.export.files import Export, save
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import plan
from newsdesk.transcripts.words import timed_sentences
from newsdesk.workflows.analysis.recognise import recognise
from newsdesk.workflows.analysis.route import analysis_of
from newsdesk.workflows.importing.inputs import load_input
from newsdesk.workflows.learning.loading import load_model

SAMPLES = Path(__file__).parents[2] / "sample_broadcasts"
LENGTHS = (20, 30, 45, 60, 90, 120, 180)
# The judge's own edges are uncertain by a few of its 10 ms frames.
SLACK = 0.04
# For spelling out words that the judge does not know.
LETTER_SOUNDS = "AE B K D EH F G HH IH JH K L M N OW P K R S T AH V W K IY Z"
ROUGH_SOUNDS = dict(zip("abcdefghijklmnopqrstuvwxyz", LETTER_SOUNDS.split(), strict=True))


def cached(name, audio, make):
    entry = cache_path("benchmark", name, file_key(audio))
    if not entry.exists():
        write_atomically(entry, make())
    return entry.read_bytes()


def judged_words(broadcast):
    """Each word's span: aligned to the text where there is one, and otherwise recognised."""
    recording, words = Recording(broadcast.audio), []
    decoder = Decoder(samprate=16000, loglevel="FATAL", bestpath=False)
    for turn in broadcast.turns if broadcast.turns[0].text else [Turn(0, recording.duration)]:
        for word in turn.text.split():
            if decoder.lookup_word(word) is None:
                decoder.add_word(word, " ".join(filter(None, map(ROUGH_SOUNDS.get, word))))
        if turn.text:
            decoder.set_align_text(turn.text)
        sound = recording.read(turn.start, turn.end, rate=16000, mono=True)
        decoder.start_utt()
        decoder.process_raw((np.clip(sound, -1, 1) * 32767).astype(np.int16).tobytes(), full_utt=True)
        decoder.end_utt()
        spoken = (each for each in decoder.seg() or () if each.word[0] not in "<[(")
        words += [(turn.start + each.start_frame / 100, turn.start + (each.end_frame + 1) / 100) for each in spoken]
    return msgspec.json.encode(sorted(words))


def analysed(broadcast, name):
    def make():
        return newsdesk_json.encode(recognise(broadcast), broadcast.audio.parent)

    return newsdesk_json.decode(cached(name, broadcast.audio, make), broadcast.audio)


def stripped(broadcast, **fields):
    return broadcast.with_turns(replace(turn, words=(), recognised=None, **fields) for turn in broadcast.turns)


def cases(data):
    """(programmes, what is known of them, [(broadcast, its true words, its true sentences)])."""
    (voa,) = load_input(data / "voa-newscast.mp3")
    words = msgspec.json.decode(cached("words", voa.audio, lambda: judged_words(voa)))
    yield "VOA bulletin", "given turns, no words", [(voa, words, None)]
    talk = [load_input(path)[0] for path in sorted(data.glob("voxconverse-*.flac"))]
    heard = (cached("words", each.audio, partial(judged_words, each)) for each in talk)
    yield "VoxConverse talk", "given turns, no words", list(zip(talk, map(msgspec.json.decode, heard), repeat(None)))
    spliced = []
    for name in ("spliced-a", "spliced-b"):
        (given,) = load_input(data / f"{name}.mp3", data / f"{name}.stm")
        judged = cached("words", given.audio, partial(judged_words, given))
        spliced.append((given, msgspec.json.decode(judged), None))
    yield "Spliced", "given turns, no words", [(stripped(each, text=""), *truth) for each, *truth in spliced]
    samples = []
    for path in sorted(SAMPLES.glob("*.json")):
        (sample,) = load_input(path)
        spans = sorted((word.start, word.end) for turn in sample.turns for word in turn.words)
        samples.append((sample, spans, [sentence for turn in sample.turns for sentence in timed_sentences(turn)]))
    yield "Samples (synthetic)", "word times", samples
    yield "Samples (synthetic)", "text, no word times", [(stripped(each), *truth) for each, *truth in samples]
    yield "Samples (synthetic)", "no words", [(stripped(each, text=""), *truth) for each, *truth in samples]
    yield "VOA bulletin", "given turns, recognised words", [(analysed(voa, "given"), words, None)]
    yield "VOA bulletin", "bare recording", [(analysed(voa.with_turns(()), "bare"), words, None)]
    yield "Spliced", "bare recording", [(analysed(each.with_turns(()), "bare"), *truth) for each, *truth in spliced]


def in_word(time, words):
    start, end = words[max(0, bisect_right(words, time, key=lambda word: word[0]) - 1)]
    return start + SLACK < time < end - SLACK


def in_speech(time, cut, recording):
    """Whether the 30 ms at the cut are within 15 dB of the cut's mean level."""
    there, whole = recording.read(time - 0.015, time + 0.015), recording.read(cut.start, cut.end)
    return bool(len(there)) and np.square(there).mean() > np.square(whole).mean() / 10**1.5


def levels(summary):
    """Overall LUFS, the spread between cuts in LU, and the true peak in dBTP, of the summary as an MP3."""
    with tempfile.TemporaryDirectory() as folder:
        (path,) = save(summary, [Export(Path(folder, "summary.mp3"))])
        sound, rate = soundfile.read(path)
    meter = pyloudnorm.Meter(rate)
    cuts = [
        meter.integrated_loudness(sound[round(start * rate) : round((start + cut.duration) * rate)])
        for cut, start in zip(summary.cuts, summary.starts, strict=True)
    ]
    peak = 20 * np.log10(np.abs(soxr.resample(sound, rate, 4 * rate)).max())
    return meter.integrated_loudness(sound), max(cuts) - min(cuts), peak


def measure(programmes, model):
    worded, spoken, at_sentence, baseline, filled, loudness = [], [], [], [], [], []
    for given, words, sentences in programmes:
        broadcast = given.with_turns(with_ids(given.turns))
        candidates, recording = CandidateTurns([analysis_of(broadcast, model)]), Recording(broadcast.audio)
        summaries = [plan(candidates, Length(seconds, "seconds")) for seconds in LENGTHS]
        filled += [
            summary.duration / summary.asked for summary in summaries if summary.asked < 0.7 * broadcast.duration
        ]
        loudness += [levels(summaries[3]), levels(summaries[-1])]
        edges = {time: cut for summary in summaries for cut in summary.cuts for time in (cut.start, cut.end)}
        worded += [in_word(time, words) for time in edges]
        spoken += [in_speech(time, cut, recording) for time, cut in edges.items()]
        if sentences:
            at_sentence += [not any(each.start + 0.15 < time < each.end - 0.15 for each in sentences) for time in edges]
        # With no look at the sound: each turn's given start, and the end of its first sentence or 10 s on.
        for turn in {cut.turn.id: cut.turn for cut in edges.values()}.values():
            first = timed_sentences(turn)[:1]
            stop = first[0].end if first and first[0].duration < 20 else min(turn.end, turn.start + 10)
            baseline += [in_word(turn.start, words), in_word(stop, words)]
    overall, spread, peak = zip(*loudness, strict=True)
    return (
        f"{len(worded)} | {np.mean(worded):.1%} | {np.mean(baseline):.0%} | {np.mean(spoken):.1%} | "
        f"{f'{np.mean(at_sentence):.0%}' if at_sentence else ''} | {min(filled):.0%}–{max(filled):.1%} | "
        f"{min(overall):.1f} to {max(overall):.1f} | {max(spread):.1f} | {max(peak):.1f}"
    )


def main():
    model = load_model()
    print(
        "| Programmes | Known | Edges | In a word | Baseline | In speech | Sentence end | Length | LUFS | LU | dBTP |"
    )
    for name, known, programmes in cases(Path(os.environ["NEWSDESK_DATA"], "audio")):
        print(f"| {name} | {known} | {measure(programmes, model)} |", flush=True)


if __name__ == "__main__":
    main()
