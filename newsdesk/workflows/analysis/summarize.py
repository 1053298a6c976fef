"""From recordings or transcripts to a summary, and to the files that hand it on."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.cuts import Selection
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.length import Length
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.span import clock
from newsdesk.formats.source import GUESS, ReadOptions
from newsdesk.models.interface import Model
from newsdesk.models.registry import DEFAULT_MODEL
from newsdesk.project.project import Project
from newsdesk.speech.settings import DEFAULT_SPEECH, SpeechSettings
from newsdesk.storage.results import Results
from newsdesk.summary.export.files import Export, save
from newsdesk.summary.select.airing import of_unknown_order
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import plan
from newsdesk.summary.summary import Analysis, Summary, recordings_of, why_silent
from newsdesk.workflows.analysis.careful import names_for
from newsdesk.workflows.analysis.careful_cuts import refine_cuts
from newsdesk.workflows.analysis.checks import refuse_shared_turns, refuse_unmarked, with_usable_sound
from newsdesk.workflows.analysis.model_choice import ready_model
from newsdesk.workflows.analysis.route import UNRANKED, analysis_of
from newsdesk.workflows.analysis.saved import plan_saved
from newsdesk.workflows.importing.details import with_plain_details
from newsdesk.workflows.importing.inputs import load_input, protected_files, refuse_pairing
from newsdesk.workflows.people.people import with_people

Paths = str | Path | Sequence[str | Path]

_NOTHING_SELECTED = {
    "model": "no speech was found to summarize",
    "marked": "the marked turns hold no speech",
    "soundbites": "no soundbites were found",
}
# A summary under this share of the time asked for is remarked on.
_NEARLY_FULL = 0.9
# Of the work, the analysis and the saving take about these shares. The careful pass has the rest.
_QUICK_SHARE, _SAVING_SHARE = 0.7, 0.1


def summarize(
    inputs: Paths = (),
    output: Paths = (),
    *,
    length: Length | str | None = None,
    selection: Selection = "model",
    saved: str | None = None,
    cues: str | Path | None = None,
    labels: str | Path | None = None,
    clips: str | Path | None = None,
    project: str | Path | None = None,
    model: str | Model = DEFAULT_MODEL,
    keep_turns: bool = False,
    speech: SpeechSettings = DEFAULT_SPEECH,
    turns: str | Path | None = None,
    words: str | Path | None = None,
    reading: ReadOptions = GUESS,
    overwrite: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Summary:
    """Summarize a recording or a file of turns. Several make a digest that tells each story once.

    `length` is a `Length`, or text such as "90s" or "15%". `selection` takes the cuts from the "model" (by default a
    tenth of the running time), the "marked" turns or all "soundbites" (by default all of them).

    `saved` names a summary or digest that is saved in `project`, to make in place of one of `inputs`.

    Each `output` is saved as its suffix says: .mp3, .m4a, .wav, .flac, .mp4, .html, .txt, .vtt, .srt, .otio or .edl.
    `cues` gets the cuts in source time, `labels` the same as an Audacity label track, and the folder `clips` each
    soundbite as a WAV. Without `overwrite`, only newsdesk's own unchanged results are replaced.

    `project` and `model` name the model, or `model` is one that `train` returned.
    `keep_turns` plays chosen turns whole, exactly as given. `speech` is for
    inputs that lack turns or words, and `turns`, `words` and `reading` are passed to `load_input`.
    """
    paths = _paths(inputs)
    length = Length.parse(length) if isinstance(length, str) else length
    exports = [Export(path) for path in _paths(output)]
    exports += [Export(path, "cues") for path in _paths(cues or ())]
    exports += [Export(path, "labels") for path in _paths(labels or ())]
    exports += [Export(path, "clips") for path in _paths(clips or ())]
    for export in exports:
        export.check()
    protected = protected_files([*paths, turns, words])
    # `save` claims the files again, once it knows them all. This refuses what it can before any work.
    results = Results(protected, overwrite=overwrite)
    results.claim(export.path for export in exports)
    refuse_shared_turns(paths, (turns, words), reading)
    notify = cache(notify)

    def finished(
        summary: Summary, analyses: list[Analysis], names: Mapping[str, str], protected: list[Path]
    ) -> Summary:
        careful = portion(progress, _QUICK_SHARE, 1 - _SAVING_SHARE)
        for number, analysis in enumerate(analyses):
            step = portion(careful, number / len(analyses), (number + 1) / len(analyses))
            summary = refine_cuts(summary, analysis.broadcast, speech, names, step, notify)
        if summary.omissions:
            notify(summary.omissions)
        if summary.asked and summary.duration < _NEARLY_FULL * summary.asked:
            runs, asked = clock(round(summary.duration)), clock(round(summary.asked))
            notify(f"The summary runs {runs} of the {asked} asked for: nothing more fits")
        save(summary, exports, protected, overwrite=overwrite, progress=portion(progress, 1 - _SAVING_SHARE, 1))
        return summary

    if saved is not None:
        if not project or any((paths, length, turns, words, keep_turns, selection != "model", model != DEFAULT_MODEL)):
            raise NewsdeskError("a saved summary needs its project, and has its own broadcasts, length and choices")
        summary, analyses = plan_saved(Project.open(project), saved, speech, portion(progress, 0, _QUICK_SHARE), notify)
        names = names_for(project, [each.broadcast for each in analyses], speech)
        protected = protected_files(recordings := recordings_of(each.broadcast for each in analyses))
        refuse_pairing((export.path for export in exports), recordings)
        return finished(summary, analyses, names, protected)
    audible = next((export for export in exports if export.needs_sound), None)
    given: list[Broadcast] = []
    for path in dict.fromkeys(paths):
        for loaded in load_input(path, turns, words=words, options=reading, notify=notify):
            protected += recordings_of([loaded])
            if audible and not loaded.audio:
                advice = f"{audible.path.name} cannot be made; save .txt, .vtt or .html"
                raise FileError(path, f"it {why_silent(loaded)}, so {advice}")
            # A pattern such as news/* names each broadcast twice, by its recording and by its turns.
            if (broadcast := with_usable_sound(loaded, speech, notify, needed=bool(audible))) not in given:
                given.append(broadcast)
    if not given:
        raise NewsdeskError("name a recording or a file of turns to summarize")
    results.protect(protected)
    refuse_pairing((export.path for export in exports), recordings_of(given))
    if selection == "marked":
        refuse_unmarked(given, paths[0])
    if len(given) > 1:
        given = list(map(with_plain_details, given))
    ranker = ready_model(project, model, progress, notify)
    if selection == "model" and Kind.SUMMARY not in ranker.predicts:
        raise NewsdeskError(UNRANKED)
    names = names_for(project, given, speech)
    analyses = []
    for number, broadcast in enumerate(given):
        step = portion(portion(progress, 0, _QUICK_SHARE), number / len(given), (number + 1) / len(given))
        if any(analysis.broadcast.id == broadcast.id for analysis in analyses):
            broadcast = replace(broadcast, id=f"{broadcast.id}-{number + 1}")
        analysis = analysis_of(
            broadcast, ranker, speech, keep_turns=keep_turns, quick=True, names=names, progress=step, notify=notify
        )
        analyses.append(with_people(analysis, project, speech, step, notify))
    candidates = CandidateTurns(analyses, whole_turns=keep_turns)
    summary = plan(candidates, length, selection)
    if not summary.cuts:
        if summary.asked is not None and plan(candidates, Length.top("1%"), selection).cuts:
            raise FileError(paths[0], f"nothing fits into {summary.asked:.3g} s; ask for a longer summary")
        raise FileError(paths[0], _NOTHING_SELECTED[selection])
    if speechless := [each.id for each in candidates.broadcasts if not each.turns]:
        notify(f"The digest takes nothing from {', '.join(speechless)}, in which no speech was found")
    if unplaced := of_unknown_order(given):
        notify(f"Nothing says just when {', '.join(unplaced)} went out, so the last one named counts as the latest")
    return finished(summary, analyses, names, protected)


def _paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]
