"""A job for the window, which must not load a network itself."""

from pathlib import Path


def check_voice_model(path: Path) -> None:
    """Raises a `FileError` unless the file can tell voices apart."""
    from newsdesk.speech.diarize.voice_models import open_voice_model

    open_voice_model(path)
