"""The picture of a recording: decoding it on the sound's timeline, showing it, and saving it."""
