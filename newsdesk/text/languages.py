"""Languages, as files and people name them and as their words give them away."""

import re
from itertools import islice

from newsdesk.core.broadcast import Broadcast
from newsdesk.text.english import COMMON_WORDS
from newsdesk.text.scripts import HAN, KANA
from newsdesk.text.tokens import words_of

_OTHER_NAMES = {
    "ar": "ara arabic",
    "de": "deu ger german",
    "en": "eng english",
    "es": "spa spanish",
    "fr": "fra fre french",
    "hi": "hin hindi",
    "it": "ita italian",
    "ja": "jpn japanese",
    "ko": "kor korean",
    "lo": "lao",
    "my": "mya bur burmese myanmar",
    "nl": "nld dut dutch",
    "pt": "por portuguese",
    "ru": "rus russian",
    "th": "tha thai",
    "yue": "cantonese",
    "zh": "zho chi cmn chinese mandarin",
}
_CODES = {name: code for code, names in _OTHER_NAMES.items() for name in names.split()}
_UNDETERMINED = "und"
_WORDS_SAMPLED = 2000
# The least shares of a text's words that are common English, kana, or Chinese characters.
_ENGLISH_SHARE, _KANA_SHARE, _HAN_SHARE = 0.3, 0.2, 0.5


def language_code(name: object) -> str:
    """The ISO 639 code in "en-GB", "zh_CN", "eng" or "English"; empty for anything that is not a language."""
    word = re.split(r"[-_\s]", name.strip().lower())[0] if isinstance(name, str) else ""
    code = _CODES.get(word, word)
    return code if re.fullmatch("[a-z]{2,3}", code) and code != _UNDETERMINED else ""


def language_of(broadcast: Broadcast) -> str:
    """The stated language. Most files of turns state none: then "en", "ja" or "zh" by the words, or else empty."""
    if broadcast.language:
        return language_code(broadcast.language) or broadcast.language.lower()
    words = list(islice((word for turn in broadcast.turns for word in words_of(turn.text)), _WORDS_SAMPLED))
    if sum(word in COMMON_WORDS for word in words) > _ENGLISH_SHARE * len(words):
        return "en"
    for code, script, share in (("ja", KANA, _KANA_SHARE), ("zh", HAN, _HAN_SHARE)):
        if len(re.findall(f"[{script}]", "".join(words))) > share * len(words):
            return code
    return ""
