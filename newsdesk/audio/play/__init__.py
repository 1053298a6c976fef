"""Playback through the sound device, at any speed."""
