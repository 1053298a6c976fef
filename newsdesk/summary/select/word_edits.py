"""Applies a person's edits of words to a planned summary.

They come after the planning, so that striking a word brings nothing else in and pushes nothing out.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from newsdesk.core.cuts import Stretch, SummaryEdits
from newsdesk.core.span import Span, without
from newsdesk.summary.cut.excerpts import close_around
from newsdesk.summary.cut.sentences import Sentence
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.summary import ENCODER_PADDING_SECONDS, GAP_SECONDS, Cut, Summary
from newsdesk.transcripts.words import middle, words_within

# Less than this of speech that has no words is only the room around it.
_SLIVER = 0.3
# A recogniser's words may lie so many seconds outside their turn.
_STRAY = 1.0


def with_word_edits(
    summary: Summary, candidates: CandidateTurns, edits: SummaryEdits, in_order: Callable[[Sequence[int]], list[int]]
) -> Summary:
    """With the kept words in and the struck ones silent. `in_order` puts rows into playing order."""
    if not (edits.kept or edits.struck):
        return summary
    row_of = {key: row for row, key in enumerate(candidates.keys)}
    by_row = defaultdict[int, list[Cut]](list)
    for cut in summary.cuts:
        by_row[row_of[cut.key]].append(cut)
    for row, spans in _kept_by_row(candidates, edits.kept).items():
        by_row[row] = list(_with_kept(candidates, row, by_row[row], spans))
    written = [_marked(cut, edits.struck) for row in in_order(sorted(by_row)) for cut in by_row[row]]
    if summary.asked is not None:
        scores = {cut.key: candidates.suggestions[row_of[cut.key]].score for cut in written}
        written = _shed(written, summary.asked - ENCODER_PADDING_SECONDS, scores)
    used = {cut.broadcast.id for cut in written}
    unused = tuple(name for name in summary.unused if name not in used)
    summary = replace(summary, cuts=tuple(replace(cut, struck=()) for cut in written), unused=unused)
    return silenced(summary, edits.struck)


def silenced(summary: Summary, struck: Sequence[Stretch]) -> Summary:
    """With the struck words left out of what is heard."""
    written = tuple(_marked(cut, struck) for cut in summary.cuts)
    if not any(cut.struck for cut in written):
        return summary
    heard = (replace(piece, piece_of=number) for number, cut in enumerate(written) for piece in _pieces(cut))
    return replace(summary, cuts=tuple(heard), written=written)


def _kept_by_row(candidates: CandidateTurns, kept: Iterable[Stretch]) -> dict[int, list[Span]]:
    """Where turns overlap, a stretch goes to the one that it is most like, so that nothing is heard twice."""
    found = defaultdict[int, list[Span]](list)
    names, turns = [each.id for each in candidates.broadcasts], candidates.turns
    for stretch in kept:
        reach, left = Span(stretch.start - _STRAY, stretch.end + _STRAY), [Span(stretch.start, stretch.end)]
        near = [
            row
            for row, turn in enumerate(turns)
            if turn.start < reach.end
            and turn.end > reach.start
            and names[candidates.source_of[row]] == stretch.broadcast
        ]
        for row in sorted(near, key=lambda row: -(turns[row].overlap(stretch) ** 2) / (turns[row].duration or 1)):
            sentences = candidates.sentences_of(row).sentences
            parts = [part for span in left for part in _parts_within(sentences, span)]
            found[row] += parts
            left = [rest for span in left for rest in without(span, parts)]
    return {row: spans for row, spans in found.items() if spans}


def _with_kept(candidates: CandidateTurns, row: int, cuts: Sequence[Cut], kept: Sequence[Span]) -> Iterator[Cut]:
    """The cuts of one turn, made again with those spans. What touches or overlaps becomes one cut."""
    whole = candidates.sentences_of(row)
    words, stings = whole.words, [sentence for sentence in whole.sentences if sentence.apart]
    runs: list[Span] = []
    for span in sorted([*cuts, *kept], key=lambda span: span.start):
        between = Span(runs[-1].end if runs else 0.0, span.start)
        is_apart = any(sting.start == span.start for sting in stings) and between.duration > 0
        if not runs or is_apart or words_within(words, between) or (not words and between.duration > _STRAY):
            runs.append(Span(span.start, span.end))
        else:
            runs[-1] = Span(runs[-1].start, max(runs[-1].end, span.end))
    broadcast = candidates.broadcasts[candidates.source_of[row]].with_turns(())
    new = Cut(0, 0, broadcast, candidates.turns[row], candidates.keys[row], (), whole, candidates.passages[row].story)
    for run in runs:
        old = next((cut for cut in cuts if cut.overlap(run)), new)
        if not any(span.overlap(run) for span in kept):
            yield old
        elif sentences := _parts_within(whole.sentences, run):
            is_same = len(words_within(words, run)) == len(old.words)
            yield replace(_of(old, sentences), pinned=True, introduction=old.introduction and is_same)


def _parts_within(sentences: Iterable[Sentence], span: Span) -> list[Sentence]:
    """The sentences, less their words outside the span."""
    parts = []
    for sentence in (sentence for sentence in sentences if sentence.overlap(span)):
        part = sentence.within(max(sentence.start, span.start), min(sentence.end, span.end))
        if part.words or (not sentence.words and part.duration > min(_SLIVER, sentence.duration / 2)):
            close = close_around(part.words, part)
            parts.append(replace(part, start=close.start, end=close.end))
    return parts


def _of(cut: Cut, sentences: Sequence[Sentence]) -> Cut:
    return replace(cut, start=sentences[0].start, end=sentences[-1].end, sentences=tuple(sentences))


def _marked(cut: Cut, struck: Iterable[Stretch]) -> Cut:
    # The room around a cut may reach into the gap that a neighbour's strike starts in.
    speech = cut.words or cut.sentences
    start, end = speech[0].start, speech[-1].end
    own = (each for each in struck if each.start < end and each.end > start and each.broadcast == cut.broadcast.id)
    return replace(cut, struck=tuple(Span(each.start, each.end) for each in own))


def _pieces(cut: Cut) -> list[Cut]:
    """What is heard of it. They run on without a break, but for the pause that ends a sentence."""
    if not cut.struck:
        return [cut]
    parts = (_parts_within(cut.sentences, span) for span in without(Span(cut.start, cut.end), cut.struck))
    pieces = [replace(_of(cut, sentences), struck=()) for sentences in parts if sentences]
    pauses = [Span(before.end, after.start) for before, after in pairwise(cut.sentences)]
    for number, (piece, following) in enumerate(pairwise(pieces)):
        passed = (pause.duration for pause in pauses if piece.end <= middle(pause) <= following.start)
        pieces[number] = replace(piece, gap=round(min(GAP_SECONDS, max(passed, default=0.0)), 3))
    return pieces


def _shed(cuts: list[Cut], room: float, scores: dict[str, float]) -> list[Cut]:
    """Make room for added words as an editor would, from the bottom of the weakest story. What is pinned stays."""

    def seconds(cut: Cut) -> float:
        pieces = _pieces(cut)
        return sum(piece.duration + piece.gap for piece in pieces)

    excess = sum(map(seconds, cuts)) - GAP_SECONDS - room
    while excess > 0:
        spare = []
        for chapter in Summary(cuts=tuple(cuts)).chapters():
            if free := [n for n in chapter.cuts if not (cuts[n].pinned or cuts[n].introduction)]:
                last = cuts[free[-1]]
                is_all_of_it = len(chapter.cuts) == len(last.sentences) == 1
                spare.append((is_all_of_it, scores[last.key], -free[-1]))
        if not spare:
            break
        stop = 1 - min(spare)[2]
        first, cut = stop - 1, cuts[stop - 1]
        rest = [_of(cut, cut.sentences[:-1])] if cut.sentences[1:] else []
        if not rest and first and cuts[first - 1].introduction and not cuts[first - 1].pinned:
            first -= 1
        excess -= sum(map(seconds, cuts[first:stop])) - sum(map(seconds, rest))
        cuts = [*cuts[:first], *rest, *cuts[stop:]]
    return cuts
