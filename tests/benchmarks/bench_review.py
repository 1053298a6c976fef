"""Times evaluation on the CNN set in NEWSDESK_DATA, and the Review tab on 10,000 errors.

With --experiments, also times the papers' tables, which takes minutes.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

ERRORS = 10_000


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def newsdesk(*words):
    subprocess.run([sys.executable, "-m", "newsdesk", *map(str, words)], check=True, capture_output=True)


def commands(project, scratch):
    def cold(name, *options):
        os.environ["NEWSDESK_CACHE"] = str(scratch / name)
        return seconds(partial(newsdesk, "evaluate", project, *options))

    if "--experiments" in sys.argv:
        yield "evaluate --experiments, empty cache", cold("all", "--experiments")
    yield "evaluate, empty cache", cold("cache")
    yield "evaluate again", cold("cache")
    yield "evaluate again, with an HTML report", cold("cache", "-o", scratch / "report.html")


def window(project):
    from msgspec.structs import replace
    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtWidgets import QApplication

    from newsdesk.gui.shell.window import Window
    from newsdesk.gui.state.session import Session
    from newsdesk.project.project import Project

    application = QApplication.instance() or QApplication([])
    project = Project.open(project)
    project.store_settings(replace(project.settings, retrain=False))
    main = Window(Session(project))
    main.resize(1366, 768)
    main.show()

    def painted(work):
        return seconds(lambda: (work(), application.processEvents()))

    def longest_stall(until):
        loop, ticks = QEventLoop(), [time.perf_counter()]
        timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), until() and loop.quit()))
        timer.start()
        loop.exec()
        timer.stop()
        return max(after - before for before, after in pairwise(ticks))

    ready = time.perf_counter() + 2
    longest_stall(lambda: time.perf_counter() > ready)
    yield "first showing of the tab", painted(partial(main.session.show_tab, "review"))
    view = main.views["review"]
    state, queue = view.state, view.queue
    yield "longest stall while evaluating", longest_stall(lambda: state.overview)
    view.show_page(1)
    yield "longest stall while the pictures arrive", longest_stall(lambda: not state.loading.busy)
    bar = view.page("pictures").verticalScrollBar()
    yield "slowest scroll step", max(painted(partial(bar.setValue, y)) for y in range(0, bar.maximum(), 100))
    view.show_page(0)
    yield "slowest of 30 presses of N", max(painted(partial(queue.step, 1)) for _ in range(30))

    errors = [case for case in state.cases if case.error]
    many = [replace(errors[i % len(errors)], turn=f"t{i}") for i in range(ERRORS)]
    yield f"listing {ERRORS:,} errors", painted(partial(queue.show_cases, "Many", many))
    changes = [partial(box.setCurrentIndex, index) for box in queue.filters.boxes.values() for index in (1, 2, 0)]
    yield f"slowest filtering of {ERRORS:,} errors", max(map(painted, [*changes, queue.unjudged.toggle]))
    main.close()


def main():
    if not os.environ.get("NEWSDESK_DATA"):
        print("Review: skipped, as NEWSDESK_DATA does not name a folder of real broadcasts")
        return
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ.update(NEWSDESK_HOME=str(scratch / "home"), NEWSDESK_CACHE=str(scratch / "cache"))
        newsdesk("import", scratch / "cnn", *sorted(Path(os.environ["NEWSDESK_DATA"], "cnn").glob("*.json")))
        for name, taken in commands(scratch / "cnn", scratch):
            print(f"{name:<48}{taken:8.1f} s")
        for name, taken in window(scratch / "cnn"):
            print(f"{name:<48}{1000 * taken:8.0f} ms")


if __name__ == "__main__":
    main()
