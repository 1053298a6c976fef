"""XML parsing that keeps line numbers, and neither expands entities nor opens other files."""

import html
import re
from typing import NoReturn
from xml.parsers import expat

from newsdesk.formats.limits import MAX_DEPTH, TOO_DEEP
from newsdesk.formats.source import Source

_UNFINISHED = {
    expat.errors.codes[error] for error in (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN)
}


class Element:
    __slots__ = ("attributes", "content", "line", "tag")

    def __init__(self, tag: str, attributes: dict[str, str], line: int) -> None:
        self.tag, self.attributes, self.line = tag, attributes, line
        # Child elements and text, in order.
        self.content: list[Element | str] = []

    def get(self, name: str) -> str:
        return self.attributes.get(name, "")

    def all(self, *tags: str) -> list["Element"]:
        """The descendants at the end of this path of tags; "*" stands for any."""
        found = [self]
        for tag in tags:
            found = [c for e in found for c in e.content if isinstance(c, Element) and (c.tag == tag or tag == "*")]
        return found

    @property
    def text(self) -> str:
        return "".join(part for part in self.content if isinstance(part, str))


def has_root(source: Source, tag: str) -> bool:
    return source.head.startswith("<") and bool(re.search(rf"<(?:!DOCTYPE\s+)?{tag}[\s>\[]", source.head))


def parse_xml(source: Source) -> Element:
    text = source.text.lstrip()
    skipped = source.text.count("\n", 0, len(source.text) - len(text))
    parser = expat.ParserCreate()
    open_elements = [Element("", {}, 0)]

    def refuse(cause: str) -> NoReturn:
        raise source.fault(cause, parser.CurrentLineNumber + skipped)

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(open_elements) > MAX_DEPTH:
            refuse(TOO_DEEP)
        element = Element(tag, attributes, parser.CurrentLineNumber + skipped)
        open_elements[-1].content.append(element)
        open_elements.append(element)

    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.CharacterDataHandler = lambda data: open_elements[-1].content.append(data)
    parser.SkippedEntityHandler = lambda name, _: open_elements[-1].content.append(html.unescape(f"&{name};"))
    parser.EntityDeclHandler = lambda *_: refuse("it declares XML entities, which newsdesk does not expand")
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        unfinished = error.code in _UNFINISHED
        cause = "the XML stops before its end: the file is cut short" if unfinished else None
        raise source.fault(cause or f"not valid XML: {expat.ErrorString(error.code)}", error.lineno + skipped) from None
    return open_elements[0].all("*")[0]
