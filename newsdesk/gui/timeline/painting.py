"""Draws the timeline's lanes. Labels are solid, and suggestions outlined."""

import math

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from newsdesk.audio.peaks import Peaks
from newsdesk.core.span import Span, clock
from newsdesk.gui.drawing import draw_bars, draw_chip, draw_icon, fill_all, smaller, write
from newsdesk.gui.session import Session
from newsdesk.gui.theme import theme, tint
from newsdesk.gui.timeline.layout import Layout
from newsdesk.gui.timeline.scene import ROLES

_TICK_SECONDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)
# Narrower bars are drawn in bulk, as plain strokes.
_DETAIL_PIXELS = 12


def paint_lanes(painter: QPainter, layout: Layout, session: Session, peaks: Peaks | None) -> None:
    painter.setFont(smaller(painter.font()))
    _gutter(painter, layout, session)
    painter.setClipRect(QRectF(layout.left, 0, layout.width, layout.scores.bottom() + 6))
    _ruler(painter, layout)
    _waveform(painter, layout, session, peaks)
    _stories(painter, layout)
    _turns(painter, layout)
    _scores(painter, layout)
    _flags(painter, layout, session)


def _gutter(painter: QPainter, layout: Layout, session: Session) -> None:
    c = theme.colours

    def title(top: float, height: float, text: str, colour: str = c.muted) -> None:
        write(painter, QRectF(10, top, layout.left - 16, height), text, colour)

    if layout.waveform.height():
        title(layout.waveform.top(), layout.waveform.height(), "Sound")
    title(layout.stories.top(), layout.stories.height(), "Stories")
    title(layout.scores.top(), layout.scores.height(), "Score hidden" if session.blind else "Score")
    for lane, name in enumerate(layout.lane_speakers):
        if lane % 2 == 0:
            painter.fillRect(
                QRectF(4, layout.lane_top(lane), layout.left + layout.width - 4, layout.lane_height),
                tint(c.muted, 0.06),
            )
        text = f"{layout.sharing} others" if name is None else name or "Unnamed"
        title(layout.lane_top(lane), layout.lane_height, text, c.text if name else c.muted)


def _ruler(painter: QPainter, layout: Layout) -> None:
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


