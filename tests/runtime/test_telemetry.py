import os
import shutil
import subprocess
import sys

import pytest

from newsdesk.speech.pretrained import SEGMENTATION
from tests.speech.material import require, saved, sound

ROUTES = {
    "command": ["-m", "newsdesk", "analyze", "news.wav", "--voice-model", "builtin", "--no-transcript", "-o", "out/"],
    "api": [
        "-c",
        "from newsdesk import *\n"
        "assert analyze('news.wav', AnalysisOptions(speech=SpeechSettings('builtin', transcript=False)))[0].turns",
    ],
}


@pytest.mark.parametrize("route", ROUTES)
def test_finding_turns_writes_no_device_id_and_queues_no_report(tmp_path, route):
    (home := tmp_path / "home").mkdir()
    (tmp_path / SEGMENTATION.subfolder).mkdir()
    shutil.copy(require(), tmp_path / SEGMENTATION.subfolder / "model.onnx")
    saved(tmp_path / "news.wav", sound(30, 36))
    # onnxruntime also keeps quiet wherever it sees the marks of a CI run, so the environment is a bare one.
    kept = ("PATH", "PYTHONPATH", "SYSTEMROOT", "NEWSDESK_CACHE", "NEWSDESK_HOME")
    environment = {name: os.environ[name] for name in kept if name in os.environ}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA", "XDG_CACHE_HOME"), str(home))
    environment |= {"NEWSDESK_MODELS": str(tmp_path), "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    subprocess.run([sys.executable, *ROUTES[route]], env=environment, cwd=tmp_path, check=True)
    assert list(home.rglob("*")) == []
