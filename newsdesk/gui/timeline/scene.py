"""The open broadcast as arrays, so that drawing thousands of turns is quick."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from newsdesk.audio.peaks import Peaks
from newsdesk.core.broadcast import Kind, Story
from newsdesk.core.variables import Variable, named
from newsdesk.gui.state.session import Session
from newsdesk.gui.timeline.colouring import Colouring
from newsdesk.project.editing.editor import Change


class StoryBars(NamedTuple):
    """Turns in a row that show one story, all labelled or all suggested."""

    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    titles: NDArray[np.object_]
    labelled: NDArray[np.bool_]
    # Which unbroken stretch of a story each is part of.
    runs: NDArray[np.intp]
    first_rows: NDArray[np.intp]


class Scene:
    def __init__(self, session: Session, coloured_by: Variable) -> None:
        self._session, self.colouring = session, Colouring(session, coloured_by)
        turns, suggestions = session.turns, session.suggestions
        self.starts = np.array([turn.start for turn in turns], float)
        self.ends = np.array([turn.end for turn in turns], float)
        numbers: dict[str, int] = {}
        self.speakers = np.array([numbers.setdefault(turn.speaker, len(numbers)) for turn in turns], int)
        # In order of first appearance.
        self.names = list(numbers)
        self.scores = np.array([suggestion.score for suggestion in suggestions], float)
        self._suggested = np.array([bool(each.summary) for each in suggestions] or [False] * len(turns), bool)
        self._labels = np.zeros((len(turns), 3), bool)
        self.relabel(range(len(turns)))

    def relabel(self, rows: Collection[int]) -> None:
        """Take in new labels on those turns."""
        all_turns = self._session.turns
        if turns := [all_turns[row] for row in rows]:
            self._labels[list(rows)] = [(t.summary is True, t.summary is not None, t.topic is not None) for t in turns]
            self.colouring.relabel(rows)
        self.marked, self.reviewed, story_labelled = self._labels.T.copy()
        self.suggested = self._suggested & ~self.reviewed
        self.stories = self._story_bars(self._session.labeller.runs if all_turns else [], story_labelled)

    def _story_bars(self, runs: Sequence[tuple[Story | None, range]], labelled: NDArray[np.bool_]) -> StoryBars:
        run_starts = np.array([rows.start for _, rows in runs], int)
        edges = np.union1d(np.append(run_starts, len(labelled)), np.flatnonzero(np.diff(labelled)) + 1)
        firsts, lasts = edges[:-1], edges[1:] - 1
        numbers = np.searchsorted(run_starts, firsts, "right") - 1
        titles = np.array([story and story.title for story, _ in runs], object)[numbers]
        bars = self.starts[firsts], self.ends[lasts], titles, labelled[firsts], numbers, firsts
        known = np.not_equal(titles, np.array(None))
        return StoryBars(*(column[known] for column in bars))


class TimelineState(QObject):
    """Keeps the scene in step with the session, building it only when something is drawn."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.peaks: Peaks | None = None
        self._scene: Scene | None = None
        session.opened.connect(self._outdate)
        session.codebook_changed.connect(self._outdate)
        session.suggestions_changed.connect(self._outdate)
        session.changed.connect(self._take_in)
        session.misses_changed.connect(self.changed)

    @property
    def scene(self) -> Scene:
        self._scene = self._scene or Scene(self.session, self.variable)
        return self._scene

    @property
    def variable(self) -> Variable:
        """The one that colours the turns."""
        name, variables = self.session.place.coloured_by, self.session.variables
        return variables.get(name) or named(self.session.codes, name) or variables[Kind.ROLE]

    def colour_by(self, name: str) -> None:
        self.session.place.coloured_by = name
        self.session.keep_place()
        self._outdate()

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
