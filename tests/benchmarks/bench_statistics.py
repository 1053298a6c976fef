"""Statistics on 1,000 hours, through the tab, the command and the API.

    ./run bench statistics [FOLDER]

The hours are the CNN programmes, repeated a day apart with a made-up section for each story; a fifth are uncoded.
FOLDER keeps the project for another run.
"""

import os
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path
from zlib import crc32

import numpy as np
import psutil
from msgspec.structs import replace

import newsdesk
from newsdesk.core.codebook import NEWS
from newsdesk.gui.state.tab import Tab

HOURS = 1000


def study(folder):
    # Each worker imports this module, and must not be timed loading the window.
    from tests.benchmarks.bench_window import hours

    if not folder.exists():
        project, sections = newsdesk.Project.open_or_create(folder), list(NEWS.find("section").values)
        project.store_settings(replace(project.settings, retrain=False))
        project.set_codebook(NEWS)
        for number, hour in enumerate(hours(HOURS)):
            topics = [turn.topic and sections[crc32(turn.topic.encode()) % len(sections)] for turn in hour.turns]
            turns = (turn.with_labels({"section": each or None}) for turn, each in zip(hour.turns, topics, strict=True))
            day = date(2020, 1, 1) + timedelta(number)
            hour = replace(hour.with_turns(turns), date=str(day), outlet=f"Outlet {number % 4}")
            project.add(hour if number % 5 else hour.unlabelled(), "bench")
    return newsdesk.Project.open(folder)


def clocks():
    """Wall seconds, and CPU seconds of this process and its children, which a busy machine hardly changes."""
    own = psutil.Process()
    return np.array([time.perf_counter(), sum(sum(each.cpu_times()[:4]) for each in (own, *own.children()))])


def timed(action):
    began = clocks()
    action()
    return clocks() - began


def report(what, *times):
    usual, worst = np.median(times, axis=0), np.max(times, axis=0)
    line = "{:6.2f} s, CPU {:5.2f} s".format(*usual) + "; at worst {:.2f} s, CPU {:.2f} s".format(*worst) * (
        len(times) > 1
    )
    print(f"{what:<48}{line}", flush=True)


def outside_the_window(project, scratch):
    def command(*words):
        words = sys.executable, "-m", "newsdesk", "stats", project.folder, *words
        return timed(lambda: subprocess.run(words, check=True, capture_output=True))

    report("The first count, which reads every broadcast", timed(lambda: newsdesk.stats(project, "section")))
    questions = "section", "section,date", "speaker", "speaker,section", "story,outlet"
    report("newsdesk.stats()", *(timed(lambda by=by: newsdesk.stats(project, by)) for by in questions))
    report("stats --by … --json, whole process", *(command("--by", by, "--json") for by in questions))
    report("A chart as PNG, whole process", command("--by", "section", "-o", scratch / "chart.png"))
    for suffix in ("csv", "xlsx"):
        report(f"Every turn as {suffix.upper()}, whole process", command("-o", scratch / f"turns.{suffix}"))


def in_the_window(project):
    from tests.benchmarks.bench_window import longest_stall
    from tests.benchmarks.driving import press, wait, window_on

    def wait_until(condition):
        """Seldom enough to cost little CPU."""
        while not condition():
            wait(0.02)

    with window_on(project) as window:
        session = window.session

        def answered(action):
            return timed(lambda: (action(), wait_until(lambda: not view.is_counting and not view.plot.is_decoding)))

        def choose(choice, name):
            return answered(lambda: choice.setCurrentIndex(choice.findData(name)))

        wait_until(lambda: session.suggestions and not session.jobs.tasks)
        began = clocks()
        session.show_tab(Tab.STATISTICS)
        view = window.view(Tab.STATISTICS)
        wait_until(lambda: view.overview)
        report("Opening the tab: its figures", clocks() - began)
        answered(lambda: None)
        report("Opening the tab: its chart", clocks() - began)
        times = []
        for first, second in (("speaker", ""), ("speaker", "section"), ("story", "outlet"), ("section", "date")):
            times += [choose(view.panel.first, first), choose(view.panel.second, second)]
            times += [answered(lambda key=key: press(key)) for key in "2341"]
        report("Another page or name, to the drawn chart", *(each for each in times if each[0] > 0.01))
        times = []
        for _ in range(5):
            view.turns.clear()
            view.plot.setFocus()
            press("Down")
            times.append(timed(lambda: (press("Return"), wait_until(lambda: view.turns.listing.items))))
            wait_until(lambda: not session.jobs.tasks)
        report("From a bar to its turns", *times)
        session.show_tab(Tab.ANNOTATE)
        press("S")
        wait(0.1)
        report("Back to the tab after an edit", answered(lambda: session.show_tab(Tab.STATISTICS)))
        print("Longest stall of the window:", longest_stall(lambda: press("4"), lambda: not view.is_counting))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"NEWSDESK_CACHE": f"{scratch}/cache", "NEWSDESK_HOME": f"{scratch}/home"}
        project = study(Path(sys.argv[1] if sys.argv[1:] else f"{scratch}/study"))
        outside_the_window(project, Path(scratch))
        in_the_window(project)
