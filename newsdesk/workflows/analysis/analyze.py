"""Everything that newsdesk can tell about an input: turns, words, roles, stories and a summary."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Turn
from newsdesk.core.codebook import Codebook
from newsdesk.core.length import Length
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.suggestion import filled
from newsdesk.formats.codes import as_in
from newsdesk.formats.source import GUESS, ReadOptions
from newsdesk.models.interface import Model
from newsdesk.models.registry import DEFAULT_MODEL
from newsdesk.project.project import Project
from newsdesk.speech.settings import BUILTIN, BUILTIN_STANDS_IN, DEFAULT_SPEECH, SpeechSettings
from newsdesk.storage.files import stamp
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import plan
from newsdesk.summary.summary import Analysis, recordings_of
from newsdesk.workflows.analysis.careful import names_for, provisional_rows
from newsdesk.workflows.analysis.checks import refuse_unmarked, with_usable_sound
from newsdesk.workflows.analysis.model_choice import ready_model
from newsdesk.workflows.analysis.route import UNRANKED, analysis_of
from newsdesk.workflows.analysis.sources import Source
from newsdesk.workflows.importing.inputs import load, load_group
from newsdesk.workflows.importing.pairing import Group, Neighbours
from newsdesk.workflows.learning.loading import load_model
from newsdesk.workflows.people.people import with_people

_SUGGESTED_NAME = "suggested_name"


class AnalysisOptions(Struct, frozen=True, kw_only=True):
    # Of the summary. By default a tenth of the running time, or all the marked turns.
    length: Length | None = None
    # True takes the summary from the input's marks, and not from the model.
    marked: bool = False
    # The folder of a project whose models to use, in place of the starter models, and whose people to suggest.
    project: str | Path | None = None
    # A name, or a model that `train` returned.
    model: str | Model = DEFAULT_MODEL
    # True returns exactly the given turns, in their order. Otherwise they are sorted, and split where a story starts.
    keep_turns: bool = False
    speech: SpeechSettings = DEFAULT_SPEECH
    # These three are as for `load_input`.
    turns: str | Path | None = None
    words: str | Path | None = None
    reading: ReadOptions = GUESS

    def absolute(self) -> "AnalysisOptions":
        """For a process that has another working folder."""

        def whole(path: str | Path | None) -> str:
            return str(Path(path).expanduser().absolute()) if path else ""

        speech = replace(self.speech, models_folder=whole(self.speech.models_folder))
        if speech.voice_model.lower() != BUILTIN:
            speech = replace(speech, voice_model=whole(speech.voice_model))
        files = {name: whole(getattr(self, name)) or None for name in ("project", "turns", "words")}
        return replace(self, speech=speech, **files)


# By path, the time and size of each file. Empty for one that is missing.
Stamps = dict[str, tuple[int, ...]]


class Analyzed(Struct, frozen=True):
    broadcasts: list[Broadcast]
    # As they were before the work began.
    recordings: Stamps
    # The project's variables, and those that the input describes.
    codebook: Codebook
    # "voices" and "words", where the model for them could not be had and a lesser one stood in.
    lacking: list[str]


DEFAULT_ANALYSIS = AnalysisOptions()


def analyze(
    source: str | Path,
    options: AnalysisOptions = DEFAULT_ANALYSIS,
    *,
    progress: Progress = silent,
    notify: Notify = silent,
) -> list[Broadcast]:
    """The broadcasts of a recording or a file of turns, with whatever they lack found or predicted.

    A label that the input gives is never changed. Each turn lists its predicted labels in `predicted`. The turns
    predicted to be in the summary are those that `summarize` cuts from.
    """
    model = ready_model(options.project, options.model, progress, notify)
    broadcasts, _ = _load(Path(source), None, options, Neighbours(), notify)
    return _analyzed(broadcasts, options, model, progress, notify)


def analyze_source(
    source: Source, options: AnalysisOptions, batch_id: str, *, progress: Progress = silent, notify: Notify = silent
) -> Analyzed:
    """One input of a batch, in whichever process it was given to."""
    model, neighbours = _shared(batch_id, options.project, options.model)
    broadcasts, codebook = _load(source.path, source.group, options, neighbours, notify)
    recordings = stamps_of(recordings_of(broadcasts))
    lacking = set()

    def noticed(line: str) -> None:
        if line.startswith(BUILTIN_STANDS_IN):
            lacking.add("voices")
        notify(line)

    results = _analyzed(broadcasts, options, model, progress, noticed)
    lacking.update("words" for each in results if provisional_rows(each, options.speech))
    return Analyzed(results, recordings, codebook, sorted(lacking))


def stamps_of(files: Iterable[Path]) -> Stamps:
    # Without the inode, which two machines may number differently.
    return {str(path): (stamp(path) or ())[:2] for path in sorted(map(Path.resolve, files))}


@lru_cache(maxsize=1)
def _shared(_batch_id: str, project: str | Path | None, model: str | Model) -> tuple[Model, Neighbours]:
    """What a process keeps from one input to the next. A cluster's workers outlive the batch, hence its id."""
    return load_model(project, model, notify=silent), Neighbours()


