"""Writing a task that Label Studio imports, with a region for each turn."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.codebook import Codebook
from newsdesk.formats.codes import heading_of
from newsdesk.formats.fields import spelled, to_write, vocabularies
from newsdesk.formats.json.codebook_json import as_json
from newsdesk.formats.tiers.lanes import NO_SPEAKER

# Where Label Studio serves the files under its document root.
_LOCAL_FILES = "/data/local-files/?d="


def write(broadcast: Broadcast, path: Path, codebook: Codebook) -> bytes:
    turns, fields = to_write(broadcast.turns, codebook)
    closed = vocabularies(codebook)
    numbers = {heading_of(variable.name) for variable in codebook.variables if variable.is_number}
    controls = {
        field: "choices" if field in closed or field == "flag" else "number" if field in numbers else "textarea"
        for field in fields
        if field not in ("predicted", "estimated")
    }
    speakers = dict.fromkeys(turn.speaker or NO_SPEAKER for turn in turns)
    data = {
        "audio": _LOCAL_FILES + quote(broadcast.audio.name if broadcast.audio else f"{broadcast.id}.wav"),
        "speakers": [{"value": name} for name in speakers],
        "broadcast": broadcast.id,
        "date": broadcast.date,
        "outlet": broadcast.outlet,
        "language": broadcast.language,
        "codebook": codebook.variables and as_json(codebook),
    }
    given = [
        each
        for number, turn in enumerate(turns)
        for each in _results(number, turn.with_labels(dict.fromkeys(turn.predicted)), controls)
    ]
    task: dict[str, Any] = {
        "data": {key: value for key, value in data.items() if value},
        "annotations": [{"result": given}],
    }
    if any(turn.predicted for turn in turns):
        guessed = [each for number, turn in enumerate(turns) for each in _results(number, turn, controls)]
        task["predictions"] = [{"model_version": "newsdesk", "result": guessed}]
    return msgspec.json.format(msgspec.json.encode([task]), indent=1) + b"\n"


def _results(number: int, turn: Turn, controls: dict[str, str]) -> list[dict[str, Any]]:
    def result(control: str, kind: str, value: str) -> dict[str, Any]:
        content = {kind: float(value)} if kind == "number" else {"text" if kind == "textarea" else kind: [value]}
        region = {"start": float(turn.start), "end": float(turn.end), **content}
        return {"id": f"turn{number + 1}", "from_name": control, "to_name": "audio", "type": kind, "value": region}

    labels = spelled(turn)
    cells = [("speaker", "labels", turn.speaker or NO_SPEAKER), ("transcription", "textarea", turn.text)]
    cells += [(field, kind, labels[field]) for field, kind in controls.items()]
    return [result(*cell) for cell in cells if cell[2]]
