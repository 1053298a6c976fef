"""Every kind of place where annotators differ, and the edit to the team's file that settles it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Label, Turn, with_ids
from newsdesk.core.mark import Mark, Origin, with_marks
from newsdesk.core.span import Span, clock
from newsdesk.core.variables import Unit, Value, Variable, Variables
from newsdesk.evaluation.scoring.metrics import story_changes
from newsdesk.project.editing.editor import Edit
from newsdesk.project.editing.overlay import (
    annotated,
    edited_turns,
    edits_towards,
    new_names,
    renamed,
    renaming,
    replacing,
)
from newsdesk.project.editing.three_way import Conflict, extent, stretches
from newsdesk.project.store.entries import (
    AGREED,
    Boundary,
    Entries,
    Entry,
    Key,
    Note,
    TurnEdit,
    Updates,
    is_same,
    key_of,
    keyed,
    now,
    of_type,
)
from newsdesk.project.team.consensus import Consensus
from newsdesk.project.team.stories import TitleConflict, boundaries_by_row, cut_at
from newsdesk.project.team.turns import NameConflict
from newsdesk.project.team.votes import majority, ruling

# What annotators may differ on besides their labels. No codebook can take the first two names.
STORY_START = Variable("story", Unit.TURN, {True: Value("new story"), False: Value("same story")})
SPEAKER_NAME = Variable("speaker", Unit.SPEAKER)
CUTS_AND_WORDS = Variable("cuts and words", Unit.TURN)
# Whose version it is, where that is no one person's.
THE_TEAM = "the team"
S = TypeVar("S", bound=Span)


class Disagreement(Struct, frozen=True):
    """About a label, of a turn or of all those of a speaker, a story or a broadcast."""

    broadcast: str
    turns: tuple[Turn, ...]
    variable: Variable
    # By annotator.
    answers: dict[str, Label]
    # The adjudicated answer, once there is one.
    agreed: Label | None = None

    @property
    def turn(self) -> Turn:
        return self.turns[0]

    @property
    def kind(self) -> str:
        return self.variable.name

    @property
    def is_tied(self) -> bool:
        """Whether the team lacks a label until it is settled."""
        return self.agreed is None and not self.variable.is_title and majority(self.answers.values()) is None

    @property
    def is_open_ended(self) -> bool:
        """Whether an answer that nobody gave can settle it."""
        return not self.variable.is_flag

    def settled(self, answer: Label, agreed: Entries) -> Edit:
        """The edit to those entries of the team's file that agrees on that answer."""
        return Edit("adjudication", self._updates(answer, agreed), self.turn.id)

    def given(self, agreed: Entries) -> Self:
        """With the answer that those entries of the team's file hold."""
        return replace(self, agreed=self._answer_in(agreed)) if agreed or self.agreed is not None else self

    def _updates(self, answer: Label, agreed: Entries) -> Updates:
        when = now()
        return keyed(*(Mark.of(turn, self.kind, answer, Origin.HAND, when) for turn in self.turns))

    def _answer_in(self, agreed: Entries) -> Label | None:
        marks = (agreed.get(("mark", turn.id, self.kind)) for turn in self.turns)
        by_turn = {(mark.turn, mark.kind): mark for mark in marks if isinstance(mark, Mark)}
        return ruling(with_marks(self.turns, by_turn), self.kind)


class StoryStart(Disagreement, frozen=True):
    """About whether a story starts at a turn."""

    # By annotator, of the story that they have there.
    titles: dict[str, str] = {}

    def _updates(self, answer: Label, agreed: Entries) -> Updates:
        title = next(self.titles[who] for who, given in self.answers.items() if given == answer)
        return keyed(Boundary(self.turn.start, self.turn.end, self.turn.id, bool(answer), title, now()))

    def _answer_in(self, agreed: Entries) -> Label | None:
        boundary = agreed.get(("boundary", self.turn.id))
        return boundary.starts if isinstance(boundary, Boundary) else None


class EditClash(Disagreement, frozen=True):
    """About edits that contradict each other. Settling it makes one version everybody's."""

    # What was not taken, and why.
    conflicts: tuple[str, ...] = ()

    @property
    def is_tied(self) -> bool:
        return False


class NameClash(EditClash, frozen=True):
    # Their name in the turns that the annotators renamed.
    speaker: str = ""

    def _updates(self, answer: Label, agreed: Entries) -> Updates:
        shown = new_names(agreed).get(self.speaker, self.speaker)
        return renaming([replace(self.turn, speaker=self.speaker)], agreed, {shown: str(answer)})

    def _answer_in(self, agreed: Entries) -> Label | None:
        return new_names(agreed).get(self.speaker)


class TurnClash(EditClash, frozen=True):
    # What the team's file needs for each answer.
    versions: dict[Label, Updates] = {}

    @property
    def is_open_ended(self) -> bool:
        return False

    def _updates(self, answer: Label, agreed: Entries) -> Updates:
        # Whatever an earlier ruling put there goes.
        cleared: Updates = {key: None for version in self.versions.values() for key in version if key[0] == "mend"}
        return cleared | {key: each and replace(each, when=now()) for key, each in self._version(answer, agreed)}

    def _answer_in(self, agreed: Entries) -> Label | None:
        def holds(answer: Label) -> bool:
            return all(is_same(agreed.get(key), entry) for key, entry in self._version(answer, agreed))

        return next(filter(holds, self.versions), None)

    def _version(self, answer: Label, agreed: Entries) -> Iterator[tuple[Key, Entry | None]]:
        """A name may have been settled since it was drawn up."""
        for key, entry in self.versions[answer].items():
            yield key, entry.renamed(new_names(agreed)) if isinstance(entry, TurnEdit) else entry


