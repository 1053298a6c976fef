"""Every format, and reading and writing through the right one."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from pkgutil import resolve_name
from unicodedata import normalize

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn, with_ids
from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Notify, silent
from newsdesk.formats import limits
from newsdesk.formats.clock import programme_offset, shifted
from newsdesk.formats.codes import as_in, numbers_among, with_predicted_named
from newsdesk.formats.encoding import EncodingError, accented_words
from newsdesk.formats.labels import LABELS
from newsdesk.formats.source import (
    BINARY_PRAAT,
    GUESS,
    ZIP,
    FileLayout,
    PairedRecording,
    ReadOptions,
    SourceFile,
    UnknownFormatError,
)
from newsdesk.formats.timecode import FrameRate
from newsdesk.storage.files import write_atomically

PREVIEWED_TURNS = 50
_PREVIEWED_WORDS = 20
# Captions may have this suffix, but so may anything else.
_ANY_XML = ".xml"
# The fields of a turn that a format may not hold, as a warning names them.
_LOSSES = {"text": "text", "words": "word times", "estimated": "that times are estimated", "speaker": "spaces in names"}
_LOSSES |= {field: f"{variable.noun}s" for field, variable in LABELS.items()} | {"codes": "codes", "note": "notes"}
_LOST_AS_TEXT = (*LABELS, "codes", "note", "estimated", "words")
_LOST_IN_RTTM = ("text", *LABELS, "codes", "note", "estimated", "speaker")


class Format(Struct, frozen=True):
    name: str
    title: str
    # The first is the one written.
    suffixes: tuple[str, ...]
    # The module with its `recognises(source)` and `read(source)`. Imported on first use, which keeps commands quick.
    module: str
    # Of several files beside a recording, the richest gives the turns.
    richness: int
    # As "module:function", which gives the content of a file from a broadcast, its path and the codebook.
    writer: str = ""
    loses: tuple[str, ...] = ()
    # False where the file has cues or words, and the reader infers the turns.
    holds_turns: bool = True

    def recognises(self, source: SourceFile) -> bool:
        return bool(resolve_name(f"{__package__}.{self.module}:recognises")(source))

    def read(self, source: SourceFile) -> list[Broadcast]:
        return list(resolve_name(f"{__package__}.{self.module}:read")(source))

    def has_suffix(self, suffix: str) -> bool:
        return suffix.lower() in map(str.lower, self.suffixes)


# In the order in which they are tried, so the strictest come first.
FORMATS = {
    entry.name: entry
    for entry in (
        Format("xlsx", "XLSX", (".xlsx",), "tables.xlsx", 7, "tables.xlsx_writer:write", ("words",)),
        Format("textgrid", "Praat TextGrid", (".TextGrid",), "tiers.textgrid", 8, "tiers.textgrid_writer:write"),
        Format("json", "newsdesk JSON", (".json",), "json.newsdesk_json", 11, "json.newsdesk_json:write"),
        Format(
            "label-studio",
            "Label Studio JSON",
            (".json",),
            "json.label_studio",
            7,
            "json.label_studio_writer:write",
            ("estimated", "words"),
        ),
        Format("aws", "Amazon Transcribe JSON", (".json",), "json.aws", 5, holds_turns=False),
        Format("deepgram", "Deepgram JSON", (".json",), "json.deepgram", 5, holds_turns=False),
        Format("elevenlabs", "ElevenLabs JSON", (".json",), "json.elevenlabs", 5, holds_turns=False),
        Format("youtube", "YouTube JSON", (".json3", ".json"), "json.youtube", 4, holds_turns=False),
        Format("podcast", "podcast transcript JSON", (".json",), "json.podcast", 5, holds_turns=False),
        Format("whisper", "Whisper JSON", (".json",), "json.whisper", 5, holds_turns=False),
        Format("eaf", "ELAN EAF", (".eaf",), "tiers.eaf", 9, "tiers.eaf_writer:write"),
        Format("trs", "Transcriber TRS", (".trs",), "tiers.trs", 10),
        Format("ttml", "TTML", (".ttml", ".dfxp", ".itt", ".xml"), "captions.ttml", 4, holds_turns=False),
        Format("scc", "SCC", (".scc",), "captions.scc", 3, holds_turns=False),
        Format("ccextractor", "a CCExtractor transcript", (".ttxt",), "captions.ccextractor", 3, holds_turns=False),
        Format("vtt", "WebVTT", (".vtt",), "captions.vtt", 4, "captions.vtt:write", _LOST_AS_TEXT, holds_turns=False),
        Format("srt", "SRT", (".srt",), "captions.srt", 3, "captions.srt:write", _LOST_AS_TEXT, holds_turns=False),
        Format("rttm", "RTTM", (".rttm",), "nist.rttm", 6, "nist.rttm:write", _LOST_IN_RTTM),
        Format("audacity", "Audacity labels", (".txt",), "tables.audacity", 2, "tables.audacity:write", _LOST_AS_TEXT),
        Format("csv", "CSV", (".csv",), "tables.delimited", 7, "tables.delimited:write", ("words",)),
        Format("tsv", "TSV", (".tsv",), "tables.delimited", 7, "tables.delimited:write_tsv", ("words",)),
        Format("ctm", "CTM", (".ctm",), "nist.ctm", 4, holds_turns=False),
        Format("stm", "STM", (".stm",), "nist.stm", 6, holds_turns=False),
        Format("transcript", "a plain transcript", (".txt",), "plain.transcript", 1),
        # With no richness it is read only when named: beside a recording, it may well be notes.
        Format("prose", "plain text", (".txt",), "plain.prose", 0, holds_turns=False),
    )
}
WRITABLE = {name: entry for name, entry in FORMATS.items() if entry.writer}
SUFFIXES = frozenset(suffix.lower() for entry in FORMATS.values() for suffix in entry.suffixes)


class FileContents(Struct, frozen=True):
    """Everything that reading one file found."""

    path: Path
    # A key of `FORMATS`.
    format: str
    broadcasts: list[Broadcast]
    # Repairs, guesses and omissions, a line each.
    notes: list[str]
    layout: FileLayout | None = None
    # The code page that it was read in, if that is a guess.
    guessed_encoding: str = ""
    # The people whose work it holds, if several marked one recording. `ReadOptions.completed_by` takes each one's.
    annotators: list[str] = []
    # The variables of its codes, as far as it describes them.
    codebook: Codebook = Codebook()

    @property
    def is_doubtful(self) -> bool:
        """Whether a person should check how it was read."""
        return bool(self.guessed_encoding or (self.layout and self.layout.is_doubtful))


class Preview(Struct, frozen=True):
    layout: FileLayout | None
    first_turns: tuple[Turn, ...] = ()
    turns: int = 0
    speakers: int = 0
    # Why the file cannot be read in this way.
    error: str = ""
    # The seconds that were added to its times.
    offset: float = 0
    guessed_encoding: str = ""
    # Words by which to judge the encoding.
    accented: tuple[str, ...] = ()
    encoding_in_doubt: bool = False
    # Of its timecode, if it has any.
    frame_rate: FrameRate | None = None

    @property
    def is_doubtful(self) -> bool:
        return self.encoding_in_doubt or bool(self.layout and self.layout.is_doubtful)


def read_file(path: Path, options: ReadOptions = GUESS, recording: PairedRecording | None = None) -> FileContents:
    return _read(SourceFile(path, options, recording))


def preview(path: Path, options: ReadOptions = GUESS, recording: PairedRecording | None = None) -> Preview:
    """How the file would be read with these options."""
    source, turns, fault = SourceFile(path, options, recording), [], None
    try:
        turns = [turn for broadcast in _read(source).broadcasts for turn in broadcast.turns]
    except FileError as error:
        fault = error
    return Preview(
        source.layout,
        tuple(replace(turn, text=turn.text[:300], words=()) for turn in turns[:PREVIEWED_TURNS]),
        len(turns),
        len({turn.speaker for turn in turns} - {""}),
        error=fault.cause + (f" (line {fault.line})" if fault.line else "") if fault else "",
        offset=source.offset,
        guessed_encoding=source.guessed_encoding,
        accented=tuple(accented_words(" ".join(f"{turn.speaker} {turn.text}" for turn in turns), _PREVIEWED_WORDS)),
        encoding_in_doubt=bool(source.guessed_encoding) or isinstance(fault, EncodingError),
        frame_rate=source.frame_rate,
    )


def read_broadcasts(path: str | Path, options: ReadOptions = GUESS, *, notify: Notify = silent) -> list[Broadcast]:
    """The broadcasts in a file of turns, whose content tells its format. Turns are sorted by start and have ids."""
    contents = read_file(Path(path), options)
    for note in contents.notes:
        notify(note)
    return contents.broadcasts


def output_format(path: Path, name: str | None = None) -> Format:
    """The writable format with that name or suffix, or else the one that `path`'s suffix names."""
    wanted = (name or path.suffix).lower().lstrip(".")
    for entry in WRITABLE.values():
        if wanted == entry.name or entry.has_suffix(f".{wanted}"):
            return entry
    if name:
        raise NewsdeskError(f"newsdesk cannot write {name!r}; choose from {', '.join(WRITABLE)}")
    suffixes = ", ".join(entry.suffixes[0] for entry in WRITABLE.values())
    raise FileError(path, f"the name must end in a format that newsdesk writes: {suffixes}")


