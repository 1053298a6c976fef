"""The project's podcast feeds: adding one, and removing one."""

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from newsdesk.core.errors import NewsdeskError
from newsdesk.core.feeds import is_address
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import STRETCH, Button, Dialog, ask, column, frame, label, named, row
from newsdesk.gui.state.session import Session
from newsdesk.workflows.feeds.following import FeedRequest, FollowedFeed, feeds, remove_feed


class FeedsDialog(Dialog):
    """Accepted once `request` is to be fetched."""

    def __init__(self, session: Session, parent: QWidget, request: FeedRequest | None = None) -> None:
        super().__init__("Podcast feeds", parent)
        self._project, request = session.project, request or FeedRequest("")
        self.address = named(QLineEdit(request.address, placeholderText="https://example.org/news.xml"), "Address")
        self.latest = named(QSpinBox(maximum=9999, value=request.latest), "How many of its latest episodes to fetch")
        self.size_limit = named(QSpinBox(suffix=" MB", minimum=1, maximum=99_999, singleStep=500), "Size limit")
        self.size_limit.setValue(request.size_limit)
        self.share = QCheckBox("It is public: keep its address in the project, for colleagues")
        self.share.setChecked(request.share_address)
        self.share.setToolTip("Otherwise it stays on this computer, since a private feed's address is its password")
        self.error = label(look="error", wrap=True)
        form = QFormLayout(verticalSpacing=8, horizontalSpacing=12)
        form.addRow("Address", self.address)
        form.addRow("Latest", row(self.latest, label("episodes, of at most"), self.size_limit, label("each"), STRETCH))
        form.addRow("", self.share)
        add = Button("Add the feed", self.accept, look="primary")
        add.setDefault(True)

        self.list = Listing[FollowedFeed]("Feeds", {"Feed": 270, "From": 0}, lambda feed: (feed.title, feed.source))
        self.list.setMinimumHeight(150)
        key = session.actions.key_text("feeds.digest")
        hint = label(f"{key} fetches what is new in these, and plays its digest." if key else "", "muted")
        removing = row(hint, STRETCH, Button("Remove…", self._remove))
        self._followed = frame(column(label("This project follows", "heading"), self.list, removing, 10))
        adding = column(label("Add an RSS or Atom feed", "heading"), form, self.error)
        buttons = row(STRETCH, Button("Close", self.reject), add)
        self.setLayout(column(self._followed, adding, buttons, margins=(20, 18, 20, 16), grow=self._followed))
        self.setMinimumWidth(600)
        self._show_feeds()
        self.address.setFocus()

    @property
    def request(self) -> FeedRequest:
        typed = self.address.text().strip()
        address = typed if is_address(typed) else f"https://{typed}"
        return FeedRequest(address, self.latest.value(), self.size_limit.value(), self.share.isChecked())

    def accept(self) -> None:
        if self.address.text().strip() and self.request.address.lower().startswith(("http://", "https://")):
            super().accept()
        else:
            self.error.setText("Give the feed's address, which starts with http:// or https://")
            self.address.setFocus()

    def _show_feeds(self) -> None:
        try:
            self.list.show_items(feeds(self._project), max(0, self.list.row))
        except NewsdeskError as error:
            self.error.setText(str(error))
        self._followed.setVisible(bool(self.list.items))
        self.adjustSize()

    def _remove(self) -> None:
        feed, detail = self.list.item, "Its episodes stay in the project. To follow it again you will need its address."
        if feed and ask(self, f"Stop following {feed.title}?", detail, "Remove"):
            try:
                remove_feed(self._project, feed.id)
            except NewsdeskError as error:
                self.error.setText(str(error))
            self._show_feeds()
