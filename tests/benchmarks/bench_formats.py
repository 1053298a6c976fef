"""CPU seconds to read and import a synthetic ten-hour transcript in each format, beside other libraries' readers.

Peers that are not installed are left out: pip install pympi-ling praatio webvtt-py pysubs2
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from importlib.util import find_spec
from itertools import pairwise, starmap
from pathlib import Path
from xml.sax.saxutils import escape

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Role, Turn, Word
from newsdesk.formats.registry import read_broadcasts, write_broadcast
from newsdesk.formats.times import timestamp
from newsdesk.transcripts.words import text_of

VOCABULARY = "the river rose overnight and ministers said that help would reach every town by morning café".split()  # noqa: SIM905
PEERS = {
    ".eaf": [("pympi", lambda module, path: module.Eaf(path))],
    ".TextGrid": [
        ("praatio.textgrid", lambda module, path: module.openTextgrid(path, False)),
        ("pympi", lambda module, path: module.TextGrid(path)),
    ],
    ".vtt": [("webvtt", lambda module, path: module.read(path)), ("pysubs2", lambda module, path: module.load(path))],
    ".srt": [("pysubs2", lambda module, path: module.load(path))],
}


def ten_hours():
    """About 2,400 turns and 100,000 timed words."""
    chance, turns, start = random.Random(0), [], 0.0
    while start < 36_000:
        edges = [round(start + 0.35 * n, 2) for n in range(chance.randint(5, 80))]
        words = tuple(Word(a, round(a + 0.3, 2), chance.choice(VOCABULARY)) for a in edges)
        labels = chance.choice(list(Role)), f"Story {int(start) // 120}", chance.random() < 0.1
        text = " ".join(word.text for word in words)
        turns.append(Turn(start, words[-1].end, f"Speaker{len(turns) % 40}", text, *labels, words=words))
        start = round(words[-1].end + 0.3, 2)
    return Broadcast("long", tuple(turns), "en")


def service_files(turns):
    spoken = [(word, turn.speaker) for turn in turns for word in turn.words]
    items = [
        {"type": "pronunciation", "alternatives": [{"confidence": "0.9", "content": w.text}], "speaker_label": name}
        | {"start_time": str(w.start), "end_time": str(w.end)}
        for w, name in spoken
    ]
    words = [{"word": w.text, "start": w.start, "end": w.end, "speaker": int(name[7:])} for w, name in spoken]
    spaced = [
        {"text": text, "start": w.start, "end": w.end, "type": kind, "speaker_id": name}
        for w, name in spoken
        for text, kind in ((w.text, "word"), (" ", "spacing"))
    ]
    events = [
        {"tStartMs": round(line[0].start * 1000), "dDurationMs": 5000}
        | {"segs": [{"utf8": f" {w.text}", "tOffsetMs": round((w.start - line[0].start) * 1000)} for w in line]}
        for line in caption_lines(turns)
    ]
    contents = {
        "words-aws.json": {"results": {"transcripts": [], "items": items}},
        "words-deepgram.json": {"results": {"channels": [{"alternatives": [{"words": words}]}]}},
        "words-elevenlabs.json": {"words": spaced},
        "words.json3": {"events": events},
    }
    return {name: json.dumps(content) for name, content in contents.items()}


def caption_lines(turns):
    return [turn.words[at : at + 10] for turn in turns for at in range(0, len(turn.words), 10)]


def caption_files(turns):
    def cue(word, text):
        return f"{timestamp(word.start)} --> {timestamp(word.end)}\n{text}\n\n"

    def sent(line):
        data = text_of(line).encode("ascii", "ignore")
        return f"{timestamp(line[0].start)[:8]};02\t9425 94ad 94e0 {(data + b' ' * (len(data) % 2)).hex(' ', 2)}\n\n"

    lines = caption_lines(turns)
    paragraphs = (f'<p begin="{each[0].start}s" end="{each[-1].end}s">{text_of(each)}</p>\n' for each in lines)
    marked = ((w, " ".join(f"<u>{v.text}</u>" if v is w else v.text for v in line)) for line in lines for w in line)
    grown = (
        (word, f"{text_of(above)}\n{text_of(line[:count])}")
        for above, line in pairwise(lines)
        for count, word in enumerate(line, 1)
    )
    return {
        "turns.ttml": f'<tt xmlns="http://www.w3.org/ns/ttml"><body><div>{"".join(paragraphs)}</div></body></tt>',
        "turns.scc": "Scenarist_SCC V1.0\n\n" + "".join(map(sent, lines)),
        "words.srt": "".join(cue(word, word.text) for line in lines for word in line),
        "words-highlighted.srt": "".join(starmap(cue, marked)),
        "words-growing.srt": "".join(starmap(cue, grown)),
    }


def make_files(folder):
    whole = ten_hours()
    turns = whole.turns
    for suffix in ("json", "eaf", "TextGrid"):
        write_broadcast(whole, folder / f"words.{suffix}")
    for suffix in ("eaf", "TextGrid", "vtt", "srt", "rttm", "csv", "txt", "xlsx"):
        write_broadcast(whole.with_turns(replace(turn, words=()) for turn in turns), folder / f"turns.{suffix}")
    segments = [
        {"start": t.start, "end": t.end, "text": t.text, "speaker": t.speaker}
        | {
            "words": [
                {"word": w.text, "start": w.start, "end": w.end, "score": 0.9, "speaker": t.speaker} for w in t.words
            ]
        }
        for t in turns
    ]
    bodies = [
        {"speaker": t.speaker, "startTime": w.start, "endTime": w.end, "body": w.text} for t in turns for w in t.words
    ]
    spoken = (
        f'<Turn speaker="{t.speaker}" startTime="{t.start}" endTime="{t.end}">{escape(t.text)}</Turn>\n' for t in turns
    )
    texts = {
        "words-whisperx.json": json.dumps({"segments": segments}, indent=1),
        "words-podcast.json": json.dumps({"segments": bodies}, indent=1),
        "words.ctm": "".join(f"long 1 {w.start} 0.3 {w.text}\n" for t in turns for w in t.words),
        "turns.stm": "".join(f"long 1 {t.speaker} {t.start} {t.end} {t.text}\n" for t in turns),
        "turns.trs": f"<Trans><Episode><Section>{''.join(spoken)}</Section></Episode></Trans>",
        "turns-untimed.txt": "".join(f"{t.speaker}: {t.text}\n" for t in turns),
    }
    texts |= service_files(turns) | caption_files(turns)
    write_broadcast(whole, folder / "turns-label-studio.json", "label-studio")
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    codes = ({"section": f"s{int(t.start) // 120 % 9}", "source type": t.speaker[-1:] + "x", "age": 40} for t in turns)
    coded = whole.with_turns(replace(turn, words=(), codes=each) for turn, each in zip(turns, codes, strict=True))
    for suffix in ("eaf", "csv"):
        write_broadcast(coded, folder / f"turns-coded.{suffix}")
    return sorted(folder.iterdir())


def cpu_seconds():
    """Of this process and, except on Windows, the commands that it has run."""
    return time.process_time() + os.times().children_user + os.times().children_system


def best_of_three(work, *arguments):
    times = []
    for _ in range(3):
        began = cpu_seconds()
        work(*arguments)
        times.append(cpu_seconds() - began)
    return min(times)


def import_command(path):
    with tempfile.TemporaryDirectory() as project:
        command = "import sys; from newsdesk.cli.main import main; sys.exit(main())"
        subprocess.run([sys.executable, "-c", command, "import", project, str(path)], check=True, capture_output=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        print(f"{'file':26}{'MB':>6}{'read, s':>9}{'import, s':>11}  peers' parsing alone, s")
        for path in make_files(Path(folder)):
            peers = [
                f"{name} {best_of_three(read, import_module(name), str(path)):.3f}"
                for name, read in PEERS.get(path.suffix, ())
                if find_spec(name.partition(".")[0])
            ]
            read, whole = best_of_three(read_broadcasts, path), best_of_three(import_command, path)
            print(f"{path.name:26}{path.stat().st_size / 1e6:6.1f}{read:9.3f}{whole:11.2f}  {', '.join(peers)}")


if __name__ == "__main__":
    main()