def write_broadcast(
    broadcast: Broadcast,
    path: str | Path,
    format: str | None = None,
    *,
    codebook: Codebook | None = None,
    notify: Notify = silent,
) -> None:
    """Write the file atomically, and tell `notify` what its format cannot hold.

    Each variable of `codebook` gets its column or tier, whether or not a turn has a code for it.
    """
    path = Path(path)
    entry = output_format(path, format)
    codebook = codebook or Codebook()
    if any(turn.codes for turn in broadcast.turns):
        codebook = codebook.admitting([replace(turn, predicted=()) for turn in broadcast.turns])
        broadcast = broadcast.with_turns(as_in(codebook, turn) for turn in broadcast.turns)
    with _collector_paused():
        write_atomically(path, resolve_name(f"{__package__}.{entry.writer}")(broadcast, path, codebook))
    if lost := [field for field in entry.loses if any(_would_lose(turn, field) for turn in broadcast.turns)]:
        notify(f"{path.name}: {entry.title} cannot hold {named_losses(lost)}")


def named_losses(fields: Iterable[str]) -> str:
    return ", ".join(_LOSSES[field] for field in fields)


def _read(source: SourceFile) -> FileContents:
    entry = _input_format(source)
    with _collector_paused():
        broadcasts = entry.read(source)
        # newsdesk's own times are on the recording's clock already.
        if source.options.offset is None and entry.name != "json":
            source.offset = programme_offset(broadcasts, source)
        broadcasts = [_finished(shifted(each, source) if source.offset else each, source) for each in broadcasts]
        # Only JSON can tell a number from its spelling.
        broadcasts = broadcasts if entry.name == "json" else _with_numbers(broadcasts, source)
    if entry.name != "json" and not any(broadcast.turns for broadcast in broadcasts):
        raise source.error(f"there are no turns in it, read as {entry.title}")
    found = source.notes(), source.layout, source.guessed_encoding, source.annotators, _described(broadcasts, source)
    return FileContents(source.path, entry.name, broadcasts, *found)


