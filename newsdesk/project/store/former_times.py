"""Annotators' files stay on the timeline that they were begun on, so that git and `merge` never mix two in one."""

from collections.abc import Callable

from msgspec.structs import replace

from newsdesk.core.cuts import CutEdit, SummaryEdits
from newsdesk.core.retiming import Retiming
from newsdesk.project.store.entries import SUMMARY_EDITS_KEY, Entries, StoredSummaryEdits


def retimed_entries(entries: Entries, own: Retiming, retiming_of: Callable[[str], Retiming]) -> Entries:
    """A digest's edits are about other broadcasts too, whose retimings `retiming_of` gives by id."""

    def retimed_cut(cut: CutEdit) -> CutEdit:
        return retiming_of(cut.turn.rpartition("/")[0]).applied(cut)

    def retimed_digest(edits: SummaryEdits) -> SummaryEdits:
        return replace(edits, cuts=tuple(map(retimed_cut, edits.cuts)))

    if own:
        entries = {key: own.applied(entry) for key, entry in entries.items()}
    if isinstance(summary := entries.get(SUMMARY_EDITS_KEY), StoredSummaryEdits) and summary.edits.digests:
        digests = {key: retimed_digest(edits) for key, edits in summary.edits.digests.items()}
        entries = entries | {SUMMARY_EDITS_KEY: replace(summary, edits=replace(summary.edits, digests=digests))}
    return entries
