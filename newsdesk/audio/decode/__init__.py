"""Sound and video files, read at exact times."""
