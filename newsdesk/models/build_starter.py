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
from newsdesk.models.augmenting import as_magazine, as_recognised, with_prompt_topics
from newsdesk.models.bulletins import as_bulletin
from newsdesk.models.experts import Panel
from newsdesk.models.pipeline import Task
from newsdesk.models.starter import FINGERPRINTS, FOLDER, WEIGHTS, fingerprint
from newsdesk.models.training import train_panel
from newsdesk.storage.files import write_atomically

# These tasks have examples enough for more trees than usual.
_TREES: dict[Task, int] = {"role": 250, "opening": 300, "filler": 200}
_BULLETINS = 6
_BULLETIN_WEIGHT = 0.3
_SEGMENTS_TOGETHER = 8
# Longer segments are whole hours of talk, with several stories.
_ONE_STORY_SECONDS = 600
_SEGMENT_WEIGHT = 0.25


def train_starter(programmes: Sequence[Broadcast], segments: Sequence[Broadcast], progress: Progress = silent) -> Panel:
    """From fully labelled programmes, segments that have only roles, and altered copies of both.

    A copy keeps its original's date, and so its fold.
    """
    random = Random(0)
    weighted: list[tuple[Broadcast, float]] = []

    def add(broadcast: Broadcast, weight: float, faulty: float) -> None:
        weighted.append((as_recognised(broadcast, random) if random.random() < faulty else broadcast, weight))

    for programme in map(with_prompt_topics, programmes):
        add(programme, 0.7, faulty=0)
        add(programme, 0.3, faulty=1)
        # These teach roles by structure alone, where the segments' many interviews would outweigh the reports.
        wordless = [replace(turn, text="", topic=None, summary=None) for turn in programme.turns]
        half = len(wordless) // 2
        weighted += [(programme.with_turns(turns), 0.7) for turns in (wordless, wordless[:half], wordless[half:])]
        for number in range(_BULLETINS):
            bulletin = as_bulletin(programme, random)
            # Made-up marks must not outweigh the programmes' own.
            add(_unmarked(bulletin) if number else bulletin, _BULLETIN_WEIGHT, faulty=0.4)
    short = [segment for segment in segments if segment.duration < _ONE_STORY_SECONDS]
    for segment in segments:
        if segment.duration >= _ONE_STORY_SECONDS:
            add(segment, _SEGMENT_WEIGHT, faulty=0.2)
    for number, at in enumerate(range(0, len(short), _SEGMENTS_TOGETHER)):
        # These have no date, so one is made up to keep them in a fold with their copies.
        group = [replace(segment, date=f"group {number}") for segment in short[at : at + _SEGMENTS_TOGETHER]]
        for parts in [[segment] for segment in group] if number % 3 else [group]:
            add(as_magazine(parts), _SEGMENT_WEIGHT, faulty=0.2)
        for copy in range(2):
            bulletin = as_bulletin(as_magazine(group), random)
            add(_unmarked(bulletin) if copy or number % 4 else bulletin, _BULLETIN_WEIGHT, faulty=0.4)
    broadcasts, weights = zip(*weighted, strict=True)
    return train_panel(broadcasts, None, progress, weights, _TREES).panel


def _unmarked(broadcast: Broadcast) -> Broadcast:
    return broadcast.with_turns(replace(turn, summary=None) for turn in broadcast.turns)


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
