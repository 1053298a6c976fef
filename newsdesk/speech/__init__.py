"""Speaker turns and words from sound."""
