"""The open broadcast as arrays, so that drawing thousands of turns is quick."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from newsdesk.audio.peaks import Peaks
from newsdesk.core.broadcast import Role
from newsdesk.gui.session import Session

ROLES = (None, *Role)
_ROLE_NUMBERS = {role: number for number, role in enumerate(ROLES)}


class Story(NamedTuple):
    start: float
    end: float
    topic: str
    labelled: bool
    row: int


class Scene:
    def __init__(self, session: Session) -> None:
        turns, suggestions = session.turns, session.suggestions
        self.starts = np.array([turn.start for turn in turns], float)
        self.ends = np.array([turn.end for turn in turns], float)
        numbers: dict[str, int] = {}
        self.speakers = np.array([numbers.setdefault(turn.speaker, len(numbers)) for turn in turns], int)
        # In order of first appearance.
        self.names = list(numbers)
        # Indexes into ROLES, of the label or else the suggestion.
        self.roles = np.array([_ROLE_NUMBERS[turn.role] for turn in turns], int)
        self.role_labelled = self.roles > 0
        self.marked = np.array([turn.summary is True for turn in turns], bool)
        self.reviewed = np.array([turn.summary is not None for turn in turns], bool)
        self.scores = np.array([suggestion.score for suggestion in suggestions], float)
        self.suggested = np.zeros(len(turns), bool)
        if suggestions:
            self.suggested = np.array([bool(suggestion.summary) for suggestion in suggestions]) & ~self.reviewed
            self.roles = np.where(self.role_labelled, self.roles, [_ROLE_NUMBERS[s.role] for s in suggestions])
        self.stories: list[Story] = []
        topics = session.labeller.shown_topics if turns else []
        row = 0
        for (topic, labelled), run in groupby(zip(topics, [turn.topic is not None for turn in turns], strict=True)):
            stop = row + len(list(run))
            if topic is not None:
                self.stories.append(Story(turns[row].start, turns[stop - 1].end, topic, labelled, row))
            row = stop


class Stage(QObject):
    """Keeps the scene in step with the session, building it only when something is drawn."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.peaks: Peaks | None = None
        self._scene: Scene | None = None
        for signal in (session.opened, session.changed, session.suggestions_changed, session.misses_changed):
            signal.connect(self._outdate)

    @property
    def scene(self) -> Scene:
        self._scene = self._scene or Scene(self.session)
        return self._scene

    @property
    def duration(self) -> float:
        return max(float(self.scene.ends.max(initial=0)), self.peaks.duration if self.peaks else 0)

    def set_peaks(self, peaks: Peaks | None) -> None:
        self.peaks = peaks
        self.changed.emit()

    def _outdate(self) -> None:
        self._scene = None
        self.changed.emit()
