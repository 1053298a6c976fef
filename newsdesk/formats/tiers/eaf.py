"""Reading ELAN's EAF."""

import mimetypes
import os
import re
from operator import attrgetter
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from msgspec import Struct

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.codebook import tidy
from newsdesk.core.variables import Unit, Value, Variable, folded
from newsdesk.formats.json.codebook_json import declare
from newsdesk.formats.labels import parse_text
from newsdesk.formats.limits import MAX_DEPTH
from newsdesk.formats.paths import absolute_path
from newsdesk.formats.source import SourceFile
from newsdesk.formats.tiers.tier import Tier, TierEntry
from newsdesk.formats.tiers.turns import turns_of
from newsdesk.formats.tiers.xml import Content, has_root, scan_xml
from newsdesk.transcripts.estimate import fill_times

# Header properties with this prefix carry these fields of a broadcast.
PROPERTY, PROPERTIES = "newsdesk.", ("id", "date", "outlet", "language")

_PLAIN_SLOT = re.compile(r'<TIME_SLOT TIME_SLOT_ID="(\w++)" TIME_VALUE="(\d++)" ?/>')
_OF_VOCABULARIES = ("DESCRIPTION", "CV_ENTRY", "CV_ENTRY_ML", "CVE_VALUE")

# Its attributes, the pieces of its text, and its line.
_Annotation = tuple[dict[str, str], list[str], int]


class _Vocabulary(Struct):
    description: list[str]
    # Each entry's value in each language, as its description and the pieces of its text.
    entries: list[list[tuple[str, list[str]]]] = []

    def variable(self, name: str) -> Variable:
        given = ((parse_text("".join(text)) or "", about) for entry in self.entries for about, text in entry[:1])
        values = {folded(text): Value(tidy(text), about) for text, about in given if text}
        return Variable.closed(name, Unit.TURN, values.values(), "".join(self.description).strip())


class _Document(Struct):
    vocabularies: dict[str, _Vocabulary] = {}
    # The name of each tier type's vocabulary.
    types: dict[str, str] = {}
    media: list[dict[str, str]] = []
    properties: dict[str, list[str]] = {}
    slots: dict[str, str | None] = {}
    tiers: list[tuple[dict[str, str], list[_Annotation]]] = []


def recognises(source: SourceFile) -> bool:
    return has_root(source, "ANNOTATION_DOCUMENT")


def read(source: SourceFile) -> list[Broadcast]:
    document = _scan(source)
    if codebook := "".join(document.properties.get(f"{PROPERTY}codebook", ())):
        declare(source, codebook)
    audio, origin = _recording(document.media, source)
    slots = {name: (source.time(ms, None) + origin) / 1000 if ms else None for name, ms in document.slots.items()}
    parents = {attributes.get("TIER_ID", ""): attributes.get("PARENT_REF", "") for attributes, _ in document.tiers}
    lineages = {name: _ancestors(name, parents) for name in parents}
    # The times of each annotation, by its tier and id: some programs use an id twice.
    placed: dict[str, dict[str | None, TierEntry]] = {}
    tiers, listed = {}, {name: vocabulary.variable(name) for name, vocabulary in document.vocabularies.items()}
    with_children = set(parents.values())
    depths = [len(lineages[attributes.get("TIER_ID", "")]) for attributes, _ in document.tiers]
    for number in sorted(range(len(depths)), key=depths.__getitem__):
        attributes, annotations = document.tiers[number]
        name = attributes.get("TIER_ID", "")
        aligned = not annotations or "ANNOTATION_REF" not in annotations[0][0]
        above = placed.get(parents[name], {})
        entries = _aligned(annotations, slots, source) if aligned else _referring(annotations, above, source)
        if name in with_children:
            placed[name] = {a[0].get("ANNOTATION_ID"): entry for a, entry in zip(annotations, entries, strict=True)}
        top = lineages[name][-1] if lineages[name] else ""
        entries = sorted([entry for entry in entries if entry.text or not top], key=attrgetter("start"))
        participant, kind = attributes.get("PARTICIPANT", "").strip(), attributes.get("LINGUISTIC_TYPE_REF", "")
        tiers[number] = Tier(name, entries, participant, top, kind, aligned, listed.get(document.types.get(kind, "")))
    turns = turns_of([tiers[number] for number in sorted(tiers)], source)
    name, date, outlet, language = ("".join(document.properties.get(PROPERTY + key, ())).strip() for key in PROPERTIES)
    return [source.broadcast(turns, name, language=language, date=date or None, outlet=outlet, audio=audio)]


def _scan(source: SourceFile) -> _Document:
    """Keeps only what is needed as the elements go by, since a tree of them takes several times as long."""
    document = _Document()

    def opened(tag: str, attributes: dict[str, str], line: int, parent: Content) -> Content:
        if tag in ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION") and document.tiers:
            text: list[str] = []
            document.tiers[-1][1].append((attributes, text, line))
            return text.append
        if tag == "TIME_SLOT":
            document.slots[attributes.get("TIME_SLOT_ID", "")] = attributes.get("TIME_VALUE")
        elif tag == "TIER":
            document.tiers.append((attributes, []))
        elif tag == "MEDIA_DESCRIPTOR":
            document.media.append(attributes)
        elif tag == "PROPERTY":
            return document.properties.setdefault(attributes.get("NAME", ""), []).append
        elif tag == "LINGUISTIC_TYPE":
            document.types[attributes.get("LINGUISTIC_TYPE_ID", "")] = attributes.get("CONTROLLED_VOCABULARY_REF", "")
        elif tag == "CONTROLLED_VOCABULARY":
            document.vocabularies[attributes.get("CV_ID", "")] = _Vocabulary([attributes.get("DESCRIPTION", "")])
        elif tag in _OF_VOCABULARIES and document.vocabularies:
            return _in_vocabulary(next(reversed(document.vocabularies.values())), tag, attributes)
        return parent

    scan_xml(source, _thinned(source.text, document), opened)
    return document


