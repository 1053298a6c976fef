"""A person's changes to the words of a summary. Each takes the edits so far and returns new ones.

The summary is the one `as_written`. A cut whose words are edited is kept, so that it stays as the person left it.
"""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from newsdesk.core.cuts import Stretch, SummaryEdits, stretches_without
from newsdesk.core.span import Span
from newsdesk.summary.cut.excerpts import Excerpt, excerpt_from
from newsdesk.summary.summary import Cut, Summary
from newsdesk.transcripts.words import words_within


def strike(edits: SummaryEdits, summary: Summary, words: Sequence[Excerpt]) -> SummaryEdits:
    return _struck(edits, _holding(summary, words), [each.stretch for each in words])


def restore(edits: SummaryEdits, summary: Summary, words: Sequence[Excerpt]) -> SummaryEdits:
    return replace(edits, struck=stretches_without(edits.struck, (each.stretch for each in words)))


def keep_only(edits: SummaryEdits, summary: Summary, words: Sequence[Excerpt]) -> SummaryEdits:
    """Strike the rest of the cuts that hold those words."""
    cuts = _holding(summary, words)
    rest = stretches_without(map(stretch_of, cuts), (each.stretch for each in words))
    return _struck(restore(edits, summary, words), cuts, rest)


def add(edits: SummaryEdits, summary: Summary, words: Sequence[Excerpt]) -> SummaryEdits:
    """Words of any turn, though they were struck or it was dropped."""
    added = stretches_without((replace(each.stretch, added=True) for each in words), edits.kept)
    return replace(restore(edits, summary, words), kept=(*edits.kept, *added))


def trim_words(edits: SummaryEdits, cut: Cut, part: Span) -> SummaryEdits:
    """Give a cut whose words have been edited other ends, at the nearest gaps."""
    words = words_within(cut.whole_turn.words, part)
    if not words:
        return edits
    new, old = excerpt_from(cut.broadcast, cut.turn, cut.whole_turn, words).stretch, stretch_of(cut)
    # Where an end has moved out over struck words, the person wants them back.
    heard = words_within(cut.words, heard_extent(cut))
    before = excerpt_from(cut.broadcast, cut.turn, cut.whole_turn, heard).stretch if heard else old
    edits = replace(edits, struck=stretches_without(edits.struck, stretches_without([new], [before])))
    edits = replace(edits, kept=(*edits.kept, *stretches_without([new], edits.kept)))
    return _struck(edits, [cut], stretches_without([old], [new]))


def heard_extent(cut: Cut) -> Span:
    """From the first word that is not struck to the last."""
    words = cut.words
    heard = [word for word in words if not is_struck(cut, word)] or words
    start = cut.start if heard[:1] == words[:1] else heard[0].start
    return Span(start, cut.end if heard[-1:] == words[-1:] else heard[-1].end)


def is_struck(cut: Cut, word: Span) -> bool:
    time = (word.start + word.end) / 2
    return any(span.contains(time) for span in cut.struck)


def has_word_edits(edits: SummaryEdits, cut: Cut) -> bool:
    kept = (each for each in edits.kept if each.broadcast == cut.broadcast.id and each.overlap(cut))
    return bool(cut.struck) or any(words_within(cut.words, each) for each in kept)


def released(edits: SummaryEdits, cut: Cut, *, restored: bool = False) -> SummaryEdits:
    """With the cut no longer kept, and if `restored`, with none of its words struck."""
    whole = [stretch_of(cut)]
    struck = stretches_without(edits.struck, whole) if restored else edits.struck
    return replace(edits, kept=stretches_without(edits.kept, whole), struck=struck)


def stretch_of(cut: Cut) -> Stretch:
    if words := cut.words:
        return excerpt_from(cut.broadcast, cut.turn, cut.whole_turn, words).stretch
    return Stretch(cut.start, cut.end, cut.broadcast.id)


def _holding(summary: Summary, words: Sequence[Excerpt]) -> list[Cut]:
    def holds(cut: Cut, each: Excerpt) -> bool:
        return cut.broadcast.id == each.broadcast.id and cut.overlap(each) > 0 and bool(words_within(cut.words, each))

    return [cut for cut in summary.cuts if any(holds(cut, each) for each in words)]


def _struck(edits: SummaryEdits, cuts: Iterable[Cut], struck: Iterable[Stretch]) -> SummaryEdits:
    return replace(
        edits,
        kept=(*edits.kept, *stretches_without(map(stretch_of, cuts), edits.kept)),
        struck=(*edits.struck, *stretches_without(struck, edits.struck)),
    )
