"""Reading ELAN's EAF."""

import re
from operator import attrgetter
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import unquote

from msgspec import Struct

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.limits import MAX_DEPTH, MAX_SECONDS, TOO_DEEP
from newsdesk.formats.newsdesk_json import absolute_path
from newsdesk.formats.source import Source
from newsdesk.formats.tier_turns import turns_of
from newsdesk.formats.tiers import Entry, Tier
from newsdesk.formats.xml_tree import Scanner, has_root
from newsdesk.transcripts.estimate import fill_times

# Header properties with this prefix carry a broadcast's id, date and language.
PROPERTY = "newsdesk."

_PLAIN_SLOT = re.compile(r'<TIME_SLOT TIME_SLOT_ID="(\w++)" TIME_VALUE="(\d++)" ?/>')

# Its attributes, the pieces of its text, and its line.
_Annotation = tuple[dict[str, str], list[str], int]


class _Document(Struct):
    media: list[dict[str, str]] = []
    properties: dict[str, list[str]] = {}
    slots: dict[str, str | None] = {}
    tiers: list[tuple[dict[str, str], list[_Annotation]]] = []


def recognises(source: Source) -> bool:
    return has_root(source, "ANNOTATION_DOCUMENT")


def read(source: Source) -> list[Broadcast]:
    document = _scan(source)
    audio, origin = _recording(document.media, source)
    try:
        slots = {name: (int(value) + origin) / 1000 if value else None for name, value in document.slots.items()}
    except (ValueError, OverflowError):
        slots = {name: (source.time(v, None) + origin) / 1000 if v else None for name, v in document.slots.items()}
    parents = {attributes.get("TIER_ID", ""): attributes.get("PARENT_REF", "") for attributes, _ in document.tiers}
    lineages = {name: _ancestors(name, parents) for name in parents}
    # The times of each annotation, by its tier and id: some programs use an id twice.
    placed: dict[str, dict[str | None, Entry]] = {}
    tiers = {}
    with_children = set(parents.values())
    for number, (attributes, annotations) in sorted(
        enumerate(document.tiers), key=lambda pair: len(lineages[pair[1][0].get("TIER_ID", "")])
    ):
        name = attributes.get("TIER_ID", "")
        aligned = not annotations or "ANNOTATION_REF" not in annotations[0][0]
        above = placed.get(parents[name], {})
        entries = _aligned(annotations, slots, source) if aligned else _referring(annotations, above, source)
        if name in with_children:
            placed[name] = {a[0].get("ANNOTATION_ID"): entry for a, entry in zip(annotations, entries, strict=True)}
        top = lineages[name][-1] if lineages[name] else ""
        entries = sorted([entry for entry in entries if entry.text or not top], key=attrgetter("start"))
        participant, kind = attributes.get("PARTICIPANT", "").strip(), attributes.get("LINGUISTIC_TYPE_REF", "")
        tiers[number] = Tier(name, entries, participant, top, kind, aligned)
    turns = tuple(turns_of([tiers[number] for number in sorted(tiers)], source))
    name, language, date = (
        "".join(document.properties.get(PROPERTY + key, ())).strip() for key in ("id", "language", "date")
    )
    return [Broadcast(name or source.path.stem, turns, language, date or None, audio)]


def _scan(source: Source) -> _Document:
    """Keeps only what is needed as the elements go by, since a tree of them takes several times as long."""
    document = _Document()
    scanner = Scanner(source, _thinned(source.text, document))
    parser, slots, skipped = scanner.parser, document.slots, scanner.skipped
    annotations: list[_Annotation] = []
    # Holds one item for each open element; the parser itself removes them.
    open_elements: list[str] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal annotations
        open_elements.append(tag)
        if tag == "TIME_SLOT":
            slots[attributes.get("TIME_SLOT_ID", "")] = attributes.get("TIME_VALUE")
        elif tag in ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION"):
            text: list[str] = []
            parser.CharacterDataHandler = text.append
            annotations.append((attributes, text, parser.CurrentLineNumber + skipped))
        elif tag not in ("ANNOTATION", "ANNOTATION_VALUE"):
            parser.CharacterDataHandler = None
            if tag == "TIER":
                annotations = []
                document.tiers.append((attributes, annotations))
            elif tag == "MEDIA_DESCRIPTOR":
                document.media.append(attributes)
            elif tag == "PROPERTY":
                parser.CharacterDataHandler = document.properties.setdefault(attributes.get("NAME", ""), []).append
        if len(open_elements) > MAX_DEPTH:
            scanner.refuse(TOO_DEEP)

    scanner.run(start, open_elements.remove)
    return document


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


def _aligned(annotations: list[_Annotation], slots: dict[str, float | None], source: Source) -> list[Entry]:
    times: list[Any] = []
    for attributes, _, line in annotations:
        try:
            times.append((slots[attributes["TIME_SLOT_REF1"]], slots[attributes["TIME_SLOT_REF2"]]))
        except KeyError as error:
            raise source.fault(f"the time slot {error} does not exist", line) from None
    texts = ["".join(text).strip() for _, text, _ in annotations]
    lines = [line for _, _, line in annotations]
    unaligned = [line for line, (start, end) in zip(lines, times, strict=True) if start is None or end is None]
    for line in unaligned:
        source.note("estimated the times of annotations that are not aligned", line)
    return [
        Entry(start, end, text, line)
        if 0 <= start <= end <= MAX_SECONDS
        else Entry(*source.span(start, end, line), text, line)
        for (start, end), text, line in zip(fill_times(times, texts) if unaligned else times, texts, lines, strict=True)
    ]


def _referring(annotations: list[_Annotation], above: dict[str | None, Entry], source: Source) -> list[Entry]:
    """Annotations with no times of their own take those of the annotation that they refer to."""
    entries = []
    for attributes, text, line in annotations:
        target = above.get(attributes.get("ANNOTATION_REF"))
        if target is None:
            source.note("left out annotations that refer to none", line)
        entries.append(
            Entry(target.start, target.end, "".join(text).strip(), line) if target else Entry(0, 0, "", line)
        )
    return entries


def _recording(linked: list[dict[str, str]], source: Source) -> tuple[Path | None, float]:
    """The linked recording that is on this computer, sound before video, and the millisecond where the tiers start."""
    for media in sorted(linked, key=lambda media: not media.get("MIME_TYPE", "").startswith("audio")):
        url, relative = (unquote(media.get(key, "")) for key in ("MEDIA_URL", "RELATIVE_MEDIA_URL"))
        absolute = re.sub(r"^file:(?://)?(?:/(?=[A-Za-z]:)|(?=/))", "", url)
        for place in (relative.removeprefix("file:/"), absolute, PureWindowsPath(url).name):
            # Two slashes would name another computer.
            if "//" not in place.replace("\\", "/") and _exists(path := absolute_path(place, source.path.parent)):
                return path, source.time(media.get("TIME_ORIGIN") or "0", None)
    if linked and (name := PureWindowsPath(unquote(linked[0].get("MEDIA_URL", ""))).name):
        source.note(f"its linked recording, {name}, is not where it says")
    return None, 0


def _exists(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False
