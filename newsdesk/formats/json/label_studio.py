"""Reading Label Studio's exports. Each task is a broadcast, and a table with a row a region and a column a control."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from urllib.parse import unquote

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.codebook import Codebook
from newsdesk.formats.codes import CODE, is_label, use_named
from newsdesk.formats.json.codebook_json import declare
from newsdesk.formats.json.label_studio_tasks import Annotation, Task, tasks_of
from newsdesk.formats.labels import LABELS, PARSERS, mostly_parse
from newsdesk.formats.source import SourceFile
from newsdesk.formats.tables.columns import SHARED, header_use
from newsdesk.formats.tables.rows import Record, broadcast_of, chosen_uses
from newsdesk.formats.tiers.lanes import NO_SPEAKER
from newsdesk.text.scripts import join_text

# The cells of a region by control, with its "start" and "end".
_Region = dict[str, str]

_TIMES = ("start", "end")
# A cell of a region that lists its controls that only a model has filled.
_PREDICTED = ""
_SPEECH = {"speaker", "text"}
# What the labels of Label Studio's own templates say of a region, in place of who speaks.
_SOUNDS = {"speech", "noise", "music", "silence", "segment", "other", "non-speech", "overlap"}
# Label Studio puts eight random digits before the name of an upload.
_UPLOAD = re.compile(r"(?<=/upload/)(\d+/)?[\da-f]{8}-")
_FILE_NAME = re.compile(r"([^/\\=?]+)\.\w{2,4}(?:\?.*)?$")


def recognises(source: SourceFile) -> bool:
    content = source.json_content if source.is_json else b""
    is_whole = b'"from_name"' in content and b'"result"' in content
    return is_whole or (b'"annotation_id"' in content and b'"annotator"' in content)


def read(source: SourceFile) -> list[Broadcast]:
    tasks = tasks_of(source)
    if codebook := next(filter(None, (task.data.get("codebook") for task in tasks)), None):
        declare(source, codebook)
    typed, of_tasks = set[str](), set[str]()
    marked = [_regions(task, typed, of_tasks, source) for task in tasks]
    cells: dict[str, list[str]] = defaultdict(list, {time: [] for time in _TIMES})
    for region in (region for regions in marked for region in regions):
        for control, cell in region.items():
            if control != _PREDICTED:
                cells[control].append(cell)
    guess, doubtful = _guess_uses(cells, typed, of_tasks, source.codebook)
    uses = dict(zip(cells, chosen_uses(list(cells), list(cells.values()), guess, doubtful, source), strict=True))
    names = [_name(task, source) for task in tasks]
    counts = Counter(names)
    broadcasts: list[Broadcast] = []
    for task, name, regions in zip(tasks, names, marked, strict=True):
        name = name if counts[name] == 1 else f"{name}-{task.id or len(broadcasts) + 1}"
        if records := _records(regions, uses, source):
            records[0] |= {key: value for key in SHARED if isinstance(value := task.data.get(key), str)}
            # With a speaker's column, rows stay turns.
            broadcasts.append(
                broadcast_of(name, [(None, record) for record in records], [*uses.values(), "speaker"], source)
            )
        elif source.options.completed_by is not None:
            broadcasts.append(source.broadcast((), name))
        else:
            source.note("left out tasks with no regions")
    return broadcasts


def _chosen(task: Task, source: SourceFile) -> Annotation | None:
    done = [annotation for annotation in task.annotations if annotation.result and not annotation.was_cancelled]
    if (user := source.options.completed_by) is not None:
        done = [annotation for annotation in done if annotation.user == user]
    elif len(done) > 1:
        source.note("took the ground truth, or else the latest, of a task's annotations; --completed-by chooses")
    return max(reversed(done), key=lambda each: (each.ground_truth, each.updated_at or ""), default=None)


def _regions(task: Task, typed: set[str], of_tasks: set[str], source: SourceFile) -> list[_Region]:
    """Those of its annotation, with a prediction's labels where it has none.

    Adds the controls for text to `typed`, and those that are about the whole task to `of_tasks`.
    """
    annotation = _chosen(task, source)
    regions = _by_id(annotation, typed, source) if annotation else {}
    if task.predictions and (annotation or not task.annotations or source.options.completed_by is None):
        for key, guessed in _by_id(task.predictions[-1], typed, source).items():
            if annotation is None or key in regions:
                region = regions.setdefault(key, {})
                added = {control: cell for control, cell in guessed.items() if control not in region}
                region |= added | ({_PREDICTED: "\n".join(added)} if added else {})
    timed = [region for region in regions.values() if all(time in region for time in _TIMES)]
    # What is said of the whole task, such as its genre, holds for each of its regions.
    untimed = [region for region in regions.values() if "start" not in region and _PREDICTED not in region]
    whole = {control: cell for region in untimed for control, cell in region.items() if control not in typed}
    if len(whole) < len(regions) - len(timed):
        source.note("left out results that are about no stretch of time")
    of_tasks.update(whole)
    return [whole | region for region in timed]


def _by_id(annotation: Annotation, typed: set[str], source: SourceFile) -> dict[object, _Region]:
    regions: dict[object, _Region] = defaultdict(dict)
    for result in annotation.result:
        times = {time: str(result.value[time]) for time in _TIMES if time in result.value}
        key = result.id or tuple(times.values())
        regions[key] |= times
        given = result.value.get("text" if result.type == "textarea" else result.type)
        values = [str(value) for value in (given if isinstance(given, list) else [given]) if value not in (None, "")]
        if result.type == "textarea":
            typed.add(result.from_name)
            values = [text] if (text := join_text(values)) else []
        # One control may offer both speakers and roles.
        for place, value in enumerate(sorted(values, key=lambda value: mostly_parse("role", [value]))):
            regions[key][result.from_name + (f" {place + 1}" if place else "")] = value
    return regions


def _guess_uses(
    cells: dict[str, list[str]], typed: set[str], of_tasks: set[str], codebook: Codebook
) -> tuple[list[str], bool]:
    """A use for each control, by its name or else by its values, and whether a person should check them."""
    uses = {time: time for time in _TIMES}
    for control, values in cells.items():
        use = use_named(control, codebook) or (header_use(control) or ("",))[0]
        fits = mostly_parse(use, values) if use in PARSERS else use == "speaker" or (use == "text" and control in typed)
        if (fits or use.startswith(CODE)) and use not in uses.values():
            uses[control] = use
    doubtful = False
    for control in [control for control in cells if control not in uses]:
        values = cells[control]
        if control in typed:
            use = "text"
        elif control in of_tasks or _SOUNDS.issuperset(map(str.lower, values)):
            use = "ignore"
        else:
            closed = (field for field in LABELS if LABELS[field].values)
            use = next((f for f in closed if all(mostly_parse(f, [value]) for value in set(values))), "speaker")
        uses[control] = "ignore" if use in uses.values() else use
        # Any labels might be something other than speakers.
        is_plain = use != "speaker" or all(value.lower().startswith("speaker") for value in values)
        doubtful |= uses[control] != use or not is_plain
    return [uses[control] for control in cells], doubtful


def _records(regions: list[_Region], uses: dict[str, str], source: SourceFile) -> list[Record]:
    """One for each turn. A region that has only labels, as for a whole story, gives them to the turns inside it."""
    records = []
    for region in regions:
        record = {uses[control]: cell for control, cell in region.items() if uses.get(control, "ignore") != "ignore"}
        guessed = (uses.get(control, "") for control in region.get(_PREDICTED, "").split("\n"))
        if names := [use.removeprefix(CODE) for use in guessed if is_label(use)]:
            record["predicted"] = ",".join(names)
        if record.keys() - _TIMES or "speech" in map(str.lower, region.values()):
            records.append(record)
        else:
            source.note("left out regions with no speaker, text or label")

    def middle(record: Record) -> float:
        return sum(source.time(record[time], None) for time in _TIMES) / 2

    spoken = sorted((record for record in records if record.keys() & _SPEECH), key=middle)
    middles, kept = list(map(middle, spoken)), []
    for record in records:
        first, last = (bisect_left(middles, source.time(record[time], None)) for time in _TIMES)
        inside = [] if record.keys() & _SPEECH else spoken[first:last]
        for turn in inside:
            turn |= record | turn
        if not inside:
            kept.append(record)
    for record in kept:
        if record.get("speaker") == NO_SPEAKER:
            del record["speaker"]
    return kept


def _name(task: Task, source: SourceFile) -> str:
    """The id that newsdesk stored, or else the stem of the task's recording, by which that is then found."""
    if isinstance(stored := task.data.get("broadcast"), str):
        return stored
    places = (task.data.get(key) for key in ("audio", "video", "url", *task.data))
    names = (_FILE_NAME.search(_UPLOAD.sub("", unquote(place[:2000]))) for place in places if isinstance(place, str))
    return next((name[1] for name in names if name), source.path.stem)
