"""Subtitles: timed cues whose text may say who speaks and where a story starts."""
