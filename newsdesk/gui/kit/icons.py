"""Line icons on a 24-unit grid, drawn in the theme's colours."""

from functools import lru_cache
from importlib.resources import files

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

_STAR = "M12 3.2l2.7 5.7 6.2.8-4.6 4.3 1.2 6.2-5.5-3.1-5.5 3.1 1.2-6.2-4.6-4.3 6.2-.8z"
_FILLED = {
    "play": "M8 5.5v13l11-6.5z",
    "pause": "M7 5.5h3v13H7zM14 5.5h3v13h-3z",
    "previous": "M18 6.5v11L9.5 12zM6 6v12",
    "next": "M6 6.5v11L14.5 12zM18 6v12",
    "star": _STAR,
    "flag": "M6 21V4h12l-3 4.5 3 4.5H6",
}
_OUTLINED = {
    "star-outline": _STAR,
    "add": "M12 5v14M5 12h14",
    "minus": "M5 12h14",
    "fit": "M4 6v12M20 6v12M8 12h8M10 9l-3 3 3 3M14 9l3 3-3 3",
    "close": "M6 6l12 12M18 6L6 18",
    "check": "M5 12.5l4.5 4.5L19 7.5",
    "pin": "M9 4h6l-1 6 3.5 4h-11L10 10zM12 14v6",
    "lock": "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
    "save": "M12 4v11M7.5 10.5L12 15l4.5-4.5M5 19.5h14",
    "up": "M6 14.5l6-6 6 6",
    "down": "M6 9.5l6 6 6-6",
    "edit": "M5 19l1-4L16.5 4.5l3 3L9 18z",
    "alert": "M12 4l9 16H3zM12 10v4M12 17v.1",
    "person": "M12 4a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM5 20a7 6 0 0 1 14 0",
    "sound": "M4 10v4M8 7v10M12 4v16M16 8v8M20 11v2",
    "text": "M5 7h14M5 12h14M5 17h9",
}
_PIXELS = 64


def icon(name: str, colour: str) -> QIcon:
    """`name` is one of the names above, or the data of an SVG path to outline."""
    return QIcon(picture(name, colour, _PIXELS))


def application_icon() -> QIcon:
    return QIcon(str(files("newsdesk.resources") / "newsdesk.svg"))


@lru_cache(maxsize=256)
def picture(name: str, colour: str, pixels: int) -> QPixmap:
    path, fill = (_FILLED[name], colour) if name in _FILLED else (_OUTLINED.get(name, name), "none")
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{path}" fill="{fill}" '
        f'stroke="{colour}" stroke-width="1.9" stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    pixmap = QPixmap(pixels, pixels)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(svg.encode())).render(painter)
    return pixmap
