"""Suggests the values of a study's own closed variables, from their names and then from labels."""
