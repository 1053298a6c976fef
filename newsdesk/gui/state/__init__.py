"""What the views share: the session, saving, playback and background jobs."""