def _waveform(painter: QPainter, layout: Layout, session: Session, peaks: Peaks | None) -> None:
    box, c = layout.waveform, theme.colours
    if not box.height():
        return
    if peaks is None:
        write(painter, box.adjusted(8, 0, 0, 0), "Reading the sound…", c.muted)
        return
    music = session.desk.broadcast.music if session.desk else ()
    seen = (span for span in music if span.overlap(layout.span))
    fill_all(
        painter,
        ((layout.x(s.start), box.top(), layout.x(s.end) - layout.x(s.start), box.height()) for s in seen),
        tint(c.story, 0.12),
    )
    ratio = painter.device().devicePixelRatioF()
    width, height = round(box.width() * ratio), round(box.height() * ratio)
    scale = height / 2 / max(peaks.loudest, 0.01)
    low, high, rms = (part * scale for part in peaks.columns(layout.span.start, layout.span.end, width))
    levels = (height // 2 - np.arange(height, dtype=np.float32))[:, None]
    shades = ((levels >= low - 0.5) & (levels <= high + 0.5)).astype(np.uint8) + (np.abs(levels) <= rms)
    image = QImage(shades.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([0, tint(c.wave, 0.55).rgba(), QColor(c.wave).rgba()])
    painter.drawImage(box, image)


def _stories(painter: QPainter, layout: Layout) -> None:
    c, lane, stories = theme.colours, layout.stories, layout.scene.stories
    seen = (stories.ends > layout.span.start) & (stories.starts < layout.span.end)
    lefts, rights, topics, labelled = (
        layout.xs(stories.starts[seen]),
        layout.xs(stories.ends[seen]),
        stories.topics[seen],
        stories.labelled[seen],
    )
    named, wide = topics != "", rights - lefts >= _DETAIL_PIXELS
    for chosen, box, colour in (
        (~named & labelled, QRectF(lane.left(), lane.center().y() - 1, lane.width(), 2), QColor(c.border)),
        (named & ~wide & labelled, lane, QColor(c.story)),
        (named & ~wide & ~labelled, lane, tint(c.story, 0.4)),
    ):
        draw_bars(painter, box, lefts[chosen], rights[chosen], colour)
    for story in np.flatnonzero(named & wide).tolist():
        box, solid = (
            QRectF(lefts[story], lane.top(), rights[story] - lefts[story] - 2, lane.height()),
            bool(labelled[story]),
        )
        draw_chip(painter, box, c.story, solid=solid, radius=4)
        box.setLeft(max(box.left(), layout.left))
        if box.width() > 34:
            write(painter, box.adjusted(7, 0, -3, 0), topics[story], c.surface if solid else c.story)


def _turns(painter: QPainter, layout: Layout) -> None:
    c, scene, rows = theme.colours, layout.scene, layout.rows
    roles, solid = scene.roles[rows], scene.role_labelled[rows]
    wide = layout.rights - layout.lefts >= _DETAIL_PIXELS
    _narrow_turns(painter, layout, ~wide)
    for seen in np.flatnonzero(wide).tolist():
        role, row = ROLES[roles[seen]], rows[seen]
        box = layout.bar(layout.lefts[seen], layout.rights[seen], layout.lanes[seen])
        if role:
            draw_chip(painter, box, c.role(role), solid=bool(solid[seen]))
        else:
            painter.fillRect(box, tint(c.muted, 0.35))
        ink = c.surface if solid[seen] else c.role(role)
        box.setLeft(max(box.left(), layout.left))
        if scene.marked[row] or scene.suggested[row]:
            centre = QPointF(box.left() + min(9, box.width() / 2), box.center().y())
            draw_icon(
                painter, "star" if scene.marked[row] else "star-outline", ink if solid[seen] else c.star, centre, 12
            )
            box.setLeft(box.left() + 13)
        if role and box.width() >= 14:
            write(painter, box.adjusted(4, 0, 4, 0), role.title() if box.width() > 66 else role[0].upper(), ink)


def _narrow_turns(painter: QPainter, layout: Layout, narrow: NDArray[np.bool_]) -> None:
    rows, scene = layout.rows[narrow], layout.scene
    lefts, rights, lanes = layout.lefts[narrow], layout.rights[narrow], layout.lanes[narrow]
    shades = 2 * scene.roles[rows] + scene.role_labelled[rows]
    colours = [tint(theme.colours.role(role), opacity) for role in ROLES for opacity in (0.45, 1)]
    for lane in np.unique(lanes).tolist():
        box = QRectF(layout.left, layout.lane_top(lane) + 1, layout.width, layout.lane_height - 2)
        own = lanes == lane
        draw_bars(painter, box, lefts[own], rights[own], *colours, shades=shades[own])


def _scores(painter: QPainter, layout: Layout) -> None:
    c, scene, lane = theme.colours, layout.scene, layout.scores
    painter.fillRect(QRectF(lane.left(), lane.bottom(), lane.width(), 1), QColor(c.border))
    if len(scene.scores):
        heights = scene.scores[layout.rows] / max(scene.scores.max(), 1e-9)
        starred = (scene.marked | scene.suggested)[layout.rows]
        for chosen, colour in ((~starred, tint(c.muted, 0.4)), (starred, tint(c.star, 0.8))):
            draw_bars(painter, lane, layout.lefts[chosen], layout.rights[chosen], colour, heights=heights[chosen])


def _flags(painter: QPainter, layout: Layout, session: Session) -> None:
    """Notes and stray marks sit on the ruler, and the model's errors under the scores."""
    if not session.desk:
        return
    c = theme.colours
    flags = [(note, "flag", c.accent) for note in session.desk.notes.values()]
    flags_and_strays: list[tuple[Span, str, str]] = [*flags, *((mark, "alert", c.star) for mark in session.desk.strays)]
    for x, name, colour in {
        (round(layout.x(s.start)), name, colour) for s, name, colour in flags_and_strays if s.overlap(layout.span)
    }:
        draw_icon(painter, name, colour, QPointF(max(x, layout.left) + 6, layout.ruler.bottom() - 6), 13)
    for miss in () if session.blind else session.misses:
        if miss.span.end >= layout.span.start and miss.span.start <= layout.span.end:
            left, right = (
                max(layout.x(miss.span.start), layout.left),
                min(layout.x(miss.span.end), layout.scores.right()),
            )
            fill_all(painter, [(left, layout.scores.bottom() + 2, max(3, right - left - 1), 3)], c.error)
            draw_icon(painter, "close", c.error, QPointF(left + 6, layout.scores.top() + 6), 11)
