"""XML parsing that keeps line numbers, and neither expands entities nor opens other files."""

import html
import re
from collections.abc import Callable
from typing import Any, NoReturn
from xml.parsers import expat

from newsdesk.formats.limits import MAX_DEPTH, TOO_DEEP
from newsdesk.formats.source import SourceFile

# Takes the content of an element, piece by piece.
Content = Callable[[Any], object] | None

_UNFINISHED = (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN)


def has_root(source: SourceFile, tag: str) -> bool:
    return source.head.startswith("<") and bool(re.search(rf"<(?:!DOCTYPE\s+)?{tag}[\s>\[]", source.head))


def scan_xml(source: SourceFile, text: str, opened: Callable[[str, dict[str, str], int, Content], Content]) -> None:
    """Call `opened` with each element's tag, attributes, line and parent's `Content`. It returns the element's own."""
    document = text.lstrip()
    # The empty lines above the document, which the parser would refuse.
    skipped = text.count("\n", 0, len(text) - len(document))
    handlers: list[Content] = [None]
    parser = expat.ParserCreate()

    def refuse(cause: str) -> NoReturn:
        raise source.error(cause, parser.CurrentLineNumber + skipped)

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(handlers) > MAX_DEPTH:
            refuse(TOO_DEEP)
        handlers.append(opened(tag, attributes, parser.CurrentLineNumber + skipped, handlers[-1]))
        parser.CharacterDataHandler = handlers[-1]

    def end(_: str) -> None:
        handlers.pop()
        parser.CharacterDataHandler = handlers[-1]

    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = lambda *_: refuse("it declares XML entities, which newsdesk does not expand")
    parser.SkippedEntityHandler = lambda name, _: handlers[-1] and handlers[-1](html.unescape(f"&{name};"))
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        if (cause := expat.ErrorString(error.code)) in _UNFINISHED:
            refuse("the XML stops before its end: the file is cut short")
        refuse(f"not valid XML: {cause}")
    finally:
        # The callbacks refer to the parser, so they would keep all that they gathered alive.
        parser.StartElementHandler = parser.EndElementHandler = parser.CharacterDataHandler = None
