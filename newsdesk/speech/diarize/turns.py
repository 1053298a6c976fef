"""From a recording to speaker turns."""

import numpy as np

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Turn, with_ids
from newsdesk.core.progress import Notify, Progress, portion
from newsdesk.core.span import Span
from newsdesk.speech.activity import Activity, Soundscape, SpeechRun, listen, speech_detector
from newsdesk.speech.arrays import Indexes, equal_stretches
from newsdesk.speech.diarize.embeddings import embedded
from newsdesk.speech.diarize.microphones import nearest_microphones, split_by_microphone
from newsdesk.speech.diarize.music import find_music
from newsdesk.speech.diarize.speakers import label_cells
from newsdesk.speech.diarize.voice_models import VoiceModel, voice_model
from newsdesk.speech.settings import SpeechSettings
from newsdesk.speech.spectra import FRAME_RATE
from newsdesk.transcripts.edges import LONGEST_BREATH

# In frames. A shorter pause does not end a turn, and a shorter sound is not one.
_LONGEST_BREATH = LONGEST_BREATH * FRAME_RATE
_SHORTEST_TURN = FRAME_RATE // 4
_LONGEST_FLICKER = FRAME_RATE // 2
_SHORT_RUN = FRAME_RATE


def find_turns(
    recording: Recording, settings: SpeechSettings, progress: Progress, notify: Notify
) -> tuple[tuple[Turn, ...], tuple[Span, ...], Soundscape]:
    """The turns, with speakers named S1, S2... in order of appearance, the music, and what `transcribe` reuses."""
    detector = speech_detector(settings, portion(progress, 0, 0.03))
    model = voice_model(settings, portion(progress, 0.03, 0.1), notify)
    activity = listen(recording, Span(0, recording.duration), detector, portion(progress, 0.1, 0.5))
    speakers = label_speakers(activity, model, portion(progress, 0.5, 1))
    if speakers and (nearest := nearest_microphones(recording)) is not None:
        speakers = split_by_microphone(activity.runs, speakers, nearest)
    sound = activity.soundscape()
    return join_turns(activity, speakers), find_music(activity, sound.level), sound


def label_speakers(activity: Activity, model: VoiceModel, progress: Progress) -> list[Indexes]:
    """The speaker of each frame of each run. A run too short to judge follows the nearest long one of its track."""
    if not activity.runs:
        return []
    well_heard = {run.track for run in activity.runs if len(run.clear) >= _SHORT_RUN}
    judged = [run for run in activity.runs if len(run.clear) >= _SHORT_RUN or run.track not in well_heard]
    labels = label_cells(activity, embedded(activity, judged, model, progress), model)
    known = dict(zip(map(id, judged), labels, strict=True))
    ends: dict[int, dict[int, int]] = {}
    for run, speakers in zip(judged, labels, strict=True):
        ends.setdefault(run.track, {}).update({run.frames[0]: speakers[0], run.frames[-1]: speakers[-1]})

    def borrowed(run: SpeechRun) -> Indexes:
        nearest = min(ends[run.track], key=lambda frame: abs(frame - run.frames[0]))
        return np.full(len(run.frames), ends[run.track][nearest])

    return [known[id(run)] if id(run) in known else borrowed(run) for run in activity.runs]


def join_turns(activity: Activity, speakers: list[Indexes]) -> tuple[Turn, ...]:
    """Turns from the speaker of each frame of each run. One ends at a long pause, or when another takes the floor."""
    pieces = sorted(
        (int(run.frames[first]), int(run.frames[last - 1]) + 1, int(labels[first]))
        for run, labels in zip(activity.runs, speakers, strict=True)
        for first, last in equal_stretches(labels)
    )
    # Nobody gets half a second in, with neither a pause nor an overlap on either side. The detector flickered.
    for at in range(1, len(pieces) - 1):
        before, (start, end, _), after = pieces[at - 1 : at + 2]
        if end - start < _LONGEST_FLICKER and (before[1], after[0], before[2]) == (start, end, after[2]):
            pieces[at] = start, end, before[2]
    joined: list[list[int]] = []
    latest: dict[int, list[int]] = {}
    # Until when each speaker has held the floor.
    held = np.zeros(1 + max((speaker for *_, speaker in pieces), default=0), int)
    for start, end, speaker in pieces:
        turn = latest.get(speaker)
        if turn and start - turn[1] < _LONGEST_BREATH and min(start, held.max()) - turn[1] < _SHORTEST_TURN:
            turn[1] = max(turn[1], end)
        else:
            latest[speaker] = [start, end, speaker]
            joined.append(latest[speaker])
        if end - start >= _SHORTEST_TURN:
            held[speaker] = latest[speaker][1]
    names: dict[int, str] = {}
    turns = [
        Turn(start / FRAME_RATE, end / FRAME_RATE, names.setdefault(speaker, f"S{len(names) + 1}"))
        for start, end, speaker in joined
        if end - start >= _SHORTEST_TURN
    ]
    return with_ids(turns)
