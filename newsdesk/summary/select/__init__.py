"""Which turns and sentences go into a summary."""
