"""What a saved video shows while a recording with no picture is heard."""

import warnings

import av
import numpy as np
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from newsdesk.core.colours import DARK
from newsdesk.core.fonts import FONTS
from newsdesk.video.fitting import Size

_MOST_CHARACTERS = 90
# As shares of the card's width.
_WIDEST_LINE, _TITLE_SIZE, _DETAIL_SIZE = 0.86, 0.045, 0.024
# So that a point is a pixel.
_DOTS_PER_INCH = 72


def drawn_card(title: str, detail: str, size: Size) -> av.VideoFrame:
    figure = Figure((size[0] / _DOTS_PER_INCH, size[1] / _DOTS_PER_INCH), _DOTS_PER_INCH, facecolor=DARK.window)
    canvas = FigureCanvasAgg(figure)
    _write(figure, title, 0.52, _TITLE_SIZE, DARK.text)
    _write(figure, detail, 0.42, _DETAIL_SIZE, DARK.muted)
    canvas.draw()  # type: ignore[no-untyped-call]
    pixels = np.asarray(canvas.buffer_rgba())[..., :3]  # type: ignore[no-untyped-call]
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")


def _write(figure: Figure, text: str, height: float, size: float, colour: str) -> None:
    """One line, made smaller until it fits. It is left out if no font has its letters, which would show as boxes."""
    text, installed = " ".join(text.split()), set(font_manager.fontManager.get_font_names())
    text = text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"
    width, family = figure.bbox.width, [name for name in FONTS if name in installed]
    line = figure.text(0.5, height, text, size=size * width, color=colour, family=family, ha="center", parse_math=False)
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        line.set_fontsize(size * width * min(1.0, _WIDEST_LINE * width / max(1.0, line.get_window_extent().width)))
    line.set_visible(not any("missing from" in str(each.message) for each in complaints))
