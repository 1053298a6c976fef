"""Agreement between a project's annotators, and every place where they differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Kind
from newsdesk.core.mark import Mark
from newsdesk.core.progress import Progress, silent
from newsdesk.core.span import clock
from newsdesk.core.variables import VARIABLES, Variable, Variables
from newsdesk.evaluation.agreement import Agreement, Reliability, mean_agreement, reliability
from newsdesk.evaluation.agreement import agreement as measure
from newsdesk.project.editing.editor import AnnotationEditor, Change, Edit
from newsdesk.project.editing.project_edits import Edits
from newsdesk.project.editing.three_way import Conflict
from newsdesk.project.project import Project
from newsdesk.project.store.entries import AGREED, Entries, Updates, of_type, updated
from newsdesk.project.team.adjudication import SPEAKER_NAME, STORY_START, Disagreement, EditClash
from newsdesk.project.team.comparison import EVERYBODY, Comparison, Group, compare
from newsdesk.project.team.rules import Rules, load_rules, store_rules
from newsdesk.text.english import plural

FIGURE_HEADINGS = ("Variable", "Compared", "Alpha (95% interval)", "Blind labels alone", "All agree")


class PairAgreement(Struct, frozen=True):
    annotators: tuple[str, ...]
    summary: Agreement
    roles: Agreement
    stories: Agreement
    # For every variable by name, and for where stories start.
    codes: dict[str, Reliability]

    def by_turn(self) -> str:
        """The figures that count turns, whatever a variable's unit."""
        summary, roles, stories = self.summary.kappa, self.roles.kappa, self.stories.boundary_f1
        named = {"summary kappa": summary, "role kappa": roles, "story boundary F1": stories}
        known = ", ".join(f"{name} {value:z.2f}" for name, value in named.items() if value is not None)
        return known and f"By turn: {known}"


class TeamReport(PairAgreement, frozen=True):
    pairs: tuple[PairAgreement, ...]
    # About labels and story starts.
    disagreements: tuple[Disagreement, ...]
    # Turns' labels that the team lacks until they are adjudicated, because no answer has a majority.
    ties: int
    # Edits and titles that gave way to somebody else's, and the choices that settle those edits.
    conflicts: tuple[Conflict, ...]
    clashes: tuple[EditClash, ...]
    # Who has labelled each broadcast that is set aside for double coding.
    set_aside: dict[str, tuple[str, ...]]
    # Those of `codes`.
    variables: dict[str, Variable]

    def groups(self) -> dict[str, PairAgreement]:
        """Each pair by name, after everybody if there are several."""
        pairs = {" and ".join(pair.annotators): pair for pair in self.pairs}
        return {"Everybody": self, **pairs} if len(pairs) > 1 else pairs

    def conflicts_left(self) -> list[str]:
        """Of edits. Titles are among the disagreements."""
        clashes = (each for each in self.clashes if each.agreed is None)
        return [f"{each.broadcast} at {clock(each.turn.start)}: {text}" for each in clashes for text in each.conflicts]

    def double_coding(self) -> str:
        done = sum(len(who) > 1 for who in self.set_aside.values())
        count = plural(len(self.set_aside), "broadcast")
        return f"{count} set aside for double coding, {done} coded by two or more" if self.set_aside else ""


def figures(variable: Variable, scores: Reliability) -> tuple[str, ...]:
    """Under `FIGURE_HEADINGS`."""
    unit, blind = variable.unit.value, scores.blind
    counted = f"{scores.units:,} stories" if unit == "story" and scores.units != 1 else plural(scores.units, unit)
    alpha = "all one value" if scores.units and scores.alpha is None else str(scores)
    alone = f"{blind} over {blind.units:,}" if blind.alpha is not None else "–"
    return heading(variable), counted, alpha, alone, "–" if scores.observed is None else f"{scores.observed:.0%}"


def heading(variable: Variable) -> str:
    return {STORY_START.name: "story start", SPEAKER_NAME.name: "speaker's name"}.get(variable.name, variable.noun)


