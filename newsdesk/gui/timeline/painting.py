"""Draws the timeline's lanes. Labels are solid, and suggestions outlined."""

import math
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPixmap

from newsdesk.audio.peaks import Peaks
from newsdesk.core.span import clock
from newsdesk.core.variables import Unit
from newsdesk.gui.kit.drawing import draw_bars, draw_chip, draw_icon, fill_all, smaller, write
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.gui.state.session import Session
from newsdesk.gui.timeline.layout import LaneLayout
from newsdesk.gui.timeline.scene import Scene
from newsdesk.text.english import capitalised

_TICK_SECONDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)
# Narrower bars are drawn in bulk, as plain strokes.
_DETAIL_PIXELS = 12
_MOST_COLOURS = 127


def blank_picture(size: QSize, ratio: float, colour: str) -> QPixmap:
    picture = QPixmap(size * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(QColor(colour))
    return picture


def story_colours(scene: Scene) -> tuple[list[str], NDArray[np.int64], NDArray[np.bool_]]:
    """The colours, which each story's bar has, and whether it is solid. A variable of stories colours them too."""
    colouring, stories = scene.colouring, scene.stories
    if colouring.variable.unit is not Unit.STORY:
        return [theme.colours.story], np.zeros(len(stories.titles), np.int64), stories.labelled
    shades = colouring.shades[stories.first_rows]
    return colouring.colours(), shades, stories.labelled & (colouring.solid[stories.first_rows] | (shades == 0))


def paint_lanes(painter: QPainter, layout: LaneLayout, session: Session, peaks: Peaks | None) -> None:
    painter.setFont(smaller(painter.font()))
    _gutter(painter, layout, session)
    painter.setClipRect(QRectF(layout.left, 0, layout.width, layout.scores.bottom() + 6))
    _ruler(painter, layout)
    _waveform(painter, layout, session, peaks)
    _stories(painter, layout)
    _turns(painter, layout)
    _scores(painter, layout)
    _flags(painter, layout, session)


def paint_pointers(painter: QPainter, layout: LaneLayout, session: Session, drag: tuple[float, float] | None) -> None:
    """What moves over the lanes: the current turn, a drag from one time to another, and the playhead."""
    c, top, height = theme.colours, layout.ruler.bottom(), layout.scores.bottom() - layout.ruler.bottom()
    painter.setClipRect(QRectF(layout.left - 1, 0, layout.width + 2, top + height))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if bar := layout.bar_of(session.row):
        fill_all(painter, [(bar.left(), top, bar.width(), height)], tint(c.accent, 0.11))
        painter.setPen(QPen(QColor(c.text), 1.5))
        painter.drawRoundedRect(bar.adjusted(-1, -1, 1, 1), 4, 4)
    if drag:
        origin, x = map(layout.x, drag)
        painter.fillRect(QRectF(min(origin, x), top, abs(x - origin), height), tint(c.accent, 0.2))
        painter.fillRect(QRectF(x - 1, top, 2, height), QColor(c.accent))
    x = layout.x(session.playback.time)
    if layout.left <= x <= layout.left + layout.width:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(c.error))
        painter.drawRect(QRectF(x - 0.75, top - 2, 1.5, height + 2))
        painter.drawPolygon([QPointF(x - 4.5, top - 6), QPointF(x + 4.5, top - 6), QPointF(x, top)])


def _gutter(painter: QPainter, layout: LaneLayout, session: Session) -> None:
    c = theme.colours

    def title(top: float, height: float, text: str, colour: str = c.muted) -> None:
        write(painter, QRectF(10, top, layout.left - 16, height), text, colour)

    if layout.waveform.height():
        title(layout.waveform.top(), layout.waveform.height(), "Sound")
    title(layout.stories.top(), layout.stories.height(), "Stories")
    title(layout.scores.top(), layout.scores.height(), "Score hidden" if session.blind else "Score")
    for lane, name in enumerate(layout.lane_speakers):
        top = layout.lane_top(lane)
        if lane % 2 == 0:
            painter.fillRect(QRectF(4, top, layout.left + layout.width - 4, layout.lane_height), tint(c.muted, 0.06))
        text = f"{layout.sharing} others" if name is None else name or "Unnamed"
        title(top, layout.lane_height, text, c.text if name else c.muted)


