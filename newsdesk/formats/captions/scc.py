"""Scenarist SCC: the CEA-608 captions of American television, as the pairs of bytes that are sent with each frame.

ttconv says what each pair means. Its own reader also lays out every screen, which takes 20 seconds for ten hours, so
here the text is only followed as it is written.
"""

import re
from functools import lru_cache

from ttconv.scc.codes import SccChannel
from ttconv.scc.codes.control_codes import SccControlCode as Control
from ttconv.scc.codes.extended_characters import SccExtendedCharacter
from ttconv.scc.codes.preambles_address_codes import SccPreambleAddressCode
from ttconv.scc.codes.special_characters import SccSpecialCharacter
from ttconv.scc.word import SccWord

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.captions.block import Block, escaped
from newsdesk.formats.captions.turns import turns_of
from newsdesk.formats.source import SourceFile
from newsdesk.formats.timecode import FrameRate
from newsdesk.transcripts.estimate import speaking_time

_HEADING = "scenarist_scc"
_RATE = 29.97
_LINE = re.compile(r"(\d\d[:;]\d\d[:;]\d\d)([:;.,])(\d\d)((?:\s+[\da-f]{4})*+)", re.I)
_ROLL_UP = (Control.RU2, Control.RU3, Control.RU4)
# A service that is not captions.
_TEXT_SERVICE = (Control.TR, Control.RTD)
# Pop-on captions are loaded out of sight; roll-up and paint-on captions are seen as they come.
_MODES = (Control.RCL, Control.RDC, *_ROLL_UP, *_TEXT_SERVICE)
# A caption that nothing takes off the screen is not being spoken for longer than its words take, and this.
_LINGER_SECONDS = 5.0


def recognises(source: SourceFile) -> bool:
    first = source.head.partition("\n")[0].strip()
    return first.lower().startswith(_HEADING) or bool((match := _LINE.fullmatch(first)) and len(match[4]) > 10)


def read(source: SourceFile) -> list[Broadcast]:
    decoder = _Decoder(source)
    for line, text in enumerate(map(str.strip, source.lines), 1):
        if match := _LINE.fullmatch(text):
            rate = source.frame_rate = FrameRate.near(source.options.frame_rate or _RATE, drops=match[2] != ":")
            decoder.receive(match[4].split(), source.time(f"{match[1]}:{match[3]}", line), 1 / rate.exact, line)
        elif text and not text.lower().startswith(_HEADING):
            cause = "the file is cut short" if source.is_last(line) else "each group has four hexadecimal digits"
            raise source.error(f"not a timecode and its caption data: {cause}", line)
    return [source.broadcast(turns_of(decoder.finished(), source))]


@lru_cache(maxsize=2**14)
def _meaning(pair: str) -> SccWord | str:
    """A code, or else its characters."""
    word = SccWord.from_str(pair)
    return word if word.is_code() else word.to_text() if word.byte_1 >= ord(" ") else ""


class _Decoder:
    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._blocks: list[Block] = []
        self._mode = Control.RCL
        self._is_first_channel = True
        # The caption being written, by row, and when it was begun.
        self._rows: dict[int, str] = {}
        self._row, self._begun = 0, 0.0
        # The pop-on caption on the screen.
        self._shown: Block | None = None
        self._last_code = 0

    def receive(self, pairs: list[str], start: float, frame: float, line: int) -> None:
        for index, meaning in enumerate(map(_meaning, pairs)):
            if isinstance(meaning, str):
                if meaning:
                    self._last_code = 0
                    self._write(meaning, start + index * frame)
            elif meaning.value == self._last_code:
                # Codes are sent twice, in case one is lost.
                self._last_code = 0
            elif meaning.code:
                self._last_code = meaning.value
                self._is_first_channel = meaning.get_channel() is SccChannel.CHANNEL_1
                if self._is_first_channel:
                    self._obey(meaning.code, round(start + index * frame, 3))
                else:
                    self._source.note("left out the second caption channel", line)

    def finished(self) -> list[Block]:
        self._clear_screen(None)
        return self._blocks

    def _write(self, text: str, time: float) -> None:
        if self._is_first_channel and self._mode not in _TEXT_SERVICE:
            if not self._rows:
                self._begun = time
            self._rows[self._row] = self._rows.get(self._row, "") + text

    def _obey(self, code: object, time: float) -> None:
        # An extended character follows a plain one, for decoders that lack it.
        if (isinstance(code, SccExtendedCharacter) or code is Control.BS) and self._row in self._rows:
            self._rows[self._row] = self._rows[self._row][:-1]
        if isinstance(code, SccSpecialCharacter | SccExtendedCharacter):
            self._write(code.get_unicode_value(), time)
        elif isinstance(code, SccPreambleAddressCode):
            self._row = self._row if self._mode in _ROLL_UP else code.get_row()
            self._space()
        elif code in _MODES:
            if (code is Control.RCL) != (self._mode is Control.RCL):
                self._clear_screen(time)
                self._rows = {}
            self._mode = code
        elif code is Control.EOC:
            self._clear_screen(time)
            self._shown = self._written(time)
        elif code is Control.EDM or (code is Control.CR and self._mode is not Control.RCL):
            self._clear_screen(time)
        elif code is Control.ENM and self._mode is Control.RCL:
            self._rows = {}
        elif not isinstance(code, Control):
            # A change of colour or style takes the place of a space.
            self._space()

    def _space(self) -> None:
        if self._row in self._rows:
            self._rows[self._row] += " "

    def _written(self, start: float) -> Block | None:
        lines = [escaped(text.strip()) for _, text in sorted(self._rows.items()) if text.strip()]
        self._rows = {}
        return Block(start, start, lines) if lines else None

    def _clear_screen(self, time: float | None) -> None:
        live = None if self._mode is Control.RCL else self._written(round(self._begun, 3))
        for block in filter(None, (self._shown, live)):
            spoken = block.start + speaking_time(" ".join(block.lines))
            block.end = round(spoken if time is None or time > spoken + _LINGER_SECONDS else max(time, block.start), 3)
            self._blocks.append(block)
        self._shown = None
