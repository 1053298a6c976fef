"""`analyze` on all of `recordings/`: one file at a time, on every core, and again once they are done."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from newsdesk.audio.decode.recording import is_recording

with tempfile.TemporaryDirectory() as scratch:
    archive = Path(scratch, "archive")
    archive.mkdir()
    for path in filter(is_recording, Path(os.environ["NEWSDESK_DATA"], "recordings").iterdir()):
        shutil.copy(path, archive)
    print("| Run | Seconds |")
    for title, name, options in (
        ("One at a time", "one", ["--jobs", "1"]),
        ("Default", "all", []),
        ("Again", "all", []),
    ):
        own = {"NEWSDESK_HOME": f"{scratch}/home", "NEWSDESK_CACHE": f"{scratch}/cache-{name}"}
        command = [sys.executable, "-m", "newsdesk", "analyze", archive, "-o", f"{scratch}/{name}/", *options]
        began = time.perf_counter()
        subprocess.run([*command, *sys.argv[1:]], env=os.environ | own, check=True, capture_output=True)
        print(f"| {title} | {time.perf_counter() - began:.1f} |", flush=True)
