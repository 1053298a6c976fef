"""Which language's words a model must know to read a broadcast."""

import re
from itertools import islice

from newsdesk.core.broadcast import Broadcast
from newsdesk.models.english import COMMON_WORDS
from newsdesk.models.reading import words_of

_ENGLISH_SHARE = 0.3


def language_of(broadcast: Broadcast) -> str:
    """The stated language. Most files of turns state none: then "en" or "zh" by the words, or else empty."""
    if broadcast.language:
        return re.split(r"[-_]", broadcast.language.lower())[0]
    words = list(islice((word for turn in broadcast.turns for word in words_of(turn.text)), 2000))
    if sum(word in COMMON_WORDS for word in words) > _ENGLISH_SHARE * len(words):
        return "en"
    return "zh" if sum("\u3400" <= word <= "\u9fff" for word in words) > len(words) / 2 else ""
