"""The summaries that Review hears: those that the tested models would play, and what listeners did to their own."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.cuts import SummaryEdits
from newsdesk.core.span import Span
from newsdesk.evaluation.errors.cases import Case
from newsdesk.evaluation.errors.heard import HeardSummary, ListenerEdit, listener_cases
from newsdesk.evaluation.scoring.held_out import Predictions
from newsdesk.project.project import Project
from newsdesk.project.store.entries import StoredSummaryEdits, of_type
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.planning import plan
from newsdesk.summary.summary import Analysis


def heard_summaries(broadcasts: Sequence[Broadcast], predictions: Predictions) -> dict[str, HeardSummary]:
    """At the usual length, of each marked broadcast as if nobody had labelled it. No recording is read."""
    found = {}
    for broadcast in broadcasts:
        held_out = predictions.get(broadcast.id)
        if held_out and held_out.order and any(turn.summary for turn in broadcast.turns):
            summary = plan(
                CandidateTurns([Analysis(replace(broadcast.unlabelled(), audio=None), held_out.suggestions)])
            )
            told = (cut if cut.overlap(cut.story) else cut.story for cut in summary.cuts)
            found[broadcast.id] = HeardSummary(summary.asked or 0, tuple(Span(each.start, each.end) for each in told))
    return found


def listeners_cuts(project: Project, broadcasts: Sequence[Broadcast]) -> list[Case]:
    """What anybody dropped from or added to the summaries of those broadcasts."""
    edits = [
        ListenerEdit(broadcast.id, span, is_added, listener)
        for broadcast in broadcasts
        for listener, entries in project.work(broadcast.id).items()
        for entry in of_type(entries, StoredSummaryEdits)
        for span, is_added in _changes(entry.edits)
    ]
    return list(listener_cases(broadcasts, edits))


def _changes(edits: SummaryEdits) -> Iterator[tuple[Span, bool]]:
    for cut in edits.cuts:
        dropped = (cut.played or (cut.span,)) if cut.state == "dropped" else cut.skipped
        yield from ((span, False) for span in dropped)
        if cut.state == "pinned":
            yield cut.trim or cut.span, True
