"""Tables with a row for each turn, cue or word."""
