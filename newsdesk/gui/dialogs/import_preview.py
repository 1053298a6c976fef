"""The question asked about a file whose tiers or columns could be read in several ways."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from newsdesk.core.broadcast import Turn
from newsdesk.core.span import clock
from newsdesk.formats.labels import LABELS, spelled
from newsdesk.formats.registry import Preview, preview
from newsdesk.formats.source import FileLayout, ReadOptions
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import Button, Choice, Dialog, ShortenedLabel, column, frame, label, row, set_look
from newsdesk.gui.state.jobs import Jobs, Lane
from newsdesk.jobs.job import Job
from newsdesk.text.english import plural
from newsdesk.workflows.importing.batch import Doubt

# A result of the dialog, beside Accepted and Rejected: leave these files out, and ask about the next.
SKIPPED = 2
_COLUMNS = {"Start": 84, "End": 84, "Speaker": 130, **{name.title(): 100 for name in LABELS}, "Text": 200}
_VISIBLE_PARTS = 6


class PreviewDialog(Dialog):
    def __init__(self, jobs: Jobs, doubts: Sequence[Doubt], more_follow: bool, parent: QWidget) -> None:
        layout = doubts[0].preview.layout
        assert layout
        super().__init__(f"Check the {layout.noun}s", parent)
        self._jobs, self._path, self._noun = jobs, doubts[0].path, layout.noun
        self.choices: dict[str, Choice] = {}
        self._asked: ReadOptions | None = None
        self.turns = Listing("The turns that would be imported", _COLUMNS, _cells)
        self.status = label(wrap=True)
        others = len(doubts) - 1
        self.confirm = Button(f"Import {len(doubts)} files" if others else "Import", self.accept, look="primary")
        self.confirm.setDefault(True)
        skip = [Button("Skip", partial(self.done, SKIPPED))] if more_follow else []
        subject = self._path.name + (f" and {plural(others, 'file')} with the same {layout.noun}s" if others else "")
        question = label(f"What does each {layout.noun} hold?", "heading")
        advice = ShortenedLabel(f"{subject}. This is a guess: change whatever is wrong.", "muted")
        buttons = row(self.status, Button("Cancel", self.reject), *skip, self.confirm, grow=self.status)
        parts = question, advice, 4, self._parts(layout), 4, label("RESULT", "section"), self.turns, 4, buttons
        self.setLayout(column(*parts, margins=(20, 18, 20, 16), grow=self.turns))
        self.resize(860, 600)
        self._show(None, doubts[0].preview)
        next(iter(self.choices.values()), self.confirm).setFocus()

    def options(self) -> ReadOptions:
        uses = {name: box.currentData() for name, box in self.choices.items()}
        return ReadOptions(tiers=uses) if self._noun == "tier" else ReadOptions(columns=uses)

    def done(self, result: int) -> None:
        self._asked = None
        super().done(result)

    def _parts(self, layout: FileLayout) -> QWidget:
        grid = QGridLayout()
        grid.setContentsMargins(12, 8, 12, 8)
        grid.setHorizontalSpacing(16)
        grid.setColumnMinimumWidth(0, 140)
        grid.setColumnStretch(2, 1)
        for index, part in enumerate(layout.parts):
            is_numbered = layout.noun == "column" and part.name.isdigit()
            name = f"Column {part.name}" if is_numbered else part.name or "(unnamed)"
            box = self.choices[part.name] = Choice(f"What {name} holds", layout.uses, part.use)
            box.currentIndexChanged.connect(self._chosen)
            for place, widget in enumerate((ShortenedLabel(name), box, ShortenedLabel(part.sample, "muted"))):
                grid.addWidget(widget, index, place)
        inside, area = frame(grid), QScrollArea(widgetResizable=True)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(inside)
        inside.setAutoFillBackground(False)
        area.viewport().setAutoFillBackground(False)
        shown = min(1.0, (_VISIBLE_PARTS + 0.5) / max(1, len(layout.parts)))
        area.setFixedHeight(round(inside.sizeHint().height() * shown) + 2)
        return frame(column(area, margins=(1, 1, 1, 1)), "card")

    def _chosen(self) -> None:
        options = self._asked = self.options()
        self._jobs.submit(
            Job(preview, self._path, options),
            lane=Lane.FILES,
            on_done=partial(self._show, options),
            on_failed=lambda error: self._show(options, Preview(None, error=str(error))),
        )

    def _show(self, options: ReadOptions | None, reading: Preview) -> None:
        if options is not self._asked:
            return
        self.turns.show_items(reading.first_turns)
        for name in LABELS:
            unused = not any(spelled(turn)[name] for turn in reading.first_turns)
            self.turns.setColumnHidden(list(_COLUMNS).index(name.title()), unused)
        found = f"{plural(reading.turns, 'turn')}, {plural(reading.speakers, 'speaker')}"
        self.status.setText(reading.error[:1].upper() + reading.error[1:] or found)
        set_look(self.status, "error" if reading.error else "muted")
        self.confirm.setEnabled(not reading.error)


def _cells(turn: Turn) -> list[str]:
    labels, about = spelled(turn), "≈ " if turn.estimated else ""
    times = [f"{about}{clock(time)}.{int(time * 10) % 10}" for time in (turn.start, turn.end)]
    return [*times, turn.speaker, *(labels[name] for name in LABELS), turn.text]
