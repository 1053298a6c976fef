"""The timeline as one card: overview, zoom buttons and lanes."""

from PySide6.QtWidgets import QFrame

from newsdesk.core.span import Span
from newsdesk.gui.kit.widgets import STRETCH, column, frame, row
from newsdesk.gui.timeline.lanes import Lanes
from newsdesk.gui.timeline.layout import GUTTER, RIGHT_MARGIN, USUAL_SECONDS, Viewport
from newsdesk.gui.timeline.overview import OverviewStrip
from newsdesk.gui.timeline.scene import TimelineState


class Timeline(QFrame):
    def __init__(self, state: TimelineState) -> None:
        super().__init__()
        self._state, self._session = state, state.session
        self.viewport = viewport = Viewport()
        self.lanes = Lanes(state, viewport)
        playback, actions = self._session.playback, self._session.actions
        actions.bind(
            {
                "zoom.out": lambda: viewport.zoom(0.5, playback.time),
                "zoom.in": lambda: viewport.zoom(2, playback.time),
                "zoom.whole": lambda: viewport.show(0, viewport.duration),
            }
        )
        zooms = {"zoom.out": "minus", "zoom.in": "add", "zoom.whole": "fit"}
        buttons = [actions.button(name, picture=picture, look="flat") for name, picture in zooms.items()]
        corner = frame(row(*buttons, STRETCH, spacing=0, margins=(4, 0, 0, 0)))
        corner.setFixedWidth(GUTTER)
        top = row(corner, OverviewStrip(state, viewport), spacing=0, margins=(0, 0, RIGHT_MARGIN, 0))
        self.setProperty("look", "card")
        self.setLayout(column(top, self.lanes, spacing=4, margins=(1, 8, 1, 4)))

        # What was in view when the playhead was last in it. Any other view is one that the user scrolled to.
        self._followed: Span | None = viewport.span
        state.changed.connect(lambda: viewport.set_duration(state.duration))
        self._session.opened.connect(lambda: viewport.show(0, USUAL_SECONDS))
        self._session.row_changed.connect(self._show_turn)
        playback.state_changed.connect(self._resume_following)
        playback.moved.connect(self._follow)

    def _show_turn(self) -> None:
        if (turn := self._session.turn) and not self._session.playback.playing:
            in_sight = turn.overlap(self.viewport.span)
            if in_sight < min(turn.duration, 0.2 * self.viewport.seconds) or not in_sight:
                self.viewport.show(turn.start - 0.08 * self.viewport.seconds)

    def _resume_following(self) -> None:
        self._followed = self.viewport.span

    def _follow(self, time: float) -> None:
        if self._session.playback.playing and self._followed == self.viewport.span:
            self.viewport.reveal(time)
        self._followed = self.viewport.span if self.viewport.span.contains(time) else None
