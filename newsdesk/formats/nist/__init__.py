"""NIST's RTTM, STM and CTM."""

# In a broadcast's extras: the recording's name inside the file, where it differs from the file's own name.
RECORDING_KEY = "recording"
