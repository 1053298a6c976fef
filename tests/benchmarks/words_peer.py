"""Times faster-whisper's default, once loaded, for bench_words.py. Runs in its own environment, and prints JSON."""

import json
import os
import sys
import time

from faster_whisper import WhisperModel

recording, weights = sys.argv[1:]
model = WhisperModel(weights, device="cpu", compute_type="int8", cpu_threads=os.cpu_count())
began = time.perf_counter()
text = " ".join(segment.text for segment in model.transcribe(recording)[0])
print(json.dumps([time.perf_counter() - began, text]))
