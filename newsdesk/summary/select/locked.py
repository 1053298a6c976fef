"""A locked running order: the cuts stay as they were, and an edit changes only the cuts that it is about."""

import math
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Story, Turn
from newsdesk.core.cuts import CutEdit, SummaryEdits
from newsdesk.core.recut import TurnIndex
from newsdesk.core.saved import Lock, LockedCut, SavedSummary
from newsdesk.core.span import Span
from newsdesk.summary.cut.sentences import DEAD_AIR, Sentence, TurnSentences
from newsdesk.summary.editing import Spare
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.draft import Draft
from newsdesk.summary.select.planning import cuts_of
from newsdesk.summary.select.sentence_filling import best_start
from newsdesk.summary.select.word_edits import silenced, with_word_edits
from newsdesk.summary.summary import Cut, Summary
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.words import middle, words_within

# About how much is taken of a turn that is added to the model's summary.
_ADDED_SECONDS = 10.0
# Less than this in common is only the room around speech.
_SLIVER = 0.15


def lock_of(cuts: Iterable[Cut], edits: SummaryEdits) -> Lock:
    return Lock(tuple(map(_locked, cuts)), SummaryEdits(edits.cuts, kept=edits.kept))


def _locked(cut: Cut) -> LockedCut:
    turn = cut.turn
    return LockedCut(
        cut.start,
        cut.end,
        turn=cut.key,
        span=Span(turn.start, turn.end),
        story=Span(cut.story.start, cut.story.end),
        speaker=turn.speaker,
        role=turn.role,
        topic=turn.topic,
        story_id=turn.story_id,
        introduction=cut.introduction,
        introduced=cut.introduced,
        begun=round(cut.start - cut.sentences[0].start, 3),
    )


