"""Times evaluation on the CNN set in NEWSDESK_DATA, and the Review tab on its cases, and on copies of them.

With --experiments, also times the papers' tables, which takes minutes.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import chain, pairwise, product
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

COPIES, EXPLAINED, LARGER = (1, 10, 100), 5, 5


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def cpu_seconds(work):
    began = time.thread_time()
    work()
    return time.thread_time() - began


def newsdesk(*words):
    subprocess.run([sys.executable, "-m", "newsdesk", *map(str, words)], check=True, capture_output=True)


def commands(project, scratch):
    def cold(name, *options):
        os.environ["NEWSDESK_CACHE"] = str(scratch / name)
        return seconds(partial(newsdesk, "evaluate", project, *options))

    if "--experiments" in sys.argv:
        yield "evaluate --experiments, empty cache", cold("all", "--experiments")
    yield "evaluate, empty cache", cold("cache")
    shutil.rmtree(scratch / "cache" / "evaluation")
    yield "evaluate, with its sentences encoded", cold("cache")
    yield "evaluate again", cold("cache")
    yield "evaluate again, with an HTML report", cold("cache", "-o", scratch / "report.html")


def growth(data, scratch):
    """Copies with other words and dates, and so with nothing to share in the cache."""
    from msgspec.structs import replace

    from newsdesk.project.project import Project
    from tests.benchmarks.bench_models import read_set, reworded

    project = Project.open_or_create(scratch / "larger")
    for number, each in product(range(LARGER), read_set(data)):
        copy = replace(reworded(each, number), id=f"{each.id}-{number}", date=f"{2010 + number}{each.date[4:]}")
        project.add(copy, "bench")
    yield f"evaluate, {17 * LARGER} hours, empty cache", seconds(partial(newsdesk, "evaluate", project.folder))


def arranging(view, copies, painted):
    """Each copy has broadcasts of its own, and a speaker's name returns in one copy of ten."""
    from msgspec.structs import replace

    from newsdesk.evaluation.errors.index import CaseIndex

    state, queue, real = view.state, view.queue, view.state.cases
    state.cases = [
        replace(case, broadcast=case.broadcast + f" {n}" * bool(n), speaker=f"{case.speaker} {'x' * (n // 10)}")
        for case in real
        for n in range(copies)
    ]
    size = f"{17 * copies:,} hours, {sum(bool(case.error) for case in state.cases):,} errors"
    yield f"{size}: indexing, in the worker", cpu_seconds(lambda: setattr(state, "index", CaseIndex(state.cases)))
    yield f"{size}: listing", painted(partial(queue.show_cases, "", None))
    tasks = {"filtering": queue.filters.boxes.values(), "grouping": [queue.groups.by], "sorting": [queue.order]}
    for task, boxes in tasks.items():
        steps = [partial(box.setCurrentIndex, at) for box in boxes for at in (*range(1, min(8, box.count())), 0)]
        times = sorted(map(painted, steps))
        yield f"{size}: {task}, median", times[len(times) // 2]
        yield f"{size}: {task}, slowest", times[-1]
    state.cases = real


def window(project):
    from msgspec.structs import replace
    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtWidgets import QApplication

    from newsdesk.gui.shell.window import Window
    from newsdesk.gui.state.session import Session
    from newsdesk.project.project import Project
    from newsdesk.workflows.learning.explaining import explain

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

    errors = [case for case in state.cases if case.error and case.fold][:EXPLAINED]
    explain(project, errors[0])
    times = sorted(cpu_seconds(partial(explain, project, case)) for case in errors)
    yield "weighing an error's words, median", times[len(times) // 2]
    for copies in COPIES:
        yield from arranging(view, copies, lambda work: cpu_seconds(partial(painted, work)))
    main.close()


def main():
    if not os.environ.get("NEWSDESK_DATA"):
        print("Review: skipped, as NEWSDESK_DATA does not name a folder of real broadcasts")
        return
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ.update(NEWSDESK_HOME=str(scratch / "home"), NEWSDESK_CACHE=str(scratch / "cache"))
        data = Path(os.environ["NEWSDESK_DATA"], "cnn")
        newsdesk("import", scratch / "cnn", *sorted(data.glob("*.json")))
        for name, taken in chain(commands(scratch / "cnn", scratch), growth(data, scratch)):
            print(f"{name:<56}{taken:8.1f} s")
        for name, taken in window(scratch / "cnn"):
            print(f"{name:<56}{1000 * taken:8.0f} ms")


if __name__ == "__main__":
    main()
