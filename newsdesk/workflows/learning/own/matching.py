"""Which broadcast a file of predictions is about, and where in it each of its turns lies."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from newsdesk.audio.fingerprint import same_recording
from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.variables import folded
from newsdesk.evaluation.scoring.given import has_same_span
from newsdesk.project.store.identity import Identity
from newsdesk.text.tokens import words_of
from newsdesk.transcripts.align import aligned, needs_times
from newsdesk.workflows.importing.pairing import stem_of

# A transcript with fewer of its word pairs in a broadcast is of another, if it has enough of them to tell.
_SHARED_PAIRS, _FEWEST_PAIRS = 0.25, 40
# So many words of a file say enough of what it is.
_SAMPLED_CHARACTERS = 4000


class BroadcastFinder:
    """A name will do unless the sound or the words belie it. Without one, they decide."""

    def __init__(self, broadcasts: Sequence[Broadcast]) -> None:
        self._broadcasts, self._named = broadcasts, defaultdict[str, list[Broadcast]](list)
        for each in broadcasts:
            for name in {folded(each.id), folded(each.audio.stem if each.audio else each.id)}:
                self._named[name].append(each)

    def find(self, given: Broadcast, path: Path) -> Broadcast | None:
        # As in show.mp3, show.mp3.json and show.bert.csv.
        for name in dict.fromkeys([given.id, Path(given.id).stem, stem_of(path)]):
            fitting = [each for each in self._named.get(folded(name), ()) if not _is_another(given, each)]
            if len(fitting := [each for each in fitting if each.id == name] or fitting) == 1:
                return fitting[0]
        has_words, identity = len(_word_pairs(given, _SAMPLED_CHARACTERS)) >= _FEWEST_PAIRS, Identity(given)

        def can_tell(known: Broadcast) -> bool:
            """Times alone are too little to go by."""
            return bool(given.fingerprint and known.fingerprint) or (has_words and any(t.text for t in known.turns))

        same = [each for each, known in self._identities if can_tell(each) and identity.matches(known)]
        same = [each for each in same if not _is_another(given, each)]
        return same[0] if len(same) == 1 else None

    @cached_property
    def _identities(self) -> list[tuple[Broadcast, Identity]]:
        return [(each, Identity(each)) for each in self._broadcasts]


def _is_another(given: Broadcast, known: Broadcast) -> bool:
    if given.fingerprint and known.fingerprint:
        return not same_recording(given, known)
    theirs = _word_pairs(given, _SAMPLED_CHARACTERS)
    ours = _word_pairs(known) if len(theirs) >= _FEWEST_PAIRS else set()
    return len(ours) >= _FEWEST_PAIRS and len(theirs & ours) < _SHARED_PAIRS * min(len(theirs), len(ours))


def _word_pairs(broadcast: Broadcast, characters: int | None = None) -> set[tuple[str, str]]:
    return set(pairwise(words_of(" ".join(turn.text for turn in broadcast.turns)[:characters])))


def on_the_clock_of(broadcast: Broadcast, given: Sequence[Turn]) -> Sequence[Turn] | None:
    """Where either side's times are estimates, only the words can say which turn is which."""
    ours = broadcast.turns
    if len(given) == len(ours):
        if all(map(has_same_span, given, ours)):
            return given
        if needs_times(given) and all(a.text == b.text for a, b in zip(given, ours, strict=True)):
            return [replace(turn, start=own.start, end=own.end) for turn, own in zip(given, ours, strict=True)]
    if needs_times(given):
        return aligned(given, ours)
    return (needs_times(ours) and any(turn.text for turn in given) and aligned(given, ours)) or given