class LockedOrder:
    """`candidates` are those of the summary's broadcasts today, whose turns and scores may have changed since."""

    def __init__(self, saved: SavedSummary, candidates: CandidateTurns) -> None:
        assert saved.lock
        self._saved, self._lock, self._candidates = saved, saved.lock, candidates
        self._numbers = {broadcast.id: number for number, broadcast in enumerate(candidates.broadcasts)}
        self._indexes = [TurnIndex(broadcast.turns) for broadcast in candidates.broadcasts]
        self._edits = {edit.turn: edit for edit in saved.edits.cuts}

    def with_new_edits(self, spares: CandidateTurns) -> Lock:
        """The lock, with the edits that it does not show yet. A turn that is added is a row of `spares`."""
        cuts, before = list(self._lock.cuts), {edit.turn: edit for edit in self._lock.edits.cuts}
        for key, edit in (before | self._edits).items():
            unedited = CutEdit(key, edit.span)
            if (old := before.get(key, unedited)) != (new := self._edits.get(key, unedited)):
                cuts = self._edited(cuts, old, new, spares)
        edits = self._saved.edits
        new_words = SummaryEdits(kept=tuple(each for each in edits.kept if each not in self._lock.edits.kept))
        for words in with_word_edits(Summary(), spares, new_words, list).cuts:
            cuts = self._with_words(cuts, words)
        return Lock(tuple(self._ordered(cuts)), SummaryEdits(edits.cuts, kept=edits.kept))

    def summary(self, lock: Lock) -> Summary:
        """With today's words, and whatever labels a person has given. A broadcast that is gone gives no cuts."""
        held = [cut for cut in lock.cuts if self._is_present(cut)]
        # A headline follows its story's new title.
        retitled = {self._story_of(cut): turn.story for cut in held if (turn := self._turn(cut)).label(Kind.TOPIC)}
        cuts = tuple(self._cut(cut, retitled.get(self._story_of(cut)) if cut.topic else None) for cut in held)
        return silenced(Summary(cuts=cuts), self._saved.edits.struck)

    def lacks(self, lock: Lock, spare: Spare) -> bool:
        """False for one that plays under the key that an earlier model gave it."""
        name = self._saved.source_of(spare.key)[0]
        inside = (cut for cut in lock.cuts if spare.turn.contains(middle(cut)) and not cut.introduction)
        return not any(self._saved.source_of(cut.turn)[0] == name for cut in inside)

    def _edited(self, cuts: list[LockedCut], old: CutEdit, new: CutEdit, spares: CandidateTurns) -> list[LockedCut]:
        own = [cut for cut in cuts if cut.turn == new.turn]
        # Words may have been added from a turn that was dropped, and can be dropped in their turn.
        is_dropped = new.state == "dropped" and (old.state, old.played) != (new.state, new.played)
        if is_dropped or (new.bare and not old.bare):
            cuts = _without_introduction(cuts, new.turn)
        if is_dropped:
            return [cut for cut in cuts if cut not in own]
        if own and new.trim and new.trim != old.trim:
            trim = new.trim
            replaced = [cut for cut in own if cut.overlap(trim) > _SLIVER] or own[:1]
            return _replaced(cuts, replaced, list(self._trimmed(replaced[0], trim)))
        if own and old.trim and not new.trim:
            return _replaced(cuts, own, [cut for cut in self._chosen(new, spares) if not cut.introduction] or own)
        is_wanted = new.state == "pinned" or (old.state and not new.state and self._saved.selection != "model")
        if is_wanted and all(cut.introduction for cut in own):
            promoted = [replace(cut, introduction=False) if cut in own else cut for cut in cuts]
            return self._inserted(promoted, self._chosen(new, spares))
        skipped = [span for span in new.skipped if span not in old.skipped]
        return [cut for cut in cuts if not (cut in own and any(span.contains(middle(cut)) for span in skipped))]

    def _with_words(self, cuts: list[LockedCut], added: Cut) -> list[LockedCut]:
        """They become one with the cuts of their turn that they touch."""
        new, words = _locked(added), added.whole_turn.words

        def touches(cut: LockedCut) -> bool:
            between = Span(min(cut.end, new.end), max(cut.start, new.start))
            is_near = between.duration < DEAD_AIR and not words_within(words, between)
            return is_near and self._number(cut) == self._number(new) and cut.span.contains(middle(new))

        if not (touched := list(filter(touches, cuts))):
            return self._inserted(cuts, [new])
        start, end = min(cut.start for cut in touched), max(cut.end for cut in touched)
        # An edge moves only to take in a word.
        start = new.start if words_within(added.words, Span(new.start, start)) else start
        end = new.end if words_within(added.words, Span(end, new.end)) else end
        if touched[1:] or (start, end) != (touched[0].start, touched[0].end):
            return _replaced(cuts, touched, [_reshaped(touched[0], start, end)])
        return cuts

    def _trimmed(self, cut: LockedCut, trim: Span) -> Iterator[LockedCut]:
        """A sting or dead air inside the trim is still cut out."""
        # A trim is stored to the millisecond, and must not shift the edge that it leaves alone.
        start, end = (
            old if abs(old - new) < 0.001 else new for old, new in ((cut.start, trim.start), (cut.end, trim.end))
        )
        sentences = _between(self._whole_turn(cut).sentences, Span(start, end))
        starts = [number for number, sentence in enumerate(sentences) if not number or sentence.apart]
        for first, stop in zip(starts, [*starts[1:], len(sentences)], strict=True):
            yield _reshaped(cut, sentences[first].start, sentences[stop - 1].end)

    def _chosen(self, edit: CutEdit, spares: CandidateTurns) -> list[LockedCut]:
        """What newsdesk would play of that turn, with any introduction."""
        selection, edits = self._saved.selection, spares.edits_by_row(SummaryEdits((edit,)))
        draft = Draft(spares, edits, math.inf, introductions=selection != "soundbites")
        for row in edits:
            draft.add(
                row, _ADDED_SECONDS if selection == "model" else math.inf, insist=True, first=best_start(draft, row)
            )
        return list(map(_locked, cuts_of(draft, sorted(draft.taken))))

    def _inserted(self, cuts: list[LockedCut], new: Sequence[LockedCut]) -> list[LockedCut]:
        """Beside the nearest cut of their story, or else after the story that was broadcast before theirs."""
        new = [cut for cut in new if not any(self._repeats(cut, other) for other in cuts)]
        if not new:
            return cuts
        aired, story = self._aired(new[0]), self._story_of(new[-1])
        fellows = [place for place, cut in enumerate(cuts) if cut.topic and self._story_of(cut) == story]
        earlier = [place for place in fellows or range(len(cuts)) if self._aired(cuts[place]) < aired]
        last = max(earlier, key=lambda place: self._aired(cuts[place]), default=None)
        place = min(fellows, default=0) if last is None else last + 1
        while not fellows and 0 < place < len(cuts) and self._story_of(cuts[place]) == self._story_of(cuts[place - 1]):
            place += 1
        return [*cuts[:place], *new, *cuts[place:]]

    def _ordered(self, cuts: list[LockedCut]) -> list[LockedCut]:
        """A move names every turn that plays. The cuts of a broadcast that is gone keep their places."""
        places = {key: place for place, key in enumerate(self._saved.edits.order)}
        if not all(cut.turn in places for cut in cuts if self._is_present(cut)):
            return cuts
        moved = iter(sorted(filter(self._is_present, cuts), key=lambda cut: places[cut.turn]))
        return [next(moved) if self._is_present(cut) else cut for cut in cuts]

    def _cut(self, cut: LockedCut, new_story: Story | None) -> Cut:
        turn, whole, edit = self._turn(cut), self._whole_turn(cut), self._edits.get(cut.turn)
        if (turn.start, turn.end) != (cut.span.start, cut.span.end):
            text = join_text(sentence.text for sentence in whole.sentences)
            turn = replace(turn, start=cut.span.start, end=cut.span.end, text=text, words=(), recognised=None)
        if not turn.label(Kind.ROLE):
            turn = turn.with_labels({Kind.ROLE: cut.role}, predicted=True)
        if not turn.label(Kind.TOPIC):
            story_id, topic = new_story or (cut.story_id, cut.topic)
            turn = replace(turn.with_labels({Kind.TOPIC: topic}, predicted=True), story_id=story_id)
        broadcast = self._candidates.broadcasts[self._number(cut)]
        is_kept = any(each.broadcast == broadcast.id and each.overlap(cut) > _SLIVER for each in self._saved.edits.kept)
        return Cut(
            cut.start,
            cut.end,
            broadcast.with_turns(()),
            turn,
            cut.turn,
            _between(whole.sentences, Span(cut.start - cut.begun, cut.end)),
            whole,
            cut.story,
            pinned=is_kept or bool(edit and edit.state == "pinned"),
            trimmed=bool(edit and edit.trim),
            introduction=cut.introduction,
            introduced=cut.introduced,
        )

    def _turn(self, cut: LockedCut) -> Turn:
        rows = self._rows(cut)
        return self._candidates.turns[rows[0]] if rows else Turn(cut.span.start, cut.span.end, cut.speaker)

    def _whole_turn(self, cut: LockedCut) -> TurnSentences:
        turns = [self._candidates.sentences_of(row) for row in sorted(self._rows(cut))]
        sentences = (sentence for turn in turns for sentence in turn.sentences)
        own = tuple(each for each in sentences if cut.span.contains(middle(each)) or each.overlap(cut) > _SLIVER)
        return TurnSentences(own or (Sentence(cut.start, cut.end),), tuple(p for turn in turns for p in turn.pauses))

    def _rows(self, cut: LockedCut) -> list[int]:
        """Of the turns that now stand where its own did, the one that it plays most of first."""
        number = self._number(cut)
        index, turns = self._indexes[number], self._candidates.broadcasts[number].turns
        heirs = {turn.id for turn in index.heirs(cut.span, cut.speaker)}
        rows = [row for row in index.rows(cut.span) if turns[row].id in heirs]
        if sum(turns[row].overlap(cut) for row in rows) < cut.overlap(cut.span) - 1:
            rows = sorted({*rows, *index.rows(cut)})
        first = self._candidates.source_of.index(number) if rows else 0
        return [first + row for row in sorted(rows, key=lambda row: -turns[row].overlap(cut))]

    def _number(self, cut: LockedCut) -> int:
        return self._numbers.get(self._saved.source_of(cut.turn)[0], -1)

    def _is_present(self, cut: LockedCut) -> bool:
        broadcast = self._candidates.broadcasts[number] if (number := self._number(cut)) >= 0 else None
        return bool(broadcast and (broadcast.turns or broadcast.audio))

    def _aired(self, cut: LockedCut) -> tuple[int, float]:
        return self._number(cut), cut.start

    def _story_of(self, cut: LockedCut) -> tuple[int, object]:
        return self._number(cut), (cut.story_id or cut.topic) if cut.topic else cut.story

    def _repeats(self, cut: LockedCut, other: LockedCut) -> bool:
        return self._number(cut) == self._number(other) and cut.overlap(other) > cut.duration / 2


