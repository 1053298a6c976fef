"""The project folder: broadcasts, annotators' work, edits and undo."""
