"""Writing ELAN's EAF: a tier for each speaker, with dependent tiers for labels and words."""

import mimetypes
import re
from collections import defaultdict
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Role, Turn
from newsdesk.core.span import Span
from newsdesk.formats.eaf import PROPERTY
from newsdesk.formats.labels import fields_to_write, spelled
from newsdesk.formats.newsdesk_json import relative_path
from newsdesk.formats.tier_turns import NO_SPEAKER, fitted_words, lanes

# ELAN offers these values as a list to choose from.
_VOCABULARIES = {"role": tuple(Role), "summary": ("yes", "no")}
_CONSTRAINTS = {
    "Symbolic_Association": "One annotation for each annotation of the parent tier",
    "Included_In": "Timed annotations inside those of the parent tier, with gaps allowed",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def write(broadcast: Broadcast, path: Path) -> bytes:
    document = _Document(broadcast, path)
    fields = fields_to_write(broadcast.turns)
    by_speaker = defaultdict(list)
    for turn in broadcast.turns:
        by_speaker[turn.speaker or NO_SPEAKER].append(replace(turn, start=round(turn.start, 3), end=round(turn.end, 3)))
    for speaker, turns in by_speaker.items():
        for number, lane in enumerate(lanes(turns)):
            document.add_lane(speaker + (f" (overlap {number})" if number else ""), speaker, lane, fields)
    return document.finished(fields)


class _Document:
    def __init__(self, broadcast: Broadcast, path: Path) -> None:
        self._root = Element("ANNOTATION_DOCUMENT", AUTHOR="", DATE=datetime.now(UTC).isoformat(timespec="seconds"))
        self._root.attrib |= {
            "FORMAT": "2.8",
            "VERSION": "2.8",
            "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
            "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv2.8.xsd",
        }
        self._header = SubElement(self._root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
        if audio := broadcast.audio:
            relative = quote(relative_path(audio, path.parent))
            SubElement(
                self._header,
                "MEDIA_DESCRIPTOR",
                MEDIA_URL=audio.absolute().as_uri(),
                MIME_TYPE=mimetypes.guess_type(audio.name)[0] or "audio/*",
                RELATIVE_MEDIA_URL=relative if relative.startswith("../") else f"./{relative}",
            )
        for key in ("id", "date", "language"):
            if value := getattr(broadcast, key):
                SubElement(self._header, "PROPERTY", NAME=PROPERTY + key).text = value
        self._time_order = SubElement(self._root, "TIME_ORDER")
        self._slots: list[tuple[int, Element, str]] = []
        self._ids = count(1)

    def add_lane(self, name: str, speaker: str, turns: list[Turn], fields: list[str]) -> None:
        def tier(kind: str) -> Element:
            element = SubElement(self._root, "TIER", LINGUISTIC_TYPE_REF=kind, PARTICIPANT=speaker, TIER_ID=name)
            element.attrib |= {} if kind == "speech" else {"TIER_ID": f"{kind}@{name}", "PARENT_REF": name}
            return element

        speech = tier("speech")
        labels = [(self._timed(speech, turn, turn.text), spelled(turn)) for turn in turns]
        for field in fields:
            dependent = tier(field)
            for parent, values in labels:
                if value := values[field]:
                    annotation = self._annotation(dependent, "REF_ANNOTATION", value)
                    annotation.attrib |= {"ANNOTATION_REF": parent} | (
                        {"CVE_REF": value} if field in _VOCABULARIES else {}
                    )
        if words := [word for turn in turns for word in fitted_words(turn)]:
            dependent = tier("words")
            for word in words:
                self._timed(dependent, word, word.text)

    def finished(self, fields: list[str]) -> bytes:
        SubElement(self._header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(next(self._ids) - 1)
        for number, (time, annotation, key) in enumerate(sorted(self._slots, key=lambda slot: slot[0]), 1):
            SubElement(self._time_order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
            annotation.set(key, f"ts{number}")
        self._type("speech", TIME_ALIGNABLE="true")
        self._type("words", TIME_ALIGNABLE="true", CONSTRAINTS="Included_In")
        for field in fields:
            vocabulary = {"CONTROLLED_VOCABULARY_REF": field} if field in _VOCABULARIES else {}
            self._type(field, TIME_ALIGNABLE="false", CONSTRAINTS="Symbolic_Association", **vocabulary)
        SubElement(self._root, "LANGUAGE", LANG_ID="und")
        for stereotype, description in _CONSTRAINTS.items():
            SubElement(self._root, "CONSTRAINT", DESCRIPTION=description, STEREOTYPE=stereotype)
        for field, values in _VOCABULARIES.items():
            listed = SubElement(self._root, "CONTROLLED_VOCABULARY", CV_ID=field)
            SubElement(listed, "DESCRIPTION", LANG_REF="und")
            for value in map(str, values):
                SubElement(SubElement(listed, "CV_ENTRY_ML", CVE_ID=value), "CVE_VALUE", LANG_REF="und").text = value
        indent(self._root)
        text = _NOT_IN_XML.sub(" ", tostring(self._root, encoding="unicode"))
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()

    def _type(self, name: str, **attributes: str) -> None:
        SubElement(self._root, "LINGUISTIC_TYPE", attributes, GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID=name)

    def _annotation(self, tier: Element, tag: str, value: str) -> Element:
        annotation = SubElement(SubElement(tier, "ANNOTATION"), tag, ANNOTATION_ID=f"a{next(self._ids)}")
        SubElement(annotation, "ANNOTATION_VALUE").text = value
        return annotation

    def _timed(self, tier: Element, span: Span, value: str) -> str:
        annotation = self._annotation(tier, "ALIGNABLE_ANNOTATION", value)
        for time, key in ((span.start, "TIME_SLOT_REF1"), (span.end, "TIME_SLOT_REF2")):
            self._slots.append((round(time * 1000), annotation, key))
        return annotation.attrib["ANNOTATION_ID"]
