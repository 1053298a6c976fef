"""Metrics, agreement and error lists."""
