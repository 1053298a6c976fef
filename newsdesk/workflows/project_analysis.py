"""Analysis of a project's recordings, stored as it goes so that it can stop at any point and resume."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.project.arrivals import with_known_speakers
from newsdesk.project.project import Project
from newsdesk.speech.settings import SpeechSettings
from newsdesk.workflows.recognise import needs_recognition, recognise

# Present in a broadcast whose turns came from its sound: "started", then "finished" once stories are cut.
_STAGE = "analysis"


def needs_analysis(broadcast: Broadcast, speech: SpeechSettings) -> bool:
    stage = broadcast.extras.get(_STAGE)
    if not broadcast.audio or (stage == "finished" and not broadcast.turns):
        return False
    return stage == "started" or needs_recognition(broadcast, speech)


def lacking_analysis(project: Project, broadcast_ids: Iterable[str], speech: SpeechSettings) -> list[str]:
    bases = map(project.base, broadcast_ids)
    return [base.id for base in bases if base.audio and base.audio.is_file() and needs_analysis(base, speech)]


def analyze_stored(
    project: Project,
    broadcast_id: str,
    speech: SpeechSettings,
    *,
    again: bool = False,
    progress: Progress = silent,
    notify: Notify = silent,
    partial: Callable[[None], None] = silent,
) -> None:
    """Find the turns and words that the broadcast lacks, calling `partial` each time that more is stored.

    `again` does over what was found before. Turns and words that came from a file are never replaced.
    """
    from newsdesk.workflows.suggest import load_model, split_at_stories

    known = start = project.base(broadcast_id)
    if again:
        has_reference = any(turn.text and not _is_recognised(turn) for turn in known.turns)
        finds_turns = _STAGE in known.extras and not has_reference
        start = known.with_turns(() if finds_turns else map(_unheard, known.turns))
        speech = replace(speech, beside_reference=True)
    elif not needs_analysis(known, speech):
        return
    if not start.turns:
        start = replace(start, extras=start.extras | {_STAGE: "started"})

    last = known.turns

    def store(found: Broadcast) -> None:
        nonlocal last
        turns = found.turns if start.turns else tuple(with_known_speakers(found.turns, known.turns))

        def updated(stored: Broadcast) -> Broadcast:
            if stored.turns != last:
                raise NewsdeskError(f"{broadcast_id}: its turns were changed elsewhere, so the analysis stopped")
            return replace(stored, turns=turns, music=found.music, language=found.language, extras=found.extras)

        project.update_base(broadcast_id, updated)
        last = project.base(broadcast_id).turns
        partial(None)

    result = recognise(start, speech, progress=progress, notify=notify, partial=store)
    if result.extras.get(_STAGE) == "started":
        result = replace(split_at_stories(result, load_model(project)), extras=result.extras | {_STAGE: "finished"})
    store(result)


def _is_recognised(turn: Turn) -> bool:
    return turn.recognised is not None and turn.recognised == turn.words


def _unheard(turn: Turn) -> Turn:
    return replace(turn, text="", words=(), recognised=None) if _is_recognised(turn) else replace(turn, recognised=None)
