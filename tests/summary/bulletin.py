"""A made-up bulletin whose words are hums, so that every word and pause has a known time."""

import numpy as np
import soundfile

from newsdesk.core.broadcast import Broadcast, Role, Turn, Word, with_ids
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.summary import Analysis

RATE = 16000
# Speaker, role, topic, score, words. A ♪ is a sting.
SCRIPT = (
    ("Ada", "anchor", "", 0.05, "Good evening. I'm Ada Lind. ♪"),
    ("Ada", "anchor", "Flood", 0.9, "The river broke its banks at dawn and flooded the old town. "
     "Two thousand people have left their homes. Here's our correspondent Bo Kerr."),
    ("Bo", "reporter", "Flood", 0.5, "Thanks, Ada. The water here is still rising by the hour. "
     "Boats are moving from door to door along the high street. The school has become a shelter for the night. "
     "One shopkeeper told me what she saw this morning. Bo Kerr, Radio Nine, Aldermere."),
    ("Ada", "anchor", "Strike", 0.8, "Ferry crews have voted to strike from midnight tomorrow. ♪ "
     "The islands have food and fuel for about a week. Their union leader says the owners gave them no choice."),
    ("Cy", "soundbite", "Strike", 0.7, "We asked them three times to talk and they never came. "
     "Nobody wants to leave the islands stranded."),
    ("Ada", "anchor", "Budget", 0.6, "The government may lose the vote on its budget on Thursday. "
     "Three of its own members oppose the rise in fuel duty. A defeat could force an early election."),
    ("Di", "soundbite", "Budget", 0.1, "I cannot vote for this and face my neighbours."),
    ("Ada", "anchor", "Wreck", 0.4, "Divers have found a merchant ship that sank three centuries ago. "
     "Its hold is still packed with porcelain."),
)  # fmt: skip
LEVELS = {"Ada": 0.3, "Bo": 0.02, "Cy": 0.8, "Di": 0.1}
SUGGESTIONS = tuple(
    Suggestion(score, summary=False, role=Role(role), topic=topic) for _, role, topic, score, _ in SCRIPT
)


def make_bulletin(path, *, bed=0.0):
    """Write the recording, with a steady chord under it if `bed` gives a level, and return its broadcast."""
    random, time, sounds, turns, stings = np.random.default_rng(1), 0.5, [], [], []
    for speaker, role, topic, _, text in SCRIPT:
        start, words = time, []
        for piece in text.split():
            seconds = 1.5 if piece == "♪" else (0.12 + 0.04 * len(piece)) * random.uniform(0.8, 1.2)
            sounds.append((time, seconds, LEVELS[speaker], piece == "♪"))
            if piece == "♪":
                stings.append(Span(time, time + seconds))
            else:
                words.append(Word(time, time + seconds, piece))
            time += seconds + {".": 0.55, "♪": 0.4, ",": 0.2}.get(piece[-1], 0.03)
        spoken = " ".join(word.text for word in words)
        turns.append(Turn(start, sum(sounds[-1][:2]), speaker, spoken, Role(role), topic, words=tuple(words)))
    clock = np.arange(round((time + 0.5) * RATE)) / RATE
    samples = random.normal(0, 0.0002, len(clock)) + bed * np.sin(2 * np.pi * 330 * clock)
    for start, seconds, level, is_sting in sounds:
        part = slice(round(start * RATE), round((start + seconds) * RATE))
        phase = 2 * np.pi * (880 if is_sting else random.uniform(110, 200)) * clock[part]
        voice = sum(np.cos(harmonic * phase) / harmonic for harmonic in range(1, 7)) / 2.45
        samples[part] += level * voice * np.hanning(len(voice)) ** 0.25
    soundfile.write(path, samples, RATE)
    return Broadcast(path.stem, with_ids(turns), "en", audio=path, music=tuple(stings))


def candidates_of(broadcast, **options):
    return CandidateTurns([Analysis(broadcast, SUGGESTIONS)], **options)
