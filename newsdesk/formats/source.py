"""One file being read: its text, the user's choices, and what reading it had to guess or repair."""

import re
import shlex
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.variables import Variable
from newsdesk.formats import limits
from newsdesk.formats.codes import CODE, NEW_VARIABLE, check_decimal_marks, parse_code, use_named
from newsdesk.formats.encoding import accented_words, decode
from newsdesk.formats.json.parsing import parse_json, refuse_deep_nesting, without_nan
from newsdesk.formats.labels import PARSERS
from newsdesk.formats.timecode import TIMECODE, FrameRate, frame_rate_of
from newsdesk.formats.times import parse_date, parse_time, usual_time
from newsdesk.storage.files import naming_errors
from newsdesk.transcripts.estimate import speaking_time

# An end that is further than this before its start is no rounding or alignment slip.
LARGEST_SLIP = 5.0
# How the binary files that are recognised start.
ZIP, BINARY_PRAAT = b"PK\3\4", b"ooBinaryFile"


class UnknownFormatError(FileError):
    """A file that is in none of the formats, as opposed to a damaged one."""


class ReadOptions(Struct, frozen=True):
    """Choices that replace a reader's guesses."""

    # A format's name. By default the content decides.
    format: str | None = None
    # As Python names it, such as "cp1250". By default the content decides.
    encoding: str | None = None
    # What each named tier of an EAF or TextGrid file holds: one of `tiers.uses.USES`.
    tiers: dict[str, str] = {}
    # What each column of a table holds, by header or by number from 1: one of `tables.columns.USES`.
    columns: dict[str, str] = {}
    # Leaves the turns in the file's order, where they would be sorted by start.
    keep_order: bool = False
    # Seconds to add to every time. By default only a programme clock, such as one from 10:00:00, is moved.
    offset: float | None = None
    # Of timecode. By default the video decides, or else the frame numbers.
    frame_rate: float | None = None
    # Whose annotations to take from Label Studio, by id or address. By default each task's ground truth, or its latest.
    completed_by: str | None = None
    # The recording's sound track to take: a number from 1, numbers joined by + to mix them, or a language code.
    track: str | None = None
    # The variables that are known. A column or tier with the name of one holds its codes.
    codebook: Codebook = Codebook()
    # Makes a variable of each unknown column, tier or vocabulary that could be one.
    make_variables: bool = False


GUESS = ReadOptions()


class RecordingClock(Struct, frozen=True):
    seconds: float
    # These two are a video's.
    frame_rate: float | None = None
    timecode: str = ""


class PairedRecording(Struct, frozen=True):
    """The recording that a file of turns is read for."""

    path: Path
    # Opens it, which few files need. Gives None if it cannot be read.
    clock: Callable[[], RecordingClock | None]


class LayoutPart(Struct, frozen=True):
    """A tier or column, and what it was read as."""

    name: str
    use: str
    sample: str
    # Of one that is left out but could be a variable: the use to propose.
    offer: str = ""


class FileLayout(Struct, frozen=True):
    """How a file's tiers or columns were read."""

    # "tier" or "column"
    noun: str
    parts: tuple[LayoutPart, ...]
    # Each possible use, with its description.
    uses: dict[str, str]
    # Whether a person should check the guess.
    ambiguous: bool

    @property
    def offers(self) -> list[str]:
        return [part.name for part in self.parts if part.offer]

    @property
    def is_doubtful(self) -> bool:
        return self.ambiguous or bool(self.offers)


