"""The `analyze` command, timed as a whole process."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from newsdesk.audio.decode.recording import Recording
from newsdesk.formats.registry import read_broadcasts

SAMPLES = sorted(Path(__file__).parents[2].glob("sample_broadcasts/*.opus"))
# Runs the command, then reports its peak memory in MB where the system tells it.
COMMAND = """
import sys
from pathlib import Path
from newsdesk.cli.main import main
status = main()
lines = Path("/proc/self/status").read_text().splitlines() if sys.platform == "linux" else ["VmHWM: nan"]
print(next(float(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith("VmHWM")))
sys.exit(status)
"""


def analyze(recording, *options):
    """The seconds, peak memory and turns of the whole process, with an empty cache and no file of turns beside."""
    with tempfile.TemporaryDirectory() as scratch:
        bare, output = shutil.copy(recording, scratch), Path(scratch, "result.json")
        command = [sys.executable, "-c", COMMAND, "analyze", bare, "-o", output, *options]
        began = time.perf_counter()
        printed = subprocess.check_output(command, env=os.environ | {"NEWSDESK_CACHE": f"{scratch}/cache"})
        return time.perf_counter() - began, float(printed.split()[-1]), read_broadcasts(output)[0].turns


def report(name, recording, seconds, more):
    print(f"{name:<34}{seconds:7.1f} s {Recording(recording).duration / seconds:5.0f}x  {more}", flush=True)
