"""How soon an edit of a summary is heard, from the key to the first sample of the new cuts at the sound device.

    python -m tests.benchmarks.bench_editing [bulletin] [digest]

The digest is of real CNN transcripts laid over a long recording of the samples, so its sound is synthetic.
"""

import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from msgspec.structs import replace
from PySide6.QtWidgets import QApplication

from newsdesk.audio.peaks import compute_peaks
from newsdesk.core.length import Length
from newsdesk.gui.state.tab import Tab
from newsdesk.workflows.importing.samples import sample_project
from tests.benchmarks.bench_sound import repeated, report, timed
from tests.benchmarks.bench_window import hours, project_of
from tests.benchmarks.driving import press, wait, wait_until, window_on

ROUNDS, DIGEST_HOURS = 6, 6


def until_heard(view, player, key):
    """Seconds by the clock, and of this process's CPU."""
    clips, feed, began, worked = player.clips, player._feed, time.perf_counter(), time.process_time()
    press(key)
    wait_until(lambda: player.clips != clips and player._feed is not feed and player._feed.sent, 20)
    taken = max(player._feed.sent[0][0], began) - began, time.process_time() - worked
    wait_until(lambda: not view.planner.busy)
    wait(0.1)
    return taken


def left_out(transcript, number):
    rows = (row for row, each in enumerate(transcript.paragraphs) if len(each.text) > 200)
    return [row for row in rows if not any(transcript.looks(row))][number]


def measure(window, name):
    view, player, times = window.views[Tab.LISTEN], window.session.playback.player, defaultdict(list)
    script, transcript = view.playlist, view.script.transcript
    report(
        f"{name}: opening the transcript", f"{1000 * timed(lambda: (press('T'), QApplication.processEvents())):.0f} ms"
    )
    for number in range(ROUNDS):
        for edit, key in (("strike", "Backspace"), ("keep only", "O"), ("add", "I"), ("drop a cut", "Del")):
            long = [row for row, cut in enumerate(script.summary.cuts[:-1]) if len(cut.words) > 15]
            row = long[number * len(long) // ROUNDS]
            script.setFocus()
            script.set_selection(None)
            script.select(row)
            press("Return")
            wait(0.2)
            if edit == "add":
                transcript.setFocus()
                transcript.select_words(left_out(transcript, number), range(5, 20))
            elif edit != "drop a cut":
                script.select_words(row, range(6, 10))
            times[edit].append(until_heard(view, player, key))
            times["undo"].append(until_heard(view, player, "Ctrl+Z"))
    for edit, taken in times.items():
        wall, cpu = ([1000 * each for each in column] for column in zip(*taken, strict=True))
        report(f"{name}: {edit}", f"{median(wall):.0f} ms median, {max(wall):.0f} ms at most; CPU {median(cpu):.0f} ms")
    press("Space")
    press("T")


def settle(window):
    session, planner = window.session, window.views[Tab.LISTEN].planner
    wait_until(lambda: planner.lineup.summary.cuts and not (planner.busy or session.jobs.tasks))


def bulletin(folder):
    project = sample_project(folder / "samples", "bench")
    project.store_settings(replace(project.settings, retrain=False))
    with window_on(project) as window:
        window.session.open(project.broadcast_ids()[-1])
        press("Ctrl+2")
        window.views[Tab.LISTEN].planner.set_length(Length(90, "seconds"))
        settle(window)
        measure(window, "90 s of a bulletin")


def digest(folder):
    compute_peaks(sound := repeated(folder, 1))
    project = project_of(folder / "hours", [replace(each, audio=sound) for each in hours(DIGEST_HOURS)])
    with window_on(project) as window:
        for minutes in (5, 30):
            name = f"{minutes} minutes of {DIGEST_HOURS} hours"
            window.session.summaries.open_digest(name, project.broadcast_ids(), Length(60 * minutes, "seconds"))
            settle(window)
            measure(window, name)
        window.session.actions["listen.lock"].trigger()
        settle(window)
        measure(window, "The same, locked")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or ("bulletin", "digest"):
            {"bulletin": bulletin, "digest": digest}[name](Path(scratch))
