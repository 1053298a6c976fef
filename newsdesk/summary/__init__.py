"""Choosing and cutting the parts of a summary."""
