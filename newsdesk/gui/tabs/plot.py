"""A chart that a worker drew, whose parts open their turns by mouse or by keyboard."""

from collections.abc import Sequence
from contextlib import suppress
from threading import Thread

from PySide6.QtCore import QBuffer, QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QImage, QImageReader, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from newsdesk.evaluation.report.picture import Picture, Spot
from newsdesk.gui.actions.registry import OWN_KEYS
from newsdesk.gui.kit.theme import theme, tint

STEPS = {Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1, Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1}
# Past this, a chart's lettering would dwarf the window's.
_MOST_ENLARGEMENT = 1.3


class Plot(QWidget):
    # Each carries a `Spot`, and `pointed` None when there is none.
    opened = Signal(object)
    pointed = Signal(object)
    _decoded = Signal(object, QImage)

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.StrongFocus)
        self.setProperty(OWN_KEYS, True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.picture: Picture | None = None
        self._spots: Sequence[Spot] = ()
        self.image = self._fitted = QImage()
        self._spot: Spot | None = None
        self.is_decoding = False
        self._decoded.connect(self._take_image)

    def show_picture(self, picture: Picture) -> None:
        self.picture, self._spots, self._spot = picture, picture.spots, None
        self.setAccessibleName(picture.title)
        self._fit()
        self.is_decoding = True
        Thread(target=self._decode, args=(picture,)).start()

    def box(self, spot: Spot) -> QRectF:
        area, (left, top, width, height) = self._area(), spot.box
        box = QRectF(left * area.width(), top * area.height(), width * area.width(), height * area.height())
        return box.translated(area.topLeft())

    def resizeEvent(self, event: QEvent) -> None:
        self._fit()

    def paintEvent(self, event: QEvent) -> None:
        area = self._area()
        pixels: QSize = (area.size() * self.devicePixelRatioF()).toSize()
        if self._fitted.size() != pixels and not self.image.isNull():
            self._fitted = self.image.scaled(pixels, mode=Qt.TransformationMode.SmoothTransformation)
        with QPainter(self) as painter:
            painter.drawImage(area, self._fitted)
            if self._spot:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(tint(theme.colours.text, 0.9), 1.5))
                painter.setBrush(tint(theme.colours.accent, 0.12))
                painter.drawRoundedRect(self.box(self._spot), 3, 3)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._spot_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (spot := self._spot_at(event.position())):
            self.opened.emit(spot)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.MouseFocusReason and self._spots:
            self._point_at(self._first_spot())

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (key := Qt.Key(event.key())) in STEPS and self._spots:
            self._point_at(self._next_spot(self._spot, key) if self._spot else self._first_spot())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self._spot:
            self.opened.emit(self._spot)
        else:
            super().keyPressEvent(event)

    def _first_spot(self) -> Spot:
        return self._spots[0]

    def _next_spot(self, spot: Spot, key: Qt.Key) -> Spot:
        return self._spots[(self._spots.index(spot) + STEPS[key]) % len(self._spots)]

    def _fit(self) -> None:
        self.setFixedHeight(round(self._area().height()))

    def _area(self) -> QRectF:
        width, height = self.picture.size if self.picture else (1, 0)
        scale = min(_MOST_ENLARGEMENT, self.width() / width)
        return QRectF(round((self.width() - scale * width) / 2), 0, round(scale * width), round(scale * height))

    def _spot_at(self, place: QPointF) -> Spot | None:
        return next((spot for spot in reversed(self._spots) if self.box(spot).contains(place)), None)

    def _point_at(self, spot: Spot | None) -> None:
        if spot is not self._spot:
            self._spot = spot
            self.setCursor(Qt.CursorShape.PointingHandCursor if spot and spot.cases else Qt.CursorShape.ArrowCursor)
            self.pointed.emit(spot)
            self.update()

    def _decode(self, picture: Picture) -> None:
        # A large chart takes several frames. QImageReader lets other threads run meanwhile; QImage.fromData does not.
        source = QBuffer()
        source.setData(picture.image)
        image = QImageReader(source, b"png").read()
        with suppress(RuntimeError):  # The window has closed.
            self._decoded.emit(picture, image)

    def _take_image(self, picture: Picture, image: QImage) -> None:
        if picture is self.picture:
            self.image, self._fitted, self.is_decoding = image, QImage(), False
            self.update()
