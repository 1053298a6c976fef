"""Writing ELAN's EAF: a tier for each speaker, with dependent tiers for labels and words."""

import mimetypes
import re
from collections import defaultdict
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.span import Span
from newsdesk.formats.labels import LABELS, spelled, spelling_of, to_write
from newsdesk.formats.paths import relative_path
from newsdesk.formats.tiers.eaf import PROPERTIES, PROPERTY
from newsdesk.formats.tiers.lanes import NO_SPEAKER, fitted_words, lanes

_ROOT = {
    "FORMAT": "2.8",
    "VERSION": "2.8",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv2.8.xsd",
}
# ELAN offers these values as a list to choose from.
_VOCABULARIES = {str(field): variable.values for field, variable in LABELS.items() if variable.values}
_CONSTRAINTS = {
    "Symbolic_Association": "One annotation for each annotation of the parent tier",
    "Included_In": "Timed annotations inside those of the parent tier, with gaps allowed",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def write(broadcast: Broadcast, path: Path) -> bytes:
    turns, fields = to_write(broadcast.turns)
    writer = _EafWriter(broadcast, path)
    by_speaker = defaultdict(list)
    for turn in turns:
        by_speaker[turn.speaker or NO_SPEAKER].append(replace(turn, start=round(turn.start, 3), end=round(turn.end, 3)))
    for speaker, own in by_speaker.items():
        for ending, lane in lanes(own).items():
            writer.add_lane(speaker + ending, speaker, lane, fields)
    return writer.finished(fields)


def _media(audio: Path, folder: Path) -> dict[str, str]:
    """ELAN takes what follows "file:" as the path itself, so nothing is percent-encoded."""
    absolute, relative = audio.absolute().as_posix(), relative_path(audio, folder)
    return {
        "MEDIA_URL": f"file:{absolute}" if absolute.startswith("//") else f"file:///{absolute.lstrip('/')}",
        "MIME_TYPE": mimetypes.guess_type(f"name{audio.suffix}")[0] or "audio/*",
        "RELATIVE_MEDIA_URL": relative if relative.startswith("../") else f"./{relative}",
    }


class _EafWriter:
    def __init__(self, broadcast: Broadcast, path: Path) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self._root = Element("ANNOTATION_DOCUMENT", {"AUTHOR": "", "DATE": now} | _ROOT)
        self._header = SubElement(self._root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
        if broadcast.audio:
            SubElement(self._header, "MEDIA_DESCRIPTOR", _media(broadcast.audio, path.parent))
        for key in PROPERTIES:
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
                    listed = {"CVE_REF": value} if field in _VOCABULARIES else {}
                    self._annotation(dependent, "REF_ANNOTATION", value).attrib |= {"ANNOTATION_REF": parent} | listed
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
            for value in map(spelling_of, values):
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
