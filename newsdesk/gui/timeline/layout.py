"""The part of the broadcast that the timeline shows, and where everything in it lies."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, QRectF, Signal

from newsdesk.core.span import Span
from newsdesk.gui.timeline.scene import Scene

GUTTER = 124
RIGHT_MARGIN = 10
LANE_HEIGHTS = 15, 26
USUAL_SECONDS = 240.0
FEWEST_SECONDS = 1.0


class Viewport(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.duration = USUAL_SECONDS
        self.start, self.seconds = 0.0, USUAL_SECONDS

    @property
    def span(self) -> Span:
        return Span(self.start, self.start + self.seconds)

    def set_duration(self, duration: float) -> None:
        if (duration := max(duration, FEWEST_SECONDS)) != self.duration:
            whole = self.seconds >= self.duration
            self.duration = duration
            self.show(self.start, max(self.seconds, USUAL_SECONDS) if whole else self.seconds)
            self.changed.emit()

    def show(self, start: float, seconds: float | None = None) -> None:
        seconds = min(max(seconds or self.seconds, FEWEST_SECONDS), self.duration)
        start = min(max(start, 0.0), self.duration - seconds)
        if (start, seconds) != (self.start, self.seconds):
            self.start, self.seconds = start, seconds
            self.changed.emit()

    def zoom(self, factor: float, around: float) -> None:
        """Above 1 zooms in. `around` stays where it is, or comes to the middle if it is out of sight."""
        share = (around - self.start) / self.seconds if self.span.contains(around) else 0.5
        seconds = min(max(self.seconds / factor, FEWEST_SECONDS), self.duration)
        self.show(around - share * seconds, seconds)

    def reveal(self, time: float) -> None:
        """Turn the page if need be. The lanes stay still until then, which is easier on the eye than scrolling."""
        if not self.start <= time <= self.start + 0.96 * self.seconds:
            self.show(time - 0.08 * self.seconds)


class LaneLayout:
    """Each speaker in sight has a lane. Where there are too many, those who speak least share the last."""

    def __init__(self, scene: Scene, span: Span, width: int, height: int, *, has_sound: bool) -> None:
        self.scene, self.span = scene, span
        self.left, self.width = GUTTER, max(1, width - GUTTER - RIGHT_MARGIN)
        self.ruler = QRectF(self.left, 0, self.width, 18)
        self.waveform = QRectF(self.left, 18, self.width, round(min(96, max(36, 0.2 * height))) if has_sound else 0)
        self.stories = QRectF(self.left, self.waveform.bottom() + 3, self.width, 22)
        self.scores = QRectF(self.left, height - 32, self.width, 26)
        top = self.stories.bottom() + 5
        self.speakers = QRectF(self.left, top, self.width, max(LANE_HEIGHTS[0], self.scores.top() - 3 - top))

        self.rows = np.flatnonzero((scene.ends > span.start) & (scene.starts < span.end))
        self.lefts, self.rights = self.xs(scene.starts[self.rows]), self.xs(scene.ends[self.rows])
        speakers = scene.speakers[self.rows]
        speaking_time = np.bincount(speakers, self.rights - self.lefts + 1e-6, len(scene.names))
        present, room = np.flatnonzero(speaking_time), int(self.speakers.height() // LANE_HEIGHTS[0])
        own = present if len(present) <= room else np.sort(np.argsort(-speaking_time, kind="stable")[: room - 1])
        lane_of = np.full(len(scene.names), len(own))
        lane_of[own] = np.arange(len(own))
        self.lanes = lane_of[speakers]
        # None for the shared lane.
        self.lane_speakers: list[str | None] = [scene.names[number] for number in own]
        self.sharing = len(present) - len(own)
        if self.sharing:
            self.lane_speakers.append(None)
        self.lane_height = int(min(LANE_HEIGHTS[1], self.speakers.height() // max(1, len(self.lane_speakers))))

    def x(self, time: float) -> float:
        return self.left + (time - self.span.start) / self.span.duration * self.width

    def xs(self, times: NDArray[np.float64]) -> NDArray[np.float64]:
        """Kept just outside the lanes, so that zooming in makes no enormous shapes."""
        shares = (times - self.span.start) / self.span.duration
        return np.clip(self.left + shares * self.width, self.left - 8, self.left + self.width + 8)

    def time(self, x: float) -> float:
        return self.span.start + (x - self.left) / self.width * self.span.duration

    def lane_top(self, lane: int) -> float:
        return self.speakers.top() + lane * self.lane_height

    def lane_at(self, y: float) -> int | None:
        lane = int((y - self.speakers.top()) // self.lane_height)
        return lane if 0 <= lane < len(self.lane_speakers) else None

    def bar(self, left: float, right: float, lane: int) -> QRectF:
        return QRectF(left, self.lane_top(lane) + 1, max(1.0, right - left - 1), self.lane_height - 2)

    def bar_of(self, row: int) -> QRectF | None:
        seen = np.flatnonzero(self.rows == row)
        return self.bar(self.lefts[seen[0]], self.rights[seen[0]], self.lanes[seen[0]]) if len(seen) else None

    def row_at(self, x: float, y: float, slack: float = 2) -> int | None:
        """The turn under a point. Outside the speakers' lanes, any turn at that time."""
        distances = np.maximum(self.lefts - x, x - self.rights)
        near = distances <= slack
        if self.speakers.top() <= y < self.speakers.bottom():
            near &= self.lanes == self.lane_at(y)
        return int(self.rows[near][np.argmin(distances[near])]) if near.any() else None
