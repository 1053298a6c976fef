"""Moved to `newsdesk.transcripts.join`."""

from newsdesk.transcripts.join import join_words, lacks_speakers

__all__ = ["join_words", "lacks_speakers"]
