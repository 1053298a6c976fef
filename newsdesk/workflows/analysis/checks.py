"""What `analyze` and `summarize` both check of their inputs."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Notify
from newsdesk.formats.registry import read_broadcasts
from newsdesk.formats.source import ReadOptions
from newsdesk.speech.settings import SpeechSettings
from newsdesk.workflows.analysis.recognise import needs_recognition, refuse_replaced
from newsdesk.workflows.importing.inputs import overrun
from newsdesk.workflows.tracks import sound_notes


def refuse_shared_turns(inputs: Sequence[Path], files: Iterable[str | Path | None], reading: ReadOptions) -> None:
    for file in filter(None, files) if len(inputs) > 1 else ():
        if len(read_broadcasts(file, reading)) == 1:
            cause = f"it holds one recording's turns, and there are {len(inputs)} inputs"
            raise FileError(Path(file), f"{cause}; put each file beside its recording")


def refuse_unmarked(broadcasts: Sequence[Broadcast], path: Path) -> None:
    if not any(turn.summary for broadcast in broadcasts for turn in broadcast.turns):
        raise FileError(path, "no turn has a summary mark; without --marked the model chooses")


def with_usable_sound(
    broadcast: Broadcast, speech: SpeechSettings, notify: Notify, *, needed: bool = False
) -> Broadcast:
    """The broadcast or, if its recording cannot be used and it can do without, its text alone, with a notice."""
    try:
        refuse_replaced(broadcast)
        if broadcast.audio and not broadcast.audio.is_file():
            raise FileError(broadcast.audio, "the recording is missing")
        for note in (*sound_notes(broadcast), *overrun(broadcast)):
            notify(note)
    except FileError as error:
        is_damaged = broadcast.audio and broadcast.audio.is_file()
        if needed or not broadcast.turns or (is_damaged and needs_recognition(broadcast, speech)):
            raise
        notify(f"{error}, so the turns are analyzed and summarized as text")
        return replace(broadcast, audio=None)
    return broadcast
