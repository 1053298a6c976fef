"""Timed words: estimating their times, aligning them, and joining them to turns."""
