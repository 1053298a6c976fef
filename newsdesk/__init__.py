"""Annotate news broadcasts, train on the marks, and listen to their summaries."""
