import subprocess
import sys

import pytest

from newsdesk.models.tokens import tokenize


@pytest.mark.parametrize(
    ("text", "language", "words"),
    [
        ("I’m Jane Doe -- in Zürich.", "en", ["i'm", "jane", "doe", "in", "zürich"]),
        ("记者今天在北京报道。", "zh", ["记者", "今天", "在", "北京", "报道"]),
        ("It's 北京大学，ＯＫ", "", ["it's", "北京大学", "ok"]),
        ("東京です", "ja", ["東", "京", "で", "す"]),
        ("नमस्ते दुनिया।", "hi", ["नमस्ते", "दुनिया"]),
        ("…", "en", []),
    ],
)
def test_words(text, language, words):
    assert tokenize(text, language) == words


def test_the_segmenter_loads_only_for_chinese():
    script = "import sys; from newsdesk.models.tokens import tokenize; tokenize('café'); print('rjieba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
