"""A speaker's words as the script and the transcript set them: under a line that names the speaker."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntFlag, auto
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QTextCharFormat, QTextLayout, QTextOption

from newsdesk.core.broadcast import Broadcast, Turn, Word
from newsdesk.core.span import Span
from newsdesk.gui.kit.drawing import draw_icon, utf16_places, write
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.transcripts.words import places_in

_LEFT, _RIGHT, _HEADING, _PADDING, _LEADING, _WIDEST = 62, 18, 36, 8, 3, 900
_AS_SPACES = str.maketrans("\t\r\n", "   ")
UNNAMED = "Unnamed speaker"


class Look(IntFlag):
    """What is so of a word."""

    STRUCK = auto()
    IN_SUMMARY = auto()
    HEARD = auto()
    SELECTED = auto()


@dataclass(frozen=True, eq=False)
class Paragraph:
    broadcast: Broadcast
    turn: Turn
    span: Span
    text: str
    # A long transcript's words are timed only once they are seen.
    find_words: Callable[[], Sequence[Word]]
    # In the margin, after the speaker, and at the right.
    time: str
    states: str = ""
    origin: str = ""
    # The title and the length of the story that it opens.
    heading: tuple[str, str] | None = None

    @cached_property
    def words(self) -> Sequence[Word]:
        return self.find_words()

    @cached_property
    def places(self) -> list[tuple[int, int]]:
        return utf16_places(self.text, places_in(self.text, self.words))

    @property
    def speaker(self) -> str:
        return "" if self.turn.speaker.casefold() == self.turn.role else self.turn.speaker or UNNAMED


class Setting(NamedTuple):
    """A paragraph in its row of a list."""

    paragraph: Paragraph
    area: QRect
    font: QFont

    @property
    def heading(self) -> QRect:
        return QRect(18, self.area.y() + 8, self.area.width() - 96, _HEADING - 8) if self.paragraph.heading else QRect()

    @property
    def body(self) -> QRect:
        return self.area.adjusted(0, _HEADING * bool(self.paragraph.heading), 0, 0)

    @property
    def byline(self) -> QRect:
        height = QFontMetrics(self.font).height()
        return QRect(_LEFT, self.body.top() + _PADDING, self.area.width() - _LEFT - _RIGHT, height)

    @property
    def speaker(self) -> QRect:
        name = self.paragraph.speaker or self.paragraph.turn.speaker
        width = QFontMetrics(bold(self.font)).horizontalAdvance(name) + 4
        return QRect(self.byline.topLeft(), self.byline.size()).intersected(QRect(0, 0, _LEFT + width, 1 << 24))

    @property
    def _origin(self) -> QPoint:
        return QPoint(_LEFT, self.byline.bottom() + 4)

    @property
    def _layout(self) -> QTextLayout:
        return _wrapped(self.paragraph.text, self.font, self.area.width())

    def is_on_words(self, point: QPoint) -> bool:
        return bool(self.paragraph.words) and point.x() >= _LEFT - 8 and point.y() >= self._origin.y()

    def word_at(self, point: QPoint) -> int:
        """The number of the word at that point, or of the nearest on its line."""
        layout, inside = self._layout, point - self._origin
        lines = [layout.lineAt(number) for number in range(layout.lineCount())]
        if inside.y() < 0 or not lines:
            return 0
        line = lines[bisect_right([each.y() for each in lines], inside.y()) - 1]
        position = line.xToCursor(inside.x(), line.CursorPosition.CursorOnCharacter)
        position = min(position, line.textStart() + line.textLength() - 1)
        return max(0, bisect_right(self.paragraph.places, position, key=lambda place: place[0]) - 1)

    def box(self, word: int) -> QRect:
        """Around that word, on the line where it starts."""
        start, end = self.paragraph.places[word]
        line = self._layout.lineForTextPosition(start)
        left, right = sorted(self._x(line.lineNumber(), position) for position in (start, end))
        return QRect(round(left), round(line.y()), round(right - left), round(line.height())).translated(self._origin)

    def paint(self, painter: QPainter, looks: Sequence[int], caret: int | None, picture: str) -> None:
        """`looks` has a `Look` for each word, and the caret is before the word of that number."""
        paragraph, colours, line = self.paragraph, theme.colours, self.byline
        if paragraph.heading:
            self._paint_heading(painter, *paragraph.heading)
        painter.setFont(self.font)
        if picture:
            draw_icon(painter, picture, colours.accent, QPointF(33, line.center().y() + 1), 18)
        else:
            _write_right(painter, QRect(0, line.y(), _LEFT - 14, line.height()), paragraph.time)
        self._paint_byline(painter, line)
        painter.setPen(QColor(colours.text))
        self._layout.draw(painter, self._origin, list(_formats(paragraph.places, looks)), QRectF(painter.window()))
        if caret is not None and paragraph.places:
            position = paragraph.places[caret][0] if caret < len(paragraph.places) else paragraph.places[-1][1]
            at = self._layout.lineForTextPosition(position)
            box = QRectF(self._x(at.lineNumber(), position) - 2, at.y(), 2, at.height())
            painter.fillRect(box.translated(self._origin), QColor(colours.accent))

    def _x(self, line: int, position: int) -> float:
        x: float = self._layout.lineAt(line).cursorToX(position)[0]  # type: ignore[index]
        return x

    def _paint_heading(self, painter: QPainter, title: str, length: str) -> None:
        line = self.heading.adjusted(0, 0, 60, 0)
        painter.setFont(self.font)
        _write_right(painter, line, length)
        painter.setFont(bold(self.font, 1.12))
        write(painter, QRectF(self.heading), title, theme.colours.text)

    def _paint_byline(self, painter: QPainter, line: QRect) -> None:
        paragraph, colours, metrics = self.paragraph, theme.colours, QFontMetrics(self.font)
        origin = metrics.elidedText(paragraph.origin, Qt.TextElideMode.ElideLeft, line.width() // 3)
        _write_right(painter, line, origin)
        line, role = line.adjusted(0, 0, -metrics.horizontalAdvance(origin) - 12, 0), paragraph.turn.role
        for text, font, colour in (
            (paragraph.speaker, bold(self.font), colours.text if paragraph.turn.speaker else colours.muted),
            ((role or "").capitalize(), bold(self.font), colours.role(role)),
            (paragraph.states, self.font, colours.accent),
        ):
            if text and line.isValid():
                painter.setFont(font)
                write(painter, QRectF(line), text, colour)
                line.setLeft(line.left() + QFontMetrics(font).horizontalAdvance(text) + 10)


def height_of(paragraph: Paragraph, font: QFont, width: int, *, exactly: bool) -> int:
    """Judged by the text's length unless `exactly`, since setting hours of it would hold up the window."""
    line, letter = _measures(font)
    if exactly:
        lines = _wrapped(paragraph.text, font, width).boundingRect().height() + _LEADING if paragraph.text else 0
    else:
        lines = (1 + len(paragraph.text) * letter // _line_width(width)) * (line + _LEADING)
    return round(lines) + line + 2 * _PADDING + _HEADING * bool(paragraph.heading)


def bold(font: QFont, scale: float = 1.0) -> QFont:
    result = QFont(font)
    result.setWeight(QFont.Weight.DemiBold)
    result.setPointSizeF(font.pointSizeF() * scale)
    return result


@lru_cache(maxsize=4)
def _measures(font: QFont) -> tuple[int, int]:
    return QFontMetrics(font).height(), QFontMetrics(font).averageCharWidth()


def _line_width(list_width: int) -> int:
    return min(_WIDEST, max(80, list_width - _LEFT - _RIGHT))


@lru_cache(maxsize=512)
def _wrapped(text: str, font: QFont, list_width: int) -> QTextLayout:
    layout, wrapping, top = QTextLayout(text.translate(_AS_SPACES), font), QTextOption(), 0.0
    wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(wrapping)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(_line_width(list_width))
        line.setPosition(QPointF(0, top))
        top += line.height() + _LEADING
    layout.endLayout()
    return layout


def _formats(places: Sequence[tuple[int, int]], looks: Sequence[int]) -> Iterator[QTextLayout.FormatRange]:
    """The space between two words has what they have in common."""
    parts = []
    for number, (start, end) in enumerate(places):
        if number:
            parts.append((looks[number - 1] & looks[number], places[number - 1][1], start))
        parts.append((looks[number], start, end))
    for look, run in groupby(parts, lambda part: part[0]):
        if look and (members := list(run)):
            span = QTextLayout.FormatRange()
            span.start, span.length, span.format = members[0][1], members[-1][2] - members[0][1], _format(look)
            yield span


def _format(look: int) -> QTextCharFormat:
    result, colours = QTextCharFormat(), theme.colours
    if look & Look.STRUCK:
        result.setFontStrikeOut(True)
        result.setForeground(QColor(colours.muted))
    if look & Look.SELECTED:
        result.setBackground(tint(colours.star, 0.9) if look & Look.HEARD else QColor(colours.accent))
        result.setForeground(QColor(colours.on_accent))
    elif look & Look.HEARD:
        result.setBackground(tint(colours.star, 0.35))
    elif look & Look.IN_SUMMARY:
        result.setBackground(tint(colours.accent, 0.22 if colours.dark else 0.14))
    return result


def _write_right(painter: QPainter, box: QRect, text: str) -> None:
    painter.setPen(QColor(theme.colours.muted))
    painter.drawText(box, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)
