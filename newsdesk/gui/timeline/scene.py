"""The open broadcast as arrays, so that drawing thousands of turns is quick."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from newsdesk.audio.peaks import Peaks
from newsdesk.core.broadcast import Role
from newsdesk.gui.session import Session
from newsdesk.project.desk import Change

ROLES = (None, *Role)
_ROLE_NUMBERS = {role: number for number, role in enumerate(ROLES)}


class Stories(NamedTuple):
    """Each run of turns that show one topic, all labelled or all suggested."""

    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    topics: NDArray[np.object_]
    labelled: NDArray[np.bool_]


class Scene:
    def __init__(self, session: Session) -> None:
        self._session = session
        turns, suggestions = session.turns, session.suggestions
        self.starts = np.array([turn.start for turn in turns], float)
        self.ends = np.array([turn.end for turn in turns], float)
        numbers: dict[str, int] = {}
        self.speakers = np.array([numbers.setdefault(turn.speaker, len(numbers)) for turn in turns], int)
        # In order of first appearance.
        self.names = list(numbers)
        self.scores = np.array([suggestion.score for suggestion in suggestions], float)
        nothing = [0] * len(turns)
        self._suggested_roles = np.array([_ROLE_NUMBERS[each.role] for each in suggestions] or nothing, int)
        self._suggested = np.array([bool(each.summary) for each in suggestions] or nothing, bool)
        self._labels = np.zeros((len(turns), 4), int)
        self.relabel(range(len(turns)))

    def relabel(self, rows: Collection[int]) -> None:
        """Take in new labels on those turns."""
        turns = [self._session.turns[row] for row in rows]
        if turns:
            self._labels[list(rows)] = [
                (_ROLE_NUMBERS[t.role], t.summary is True, t.summary is not None, t.topic is not None) for t in turns
            ]
        self.role_labelled, self.marked, self.reviewed, topic_labelled = self._labels.T > 0
        # Indexes into ROLES, of the label or else the suggestion.
        self.roles = np.where(self.role_labelled, self._labels[:, 0], self._suggested_roles)
        self.suggested = self._suggested & ~self.reviewed
        topics = np.array(self._session.labeller.shown_topics if len(self.starts) else [], object)
        changes = (topics[1:] != topics[:-1]) | (topic_labelled[1:] != topic_labelled[:-1])
        firsts = np.flatnonzero(np.concatenate(([True], changes))[: len(topics)])
        lasts = np.append(firsts[1:], len(topics))[: len(firsts)] - 1
        known = np.not_equal(topics[firsts], np.array(None))
        firsts, lasts = firsts[known], lasts[known]
        self.stories = Stories(self.starts[firsts], self.ends[lasts], topics[firsts], topic_labelled[firsts])


class Stage(QObject):
    """Keeps the scene in step with the session, building it only when something is drawn."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.peaks: Peaks | None = None
        self._scene: Scene | None = None
        session.opened.connect(self._outdate)
        session.suggestions_changed.connect(self._outdate)
        session.changed.connect(self._take_in)
        session.misses_changed.connect(self.changed)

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

    def _take_in(self, change: Change) -> None:
        if change.turns or not self._scene:
            self._outdate()
        else:
            self._scene.relabel(change.rows)
            self.changed.emit()

    def _outdate(self) -> None:
        self._scene = None
        self.changed.emit()
