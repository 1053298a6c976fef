"""Everything that newsdesk can tell about an input: turns, words, roles, stories and a summary."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.audio.peaks import compute_peaks, load_peaks
from newsdesk.core.broadcast import Broadcast, Kind, Turn
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.length import Length
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.formats.registry import output_format, read_broadcasts, write_broadcast
from newsdesk.formats.source import GUESS, ReadOptions
from newsdesk.models.model import Model
from newsdesk.speech.settings import DEFAULT_SPEECH, SpeechSettings
from newsdesk.storage.files import refuse_overwriting
from newsdesk.storage.names import file_name
from newsdesk.workflows.inputs import load_input, overrun, protected_files
from newsdesk.workflows.recognise import needs_recognition, recognise
from newsdesk.workflows.suggest import load_model, split_at_stories, suggest, with_predictions


class AnalysisOptions(Struct, frozen=True, kw_only=True):
    # Of the summary.
    length: Length = Length()
    # True takes the summary from the input's marks, and predicts none.
    marked: bool = False
    # The folder of a project whose models to use, in place of the starter models.
    project: str | Path | None = None
    # "default" or "paper".
    model: str = "default"
    # True returns exactly the given turns, in their order. Otherwise they are sorted, and split where a story starts.
    keep_turns: bool = False
    speech: SpeechSettings = DEFAULT_SPEECH
    # These three are passed to `load_input`.
    turns: str | Path | None = None
    words: str | Path | None = None
    reading: ReadOptions = GUESS


class Outcome(Struct, frozen=True):
    written: list[Path]
    # One for each input that could not be analyzed.
    faults: list[FileError]


_DEFAULTS = AnalysisOptions()


def analyze(
    source: str | Path, options: AnalysisOptions = _DEFAULTS, *, progress: Progress = silent, notify: Notify = silent
) -> list[Broadcast]:
    """The broadcasts of a recording or a file of turns, with whatever they lack found or predicted.

    A label that the input gives is never changed. Each turn lists its predicted labels in `predicted`.
    """
    model = load_model(options.project, options.model, progress=portion(progress, 0, 0), notify=notify)
    return _analyzed(_load(Path(source), options, notify), options, model, progress, notify)


def analyze_files(
    sources: Sequence[str | Path],
    output: str | Path,
    options: AnalysisOptions = _DEFAULTS,
    *,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Outcome:
    """`analyze` each source and write the result. A bad source does not stop the rest.

    `output` is a file, or a folder that gets `<source's stem>.json`. A source that holds several recordings adds
    `-<id>` to the stem.
    """
    paths = [Path(source) for source in sources]
    targets = _targets(paths, output)
    protected = protected_files([*paths, options.turns, options.words])
    refuse_overwriting(targets, protected)
    for shared in filter(None, (options.turns, options.words) if len(paths) > 1 else ()):
        if len(read_broadcasts(shared, options.reading)) == 1:
            raise FileError(Path(shared), f"it holds one recording, and there are {len(paths)} inputs")
    notify = cache(notify)  # A notice that holds for every input is given once.
    model = load_model(options.project, options.model, progress=portion(progress, 0, 0), notify=notify)
    outcome = Outcome([], [])
    for number, (path, target) in enumerate(zip(paths, targets, strict=True)):
        step = portion(progress, number / len(paths), (number + 1) / len(paths))
        try:
            broadcasts = _load(path, options, notify)
            files = [target]
            if len(broadcasts) > 1:
                files = [target.with_stem(f"{target.stem}-{file_name(each.id)}") for each in broadcasts]
                refuse_overwriting([*{*targets, *outcome.written}, *files], protected)
            refuse_overwriting(files, filter(None, (broadcast.audio for broadcast in broadcasts)))
            for broadcast, file in zip(_analyzed(broadcasts, options, model, step, notify), files, strict=True):
                write_broadcast(broadcast, file, notify=notify)
                outcome.written.append(file)
        except NewsdeskError as error:
            outcome.faults.append(error if isinstance(error, FileError) else FileError(path, str(error)))
    return outcome


def _targets(sources: list[Path], output: str | Path) -> list[Path]:
    place = Path(output)
    if str(output).endswith(("/", os.sep)) or place.is_dir() or not place.suffix:
        if place.is_file():
            raise FileError(place, "this is a file, so results cannot go into it")
        return [place / f"{source.stem}.json" for source in sources]
    if len(sources) > 1:
        raise FileError(place, f"{len(sources)} inputs need a folder for their results; end its name with /")
    output_format(place)
    return [place]


def _load(path: Path, options: AnalysisOptions, notify: Notify) -> list[Broadcast]:
    reading = replace(options.reading, keep_order=options.keep_turns)
    broadcasts = load_input(path, options.turns, words=options.words, options=reading, notify=notify)
    if options.marked and not any(turn.label(Kind.SUMMARY) for each in broadcasts for turn in each.turns):
        raise FileError(path, "no turn has a summary mark; without --marked the model chooses")
    return broadcasts


def _analyzed(
    broadcasts: list[Broadcast], options: AnalysisOptions, model: Model, progress: Progress, notify: Notify
) -> list[Broadcast]:
    results = []
    for number, given in enumerate(broadcasts):
        step = portion(progress, number / len(broadcasts), (number + 1) / len(broadcasts))
        broadcast = given.with_turns(sorted(given.turns, key=lambda turn: turn.start))
        if broadcast.turns and broadcast.audio and not broadcast.audio.is_file():
            if needs_recognition(broadcast, options.speech):
                notify(f"{broadcast.audio}: the recording is missing, so the turns are analyzed as they are")
        else:
            with suppress(FileError):  # A recording that cannot be read matters only if `recognise` needs it.
                for note in overrun(broadcast):
                    notify(note)
            listens = options.speech.transcript and needs_recognition(broadcast, options.speech)
            broadcast = recognise(
                broadcast, options.speech, keep_turns=options.keep_turns, progress=step, notify=notify
            )
            # Beside the words this costs little, and cutting a summary then decodes nothing but its cuts.
            if listens and broadcast.audio and not load_peaks(broadcast.audio):
                with suppress(FileError):
                    compute_peaks(broadcast.audio)
        if broadcast.turns:
            broadcast = _predicted(broadcast, options, model, notify)
        if options.keep_turns and given.turns:
            by_id = {turn.id: turn for turn in broadcast.turns}
            broadcast = broadcast.with_turns(by_id[turn.id] for turn in given.turns)
        results.append(broadcast)
    return results


def _predicted(broadcast: Broadcast, options: AnalysisOptions, model: Model, notify: Notify) -> Broadcast:
    if not options.keep_turns:
        broadcast = split_at_stories(broadcast, model)
    broadcast = with_predictions(broadcast, suggest(broadcast, model, notify=notify), options.length)
    return broadcast.with_turns(map(_without_predicted_summary, broadcast.turns)) if options.marked else broadcast


def _without_predicted_summary(turn: Turn) -> Turn:
    if Kind.SUMMARY not in turn.predicted:
        return turn
    return replace(turn, summary=None, predicted=tuple(kind for kind in turn.predicted if kind != Kind.SUMMARY))
