"""From a recording or a transcript to its analysis and its summary."""