def _load(
    path: Path, group: Group | None, options: AnalysisOptions, neighbours: Neighbours, notify: Notify
) -> tuple[list[Broadcast], Codebook]:
    codebook = Project.open(options.project).codebook if options.project else options.reading.codebook
    reading = replace(options.reading, keep_order=options.keep_turns, codebook=codebook)
    turns, words = (Path(name) if name else None for name in (options.turns, options.words))
    if group and not turns:
        loaded = load_group(group, words, reading, neighbours)
    else:
        loaded = load(path, turns, words, reading, neighbours)
    broadcasts = [each.with_turns(as_in(codebook, turn) for turn in each.turns) for each in loaded.announced(notify)]
    if options.marked:
        refuse_unmarked(broadcasts, path)
    others = (variable for variable in loaded.codebook.variables if not codebook.find(variable.name))
    return broadcasts, replace(codebook, variables=(*codebook.variables, *others))


def _analyzed(
    broadcasts: list[Broadcast], options: AnalysisOptions, model: Model, progress: Progress, notify: Notify
) -> list[Broadcast]:
    results, names = [], names_for(options.project, broadcasts, options.speech)
    if Kind.SUMMARY not in model.predicts and not options.marked:
        notify(f"{UNRANKED.capitalize()}.")
    for number, given in enumerate(broadcasts):
        step = portion(progress, number / len(broadcasts), (number + 1) / len(broadcasts))
        broadcast = given.with_turns(sorted(given.turns, key=lambda turn: turn.start))
        broadcast = with_usable_sound(broadcast, options.speech, notify)
        analysis = analysis_of(
            broadcast, model, options.speech, keep_turns=options.keep_turns, names=names, progress=step, notify=notify
        )
        turns = _with_predictions(with_people(analysis, options.project, options.speech, step, notify), options)
        if options.keep_turns and given.turns:
            by_id = {turn.id: turn for turn in turns}
            turns = [by_id[turn.id] for turn in given.turns]
        results.append(replace(analysis.broadcast, turns=tuple(turns), audio=given.audio))
    return results


def _with_predictions(analysis: Analysis, options: AnalysisOptions) -> list[Turn]:
    chooses, played = analysis.is_ranked and not options.marked, set()
    if chooses or options.marked:
        candidates = CandidateTurns([analysis], whole_turns=options.keep_turns)
        played = {cut.turn.id for cut in plan(candidates, options.length, "model" if chooses else "marked").cuts}
    # Where a person's marks decide, nothing is predicted of the turns that they did not review.
    unplayed = False if chooses else None
    turns = analysis.broadcast.turns
    pairs = zip(turns, analysis.suggestions, strict=True)
    suggestions = [replace(suggestion, summary=turn.id in played or unplayed) for turn, suggestion in pairs]
    return [_named(turn, each.name) for turn, each in zip(filled(turns, suggestions), suggestions, strict=True)]


def _named(turn: Turn, name: str | None) -> Turn:
    extras = {key: value for key, value in turn.extras.items() if key != _SUGGESTED_NAME}
    if name and name != turn.speaker:
        extras[_SUGGESTED_NAME] = name
    return replace(turn, extras=extras)
