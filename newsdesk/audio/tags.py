"""What a recording says of itself."""

from pathlib import Path


def tags_of(path: Path) -> dict[str, str]:
    """By FFmpeg's names for them, in lower case. Only the header is read."""
    from newsdesk.audio.decode.ffmpeg import opened  # FFmpeg is slow to import.

    with opened(path) as container:
        # Ogg keeps them with the stream.
        found = (*(stream.metadata for stream in container.streams.audio[:1]), container.metadata)
        return {key.lower(): " ".join(value.split()) for tags in found for key, value in tags.items()}
