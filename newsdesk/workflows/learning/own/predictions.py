"""Read a folder of another model's predictions, for scoring. Nothing here writes to the project."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn
from newsdesk.core.codebook import Codebook
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.variables import VARIABLES, Unit, Variable
from newsdesk.evaluation.scoring.cover import some_of
from newsdesk.evaluation.scoring.given import CONFIDENCE, SCORE, has_same_span, held_out_from
from newsdesk.evaluation.scoring.held_out import HeldOut, Predictions
from newsdesk.evaluation.scoring.metrics import boundary_times
from newsdesk.evaluation.scoring.splits import Splits
from newsdesk.formats.codes import as_in
from newsdesk.formats.registry import read_file
from newsdesk.formats.source import GUESS, ReadOptions
from newsdesk.text.english import plural
from newsdesk.transcripts.join import rejoined
from newsdesk.workflows.importing.pairing import Neighbours, groups_of
from newsdesk.workflows.learning.own.matching import BroadcastFinder, on_the_clock_of

# Taken for `SCORE`, unless the study has a variable of that name.
_PLAIN_SCORE = "score"
# So many labels are not all guessed right.
_TOO_GOOD = 30


class GivenPredictions(NamedTuple):
    predictions: Predictions
    # What was left out, and whatever else a reader must know to judge the scores.
    remarks: list[str]


class _Found(NamedTuple):
    """A file's turns, and the broadcast that they are about."""

    file: str
    turns: Sequence[Turn]
    broadcast: Broadcast


def read_predictions(
    folder: Path,
    name: str,
    splits: Splits,
    codebook: Codebook,
    reading: ReadOptions = GUESS,
    progress: Progress = silent,
    notify: Notify = silent,
) -> GivenPredictions:
    """Of the tested broadcasts. A file that cannot be used is remarked on; if none can, the folder is refused."""
    if not folder.exists():
        raise FileError(folder, "there is no such folder of predictions")
    left_out: defaultdict[str, list[str]] = defaultdict(list)
    found = list(_matched(_read(folder, codebook, reading, left_out, progress, notify), splits, left_out))
    names = [*VARIABLES, *(variable.name for variable in splits.variables), SCORE]
    # `analyze` passes on the labels of its input, and lists what it added.
    is_listed = any(turn.predicted for each in found for turn in each.turns)
    found = [each._replace(turns=[_predictions_of(turn, is_listed) for turn in each.turns]) for each in found]
    found = _with_shares(found)
    values = {name: {turn.value(name) for each in found for turn in each.turns} - {None} for name in names}
    only_yes = [kind for kind, yes in ((Kind.SUMMARY, True), (Kind.ROLE, Role.SOUNDBITE)) if values[kind] == {yes}]

    predictions: Predictions = {}
    taken: set[tuple[str, str]] = set()
    for file, turns, broadcast in found:
        offered = {name for name in names if any(turn.value(name) is not None for turn in turns)}
        offered = {Kind.SUMMARY if name == SCORE else name for name in offered}
        if not offered:
            left_out["no predictions"].append(file)
        elif any((broadcast.id, name) in taken for name in offered):
            left_out["a second prediction of the same thing"].append(file)
        else:
            taken |= {(broadcast.id, name) for name in offered}
            new = held_out_from(turns, broadcast.turns, splits.variables, offered.intersection(only_yes))
            predictions[broadcast.id] = _joined(predictions.get(broadcast.id), new)

    omissions = [f"{plural(len(files), 'file')} with {why} ({some_of(files, '; ')})" for why, files in left_out.items()]
    if not predictions:
        need = "files that are named after the broadcasts, and give a role, topic, summary, score or code"
        raise FileError(folder, "nothing here can be scored: " + ("; ".join(omissions) or f"it needs {need}"))
    remarks = [f"Left out of {name}: {omission}." for omission in omissions]
    return GivenPredictions(predictions, [*remarks, *_doubts(name, found, splits, values, predictions)])


def _read(
    folder: Path,
    codebook: Codebook,
    reading: ReadOptions,
    left_out: defaultdict[str, list[str]],
    progress: Progress,
    notify: Notify,
) -> Iterator[tuple[str, Path, Broadcast]]:
    """Each broadcast, with how to call it and its file."""
    numbers = [name for name in (SCORE, _PLAIN_SCORE, CONFIDENCE) if not codebook.find(name)]
    known = Codebook((*codebook.variables, *(Variable(name, Unit.TURN, is_number=True) for name in numbers)))
    options, notes = replace(reading, codebook=known), dict[str, str]()
    files = [file for group in groups_of([folder], Neighbours(), notify) for file in group.files]
    for done, file in enumerate(files):
        progress("", done / len(files))
        shown = file.name if file == folder else str(file.relative_to(folder))
        try:
            contents = read_file(file, options)
        except FileError as error:
            if len(files) == 1:
                raise
            left_out["an error"].append(str(FileError(Path(shown), error.cause, error.line)))
            continue
        for note in contents.notes:
            # A thousand files of one make get the same note, and nothing here is imported.
            if "--make-variables" not in note and notes.setdefault(note.removeprefix(file.name), note) is note:
                notify(note)
        for each in contents.broadcasts:
            turns = (_with_score(as_in(known, turn), _PLAIN_SCORE in numbers) for turn in each.turns)
            yield f"{each.id} in {shown}" if len(contents.broadcasts) > 1 else shown, file, each.with_turns(turns)


