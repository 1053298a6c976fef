"""Who speaks when: voices told apart, joined into turns, and the music between."""
