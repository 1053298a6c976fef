"""Analysis of a project's recordings, stored as it goes so that it can stop at any point and resume."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec.structs import replace

from newsdesk.audio.fingerprint import has_grown
from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.project.project import Project
from newsdesk.speech.settings import SpeechSettings
from newsdesk.transcripts.edges import with_whole_sentences
from newsdesk.transcripts.join import is_as_heard
from newsdesk.workflows.analysis.known_names import known_names
from newsdesk.workflows.analysis.recognise import needs_recognition, recognise, refuse_replaced, with_known_speakers

# Present in a broadcast whose turns came from its sound: "started", then "finished" once stories are cut.
_STAGE = "analysis"


def needs_analysis(broadcast: Broadcast, speech: SpeechSettings, labelled: Broadcast | None = None) -> bool:
    """`labelled` is the broadcast under somebody's labels, which make even bare captions their turns."""
    stage = broadcast.extras.get(_STAGE)
    if not broadcast.audio or (stage == "finished" and not broadcast.turns):
        return has_grown(broadcast)
    return stage == "started" or all(needs_recognition(each, speech) for each in (broadcast, labelled) if each)


def lacking_analysis(project: Project, broadcast_ids: Iterable[str], speech: SpeechSettings) -> list[str]:
    return [
        found.id
        for found in map(project.found, broadcast_ids)
        if found.audio and found.audio.is_file() and needs_analysis(found, speech, project.labelled(found.id))
    ]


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
    known = start = project.found(broadcast_id)
    refuse_replaced(known)
    if again:
        start = before_analysis(known)
        speech = replace(speech, beside_reference=True)
    elif not needs_analysis(known, speech, project.labelled(broadcast_id)):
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
            if stored.sound and known.sound and stored.sound.tracks != known.sound.tracks:
                raise NewsdeskError(f"{broadcast_id}: another sound track was chosen, so the analysis stopped")
            heard = {name: getattr(found, name) for name in ("music", "language", "extras", "fingerprint")}
            return replace(stored, turns=turns, **heard)

        project.update_found(broadcast_id, updated)
        last = project.found(broadcast_id).turns
        partial(None)

    names = known_names(project) if speech.transcript else {}
    result = recognise(start, speech, quick=True, names=names, progress=progress, notify=notify, partial=store)
    if result.extras.get(_STAGE) == "started":
        # Resumed, so `recognise` took the turns for somebody's and left their edges alone.
        if start.turns and all(map(is_as_heard, result.turns)):
            result = result.with_turns(with_whole_sentences(result.turns))
        result = replace(_split_after(0, result, project), extras=result.extras | {_STAGE: "finished"})
    elif result.duration > start.duration:
        result = _split_after(start.duration, result, project)
    store(result)


def before_analysis(broadcast: Broadcast, *, keep_turns: bool = False) -> Broadcast:
    """Without the words and, unless `keep_turns`, the turns that were found in its sound."""
    has_reference = any(turn.text and not is_as_heard(turn) for turn in broadcast.turns)
    if _STAGE in broadcast.extras and not (has_reference or keep_turns):
        return replace(broadcast, turns=(), extras=broadcast.extras | {_STAGE: "started"})
    return broadcast.with_turns(map(_without_recognised, broadcast.turns))


def _split_after(time: float, broadcast: Broadcast, project: Project) -> Broadcast:
    """With the turns that start from `time` on split at stories. Those before it are somebody's, and stay."""
    from newsdesk.workflows.analysis.route import analysis_of  # The window imports this module at launch.
    from newsdesk.workflows.learning.loading import load_model, suggesting_model

    # A model that is not trained yet must not cost the words. Summaries are split when they are made.
    with suppress(NewsdeskError):
        split = analysis_of(broadcast, load_model(project, suggesting_model(project), notify=silent)).broadcast
        kept = (turn for turn in broadcast.turns if turn.start < time)
        return broadcast.with_turns([*kept, *(turn for turn in split.turns if turn.start >= time)])
    return broadcast


def _without_recognised(turn: Turn) -> Turn:
    turn = replace(turn, text="", words=()) if is_as_heard(turn) else turn
    return replace(turn, recognised=None, language="", provisional=False)
