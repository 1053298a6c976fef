"""Analyze many files: side by side, skipping what is done, and going on after a bad one.

Only this process writes results, so a job that dies or runs twice can damage none.
"""

import multiprocessing
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from uuid import uuid4

from msgspec import Struct

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.formats.registry import write_broadcast
from newsdesk.jobs.cluster import run_on_cluster
from newsdesk.jobs.job import Done, Ending, Event, Failed, Job, Progressed, Relayed
from newsdesk.jobs.runners import run_here, run_in_processes
from newsdesk.jobs.worker import ProcessDiedError
from newsdesk.runtime.parallel import CORES, processes_that_fit
from newsdesk.storage.files import stamp
from newsdesk.storage.names import file_name
from newsdesk.storage.results import Results, WouldOverwriteError
from newsdesk.text.english import plural
from newsdesk.workflows.analysis.analyze import DEFAULT_ANALYSIS, AnalysisOptions, Analyzed, analyze_source
from newsdesk.workflows.analysis.checks import refuse_shared_turns
from newsdesk.workflows.analysis.ledger import Ledger
from newsdesk.workflows.analysis.model_choice import ready_model
from newsdesk.workflows.analysis.sources import Source, sources_of
from newsdesk.workflows.importing.inputs import protected_files
from newsdesk.workflows.importing.pairing import Neighbours

# Less than this is analyzed sooner than processes can start.
_FEW_BYTES = 200_000
# Unless it takes this long, as when small files of turns need words from their recordings.
_PATIENT_SECONDS = 3
_DIED = "the process that analyzed it died; it may be damaged, or need more memory"


class AnalyzedFiles(Struct, frozen=True):
    # Every result, in the order of the inputs.
    written: list[Path]
    # One for each input that could not be analyzed.
    faults: list[FileError]
    # Those of `written` that were done already.
    skipped: list[Path]


def analyze_files(
    sources: Sequence[str | Path],
    output: str | Path,
    options: AnalysisOptions = DEFAULT_ANALYSIS,
    *,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
    notify: Notify = silent,
) -> AnalyzedFiles:
    """`analyze` each file, or all that a folder holds, and write the results. A bad file does not stop the rest.

    `output` is a file, or a folder that gets `<source's stem>.json`. A source that holds several recordings adds
    `-<id>` to the stem. Without `overwrite`, results that are up to date are skipped, and only newsdesk's own
    unchanged results are replaced.

    `jobs` files are analyzed at once: by default one for each core, as far as memory allows. With `scheduler`, the
    address of a Dask scheduler, its workers analyze them instead.
    """
    if jobs is not None and (jobs < 1 or scheduler):
        raise NewsdeskError("--jobs takes a number from 1, and cannot go with --scheduler")
    # Its lambdas, or its notebook's functions, could not be sent to another process.
    is_object = not isinstance(options.model, str)
    if is_object and (scheduler or (jobs or 1) > 1):
        raise NewsdeskError("a model that is given as an object runs in this process alone; register it to use more")
    notify = cache(notify)  # A notice that holds for every input is given once.
    neighbours = Neighbours()
    found = sources_of(list(map(Path, sources)), output, neighbours, notify)
    inputs = [*(file for source in found for file in source.files), options.turns, options.words]
    results = Results(protected_files(inputs, neighbours), overwrite=overwrite)
    results.reserve(source.target for source in found)
    refuse_shared_turns([source.path for source in found], (options.turns, options.words), options.reading)
    ledger = Ledger(found, options, ready_model(options.project, options.model, progress, notify), neighbours)
    batch = _Batch(results, ledger, progress, notify)
    pending = found if overwrite else batch.skip_done(found)
    work = batch.jobs_for(pending, options, elsewhere=bool(scheduler))
    if scheduler and work:
        run_on_cluster(scheduler, notify, work, batch.listen)
    elif is_object or len(work) == 1 or multiprocessing.current_process().daemon:  # A daemon may have no children.
        run_here(work, batch.listen)
    else:
        if jobs is None and sum(map(_size, pending)) < _FEW_BYTES:
            work = run_here(work, batch.listen, _PATIENT_SECONDS)
        if work:
            run_in_processes(jobs or processes_that_fit(CORES), work, batch.listen)
    written = [path for source in found for path in batch.written.get(source, ())]
    return AnalyzedFiles(written, [batch.faults[source] for source in found if source in batch.faults], batch.skipped)


