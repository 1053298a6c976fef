"""The zoomable timeline and its overview."""
