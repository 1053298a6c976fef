"""One annotator's edits to one broadcast."""
