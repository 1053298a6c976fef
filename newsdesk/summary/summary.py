"""A planned summary: what plays, in what order."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.audio.render.clips import Clip
from newsdesk.core.broadcast import Broadcast, Turn, Word
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion
from newsdesk.summary.cut.sentences import Sentence, TurnSentences
from newsdesk.text.scripts import join_text

# With the room that each cut keeps around its speech, this makes a newsreader's pause.
GAP_SECONDS = 0.4
# MP3 and AAC pad their last frame, and the file too must be no longer than asked.
ENCODER_PADDING_SECONDS = 0.1

ExportKind = Literal["summary", "cues", "labels", "clips"]


class Analysis(Struct, frozen=True):
    """What a summary is made from: a broadcast, with a suggestion for each turn or none at all."""

    broadcast: Broadcast
    suggestions: Sequence[Suggestion] = ()

    @property
    def is_ranked(self) -> bool:
        """False where the model gives roles or stories, but has learned nothing of summaries."""
        return not self.suggestions or any(each.summary is not None for each in self.suggestions)


class Cut(Span, frozen=True):
    """A run of sentences from one turn, timed in its recording."""

    # Without its turns, so that a summary is small to send to a worker.
    broadcast: Broadcast
    # With the role and topic that a person gave, or else those that the model suggests.
    turn: Turn
    # What `SummaryEdits` calls the turn.
    key: str
    sentences: tuple[Sentence, ...]
    # All of the turn, from which a trim can take more.
    whole_turn: TurnSentences
    # The whole story in the recording.
    story: Span
    pinned: bool = False
    trimmed: bool = False
    # True when it is here only to introduce the soundbite after it.
    introduction: bool = False
    # True for a soundbite that a journalist leads into.
    introduced: bool = False
    # The silence after it, which is less where words are struck from the middle of a sentence.
    gap: float = GAP_SECONDS
    # In a summary `as_written`, the stretches of it that are not heard.
    struck: tuple[Span, ...] = ()
    # In a summary that has struck words, the number of the cut `as_written` that it is a piece of.
    piece_of: int | None = None

    @property
    def words(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence.words]

    @property
    def text(self) -> str:
        return join_text(sentence.text for sentence in self.sentences)

    @property
    def voice(self) -> str:
        """The speaker and their role, as "Ana Reyes (reporter)"."""
        speaker, role = self.turn.speaker, self.turn.role
        if not role:
            return speaker or "Speaker"
        return f"{speaker} ({role})" if speaker and speaker.casefold() != role else role.capitalize()


class Chapter(Span, frozen=True):
    """One story, timed in the summary."""

    title: str
    # Indexes into the summary's cuts.
    cuts: range


class Summary(Struct, frozen=True):
    title: str = ""
    cuts: tuple[Cut, ...] = ()
    # The seconds asked for, if a time was asked for.
    asked: float | None = None
    # Pinned turns for which even that time has no room.
    pins_left_out: int = 0
    # The broadcasts of a digest that have no cut in it.
    unused: tuple[str, ...] = ()
    # Those that have a story in it, even if it is heard from another broadcast.
    represented: frozenset[str] = frozenset()
    # Where words are struck, the cuts with those words still in. `cuts` then has the pieces that are heard.
    written: tuple[Cut, ...] = ()

    @property
    def as_written(self) -> "Summary":
        """What a person reads and edits."""
        return replace(self, cuts=self.written, written=()) if self.written else self

    def written_number(self, number: int) -> int:
        """Which cut `as_written` that one plays."""
        piece_of = self.cuts[number].piece_of
        return number if piece_of is None else piece_of

    def paragraphs(self, numbers: Iterable[int] | None = None) -> list[list[int]]:
        """Those cuts or all of them, with the pieces of one written cut together."""
        numbers = range(len(self.cuts)) if numbers is None else numbers
        return [list(pieces) for _, pieces in groupby(numbers, self.written_number)]

    @property
    def duration(self) -> float:
        return sum(cut.duration + cut.gap for cut in self.cuts) - self.cuts[-1].gap if self.cuts else 0.0

    @property
    def starts(self) -> list[float]:
        """When each cut starts in the summary."""
        return [0.0, *accumulate(cut.duration + cut.gap for cut in self.cuts)][:-1]

    @property
    def audible(self) -> bool:
        return bool(self.cuts) and all(cut.broadcast.audio for cut in self.cuts)

    @property
    def silence(self) -> str:
        """Why its cuts cannot be heard, if they cannot."""
        return next((f"{c.broadcast.id} {why_silent(c.broadcast)}" for c in self.cuts if not c.broadcast.audio), "")

    @property
    def omissions(self) -> str:
        """Names the broadcasts that a digest takes nothing from, if there are any."""
        reasons = {True: "whose stories, where they fit, are heard from others", False: "none of whose stories fit"}
        parts = [
            f"from {names}, {reason}"
            for heard, reason in reasons.items()
            if (names := ", ".join(name for name in self.unused if (name in self.represented) == heard))
        ]
        return f"The digest takes nothing {'; nor '.join(parts)}" if parts else ""

    @property
    def is_digest(self) -> bool:
        return len({cut.broadcast.id for cut in self.cuts}) > 1

    def clips(self) -> list[Clip]:
        """What the player plays and the exports hold."""
        if self.silence:
            raise NewsdeskError(f"{self.silence}, so its summary can be saved only as text")
        clips = []
        for pieces in self.paragraphs():
            whole = Span(self.cuts[pieces[0]].start, self.cuts[pieces[-1]].end) if pieces[1:] else None
            for cut in (self.cuts[number] for number in pieces):
                if sound := cut.broadcast.sound:
                    clips.append(replace(Clip.of(sound, cut.start, cut.end, cut.gap, levelled=True), levelled_as=whole))
        return [*clips[:-1], *(replace(last, gap=0.0) for last in clips[-1:])]

    def chapters(self) -> list[Chapter]:
        """Runs of cuts from one story, end to end."""
        times, first = [*self.starts, self.duration], 0
        chapters: list[Chapter] = []
        # Where stories are unknown, an introduction still belongs with its soundbite.
        groups = [[self.cuts[number] for number in pieces] for pieces in self.paragraphs()]
        pairs = pairwise((*groups, *groups[-1:]))
        told = (after[0] if cut.introduction else cut for pieces, after in pairs for cut in pieces)
        for _, run in groupby(told, lambda cut: (cut.broadcast.id, cut.turn.story if cut.turn.topic else cut.story)):
            stop = first + len(list(run))
            cut = self.cuts[first]
            title = cut.turn.topic or opening_words(cut.text) or f"Part {len(chapters) + 1}"
            chapters.append(Chapter(times[first], times[stop], title, range(first, stop)))
            first = stop
        return chapters


def recordings_of(broadcasts: Iterable[Broadcast]) -> set[Path]:
    """The files that they name as their sound, whatever those now hold."""
    return {path for each in broadcasts if (path := each.audio or each.replaced_audio)}


def why_silent(broadcast: Broadcast) -> str:
    if broadcast.replaced_audio:
        return f"was made from another recording than the one that is now {broadcast.replaced_audio.name}"
    return "has no recording"


def opening_words(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[:most].rsplit(" ", 1)[0].rstrip(",.;:") + "…"
