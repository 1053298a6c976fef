import hashlib
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants
from msgspec.structs import astuple

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.errors import FileError
from newsdesk.core.progress import silent
from newsdesk.runtime.downloads import ModelFile, ModelUnavailableError, fetch, prepared
from newsdesk.speech.diarize.turns import find_turns
from newsdesk.speech.pretrained import SEGMENTATION
from newsdesk.speech.settings import SpeechSettings
from tests.speech.material import RATE, require, saved, sound

CONTENT = np.random.default_rng(0).bytes(3_000_000)
MODEL = ModelFile("model", "maker/model", "model.onnx", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())


class Hub(BaseHTTPRequestHandler):
    """Stands in for the hub, which redirects to a store and offers Xet. Its settings are on the server."""

    def do_GET(self):
        hub = self.server
        hub.requests.append(self.headers)
        if self.path != "/store":
            self.answer(302, {"Location": "/store", "Content-Length": 0, "X-Xet-Hash": "a" * 64})
            return
        first = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.takes_ranges else 0
        self.answer(206 if first else 200, {"Content-Length": len(hub.content) - first})
        self.wfile.write(hub.content[first : hub.breaks_at.pop(0) if hub.breaks_at else None])
        hub.may_hang_up.wait()

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    log_message = silent


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache of the hub's."""
    monkeypatch.delenv("NEWSDESK_MODELS", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache" / "hub"))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "cache" / "assets"))
    return tmp_path / "cache"


@pytest.fixture
def detector():
    return require()


@pytest.fixture
def offline(cache, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)


@pytest.fixture
def hub(cache, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.requests, hub.content, hub.breaks_at, hub.takes_ranges = [], CONTENT, [], True
        hub.may_hang_up, hub.address = threading.Event(), f"http://127.0.0.1:{hub.server_port}"
        hub.may_hang_up.set()
        threading.Thread(target=hub.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.address + "/{repo_id}/{revision}/{filename}")
        yield hub
        hub.may_hang_up.set()
        hub.shutdown()


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def put_in_hubs_cache(cache, content):
    repository = cache / "hub" / "models--maker--model"
    for name, held in {"refs/main": b"a" * 40, f"snapshots/{'a' * 40}/model.onnx": content}.items():
        (repository / name).parent.mkdir(parents=True)
        (repository / name).write_bytes(held)


def test_a_model_is_downloaded_once_with_progress_and_no_token(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "not-a-real-token")
    reports = []
    path = fetch(MODEL, "", lambda *report: reports.append(report))
    assert path.read_bytes() == CONTENT
    assert 0 < reports[0][1] < 1 and reports[-1] == ("Downloading the model: 3 of 3 MB", 1)
    assert len(hub.requests) == 2 and not any("Authorization" in headers for headers in hub.requests)
    assert fetch(MODEL, "", silent) == path
    assert len(hub.requests) == 2


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_broken_transfer_goes_on_and_its_progress_never_runs_backwards(hub, takes_ranges):
    hub.breaks_at, hub.takes_ranges, shares = [1_000_001, 2_000_003], takes_ranges, []
    assert fetch(MODEL, "", lambda _, done: shares.append(done)).read_bytes() == CONTENT
    assert shares == sorted(shares) and shares[-1] == 1


def test_a_try_that_gains_nothing_is_the_last(hub, cache):
    hub.breaks_at = [1000, 1000]
    with pytest.raises(ModelUnavailableError):
        fetch(MODEL, "", silent)
    assert len(hub.requests) == 4 and files_in(cache) == []


@pytest.mark.parametrize("content", [CONTENT[:-1] + b"?", CONTENT[:-1], CONTENT + b"?"], ids=["bit", "short", "long"])
def test_a_download_with_the_wrong_checksum_is_discarded(hub, cache, content):
    hub.content = content
    with pytest.raises(ModelUnavailableError, match="wrong SHA-256"):
        fetch(MODEL, "", silent)
    assert files_in(cache) == []


@pytest.mark.parametrize(("content", "requests"), [(CONTENT, 0), (CONTENT[::-1], 2)], ids=["right", "wrong"])
def test_a_copy_in_the_hubs_cache_serves_if_its_checksum_is_right(hub, cache, content, requests):
    put_in_hubs_cache(cache, content)
    assert fetch(MODEL, "", silent).read_bytes() == CONTENT and len(hub.requests) == requests


def test_a_download_that_was_damaged_later_is_fetched_again(hub):
    fetch(MODEL, "", silent)
    fetch(MODEL, "", silent).write_bytes(CONTENT[:1000])
    assert fetch(MODEL, "", silent).read_bytes() == CONTENT


def test_killing_a_download_leaves_no_part_file(hub, cache):
    hub.breaks_at = [2_000_000]
    hub.may_hang_up.clear()
    script = f"from newsdesk.runtime.downloads import *; fetch(ModelFile{astuple(MODEL)}, '', print)"
    environment = os.environ | {"HF_ENDPOINT": hub.address, "HF_HOME": str(cache), "HF_HUB_OFFLINE": "0"}
    with subprocess.Popen([sys.executable, "-uc", script], env=environment, stdout=subprocess.PIPE) as process:
        assert any(b"1 of 3 MB" in line for line in process.stdout)
        process.kill()
    assert cache.is_dir() and files_in(cache) == []


def test_with_no_model_the_error_says_how_to_supply_it(offline):
    with pytest.raises(ModelUnavailableError, match=r"FOLDER/pyannote-segmentation-3\.0/.*--models-folder") as error:
        fetch(SEGMENTATION, "", silent)
    assert "\n" not in str(error.value)


def test_a_missing_models_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("NEWSDESK_MODELS", str(tmp_path / "typo"))
    with pytest.raises(FileError, match="typo"):
        fetch(SEGMENTATION, "", silent)


def test_a_folder_serves_offline_and_builtin_stands_in_for_the_voice_model(detector, offline, tmp_path):
    (tmp_path / "models" / SEGMENTATION.subfolder).mkdir(parents=True)
    shutil.copy(detector, tmp_path / "models" / SEGMENTATION.subfolder / "model.onnx")
    recording = Recording(saved(tmp_path / "news.wav", np.r_[np.zeros(RATE), sound(30, 38)]))
    notices = []
    turns = find_turns(recording, SpeechSettings(models_folder=str(tmp_path / "models")), silent, notices.append)[0]
    assert turns[0].start > 0.8
    assert len(notices) == 1 and "builtin" in notices[0] and "\n" not in notices[0]


def test_a_network_is_prepared_again_only_when_its_source_changes(cache, tmp_path, monkeypatch):
    source, made = tmp_path / "weights", []

    def prepare(target):
        made.append(target.write_bytes(source.read_bytes()))

    source.write_bytes(b"one")
    prepared(source, "copy", prepare)
    monkeypatch.setenv("NEWSDESK_CACHE", str(tmp_path / "emptied"))
    assert prepared(source, "copy", prepare).read_bytes() == b"one" and len(made) == 1
    source.write_bytes(b"other")
    assert prepared(source, "copy", prepare).read_bytes() == b"other"
