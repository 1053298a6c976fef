"""From recordings or transcripts to a summary, and to the files that hand it on."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.cuts import Selection
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.length import Length
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.span import clock
from newsdesk.formats.registry import read_broadcasts
from newsdesk.formats.source import GUESS, ReadOptions
from newsdesk.project.project import Project
from newsdesk.speech.settings import DEFAULT_SPEECH, SpeechSettings
from newsdesk.storage.files import refuse_overwriting
from newsdesk.summary.export.files import Export, ExportKind, save
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import plan
from newsdesk.summary.summary import Analysis, Summary
from newsdesk.workflows.inputs import load_input, overrun, protected_files, refuse_pairing
from newsdesk.workflows.recognise import recognise
from newsdesk.workflows.suggest import load_model, split_at_stories, suggest

Paths = str | Path | Sequence[str | Path]

_NOTHING_SELECTED = {
    "model": "no speech was found to summarize",
    "marked": "no turn has a summary mark; without --marked the model chooses",
    "soundbites": "no soundbites were found",
}


def summarize(
    inputs: Paths,
    output: Paths = (),
    *,
    length: Length | str | None = None,
    selection: Selection = "model",
    cues: str | Path | None = None,
    labels: str | Path | None = None,
    clips: str | Path | None = None,
    project: str | Path | None = None,
    model: str = "default",
    keep_turns: bool = False,
    speech: SpeechSettings = DEFAULT_SPEECH,
    turns: str | Path | None = None,
    words: str | Path | None = None,
    reading: ReadOptions = GUESS,
    progress: Progress = silent,
    notify: Notify = silent,
) -> Summary:
    """Summarize a recording or a file of turns. Several make a digest that tells each story once.

    `length` is a `Length`, or text such as "90s" or "15%". `selection` takes the cuts from the "model" (by default a
    tenth of the running time), the "marked" turns or all "soundbites" (by default all of them).

    Each `output` is saved as its suffix says: .mp3, .m4a, .wav, .flac, .html, .txt, .vtt or .srt. `cues` gets the cuts
    in source time, `labels` the same as an Audacity label track, and the folder `clips` each soundbite as a WAV.

    `project` and `model` name the model. `keep_turns` plays chosen turns whole, exactly as given. `speech` is for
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
    refuse_overwriting((export.path for export in exports), protected)
    for file in _paths(turns or words or ()) if len(paths) > 1 else ():
        if len(read_broadcasts(file, reading)) == 1:
            raise FileError(
                file, "a digest cannot take one recording's turns for all; put each file beside its recording"
            )
    notify = cache(notify)
    audible = next((export for export in exports if export.needs_sound), None)
    given: list[Broadcast] = []
    for path in dict.fromkeys(paths):
        for loaded in load_input(path, turns, words=words, options=reading, notify=notify):
            # A pattern such as news/* names each broadcast twice, by its recording and by its turns.
            if (broadcast := _with_usable_audio(loaded, path, audible, notify)) not in given:
                given.append(broadcast)
    recordings = [broadcast.audio for broadcast in given if broadcast.audio]
    refuse_overwriting((export.path for export in exports), recordings)
    refuse_pairing((export.path for export in exports), recordings)
    if not given:
        raise NewsdeskError("name a recording or a file of turns to summarize")
    if selection == "marked" and not any(turn.summary for broadcast in given for turn in broadcast.turns):
        raise FileError(paths[0], _NOTHING_SELECTED["marked"])
    ranker = load_model(project, model, progress=portion(progress, 0, 0), notify=notify)
    sources: list[Analysis] = []
    for number, broadcast in enumerate(given):
        step = portion(progress, 0.9 * number / len(given), 0.9 * (number + 1) / len(given))
        if broadcast.audio:
            for note in overrun(broadcast):
                notify(note)
            broadcast = recognise(broadcast, speech, keep_turns=keep_turns, progress=step, notify=notify)
        if not keep_turns and any(turn.topic is None for turn in broadcast.turns):
            broadcast = split_at_stories(broadcast, ranker)
        if any(source.broadcast.id == broadcast.id for source in sources):
            broadcast = replace(broadcast, id=f"{broadcast.id}-{number + 1}")
        sources.append(Analysis(broadcast, suggest(broadcast, ranker, notify=notify) if broadcast.turns else ()))
    candidates = CandidateTurns(sources, whole_turns=keep_turns)
    summary = plan(candidates, length, selection)
    if not summary.cuts:
        too_short = summary.asked is not None and plan(candidates, Length.top("1%"), selection).cuts
        cause = f"nothing fits into {summary.asked:.3g} s; ask for a longer summary" if too_short else None
        raise FileError(paths[0], cause or _NOTHING_SELECTED[selection])
    if summary.asked and summary.duration < 0.9 * summary.asked:
        runs, asked = clock(round(summary.duration)), clock(round(summary.asked))
        notify(f"The summary runs {runs} of the {asked} asked for: nothing more fits")
    save(summary, exports, protected, progress=portion(progress, 0.9, 1))
    return summary


def _paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]


def _with_usable_audio(broadcast: Broadcast, path: Path, audible: Export | None, notify: Notify) -> Broadcast:
    """The broadcast, as text alone if its recording is missing and no export needs it."""
    if broadcast.audio is None and audible:
        raise FileError(path, f"it has no recording, so {audible.path.name} cannot be made; save .txt, .vtt or .html")
    if broadcast.audio is None or broadcast.audio.is_file():
        return broadcast
    if audible or not broadcast.turns:
        raise FileError(broadcast.audio, "the recording is missing")
    notify(f"{broadcast.audio}: the recording is missing, so this is summarized as text")
    return replace(broadcast, audio=None)


def save_summary(
    summary: Summary, path: str | Path, kind: ExportKind = "summary", *, progress: Progress = silent
) -> list[Path]:
    """Save a summary that is already planned. Its recordings, and the files of turns beside them, are protected."""
    recordings = {cut.broadcast.audio for cut in summary.cuts if cut.broadcast.audio}
    refuse_overwriting([Path(path)], protected := protected_files(recordings))
    refuse_pairing([Path(path)], recordings)
    return save(summary, [Export(Path(path), kind)], protected, progress=progress)


def project_sources(
    project: Project, broadcast_ids: Sequence[str], annotator: str, *, progress: Progress = silent
) -> list[Analysis]:
    """Those broadcasts with that annotator's labels and the suggestions of the project's model, for a digest."""
    model, sources = load_model(project, project.settings.model), []
    for number, name in enumerate(broadcast_ids):
        progress(f"Reading {name}", number / len(broadcast_ids))
        broadcast = project.labelled(name, annotator)
        sources.append(Analysis(broadcast, suggest(broadcast, model) if broadcast.turns else ()))
    return sources
