"""Timed words, from Whisper on onnxruntime."""
