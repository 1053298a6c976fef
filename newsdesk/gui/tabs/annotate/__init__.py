"""The Annotate tab: the table of turns, the current turn, and the keys that label and edit them."""
