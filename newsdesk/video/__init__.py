"""The picture of a recording: decoding it on the sound's timeline, showing it, and saving it."""

# A jump forward of less than this is read through, which spares going back to a key frame.
NEAR_SECONDS = 20.0
