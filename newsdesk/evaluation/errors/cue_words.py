"""The words that most set each role apart, among those that Liu and Liu's LF-1 looks at."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log, sqrt
from typing import NamedTuple

from newsdesk.core.broadcast import Broadcast, Role
from newsdesk.models.paper.lexical import lexical_features, transcript_of
from newsdesk.models.paper.settings import PaperSettings

_FEWEST_TURNS = 3


class CueWord(NamedTuple):
    words: str
    # The log odds ratio of the role against the others, in standard errors.
    strength: float
    # The broadcast's id and the turn's id, for every turn of known role that has it.
    turns: list[tuple[str, str]]


def strongest_cues(broadcasts: Sequence[Broadcast], most: int = 10) -> dict[Role, list[CueWord]]:
    users: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    counts: dict[Role, Counter[str]] = {role: Counter() for role in Role}
    sizes: Counter[Role] = Counter()
    for broadcast in broadcasts:
        features = lexical_features(transcript_of(broadcast), PaperSettings(features="lf1"))
        for turn, names in zip(broadcast.turns, features, strict=True):
            if turn.role:
                sizes[turn.role] += 1
                counts[turn.role].update(names.keys())
                for name in names:
                    users[name].append((broadcast.id, turn.id))

    def strength(role: Role, name: str) -> float:
        inside, outside = counts[role][name], len(users[name]) - counts[role][name]
        cells = [n + 0.5 for n in (inside, sizes[role] - inside, outside, sizes.total() - sizes[role] - outside)]
        return log(cells[0] * cells[3] / (cells[1] * cells[2])) / sqrt(sum(1 / cell for cell in cells))

    result = {}
    for role, seen in counts.items():
        cues = [
            CueWord(name.partition(":")[2], strength(role, name), users[name])
            for name, count in seen.items()
            if count >= _FEWEST_TURNS and len(sizes) > 1
        ]
        if best := sorted((cue for cue in cues if cue.strength > 0), key=lambda cue: -cue.strength)[:most]:
            result[role] = best
    return result
