"""TTML and its profiles (DFXP, IMSC, EBU-TT, SMPTE-TT, iTT), whose timing ttconv works out."""

import logging
import re
from collections.abc import Iterator
from logging.handlers import BufferingHandler
from math import inf
from xml.etree.ElementTree import Element, ElementTree, ParseError, fromstring

from ttconv import model
from ttconv.imsc import reader

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats import limits
from newsdesk.formats.captions.block import Block, escaped
from newsdesk.formats.captions.turns import turns_of
from newsdesk.formats.source import SourceFile
from newsdesk.formats.tiers.xml import has_root, scan_xml
from newsdesk.formats.timecode import FrameRate
from newsdesk.formats.times import timestamp
from newsdesk.text.languages import language_code
from newsdesk.transcripts.estimate import Times, fill_times

_TT = "http://www.w3.org/ns/ttml"
_DRAFTS = re.compile(r"http://www\.w3\.org/2006/\d\d/ttaf1")
_PARAMETER, _METADATA, _XML = f"{{{_TT}#parameter}}", f"{{{_TT}#metadata}}", "{http://www.w3.org/XML/1998/namespace}"
# XML cannot hold these, so they can carry a speaker's name through ttconv, which keeps none.
_NAME_START, _NAME_END = "\x02", "\x03"
_FOR_EVER = 10**9
_BAD_TIME = re.compile(r"Bad (?:begin|end|dur) attribute value: (.*)", re.I | re.S)


def recognises(source: SourceFile) -> bool:
    return has_root(source, r"(?:\w+:)?tt")


def read(source: SourceFile) -> list[Broadcast]:
    root = _parse(source)
    _mark_agents(root)
    _hold_open(root)
    source.spells_clock, source.frame_rate = True, _timecode_rate(root, source)
    body = _document(root, source).get_body()
    found = [(times, lines) for times, lines in _paragraphs(body, 0, inf) if lines] if body else []
    times, texts = [times for times, _ in found], [" ".join(lines) for _, lines in found]
    if len(found) > 1 and all(pair == (0, None) for pair in times):
        raise source.error("its paragraphs have no times")
    spans = (source.span(*span, None, text) for span, text in zip(fill_times(times, texts), texts, strict=True))
    blocks = sorted((Block(*span, lines) for span, (_, lines) in zip(spans, found, strict=True)), key=lambda b: b.start)
    return [source.broadcast(turns_of(blocks, source), language=language_code(root.get(f"{_XML}lang")))]


def _parse(source: SourceFile) -> Element:
    # This refuses what is unsafe or damaged, with its line.
    scan_xml(source, source.text, lambda *_: None)
    try:
        root = fromstring(_DRAFTS.sub(_TT, source.text.lstrip()))
    except ParseError as error:
        raise source.error(f"not valid XML: {str(error).partition(':')[0]}", error.position[0]) from None
    for element in root.iter() if root.tag == "tt" else ():
        element.tag = element.tag if "{" in element.tag else f"{{{_TT}}}{element.tag}"
    return root


def _mark_agents(root: Element) -> None:
    names = {
        agent.get(f"{_XML}id"): " ".join(agent.findtext(f"{_METADATA}name", "").split())
        for agent in root.iter(f"{_METADATA}agent")
    }

    def mark(element: Element, inherited: str) -> None:
        own = element.get(f"{_METADATA}agent", "").strip()
        is_paragraph = element.tag == f"{{{_TT}}}p"
        if agent := (own or inherited) if is_paragraph else own if element.tag == f"{{{_TT}}}span" else "":
            element.text = f"{_NAME_START}{names.get(agent) or agent}{_NAME_END}{element.text or ''}"
        for child in element:
            mark(child, own or inherited)

    mark(root, "")


def _hold_open(root: Element) -> None:
    """ttconv 1.2 ends an element that states only its begin too soon, by that begin, and may then drop it."""
    for parent in root.iter():
        for element in parent if parent.get("timeContainer") != "seq" else ():
            if len(element) and element.get("begin") and not (element.get("end") or element.get("dur")):
                element.set("dur", f"{_FOR_EVER}s")


def _timecode_rate(root: Element, source: SourceFile) -> FrameRate | None:
    if root.get(f"{_PARAMETER}timeBase") != "smpte":
        return None
    rate = source.time(root.get(f"{_PARAMETER}frameRate", "30"), 1)
    is_slowed = root.get(f"{_PARAMETER}frameRateMultiplier", "").split() in (["1000", "1001"], ["999", "1000"])
    return FrameRate.near(
        rate / 1.001 if is_slowed else rate, root.get(f"{_PARAMETER}dropMode", "nonDrop") != "nonDrop"
    )


def _document(root: Element, source: SourceFile) -> model.ContentDocument:
    """ttconv logs what it cannot read, and carries on. Only a time matters here."""
    logger, complaints = logging.getLogger("ttconv"), BufferingHandler(limits.MAX_LINES)
    logger.addHandler(complaints)
    try:
        document = reader.to_model(ElementTree(root))
    except Exception as error:  # ttconv documents no exceptions, and raises many kinds
        raise source.error(f"not TTML that can be read: {error}") from error
    finally:
        logger.removeHandler(complaints)
    for record in complaints.buffer:
        if bad := _BAD_TIME.match(record.getMessage()):
            place = re.search(f"[\"']{re.escape(bad[1])}[\"']", source.text)
            raise source.error(
                f"{bad[1][:40]!r} is not a time", place and source.text.count("\n", 0, place.start()) + 1
            )
    if document is None:
        raise source.error("its root is not in TTML's namespace", 1)
    return document


def _span(element: model.ContentElement, start: float, end: float) -> tuple[float, float]:
    """An element's times count from its parent's start, and it ends no later than its parent."""
    begin, stop = element.get_begin(), element.get_end()
    is_open = stop is None or stop >= _FOR_EVER
    return start + float(begin or 0), end if is_open else min(end, start + float(stop))


def _paragraphs(element: model.ContentElement, start: float, end: float) -> Iterator[tuple[Times, list[str]]]:
    start, end = _span(element, start, end)
    if not isinstance(element, model.P):
        for child in element:
            yield from _paragraphs(child, start, end)
        return
    pieces = list(_texts(element, start, end))
    said = [(first, last) for first, last, text in pieces if text.strip() and not text.endswith(_NAME_END)]
    timed = [span for span in said if span != (start, end)]
    # A paragraph may leave its times to its spans.
    if timed and (end == inf or (not element.get_begin() and len(timed) == len(said))):
        start, end = min(first for first, _ in said), max(last for _, last in timed)
    markup, reached = "", start
    for first, _, text in pieces:
        if first > reached and text.strip():
            markup, reached = f"{markup}<{timestamp(first)}>", first
        markup += escaped(text)
    lines = markup.replace(_NAME_START, "<v ").replace(_NAME_END, ">").split("\n") if said else []
    yield (round(start, 3), None if end == inf else round(end, 3)), [line.strip() for line in lines if line.strip()]


def _texts(parent: model.ContentElement, start: float, end: float) -> Iterator[tuple[float, float, str]]:
    for element in parent:
        if isinstance(element, model.Text):
            yield start, end, element.get_text().replace("\n", " ")
        elif isinstance(element, model.Br):
            yield start, end, "\n"
        elif not isinstance(element, model.Rt | model.Rp | model.Rtc):
            yield from _texts(element, *_span(element, start, end))
