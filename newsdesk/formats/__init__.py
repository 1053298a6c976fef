"""Files of turns, one module per format."""
