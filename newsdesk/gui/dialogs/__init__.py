"""The questions that the window asks, and the reports that it gives."""
