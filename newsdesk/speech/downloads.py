"""Where the pretrained models are found, and where the faster networks made from them are kept."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import constants
from msgspec import Struct

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Progress
from newsdesk.storage.cache import cache_path, file_key
from newsdesk.storage.files import replacing


class ModelFile(Struct, frozen=True):
    title: str
    repository: str
    name: str

    @property
    def subfolder(self) -> str:
        return self.repository.partition("/")[2]


SEGMENTATION = ModelFile("speech detector", "onnx-community/pyannote-segmentation-3.0", "onnx/model.onnx")
VOICES = ModelFile(
    "voice model", "csukuangfj/speaker-embedding-models", "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
)


class ModelUnavailableError(NewsdeskError):
    """A model that is not on this machine and cannot be downloaded. The message says how to supply it."""


def fetch(file: ModelFile, models_folder: str, progress: Progress) -> Path:
    """The file from the models folder, or else from the hub's cache. Only if neither has it is the hub asked."""
    if chosen := models_folder or os.environ.get("NEWSDESK_MODELS"):
        folder = Path(chosen).expanduser()
        if not folder.is_dir():
            raise FileError(folder, "there is no such folder of models")
        for path in (folder / file.subfolder / file.name, folder / file.subfolder / Path(file.name).name):
            if path.is_file():
                return path

    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(file.repository, file.name), str):
        return Path(cached)
    try:
        # One try, because a download goes on retrying for half a minute on a machine with no network.
        get_hf_file_metadata(hf_hub_url(file.repository, file.name), token=False)
        bar = _reporting_bar(f"Downloading the {file.title}", progress)
        return Path(hf_hub_download(file.repository, file.name, token=False, tqdm_class=bar))
    except Exception as error:  # The hub's client passes on the errors of whichever transport it uses.
        raise ModelUnavailableError(
            f"the {file.title} cannot be downloaded ({_cause(error)}); copy {file.name} from "
            f"https://huggingface.co/{file.repository} into FOLDER/{file.subfolder}/, and name FOLDER with "
            "--models-folder, NEWSDESK_MODELS or the speech settings"
        ) from error


def prepared(source: Path, recipe: str, prepare: Callable[[Path], None]) -> Path:
    """The network that `prepare` writes from `source`, made once. Rename the recipe whenever its result changes."""
    path = cache_path("networks", file_key(source), recipe, suffix=".onnx")
    # Beside the downloads where that is allowed, so that clearing newsdesk's cache does not slow the next start.
    lasting = Path(constants.HF_ASSETS_CACHE, "newsdesk", path.name)
    if lasting.is_file() or os.access(next(parent for parent in lasting.parents if parent.exists()), os.W_OK):
        path = lasting
    if not path.is_file():
        with replacing(path) as scratch:
            prepare(scratch)
    return path


def _cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error).partition("\n")[0].partition(" for url")[0][:80].rstrip(".") or type(error).__name__


def _reporting_bar(doing: str, progress: Progress) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})

        def update(self, n: float = 1) -> None:
            self.n += n
            if self.total:
                # The words change only with each tenth, since a log gets a line whenever they do.
                done = min(1, self.n / self.total)
                progress(f"{doing}: {int(10 * done) * self.total / 1e7:.0f} of {self.total / 1e6:.0f} MB", done)

    return Bar
