"""What the listener must know about the summary: what it waits for, what it lacks, and what an edit pushed out."""

from PySide6.QtWidgets import QFrame, QWidget

from newsdesk.gui.kit.widgets import Button, column, label, row
from newsdesk.gui.state.session import Session
from newsdesk.gui.tabs.listen.planner import Planner
from newsdesk.summary.displacement import describe, seconds_to_bring_back

_MOST_CHARACTERS, _MOST_NAMED = 400, 3


class _Notice(QFrame):
    def __init__(self, *buttons: Button) -> None:
        super().__init__()
        self.setProperty("look", "banner")
        self.message = label(wrap=True)
        self.setLayout(row(self.message, *buttons, spacing=6, margins=(12, 4, 4, 4), grow=self.message))
        self.hide()

    def say(self, *sentences: str) -> None:
        text = " ".join(f"{sentence}." for sentence in sentences if sentence)
        self.message.setText(text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…")
        self.setVisible(bool(text))


class Notices(QWidget):
    def __init__(self, session: Session, planner: Planner) -> None:
        super().__init__()
        self._session, self._planner = session, planner
        self._analyze = Button("Analyze", planner.sources.analyze, tip="Find the turns and words that are lacking")
        self._bring_back = session.actions.button("listen.bring_back", "Bring back")
        dismiss = Button(slot=planner.forget_displaced, look="flat", picture="close", tip="Dismiss")
        self.lacking, self.displaced = _Notice(self._analyze), _Notice(self._bring_back, dismiss)
        self.setLayout(column(self.lacking, self.displaced, spacing=4))
        session.actions.bind({"listen.bring_back": self._restore})
        planner.planned.connect(self._show)
        session.jobs.changed.connect(lambda: self._show() if planner.awaited else None)
        self.hide()

    def _show(self) -> None:
        planner, summary = self._planner, self._planner.lineup.summary
        count = summary.pins_left_out
        pins = "A pinned cut does" if count == 1 else f"{count} pinned cuts do"
        crowded = f"{pins} not fit into this length. Make the summary longer, or unpin something" if count else ""
        self.lacking.say(self._waiting(), planner.lacks, crowded or ("" if planner.awaited else summary.omissions))
        self._analyze.setVisible(bool(planner.saved and planner.sources.unanalyzed))
        lost = planner.displaced
        self.displaced.say(f"Making room for your edit {describe(lost, summary)}" if lost else "")
        longer = f" (+{seconds_to_bring_back(lost, summary):.0f} s)" if summary.asked else ""
        self._bring_back.set_text(f"Bring back{longer}")
        self.setVisible(not (self.lacking.isHidden() and self.displaced.isHidden()))

    def _waiting(self) -> str:
        planner = self._planner
        if not (awaited := planner.awaited):
            return ""
        jobs, total = planner.sources.awaited, len(planner.broadcast_ids)
        names = [f"{name} ({jobs[name].done:.0%})" if jobs[name].doing else name for name in awaited[:_MOST_NAMED]]
        more = f" and {len(awaited) - _MOST_NAMED} more" if len(awaited) > _MOST_NAMED else ""
        ready = f". So far this digest holds {planner.sources.ready} of its {total} broadcasts" if total > 1 else ""
        return f"Waiting for the analysis of {', '.join(names)}{more}{ready}"

    def _restore(self) -> None:
        if self._planner.displaced:
            self._planner.bring_back()
        else:
            self._session.said.emit("Nothing was pushed out")
