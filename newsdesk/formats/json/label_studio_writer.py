"""Writing a task that Label Studio imports, with a region for each turn."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.formats.labels import LABELS, spelled, to_write
from newsdesk.formats.tiers.lanes import NO_SPEAKER

# Where Label Studio serves the files under its document root.
_LOCAL_FILES = "/data/local-files/?d="


def write(broadcast: Broadcast, path: Path) -> bytes:
    turns, fields = to_write(broadcast.turns)
    fields = [field for field in fields if field in LABELS or field == "story_id"]
    speakers = dict.fromkeys(turn.speaker or NO_SPEAKER for turn in turns)
    data = {
        "audio": _LOCAL_FILES + quote(broadcast.audio.name if broadcast.audio else f"{broadcast.id}.wav"),
        "speakers": [{"value": name} for name in speakers],
        "broadcast": broadcast.id,
        "date": broadcast.date,
        "language": broadcast.language,
    }
    given = [
        each
        for n, turn in enumerate(turns)
        for each in _results(n, turn, [f for f in fields if f not in turn.predicted])
    ]
    task: dict[str, Any] = {
        "data": {key: value for key, value in data.items() if value},
        "annotations": [{"result": given}],
    }
    if any(turn.predicted for turn in turns):
        guessed = [each for number, turn in enumerate(turns) for each in _results(number, turn, fields)]
        task["predictions"] = [{"model_version": "newsdesk", "result": guessed}]
    return msgspec.json.format(msgspec.json.encode([task]), indent=1) + b"\n"


def _results(number: int, turn: Turn, fields: list[str]) -> list[dict[str, Any]]:
    def result(control: str, kind: str, value: str) -> dict[str, Any]:
        region = {"start": float(turn.start), "end": float(turn.end), "text" if kind == "textarea" else kind: [value]}
        return {"id": f"turn{number + 1}", "from_name": control, "to_name": "audio", "type": kind, "value": region}

    labels = spelled(turn)
    cells = [("speaker", "labels", turn.speaker or NO_SPEAKER), ("transcription", "textarea", turn.text)]
    cells += [(f, "choices" if f in LABELS and LABELS[f].values else "textarea", labels[f]) for f in fields]
    return [result(*cell) for cell in cells if cell[2]]
