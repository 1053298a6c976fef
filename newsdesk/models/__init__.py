"""Rankers, roles, stories and names."""
