"""What coding costs the window's thread, and how long a change to the codebook takes. In CPU time.

python -m tests.benchmarks.bench_codebook [HOURS]
"""

import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from statistics import median

from msgspec.structs import replace
from PySide6.QtWidgets import QApplication

import newsdesk
from newsdesk.core.broadcast import with_ids
from newsdesk.core.codebook import NEWS
from newsdesk.core.suggestion import Guess, Suggestion
from newsdesk.project.editing.recoding import stored_tally
from tests.benchmarks.bench_sound import report
from tests.benchmarks.bench_window import hours, project_of
from tests.benchmarks.driving import press, window_on

CODES = {variable.name: next(iter(variable.values)) for variable in NEWS.variables}


def cost(action, runs=1):
    def once():
        began = time.thread_time()
        action()
        QApplication.processEvents()
        return time.thread_time() - began

    return f"{median(once() for _ in range(runs)) * 1000:.0f} ms"


def keys(folder, count):
    [hour] = hours(1)
    turns = (
        replace(turn, start=9.0 * row, end=9.0 * row + 9, id="") for row, turn in zip(range(count), cycle(hour.turns))
    )
    project = project_of(folder / str(count), [hour.with_turns(with_ids(list(turns))).unlabelled()])
    newsdesk.set_codebook(project, NEWS)
    guesses = {name: Guess(value, 0.6) for name, value in CODES.items()}
    with window_on(project) as window:
        session = window.session
        session.jobs.close()
        session.set_suggestions(session.turns, [Suggestion(topic=str(row // 8), codes=guesses) for row in range(count)])
        window.timeline_state.colour_by("section")
        for presses in (["PgDown"], ["4", "W", "PgDown"], ["Return"], ["N"], ["V"]):
            report(f"{count:,} turns: {' '.join(presses)}", cost(lambda presses=presses: [*map(press, presses)], 9))


def changes(folder, count):
    coded = [each.with_turns(replace(turn, codes=CODES) for turn in each.turns) for each in hours(count)]
    project = project_of(folder / "coded", coded)
    newsdesk.set_codebook(project, NEWS)
    with window_on(project) as window:
        session = window.session
        session.jobs.close()
        renaming = lambda codebook: codebook.renaming_value("section", "politics", "government")  # noqa: E731
        report(f"{count:,} hours: renaming a value in the window", cost(lambda: session.change_codebook("", renaming)))
        report("The same: undoing it", cost(session.undo))
        report(
            "The same: counting the labels, as the editor's job and a removal by command do",
            cost(lambda: stored_tally(project)),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for count in (121, 5000):
            keys(Path(scratch), count)
        changes(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 1000)
