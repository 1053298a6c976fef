"""People's labels, as each task's targets. A row that nobody reviewed is UNKNOWN, and is never trained on."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.models.pipeline import Task
from newsdesk.models.reading import Array, Reading
from newsdesk.models.role_features import ROLE_NAMES

UNKNOWN = -1
_TALKS_COUNTED = 4
# Fewer examples than this, of the two commonest classes, teach nothing.
FEWEST_EXAMPLES = 2


def targets(task: Task, reading: Reading) -> Array:
    """The class of each row."""
    turns = reading.broadcast.turns
    if task == "rank":
        return np.array([UNKNOWN if (mark := turn.label(Kind.SUMMARY)) is None else int(mark) for turn in turns])
    if task == "role":
        return _main_roles(reading, reading.talk_of_turn)
    if task == "speaker_role":
        return _main_roles(reading, reading.talk_speaker[reading.talk_of_turn])
    topics = [turn.label(Kind.TOPIC) for turn in turns]
    known = np.array([topic is not None for topic in topics])
    if task == "filler":
        return np.where(known, [topic == "" for topic in topics], UNKNOWN)[reading.turn_of_sentence]
    result = np.where(known, 0, UNKNOWN)[reading.turn_of_sentence]
    before = [None, *topics[:-1]]
    changes = [UNKNOWN if None in pair else pair[0] != pair[1] for pair in zip(before, topics, strict=True)]
    # Without words, nothing but the cut itself shows a change inside one speaker's talk.
    result[reading.opening_sentence] = np.where(reading.continues & (not reading.worded), UNKNOWN, changes)
    return result


def row_weights(task: Task, reading: Reading) -> Array:
    """How much each row counts. One speaker's many talks are largely one piece of evidence about roles."""
    speaker = reading.talk_speaker
    if task == "role":
        return np.asarray(np.sqrt(np.minimum(1, _TALKS_COUNTED / np.bincount(speaker)))[speaker])
    return np.ones(
        speaker.max() + 1 if task == "speaker_role" else len(reading.turns if task == "rank" else reading.sentences)
    )


def _main_roles(reading: Reading, groups: Array) -> Array:
    """The role that takes most of the time of each group of turns."""
    roles = np.array([[turn.label(Kind.ROLE) == name for name in ROLE_NAMES] for turn in reading.broadcast.turns])
    seconds = np.zeros((groups.max() + 1, len(ROLE_NAMES)))
    np.add.at(seconds, groups, roles * (reading.turns.seconds[:, None] + 0.1))
    return np.where(seconds.any(1), seconds.argmax(1), UNKNOWN)


def missing_labels(broadcasts: Sequence[Broadcast]) -> dict[Kind, str]:
    """What the default models still need before they can learn each kind of label."""
    turns = [turn for broadcast in broadcasts for turn in broadcast.turns]
    marks = Counter(turn.label(Kind.SUMMARY) for turn in turns)
    roles = Counter(role for turn in turns if (role := turn.label(Kind.ROLE)))
    pairs = (pair for each in broadcasts for pair in pairwise(turn.story for turn in each.turns))
    changes = sum(before != after and None not in (before, after) for before, after in pairs)
    few, missing = FEWEST_EXAMPLES, {}
    if min(marks[True], marks[False]) < few:
        missing[Kind.SUMMARY] = (
            f"the ranking needs {few} turns marked for the summary and {few} reviewed but left out "
            f"(there are {marks[True]} and {marks[False]})"
        )
    if sum(count >= few for count in roles.values()) < 2:
        found = ", ".join(f"{count} {role}" for role, count in roles.items()) or "none"
        missing[Kind.ROLE] = f"roles need {few} turns each of two roles (there are {found})"
    if changes < few:
        missing[Kind.TOPIC] = f"stories need {few} changes of topic (there are {changes})"
    return missing
