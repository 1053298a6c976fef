"""Moved to `newsdesk.transcripts.estimate`."""

from newsdesk.transcripts.estimate import fitted_to

__all__ = ["fitted_to"]
