"""How fast sound opens, draws, starts, re-plans and saves, and how exactly it plays.

    ./run bench sound [opening] [playback] [listening] [saving] [audacity]

The recordings are a sample bulletin as a 44.1 kHz VBR MP3, repeated for one hour and for three. Playback goes through
PortAudio into a private PulseAudio null sink. `audacity` times that program on the same file, and needs an X display.
"""

import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import soundfile
from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.peaks import compute_peaks, load_peaks
from newsdesk.audio.play.player import Player
from newsdesk.audio.render.clips import Clip
from newsdesk.core.broadcast import with_ids
from newsdesk.formats.registry import read_broadcasts, write_broadcast
from tests.audio.pulse import AVAILABLE, RATE, private_pulse
from tests.audio.sounds import tone

SAMPLE = min((Path(__file__).parents[2] / "sample_broadcasts").glob("*.json"))


def report(what, value):
    print(f"| {what} | {value} |", flush=True)


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def spread(times):
    return f"{median(times) * 1000:.0f} ms median, {max(times) * 1000:.0f} ms at worst"


def wait_until(condition, rest=lambda: time.sleep(0.0005)):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        rest()


def repeated(folder, hours, channels=1):
    """An MP3 of that length, whose header describes only the first copy, with its analyzed turns beside it."""
    (sample,), part = read_broadcasts(SAMPLE), folder / f"part-{channels}.mp3"
    path = folder / f"{hours}h-{channels}.mp3"
    if path.exists():
        return path
    if not part.exists():
        with soundfile.SoundFile(part, "w", RATE, channels, bitrate_mode="VARIABLE", compression_level=0.5) as file:
            for block in Recording(sample.audio).blocks(rate=RATE):
                # Channels that differ, or the encoders would have only one to work on.
                file.write(np.hstack([block, 0.8 * np.roll(block, 20)][:channels]))
    copies = round(hours * 3600 / Recording(part).duration + 0.5)
    path.write_bytes(part.read_bytes() * copies)
    period = round(Recording(path).duration / copies * RATE / 1152) * 1152 / RATE
    os.utime(path)

    def moved(span, copy):
        return replace(span, start=span.start + copy * period, end=span.end + copy * period)

    def worded(word, copy):
        # Other words each time round, or the summary would refuse them as repeats.
        return replace(moved(word, copy), text=f"{copy}x{word.text}")

    turns = [
        replace(
            moved(turn, copy),
            id="",
            topic=turn.topic and f"{turn.topic} {copy % 4}",
            words=(words := tuple(worded(word, copy) for word in turn.words)),
            text=" ".join(word.text for word in words),
        )
        for copy in range(copies)
        for turn in sample.turns
    ]
    write_broadcast(
        replace(sample, id=path.stem, audio=path, turns=with_ids(turns), music=()), path.with_suffix(".json")
    )
    return path


def opening(folder):
    path = repeated(folder, 3)
    report("Three hours: whole waveform", f"{timed(lambda: compute_peaks(path)):.1f} s")
    os.utime(path)
    report("Three hours: first opening", f"{timed(lambda: Recording(path)):.2f} s")
    report("Three hours: decoding alone, one core", f"{timed(lambda: sum(1 for _ in Recording(path).blocks())):.1f} s")
    compute_peaks(path)
    report("Three hours: cached waveform", f"{timed(lambda: load_peaks(path)) * 1000:.0f} ms")
    peaks = load_peaks(path)
    worst = max(timed(lambda end=end: peaks.columns(0, end, 2000)) for end in np.geomspace(1, peaks.duration, 60))
    report("2,000 columns of waveform, worst zoom", f"{worst * 1000:.1f} ms")


def time_to_first_samples(player, start):
    began = time.perf_counter()
    start()
    wait_until(lambda: player.error or player._feed.frames_sent)
    assert not player.error, player.error
    return time.perf_counter() - began