def _in_vocabulary(vocabulary: _Vocabulary, tag: str, attributes: dict[str, str]) -> Content:
    """Until EAF 2.8 an entry had one language, and held its value itself."""
    if tag == "DESCRIPTION":
        return None if any(vocabulary.description) else vocabulary.description.append
    if tag != "CVE_VALUE" or not vocabulary.entries:
        vocabulary.entries.append([])
    if tag == "CV_ENTRY_ML":
        return None
    text: list[str] = []
    vocabulary.entries[-1].append((attributes.get("DESCRIPTION", ""), text))
    return text.append


def _thinned(text: str, document: _Document) -> str:
    """The XML without its plain time slots, which go to `document`, and its bare wrappers: four elements in five."""
    if "<!" in text:  # a comment or CDATA could quote them
        return text
    parts = _PLAIN_SLOT.split(text)
    document.slots.update(zip(parts[1::3], parts[2::3], strict=True))
    text = "".join(parts[::3])
    for wrapper in ("<ANNOTATION_VALUE>", "</ANNOTATION_VALUE>", "<ANNOTATION>", "</ANNOTATION>"):
        text = text.replace(wrapper, "")
    return text


def _ancestors(name: str, parents: dict[str, str]) -> list[str]:
    found: list[str] = []
    while (name := parents[name]) and name in parents and len(found) < MAX_DEPTH:
        found.append(name)
    return found


def _aligned(annotations: list[_Annotation], slots: dict[str, float | None], source: SourceFile) -> list[TierEntry]:
    times = []
    for attributes, _, line in annotations:
        try:
            times.append(pair := (slots[attributes["TIME_SLOT_REF1"]], slots[attributes["TIME_SLOT_REF2"]]))
        except KeyError as error:
            raise source.error(f"the time slot {error} does not exist", line) from None
        if None in pair:
            source.note("estimated the times of annotations that are not aligned", line)
    texts = ["".join(text).strip() for _, text, _ in annotations]
    placed = zip(fill_times(times, texts), texts, annotations, strict=True)
    return [TierEntry(*source.span(start, end, line), text, line) for (start, end), text, (_, _, line) in placed]


def _referring(
    annotations: list[_Annotation], above: dict[str | None, TierEntry], source: SourceFile
) -> list[TierEntry]:
    """Annotations with no times of their own take those of the annotation that they refer to."""
    entries = []
    for attributes, text, line in annotations:
        if target := above.get(attributes.get("ANNOTATION_REF")):
            entries.append(TierEntry(target.start, target.end, "".join(text).strip(), line))
        else:
            source.note("left out annotations that refer to none", line)
            entries.append(TierEntry(0, 0, "", line))
    return entries


def _recording(linked: list[dict[str, str]], source: SourceFile) -> tuple[Path | None, float]:
    """The linked recording that is on this computer, and the millisecond of the recording where the tiers start.

    Each link has an offset of its own, which holds wherever its recording is now, and whatever it was converted to.
    """
    paired = source.recording.path if source.recording else None

    def fit(media: dict[str, str]) -> tuple[bool, ...]:
        name = PureWindowsPath(_name(media).casefold())
        kind = media.get("MIME_TYPE", "").partition("/")[0]
        if not paired:
            return _found(media, source) is not None, kind == "audio"
        same_kind = kind == (mimetypes.guess_type(paired.name)[0] or "audio").partition("/")[0]
        return name.name == paired.name.casefold(), name.stem == paired.stem.casefold(), same_kind

    if not (media := max(linked, key=fit, default=None)):
        return None, 0
    if not (path := _found(media, source)) and (name := _name(media)):
        source.note(f"its linked recording, {name}, is not where it says")
    return path, source.time(media.get("TIME_ORIGIN") or "0", None)


def _name(media: dict[str, str]) -> str:
    return PureWindowsPath(unquote(media.get("MEDIA_URL", ""))).name


def _found(media: dict[str, str], source: SourceFile) -> Path | None:
    url, relative = media.get("MEDIA_URL", ""), media.get("RELATIVE_MEDIA_URL", "")
    absolute = re.sub(r"^file:(?://)?(?:/(?=[A-Za-z]:)|(?=/))", "", url)
    for place in (relative.removeprefix("file:/"), absolute, PureWindowsPath(url).name):
        # ELAN writes a path as it is. Other programs percent-encode it, as newsdesk 0.1 did.
        for spelling in (place, unquote(place)):
            path = absolute_path(spelling, source.path.parent) if _is_local(spelling) else None
            if path and os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
                return path
    return None


def _is_local(place: str) -> bool:
    """Two slashes would name another computer."""
    return "//" not in place.replace("\\", "/")