class SourceFile:
    def __init__(self, path: Path, options: ReadOptions = GUESS, recording: PairedRecording | None = None) -> None:
        self.path, self.options, self.recording = path, options, recording
        # What reading finds out.
        self.layout: FileLayout | None = None
        self.guessed_encoding = ""
        self.offset = options.offset or 0.0
        self.frame_rate: FrameRate | None = None
        # Whether it has times with hours and minutes, and whether those are read off the wall.
        self.spells_clock = self.tells_time_of_day = False
        # The people whose work it holds, if several of them marked one recording.
        self.annotators: list[str] = []
        # The variables that it describes as newsdesk does, and those of which it only lists the values.
        self.declared = Codebook()
        self.vocabularies: dict[str, Variable] = {}
        self._codes: dict[tuple[str, str], Any] = {}
        self._notes: dict[str, list[int | None]] = {}
        refuse_undecodable(path)
        with naming_errors(path):
            if path.stat().st_size > limits.MAX_BYTES:
                raise self.error(limits.TOO_LARGE)
            with path.open("rb") as file:
                self.content = file.read(limits.MAX_BYTES)

    @cached_property
    def text(self) -> str:
        """Decoded, with every line ending in a line feed."""
        named = self.options.encoding
        decoded = decode(self.content, self.path, named)
        # A few zeros are padding; many show a binary file.
        if decoded is None or decoded.text.count("\0") > 1 + len(self.content) // 20:
            cause = f"not text in the encoding {named}" if named else "neither text nor named like a recording"
            raise UnknownFormatError(self.path, cause)
        if decoded.is_guess:
            self.guessed_encoding, words = decoded.encoding, ", ".join(accented_words(decoded.text))
            self.note(f"read as {decoded.encoding} text ({words}); if letters look wrong, give --encoding")
        for line in decoded.broken_lines:
            self.note(f"\ufffd stands for a character that is not valid {named}", line)
        text = decoded.text.replace("\0", "").lstrip("\ufeff").rstrip("\x1a")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def head(self) -> str:
        """The start of the text, enough to tell its format."""
        return self.text.lstrip()[:16_000]

    @cached_property
    def lines(self) -> list[str]:
        """For the formats that are read line by line."""
        if self.text.count("\n") > limits.MAX_LINES:
            raise self.error(f"longer than the limit of {limits.MAX_LINES:,} lines")
        return self.text.split("\n")

    @property
    def is_json(self) -> bool:
        return bool(re.match(r'\{\s*(?:["}]|\Z)|\[\s*(?:[\[{\]]|\Z)', self.head))

    @property
    def is_markup(self) -> bool:
        return self.is_json or self.head.startswith("<")

    @cached_property
    def json_content(self) -> bytes:
        content = self.text.encode(errors="replace")
        refuse_deep_nesting(content, self.path)
        return without_nan(content)

    @cached_property
    def json_keys(self) -> dict[str, Raw]:
        """The members of a JSON object, unparsed; none for other content."""
        is_object = self.is_json and self.head.startswith("{")
        return parse_json(self.json_content, self.path, dict[str, Raw]) if is_object else {}

    @property
    def codebook(self) -> Codebook:
        """The known variables, and then those that the file declares."""
        return Codebook((*self.options.codebook.variables, *self.declared.variables))

    def json_as(self, shape: Any) -> Any:
        """The JSON as that type, whose numbers may be written as strings."""
        return parse_json(self.json_content, self.path, shape, strict=False)

    def broadcast(self, turns: Iterable[Turn], name: str = "", **fields: Any) -> Broadcast:
        """Named after the file, unless the file gives a name."""
        return Broadcast(name or self.path.stem, tuple(turns), **fields)

    def is_last(self, line: int) -> bool:
        """Whether the file stops in this line, without ending it."""
        return line == len(self.lines)

    def error(self, cause: str, line: int | None = None) -> FileError:
        return FileError(self.path, cause, line)

    def note(self, message: str, line: int | None = None) -> None:
        """Record a repair or an omission. Repeats are reported as one line."""
        self._notes.setdefault(message, []).append(line)

    def notes(self) -> list[str]:
        return [f"{self.path.name}: {message}{_places(lines)}" for message, lines in self._notes.items()]

    def choices(self, noun: str, choices: dict[str, str], names: list[str], uses: dict[str, str]) -> dict[str, str]:
        """The user's choices by folded name. Refuses an unknown use, and choices of which none is for this file."""
        known = {name.casefold() for name in names}
        chosen = {}
        for name, use in choices.items():
            if not (found := use if use in uses or use == NEW_VARIABLE else use_named(use, self.codebook)):
                listed = ", ".join([*uses, NEW_VARIABLE, *(variable.name for variable in self.codebook.variables)])
                raise NewsdeskError(f"{use!r} is not a use of a {noun}; choose from {listed}")
            chosen[name.casefold()] = found
            if name.casefold() not in known:
                lack = f"it has no {noun} {name!r}, only {', '.join(names[:12])}"
                if known.isdisjoint(map(str.casefold, choices)):
                    raise self.error(lack)
                self.note(lack)
        return chosen

    def lay_out(self, noun: str, parts: Iterable[LayoutPart], uses: dict[str, str], *, ambiguous: bool) -> FileLayout:
        """Record how the tiers or columns were read, and say which could be variables."""
        parts = tuple(parts)
        names = [CODE + variable.name for variable in self.options.codebook.variables]
        names += [part.use for part in parts if part.use.startswith(CODE)]
        uses = uses | {use: f"Variable: {use.removeprefix(CODE)}" for use in names} | {NEW_VARIABLE: "A new variable"}
        # Leaving out stays last.
        uses["ignore"] = uses.pop("ignore")
        self.layout = FileLayout(noun, parts, uses, ambiguous)
        if offers := self.layout.offers:
            option = shlex.quote(f"{offers[0]}={NEW_VARIABLE}")
            self.note(
                f"{', '.join(offers[:12])} could be imported as codes: add --make-variables, or --{noun} {option}"
            )
        return self.layout

    def time(self, spelling: str, line: int | None) -> float:
        if (seconds := usual_time(spelling)) is not None:
            self.spells_clock = True
            return seconds
        if spelling.replace(".", "", 1).isdecimal():
            return float(spelling)
        self.spells_clock |= ":" in spelling or ";" in spelling
        if timecode := TIMECODE.fullmatch(spelling.strip()):
            rate = self.frame_rate or self._find_frame_rate()
            if int(timecode[4]) >= rate.nominal:
                raise self.error(f"{timecode[0]} is not a timecode at {rate}", line)
            return rate.seconds(*map(int, timecode.groups()))
        seconds = parse_time(spelling)
        if seconds is None:
            raise self.error(f"{spelling.strip()[:40]!r} is not a time", line)
        return seconds

    def date(self, spelling: str | None) -> str | None:
        date = parse_date(spelling) if spelling else None
        if spelling and not date:
            self.note(f"left out the date {spelling[:40]!r}: write it as 2026-03-02")
        return date

    def label(self, field: str, spelling: str, line: int | None, place: str = "") -> Any:
        """The value of one of `PARSERS`, or a code."""
        try:
            if field in PARSERS:
                return PARSERS[field](spelling)
            if (field, spelling) not in self._codes:
                name = field.removeprefix(CODE)
                place = place or f"in {name}, "
                self._codes[field, spelling] = parse_code(
                    self.codebook.find(name) or self.vocabularies.get(name), spelling
                )
            return self._codes[field, spelling]
        except ValueError as error:
            raise self.error(f"{place}{error}", line) from None

    def check_numbers(self) -> None:
        """Of the codes read so far."""
        numbers = [key for key, code in self._codes.items() if isinstance(code, int | float)]
        for field in dict.fromkeys(field for field, _ in numbers):
            try:
                check_decimal_marks([spelling.strip() for each, spelling in numbers if each == field])
            except ValueError as error:
                raise self.error(f"in {field.removeprefix(CODE)}, {error}") from None

    def span(self, start: float, end: float, line: int | None, spoken: str | None = None) -> tuple[float, float]:
        """The times, with the slips that other programs make repaired. Impossible ones are an error.

        Recognisers and caption tools may lose an end altogether, which is then estimated from what is `spoken`.
        """
        if 0 <= start <= end <= limits.MAX_SECONDS:
            return start, end
        if spoken is not None and start - end > LARGEST_SLIP:
            self.note("estimated an end that was long before its start", line)
            end = round(start + speaking_time(spoken), 3)
        if 0 < start - end <= LARGEST_SLIP:
            self.note("swapped a start and an end that were reversed", line)
            start, end = end, start
        if -1 <= start < 0 and start <= end:
            self.note("moved a time just before the recording's start to 0", line)
            start, end = 0.0, max(0.0, end)
        if cause := limits.impossible(start, end):
            raise self.error(f"this entry {cause}", line)
        return start, end

    def _find_frame_rate(self) -> FrameRate:
        video = self.recording.clock() if self.recording else None
        self.frame_rate, reason = frame_rate_of(self.text, self.options.frame_rate, video.frame_rate if video else None)
        self.note(f"read its timecode at {self.frame_rate}, {reason}")
        return self.frame_rate


def refuse_undecodable(path: Path) -> None:
    """A name in another encoding than the system's could be stored neither as an id nor as a recording's place."""
    if re.search("[\ud800-\udfff]", str(path)):
        raise FileError(path, "its name is not in this system's text encoding; rename it")


def _places(occurrences: list[int | None]) -> str:
    lines = list(dict.fromkeys(line for line in occurrences if line))
    if len(lines) < 2 and len(occurrences) > 1:
        return f" ({len(occurrences)} times)"
    listed = ", ".join(map(str, lines[:5])) + (f" and {len(lines) - 5} more" if len(lines) > 5 else "")
    return f" ({'lines' if len(lines) > 1 else 'line'} {listed})" if lines else ""