def playback(folder, pulse):
    path, player = repeated(folder, 3), Player()
    os.utime(path)
    cold = time_to_first_samples(player, lambda: player.play([Clip(path)], 0, 10_000))
    report("Three hours, never opened, device closed: first samples from 2:46:40", f"{cold:.2f} s")
    for speed in (1.0, 2.5):
        player.speed = speed
        places = np.random.default_rng(0).uniform(0, 10_000, 30)
        times = [time_to_first_samples(player, lambda at=at: player.play([Clip(path)], 0, at)) for at in places]
        report(f"Play to first samples sent, {speed:g}×", spread(times))
    report("From sent to heard", f"{(player._feed.sent[0][0] - time.perf_counter()) * 1000:.0f} ms")
    player.speed = 1.0
    player.stop()
    report("Playhead against the sink, at the end of three hours", playhead_error(folder, pulse, player))
    report("Gaps in 15 s, both cores busy and Python's lock held 50 ms at a time", gaps(folder, pulse, player))
    player.close()


def playhead_error(folder, pulse, player):
    """Beeps end the file. As each leaves the sink, the player is asked for its position."""
    beeps = np.tile(np.concatenate([np.zeros((RATE * 9 // 20, 1), np.float32), tone(0.05, RATE, 2000)]), (12, 1))
    soundfile.write(folder / "beeps.mp3", beeps, RATE, bitrate_mode="VARIABLE", compression_level=0.5)
    path = folder / "3h-beeps.mp3"
    path.write_bytes(repeated(folder, 3).read_bytes() + (folder / "beeps.mp3").read_bytes())
    start = Recording(path).duration - 5.9
    loud = np.flatnonzero(np.abs(Recording(path).read(start, start + 6, mono=True)) > 0.15)
    onsets = start + loud[np.diff(loud, prepend=-RATE) > RATE // 10] / RATE
    command = [
        "parec",
        "-d",
        "null.monitor",
        "--format=float32le",
        f"--rate={RATE}",
        "--channels=1",
        "--latency-msec=2",
    ]
    errors, last = [], 0.0
    time.sleep(0.3)
    with pulse.popen(command, stdout=subprocess.PIPE, bufsize=0) as recorder:
        player.play([Clip(path, start)])
        while player.playing:
            chunk = np.frombuffer(recorder.stdout.read(1 << 16), np.float32)
            position, loud = player.position.time, np.flatnonzero(np.abs(chunk) > 0.15)
            if len(loud) and position - last > 0.2:
                last = position - (len(chunk) - loud[0]) / RATE
                errors.append(last - onsets[np.abs(onsets - last).argmin()])
        recorder.kill()
    return f"{np.median(errors) * 1000:+.0f} ms median, {np.abs(errors).max() * 1000:.0f} ms at worst"


def gaps(folder, pulse, player, stall_ms=50):
    soundfile.write(folder / "tone.mp3", tone(15, RATE, 440), RATE)
    rivals = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2)]
    try:
        with pulse.recording() as heard:
            player.play([Clip(folder / "tone.mp3")])
            while player.playing:
                # A call through PyDLL keeps Python's lock, as a slow repaint does.
                ctypes.PyDLL(None).usleep(stall_ms * 1000)
                time.sleep(0.016)
            sound = np.flatnonzero(np.abs(heard()[:, 0]) > 0.01)
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()
    return int((np.diff(sound) > RATE // 1000).sum())


def saving(folder):
    for channels, name in ((1, "mono"), (2, "stereo"), (2, "and cached stereo")):
        if "cached" in name:
            compute_peaks(repeated(folder, 1, channels))
        command = [sys.executable, "-m", "newsdesk", "summarize", repeated(folder, 1, channels), "--length", "3m", "-o"]
        for suffix in (".wav", ".mp3", ".html", ".m4a"):
            run = partial(subprocess.run, [*command, folder / f"summary{suffix}"], check=True, capture_output=True)
            seconds = median(timed(run) for _ in range(3))
            report(f"`summarize` three minutes of an analyzed {name} hour to {suffix}", f"{seconds:.2f} s")


def listening(folder):
    from PySide6.QtCore import QEventLoop
    from PySide6.QtWidgets import QApplication

    from newsdesk.gui.shell.window import Window
    from newsdesk.gui.state.session import Session
    from newsdesk.gui.state.tab import Tab
    from newsdesk.project.project import Project

    application = QApplication.instance() or QApplication([])

    def turn_loop():
        application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    for hours in (1, 3):
        project = Project.open_or_create(folder / f"project-{hours}")
        project.add(read_broadcasts(repeated(folder, hours).with_suffix(".json"))[0], "bench")
        window = Window(session := Session(project, "bench"))
        window.show()
        wait_until(lambda session=session: session.suggestions and not session.jobs.tasks, turn_loop)
        session.show_tab(Tab.LISTEN)
        view, plans, starts = window.views["listen"], [], []
        wait_until(lambda view=view: not view.planner.busy, turn_loop)
        for stop in range(view.length.slider.maximum() + 1):
            if view.planner.length.seconds(0) >= 1200 and stop:
                break
            began = time.perf_counter()
            view.length.slider.setValue(stop)
            wait_until(lambda view=view: not view.planner.busy, turn_loop)
            application.processEvents()
            plans.append(time.perf_counter() - began)
            if AVAILABLE:
                last = len(view.transport.summary.cuts) - 1
                starts.append(
                    time_to_first_samples(session.playback.player, partial(view.transport.go_to, last, play=True))
                )
                session.playback.stop()
        report(f"Length slider to repainted playlist, {hours} h, 10 s to 20 min", spread(plans))
        if starts:
            report(f"Play to first levelled samples sent, {hours} h", spread(starts))
        window.close()


def audacity(folder, pulse):
    """From launch with the file until the window bears its name, less the time to launch with a tiny file."""
    settings = pulse.folder / "audacity"
    settings.mkdir(exist_ok=True)
    soundfile.write(folder / "tiny.mp3", tone(1, RATE), RATE)

    def open_in_audacity(path):
        scratch = tempfile.mkdtemp(dir=folder)
        (settings / "audacity.cfg").write_text(
            f"PrefsVersion=1.1.1r1\n[GUI]\nShowSplashScreen=0\n[Directories]\nTempDir={scratch}\n"
        )
        search = ["xdotool", "search", "--name", f"^{path.stem}$"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        environment = os.environ | pulse.environment
        with subprocess.Popen(["audacity", path], env=environment, **quiet) as program:
            try:
                return timed(lambda: wait_until(lambda: not subprocess.call(search, **quiet), lambda: time.sleep(0.2)))
            finally:
                program.kill()

    open_in_audacity(folder / "tiny.mp3")
    seconds = open_in_audacity(repeated(folder, 3)) - open_in_audacity(folder / "tiny.mp3")
    report("Three hours: Audacity's import, without its start-up", f"{seconds:.1f} s")


def main():
    parts = sys.argv[1:] or ["opening", "playback", "listening", "saving"]
    with tempfile.TemporaryDirectory() as scratch, private_pulse() as pulse:
        folder = Path(scratch)
        os.environ |= {"NEWSDESK_CACHE": f"{scratch}/cache", "NEWSDESK_HOME": f"{scratch}/home"}
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        if AVAILABLE:
            os.environ |= {name: value for name, value in pulse.environment.items() if name != "HOME"}
            pulse.start()
        if "opening" in parts:
            opening(folder)
        if "audacity" in parts and shutil.which("audacity"):
            audacity(folder, pulse)
        if "playback" in parts and AVAILABLE:
            playback(folder, pulse)
        if "listening" in parts:
            listening(folder)
        if "saving" in parts:
            saving(folder)


if __name__ == "__main__":
    main()
