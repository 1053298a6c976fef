"""Hands a summary on: as sound, video, script, captions, page, timeline, cue sheet, labels or separate clips."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct

from newsdesk.audio.render.encode import SOUND_SUFFIXES, write_sound
from newsdesk.core.broadcast import Role, Word
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Progress, portion, silent
from newsdesk.formats.registry import output_format, write_broadcast
from newsdesk.storage.files import naming_errors, replacing, write_atomically
from newsdesk.storage.names import file_name, legible_name
from newsdesk.storage.results import Results
from newsdesk.summary.export.page import write_page
from newsdesk.summary.export.script import audacity_labels, captions, cue_sheet, script
from newsdesk.summary.summary import ExportKind, Summary, recordings_of

_CAPTION_SUFFIXES = (".vtt", ".srt")
_TIMELINE_SUFFIXES = (".otio", ".edl")
_AUDIBLE_SUFFIXES = (*SOUND_SUFFIXES, ".mp4")
SUMMARY_SUFFIXES = (*_AUDIBLE_SUFFIXES, ".html", ".txt", *_CAPTION_SUFFIXES, *_TIMELINE_SUFFIXES)
_NO_TIMELINES = (
    "a timeline needs OpenTimelineIO, which has no ready build for Python 3.14; "
    "install newsdesk on Python 3.11 to 3.13, or run `pip install opentimelineio`, which needs a C++ compiler"
)

# A file to write, and the function that writes it.
_Step = tuple[Path, Callable[[Path, Progress], None]]


class Export(Struct, frozen=True):
    """One thing to save. For "summary" and "cues" the suffix gives the format; "clips" names a folder."""

    path: Path
    kind: ExportKind = "summary"

    def check(self) -> None:
        """Refuse a name that cannot work, before any time is spent."""
        if self.kind == "clips":
            if self.path.is_file():
                raise FileError(self.path, "this is a file, so clips cannot go into it")
        elif self.path.is_dir():
            raise FileError(self.path, "this is a folder; name a file in it")
        elif self.kind == "cues":
            output_format(self.path)
        elif self.kind == "summary" and self.path.suffix.lower() not in SUMMARY_SUFFIXES:
            raise FileError(self.path, f"a summary's name must end in one of {', '.join(SUMMARY_SUFFIXES)}")
        elif self.is_timeline and not find_spec("opentimelineio"):
            raise FileError(self.path, _NO_TIMELINES)

    @property
    def is_timeline(self) -> bool:
        return self.kind == "summary" and self.path.suffix.lower() in _TIMELINE_SUFFIXES

    @property
    def needs_sound(self) -> bool:
        is_sound = self.kind == "summary" and self.path.suffix.lower() in _AUDIBLE_SUFFIXES
        return is_sound or self.is_timeline or self.kind == "clips"


def save(
    summary: Summary,
    exports: Sequence[Export],
    protected: Sequence[Path] = (),
    *,
    overwrite: bool = False,
    progress: Progress = silent,
) -> list[Path]:
    """Write the exports and return their files. Nothing is written unless all of them may be."""
    steps: list[_Step] = []
    for export in exports:
        export.check()
        if not summary.cuts:
            raise FileError(export.path, "the summary is empty")
        if export.needs_sound and summary.silence:
            raise FileError(export.path, f"{summary.silence}; save its summary as .txt, .vtt or .html")
        steps += _steps(summary, export)
    with Results([*protected, *recordings_of(cut.broadcast for cut in summary.cuts)], overwrite=overwrite) as results:
        results.claim(path for path, _ in steps)
        for number, (path, write) in enumerate(steps):
            write(path, portion(progress, number / len(steps), (number + 1) / len(steps)))
    return [path for path, _ in steps]


def _steps(summary: Summary, export: Export) -> Iterator[_Step]:
    path, suffix = export.path, export.path.suffix.lower()
    if export.kind == "clips":
        yield from _clip_steps(summary, path)
    elif export.kind == "labels":
        # A label track lies over one recording, so a digest gives NAME-<broadcast>.txt for each.
        for name in dict.fromkeys(cut.broadcast.id for cut in summary.cuts):
            file = path.with_stem(f"{path.stem}-{file_name(name)}") if summary.is_digest else path
            yield file, partial(_write_text, audacity_labels(summary, name))
    elif export.kind == "cues" or suffix in _CAPTION_SUFFIXES:
        turns = cue_sheet(summary) if export.kind == "cues" else captions(summary)
        yield path, lambda file, _: write_broadcast(turns, file)
    elif export.is_timeline:
        from newsdesk.summary.export.timeline import edl, otio  # Its library may be missing.

        yield path, partial(_write_text, otio(summary) if suffix == ".otio" else edl(summary, path))
    elif suffix == ".mp4":
        yield path, partial(_write_video, summary)
    elif suffix == ".txt":
        yield path, partial(_write_text, script(summary))
    else:
        yield path, partial(_write_page if suffix == ".html" else _write_sound, summary)


def _clip_steps(summary: Summary, folder: Path) -> Iterator[_Step]:
    """Each soundbite as "01 Speaker - Story.wav"."""
    paragraphs = (tuple(summary.cuts[number] for number in pieces) for pieces in summary.paragraphs())
    bites = [pieces for pieces in paragraphs if pieces[0].turn.role is Role.SOUNDBITE]
    if not bites:
        raise FileError(folder, "this summary has no soundbites to save as clips")
    for place, pieces in enumerate(bites, 1):
        name = " - ".join(filter(None, (pieces[0].turn.speaker or "Soundbite", pieces[0].turn.topic)))
        path = folder / f"{place:0{max(2, len(str(len(bites))))}} {legible_name(name)}.wav"
        yield path, partial(_write_sound, Summary(name, pieces))


def _write_text(text: str, path: Path, _: Progress) -> None:
    write_atomically(path, text.encode())


def _write_sound(summary: Summary, path: Path, progress: Progress) -> None:
    write_sound(summary.clips(), path, title=summary.title, chapters=_chapters(summary), progress=progress)


def _write_video(summary: Summary, path: Path, progress: Progress) -> None:
    from newsdesk.video.encode import Card, write_video  # FFmpeg is slow to import.

    titles = (chapter.title for chapter in summary.chapters() for _ in chapter.cuts)
    cards = [Card(title, cut.broadcast.id) for title, cut in zip(titles, summary.cuts, strict=True)]
    write_video(summary.clips(), cards, path, title=summary.title, chapters=_chapters(summary), progress=progress)


def _chapters(summary: Summary) -> list[Word]:
    return [Word(chapter.start, chapter.end, chapter.title) for chapter in summary.chapters()]


def _write_page(summary: Summary, path: Path, progress: Progress) -> None:
    with naming_errors(path), tempfile.TemporaryDirectory() as folder:
        mp3 = Path(folder, "sound.mp3") if summary.audible else None
        if mp3:
            _write_sound(summary, mp3, lambda _, done: progress(f"Saving {path.name}", done))
        with replacing(path) as scratch:
            write_page(summary, mp3, scratch)
