"""Team: how far the annotators agree, and a queue in which to settle where they differ."""
