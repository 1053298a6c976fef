"""The script as an editor, and the transcript beside it."""
