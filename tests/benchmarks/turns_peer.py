"""Times senko, once warm, for bench_turns.py. Runs in senko's own environment, on 16 kHz floats from stdin."""

import json
import sys
import time

import numpy as np
import senko

samples = np.frombuffer(sys.stdin.buffer.read(), np.float32).copy()
diarizer = senko.Diarizer(device="cpu", warmup=True)
began = time.perf_counter()
segments = diarizer.diarize_samples(samples)["merged_segments"]
print(json.dumps([time.perf_counter() - began, [(part["start"], part["end"], part["speaker"]) for part in segments]]))
