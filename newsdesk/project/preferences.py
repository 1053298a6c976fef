"""One user's choices, which stay on their computer and apply to every project."""

import getpass
from contextlib import suppress
from typing import Literal

import msgspec

from newsdesk.speech.settings import SpeechSettings
from newsdesk.storage.files import write_atomically
from newsdesk.storage.home import home_folder


class Preferences(msgspec.Struct, frozen=True):
    annotator: str = ""
    theme: Literal["system", "light", "dark"] = "system"
    # Keys by action name, where they differ from the defaults.
    keys: dict[str, str] = {}
    recent_projects: tuple[str, ...] = ()
    blind: bool = False
    # Whether a video shows its picture, and whether that is enlarged.
    picture: bool = True
    large_picture: bool = False
    hint_seen: bool = False
    # Set once the user has asked for a recording to be analyzed. Until then, opening a project downloads no model.
    has_analyzed: bool = False
    # The Windows network shares from which the user has added recordings.
    shares: tuple[str, ...] = ()
    speech: SpeechSettings = msgspec.field(default_factory=SpeechSettings)


def load_preferences() -> Preferences:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((home_folder() / "preferences.json").read_bytes(), type=Preferences)
    return Preferences()


def store_preferences(preferences: Preferences) -> None:
    write_atomically(home_folder() / "preferences.json", msgspec.json.format(msgspec.json.encode(preferences)))


def default_annotator() -> str:
    with suppress(OSError, KeyError):
        return load_preferences().annotator or getpass.getuser()
    return "annotator"
