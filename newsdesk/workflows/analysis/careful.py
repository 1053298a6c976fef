"""The careful pass: a larger Whisper hears again what the quick pass wrote down."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path

from msgspec.structs import astuple, replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Broadcast, Kind, Turn, Word
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.recut import TurnIndex
from newsdesk.core.span import Span
from newsdesk.project.project import Project
from newsdesk.speech.settings import SpeechSettings
from newsdesk.summary.summary import Cut, Summary
from newsdesk.transcripts.align import replacements
from newsdesk.transcripts.words import middle, split_turn, words_within
from newsdesk.workflows.analysis.known_names import known_names
from newsdesk.workflows.analysis.recognise import needs_recognition

# Of speech. A round takes a few seconds, after which the window says again what matters most.
_ROUND_SECONDS = 150
# What is left of a turn beside a cut is no turn of its own if it is shorter.
_SLIVER_SECONDS = 0.3
_DISTINCT_LETTERS = 5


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


def refine_cuts(
    summary: Summary,
    broadcast: Broadcast,
    speech: SpeechSettings,
    names: Mapping[str, str],
    progress: Progress,
    notify: Notify,
) -> Summary:
    """With careful words in the cuts from that broadcast, and in their titles. Nothing else of it is heard again."""
    cuts = [cut for cut in summary.cuts if cut.broadcast.id == broadcast.id and cut.turn.provisional]
    edges = sorted(time for cut in cuts for time in astuple(_extent(cut)))
    parted = broadcast.with_turns(part for turn in broadcast.turns for part in _parts(turn, edges))
    rows = [row for row in provisional_rows(parted, speech) if any(_plays(cut, parted.turns[row]) for cut in cuts)]
    turns = refine(parted, rows, speech, names, progress, notify).turns

    def reheard(cut: Cut) -> Cut:
        words = [word for row in rows if cut in cuts and _plays(cut, turns[row]) for word in turns[row].words]
        return _with_words(cut, words) if words else cut

    result = list(map(reheard, summary.cuts))
    # By story, what the careful pass has replaced. A suggested title is a phrase of the quick words.
    changes: defaultdict[object, list[tuple[str, str]]] = defaultdict(list)
    for old, new in zip(summary.cuts, result, strict=True):
        changes[old.broadcast.id, old.turn.story] += replacements(_words(old), _words(new))
    return replace(summary, cuts=tuple(_retitled(cut, changes[cut.broadcast.id, cut.turn.story]) for cut in result))


def _parts(turn: Turn, edges: Sequence[float]) -> list[Turn]:
    parts = [turn]
    for time in edges:
        if parts[-1].start + _SLIVER_SECONDS < time < turn.end - _SLIVER_SECONDS:
            parts += split_turn(parts.pop(), time)
    return parts


def _extent(cut: Cut) -> Span:
    """A cut ends at a pause, which the times of its first and last words may overstep."""
    spans = [cut, *_words(cut)]
    return Span(min(span.start for span in spans), max(span.end for span in spans))


def _plays(cut: Cut, part: Turn) -> bool:
    return part.speaker == cut.turn.speaker and _extent(cut).contains(middle(part))


def _words(cut: Cut) -> list[Word]:
    return [word for sentence in cut.sentences for word in sentence.words]


def _with_words(cut: Cut, words: Sequence[Word]) -> Cut:
    """Each goes to the sentence that it starts in or after."""
    edges = [0, *(sentence.start for sentence in cut.sentences[1:]), float("inf")]
    spans = map(Span, edges, edges[1:])
    sentences = (
        replace(each, words=words_within(words, span)) for each, span in zip(cut.sentences, spans, strict=True)
    )
    return replace(cut, sentences=tuple(sentences))


def _retitled(cut: Cut, changes: Sequence[tuple[str, str]]) -> Cut:
    if not (title := cut.turn.topic) or cut.turn.label(Kind.TOPIC):
        return cut
    for old, new in changes:
        # A short word may stand in the title for another saying of it.
        if len(old) >= _DISTINCT_LETTERS:
            title = new.join(re.split(rf"\b{re.escape(old)}\b", title))
    return replace(cut, turn=replace(cut.turn, topic=title))
