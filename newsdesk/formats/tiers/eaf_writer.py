"""Writing ELAN's EAF: a tier for each speaker, with dependent tiers for labels and words."""

import json
import mimetypes
import re
from collections import defaultdict
from datetime import UTC, datetime
from itertools import count, product
from operator import itemgetter
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.codebook import Codebook
from newsdesk.core.span import Span
from newsdesk.core.variables import Variable
from newsdesk.formats.fields import spelled, to_write, vocabularies
from newsdesk.formats.json.codebook_json import as_json
from newsdesk.formats.labels import spelling_of
from newsdesk.formats.paths import relative_path
from newsdesk.formats.tiers.eaf import PROPERTIES, PROPERTY
from newsdesk.formats.tiers.lanes import NO_SPEAKER, fitted_words, lanes

_ROOT = {
    "FORMAT": "2.8",
    "VERSION": "2.8",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv2.8.xsd",
}
_CONSTRAINTS = {
    "Symbolic_Association": "One annotation for each annotation of the parent tier",
    "Included_In": "Timed annotations inside those of the parent tier, with gaps allowed",
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def write(broadcast: Broadcast, path: Path, codebook: Codebook) -> bytes:
    turns, fields = to_write(broadcast.turns, codebook)
    # ELAN offers these values as a list to choose from.
    closed = vocabularies(codebook)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", {"AUTHOR": "", "DATE": now} | _ROOT)
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if broadcast.audio:
        SubElement(header, "MEDIA_DESCRIPTOR", _media(broadcast.audio, path.parent))
    properties = {PROPERTY + key: value for key in PROPERTIES if (value := getattr(broadcast, key))}
    if codebook.variables:
        properties[f"{PROPERTY}codebook"] = json.dumps(as_json(codebook), ensure_ascii=False)
    for name, value in (properties | {"lastUsedAnnotationId": _add_tiers(root, turns, fields, closed)}).items():
        SubElement(header, "PROPERTY", NAME=name).text = str(value)
    _add_types(root, fields, closed)
    indent(root)
    text = _NOT_IN_XML.sub(" ", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _media(audio: Path, folder: Path) -> dict[str, str]:
    """ELAN takes what follows "file:" as the path itself, so nothing is percent-encoded."""
    absolute, relative = audio.absolute().as_posix(), relative_path(audio, folder)
    return {
        "MEDIA_URL": f"file:{absolute}" if absolute.startswith("//") else f"file:///{absolute.lstrip('/')}",
        "MIME_TYPE": mimetypes.guess_type(f"name{audio.suffix}")[0] or "audio/*",
        "RELATIVE_MEDIA_URL": relative if relative.startswith("../") else f"./{relative}",
    }


def _add_tiers(root: Element, turns: list[Turn], fields: list[str], closed: dict[str, Variable]) -> int:
    """With their time slots. Returns the number of annotations."""
    time_order, ids = SubElement(root, "TIME_ORDER"), count(1)
    offered = {field: set(map(spelling_of, variable.values)) for field, variable in closed.items()}
    slots: list[tuple[int, Element, str]] = []

    def tier(kind: str, speaker: str, name: str) -> Element:
        names = {"TIER_ID": name} if kind == "speech" else {"TIER_ID": f"{kind}@{name}", "PARENT_REF": name}
        return SubElement(root, "TIER", {"LINGUISTIC_TYPE_REF": kind, "PARTICIPANT": speaker} | names)

    def annotate(tier: Element, text: str, span: Span | None = None) -> Element:
        tag = "ALIGNABLE_ANNOTATION" if span else "REF_ANNOTATION"
        annotation = SubElement(SubElement(tier, "ANNOTATION"), tag, ANNOTATION_ID=f"a{next(ids)}")
        SubElement(annotation, "ANNOTATION_VALUE").text = text
        for number, time in enumerate((span.start, span.end) if span else (), 1):
            slots.append((round(time * 1000), annotation, f"TIME_SLOT_REF{number}"))
        return annotation

    by_speaker = defaultdict(list)
    for turn in turns:
        by_speaker[turn.speaker or NO_SPEAKER].append(replace(turn, start=round(turn.start, 3), end=round(turn.end, 3)))
    for speaker, own in by_speaker.items():
        for ending, lane in lanes(own).items():
            speech, *dependent = (tier(kind, speaker, speaker + ending) for kind in ("speech", *fields))
            labels = {annotate(speech, turn.text, turn).attrib["ANNOTATION_ID"]: spelled(turn) for turn in lane}
            for (field, labelled), (parent, values) in product(zip(fields, dependent, strict=True), labels.items()):
                if value := values[field]:
                    listed = {"CVE_REF": value} if value in offered.get(field, ()) else {}
                    annotate(labelled, value).attrib |= {"ANNOTATION_REF": parent} | listed
            if words := [word for turn in lane for word in fitted_words(turn)]:
                timed = tier("words", speaker, speaker + ending)
                for word in words:
                    annotate(timed, word.text, word)
    for number, (time, annotation, key) in enumerate(sorted(slots, key=itemgetter(0)), 1):
        SubElement(time_order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
        annotation.set(key, f"ts{number}")
    return next(ids) - 1


def _add_types(root: Element, fields: list[str], closed: dict[str, Variable]) -> None:
    types = {"speech": {"TIME_ALIGNABLE": "true"}, "words": {"TIME_ALIGNABLE": "true", "CONSTRAINTS": "Included_In"}}
    for field in fields:
        vocabulary = {"CONTROLLED_VOCABULARY_REF": field} if field in closed else {}
        types[field] = {"TIME_ALIGNABLE": "false", "CONSTRAINTS": "Symbolic_Association"} | vocabulary
    for name, attributes in types.items():
        SubElement(root, "LINGUISTIC_TYPE", attributes, GRAPHIC_REFERENCES="false", LINGUISTIC_TYPE_ID=name)
    SubElement(root, "LANGUAGE", LANG_ID="und")
    for stereotype, description in _CONSTRAINTS.items():
        SubElement(root, "CONSTRAINT", DESCRIPTION=description, STEREOTYPE=stereotype)
    for field, variable in closed.items():
        listed = SubElement(root, "CONTROLLED_VOCABULARY", CV_ID=field)
        SubElement(listed, "DESCRIPTION", LANG_REF="und").text = variable.description
        for label, value in variable.values.items():
            entry = SubElement(listed, "CV_ENTRY_ML", CVE_ID=spelling_of(label))
            SubElement(entry, "CVE_VALUE", LANG_REF="und", DESCRIPTION=value.description).text = spelling_of(label)