def agreement(project: Project | str | Path, *, set_aside: bool = False, progress: Progress = silent) -> TeamReport:
    """Over everybody and for each pair. `set_aside` counts only the broadcasts that were drawn for double coding."""
    project = Project.open(project)
    rules, names, variables = load_rules(project.files), project.broadcast_ids(), project.variables
    drawn = {name: coders(project.work(name), variables) for name in names if rules.sets_aside(name)}
    parts = _comparisons(project, list(drawn) if set_aside else names, progress)
    built_in = {name: variables[name] for name in VARIABLES} | {STORY_START.name: STORY_START}
    shown = {name: each for name, each in variables.items() if name not in built_in} | built_in
    groups = sorted({pair for part in parts for pair, _ in part.tables})
    pairs = tuple(PairAgreement(pair, *_by_turn(parts, pair), _codes(parts, pair, shown)) for pair in groups)
    return TeamReport(
        annotators=tuple(project.annotators()),
        summary=mean_agreement([pair.summary for pair in pairs]),
        roles=mean_agreement([pair.roles for pair in pairs]),
        stories=mean_agreement([pair.stories for pair in pairs]),
        codes=pairs[0].codes if len(pairs) == 1 else _codes(parts, EVERYBODY, shown),
        pairs=pairs,
        disagreements=tuple(each for part in parts for each in part.disagreements),
        ties=sum(part.ties for part in parts),
        conflicts=tuple(each for part in parts for each in part.conflicts),
        clashes=tuple(each for part in parts for each in part.clashes),
        set_aside=drawn,
        variables={str(name): each for name, each in shown.items()},
    )


def settlement(disagreement: Disagreement, annotator: str, agreed: Entries | None = None) -> Edit:
    """The edit to the team's file that sides with that annotator. A clash of edits needs its present entries."""
    return disagreement.settled(disagreement.answers[annotator], agreed or {})


def siding_with(annotator: str, disagreements: Iterable[Disagreement]) -> Edits:
    """The edits to the team's files that settle all those on which that annotator has an answer."""
    by_broadcast = defaultdict(list)
    for each in disagreements:
        if annotator in each.answers:
            by_broadcast[each.broadcast].append(each)
    return {name: partial(_settle_all, annotator, each) for name, each in by_broadcast.items()}


def _settle_all(annotator: str, disagreements: Sequence[Disagreement], agreed: AnnotationEditor) -> Change:
    updates: Updates = {}
    for each in disagreements:
        updates |= settlement(each, annotator, updated(agreed.entries, updates)).updates
    return agreed.apply(Edit("adjudication", updates))


def coders(work: Mapping[str, Entries], variables: Variables) -> tuple[str, ...]:
    """Those whose work on a broadcast has a code or, in a project with no codebook, any label."""
    names = variables.keys() - VARIABLES.keys() or variables.keys()
    marks = {who: of_type(entries, Mark) for who, entries in work.items() if who != AGREED}
    return tuple(who for who in marks if any(mark.value is not None and mark.kind in names for mark in marks[who]))


def set_rules(
    project: Project | str | Path,
    *,
    blind: bool | None = None,
    share_stories: bool | None = None,
    double_coding: float | None = None,
) -> Rules:
    """Change those that are given, and return them all. `double_coding` is the share to set aside, from 0 to 1."""
    project = Project.open(project)
    before, switches = load_rules(project.files), {"blind": blind, "share_stories": share_stories}
    rules = replace(before, **{name: value for name, value in switches.items() if value is not None})
    if double_coding is not None:
        rules = rules.with_share(double_coding, project.broadcast_ids())
    if rules != before:
        store_rules(project.files, rules)
    return load_rules(project.files)


def _comparisons(project: Project, names: Sequence[str], progress: Progress) -> list[Comparison]:
    """Of those broadcasts that more than one person, or one and an adjudicator, have worked on."""
    files, parts, kept = project.files, [], _last_compared(project.folder)
    annotators, codebook = files.annotators(), files.codebook_stamp()
    for done, name in enumerate(names):
        progress("Comparing annotators", done / len(names))
        stamps = {who: stamp for who in annotators if (stamp := files.stamp(files.annotations(who, name)))}
        if len(stamps) > 1:
            version = codebook, files.stamp(files.broadcast(name)), stamps
            if name not in kept or kept[name][0] != version:
                kept[name] = version, compare(project, name, project.work(name))
            parts.append(kept[name][1])
    return parts


@lru_cache(maxsize=1)
def _last_compared(folder: Path) -> dict[str, tuple[object, Comparison]]:
    """With the stamps of their files. The Team tab asks again after every ruling, which changes one broadcast."""
    return {}


def _by_turn(parts: Sequence[Comparison], pair: Group) -> tuple[Agreement, Agreement, Agreement]:
    def measured(kind: str) -> Agreement:
        return measure(sum((part.tables.get((pair, kind), Counter()) for part in parts), Counter()), kind)

    return measured(Kind.SUMMARY), measured(Kind.ROLE), measured(Kind.TOPIC)


def _codes(parts: Sequence[Comparison], group: Group, variables: Variables) -> dict[str, Reliability]:
    return {
        str(name): reliability(
            variable,
            [values for part in parts for values in part.units.get((group, name), ())],
            [values for part in parts for values in part.blind_units.get((group, name), ())],
        )
        for name, variable in variables.items()
    }
