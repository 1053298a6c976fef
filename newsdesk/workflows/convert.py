"""From one format to another."""

from pathlib import Path

from newsdesk.core.errors import FileError
from newsdesk.core.progress import Notify, silent
from newsdesk.formats.registry import output_format, write_broadcast
from newsdesk.formats.source import GUESS, ReadOptions
from newsdesk.storage.names import file_name
from newsdesk.storage.results import Results
from newsdesk.workflows.importing.inputs import load, protected_files
from newsdesk.workflows.importing.pairing import Neighbours


def convert(
    source: str | Path,
    output: str | Path,
    *,
    format: str | None = None,
    turns: str | Path | None = None,
    words: str | Path | None = None,
    options: ReadOptions = GUESS,
    overwrite: bool = False,
    notify: Notify = silent,
) -> list[Path]:
    """Write the turns of `source` in the format that `output`'s suffix, or `format`, names. Returns the files written.

    A source that holds several recordings gives one file for each, named `<output's stem>-<id><suffix>`.
    `turns`, `words` and `options` are those of `load_input`.
    """
    output = Path(output)
    name = output_format(output, format).name
    loaded = load(Path(source), Path(turns) if turns else None, Path(words) if words else None, options, Neighbours())
    broadcasts = loaded.announced(notify)
    if not any(broadcast.turns for broadcast in broadcasts):
        raise FileError(Path(source), "there are no turns to convert; `newsdesk analyze` finds them in a recording")
    outputs = [output]
    if len(broadcasts) > 1:
        outputs = [output.with_stem(f"{output.stem}-{file_name(broadcast.id)}") for broadcast in broadcasts]
    recordings = filter(None, (broadcast.audio or broadcast.replaced_audio for broadcast in broadcasts))
    with Results([*protected_files([source, turns, words]), *recordings], overwrite=overwrite) as results:
        results.claim(outputs)
        for broadcast, path in zip(broadcasts, outputs, strict=True):
            write_broadcast(broadcast, path, name, codebook=loaded.codebook, notify=notify)
    return outputs