def _with_score(turn: Turn, plain: bool) -> Turn:
    if plain and _PLAIN_SCORE in turn.codes:
        codes = dict(turn.codes)
        return replace(turn, codes={SCORE: codes.pop(_PLAIN_SCORE)} | codes)
    return turn


def _matched(
    read: Iterable[tuple[str, Path, Broadcast]], splits: Splits, left_out: defaultdict[str, list[str]]
) -> Iterator[_Found]:
    finder, tested = BroadcastFinder(splits.broadcasts), {each.id for each in splits.tested}
    for file, path, given in read:
        if not (broadcast := finder.find(given, path)):
            left_out["no broadcast in the project"].append(file)
        elif broadcast.id not in tested:
            left_out["a broadcast that is not tested"].append(file)
        elif (turns := on_the_clock_of(broadcast, given.turns)) is None:
            left_out["neither times nor the broadcast's words"].append(file)
        elif wrong := [value for turn in turns for value in _numbers(turn) if not isinstance(value, int | float)]:
            left_out["an error"].append(f"{file}: the score {wrong[0]!r:.40} is not a number")
        else:
            yield _Found(file, turns, broadcast)


def _numbers(turn: Turn) -> list[object]:
    return [turn.codes[name] for name in (SCORE, CONFIDENCE) if name in turn.codes]


def _predictions_of(turn: Turn, is_listed: bool) -> Turn:
    """Where the files list their predictions, the rest are people's labels. A score is never one."""
    if not is_listed:
        return turn
    labels = (name for name in (*VARIABLES, *turn.codes) if name not in (*turn.predicted, SCORE, CONFIDENCE))
    return turn.with_labels(dict.fromkeys(labels))


def _with_shares(found: list[_Found]) -> list[_Found]:
    """Scores from 0 to 1. Others, such as logits or percentages, are stretched to fit, and keep their order."""
    for name in (SCORE, CONFIDENCE):
        given = [float(turn.codes[name]) for each in found for turn in each.turns if name in turn.codes]
        low, high = min([0, *given]), max([1, *given])
        if (low, high) != (0, 1):
            found = [each._replace(turns=[_stretched(turn, name, low, high) for turn in each.turns]) for each in found]
    return found


def _stretched(turn: Turn, name: str, low: float, high: float) -> Turn:
    return turn.with_labels({name: (float(turn.codes[name]) - low) / (high - low)}) if name in turn.codes else turn


def _joined(old: HeldOut | None, new: HeldOut) -> HeldOut:
    """Of two files that predict different variables."""
    if old is None:
        return new
    ranks, tells = (old if old.order else new), (new if old.openings is None else old)
    roles = old if old.has_roles else new
    suggestions = tuple(
        replace(role, score=rank.score, topic=told.topic, story_id=told.story_id, codes=one.codes | other.codes)
        for role, rank, told, one, other in zip(
            *(each.suggestions for each in (roles, ranks, tells, old, new)), strict=True
        )
    )
    return replace(ranks, suggestions=suggestions, openings=tells.openings)


def _doubts(
    name: str, found: Sequence[_Found], splits: Splits, values: Mapping[str, Set[object]], predictions: Predictions
) -> Iterator[str]:
    for variable in splits.variables:
        if unknown := sorted(map(str, values[variable.name] - set(variable.values))):
            yield f"{name} gives {variable.name} values that it lacks, and they count as wrong: {some_of(unknown)}."
    scored = {*VARIABLES, SCORE, CONFIDENCE, *(variable.name for variable in splits.variables)}
    if others := sorted({code for each in found for turn in each.turns for code in turn.codes} - scored):
        yield f"{name} also gives {some_of(others)}, but only closed variables that have labels are scored."
    copies = [
        variable for variable in (*VARIABLES, *(each.name for each in splits.variables)) if _is_copy(found, variable)
    ]
    if copies:
        yield f"{name} agrees with every label of {', '.join(copies)}: are these the labels themselves?"
    if Kind.TOPIC not in copies and any(_has_story_cuts(each) for each in found if each.broadcast.id in predictions):
        yield f"{name} has turns that are cut where the labelled stories change, which flatters its boundary F1."


def _is_copy(found: Sequence[_Found], variable: str) -> bool:
    pairs = [
        (given.value(variable), turn.label(variable))
        for each in found
        if len(each.turns) == len(each.broadcast.turns)
        for given, turn in zip(each.turns, each.broadcast.turns, strict=True)
        if given.value(variable) is not None and turn.label(variable) is not None
    ]
    return len(pairs) >= _TOO_GOOD and all(given == label for given, label in pairs)


def _has_story_cuts(found: _Found) -> bool:
    """Whether it finds stories in the labelled turns themselves, of which some end only because a story does."""
    turns = found.broadcast.turns
    inside = set(boundary_times(turns)) - {turn.start for turn in rejoined(found.broadcast).turns}
    is_same = len(turns) == len(found.turns) and all(map(has_same_span, turns, found.turns))
    return bool(inside) and is_same and any(turn.topic is not None for turn in found.turns)
