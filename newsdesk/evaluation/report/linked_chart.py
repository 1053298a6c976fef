"""What all the charts share: a figure in the window's colours, and the parts of it that can be opened."""

import io
import warnings
from array import array
from collections.abc import Callable, Iterable
from typing import Any, Self, cast

from matplotlib import font_manager, rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from newsdesk.core.colours import Colours
from newsdesk.core.fonts import FONTS
from newsdesk.evaluation.report.picture import Picture, Spot

HALF, WIDE = 530, 1080
_DOTS_PER_INCH = 96
_POINT_RADIUS = 7
# Left, bottom, width and height in the data's units. A box with no size is a point.
Box = tuple[float, float, float, float]


class LinkedChart:
    """A chart calls `start` unless it has nothing to show, draws on the axes, and calls `link` for each part."""

    def __init__(self, colours: Colours, scale: float = 2) -> None:
        """`scale` is the image's pixels for each of the chart's."""
        self.colours, self._scale = colours, scale
        self._figure: Figure | None = None
        self._heading = ("", "")
        self._links: list[tuple[Axes, Box, str, array[int]]] = []

    def start(
        self, title: str, caption: str, size: tuple[int, int], rows: int = 1, columns: int = 1, **how: Any
    ) -> Any:
        """The grid of axes, always two-dimensional."""
        self._heading = title, caption
        inches = size[0] / _DOTS_PER_INCH, size[1] / _DOTS_PER_INCH
        self._figure = Figure(inches, _DOTS_PER_INCH, layout="constrained")
        return self._figure.subplots(rows, columns, squeeze=False, **how)

    def link(self, axes: Axes, box: Box, title: str, cases: Iterable[int] = ()) -> None:
        self._links.append((axes, box, title, array("I", sorted(cases))))

    def draw(self, key: str, plot: Callable[[Self], None], image_format: str) -> Picture | None:
        with rc_context(cast(Any, _style(self.colours))), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            plot(self)
            return self._picture(key, self._figure, image_format) if self._figure else None

    def _picture(self, key: str, figure: Figure, image_format: str) -> Picture:
        FigureCanvasAgg(figure)
        image, dpi = io.BytesIO(), self._scale * _DOTS_PER_INCH
        figure.savefig(image, format=image_format, dpi=dpi, metadata={"Date": None, "Creator": None})
        width, height = map(float, figure.bbox.size)
        spots = []
        for axes, (x, y, across, up), title, cases in self._links:
            xs, ys = axes.transData.transform([(x, y), (x + across, y + up)]).T.tolist()
            margin = 0 if across else _POINT_RADIUS
            left, top = min(xs) - margin, height - max(ys) - margin
            extent = abs(xs[1] - xs[0]) + 2 * margin, abs(ys[1] - ys[0]) + 2 * margin
            spots.append(Spot((left / width, top / height, extent[0] / width, extent[1] / height), title, cases))
        return Picture(key, *self._heading, (round(width), round(height)), image.getvalue(), spots)


def shortened(text: str, most: int = 26) -> str:
    """Cut in the middle, as names of broadcasts tend to differ at the end."""
    return text if len(text) <= most else f"{text[: most // 3]}…{text[-(most - most // 3 - 1) :]}"


def _style(colours: Colours) -> dict[str, Any]:
    installed = set(font_manager.fontManager.get_font_names())
    return {
        # Names and words come from users, and a dollar sign must not start a formula.
        "text.parse_math": False,
        "text.usetex": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "newsdesk",
        "font.family": [*(name for name in FONTS if name in installed), "sans-serif"],
        "font.size": 9,
        "axes.titlesize": 9.5,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "legend.frameon": False,
        "legend.fontsize": 8.5,
        "lines.markersize": 5,
        "grid.linewidth": 0.6,
        "hatch.linewidth": 0.5,
        **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 0),
        **dict.fromkeys(("figure.facecolor", "axes.facecolor", "savefig.facecolor"), colours.surface),
        **dict.fromkeys(("axes.edgecolor", "grid.color"), colours.border),
        **dict.fromkeys(("axes.labelcolor", "xtick.color", "ytick.color"), colours.muted),
        "text.color": colours.text,
    }
