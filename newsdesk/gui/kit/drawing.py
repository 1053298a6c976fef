"""Text, icons and chips, for the widgets that draw themselves."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QPen, QStaticText

from newsdesk.gui.kit.icons import picture
from newsdesk.gui.kit.theme import tint

# More than any one line has room for.
_MOST_CHARACTERS = 400


def smaller(font: QFont) -> QFont:
    result = QFont(font)
    result.setPointSizeF(font.pointSizeF() * 0.88)
    return result


def write(painter: QPainter, box: QRectF, text: str, colour: str | QColor) -> None:
    """One line at the left of the box, cut short if need be."""
    line, height = _laid_out(text[:_MOST_CHARACTERS], int(box.width()), painter.font())
    painter.setPen(QColor(colour))
    painter.drawStaticText(round(box.left()), round(box.center().y() - height / 2), line)


@lru_cache(maxsize=2048)
def _laid_out(text: str, width: int, font: QFont) -> tuple[QStaticText, int]:
    metrics = QFontMetrics(font)
    line = QStaticText(metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, width))
    line.setTextFormat(Qt.TextFormat.PlainText)
    return line, metrics.height()


def utf16_places(text: str, places: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Stretches of a text as Qt counts them, for which an emoji is two characters."""
    doubles = [] if text.isascii() else [place for place, each in enumerate(text) if each > "\uffff"]
    return [(start + bisect_left(doubles, start), end + bisect_left(doubles, end)) for start, end in places]


def draw_icon(painter: QPainter, name: str, colour: str, centre: QPointF, size: int) -> None:
    ratio = painter.device().devicePixelRatioF()
    target = QRect(round(centre.x() - size / 2), round(centre.y() - size / 2), size, size)
    painter.drawPixmap(target, picture(name, colour, round(size * ratio)))


def draw_chip(painter: QPainter, box: QRectF, colour: str, *, solid: bool, radius: float = 3) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen if solid else QPen(QColor(colour), 1))
    painter.setBrush(QColor(colour) if solid else tint(colour, 0.07))
    painter.drawRoundedRect(box if solid else box.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def fill_all(painter: QPainter, boxes: Iterable[tuple[float, float, float, float]], colour: str | QColor) -> None:
    brush = QColor(colour)
    for x, y, width, height in boxes:
        painter.fillRect(int(x), int(y), max(1, int(width)), int(height), brush)


def draw_bars(
    painter: QPainter,
    box: QRectF,
    lefts: NDArray[np.float64],
    rights: NDArray[np.float64],
    *colours: QColor,
    shades: NDArray[np.int64] | None = None,
    heights: NDArray[np.float64] | None = None,
) -> None:
    """Any number of bars standing in the box, as one image. `shades` index the colours, and `heights` are shares.

    Each is at least a pixel wide, and leaves a pixel's gap before the next.
    """
    if not len(lefts):
        return
    width, height = int(box.width()), 1 if heights is None else int(box.height())
    firsts = np.clip(lefts - box.left(), 0, width - 1).astype(int)
    counts = np.clip(np.rint(rights - box.left() - 1).astype(int) - firsts, 1, width - firsts)
    owners = np.repeat(np.arange(len(firsts)), counts)
    columns = np.arange(len(owners)) + (firsts - np.cumsum(counts) + counts)[owners]
    pixels = np.zeros((1, width), np.uint8)
    pixels[0, columns] = 1 if shades is None else 1 + shades[owners]
    if heights is not None:
        tallest = np.zeros(width)
        np.maximum.at(tallest, columns, np.maximum(1, heights[owners] * height))
        pixels = pixels * (np.arange(height, 0, -1)[:, None] <= tallest)
    image = QImage(pixels.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([0, *(colour.rgba() for colour in colours)])
    painter.drawImage(box, image)
