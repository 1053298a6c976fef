"""The project's settings file, which also gives its format version."""

import msgspec

from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.registry import DEFAULT_MODEL

FORMAT = 3


class Version(msgspec.Struct):
    """The one part of the file that every format keeps."""

    format: int


class Settings(msgspec.Struct, frozen=True):
    format: int = FORMAT
    # The model whose suggestions the window shows.
    model: str = DEFAULT_MODEL
    from_scratch: bool = False
    # Whether the window retrains by itself as labels arrive.
    retrain: bool = True
    paper: PaperSettings = msgspec.field(default_factory=PaperSettings)

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


decode_version = msgspec.json.Decoder(Version).decode
decode_settings = msgspec.json.Decoder(Settings).decode
