"""The widgets, icons and theme that every view is built from."""
