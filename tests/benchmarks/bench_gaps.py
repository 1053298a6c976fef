"""How near to the gap between two words a cut falls, in real news, with the words' times and without.

Needs NEWSDESK_DATA and `pip install pocketsphinx pyloudnorm`. Whisper finds the words, and PocketSphinx, aligning
them afresh, is the judge. The first run takes some minutes; both are cached.
"""

import os
import re
from functools import partial
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn, Word
from newsdesk.formats.json import newsdesk_json
from newsdesk.speech.settings import SpeechSettings
from newsdesk.summary.cut.sentences import SentenceFinder
from newsdesk.transcripts.words import text_of, timed_sentences, timed_words, words_within
from newsdesk.workflows.analysis.recognise import recognise
from tests.benchmarks.bench_cutting import cached, judged_words

# The rules were developed on the first alone.
RECORDINGS = ("voa-newscast.mp3", "npr-20130911-me-03.mp3", "cnn.mp3", "nbc.mp3")
NEAR = 0.06


def recognised(audio):
    def make():
        found = recognise(Broadcast(audio.stem, language="en", audio=audio), SpeechSettings(), quick=True)
        return newsdesk_json.encode(found, audio.parent)

    return newsdesk_json.decode(cached("quick", audio, make), audio)


def judged_gaps(broadcast):
    """By turn and by the number of the word before it. Sentences that the judge cannot spell are left out."""
    gaps = []
    for row, turn in enumerate(broadcast.turns):
        words = timed_words(turn)
        for sentence in timed_sentences(turn):
            own = words_within(words, sentence)
            spelt = [re.sub(r"[^a-z0-9']", "", word.text.lower()) for word in own]
            if len(own) > 1 and all(re.fullmatch(r"[a-z']+", each) for each in spelt):
                part = Turn(max(0, sentence.start - 0.2), sentence.end + 0.3, text=" ".join(spelt))
                spans = msgspec.json.decode(judged_words(broadcast.with_turns([part])))
                pairs = enumerate(pairwise(spans if len(spans) == len(own) else ()), words.index(own[0]))
                gaps += [(row, number, before[1], after[0]) for number, (before, after) in pairs]
    return msgspec.json.encode(gaps)


def in_captions(turn):
    words = timed_words(turn)
    cues = (words[first : first + 7] for first in range(0, len(words), 7))
    return replace(turn, words=tuple(Word(cue[0].start, cue[-1].end, text_of(cue)) for cue in cues))


def errors(broadcast, gaps, find_words):
    """For each gap: how far outside it the cut falls, and whether the speaker pauses there."""
    words = [find_words(turn) for turn in broadcast.turns]
    for row, number, start, end in gaps:
        if words[row]:
            cut = (words[row][number].end + words[row][number + 1].start) / 2
            yield max(0.0, start - cut, cut - end), end - start >= 0.1


def figures(found):
    error, is_pause = np.array(found).T
    near = error <= NEAR
    return f"{near.mean():.0%} | {near[is_pause > 0].mean():.0%} | {1000 * np.median(error):.0f} ms"


def main():
    data = Path(os.environ["NEWSDESK_DATA"])
    broadcasts = [recognised(next(data.glob(f"*/{name}"))) for name in RECORDINGS]
    judged = [
        (each, msgspec.json.decode(cached("gaps", each.audio, partial(judged_gaps, each)))) for each in broadcasts
    ]
    known = {"each word": lambda turn: turn, "captions": in_captions, "turns": partial(replace, words=())}
    print("| Recordings | Times of | Gaps | Near | At pauses | Median | Baseline: near | At pauses | Median |")
    for name, group in (("VOA", judged[:1]), ("NPR, CNN, NBC", judged[1:])):
        for what, reduced in known.items():
            ours, baseline = [], []
            for broadcast, gaps in group:
                given, finder = broadcast.with_turns(map(reduced, broadcast.turns)), SentenceFinder(broadcast)
                ours += errors(given, gaps, lambda turn, finder=finder: finder.divide(turn).words)
                baseline += errors(given, gaps, timed_words)
            print(f"| {name} | {what} | {len(ours)} | {figures(ours)} | {figures(baseline)} |", flush=True)


if __name__ == "__main__":
    main()
