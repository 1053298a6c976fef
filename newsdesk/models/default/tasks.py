"""What the stages predict, and people's labels as their targets. A row that nobody reviewed is never trained on."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from newsdesk.core.broadcast import NO_STORY, Broadcast, Kind, Role, Story
from newsdesk.models.arrays import Array
from newsdesk.models.default.features.broadcast_arrays import INSTANT, BroadcastArrays

# The columns of every array of roles.
ROLES = tuple(Role)
ANCHOR, REPORTER, SOUNDBITE = map(ROLES.index, (Role.ANCHOR, Role.REPORTER, Role.SOUNDBITE))
# The class of a row that nobody reviewed.
UNKNOWN = -1
# Fewer examples than this, of the two commonest classes, teach nothing.
FEWEST_EXAMPLES = 2
_RUNS_COUNTED = 4


@dataclass(frozen=True)
class Task:
    # As in "Learning roles".
    noun: str
    # The class of each row.
    classes: Callable[[BroadcastArrays], Array]
    # Logits per row: one for a yes or no, and otherwise one for each class.
    columns: int = 1
    # How much each row counts.
    weights: Callable[[BroadcastArrays], Array | float] = lambda _: 1.0


def _main_roles(arrays: BroadcastArrays, groups: Array) -> Array:
    """The role that takes most of the time of each group of turns."""
    roles = np.array([[turn.label(Kind.ROLE) == role for role in ROLES] for turn in arrays.broadcast.turns])
    seconds = np.zeros((groups.max() + 1, len(ROLES)))
    np.add.at(seconds, groups, roles * (arrays.turns.seconds[:, None] + INSTANT))
    return np.where(seconds.any(1), seconds.argmax(1), UNKNOWN)


def _run_weights(arrays: BroadcastArrays) -> Array:
    """One speaker's many runs are largely one piece of evidence."""
    return np.asarray(np.sqrt(np.minimum(1, _RUNS_COUNTED / np.bincount(arrays.speaker_of_run)))[arrays.speaker_of_run])


def _stories(broadcast: Broadcast) -> list[Story | None]:
    return [None if turn.label(Kind.TOPIC) is None else turn.story for turn in broadcast.turns]


def _story_changes(broadcast: Broadcast) -> list[int]:
    """For each turn, whether its story differs from that of the turn before."""
    return [UNKNOWN if None in pair else pair[0] != pair[1] for pair in pairwise([None, *_stories(broadcast)])]


def _openings(arrays: BroadcastArrays) -> Array:
    classes = np.minimum(_filler(arrays), 0)
    # Without words, nothing but the cut itself shows a change inside one speaker's run.
    given_away = arrays.continues & (not arrays.worded)
    classes[arrays.opening_sentence] = np.where(given_away, UNKNOWN, _story_changes(arrays.broadcast))
    return np.asarray(classes)


def _filler(arrays: BroadcastArrays) -> Array:
    classes = [UNKNOWN if story is None else int(story == NO_STORY) for story in _stories(arrays.broadcast)]
    return np.array(classes)[arrays.turn_of_sentence]


def _marks(arrays: BroadcastArrays) -> Array:
    marks = (turn.label(Kind.SUMMARY) for turn in arrays.broadcast.turns)
    return np.array([UNKNOWN if mark is None else int(mark) for mark in marks])


# The role of each speaker run, and of each speaker.
ROLE = Task("roles", lambda arrays: _main_roles(arrays, arrays.run_of_turn), len(ROLES), _run_weights)
SPEAKER_ROLE = Task("roles", lambda arrays: _main_roles(arrays, arrays.speaker_of_turn), len(ROLES))
# Whether each sentence opens a story, and whether it belongs to none.
OPENING = Task("stories", _openings)
FILLER = Task("stories", _filler)
# Whether each turn is in the summary.
RANK = Task("the ranking", _marks)


def is_teachable(classes: Array) -> bool:
    return bool(np.count_nonzero(np.bincount(classes[classes != UNKNOWN]) >= FEWEST_EXAMPLES) >= 2)


def missing_labels(broadcasts: Sequence[Broadcast]) -> dict[Kind, str]:
    """What is still needed before each variable can be learned."""
    turns = [turn for broadcast in broadcasts for turn in broadcast.turns]
    marks = Counter(turn.label(Kind.SUMMARY) for turn in turns)
    roles = Counter(role for turn in turns if (role := turn.label(Kind.ROLE)))
    changes = sum(_story_changes(broadcast).count(True) for broadcast in broadcasts)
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
