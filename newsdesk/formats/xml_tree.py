"""XML parsing that keeps line numbers, and neither expands entities nor opens other files."""

import html
import re
from collections.abc import Callable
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
    open_elements = [Element("", {}, 0)]
    scanner = Scanner(source, source.text)

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(open_elements) > MAX_DEPTH:
            scanner.refuse(TOO_DEEP)
        element = Element(tag, attributes, scanner.parser.CurrentLineNumber + scanner.skipped)
        open_elements[-1].content.append(element)
        open_elements.append(element)

    scanner.parser.CharacterDataHandler = lambda data: open_elements[-1].content.append(data)
    scanner.run(start, lambda _: open_elements.pop())
    return open_elements[0].all("*")[0]


class Scanner:
    """Calls back at the start and end of each element."""

    def __init__(self, source: Source, text: str) -> None:
        self._source, self._text = source, text.lstrip()
        # The empty lines above the document, which the parser would refuse.
        self.skipped = text.count("\n", 0, len(text) - len(self._text))
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = self.parser.specified_attributes = True
        self.parser.EntityDeclHandler = lambda *_: self.refuse(
            "it declares XML entities, which newsdesk does not expand"
        )
        self.parser.SkippedEntityHandler = self._named_character

    def refuse(self, cause: str) -> NoReturn:
        raise self._source.fault(cause, self.parser.CurrentLineNumber + self.skipped)

    def run(self, start: Callable[[str, dict[str, str]], object], end: Callable[[str], object]) -> None:
        self.parser.StartElementHandler, self.parser.EndElementHandler = start, end
        try:
            self.parser.Parse(self._text, True)
        except expat.ExpatError as error:
            if error.code in _UNFINISHED:
                self.refuse("the XML stops before its end: the file is cut short")
            self.refuse(f"not valid XML: {expat.ErrorString(error.code)}")
        finally:
            # The callbacks refer to the parser, so they would keep all that they gathered alive.
            self.parser.StartElementHandler = self.parser.EndElementHandler = self.parser.CharacterDataHandler = None

    def _named_character(self, name: str, _: bool) -> None:
        if self.parser.CharacterDataHandler:
            self.parser.CharacterDataHandler(html.unescape(f"&{name};"))
