"""Fetching from a server on this machine, and fitting a transcript to a real bulletin with adverts spliced in."""

import io
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from newsdesk import Project, SpeechSettings, import_feed
from newsdesk.audio.decode.recording import Recording
from newsdesk.core.chapters import chapters_of
from newsdesk.transcripts.align import tied_words
from newsdesk.transcripts.words import timed_words
from newsdesk.workflows.analysis.stored import analyze_stored
from tests.feed_server import Host, at, item, recording

RECORDINGS, RATE = Path(os.environ["NEWSDESK_DATA"], "recordings"), 16000
# Speech from other programmes stands in for adverts, before the bulletin and between two of its stories.
BEFORE, BETWEEN = ("nbc.mp3", 20), ("cnn.mp3", 30)


def timed(title, *words):
    began, before = time.perf_counter(), os.times()
    subprocess.run([sys.executable, "-m", "newsdesk", *words], check=True, capture_output=True)
    used = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"| {title} | {time.perf_counter() - began:.1f} | {used:.1f} |", flush=True)


def fetching(host, scratch):
    print("| Command | Seconds | CPU seconds |")
    timed(
        "Three episodes of 5 MB",
        "import",
        f"{scratch}/a",
        host.publish(*(host.bulletin(h, seconds=312) for h in (1, 2, 3))),
    )
    host.serve("/long.wav", recording(0, seconds=3600, rate=32000))
    timed("One of 230 MB", "import", f"{scratch}/b", host.publish(item("Long", "", at(1), "/long.wav")))
    notes = f"<description><![CDATA[{'<p>Notes on <a href=/a>the show</a>.</p>' * 100}]]></description>"
    archive = (item(f"Episode {n}", str(n), at(0), f"/{n}.mp3", extra=notes) for n in range(2500))
    timed("A feed of 2,500 items, 10 MB", "import", f"{scratch}/c", host.publish(*archive), "--latest", "0")
    timed("Nothing new in it", "digest", f"{scratch}/c")


def fitting(host, scratch, name, with_speakers):
    labelled = json.loads((RECORDINGS / f"{name}.json").read_text(encoding="utf-8"))
    sentences, stories = labelled["sentences"], labelled["stories"]
    starts = [sentences[story["spans"][0][0]][0] for story in stories]
    break_at = starts[len(starts) // 2] - 0.05

    def sound(file, start, end):
        return Recording(RECORDINGS / file).read(start, end, rate=RATE, mono=True)

    def shifted(seconds):
        return seconds + BEFORE[1] + BETWEEN[1] * (seconds > break_at)

    own = sound(labelled["audio"], 0, break_at), sound(labelled["audio"], break_at, 3600)
    parts = sound(BEFORE[0], 0, BEFORE[1]), own[0], sound(BETWEEN[0], 0, BETWEEN[1]), own[1]
    soundfile.write(spliced := io.BytesIO(), np.concatenate(parts), RATE, format="WAV")
    segments = [
        {"startTime": a, "endTime": b, "speaker": who * with_speakers, "body": text} for a, b, who, text in sentences
    ]
    chapters = [
        {"startTime": int(start), "title": story["title"]} for start, story in zip(starts, stories, strict=True)
    ]
    host.serve("/t.json", json.dumps({"version": "1.0.0", "segments": segments}).encode())
    host.serve("/c.json", json.dumps({"chapters": chapters}).encode())
    links = "<podcast:transcript url='t.json'/><podcast:chapters url='c.json'/>"
    address = host.publish(item(name, "", at(1), host.serve("/a.wav", spliced.getvalue()), extra=links))
    project = Project.open_or_create(f"{scratch}/{name}-{with_speakers}")
    [episode] = import_feed(project, address).added
    published = [word for turn in project.found(episode).turns for word in timed_words(turn)]
    analyze_stored(project, episode, SpeechSettings())
    fitted = project.found(episode)
    words = [word for turn in fitted.turns for word in timed_words(turn)]
    ties, openings = tied_words([word.text for word in published], words), {each[0] for each in sentences}
    errors = [
        abs(words[ties[row]].start - shifted(word.start)) if row in ties else np.inf
        for row, word in enumerate(published)
        if word.start in openings
    ]
    placed = {chapter.title: chapter.start for chapter in chapters_of(fitted)}
    missed = [abs(placed.get(s["title"], np.inf) - shifted(start)) for start, s in zip(starts, stories, strict=True)]
    within = (
        f"{sum(each <= 1 for each in errors)} of {len(errors)} | {sum(each <= 1 for each in missed)} of {len(missed)}"
    )
    print(
        f"| {name}, {'with' if with_speakers else 'no'} speakers | {len(ties) / len(published):.0%} | {within} |",
        flush=True,
    )


with tempfile.TemporaryDirectory() as folder, Host() as server:
    os.environ |= {"NEWSDESK_HOME": f"{folder}/home", "NEWSDESK_CACHE": f"{folder}/cache"}
    if "--fitting" not in sys.argv:
        fetching(server, folder)
    print("\n| Bulletin | Words kept | Sentences that start within 1 s | Chapters |")
    for bulletin, speakers in (("voa-newscast", True), ("voa-newscast", False), ("ap-news-minute", True)):
        fitting(server, folder, bulletin, speakers)
