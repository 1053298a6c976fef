"""Giving newly found speakers the names that they had before."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn
from newsdesk.core.recut import TurnIndex


def with_known_speakers(turns: Sequence[Turn], known: Sequence[Turn]) -> list[Turn]:
    """The turns, with each speaker named as the one whom they overlap most in `known`, one to one."""
    index = TurnIndex(known)
    shared: Counter[tuple[str, str]] = Counter()
    for turn in turns:
        for other in index.touching(turn):
            shared[turn.speaker, other.speaker] += round(100 * turn.overlap(other))
    names: dict[str, str] = {}
    for (speaker, name), _ in shared.most_common():
        if speaker not in names and name not in names.values():
            names[speaker] = name
    taken = {turn.speaker for turn in known}
    for speaker in dict.fromkeys(turn.speaker for turn in turns if turn.speaker not in names):
        spare = (f"S{number}" for number in range(1, len(taken) + 2))
        names[speaker] = next(name for name in (speaker, *spare) if name not in taken)
        taken.add(names[speaker])
    return [replace(turn, speaker=names[turn.speaker]) for turn in turns]
