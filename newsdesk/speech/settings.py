"""How recordings become turns and words. Light enough for the window to import."""

from msgspec import Struct

# The `voice_model` that needs no download.
BUILTIN = "builtin"
# The notice that it stands in begins so, and the window offers its remedies.
BUILTIN_STANDS_IN = "The voice model could not be downloaded, so the builtin one is used. It may mix up similar voices."
# Whisper's sizes, from the fastest to the most accurate.
RECOGNISERS = ("tiny", "base", "small", "turbo")
# Those of the two passes, unless one size is chosen.
QUICK, CAREFUL = "base", "small"


class SpeechSettings(Struct, frozen=True, omit_defaults=True):
    # Empty for CAM++, `BUILTIN`, or the path of an ONNX voice model.
    voice_model: str = ""
    # One of `RECOGNISERS`. Empty for `QUICK` where somebody waits for the first words, and then `CAREFUL`.
    recogniser: str = ""
    # The main language, such as "en" or "zh". Empty takes the broadcast's language, or else detects it.
    language: str = ""
    # A folder that holds the models. Empty takes NEWSDESK_MODELS, or else the Hugging Face hub.
    models_folder: str = ""
    # False finds the turns and leaves out the words.
    transcript: bool = True
    # True also recognises turns that have a reference text, which is kept beside what was heard.
    beside_reference: bool = False


DEFAULT_SPEECH = SpeechSettings()
