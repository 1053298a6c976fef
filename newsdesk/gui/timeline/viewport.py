"""The part of the broadcast that the timeline shows."""

from PySide6.QtCore import QObject, Signal

from newsdesk.core.span import Span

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
