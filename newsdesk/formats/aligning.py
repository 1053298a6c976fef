"""Moved to `newsdesk.transcripts.align`."""

from newsdesk.transcripts.align import aligned, needs_times

__all__ = ["aligned", "needs_times"]
