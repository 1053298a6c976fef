"""Clips joined, levelled and saved."""
