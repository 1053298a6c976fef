"""Frames as they are meant to be seen: upright, in square pixels, with no combing, and of a given size."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import NamedTuple

import av
from av.filter import Graph
from av.video.reformatter import ColorRange

from newsdesk.video.footage import Frame

# A width and a height.
Size = tuple[int, int]

_Filter = tuple[str, str]
_TURNS: tuple[list[_Filter], ...] = (
    [],
    [("transpose", "cclock")],
    [("hflip", ""), ("vflip", "")],
    [("transpose", "clock")],
)
# FFmpeg's numbers for colour spaces.
_HD_COLOURS, _UNSTATED_COLOURS = 1, 2
_TALLEST_STANDARD_DEFINITION = 576


class _Kind(NamedTuple):
    """All that the filters depend on. Any of it may change from one frame to the next."""

    width: int
    height: int
    pixel_format: str
    colours: int
    colour_range: int
    is_interlaced: bool
    quarter_turns: int
    shown_size: tuple[float, float]

    @classmethod
    def of(cls, frame: Frame) -> "_Kind":
        image = frame.image
        # Players take high definition to have its own colours, where FFmpeg would assume those of standard definition.
        is_unstated_hd = image.colorspace == _UNSTATED_COLOURS and image.height > _TALLEST_STANDARD_DEFINITION
        colours = _HD_COLOURS if is_unstated_hd else image.colorspace
        coding = image.format.name, colours, image.color_range, image.interlaced_frame
        return cls(image.width, image.height, *coding, frame.quarter_turns, frame.shown_size)

    def suits_file(self, size: Size) -> bool:
        is_hd = (self.pixel_format, self.colours) == ("yuv420p", _HD_COLOURS) and self.colour_range != ColorRange.JPEG
        return is_hd and not self.quarter_turns and self.shown_size == (self.width, self.height) == size


class ScreenFitter:
    """Takes frames in any order, so it shows one field of an interlaced frame."""

    def __init__(self) -> None:
        self._graph: Graph | None = None
        self._made_for: tuple[_Kind, Size] | None = None

    def fit(self, frame: Frame, box: Size) -> av.VideoFrame:
        """As large as the box allows, in BGRA."""
        kind = _Kind.of(frame)
        if not self._graph or self._made_for != (kind, box):
            filters = _scaling(kind, box, "flags=bilinear", "bgra")
            self._graph, self._made_for = _graph(kind, ("field", "top"), filters), (kind, box)
        self._graph.vpush(frame.image)
        return self._graph.vpull()


def fitted_for_file(frames: Iterable[Frame], size: Size) -> Iterator[av.VideoFrame]:
    """One for each frame: of just that size, with black bars if need be, in the colours of HD television."""
    for kind, run in groupby(frames, _Kind.of):
        scaling = _scaling(kind, size, "flags=bicubic:out_color_matrix=bt709:out_range=tv", "yuv420p")
        filters = [] if kind.suits_file(size) else [*scaling, ("pad", f"{size[0]}:{size[1]}:-1:-1")]
        graph = _graph(kind, ("bwdif", "send_frame"), filters)
        for frame in chain(run, [None]):
            graph.vpush(frame.image if frame else None)
            yield from _drained(graph)


def even_size(size: tuple[float, float], scale: float) -> Size:
    """Colour is stored for pixels in pairs."""
    return max(2, 2 * round(size[0] * scale / 2)), max(2, 2 * round(size[1] * scale / 2))


def _scaling(kind: _Kind, box: Size, options: str, pixel_format: str) -> list[_Filter]:
    width, height = even_size(kind.shown_size, min(box[0] / kind.shown_size[0], box[1] / kind.shown_size[1]))
    size = f"{height}:{width}" if kind.quarter_turns % 2 else f"{width}:{height}"
    if kind.colours == _HD_COLOURS:
        options += ":in_color_matrix=bt709"
    return [("scale", f"{size}:{options}"), ("format", pixel_format), *_TURNS[kind.quarter_turns], ("setsar", "1")]


def _graph(kind: _Kind, deinterlacer: _Filter, filters: list[_Filter]) -> Graph:
    graph = Graph()
    source = f"video_size={kind.width}x{kind.height}:pix_fmt={kind.pixel_format}:time_base=1/1000000:pixel_aspect=1"
    steps = [
        ("buffer", f"{source}:colorspace={kind.colours}:range={kind.colour_range}"),
        *([deinterlacer] if kind.is_interlaced else []),
        *filters,
        ("buffersink", ""),
    ]
    graph.link_nodes(*(graph.add(name, options or None) for name, options in steps)).configure()
    return graph


def _drained(graph: Graph) -> Iterator[av.VideoFrame]:
    while True:
        try:
            yield graph.vpull()
        except (av.BlockingIOError, av.EOFError):
            return