def label_disagreements(team: Consensus, variables: Variables) -> Iterator[Disagreement]:
    turns = team.broadcast.turns
    for name, rows, answers, agreed in team.disputes:
        yield Disagreement(team.broadcast.id, _light(turns[row] for row in rows), variables[name], answers, agreed)


def cut_at_story_starts(base: Broadcast, work: Mapping[str, Entries], turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """The team's turns, also cut wherever somebody split one to start a story."""
    edited = (entries for name, entries in work.items() if name != AGREED and of_type(entries, TurnEdit))
    views = (annotated(base, entries).turns for entries in edited)
    return cut_at(
        turns, (after.start for view in views for before, after in pairwise(view) if before.story != after.story)
    )


def start_disagreements(
    broadcast_id: str, views: Mapping[str, Sequence[Turn]], agreed: Entries
) -> Iterator[StoryStart]:
    """`views` are the same turns with each annotator's stories."""
    turns = next(iter(views.values()), ())
    rulings = boundaries_by_row(turns, of_type(agreed, Boundary))
    for row, said in enumerate(zip(*map(story_changes, views.values()), strict=True)):
        if True in said and False in said:
            answers: dict[str, Label] = {who: each for who, each in zip(views, said, strict=True) if each is not None}
            titles = {who: views[who][row].topic or "" for who in answers}
            settled = rulings[row].starts if row in rulings else None
            yield StoryStart(broadcast_id, _light([turns[row]]), STORY_START, answers, settled, titles)


def edit_clashes(found: Broadcast, work: Mapping[str, Entries], team: Consensus) -> Iterator[EditClash]:
    agreed, turns = work.get(AGREED, {}), team.broadcast.turns
    people = {name: entries for name, entries in work.items() if name != AGREED}
    base = edited_turns(found.turns, agreed)
    places: defaultdict[str | Span, list[Conflict]] = defaultdict(list)
    for each in team.conflicts:
        if isinstance(each, NameConflict):
            places[each.speaker].append(each)
    if others := [each for each in team.conflicts if not isinstance(each, NameConflict | TitleConflict)]:
        places.update(_by_stretch(others, [base, turns, *(edited_turns(base, each) for each in people.values())]))
    for place, conflicts in places.items():
        span = conflicts[0] if isinstance(place, str) else place
        there = _light(_within(turns, span)) or (Turn(span.start, span.end),)
        texts = tuple(each.text for each in conflicts)
        answers: dict[str, Label]
        if isinstance(place, str):
            answers = {who: name for who in people if (name := new_names(people[who]).get(place, place)) != place}
            yield NameClash(found.id, there, SPEAKER_NAME, answers, None, texts, place).given(agreed)
        else:
            versions = _versions(base, agreed, people, turns, place)
            answers = {who: _described(version) for who, version in versions.items()}
            updates = {answers[who]: _adopting(found, agreed, place, version) for who, version in versions.items()}
            yield TurnClash(found.id, there, CUTS_AND_WORDS, answers, None, texts, updates).given(agreed)


def _by_stretch(conflicts: list[Conflict], views: Sequence[Sequence[Turn]]) -> Iterator[tuple[Span, list[Conflict]]]:
    """Widened until nobody's recut turn crosses an edge, since a version must replace the stretch whole."""
    cuts = [{Span(turn.start, turn.end) for turn in view} for view in views]
    for spans in stretches(conflicts, list(set.union(*cuts) - set.intersection(*cuts))):
        if there := [each for each in spans[0] if isinstance(each, Conflict)]:
            yield extent([*there, *spans[1]]), there


def _versions(
    base: Sequence[Turn], agreed: Entries, people: Mapping[str, Entries], team: Sequence[Turn], span: Span
) -> dict[str, list[Turn]]:
    """That of each person who edited the stretch, and the team's present one if it is none of those."""
    # Names are settled apart from cuts and words.
    names = {new: new_names(agreed).get(old, old) for each in people.values() for old, new in new_names(each).items()}
    versions = {}
    for who, entries in people.items():
        if _within((each for edit in of_type(entries, TurnEdit) for each in (edit.turn, edit.original) if each), span):
            versions[who] = renamed(_within(edited_turns(base, entries), span), names)
    if _described(present := renamed(_within(team, span), names)) not in map(_described, versions.values()):
        versions[THE_TEAM] = present
    return versions


def _adopting(found: Broadcast, agreed: Entries, span: Span, version: Sequence[Turn]) -> Updates:
    base = edited_turns(found.turns, agreed)
    inside = _within(base, span)
    wanted = [*(turn for turn in base if turn not in inside), *(turn.unlabelled() for turn in version)]
    # Keeping the turns as they are is a ruling too, and goes on record.
    kept = keyed(*(replacing(agreed, turn, turn) for turn in inside))
    flags: Updates = {key_of(note): None for note in _within(of_type(agreed, Note), span)}
    return kept | edits_towards(found.turns, agreed, with_ids(sorted(wanted, key=lambda turn: turn.start))) | flags


def _within(spans: Iterable[S], stretch: Span) -> list[S]:
    return [span for span in spans if stretch.start <= span.start and span.end <= stretch.end]


def _described(turns: Sequence[Turn]) -> str:
    lines = (f"{clock(turn.start)}–{clock(turn.end)} {turn.speaker}: {turn.text}" for turn in turns)
    return " / ".join(lines) or "no turn"


def _light(turns: Iterable[Turn]) -> tuple[Turn, ...]:
    """Without the words' times, which are most of what a worker would have to send."""
    return tuple(replace(turn, words=(), recognised=None) for turn in turns)
