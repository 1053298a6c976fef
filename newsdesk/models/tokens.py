"""The words of a text, for models."""

import re
import unicodedata

_HAN = re.compile("[\u3400-\u9fff]+")
_JAPANESE_CHARACTER = re.compile("([\u3040-\u30ff\u3400-\u9fff])")
# \w leaves out combining marks, which would cut Arabic and Indic words apart.
_LETTERS = r"[\w\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0966-\u0dff]+"
_WORD = re.compile(f"{_LETTERS}(?:'{_LETTERS})*")


def tokenize(text: str, language: str = "") -> list[str]:
    """Lower-case words without punctuation.

    Chinese is segmented by jieba wherever it occurs, since a broadcast's language may be unknown. Japanese, which
    shares its characters but not its words, is cut into characters.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("’", "'")
        if language.startswith("ja"):
            text = _JAPANESE_CHARACTER.sub(r" \1 ", text)
        elif _HAN.search(text):
            import rjieba

            text = _HAN.sub(lambda run: f" {' '.join(rjieba.cut(run[0]))} ", text)
    return _WORD.findall(text.lower())
