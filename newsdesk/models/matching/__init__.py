"""Whether stories of two broadcasts tell the same event. Only `meanings` runs the encoder, so the window may score."""
