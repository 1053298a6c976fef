"""Languages as files name them."""

import re

_CODES = {
    "en": ("eng", "english"),
    "zh": ("zho", "chi", "cmn", "chinese", "mandarin"),
    "fr": ("fra", "fre", "french"),
    "de": ("deu", "ger", "german"),
    "es": ("spa", "spanish"),
}


def language_code(name: object) -> str:
    """The ISO 639 code in "en-GB", "eng" or "English"; empty for anything that is not a language."""
    word = re.split(r"[-_\s]", name.strip().lower())[0] if isinstance(name, str) else ""
    code = next((code for code, names in _CODES.items() if word in names), word)
    return code if re.fullmatch("[a-z]{2,3}", code) and code != "und" else ""
