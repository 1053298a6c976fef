"""Where pretrained models are found, and where the faster networks made from them are kept.

A download is a plain HTTP stream into a file with no name, which the system removes however the process ends. The
hub's own downloader leaves part files when it is killed, checks no checksum, and reports on its caller.
"""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock
from huggingface_hub import constants
from msgspec import Struct

from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.progress import Progress
from newsdesk.storage.cache import cache_path, file_key
from newsdesk.storage.files import replacing, stamp
from newsdesk.storage.home import home_folder


class ModelFile(Struct, frozen=True):
    title: str
    repository: str
    name: str
    size: int
    sha256: str

    @property
    def subfolder(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def address(self) -> str:
        """For a person to download it from."""
        return f"https://huggingface.co/{self.repository}/resolve/main/{self.name}"


class ModelUnavailableError(NewsdeskError):
    """A model that is not on this machine and cannot be downloaded. The message says how to supply it."""


def fetch(file: ModelFile, models_folder: str, progress: Progress) -> Path:
    """Only a file that is not on this machine is asked of the hub."""
    if path := on_hand(file, models_folder):
        return path
    damaged = stamp(downloaded := _downloaded(file))
    with _alone_with(downloaded):
        if stamp(downloaded) in (damaged, None):
            with replacing(downloaded) as scratch:
                _download(file, scratch, progress)
    return downloaded


def on_hand(file: ModelFile, models_folder: str) -> Path | None:
    """The file from the models folder, or else as it was downloaded before."""
    if chosen := models_folder or os.environ.get("NEWSDESK_MODELS"):
        folder = Path(chosen).expanduser()
        if not folder.is_dir():
            raise FileError(folder, "there is no such folder of models")
        for path in (folder / file.subfolder / file.name, folder / file.subfolder / Path(file.name).name):
            if path.is_file():
                return path

    return next((copy for copy in _copies(file) if copy.is_file() and _sha256(copy) == file.sha256), None)


def _copies(file: ModelFile) -> Iterator[Path]:
    yield _downloaded(file)

    from huggingface_hub import try_to_load_from_cache  # Slow to import.

    if isinstance(copy := try_to_load_from_cache(file.repository, file.name), str):
        yield Path(copy)


def prepared(source: Path, recipe: str, prepare: Callable[[Path], object], suffix: str = ".onnx") -> Path:
    """The file that `prepare` writes from `source`, made once. Rename the recipe whenever its result changes."""
    path = _lasting_path(file_key(source), recipe, suffix=suffix)
    if not path.is_file():
        with _alone_with(path):
            if not path.is_file():
                with replacing(path) as scratch:
                    prepare(scratch)
    return path


@contextmanager
def _alone_with(path: Path) -> Iterator[None]:
    """The processes of a batch all want a model at once. One makes it, and the others wait."""
    with ExitStack() as held:
        with suppress(OSError):  # Without a lock the work is only repeated.
            held.enter_context(FileLock(home_folder() / "locks" / path.name))
        yield


def _downloaded(file: ModelFile) -> Path:
    return _lasting_path(file.sha256, suffix=Path(file.name).suffix)


def _lasting_path(*key: object, suffix: str) -> Path:
    """In the hub's cache where that is allowed, so that clearing newsdesk's cache does not slow the next start."""
    path = cache_path("networks", *key, suffix=suffix)
    lasting = Path(constants.HF_ASSETS_CACHE, "newsdesk", path.name)
    writable = os.access(next(parent for parent in lasting.parents if parent.exists()), os.W_OK)
    return lasting if writable or lasting.is_file() else path


def _sha256(path: Path) -> str:
    """Remembered until the file changes, since it takes seconds for a large model."""

    def note_digest(note: Path) -> None:
        with path.open("rb") as content:
            note.write_bytes(hashlib.file_digest(content, "sha256").digest())

    return prepared(path, "sha256", note_digest, ".sha256").read_bytes().hex()


def _download(file: ModelFile, target: Path, progress: Progress) -> None:
    digest, megabytes = hashlib.sha256(), file.size / 1e6
    with TemporaryFile(dir=target.parent) as received:
        for chunk in _chunks(file):
            digest.update(chunk)
            received.write(chunk)
            if (done := received.tell() / file.size) > 1:
                break
            # The words change only with each tenth, since a log gets a line whenever they do.
            progress(f"Downloading the {file.title}: {int(10 * done) * megabytes / 10:.0f} of {megabytes:.0f} MB", done)
        if digest.hexdigest() != file.sha256:
            raise _unavailable(file, "what arrived has the wrong SHA-256 checksum, and was discarded")
        received.seek(0)
        with target.open("wb") as kept:
            shutil.copyfileobj(received, kept)


def _chunks(file: ModelFile) -> Iterator[bytes]:
    """Each of the file's bytes once. A broken transfer is taken up again for as long as each try gains some."""
    from huggingface_hub import get_session, hf_hub_url

    url, sent = hf_hub_url(file.repository, file.name), 0
    while True:
        resumed_at = sent
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={sent}-"} if sent else {})
        try:
            with get_session().stream("GET", url, headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT) as reply:
                reply.raise_for_status()
                position = sent if reply.status_code == HTTPStatus.PARTIAL_CONTENT else 0
                for chunk in reply.iter_bytes():
                    yield chunk[sent - position :]
                    position += len(chunk)
                    sent = max(sent, position)
            return
        except Exception as error:  # The hub's client passes on the errors of whichever transport it uses.
            if sent == resumed_at:
                raise _unavailable(file, _cause(error)) from error


def _unavailable(file: ModelFile, cause: str) -> ModelUnavailableError:
    return ModelUnavailableError(
        f"the {file.title} cannot be downloaded ({cause}); copy {file.name} from "
        f"https://huggingface.co/{file.repository} into FOLDER/{file.subfolder}/, and name FOLDER with "
        "--models-folder, NEWSDESK_MODELS or the speech settings"
    )


def _cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error).partition("\n")[0].partition(" for url")[0][:80].rstrip(".") or type(error).__name__