def _with_numbers(broadcasts: list[Broadcast], source: SourceFile) -> list[Broadcast]:
    source.check_numbers()
    known = Codebook((*source.codebook.variables, *source.vocabularies.values()))
    if not (numbers := numbers_among([turn for each in broadcasts for turn in each.turns], known)):
        return broadcasts

    def numbered(turn: Turn) -> Turn:
        return replace(turn, codes={name: numbers.get(name, {}).get(code, code) for name, code in turn.codes.items()})

    return [each.with_turns(map(numbered, each.turns)) for each in broadcasts]


def _described(broadcasts: list[Broadcast], source: SourceFile) -> Codebook:
    """A vocabulary has no unit, so its codes must show that."""
    guessed = Codebook().admitting(broadcasts[0].turns) if source.vocabularies else Codebook()
    listed = (
        replace(variable, unit=(guessed.find(name) or variable).unit)
        for name, variable in source.vocabularies.items()
        if not source.declared.find(name)
    )
    return Codebook((*source.declared.variables, *listed))


def _input_format(source: SourceFile) -> Format:
    """The format that the content shows. The suffix only settles ties, and says what a damaged file was meant to be."""
    if not source.content.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
        raise source.error("the file is empty")
    if name := source.options.format:
        if name.lower() not in FORMATS:
            raise NewsdeskError(f"newsdesk cannot read {name!r}; choose from {', '.join(FORMATS)}")
        return FORMATS[name.lower()]
    named = [entry for entry in FORMATS.values() if entry.has_suffix(source.path.suffix)]
    own = named if len(named) == 1 and source.path.suffix.lower() != _ANY_XML else []
    # The other formats cannot look at a binary file.
    first = [] if source.path.suffix.lower() == ".txt" or source.content.startswith((ZIP, BINARY_PRAAT)) else named
    for entry in (*first, *FORMATS.values()):
        if entry.recognises(source):
            if own and entry not in own:
                source.note(f"read as {entry.title}, despite its name")
            return entry
    first_line = next((number for number, line in enumerate(source.lines, 1) if line.strip()), 1)
    if source.path.suffix.lower() == ".json" and not source.is_json:
        opening = source.lines[first_line - 1].strip()[:40]
        raise UnknownFormatError(
            source.path, f"not JSON, which would start with {{ or [ and not {opening!r}", first_line
        )
    cause = f"named as {own[0].title}, but in no format" if own else "not in a format"
    raise (FileError if own else UnknownFormatError)(source.path, f"{cause} that newsdesk reads", first_line)


def _would_lose(turn: Turn, field: str) -> bool:
    value = getattr(turn, field)
    if field == "note":
        return value is not None
    return " " in value if field == "speaker" else bool(value) or (value is False and field in LABELS)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A long file makes a million small objects and no cycles, and looking for cycles would double its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _finished(broadcast: Broadcast, source: SourceFile) -> Broadcast:
    if len(broadcast.turns) > limits.MAX_TURNS:
        raise source.error(limits.TOO_MANY_TURNS)
    turns = list(broadcast.turns)
    if not source.options.keep_order:
        turns.sort(key=attrgetter("start"))
    for field in ("speaker", *(field for field, variable in LABELS.items() if not variable.values)):
        turns = _spelled_alike(turns, field)
    codebook = source.codebook
    turns = [with_predicted_named(turn, codebook) if turn.predicted else turn for turn in turns]
    return replace(broadcast, turns=with_ids(turns))


def _spelled_alike(turns: list[Turn], field: str) -> list[Turn]:
    """An accent may be stored as part of its letter or after it. One name stored in both ways is still one name."""
    names = set(map(attrgetter(field), turns))
    composed = {name: twin for name in names if name and (twin := normalize("NFC", name)) != name and twin in names}
    if not composed:
        return turns
    return [replace(turn, **{field: composed.get(name := getattr(turn, field), name)}) for turn in turns]
