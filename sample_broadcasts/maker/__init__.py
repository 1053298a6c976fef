"""Makes the sample bulletins from their scripts. Not part of the installed program."""
