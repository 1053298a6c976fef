"""A team's project at scale: copies of the CNN hours, labelled and edited by two annotators."""

import os
import shutil
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from newsdesk import Project, agreement, export, import_files, merge, read_broadcasts, write_broadcast

HOURS = 200


@contextmanager
def timed(what):
    start = time.perf_counter()
    yield
    print(f"{what:<58}{time.perf_counter() - start:6.2f} s", flush=True)


def variant(hour, number, corrected=False):
    """A programme of its own, by a number on every other word. Its correction changes one word in every tenth turn."""

    def text(row, turn):
        words = [word + str(number) * (at % 2) for at, word in enumerate(turn.text.split())]
        return " ".join(["corrected", *words[1:]] if corrected and row % 10 == 0 else words)

    return replace(hour, turns=tuple(replace(turn, text=text(row, turn)) for row, turn in enumerate(hour.turns)))


def main(folder):
    hours = [read_broadcasts(path)[0] for path in sorted(Path(os.environ["NEWSDESK_DATA"], "cnn").glob("*.json"))]
    for number in range(HOURS):
        for person in ("ann", "bo"):
            broadcast = variant(hours[number % len(hours)], number, corrected=person == "bo")
            write_broadcast(broadcast, folder / person / f"{number:04}" / "rundown.csv")
    with timed(f"Import {HOURS} hours, all with one file name"):
        import_files(folder / "project", folder / "ann", annotator="ann")
    shutil.copytree(folder / "project", folder / "copy")
    with timed("Import a second annotator's corrected files"):
        import_files(folder / "copy", folder / "bo", annotator="bo")
    with timed("Merge that copy"):
        merge(folder / "project", folder / "copy")
    with timed("Agreement"):
        agreement(folder / "project")
    with timed("Agreement again, as after a ruling in the Team tab"):
        agreement(folder / "project")
    with timed("Export the team's version"):
        export(folder / "project", folder / "out")
    assert len(Project.open(folder / "project").broadcast_ids()) == HOURS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NEWSDESK_HOME"] = scratch
        main(Path(scratch))
