"""Audacity's label tracks: a start, an end and a label a line."""

import re
from pathlib import Path

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.codebook import Codebook
from newsdesk.formats.codes import is_label, turn_fields
from newsdesk.formats.labels import LABELS
from newsdesk.formats.source import SourceFile
from newsdesk.formats.speaker_tags import with_tags, written_tag
from newsdesk.formats.tables import delimited
from newsdesk.formats.tables.columns import holds_names
from newsdesk.formats.tables.rows import chosen_uses

_LABEL = re.compile(r" *(-?\d[\d.,:eE+-]*) *\t *(-?\d[\d.,:eE+-]*) *(?:\t(.*))?")
_HAS_TIME = re.compile(r"(?:[^\t]*\t *)?\d")
_LABEL_USES = ("speaker", "text", *LABELS)


def recognises(source: SourceFile) -> bool:
    lines = [line for line in source.head.split("\n")[:40] if line.strip() and not line.startswith("\\")]
    fits = sum(bool(_LABEL.fullmatch(line)) and line.rstrip().count("\t") < 3 for line in lines)
    return fits > 0 and 2 * fits >= len(lines) and not delimited.has_header(source)


def read(source: SourceFile) -> list[Broadcast]:
    # By line number.
    labels: dict[int, Turn] = {}
    for line, text in enumerate(source.lines, 1):
        if match := _LABEL.fullmatch(text):
            if source.is_last(line) and match[3] is None and labels:
                raise source.error("the last label stops in its times: the file is cut short", line)
            span = source.span(source.time(match[1], line), source.time(match[2], line), line)
            labels[line] = Turn(*span, text=_unquoted((match[3] or "").strip()))
        elif text.startswith("\\"):
            source.note("left out the frequency ranges of labels", line)
        elif text.strip() and (labels or _HAS_TIME.match(text)):
            raise source.error("a label needs a start, an end and a text, with tabs between them", line)
        elif text.strip():
            source.note("left out a heading", line)
    turns = list(labels.values())
    texts, tagged = [turn.text for turn in turns if turn.text], with_tags(turns)
    are_names = bool(texts) and not tagged and holds_names(texts)
    columns = [[f"{turn.start:g}" for turn in turns[:6]], [f"{turn.end:g}" for turn in turns[:6]], texts]
    guess = ["start", "end", "speaker" if are_names else "text"]
    *times, use = chosen_uses(["start", "end", "label"], columns, guess, are_names, source)
    if times != guess[:2] or not (use in (*_LABEL_USES, "ignore") or is_label(use)):
        raise source.error(f"only the label's use can be chosen, from {', '.join(_LABEL_USES)}")
    if use == "text":
        return [source.broadcast(_extended(tagged or turns, source))]
    turns = []
    for line, turn in labels.items():
        fields = turn_fields({use: source.label(use, turn.text, line)}) if is_label(use) else {use: turn.text}
        turns.append(replace(turn, text="", **({} if use == "ignore" else fields)))
    return [source.broadcast(_extended(turns, source))]


def write(broadcast: Broadcast, path: Path, codebook: Codebook) -> bytes:
    def label(turn: Turn) -> str:
        return " ".join(f"{written_tag(turn.speaker) if turn.speaker else ''}{turn.text}".split())

    return "".join(f"{turn.start:.6f}\t{turn.end:.6f}\t{label(turn)}\n" for turn in broadcast.turns).encode()


def _unquoted(label: str) -> str:
    """A spreadsheet puts quotes around a label that has some, and doubles those."""
    inner = label[1:-1]
    is_quoted = label[:1] == label[-1:] == '"' and '""' in inner and '"' not in inner.replace('""', "")
    return inner.replace('""', '"') if is_quoted else label


def _extended(turns: list[Turn], source: SourceFile) -> list[Turn]:
    """In a track of points, each marks the start of a turn that lasts until the next."""
    if len(turns) < 2 or any(turn.duration for turn in turns):
        return turns
    source.note("made each point label last until the next")
    turns = sorted(turns, key=lambda turn: turn.start)
    return [replace(turn, end=after.start) for turn, after in zip(turns, [*turns[1:], turns[-1]], strict=True)]