class _Batch:
    """Hears from the jobs, writes what they find, and keeps count."""

    def __init__(self, results: Results, ledger: Ledger, progress: Progress, notify: Notify) -> None:
        self._results, self._ledger, self._progress, self._notify = results, ledger, progress, notify
        self.written: dict[Source, list[Path]] = {}
        self.faults: dict[Source, FileError] = {}
        self.skipped: list[Path] = []
        self._sources: dict[Job[object], Source] = {}
        self._running: dict[Job[object], Progressed] = {}
        self._ended = 0

    def skip_done(self, sources: list[Source]) -> list[Source]:
        """Those that are left to do."""
        done = {source: files for source in sources if (files := self._ledger.results_of(source))}
        pending = [source for source in sources if source not in done]
        self._results.refuse_replacing(source.target for source in pending)
        for source, files in done.items():
            self._results.reserve(file for file in files if file != source.target)
            try:
                self._results.refuse_replacing(files)
            except WouldOverwriteError as edited:
                if len(sources) == 1:
                    raise
                self.faults[source] = edited
            else:
                self.written[source] = files
                self.skipped += files
        if self.written:
            self._notify(f"Skipped {plural(len(self.written), 'input')} already done; --overwrite does them again.")
        return pending

    def jobs_for(self, sources: list[Source], options: AnalysisOptions, *, elsewhere: bool) -> list[Job[object]]:
        """The largest first, so that no core is left with a long file at the end."""
        batch_id, options = uuid4().hex, options.absolute() if elsewhere else options
        for source in sorted(sources, key=_size, reverse=True):
            self._sources[Job(analyze_source, source.absolute() if elsewhere else source, options, batch_id)] = source
        return list(self._sources)

    def listen(self, job: Job[object], event: Event) -> None:
        source = self._sources[job]
        if isinstance(event, Relayed):
            self._notify(str(event.value))
        elif isinstance(event, Progressed):
            self._running[job] = event
        elif isinstance(event, Ending):
            self._running.pop(job, None)
            self._ended += 1
            try:
                if isinstance(event, Failed):
                    raise NewsdeskError(_DIED) if isinstance(event.error, ProcessDiedError) else event.error
                assert isinstance(event, Done) and isinstance(event.value, Analyzed)
                self._write(source, event.value)
            except NewsdeskError as error:
                self.faults[source] = error if isinstance(error, FileError) else FileError(source.path, str(error))
        self._report()

    def _write(self, source: Source, analyzed: Analyzed) -> None:
        self._results.protect(map(Path, analyzed.recordings))
        target, files = source.target, [source.target]
        if len(analyzed.broadcasts) > 1:
            files = [target.with_stem(f"{target.stem}-{file_name(each.id)}") for each in analyzed.broadcasts]
            self._results.reserve(files)
        # Hours may have passed since the batch began.
        self._results.refuse_replacing(files)
        for broadcast, file in zip(analyzed.broadcasts, files, strict=True):
            with self._results.writing(file):
                write_broadcast(broadcast, file, codebook=analyzed.codebook, notify=self._notify)
        self._ledger.note(source, analyzed, files)
        self.written[source] = files

    def _report(self) -> None:
        total, oldest = len(self._sources), next(iter(self._running), None)
        doing = self._running[oldest].doing if oldest else ""
        if total > 1:
            failed = f", {len(self.faults)} failed" if self.faults else ""
            step = f". {self._sources[oldest].path.name}: {doing}" if oldest else ""
            doing = f"{self._ended} of {total} done{failed}{step}"
        if doing:
            self._progress(doing, (self._ended + sum(each.done for each in self._running.values())) / total)


def _size(source: Source) -> int:
    return (stamp(source.path) or (0, 0))[1]
