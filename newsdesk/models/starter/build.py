"""Rebuild the starter from the folder that NEWSDESK_DATA names: `python -m newsdesk.models.starter.build`."""

import dataclasses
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
from newsdesk.models.default.model import DefaultModel
from newsdesk.models.default.stage import TreeStage
from newsdesk.models.default.tasks import FILLER, OPENING, ROLE
from newsdesk.models.starter.augmenting import as_magazine, as_recognised, with_prompt_topics
from newsdesk.models.starter.synthetic_bulletins import as_bulletin
from newsdesk.models.starter.weights import FINGERPRINTS, FOLDER, WEIGHTS, fingerprint
from newsdesk.models.weights_file import write_weights
from newsdesk.storage.files import write_atomically

# These tasks have examples enough for more trees than usual.
_TREES = {ROLE: 250, OPENING: 300, FILLER: 200}
# For each kind of training broadcast: its weight, and its chance of being given a recogniser's errors.
_PROGRAMME, _RECOGNISED_PROGRAMME, _BULLETIN, _SEGMENT = (0.7, 0), (0.3, 1), (0.3, 0.4), (0.25, 0.2)
_BULLETINS_PER_PROGRAMME, _BULLETINS_PER_GROUP, _SEGMENTS_PER_GROUP = 6, 2, 8
# One group in so many becomes a single programme, and one in so many gives a bulletin with summary marks.
_JOINED_GROUPS, _MARKED_GROUPS = 3, 4
# Longer segments are whole hours of talk, with several stories.
_ONE_STORY_SECONDS = 600


def train_starter(
    programmes: Sequence[Broadcast], segments: Sequence[Broadcast], progress: Progress = silent
) -> DefaultModel:
    """From fully labelled programmes, segments that have only roles, and altered copies of both.

    A copy keeps its original's date, and so its fold.
    """
    random = Random(0)
    weighted: list[tuple[Broadcast, float]] = []

    def add(broadcast: Broadcast, weight: float, error_chance: float) -> None:
        weighted.append((as_recognised(broadcast, random) if random.random() < error_chance else broadcast, weight))

    for programme in map(with_prompt_topics, programmes):
        add(programme, *_PROGRAMME)
        add(programme, *_RECOGNISED_PROGRAMME)
        # These teach roles by structure alone, where the segments' many interviews would outweigh the reports.
        wordless = [replace(turn, text="", topic=None, summary=None) for turn in programme.turns]
        half = len(wordless) // 2
        weighted += [
            (programme.with_turns(turns), _PROGRAMME[0]) for turns in (wordless, wordless[:half], wordless[half:])
        ]
        for number in range(_BULLETINS_PER_PROGRAMME):
            bulletin = as_bulletin(programme, random)
            # Made-up marks must not outweigh the programmes' own.
            add(_unmarked(bulletin) if number else bulletin, *_BULLETIN)
    short = [segment for segment in segments if segment.duration < _ONE_STORY_SECONDS]
    for segment in segments:
        if segment.duration >= _ONE_STORY_SECONDS:
            add(segment, *_SEGMENT)
    for number, at in enumerate(range(0, len(short), _SEGMENTS_PER_GROUP)):
        # These have no date, so one is made up to keep them in a fold with their copies.
        group = [replace(segment, date=f"group {number}") for segment in short[at : at + _SEGMENTS_PER_GROUP]]
        for parts in [[segment] for segment in group] if number % _JOINED_GROUPS else [group]:
            add(as_magazine(parts), *_SEGMENT)
        for copy in range(_BULLETINS_PER_GROUP):
            bulletin = as_bulletin(as_magazine(group), random)
            add(_unmarked(bulletin) if copy or number % _MARKED_GROUPS else bulletin, *_BULLETIN)
    broadcasts, weights = zip(*weighted, strict=True)
    model = DefaultModel(from_scratch=True)
    for index, stage in enumerate(model.stages):
        if isinstance(stage, TreeStage):
            model.stages[index] = dataclasses.replace(stage, trees=_TREES.get(stage.task, stage.trees))
    return model.fit(broadcasts, progress, weights)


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
        model = train_starter(programmes, segments, lambda doing, done: print(f"{done:4.0%} {doing}", file=sys.stderr))
        write_weights(WEIGHTS, model.basis, model.own_layers)
        lines = sorted(" ".join(sorted(fingerprint(broadcast))) + "\n" for broadcast in (*programmes, *segments))
        write_atomically(FINGERPRINTS, "".join(lines).encode())
    except NewsdeskError as error:
        sys.exit(str(error))
    print(FOLDER)


if __name__ == "__main__":
    main()
