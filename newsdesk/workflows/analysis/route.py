"""The one route from a broadcast to its analysis: recognise, split at stories, suggest."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from types import MappingProxyType

from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.peaks import compute_peaks, load_peaks
from newsdesk.core.broadcast import Broadcast, Kind, Turn, with_ids
from newsdesk.core.errors import FileError
from newsdesk.core.length import TOP_TENTH
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.core.suggestion import Suggestion
from newsdesk.models.interface import Model
from newsdesk.speech.settings import SpeechSettings
from newsdesk.summary.select.ranking import ranked
from newsdesk.summary.summary import Analysis
from newsdesk.transcripts.chapters import by_chapter
from newsdesk.transcripts.words import split_turn
from newsdesk.workflows.analysis.careful import provisional_rows, refine
from newsdesk.workflows.analysis.recognise import needs_recognition, recognise

UNRANKED = "the model chooses no summary, as it was trained without summary marks: mark some turns, and train again"


def analysis_of(
    broadcast: Broadcast,
    model: Model,
    speech: SpeechSettings | None = None,
    *,
    keep_turns: bool = False,
    quick: bool = False,
    names: Mapping[str, str] = MappingProxyType({}),
    progress: Progress = silent,
    notify: Notify = silent,
) -> Analysis:
    """The broadcast, with turns split where a story starts unless `keep_turns`, and a suggestion for each.

    With `speech`, what it lacks is first found in its recording, and unless `quick`, provisional words are improved.
    Analyzing the result again changes nothing.
    """
    if speech:
        listens = speech.transcript and needs_recognition(broadcast, speech)
        if not quick and (rows := provisional_rows(playable(broadcast), speech)):
            broadcast = refine(broadcast, rows, speech, names, progress, notify)
        broadcast = recognise(
            broadcast, speech, keep_turns=keep_turns, quick=quick, names=names, progress=progress, notify=notify
        )
        # Beside the words this costs little, and cutting a summary then decodes nothing but its cuts.
        if listens and (sound := broadcast.sound) and not load_peaks(sound):
            with suppress(FileError):
                compute_peaks(sound)
    broadcast = playable(broadcast).with_turns(with_ids(broadcast.turns))
    suggestions = suggest(broadcast, model, notify=notify)
    # The model reads split turns a little differently, and may then see a start in another.
    while not keep_turns and needs_splitting(broadcast, suggestions):
        broadcast = _split(broadcast, suggestions)
        suggestions = suggest(broadcast, model)
    return Analysis(broadcast, suggestions)


def suggest(broadcast: Broadcast, model: Model, *, notify: Notify = silent) -> tuple[Suggestion, ...]:
    """What the model thinks of each turn, with `summary` set on the tenth of the turns that it would choose."""
    from newsdesk.models.matching.meanings import with_meanings  # The window imports this module, and encodes nothing.

    for notice in model.notices(broadcast):
        notify(notice)
    suggestions = with_meanings(broadcast, by_chapter(broadcast, model.suggest(broadcast.unlabelled())))
    if model.coder:
        suggestions = model.coder.suggest(broadcast, suggestions)
    if Kind.SUMMARY not in model.predicts:
        return suggestions
    chosen = set(islice(ranked(broadcast, suggestions), TOP_TENTH.turn_count(len(suggestions))))
    return tuple(replace(suggestion, summary=row in chosen) for row, suggestion in enumerate(suggestions))


def needs_splitting(broadcast: Broadcast, suggestions: Sequence[Suggestion]) -> bool:
    return any(_story_cuts(broadcast.turns, suggestions))


def playable(broadcast: Broadcast) -> Broadcast:
    """The broadcast, as text alone if its recording is missing or cannot be read."""
    try:
        if sound := broadcast.sound:
            Recording(sound)
    except FileError:
        return replace(broadcast, audio=None)
    return broadcast


def _story_cuts(turns: Sequence[Turn], suggestions: Sequence[Suggestion]) -> Iterator[list[float]]:
    """Where to split each turn. One that has a person's story or summary mark, or was split before, stays whole."""
    origins = [(turn.id.partition("+")[0], turn.speaker) for turn in turns]
    parts = Counter(origins)
    for turn, origin, suggestion in zip(turns, origins, suggestions, strict=False):
        whole = parts[origin] > 1 or turn.label(Kind.TOPIC) is not None or turn.label(Kind.SUMMARY) is not None
        yield [] if whole else [time for time in suggestion.story_cuts if turn.start < time < turn.end]


def _split(broadcast: Broadcast, suggestions: Sequence[Suggestion]) -> Broadcast:
    turns = []
    for turn, cuts in zip(broadcast.turns, _story_cuts(broadcast.turns, suggestions), strict=True):
        rest = turn
        for time in cuts:
            head, rest = split_turn(rest, time)
            turns.append(head)
            rest = replace(rest, id=f"{turn.id}+{round(time * 1000)}")
        turns.append(rest)
    return broadcast.with_turns(with_ids(sorted(turns, key=lambda turn: turn.start)))
