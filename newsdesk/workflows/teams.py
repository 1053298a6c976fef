"""Agreement between a project's annotators, and settling where they differ."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import ClassVar

from msgspec import Struct

from newsdesk.core.broadcast import Broadcast, Kind, Label, Turn
from newsdesk.core.mark import Mark, Origin, with_marks
from newsdesk.core.progress import Progress, silent
from newsdesk.evaluation.agreement import Agreement, Table, answers, mean_agreement, tally
from newsdesk.evaluation.agreement import agreement as measure
from newsdesk.project.consensus import AGREED, boundaries_by_row, common_turns, cut_at, labels_on
from newsdesk.project.desk import Edit
from newsdesk.project.entries import Boundary, Entries, keyed, now
from newsdesk.project.overlay import annotated
from newsdesk.project.project import Project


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
            given = {who: answers(_labelled(turns, each), kind) for who, each in sheets.items() if who != AGREED}
            agreed = _agreed_answers(turns, sheets.get(AGREED, {}), kind)
            for first, second in combinations(given, 2):
                tables[first, second][kind] += tally(given[first], given[second])
            for row, turn in enumerate(turns):
                said = {who: answer for who, each in given.items() if (answer := each[row]) is not None}
                if len(set(said.values())) > 1:
                    found.append(Disagreement(name, turn.unlabelled(), kind, said, agreed[row]))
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
    turn, answer = disagreement.turn, disagreement.answers[annotator]
    if disagreement.kind is not Kind.TOPIC:
        return Edit("adjudication", keyed(Mark.of(turn, disagreement.kind, answer, Origin.HAND, now())))
    theirs = project.labelled(disagreement.broadcast, annotator).turns
    topic = max(theirs, key=turn.overlap).topic or ""
    return Edit("adjudication", keyed(Boundary(turn.start, turn.end, turn.id, bool(answer), topic, now())))


def _labelled(turns: Sequence[Turn], entries: Entries) -> list[Turn]:
    marks = labels_on(entries, turns)
    return [with_marks(turn, marks) for turn in turns]


def _agreed_answers(turns: Sequence[Turn], entries: Entries, kind: Kind) -> list[Label | None]:
    if kind is not Kind.TOPIC:
        return answers(_labelled(turns, entries), kind)
    rulings = boundaries_by_row(turns, (entry for entry in entries.values() if isinstance(entry, Boundary)))
    return [rulings[row].starts if row in rulings else None for row in range(len(turns))]


def _turns_to_compare(base: Broadcast, sheets: Mapping[str, Entries], kind: Kind) -> tuple[Turn, ...]:
    """The team's turns. For stories, they are also cut wherever somebody split a turn to start one."""
    views = (annotated(base, entries).turns for entries in sheets.values() if kind is Kind.TOPIC)
    starts = (after.start for view in views for before, after in pairwise(view) if before.topic != after.topic)
    return cut_at(common_turns(base, sheets), starts)
