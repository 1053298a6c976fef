"""Synthetic bulletins, installed as `newsdesk.sample_broadcasts`."""
