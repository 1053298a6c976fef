"""What Search and Team share: a list of passages from any broadcast, each of which can be heard or opened."""

from abc import abstractmethod
from typing import Generic, NamedTuple

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from newsdesk.core.span import Span
from newsdesk.gui.kit.listing import Item, Listing
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.tabs.annotate.transport import ONE_TURN


class Passage(NamedTuple):
    broadcast: str
    turn: str
    span: Span


class PassageList(QWidget, Generic[Item]):
    def __init__(self, session: Session, listing: Listing[Item]) -> None:
        super().__init__()
        self.session, self.listing = session, listing
        listing.row_chosen.connect(self.play)
        listing.doubleClicked.connect(self.open_in_annotate)
        session.broadcasts_changed.connect(self.refresh_if_shown)

    @abstractmethod
    def passage(self, item: Item) -> Passage: ...

    @abstractmethod
    def refresh(self) -> None: ...

    def refresh_if_shown(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.refresh()

    def toggle_play(self) -> None:
        if self.session.playback.playing:
            self.session.playback.pause()
        else:
            self.play()

    def play(self) -> None:
        if span := self._go_there():
            self.session.playback.play_spans([span], ONE_TURN)

    def open_in_annotate(self) -> None:
        if self._go_there():
            self.session.show_tab(Tab.ANNOTATE)

    def _go_there(self) -> Span | None:
        if (item := self.listing.item) is None:
            return None
        broadcast, turn, span = self.passage(item)
        if not (self.session.open(broadcast) and self.session.editor):
            return None
        if (row := self.session.editor.index.counterpart(turn, span)) is not None:
            self.session.select(row)
        return span
