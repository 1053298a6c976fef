"""NIST RTTM: SPEAKER records are turns, and LEXEME records their words."""

import re
from collections import defaultdict
from pathlib import Path

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.codebook import Codebook
from newsdesk.formats import limits
from newsdesk.formats.nist import RECORDING_KEY
from newsdesk.formats.nist.records import ABSENT, as_broadcasts, mostly_fit, record_span, records
from newsdesk.formats.source import SourceFile
from newsdesk.transcripts.cues import Cue, group_cues
from newsdesk.transcripts.join import join_words, transcript_of

_TYPES = {
    *("SPEAKER", "LEXEME", "SPKR-INFO", "SEGMENT", "NOSCORE", "NO_RT_METADATA", "NON-LEX", "NON-SPEECH"),
    *("FILLER", "EDIT", "IP", "SU", "CB", "A/P", "NOISE", "LANGUAGE"),
}


def recognises(source: SourceFile) -> bool:
    return mostly_fit(source, _fits)


def read(source: SourceFile) -> list[Broadcast]:
    turns: dict[str, dict[str, list[Turn]]] = defaultdict(lambda: defaultdict(list))
    words: dict[str, dict[str, list[Cue]]] = defaultdict(lambda: defaultdict(list))
    if source.text.count("\nSPEAKER") > limits.MAX_TURNS:
        raise source.error(limits.TOO_MANY_TURNS)
    skipped, reached = set(), 0.0
    for line, fields in records(source, _fits):
        kind = fields[0].upper()
        if kind not in _TYPES and not (len(fields) > 8 and re.fullmatch(r"[A-Z_/-]+", fields[0])):
            raise source.error(f"{fields[0][:40]!r} is not a type of RTTM record", line)
        if len(fields) < 8:
            raise source.error(f"an RTTM record needs at least 8 fields, and this has {len(fields)}", line)
        if kind not in ("SPEAKER", "LEXEME"):
            skipped.add(kind)
            continue
        recording, start, duration, word, speaker = _parts(fields)
        if kind == "SPEAKER":
            span = record_span(source, start, duration, line)
            turns[recording][speaker].append(Turn(*span, speaker))
            reached = span[0]
        elif word != ABSENT:
            span = record_span(source, start, duration, line, reached)
            words[recording][speaker].append(Cue(*span, word, speaker))
            reached = span[1]
    if skipped := skipped - {"SPKR-INFO"}:
        source.note(f"left out records that are neither turns nor words: {', '.join(sorted(skipped))}")
    return as_broadcasts(source, {name: _joined(turns[name], words[name]) for name in list(turns | words)})


def write(broadcast: Broadcast, path: Path, codebook: Codebook) -> bytes:
    recording = _field(str(broadcast.extras.get(RECORDING_KEY, broadcast.id)))
    return "".join(
        f"SPEAKER {recording} 1 {turn.start:.3f} {round(turn.end, 3) - round(turn.start, 3):.3f} "
        f"<NA> <NA> {_field(turn.speaker)} <NA> <NA>\n"
        for turn in broadcast.turns
    ).encode()


def _fits(fields: list[str]) -> bool:
    kind = fields[0]
    return kind.upper() in _TYPES and (ABSENT in map(str.upper, fields) or (len(fields) > 7 and kind.isupper()))


def _parts(fields: list[str]) -> tuple[str, str, str, str, str]:
    """Recording, start, duration, word and speaker. Some programs put spaces in both names, against the rules."""
    if len(fields) > 10 and fields[0].upper() == "SPEAKER" and ABSENT in fields[5:-2]:
        extra = fields.index(ABSENT, 5) - 5
        fields = [fields[0], " ".join(fields[1 : 2 + extra]), *fields[2 + extra :]]
    name = fields[7:-2] if len(fields) > 10 and fields[-1] == ABSENT else fields[7:8]
    speaker = " ".join(name)
    return fields[1], fields[3], fields[4], fields[5], "" if speaker.upper() == ABSENT else speaker


def _joined(turns: dict[str, list[Turn]], words: dict[str, list[Cue]]) -> list[Turn]:
    result: list[Turn] = []
    for speaker, own in turns.items():
        joined = join_words(own, transcript_of(words.pop(speaker))) if speaker in words else own
        result += [replace(turn, speaker=speaker, id="") for turn in joined]
    unnamed = words.pop("", [])
    result += group_cues(cue for cues in words.values() for cue in cues)
    return list(join_words(result, transcript_of(unnamed))) if unnamed else result


def _field(name: str) -> str:
    return "_".join(name.split()) or ABSENT
