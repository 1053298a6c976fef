"""Rebuild the starter models from the folder that NEWSDESK_DATA names: `python -m newsdesk.models.build_starter`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Progress, silent
from newsdesk.formats.registry import read_broadcasts
from newsdesk.models.augmenting import as_bulletin, as_magazine, as_recognised
from newsdesk.models.experts import Panel
from newsdesk.models.starter import FINGERPRINTS, FOLDER, WEIGHTS, fingerprint
from newsdesk.models.training import train_panel
from newsdesk.storage.files import write_atomically

_TREES = 200
_BULLETINS = 4
# Longer segments are whole hours of talk, with several stories.
_ONE_STORY_SECONDS = 600
_SEGMENT_WEIGHT = 0.25


def train_starter(programmes: Sequence[Broadcast], segments: Sequence[Broadcast], progress: Progress = silent) -> Panel:
    """From fully labelled programmes, segments that have only roles, and altered copies of both.

    A copy keeps its original's date, and so its fold.
    """
    random = Random(0)
    weighted: list[tuple[Broadcast, float]] = []
    for programme in programmes:
        weighted += [(programme, 0.7), (as_recognised(programme, random), 0.3)]
        for number in range(_BULLETINS):
            bulletin = as_bulletin(programme, random)
            weighted.append((as_recognised(bulletin, random) if number % 2 else bulletin, 0.3))
    short = [segment for segment in segments if segment.duration < _ONE_STORY_SECONDS]
    random.shuffle(short)
    alone, joined = short[: len(short) // 2], short[len(short) // 2 :]
    others = [
        *(segment for segment in segments if segment.duration >= _ONE_STORY_SECONDS),
        *(segment.with_turns(replace(turn, topic=segment.id) for turn in segment.turns) for segment in alone),
        *(as_magazine(joined[at : at + 5]) for at in range(0, len(joined), 5)),
    ]
    weighted += [(as_recognised(each, random) if random.random() < 0.3 else each, _SEGMENT_WEIGHT) for each in others]
    broadcasts, weights = zip(*weighted, strict=True)
    return train_panel(broadcasts, None, progress, weights, _TREES).panel


def read_set(folder: Path) -> list[Broadcast]:
    broadcasts = [broadcast for path in sorted(folder.glob("*.json")) for broadcast in read_broadcasts(path)]
    if not broadcasts:
        raise FileError(folder, "no broadcasts here; NEWSDESK_DATA must name a folder with cnn/ and npr/ in it")
    return broadcasts


def main() -> None:
    data = Path(os.environ.get("NEWSDESK_DATA", ""))
    try:
        programmes, segments = read_set(data / "cnn"), read_set(data / "npr")
        panel = train_starter(programmes, segments, lambda doing, done: print(f"{done:4.0%} {doing}", file=sys.stderr))
        panel.save(FOLDER / WEIGHTS)
        lines = sorted(" ".join(sorted(fingerprint(broadcast))) + "\n" for broadcast in (*programmes, *segments))
        write_atomically(FOLDER / FINGERPRINTS, "".join(lines).encode())
    except NewsdeskError as error:
        sys.exit(str(error))
    print(FOLDER)


if __name__ == "__main__":
    main()
