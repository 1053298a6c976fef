"""Decoding, waveforms, rendering and playback."""
