import shutil
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub import constants

from newsdesk.audio.recording import Recording
from newsdesk.core.errors import FileError
from newsdesk.core.progress import silent
from newsdesk.speech.downloads import SEGMENTATION, VOICES, ModelUnavailableError, fetch, prepared
from newsdesk.speech.settings import SpeechSettings
from newsdesk.speech.turns import find_turns
from tests.speech.material import RATE, require, saved, sound

CONTENT = bytes(25_000_000)


@pytest.fixture
def empty_hub(tmp_path, monkeypatch):
    monkeypatch.delenv("NEWSDESK_MODELS", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))


@pytest.fixture
def detector():
    return require()


@pytest.fixture
def offline(empty_hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)


@pytest.fixture
def requests(empty_hub, monkeypatch):
    """The requests that reach a stand-in for the hub."""
    seen = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            seen.append(self.headers)
            if "speaker-embedding" in self.path:
                return  # Hangs up, like a broken network.
            self.send_response(200)
            for name, value in {"ETag": '"abc"', "X-Repo-Commit": "a" * 40, "Content-Length": len(CONTENT)}.items():
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(CONTENT)

        log_message = silent

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        for name in ("hf_hub_download", "hf_hub_url"):
            redirected = partial(getattr(huggingface_hub, name), endpoint=f"http://127.0.0.1:{server.server_port}")
            monkeypatch.setattr(huggingface_hub, name, redirected)
        yield seen
        server.shutdown()


def test_a_model_is_downloaded_once_with_progress_and_no_token(requests, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "not-a-real-token")
    reports = []
    path = fetch(SEGMENTATION, "", lambda *report: reports.append(report))
    assert path.read_bytes() == CONTENT
    assert 0 < reports[0][1] < 1 and reports[-1] == ("Downloading the speech detector: 25 of 25 MB", 1)
    assert requests and not any("Authorization" in headers for headers in requests)
    requests.clear()
    assert fetch(SEGMENTATION, "", silent) == path
    assert requests == []


def test_a_broken_network_is_tried_only_once(requests):
    with pytest.raises(ModelUnavailableError):
        fetch(VOICES, "", silent)
    assert len(requests) == 1


def test_with_no_model_the_error_says_how_to_supply_it(offline):
    with pytest.raises(ModelUnavailableError, match=r"FOLDER/pyannote-segmentation-3\.0/.*--models-folder") as fault:
        fetch(SEGMENTATION, "", silent)
    assert "\n" not in str(fault.value)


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


def test_a_network_is_prepared_again_only_when_its_source_changes(empty_hub, tmp_path, monkeypatch):
    source, made = tmp_path / "weights", []

    def prepare(target):
        made.append(target.write_bytes(source.read_bytes()))

    source.write_bytes(b"one")
    prepared(source, "copy", prepare)
    monkeypatch.setenv("NEWSDESK_CACHE", str(tmp_path / "emptied"))
    assert prepared(source, "copy", prepare).read_bytes() == b"one" and len(made) == 1
    source.write_bytes(b"other")
    assert prepared(source, "copy", prepare).read_bytes() == b"other"
