"""The route as the Listen tab takes it. Turns are split at stories only in the copy that the summary is cut from."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.cuts import Selection, SummaryEdits
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.length import Length
from newsdesk.core.progress import Progress, silent
from newsdesk.project.preferences import load_preferences
from newsdesk.project.project import Project
from newsdesk.storage.results import Results
from newsdesk.summary.editing import Spare, spare_turns
from newsdesk.summary.select.candidates import CandidateTurns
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


def analysis_for(project: Project, broadcast: Broadcast) -> Analysis:
    return analysis_of(broadcast, project_model(project))


def stored_analyses(
    project: Project, broadcast_ids: Sequence[str], annotator: str, *, progress: Progress = silent
) -> list[Analysis]:
    """Of those broadcasts, with that annotator's turns and labels."""
    from newsdesk.workflows.people.people import People  # The window imports this module, and compares no voices.

    model, analyses = project_model(project), []
    people = People(project, load_preferences().speech, annotator, may_download=False)
    for number, name in enumerate(broadcast_ids):
        progress(f"Reading {name}", number / len(broadcast_ids))
        analyses.append(people.identities(name).applied(analysis_of(project.labelled(name, annotator), model)))
    return analyses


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
