"""How well the picture keeps in step, what it costs the window, and how fast a summary is saved with it.

    python -m tests.benchmarks.bench_picture [window] [saving] [--keep FOLDER] [--only NAME]

The videos are synthetic: a grainy texture that pans, under bars that give each frame's number. Making them takes
minutes, so `--keep` holds them for the next run. `saving` also times the `ffmpeg` command, if there is one.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import av
import numpy as np
import psutil
from PySide6.QtCore import QEvent, QObject, Qt, QTimer

import newsdesk
from newsdesk.audio.render.clips import Clip, offsets
from newsdesk.core.broadcast import Broadcast, Role, Turn, with_ids
from newsdesk.video.encode import X264, Card, video_format_of, write_video
from tests.benchmarks.bench_sound import report
from tests.benchmarks.bench_window import project_of
from tests.benchmarks.driving import press, wait, wait_until, window_on
from tests.video.numbered import drawn, number_in, number_of, numbered

SECONDS = 40
_H264 = {"preset": "veryfast", "b": "6M"}
_MPEG2 = {"codec": "mpeg2video", "b": "15M", "g": "12", "flags": "+ildct+ilme"}
# Each one's frame rate and options.
VIDEOS = {
    "1080p25-key-2s.mp4": (25, _H264 | {"g": "50"}),
    "1080p25-key-10s.mp4": (25, _H264 | {"g": "250"}),
    "1080p50-key-2s.mp4": (50, _H264 | {"g": "100"}),
    "1080i25-mpeg2.ts": (25, _MPEG2),
}
# Out of order, at no key frame, and with no join in the very middle of a frame, which could be of either cut.
CUTS = ((26.3, 30.1), (2.7, 7.9), (18.9, 21.21), (34.5, 39.0), (11.1, 15.4))


@cache
def texture():
    generator = np.random.default_rng(0)
    patches = np.kron(generator.integers(40, 200, (45, 120)), np.ones((24, 32), int))
    return (patches + generator.integers(0, 12, patches.shape)).astype(np.uint8)


def textured(number, size):
    planes, left = drawn(number, size), 3 * number % size[0]
    planes[size[1] // 4 : size[1]] = texture()[size[1] // 4 :, left : left + size[0]]
    return planes


def video(folder, name):
    if not (path := folder / name).exists():
        rate, options = VIDEOS[name]
        numbered(folder / f"new-{name}", SECONDS, rate=rate, size=(1920, 1080), draw=textured, **options).rename(path)
    return path


def broadcast_of(path):
    turns = [Turn(*cut, "Ada", "Here is the news.", role=Role.ANCHOR, summary=True) for cut in sorted(CUTS)]
    return Broadcast(path.stem, with_ids(turns), "en", audio=path)


class Watcher(QObject):
    """Every 2 ms, compares the frame that was last painted with the one that goes with the sound."""

    def __init__(self, monitor, player, rate, first):
        super().__init__()
        self._monitor, self._player, self._rate, self._first = monitor, player, rate, first
        self.painted, self.errors, self.ticks = -1, [], []
        self._timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._compare)
        monitor.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint and not (image := self._monitor.image).isNull():
            pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)
            self.painted = number_in(pixels[:, : image.width()])
        return False

    def number_at(self, time):
        return int((time - self._first + 0.001) * self._rate)

    def watch(self):
        """Until the sound ends."""
        self.errors, self.ticks, began = [], [], time.process_time()
        self._timer.start()
        while self._player.playing:
            wait(0.2)
        self._timer.stop()
        stalls = np.diff(self.ticks)
        errors, load = np.abs(self.errors[1:]), (time.process_time() - began) / stalls.sum()
        within = stalls[errors <= 2].sum() / stalls.sum()
        cost = f"longest stall {stalls.max() * 1000:.0f} ms; {load:.0%} of a core"
        return f"within two frames {within:.1%} of the time; {cost}"

    def _compare(self):
        self.ticks.append(time.perf_counter())
        self.errors.append(self.painted - self.number_at(self._player.position.time))


def first_frame_time(path):
    with av.open(path) as container:
        starts = [float(each.start_time * each.time_base) for each in container.streams]
    return starts[0] - min(starts)


def window(folder, path):
    with window_on(project_of(folder / path.stem, [broadcast_of(path)])) as shown:
        playback, monitor = shown.session.playback, shown.annotate.monitor
        watcher = Watcher(monitor, playback.player, VIDEOS[path.name][0], first_frame_time(path))
        wait_until(lambda: watcher.painted >= 0 and not shown.session.jobs.tasks)

        def seek(time):
            shown.annotate.transport.seek(time)
            return wait_until(lambda: watcher.painted == watcher.number_at(time), 20)

        waits = [(wait(0.3), seek(time))[1] for time in np.random.default_rng(0).uniform(1, SECONDS - 1, 20)]
        report("A seek to its frame", f"{np.median(waits) * 1000:.0f} ms median, {max(waits) * 1000:.0f} ms at worst")
        clips = [Clip(path, *cut) for cut in CUTS]
        for speed, size in ((1.0, "usual"), (2.5, "usual"), (1.0, "enlarged")):
            if size == "enlarged":
                press("Ctrl+Shift+P")
            playback.set_speed(speed)
            seek(clips[0].start)
            wait(1)
            playback.play_clips(clips, owner="bench")
            report(f"Five cuts with no gaps, {speed}×, {size}", watcher.watch())
        press("Ctrl+Shift+P")
        press("Ctrl+P")
        playback.play_clips(clips[:2], owner="bench")
        report("With the picture hidden", watcher.watch().partition("; ")[2])
        press("Ctrl+P")


def cost(work, seconds):
    def used():
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    began, before = time.perf_counter(), used()
    work()
    return f"{seconds / (time.perf_counter() - began):.1f}× as fast as it plays; {used() - before:.1f} CPU seconds"


def ffmpeg_cut(clips, output, *options):
    inputs = [word for clip in clips for word in ("-ss", clip.start, "-to", clip.end, "-i", clip.path)]
    joined = "".join(f"[{number}:v][{number}:a]" for number in range(len(clips)))
    picture = f"bwdif=send_frame:deint=interlaced,fps={video_format_of(clips).rate}"
    filters = f"{joined}concat={len(clips)}:1:1[v][a];[v]{picture}"
    command = ["ffmpeg", "-v", "error", "-y", *inputs, "-filter_complex", filters, "-map", "[a]", *options, output]
    subprocess.run(list(map(str, command)), check=True)


def worst_error(clips, output):
    """Between each saved frame and the one that goes with its sound, in frames of the source."""
    times, path, errors = offsets(clips), clips[0].path, []
    first = first_frame_time(path)
    with av.open(output) as container:
        for frame in container.decode(stream := container.streams.video[0]):
            middle = frame.time + 0.5 / stream.average_rate
            number = min(np.searchsorted(times, middle), len(clips)) - 1
            due = (clips[number].start + middle - times[number] - first) * VIDEOS[path.name][0]
            errors.append(abs(number_of(frame) - int(due)))
    return max(errors)


def saving(folder, path):
    clips, output = [Clip(path, *cut, levelled=True) for cut in CUTS], folder / "summary.mp4"
    seconds = offsets(clips)[-1]
    report(f"Saving {seconds:.0f} s", cost(lambda: write_video(clips, [Card()] * len(clips), output), seconds))
    report("Its worst error", f"{worst_error(clips, output)} frames")
    newsdesk.write_broadcast(broadcast_of(path), turns := folder / "turns.json")
    words = ["summarize", path, "--turns", turns, "--marked", "--keep-turns", "--overwrite", "-o", output]
    command = [sys.executable, "-m", "newsdesk", *words]
    report("The whole command", cost(lambda: subprocess.run(command, check=True, capture_output=True), seconds))
    if shutil.which("ffmpeg"):
        same = ("-preset", X264["preset"], "-crf", X264["crf"])
        report("ffmpeg, with the same settings", cost(lambda: ffmpeg_cut(clips, output, *same), seconds))
        report("ffmpeg, with its defaults", cost(lambda: ffmpeg_cut(clips, output), seconds))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["window", "saving"])
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--only", choices=VIDEOS, action="append")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"NEWSDESK_CACHE": f"{scratch}/cache", "NEWSDESK_HOME": f"{scratch}/home"}
        for name in options.only or VIDEOS:
            print(f"\n{name}, at a load of {psutil.getloadavg()[0]:.1f}", flush=True)
            for part in options.parts:
                {"window": window, "saving": saving}[part](Path(scratch), video(options.keep or Path(scratch), name))


if __name__ == "__main__":
    main()
