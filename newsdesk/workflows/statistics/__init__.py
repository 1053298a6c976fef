"""Counting a project's airtime, for the command, the tab and the API."""
