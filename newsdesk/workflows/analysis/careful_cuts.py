"""The careful pass over a summary's cuts alone."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import astuple, replace

from newsdesk.core.broadcast import Broadcast, Kind, Word
from newsdesk.core.progress import Notify, Progress
from newsdesk.core.span import Span
from newsdesk.project.editing.three_way import extent
from newsdesk.project.team.stories import cut_at
from newsdesk.speech.settings import SpeechSettings
from newsdesk.summary.summary import Cut, Summary
from newsdesk.transcripts.align import replacements
from newsdesk.transcripts.words import middle, timed_words, words_within
from newsdesk.workflows.analysis.careful import provisional_rows, refine

# What is left of a turn beside a cut is no turn of its own if it is shorter.
_SLIVER_SECONDS = 0.3
_DISTINCT_LETTERS = 5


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
    extents = list(map(_extent, cuts))
    edges = (time for span in extents for time in astuple(span))
    parted = broadcast.with_turns(cut_at(broadcast.turns, edges, _SLIVER_SECONDS))
    waiting = [(row, parted.turns[row]) for row in provisional_rows(parted, speech)]
    rows_of = {
        id(cut): [row for row, part in waiting if part.speaker == cut.turn.speaker and span.contains(middle(part))]
        for cut, span in zip(cuts, extents, strict=True)
    }
    rows = sorted({row for each in rows_of.values() for row in each})
    turns = refine(parted, rows, speech, names, progress, notify).turns

    def reheard(cut: Cut) -> Cut:
        words = [word for row in rows_of.get(id(cut), ()) for word in turns[row].words]
        return _with_words(cut, words) if words else cut

    result = list(map(reheard, summary.cuts))
    # By story, what the careful pass has replaced. A suggested title is a phrase of the quick words.
    changes: defaultdict[object, list[tuple[str, str]]] = defaultdict(list)
    for old, new in zip(summary.cuts, result, strict=True):
        changes[old.broadcast.id, old.turn.story] += replacements(old.words, new.words)
    return replace(summary, cuts=tuple(_retitled(cut, changes[cut.broadcast.id, cut.turn.story]) for cut in result))


def _extent(cut: Cut) -> Span:
    """A cut ends at a pause, which the recogniser's times for its first and last words may overstep."""
    played = set(cut.words)
    pairs = zip(cut.whole_turn.words, timed_words(cut.turn), strict=False)
    return extent([cut, *(heard for fitted, heard in pairs if fitted in played)])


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