def _between(sentences: Sequence[Sentence], span: Span) -> tuple[Sentence, ...]:
    """Those that it plays, from its very start to its very end."""
    kept = [sentence for sentence in sentences if sentence.overlap(span) > _SLIVER] or [Sentence(span.start, span.end)]
    for place, edges in ((0, {"start": span.start}), (-1, {"end": span.end})):
        moved = replace(kept[place], **edges)
        # A word's own time may overstep the pause that its sentence was cut at.
        is_shorter = moved.duration < kept[place].duration - _SLIVER
        kept[place] = moved.within(moved.start, moved.end) if is_shorter else moved
    return tuple(kept)


def _reshaped(cut: LockedCut, start: float, end: float) -> LockedCut:
    return replace(cut, start=start, end=end, introduction=False, begun=cut.begun if start == cut.start else 0.0)


def _replaced(cuts: list[LockedCut], old: Sequence[LockedCut], new: Sequence[LockedCut]) -> list[LockedCut]:
    place = cuts.index(old[0])
    return [*cuts[:place], *new, *(cut for cut in cuts[place:] if cut not in old)]


def _without_introduction(cuts: list[LockedCut], key: str) -> list[LockedCut]:
    stop = first = next((place for place, cut in enumerate(cuts) if cut.turn == key and cut.introduced), 0)
    while first and cuts[first - 1].introduction:
        first -= 1
    return [*cuts[:first], *cuts[stop:]]
