"""The careful pass: a larger Whisper hears again what the quick pass wrote down."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.recut import TurnIndex
from newsdesk.core.span import Span
from newsdesk.project.project import Project
from newsdesk.speech.settings import SpeechSettings
from newsdesk.workflows.analysis.known_names import known_names
from newsdesk.workflows.analysis.recognise import needs_recognition

# Of speech. A round takes a few seconds, after which the window says again what matters most.
_ROUND_SECONDS = 150


def names_for(project: str | Path | None, broadcasts: Sequence[Broadcast], speech: SpeechSettings) -> dict[str, str]:
    """The project's `known_names`, if there is anything to recognise."""
    listens = any(needs_recognition(each, speech) or provisional_rows(each, speech) for each in broadcasts)
    return known_names(Project.open(project)) if project is not None and speech.transcript and listens else {}


def provisional_rows(broadcast: Broadcast, speech: SpeechSettings) -> list[int]:
    """The turns that await the careful pass. None do where one size of Whisper is chosen."""
    is_wanted = broadcast.audio and speech.transcript and not speech.recogniser
    return [row for row, turn in enumerate(broadcast.turns) if is_wanted and turn.provisional]


def refine(
    broadcast: Broadcast,
    rows: Sequence[int],
    speech: SpeechSettings,
    names: Mapping[str, str],
    progress: Progress,
    notify: Notify,
) -> Broadcast:
    """With careful words in those turns. No turn's times, speaker or labels change, and nor does a person's text."""
    if not (rows and broadcast.sound):
        return broadcast
    from newsdesk.speech.whisper.words import transcribe

    recording = Recording(broadcast.sound)
    return transcribe(
        broadcast, sorted(rows), recording, None, speech, quick=False, names=names, progress=progress, notify=notify
    )


def refine_stored(
    project: Project,
    broadcast_id: str,
    speech: SpeechSettings,
    first: Sequence[Span],
    *,
    progress: Progress = silent,
    notify: Notify = silent,
) -> bool:
    """Store one round of the careful pass, which starts with the turns at `first`. Returns whether any are left."""
    if not project.files.broadcast(broadcast_id).exists():  # It was removed while it waited.
        return False
    known = project.found(broadcast_id)
    waiting, index = provisional_rows(known, speech), TurnIndex(known.turns)
    if not (waiting and known.audio and known.audio.is_file()):
        return False
    urgent = (row for span in first for row in index.rows(span) if known.turns[row].provisional)
    rows = list(dict.fromkeys([*urgent, *waiting]))
    count = max(1, bisect_right(list(accumulate(known.turns[row].duration for row in rows)), _ROUND_SECONDS))
    done = len(known.turns) - len(waiting)
    step = portion(progress, done / len(known.turns), (done + count) / len(known.turns))
    heard = refine(known, rows[:count], speech, known_names(project), step, notify)
    if heard == known:
        return False
    better = {old.id: (old, new) for old, new in zip(known.turns, heard.turns, strict=True)}

    def improved(turn: Turn) -> Turn:
        old, new = better.get(turn.id, (None, turn))
        return new if turn == old else turn

    project.update_found(
        broadcast_id, lambda now: now.with_turns(map(improved, now.turns)) if now.sound == known.sound else now
    )
    return count < len(rows)
