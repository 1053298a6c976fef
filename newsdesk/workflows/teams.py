"""Agreement between a project's annotators, and settling where they differ."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import ClassVar

from msgspec import Struct

from newsdesk.core.broadcast import Broadcast, Kind, Label, Turn, topic_runs, with_ids
from newsdesk.core.mark import Mark, Origin, with_marks
from newsdesk.core.progress import Progress, silent
from newsdesk.core.text import split_turn
from newsdesk.evaluation.agreement import Agreement, Table, answers, mean_agreement, tally
from newsdesk.evaluation.agreement import agreement as measure
from newsdesk.project.consensus import AGREED, common_turns, consensus, labels_on
from newsdesk.project.desk import Edit
from newsdesk.project.entries import Entries, keyed, now
from newsdesk.project.overlay import annotated, mends_between
from newsdesk.project.project import Project

# Story starts nearer than this to a turn's edge are at that edge.
SAME_BOUNDARY_SECONDS = 2.0


class Scores(Struct, frozen=True):
    annotators: tuple[str, ...]
    summary: Agreement
    roles: Agreement
    stories: Agreement

    HEADINGS: ClassVar = ("Summary kappa", "Role kappa", "Story boundary F1")

    def figures(self) -> list[str]:
        values = (self.summary.kappa, self.roles.kappa, self.stories.boundary_f1)
        parts = (self.summary, self.roles, self.stories)
        return [
            f"{'–' if v is None else f'{v:.2f}'} over {part.compared} turns"
            for v, part in zip(values, parts, strict=True)
        ]


class Disagreement(Struct, frozen=True):
    broadcast: str
    turn: Turn
    kind: Kind
    # By annotator. For a topic, whether a story starts at the turn.
    answers: dict[str, Label]
    # The adjudicated answer, once there is one.
    agreed: Label | None


class TeamReport(Scores, frozen=True):
    pairs: tuple[Scores, ...]
    disagreements: tuple[Disagreement, ...]

    def rows(self) -> list[tuple[str, Scores]]:
        """Each pair by name, and their mean if there are several."""
        pairs: list[tuple[str, Scores]] = [(" and ".join(pair.annotators), pair) for pair in self.pairs]
        return [*pairs, ("All pairs", self)] if len(pairs) > 1 else pairs


def agreement(project: Project | str | Path, *, progress: Progress = silent) -> TeamReport:
    """Agreement for each pair of annotators and over all pairs, with every place where they differ."""
    project = Project.open(project)
    tables: defaultdict[tuple[str, str], defaultdict[Kind, Table]] = defaultdict(lambda: defaultdict(Counter))
    disagreements: list[Disagreement] = []
    names = project.broadcast_ids()
    for done, name in enumerate(names):
        progress("Comparing annotators", done / len(names))
        sheets = project.sheets(name)
        if len(sheets.keys() - {AGREED}) < 2:
            continue
        base, found = project.base(name), []
        for kind in Kind:
            turns = _turns_to_compare(base, sheets, kind)
            given = {who: answers(_labelled(turns, entries), kind) for who, entries in sheets.items()}
            agreed = given.pop(AGREED, [None] * len(turns))
            ruled = {
                turn_id
                for (turn_id, of), mark in labels_on(sheets.get(AGREED, {}), turns).items()
                if of is kind and not mark.spread
            }
            for first, second in combinations(given, 2):
                tables[first, second][kind] += tally(given[first], given[second])
            for row, turn in enumerate(turns):
                said = {who: answer for who, each in given.items() if (answer := each[row]) is not None}
                if len(set(said.values())) > 1:
                    found.append(
                        Disagreement(name, turn.unlabelled(), kind, said, agreed[row] if turn.id in ruled else None)
                    )
        disagreements += sorted(found, key=lambda each: each.turn.start)
    pairs = tuple(
        Scores(pair, *(measure(table[kind], kind) for kind in Kind)) for pair, table in sorted(tables.items())
    )
    return TeamReport(
        tuple(project.annotators()),
        mean_agreement([pair.summary for pair in pairs]),
        mean_agreement([pair.roles for pair in pairs]),
        mean_agreement([pair.stories for pair in pairs]),
        pairs,
        tuple(disagreements),
    )


def settlement(project: Project, disagreement: Disagreement, annotator: str) -> Edit:
    """The edit to the agreed labels that sides with that annotator."""
    base, sheets = project.base(disagreement.broadcast), project.sheets(disagreement.broadcast)
    turn, kind, when = disagreement.turn, disagreement.kind, now()
    if kind is not Kind.TOPIC:
        return Edit("adjudication", keyed(Mark.of(turn, kind, disagreement.answers[annotator], Origin.HAND, when)))
    turns = _turns_to_compare(base, sheets, kind)
    row = min(range(1, len(turns)), key=lambda row: (turns[row].id != turn.id, abs(turns[row].start - turn.start)))
    theirs = [each.topic for each in _labelled(turns, sheets[annotator])]
    # Only this boundary may change, so the story after it is renamed as a whole and the one before keeps its name.
    topics = [each.topic for each in consensus(base, sheets, turns=turns).turns]
    before = theirs[row - 1] if topics[row - 1] is None else topics[row - 1]
    after = topics[row] if topics[row] not in (before, None) else theirs[row]
    if not disagreement.answers[annotator]:
        after = before
    elif after == before:
        after = f"{after or 'Story'} (2)"
    rows = range(
        row, next(run for _, run in topic_runs(topics) if row in run).stop if topics[row] is not None else row + 1
    )
    # The turns whose place in a story nobody has settled are carried along, not ruled on.
    marks = [Mark.of(turns[other], kind, after, Origin.HAND, when, spread=other != row) for other in rows]
    updates = keyed(
        Mark.of(turns[row - 1], kind, before, Origin.HAND, when, spread=_is_carried(sheets, turns[row - 1])), *marks
    )
    if turns != common_turns(base, sheets):
        updates |= mends_between(base.turns, turns)
    return Edit("adjudication", updates)


def _is_carried(sheets: Mapping[str, Entries], turn: Turn) -> bool:
    mark = sheets.get(AGREED, {}).get(("mark", turn.id, Kind.TOPIC))
    return mark.spread if isinstance(mark, Mark) else True


def _labelled(turns: Sequence[Turn], entries: Entries) -> list[Turn]:
    marks = labels_on(entries, turns)
    return [with_marks(turn, marks) for turn in turns]


def _turns_to_compare(base: Broadcast, sheets: Mapping[str, Entries], kind: Kind) -> tuple[Turn, ...]:
    """The team's turns. For stories, they are also cut wherever somebody split a turn to start one."""
    turns = common_turns(base, sheets)
    if kind is not Kind.TOPIC:
        return turns
    views = (annotated(base, entries).turns for entries in sheets.values())
    changes = {after.start for view in views for before, after in pairwise(view) if before.topic != after.topic}
    starts = sorted(changes - {turn.start for turn in turns})
    result = []
    for turn in turns:
        for time in starts:
            if turn.start + SAME_BOUNDARY_SECONDS < time < turn.end - SAME_BOUNDARY_SECONDS:
                head, turn = split_turn(turn, time)
                result.append(head)
        result.append(turn)
    return with_ids(sorted(result, key=lambda turn: turn.start))
