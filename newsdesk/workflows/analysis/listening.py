"""The route as the Listen tab takes it. Turns are split at stories only in the copy that the summary is cut from."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.cuts import Selection, SummaryEdits
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.length import Length
from newsdesk.core.progress import Progress, silent
from newsdesk.core.saved import Lock, SavedSummary
from newsdesk.project.project import Project
from newsdesk.storage.results import Results
from newsdesk.summary.editing import Spare, spare_turns
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.locked import LockedOrder
from newsdesk.summary.select.planning import plan
from newsdesk.summary.summary import Analysis, ExportKind, Summary, recordings_of
from newsdesk.workflows.analysis.model_choice import project_model
from newsdesk.workflows.analysis.route import UNRANKED, analysis_of, playable

_NOTHING = {
    "model": "Nothing fits into this length. Make it longer, or put a dropped cut back.",
    "marked": "No turn is marked yet. In Annotate, mark the turns that belong in the summary.",
    "soundbites": "No turn of this broadcast is a soundbite.",
}


class Lineup(NamedTuple):
    """A summary, with what a listener needs to edit it."""

    summary: Summary = Summary()
    spares: Sequence[Spare] = ()
    running_time: float = 0.0
    # Why there is no summary.
    remark: str = ""
    # The broadcasts that it is made from, with their stories and roles filled in.
    transcripts: Sequence[Broadcast] = ()
    # Of a locked summary whose stored lock does not show its latest edits yet.
    lock: Lock | None = None


class LineupMaker:
    """Plans from the same analyses again and again. Making one is quick: the first `lineup` reads the recordings."""

    def __init__(self, analyses: Sequence[Analysis]) -> None:
        self._analyses = analyses

    @cached_property
    def _candidates(self) -> CandidateTurns:
        return CandidateTurns([Analysis(playable(each.broadcast), each.suggestions) for each in self._analyses])

    @cached_property
    def _transcripts(self) -> list[Broadcast]:
        turns = iter(self._candidates.turns)
        return [each.with_turns(islice(turns, len(each.turns))) for each in self._candidates.broadcasts]

    def lineup(self, length: Length | None, selection: Selection, edits: SummaryEdits) -> Lineup:
        """Marked turns and soundbites are played in full."""
        if selection == "model" and not all(each.is_ranked for each in self._analyses):
            return Lineup(remark=f"{UNRANKED.capitalize()}.")
        try:
            summary = plan(self._candidates, length if selection == "model" else None, selection, edits)
        except NewsdeskError as error:
            return Lineup(remark=str(error))
        spares = spare_turns(self._candidates, summary, selection, edits)
        remark = "" if summary.as_written.cuts else _NOTHING[selection]
        return Lineup(summary, spares, self._candidates.running_time, remark, self._transcripts)

    def saved_lineup(self, saved: SavedSummary, length: Length | None) -> Lineup:
        """`length` may differ from the saved one while a slider moves."""
        try:
            lineup = self._locked(saved) if saved.lock else self.lineup(length, saved.selection, saved.edits)
        except NewsdeskError as error:
            return Lineup(remark=str(error))
        if not (lineup.summary.cuts or any(each.broadcast.turns for each in self._analyses)):
            lineup = Lineup(remark="There is nothing to summarize.")
        return lineup._replace(summary=replace(lineup.summary, title=saved.name))

    def _locked(self, saved: SavedSummary) -> Lineup:
        order = LockedOrder(saved, self._candidates)
        rows = self._candidates.for_time if saved.selection == "model" else self._candidates
        summary = order.summary(lock := order.with_new_edits(rows))
        spares = [each for each in spare_turns(rows, summary, saved.selection, saved.edits) if order.lacks(lock, each)]
        remark = "" if summary.as_written.cuts else "No cut is left. Add one, or unlock the running order."
        changed = None if lock == saved.lock else lock
        return Lineup(summary, spares, self._candidates.running_time, remark, self._transcripts, changed)


def analysis_for(project: Project, broadcast: Broadcast) -> Analysis:
    return analysis_of(broadcast, project_model(project))


def save_summary(
    summary: Summary, path: Path, kind: ExportKind, *, overwrite: bool = False, progress: Progress = silent
) -> list[Path]:
    """Save a summary that is already planned. Its recordings, and the files of turns beside them, are protected."""
    from newsdesk.summary.export.files import Export, save  # The window imports this module, and encodes nothing.
    from newsdesk.workflows.importing.inputs import protected_files, refuse_pairing

    recordings = recordings_of(cut.broadcast for cut in summary.cuts)
    Results(protected := protected_files(recordings), overwrite=True).claim([path])
    refuse_pairing([path], recordings)
    return save(summary, [Export(path, kind)], protected, overwrite=overwrite, progress=progress)
