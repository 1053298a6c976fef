"""The files of annotation tools: ELAN, Praat and Transcriber."""
