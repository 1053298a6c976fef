"""Agreement between a project's annotators, and settling where they differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import ClassVar

from msgspec import Struct

from newsdesk.core.broadcast import Broadcast, Label, Turn
from newsdesk.core.mark import Mark, Origin, with_marks
from newsdesk.core.progress import Progress, silent
from newsdesk.core.variables import VARIABLES, Unit
from newsdesk.evaluation.agreement import Agreement, Contingency, answers, mean_agreement, tally
from newsdesk.evaluation.agreement import agreement as measure
from newsdesk.project.editing.editor import Edit
from newsdesk.project.editing.overlay import annotated
from newsdesk.project.editing.three_way import Conflict
from newsdesk.project.project import Project
from newsdesk.project.store.entries import AGREED, Boundary, Entries, Entry, TurnEdit, keyed, now, of_type
from newsdesk.project.team.consensus import boundaries_by_row, consensus, cut_at, marks_on, reviewed
from newsdesk.text.english import plural


class PairAgreement(Struct, frozen=True):
    annotators: tuple[str, ...]
    summary: Agreement
    roles: Agreement
    stories: Agreement

    HEADINGS: ClassVar = ("Summary kappa", "Role kappa", "Story boundary F1")

    def figures(self) -> list[str]:
        parts = zip((self.summary, self.roles, self.stories), VARIABLES.values(), strict=True)
        values = ((part.boundary_f1 if each.unit is Unit.STORY else part.kappa, part.compared) for part, each in parts)
        return [f"{'–' if value is None else f'{value:.2f}'} over {plural(count, 'turn')}" for value, count in values]


class Disagreement(Struct, frozen=True):
    broadcast: str
    turn: Turn
    kind: str
    # By annotator. For a topic, whether a story starts at the turn.
    answers: dict[str, Label]
    # The adjudicated answer, once there is one.
    agreed: Label | None
    # By annotator, for the story that they would start there.
    titles: dict[str, str] = {}


class TeamReport(PairAgreement, frozen=True):
    pairs: tuple[PairAgreement, ...]
    disagreements: tuple[Disagreement, ...]
    # Labels that the team lacks until they are adjudicated, because no answer has a majority.
    ties: int = 0
    # Edits and titles that gave way to somebody else's.
    conflicts: tuple[Conflict, ...] = ()

    def rows(self) -> list[tuple[str, PairAgreement]]:
        """Each pair by name, and their mean if there are several."""
        pairs: list[tuple[str, PairAgreement]] = [(" and ".join(pair.annotators), pair) for pair in self.pairs]
        return [*pairs, ("All pairs", self)] if len(pairs) > 1 else pairs


def agreement(project: Project | str | Path, *, progress: Progress = silent) -> TeamReport:
    """Agreement for each pair of annotators and over all pairs, with every place where they differ."""
    project = Project.open(project)
    tables: defaultdict[tuple[str, str], defaultdict[str, Contingency]] = defaultdict(lambda: defaultdict(Counter))
    disagreements: list[Disagreement] = []
    names, ties, conflicts = project.broadcast_ids(), 0, []
    for done, name in enumerate(names):
        progress("Comparing annotators", done / len(names))
        if len(work := project.work(name)) < 2:
            continue
        base, found = project.base(name), []
        team = consensus(base, work)
        ties += team.ties
        conflicts += team.conflicts
        agreed = work.pop(AGREED, {})
        whole = team.broadcast.unlabelled().turns
        labelled = {who: _labelled(whole, entries) for who, entries in work.items()}
        for kind, variable in VARIABLES.items():
            turns = cut_at(whole, _story_starts(base, work.values())) if variable.unit is Unit.STORY else whole
            views = labelled if turns is whole else {who: _labelled(turns, each) for who, each in work.items()}
            given = {who: answers(view, kind) for who, view in views.items()}
            settled = _agreed_answers(turns, agreed, kind)
            for first, second in combinations(given, 2):
                tables[first, second][kind] += tally(given[first], given[second])
            for row, turn in enumerate(turns):
                said = {who: answer for who, each in given.items() if (answer := each[row]) is not None}
                if len(set(said.values())) > 1:
                    titles = {who: views[who][row].topic or "" for who in said}
                    found.append(Disagreement(name, turn, kind, said, settled[row], titles))
        disagreements += sorted(found, key=lambda each: each.turn.start)
    measured = {pair: [measure(table[kind], kind) for kind in VARIABLES] for pair, table in sorted(tables.items())}
    summary, roles, stories = (mean_agreement([each[at] for each in measured.values()]) for at in range(len(VARIABLES)))
    pairs = tuple(PairAgreement(pair, *each) for pair, each in measured.items())
    return TeamReport(
        tuple(project.annotators()), summary, roles, stories, pairs, tuple(disagreements), ties, tuple(conflicts)
    )


def settlement(disagreement: Disagreement, annotator: str) -> Edit:
    """The edit to the agreed labels that sides with that annotator."""
    turn, answer = disagreement.turn, disagreement.answers[annotator]
    entry: Entry
    if VARIABLES[disagreement.kind].unit is Unit.STORY:
        entry = Boundary(turn.start, turn.end, turn.id, bool(answer), disagreement.titles[annotator], now())
    else:
        entry = Mark.of(turn, disagreement.kind, answer, Origin.HAND, now())
    return Edit("adjudication", keyed(entry), turn.id)


def agreed_answer(disagreement: Disagreement, agreed: Entries) -> Label | None:
    return _agreed_answers([disagreement.turn], agreed, disagreement.kind)[0]


def _labelled(turns: Sequence[Turn], entries: Entries) -> list[Turn]:
    marks = reviewed(marks_on(entries, turns), turns)
    return with_marks(turns, marks)


def _agreed_answers(turns: Sequence[Turn], entries: Entries, kind: str) -> list[Label | None]:
    if VARIABLES[kind].unit is not Unit.STORY:
        return answers(_labelled(turns, entries), kind)
    rulings = boundaries_by_row(turns, of_type(entries, Boundary))
    return [rulings[row].starts if row in rulings else None for row in range(len(turns))]


def _story_starts(base: Broadcast, work: Iterable[Entries]) -> Iterator[float]:
    """Somebody may have split a turn to start a story, where the team's turns are not split."""
    views = (annotated(base, entries).turns for entries in work if of_type(entries, TurnEdit))
    return (after.start for view in views for before, after in pairwise(view) if before.story != after.story)
