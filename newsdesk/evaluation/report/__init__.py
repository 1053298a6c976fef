"""Evaluations and statistics as charts and as files."""
