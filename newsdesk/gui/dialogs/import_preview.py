"""The question of how to read a file of turns, with the turns that each answer gives."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from newsdesk.core.broadcast import Turn
from newsdesk.core.span import clock
from newsdesk.formats.codes import heading_of
from newsdesk.formats.fields import spelled
from newsdesk.formats.labels import LABELS
from newsdesk.formats.registry import Preview
from newsdesk.formats.source import ReadOptions
from newsdesk.gui.dialogs.import_choices import LayoutChoices, ReadingChoices
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import Button, Dialog, ShortenedLabel, column, label, row, set_look, timer
from newsdesk.gui.state.jobs import Jobs, Lane
from newsdesk.jobs.job import Job
from newsdesk.text.english import capitalised, plural
from newsdesk.workflows.importing.batch import Doubt, preview_beside

# A result of the dialog, beside Accepted and Rejected: leave these files out, and ask about the next.
SKIPPED = 2
_COLUMNS = {"Start": 84, "End": 84, "Speaker": 120}
_LABEL_WIDTH, _ALL_LABELS_WIDTH = 100, 420
# A long file is not read again for each key of an offset.
_TYPING_MILLISECONDS = 150


class PreviewDialog(Dialog):
    def __init__(self, jobs: Jobs, doubts: Sequence[Doubt], more_follow: bool, parent: QWidget) -> None:
        self._doubt, seen, others = doubts[0], doubts[0].preview, len(doubts) - 1
        title, question = _wording(seen)
        super().__init__(title, parent)
        self._jobs, self._fields = jobs, list[str]()
        self._asked: ReadOptions | None = None
        self._typing = timer(self, _TYPING_MILLISECONDS, self._read_again)
        self.uses, self.reading = LayoutChoices(), ReadingChoices(seen)
        self.uses.changed.connect(self._read_again)
        self.reading.changed.connect(self._typing.start)
        # The names of tiers and columns are text too.
        self.reading.encoding.currentIndexChanged.connect(self.uses.forget)
        self.turns = Listing("The turns that would be imported", _COLUMNS, self._cells)
        self.status = label(wrap=True)
        self.confirm = Button(f"Import {len(doubts)} files" if others else "Import", self.accept, look="primary")
        self.confirm.setDefault(True)
        skip = [Button("Skip", partial(self.done, SKIPPED))] if more_follow else []
        subject = self._doubt.path.name + (f" and {plural(others, 'file')} like it" if others else "")
        heading = label(question, "heading"), ShortenedLabel(f"{subject}. Change whatever is wrong.", "muted")
        buttons = row(self.status, Button("Cancel", self.reject), *skip, self.confirm, grow=self.status)
        parts = *heading, 4, self.uses, self.reading, 4, label("RESULT", "section"), self.turns, 4, buttons
        self.setLayout(column(*parts, margins=(20, 18, 20, 16), grow=self.turns))
        self.resize(860, 660 if seen.layout else 560)
        self._show(None, seen)
        asked_about = self.reading.encoding if seen.encoding_in_doubt else self.reading.offset
        if seen.layout and seen.layout.is_doubtful and self.uses.boxes:
            offered = (box for box, part in zip(self.uses.boxes, seen.layout.parts, strict=True) if part.offer)
            asked_about = self.uses.boxes[0] if seen.layout.ambiguous else next(offered)
            self.uses.reveal(asked_about)
        asked_about.setFocus()
        if seen.layout and seen.layout.offers:
            self._read_again()

    def options(self) -> ReadOptions:
        return replace(self.reading.options(), codebook=self._doubt.codebook, **self.uses.chosen())

    def accept(self) -> None:
        if not self.reading.mistake:
            super().accept()

    def done(self, result: int) -> None:
        self._asked = None
        self._typing.stop()
        super().done(result)

    def _read_again(self) -> None:
        options = self._asked = self.options()
        if self.reading.mistake:
            self._say(self.reading.mistake, is_error=True)
            return
        self._jobs.submit(
            Job(preview_beside, self._doubt.path, self._doubt.recording, options),
            lane=Lane.FILES,
            on_done=partial(self._show, options),
            on_failed=lambda error: self._show(options, Preview(None, error=str(error))),
        )

    def _show(self, options: ReadOptions | None, seen: Preview) -> None:
        if options is not self._asked:
            return
        self.uses.offer(seen.layout)
        self.reading.describe(seen)
        self._show_turns(seen.first_turns)
        # The error itself would name an option of the commands.
        error = (
            "Choose its encoding" if seen.error and seen.encoding_in_doubt and not seen.guessed_encoding else seen.error
        )
        self._say(error or f"{plural(seen.turns, 'turn')}, {plural(seen.speakers, 'speaker')}", is_error=bool(error))

    def _show_turns(self, turns: Sequence[Turn]) -> None:
        """With a column for each kind of label that they have."""
        names = dict.fromkeys([*LABELS, *(name for turn in turns for name in turn.codes), "note"])
        fields = {name: name if name in (*LABELS, "note") else heading_of(name) for name in names}
        fields = {name: field for name, field in fields.items() if any(spelled(turn)[field] for turn in turns)}
        self._fields = list(fields.values())
        self.turns.show_items(turns, headings=[*_COLUMNS, *map(capitalised, fields), "Text"])
        widths = [*_COLUMNS.values(), *(min(_LABEL_WIDTH, _ALL_LABELS_WIDTH // len(fields)) for _ in fields)]
        for index, width in enumerate(widths):
            self.turns.setColumnWidth(index, width)

    def _cells(self, turn: Turn) -> list[str]:
        labels, about = spelled(turn), "≈ " if turn.estimated else ""
        times = [f"{about}{clock(time)}.{int(time * 10) % 10}" for time in (turn.start, turn.end)]
        return [*times, turn.speaker, *(labels[field] for field in self._fields), turn.text]

    def _say(self, status: str, *, is_error: bool) -> None:
        self.status.setText(capitalised(status))
        set_look(self.status, "error" if is_error else "muted")
        self.confirm.setEnabled(not is_error)


def _wording(seen: Preview) -> tuple[str, str]:
    """The dialog's title and its question."""
    if seen.layout and seen.layout.ambiguous:
        return f"Check the {seen.layout.noun}s", f"What does each {seen.layout.noun} hold?"
    if seen.encoding_in_doubt:
        return "Check the encoding", "Do the letters look right?"
    if seen.layout and seen.layout.offers:
        return "New variables", f"Make variables of these {seen.layout.noun}s?"
    return "Import with options", "How is it to be read?"
