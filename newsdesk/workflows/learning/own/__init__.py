"""Bringing a user's own model: files of predictions, Python objects, and the table of features."""
