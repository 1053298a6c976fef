"""Where a turn can be cut."""
