"""Times a peer, once warm, for bench_speech.py. Runs in the peers' own environment, and prints JSON."""

import json
import os
import sys
import time


def senko_turns(recording):
    import senko
    from faster_whisper import decode_audio

    diarizer = senko.Diarizer(device="cpu", warmup=True)
    samples = decode_audio(recording)
    began = time.perf_counter()
    segments = diarizer.diarize_samples(samples)["merged_segments"]
    return time.perf_counter() - began, [(part["start"], part["end"], part["speaker"]) for part in segments]


def whisper_words(recording, weights, mode):
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    model = WhisperModel(weights, device="cpu", compute_type="int8", cpu_threads=os.cpu_count())
    began = time.perf_counter()
    if mode == "batched":
        segments, _ = BatchedInferencePipeline(model).transcribe(recording, beam_size=1)
    else:
        segments, _ = model.transcribe(recording)
    text = " ".join(segment.text for segment in segments)
    return time.perf_counter() - began, text


if __name__ == "__main__":
    print(json.dumps({"senko": senko_turns, "whisper": whisper_words}[sys.argv[1]](*sys.argv[2:])))
