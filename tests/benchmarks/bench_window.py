"""How promptly the window opens, draws and answers keys, on long recordings and big projects.

    python -m tests.benchmarks.bench_window [launch] [recording] [frames] [stalls] [big]

Run it on a display, or under Xvfb: offscreen drawing leaves out the copy to the screen.
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

import newsdesk
from newsdesk.core.broadcast import Kind, with_ids
from newsdesk.gui.state.tab import Tab
from newsdesk.project.query import Query
from newsdesk.project.search import SearchIndex
from tests.benchmarks.bench_sound import repeated, report, timed
from tests.benchmarks.driving import press, wait, wait_until, window_on

# The real entry point, which leaves once the window has been drawn and has the keyboard.
LAUNCH = """
import os, sys
from PySide6.QtWidgets import QApplication
from newsdesk.cli.main import main
def leave(_):
    while not QApplication.focusWidget():
        QApplication.processEvents()
    QApplication.activeWindow().repaint()
    print(flush=True)
    QApplication.closeAllWindows()
QApplication.exec = leave
main(sys.argv[1:])
"""


def hours(count):
    """The CNN programmes, repeated under other names and dates."""
    paths = sorted(Path(os.environ["NEWSDESK_DATA"], "cnn").glob("*.json"))
    real = [broadcast for path in paths for broadcast in newsdesk.read_broadcasts(path)]
    return [replace(each, id=f"{n // len(real):02}-{each.id}") for n, each in enumerate(islice(cycle(real), count))]


def project_of(folder, broadcasts):
    if not folder.exists():
        project = newsdesk.Project.open_or_create(folder)
        project.store_settings(replace(project.settings, retrain=False))
        for broadcast in broadcasts:
            project.add(broadcast, "bench")
    return newsdesk.Project.open(folder)


def milliseconds(times):
    return f"{median(times) * 1000:.0f} ms median, {np.percentile(times, 99) * 1000:.0f} ms at the 99th percentile"


def launch_time(project):
    def once():
        began = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-c", LAUNCH, project.folder, "--annotator", "bench"], stdout=subprocess.PIPE
        ) as process:
            assert process.stdout.readline()
            return time.perf_counter() - began

    return f"{median(once() for _ in range(5)):.2f} s"


def command_time(*words, runs=1):
    command = [sys.executable, "-m", "newsdesk", *words]
    return (
        f"{median(timed(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in range(runs)):.2f} s"
    )


def launch(folder):
    report("`newsdesk --help`", command_time("--help", runs=5))
    report("Launch to a usable window, 17 hours", launch_time(project_of(folder / "usual", hours(17))))


def recording(folder):
    path = repeated(folder, 3)
    os.utime(path)
    project = project_of(folder / "long", [*hours(50), *newsdesk.read_broadcasts(path.with_suffix(".json"))])
    with window_on(project) as window:
        session, began = window.session, time.perf_counter()
        session.open(path.stem)
        press("Space")
        wait_until(lambda: session.playback.time > session.turn.start)
        report("Three-hour VBR MP3, first opening: playing", f"{time.perf_counter() - began:.2f} s")
        wait_until(lambda: window.timeline_state.peaks)
        report("The same: whole waveform", f"{time.perf_counter() - began:.1f} s")
        for name in project.broadcast_ids()[:50]:
            session.open(name)
            wait_until(lambda: session.suggestions)
        report("Reopening it, drawn", f"{timed(lambda: (session.open(path.stem), QApplication.processEvents())):.2f} s")
        status = Path("/proc/self/status")
        for line in status.read_text().splitlines() if status.exists() else ():
            if line.startswith("VmRSS"):
                report("The window's memory then, after 50 other broadcasts", f"{int(line.split()[1]) / 1000:.0f} MB")


def frames(folder):
    """5,000 turns squeezed onto the three-hour recording, half of them labelled."""
    path = repeated(folder, 3)
    turns = [turn for broadcast in hours(40) for turn in broadcast.turns][:5000]
    turns = [
        replace(t if n < 2500 else t.unlabelled(), start=2.16 * n, end=2.16 * n + 2, id="") for n, t in enumerate(turns)
    ]
    crowded = newsdesk.Broadcast("crowded", with_ids(turns), "en", audio=path)
    usual = replace(hours(1)[0].unlabelled(), audio=path)
    for broadcast in (usual, crowded):
        size = f"{len(broadcast.turns):,} turns"
        with window_on(project_of(folder / broadcast.id, [broadcast])) as window:
            session, viewport = window.session, window.annotate.timeline.viewport
            wait_until(lambda window=window: window.timeline_state.peaks and window.session.suggestions)
            times = []
            for seconds in np.geomspace(5, viewport.duration, 30):
                for share in np.linspace(0, 1, 20):
                    viewport.show(share * (viewport.duration - seconds), seconds * (1 - share / 100))
                    times.append(timed(QApplication.processEvents))
            report(f"Scrolling and zooming frame, {size}", milliseconds(times))
            viewport.show(0, 240)
            session.select(len(session.turns) // 2)
            painted, saved = [], []
            for key in islice(cycle(("S", "Return", "2", "Return", "Down")), 100):
                wait(0.05)
                painted.append(timed(lambda key=key: (press(key), QApplication.processEvents())))
                saved.append(painted[-1] + wait_until(lambda window=window: window.status.saved.text() == "Saved"))
            report(f"Key to repaint, {size}", milliseconds(painted))
            report(f"Key to saved, {size}", milliseconds(saved))


def longest_stall(start, finished):
    ticks = [time.perf_counter()]
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    start()
    while not finished():
        wait(0.2)
    return f"{np.diff(ticks).max() * 1000:.0f} ms, over {ticks[-1] - ticks[0]:.1f} s"


def stalls(folder):
    project = project_of(folder / "busy", hours(17))
    project.add(newsdesk.Broadcast("bare", audio=Path(os.environ["NEWSDESK_DATA"], "audio", "voa-newscast.mp3")))
    with window_on(project) as window:
        session = window.session

        def idle():
            return not session.jobs.tasks

        session.open("bare")
        press("Space")
        report(
            "Longest stall while a recording is analyzed",
            longest_stall(lambda: window.background.analyze("bare"), idle),
        )
        report("Longest stall while training", longest_stall(lambda: press("Ctrl+T"), idle))
        for tab, doing in ((Tab.SEARCH, "indexing"), (Tab.REVIEW, "evaluating")):
            session.show_tab(tab)
            wait(0.05)
            report(f"Longest stall while {doing}", longest_stall(lambda: None, idle))


def big(folder):
    project = project_of(folder / "big", hours(1000))
    report("Launch to a usable window, 1,000 hours", launch_time(project))
    index = SearchIndex(project, "bench")
    report("Indexing 1,000 hours; checking the index", f"{timed(index.update):.0f} s; {timed(index.update):.2f} s")
    queries = [
        Query("the"),
        Query("th"),
        Query("a"),
        Query("georgia troops"),
        Query('"white house"'),
        Query("obama", labels={Kind.ROLE: "soundbite"}),
        Query(labels={Kind.ROLE: "anchor"}),
        Query("in the of to"),
    ]
    times = [timed(lambda query=query: index.find(query, 1000)) for query in queries]
    report("Search in 1,000 hours", f"{median(times) * 1000:.0f} ms median, {max(times) * 1000:.0f} ms at worst")
    for size in (17, 170):
        team = project_of(folder / f"team-{size}", hours(size))
        exported = folder / f"exported-{size}"
        times = (
            command_time("export", team.folder, "-o", exported),
            command_time("import", team.folder, exported, "--annotator", "second"),
            command_time("agreement", team.folder),
            command_time("merge", project_of(folder / f"empty-{size}", []).folder, team.folder),
        )
        report(f"`export`, `import`, `agreement` and `merge`, {size} hours", ", ".join(times))


def main():
    parts = {part.__name__: part for part in (launch, recording, frames, stalls, big)}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"NEWSDESK_CACHE": f"{scratch}/cache", "NEWSDESK_HOME": f"{scratch}/home"}
        if not os.environ.get("DISPLAY"):
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
