"""The careful pass over a summary's cuts alone."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import astuple, replace

from newsdesk.core.broadcast import Broadcast, Kind, Turn, Word
from newsdesk.core.progress import Notify, Progress
from newsdesk.core.span import Span
from newsdesk.project.editing.three_way import extent
from newsdesk.project.team.stories import cut_at
from newsdesk.speech.settings import SpeechSettings
from newsdesk.summary.summary import Cut, Summary
from newsdesk.transcripts.align import replacements
from newsdesk.transcripts.words import middle, words_within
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
    edges = (time for cut in cuts for time in astuple(_extent(cut)))
    parted = broadcast.with_turns(cut_at(broadcast.turns, edges, _SLIVER_SECONDS))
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


def _extent(cut: Cut) -> Span:
    """A cut ends at a pause, which the times of its first and last words may overstep."""
    return extent([cut, *_words(cut)])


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
