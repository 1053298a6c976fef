"""The summaries that Review hears: those that the tested models would play, and what listeners did to their own."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.cuts import stretches_without
from newsdesk.core.saved import SavedSummary
from newsdesk.core.span import Span
from newsdesk.evaluation.errors.cases import Case
from newsdesk.evaluation.errors.heard import HeardSummary, ListenerEdit, listener_cases
from newsdesk.evaluation.scoring.held_out import Predictions
from newsdesk.project.project import Project
from newsdesk.project.store.entries import StoredSummaryEdits, of_type
from newsdesk.project.store.summaries import SummaryStore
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
    """What anybody dropped from those broadcasts or added, in their own summaries and in the saved ones."""
    store = SummaryStore(project.files)
    summaries = [(saved, each.by) for each in store.listed if (saved := store.get(each.id))]
    summaries += [
        (SavedSummary("", "", (broadcast.id,), edits=entry.edits), listener)
        for broadcast in broadcasts
        for listener, entries in project.work(broadcast.id).items()
        for entry in of_type(entries, StoredSummaryEdits)
    ]
    edits = (
        ListenerEdit(name, Span(span.start, span.end), is_added, listener, summary.name)
        for summary, listener in summaries
        if summary.selection == "model"
        for name, span, is_added in _changes(summary)
    )
    return list(listener_cases(broadcasts, edits))


def _changes(summary: SavedSummary) -> Iterator[tuple[str, Span, bool]]:
    """A broadcast, a stretch of it, and whether that was added. Pinning or trimming what plays is neither."""
    for cut in summary.edits.cuts:
        name, _ = summary.source_of(cut.turn)
        dropped = (cut.played or (cut.span,)) if cut.state == "dropped" else cut.skipped
        yield from ((name, span, False) for span in dropped)
        if cut.added:
            yield name, cut.trim or cut.span, True
    added = [each for each in summary.edits.kept if each.added]
    # Words that were added and then struck were never the model's to play.
    yield from ((each.broadcast, each, True) for each in stretches_without(added, summary.edits.struck))
    yield from ((each.broadcast, each, False) for each in stretches_without(summary.edits.struck, added))
