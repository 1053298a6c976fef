"""Writing a TextGrid: a tier for each field, since one for each speaker would not fit Praat's window."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.codebook import Codebook
from newsdesk.formats.fields import spelled, to_write
from newsdesk.formats.tiers.lanes import NO_SPEAKER, fitted_words, lanes


def write(broadcast: Broadcast, path: Path, codebook: Codebook) -> bytes:
    turns, fields = to_write(broadcast.turns, codebook)
    tiers: dict[str, list[tuple[float, float, str]]] = {}
    for ending, lane in (lanes(turns) or {"": []}).items():
        rows = [spelled(turn) | {"speaker": turn.speaker or NO_SPEAKER, "text": turn.text} for turn in lane]
        for field in ("speaker", "text", *fields):
            tiers[field + ending] = [(t.start, t.end, row[field]) for t, row in zip(lane, rows, strict=True)]
        if words := [(word.start, word.end, word.text) for turn in lane for word in fitted_words(turn)]:
            tiers["words" + ending] = words
    end = max((entries[-1][1] for entries in tiers.values() if entries), default=1.0)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {_number(end)}"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, (name, entries) in enumerate(tiers.items(), 1):
        intervals = list(_gapless(entries, end))
        lines += [f"    item [{number}]:", '        class = "IntervalTier"', f"        name = {_quoted(name)}"]
        lines += ["        xmin = 0", f"        xmax = {_number(end)}", f"        intervals: size = {len(intervals)}"]
        lines += (
            f"        intervals [{index}]:\n            xmin = {_number(start)}\n            xmax = {_number(stop)}\n"
            f"            text = {_quoted(text)}"
            for index, (start, stop, text) in enumerate(intervals, 1)
        )
    return "\n".join([*lines, ""]).encode()


def _gapless(entries: Iterable[tuple[float, float, str]], end: float) -> Iterator[tuple[float, float, str]]:
    time = 0.0
    for start, stop, text in entries:
        if text:
            if start > time:
                yield time, start, ""
            yield start, stop, text
            time = stop
    if time < end:
        yield time, end, ""


def _number(seconds: float) -> str:
    # Some readers do not know exponents.
    return repr(float(seconds)) if seconds >= 1e-4 else f"{seconds:.20f}".rstrip("0").rstrip(".")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""').replace("\0", "") + '"'