def _ruler(painter: QPainter, layout: LaneLayout) -> None:
    span = layout.span
    step = next((s for s in _TICK_SECONDS if s / span.duration * layout.width >= 80), span.duration / 4)
    for number in range(math.ceil(span.start / step), math.floor(span.end / step) + 1):
        time = round(number * step, 3)
        x = round(layout.x(time))
        painter.setPen(tint(theme.colours.muted, 0.16))
        painter.drawLine(QLineF(x, 4, x, layout.scores.bottom()))
        text = clock(time) + (f".{round(time % 1 * 10)}" if step < 1 else "")
        if x + 4 + painter.fontMetrics().horizontalAdvance(text) < layout.left + layout.width:
            write(painter, QRectF(x + 4, 1, 76, 16), text, theme.colours.muted)


def _waveform(painter: QPainter, layout: LaneLayout, session: Session, peaks: Peaks | None) -> None:
    box, c = layout.waveform, theme.colours
    if not box.height():
        return
    if peaks is None:
        write(painter, box.adjusted(8, 0, 0, 0), "Reading the sound…", c.muted)
        return
    music = session.editor.broadcast.music if session.editor else ()
    seen = ((layout.x(span.start), layout.x(span.end)) for span in music if span.overlap(layout.span))
    fill_all(painter, ((left, box.top(), right - left, box.height()) for left, right in seen), tint(c.story, 0.12))
    ratio = painter.device().devicePixelRatioF()
    width, height = round(box.width() * ratio), round(box.height() * ratio)
    scale = height / 2 / max(peaks.loudest, 0.01)
    low, high, rms = (part * scale for part in peaks.columns(layout.span.start, layout.span.end, width))
    levels = (height // 2 - np.arange(height, dtype=np.float32))[:, None]
    shades = ((levels >= low - 0.5) & (levels <= high + 0.5)).astype(np.uint8) + (np.abs(levels) <= rms)
    image = QImage(shades.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([0, tint(c.wave, 0.55).rgba(), QColor(c.wave).rgba()])
    painter.drawImage(box, image)


def _stories(painter: QPainter, layout: LaneLayout) -> None:
    c, lane, stories = theme.colours, layout.stories, layout.scene.stories
    seen = (stories.ends > layout.span.start) & (stories.starts < layout.span.end)
    lefts, rights = layout.xs(stories.starts[seen]), layout.xs(stories.ends[seen])
    colours, shades, solid = story_colours(layout.scene)
    titles, runs, shades, labelled = stories.titles[seen], stories.runs[seen], shades[seen], solid[seen]
    named, wide = titles != "", np.bincount(runs, rights - lefts)[runs] >= _DETAIL_PIXELS
    chosen, line = ~named & labelled, QRectF(lane.left(), lane.center().y() - 1, lane.width(), 2)
    draw_bars(painter, line, lefts[chosen], rights[chosen], QColor(c.border))
    chosen = named & ~wide
    numbers, tints = tinted(colours, shades[chosen], labelled[chosen])
    draw_bars(painter, lane, lefts[chosen], rights[chosen], *tints, shades=numbers)

    def chip(first: int, last: int) -> QRectF:
        return QRectF(lefts[first], lane.top(), max(1, rights[last] - lefts[first] - 2), lane.height())

    # One outline and one title for a story, however much of it is labelled, so that two of each mean two stories.
    for _, group in groupby(np.flatnonzero(named & wide).tolist(), runs.__getitem__):
        parts = list(group)
        colour = colours[shades[parts[0]]]
        if len(parts) > 1 or not labelled[parts[0]]:
            draw_chip(painter, chip(parts[0], parts[-1]), colour, solid=False, radius=4)
        for part in filter(labelled.__getitem__, parts):
            draw_chip(painter, chip(part, part), colour, solid=True, radius=4)
        part = max(parts, key=lambda part: rights[part] - lefts[part])
        if (box := chip(part, part) & lane).width() > 34:
            write(painter, box.adjusted(7, 0, -3, 0), titles[part], c.ink(colour, solid=labelled[part]))


def _turns(painter: QPainter, layout: LaneLayout) -> None:
    c, scene, wide = theme.colours, layout.scene, layout.rights - layout.lefts >= _DETAIL_PIXELS
    colouring, values, colours = scene.colouring, scene.colouring.values, scene.colouring.colours()
    _narrow_turns(painter, layout, ~wide, colours)
    for seen in np.flatnonzero(wide).tolist():
        row, box = layout.rows[seen], layout.bar(layout.lefts[seen], layout.rights[seen], layout.lanes[seen])
        shade, solid = colouring.shades[row], bool(colouring.solid[row])
        ink = c.ink(colours[shade], solid=solid)
        if wording := colouring.variable.wording(values[shade]):
            draw_chip(painter, box, colours[shade], solid=solid)
        else:
            painter.fillRect(box, tint(c.muted, 0.35))
        box.setLeft(max(box.left(), layout.left))
        if scene.marked[row] or scene.suggested[row]:
            centre = QPointF(box.left() + min(9, box.width() / 2), box.center().y())
            star = "star" if scene.marked[row] else "star-outline"
            draw_icon(painter, star, ink if solid else c.star, centre, 12)
            box.setLeft(box.left() + 13)
        if wording and box.width() >= 14:
            text = wording if box.width() > 66 or colouring.variable.is_number else wording[0]
            write(painter, box.adjusted(4, 0, 0 if text[1:] else 4, 0), capitalised(text), ink)


def _narrow_turns(painter: QPainter, layout: LaneLayout, narrow: NDArray[np.bool_], colours: list[str]) -> None:
    rows, scene = layout.rows[narrow], layout.scene
    lefts, rights, lanes = layout.lefts[narrow], layout.rights[narrow], layout.lanes[narrow]
    shades, tints = tinted(colours, scene.colouring.shades[rows], scene.colouring.solid[rows])
    for lane in np.unique(lanes).tolist():
        box = QRectF(layout.left, layout.lane_top(lane) + 1, layout.width, layout.lane_height - 2)
        own = lanes == lane
        draw_bars(painter, box, lefts[own], rights[own], *tints, shades=shades[own])


def tinted(
    colours: list[str], shades: NDArray[np.int64], solid: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], list[QColor]]:
    """For `draw_bars`, whose palette is small."""
    palette, numbers = np.unique(colours, return_inverse=True)
    tints = [tint(colour, opacity) for colour in palette[:_MOST_COLOURS].tolist() for opacity in (0.45, 1)]
    return 2 * (numbers[shades] % _MOST_COLOURS) + solid, tints


def _scores(painter: QPainter, layout: LaneLayout) -> None:
    c, scene, lane = theme.colours, layout.scene, layout.scores
    painter.fillRect(QRectF(lane.left(), lane.bottom(), lane.width(), 1), QColor(c.border))
    if len(scene.scores):
        heights = scene.scores[layout.rows] / max(scene.scores.max(), 1e-9)
        starred = (scene.marked | scene.suggested)[layout.rows]
        for chosen, colour in ((~starred, tint(c.muted, 0.4)), (starred, tint(c.star, 0.8))):
            draw_bars(painter, lane, layout.lefts[chosen], layout.rights[chosen], colour, heights=heights[chosen])


def _flags(painter: QPainter, layout: LaneLayout, session: Session) -> None:
    """Notes and stray marks sit on the ruler, and the model's errors under the scores."""
    if not session.editor:
        return
    c = theme.colours
    for spans, name, colour in (
        (session.editor.notes.values(), "flag", c.accent),
        (session.editor.strays, "alert", c.star),
    ):
        for x in {round(layout.x(span.start)) for span in spans if span.overlap(layout.span)}:
            draw_icon(painter, name, colour, QPointF(max(x, layout.left) + 6, layout.ruler.bottom() - 6), 13)
    for miss in () if session.blind else session.misses:
        if miss.span.end >= layout.span.start and miss.span.start <= layout.span.end:
            left = max(layout.x(miss.span.start), layout.left)
            right = min(layout.x(miss.span.end), layout.scores.right())
            fill_all(painter, [(left, layout.scores.bottom() + 2, max(3, right - left - 1), 3)], c.error)
            draw_icon(painter, "close", c.error, QPointF(left + 6, layout.scores.top() + 6), 11)
