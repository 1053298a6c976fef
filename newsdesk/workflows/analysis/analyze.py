"""Everything that newsdesk can tell about an input: turns, words, roles, stories and a summary."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.length import Length
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.suggestion import filled
from newsdesk.formats.registry import output_format, write_broadcast
from newsdesk.formats.source import GUESS, ReadOptions
from newsdesk.models.interface import Model
from newsdesk.models.registry import DEFAULT_MODEL
from newsdesk.speech.settings import DEFAULT_SPEECH, SpeechSettings
from newsdesk.storage.names import file_name
from newsdesk.storage.results import Results
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import plan
from newsdesk.summary.summary import Analysis, recordings_of
from newsdesk.workflows.analysis.checks import refuse_shared_turns, refuse_unmarked, with_usable_sound
from newsdesk.workflows.analysis.model_choice import ready_model
from newsdesk.workflows.analysis.route import analysis_of
from newsdesk.workflows.importing.inputs import load_input, protected_files

_SUGGESTED_NAME = "suggested_name"


class AnalysisOptions(Struct, frozen=True, kw_only=True):
    # Of the summary. By default a tenth of the running time, or all the marked turns.
    length: Length | None = None
    # True takes the summary from the input's marks, and not from the model.
    marked: bool = False
    # The folder of a project whose models to use, in place of the starter models.
    project: str | Path | None = None
    model: str = DEFAULT_MODEL
    # True returns exactly the given turns, in their order. Otherwise they are sorted, and split where a story starts.
    keep_turns: bool = False
    speech: SpeechSettings = DEFAULT_SPEECH
    # These three are passed to `load_input`.
    turns: str | Path | None = None
    words: str | Path | None = None
    reading: ReadOptions = GUESS


class AnalyzedFiles(Struct, frozen=True):
    written: list[Path]
    # One for each input that could not be analyzed.
    faults: list[FileError]


_DEFAULTS = AnalysisOptions()


def analyze(
    source: str | Path, options: AnalysisOptions = _DEFAULTS, *, progress: Progress = silent, notify: Notify = silent
) -> list[Broadcast]:
    """The broadcasts of a recording or a file of turns, with whatever they lack found or predicted.

    A label that the input gives is never changed. Each turn lists its predicted labels in `predicted`. The turns
    predicted to be in the summary are those that `summarize` cuts from.
    """
    model = ready_model(options.project, options.model, progress, notify)
    return _analyzed(_load(Path(source), options, notify), options, model, progress, notify)


def analyze_files(
    sources: Sequence[str | Path],
    output: str | Path,
    options: AnalysisOptions = _DEFAULTS,
    *,
    overwrite: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> AnalyzedFiles:
    """`analyze` each source and write the result. A bad source does not stop the rest.

    `output` is a file, or a folder that gets `<source's stem>.json`. A source that holds several recordings adds
    `-<id>` to the stem. Without `overwrite`, only newsdesk's own unchanged results are replaced.
    """
    paths = [Path(source) for source in sources]
    targets = _targets(paths, output)
    results = Results(protected_files([*paths, options.turns, options.words]), overwrite=overwrite)
    results.claim(targets)
    refuse_shared_turns(paths, (options.turns, options.words), options.reading)
    notify = cache(notify)  # A notice that holds for every input is given once.
    model = ready_model(options.project, options.model, progress, notify)
    outcome = AnalyzedFiles([], [])
    with results:
        for number, (path, target) in enumerate(zip(paths, targets, strict=True)):
            step = portion(progress, number / len(paths), (number + 1) / len(paths))
            try:
                broadcasts = _load(path, options, notify)
                results.protect(recordings_of(broadcasts))
                files = [target]
                if len(broadcasts) > 1:
                    files = [target.with_stem(f"{target.stem}-{file_name(each.id)}") for each in broadcasts]
                    results.claim(files)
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
    if options.marked:
        refuse_unmarked(broadcasts, path)
    return broadcasts


def _analyzed(
    broadcasts: list[Broadcast], options: AnalysisOptions, model: Model, progress: Progress, notify: Notify
) -> list[Broadcast]:
    results = []
    for number, given in enumerate(broadcasts):
        step = portion(progress, number / len(broadcasts), (number + 1) / len(broadcasts))
        broadcast = given.with_turns(sorted(given.turns, key=lambda turn: turn.start))
        broadcast = with_usable_sound(broadcast, options.speech, notify)
        analysis = analysis_of(
            broadcast, model, options.speech, keep_turns=options.keep_turns, progress=step, notify=notify
        )
        turns = _with_predictions(analysis, options)
        if options.keep_turns and given.turns:
            by_id = {turn.id: turn for turn in turns}
            turns = [by_id[turn.id] for turn in given.turns]
        results.append(replace(analysis.broadcast, turns=tuple(turns), audio=given.audio))
    return results


def _with_predictions(analysis: Analysis, options: AnalysisOptions) -> list[Turn]:
    candidates = CandidateTurns([analysis], whole_turns=options.keep_turns)
    played = {cut.turn.id for cut in plan(candidates, options.length, "marked" if options.marked else "model").cuts}
    # Where a person's marks decide, nothing is predicted of the turns that they did not review.
    unplayed = None if options.marked else False
    turns = analysis.broadcast.turns
    pairs = zip(turns, analysis.suggestions, strict=True)
    suggestions = [replace(suggestion, summary=turn.id in played or unplayed) for turn, suggestion in pairs]
    return [_named(turn, each.name) for turn, each in zip(filled(turns, suggestions), suggestions, strict=True)]


def _named(turn: Turn, name: str | None) -> Turn:
    extras = {key: value for key, value in turn.extras.items() if key != _SUGGESTED_NAME}
    if name and name != turn.speaker:
        extras[_SUGGESTED_NAME] = name
    return replace(turn, extras=extras)
