"""Searching a project, and saving what is found."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import astuple

from newsdesk.audio.render.clips import Clip
from newsdesk.audio.render.encode import write_sound
from newsdesk.core.broadcast import Kind, Label
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.sound import Sound
from newsdesk.core.span import clock
from newsdesk.core.variables import named
from newsdesk.formats.tables.csv_text import csv_bytes
from newsdesk.project.project import Project
from newsdesk.project.query import Query
from newsdesk.project.search import DATE, OUTLET, Hit, SearchIndex
from newsdesk.storage.files import write_atomically
from newsdesk.storage.names import file_name
from newsdesk.storage.results import Results
from newsdesk.workflows.importing.inputs import protected_files


def search(
    project: Project | str | Path,
    text: str = "",
    *,
    speaker: str = "",
    role: str = "",
    topic: str = "",
    codes: Mapping[str, Label | None] | None = None,
    date: str = "",
    outlet: str = "",
    annotator: str | None = None,
) -> list[Hit]:
    """The turns that have every word of `text`, and exactly that speaker, role, topic and outlet where those are given.

    `codes` gives other variables' values by name, with None for a turn that is not coded. A number or a date may be a
    range, as ">3" or "2026-03-02..2026-03-08".
    """
    project = Project.open(project)
    labels: dict[str, Label | None] = {Kind.ROLE: role, Kind.TOPIC: topic, DATE: date, OUTLET: outlet}
    for name, value in (codes or {}).items():
        if not (variable := named(project.variables.values(), name)):
            raise NewsdeskError(f"there is no variable {name!r}; the project has {', '.join(project.variables)}")
        labels[variable.name] = value
    index = SearchIndex(project, project.annotator(annotator))
    index.update()
    return index.find(Query(text, speaker, labels))[0]


def save_table(project: Project, index: SearchIndex, query: Query, path: Path, *, overwrite: bool = False) -> int:
    """Write every hit as a row of CSV, and return how many."""
    hits, variables = index.find(query)[0], project.variables
    rows = [
        (*astuple(hit)[:5], *(each.wording(hit.labels.get(kind)) for kind, each in variables.items()), hit.text)
        for hit in hits
    ]
    protected = protected_files(sound.path for sound in _recordings(project, hits).values())
    with Results(protected, overwrite=overwrite) as results:
        results.claim([path])
        write_atomically(path, csv_bytes([(*Hit.__struct_fields__[:5], *variables, "text"), *rows]))
    return len(hits)


def save_clips(
    project: Project,
    index: SearchIndex,
    query: Query,
    folder: Path,
    *,
    overwrite: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
) -> int:
    """Write each hit that has sound as a WAV file, and return how many."""
    hits = index.find(query)[0]
    recordings = _recordings(project, hits)
    clips = {
        folder / _clip_name(number, hit): Clip.of(recordings[hit.broadcast], hit.start, hit.end)
        for number, hit in enumerate(hits, 1)
        if hit.broadcast in recordings
    }
    if not clips:
        raise FileError(folder, "none of these hits has sound; save them as a table")
    with Results([sound.path for sound in recordings.values()], overwrite=overwrite) as results:
        results.claim(clips)
        for done, (path, clip) in enumerate(clips.items()):
            progress("Saving clips", done / len(clips))
            write_sound([clip], path)
    if len(clips) < len(hits):
        notify(f"{len(hits) - len(clips)} hits have no sound, and were left out")
    return len(clips)


def _clip_name(number: int, hit: Hit) -> str:
    parts = (f"{number:03}", hit.speaker[:20], hit.broadcast[:30], clock(hit.start).replace(":", "."))
    return f"{file_name(' '.join(filter(None, parts)))}.wav"


def _recordings(project: Project, hits: Sequence[Hit]) -> dict[str, Sound]:
    sounds = {name: project.base(name).sound for name in {hit.broadcast for hit in hits}}
    return {name: sound for name, sound in sounds.items() if sound and sound.path.is_file()}
