"""Text as people type it, with few times or none."""
