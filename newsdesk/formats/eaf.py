"""Reading ELAN's EAF."""

from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.formats.estimating import Times, fill_times
from newsdesk.formats.limits import MAX_DEPTH
from newsdesk.formats.newsdesk_json import absolute_path
from newsdesk.formats.source import Source
from newsdesk.formats.tier_turns import turns_of
from newsdesk.formats.tiers import Entry, Tier
from newsdesk.formats.xml_tree import Element, has_root, parse_xml

# Header properties with this prefix carry a broadcast's id, date and language.
PROPERTY = "newsdesk."


def recognises(source: Source) -> bool:
    return has_root(source, "ANNOTATION_DOCUMENT")


def read(source: Source) -> list[Broadcast]:
    root = parse_xml(source)
    audio, origin = _recording(root, source)
    slots = {
        slot.get("TIME_SLOT_ID"): round(source.time(value, slot.line) / 1000 + origin, 6) if value else None
        for slot in root.all("TIME_ORDER", "TIME_SLOT")
        for value in [slot.get("TIME_VALUE")]
    }
    elements = root.all("TIER")
    parents = {element.get("TIER_ID"): element.get("PARENT_REF") for element in elements}
    lineages = {name: _ancestors(name, parents) for name in parents}
    # The times of each annotation, by its id and tier: some programs use an id twice.
    placed: dict[str, dict[str, Entry]] = {}
    tiers = {}
    for element in sorted(elements, key=lambda element: len(lineages[element.get("TIER_ID")])):
        name = element.get("TIER_ID")
        annotations = element.all("ANNOTATION", "*")
        aligned = all(annotation.tag == "ALIGNABLE_ANNOTATION" for annotation in annotations)
        above = placed.get(parents[name], {})
        entries = _aligned(annotations, slots, source) if aligned else _referring(annotations, above, source)
        placed[name] = {a.get("ANNOTATION_ID"): entry for a, entry in zip(annotations, entries, strict=True)}
        top = lineages[name][-1] if lineages[name] else ""
        entries = [entry for entry in entries if entry.text or not top]
        participant, kind = element.get("PARTICIPANT").strip(), element.get("LINGUISTIC_TYPE_REF")
        tiers[element] = Tier(name, sorted(entries, key=lambda entry: entry.start), participant, top, kind, aligned)
    stated = {
        e.get("NAME").removeprefix(PROPERTY): e.text
        for e in root.all("HEADER", "PROPERTY")
        if PROPERTY in e.get("NAME")
    }
    turns = tuple(turns_of([tiers[element] for element in elements], source))
    return [
        Broadcast(stated.get("id") or source.path.stem, turns, stated.get("language", ""), stated.get("date"), audio)
    ]


def _ancestors(name: str, parents: dict[str, str]) -> list[str]:
    found: list[str] = []
    while (name := parents[name]) and name in parents and len(found) < MAX_DEPTH:
        found.append(name)
    return found


def _value(annotation: Element) -> str:
    return "".join(part.text for part in annotation.content if isinstance(part, Element)).strip()


def _aligned(annotations: list[Element], slots: dict[str, float | None], source: Source) -> list[Entry]:
    times: list[Times] = []
    for annotation in annotations:
        try:
            times.append((slots[annotation.get("TIME_SLOT_REF1")], slots[annotation.get("TIME_SLOT_REF2")]))
        except KeyError as error:
            raise source.fault(f"the time slot {error} does not exist", annotation.line) from None
    texts = [_value(annotation) for annotation in annotations]
    unaligned = [annotation for annotation, pair in zip(annotations, times, strict=True) if None in pair]
    for annotation in unaligned:
        source.note("estimated the times of annotations that are not aligned", annotation.line)
    spans = fill_times(times, texts) if unaligned else times
    return [
        Entry(*source.span(start or 0.0, end or 0.0, annotation.line), text, annotation.line)
        for annotation, (start, end), text in zip(annotations, spans, texts, strict=True)
    ]


def _referring(annotations: list[Element], above: dict[str, Entry], source: Source) -> list[Entry]:
    """Annotations with no times of their own take those of the annotation that they refer to."""
    entries = []
    for annotation in annotations:
        target = above.get(annotation.get("ANNOTATION_REF"))
        if target is None:
            source.note("left out annotations that refer to none", annotation.line)
        entries.append(replace(target, text=_value(annotation), line=annotation.line) if target else Entry(0, 0, "", 0))
    return entries


def _recording(root: Element, source: Source) -> tuple[Path | None, float]:
    """The linked recording that is on this computer, sound before video, and the time in it where the tiers start."""
    linked = root.all("HEADER", "MEDIA_DESCRIPTOR")
    for media in sorted(linked, key=lambda media: not media.get("MIME_TYPE").startswith("audio")):
        url = unquote(media.get("MEDIA_URL"))
        local = (
            url.removeprefix("file://").removeprefix("file:") if url.startswith("file:///") or "//" not in url else ""
        )
        local = local[1:] if local[2:3] == ":" else local
        for place in (
            unquote(media.get("RELATIVE_MEDIA_URL")).removeprefix("file:/"),
            local,
            PureWindowsPath(url).name,
        ):
            # Two slashes would name another computer.
            if (
                place
                and not place.replace("\\", "/").startswith("//")
                and _exists(path := absolute_path(place, source.path.parent))
            ):
                return path, source.time(media.get("TIME_ORIGIN") or "0", media.line) / 1000
    if linked:
        source.note(f"its linked recording, {PureWindowsPath(unquote(linked[0].get('MEDIA_URL'))).name}, was not found")
    return None, 0.0


def _exists(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False
