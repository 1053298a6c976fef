import subprocess
import sys

import pytest

from newsdesk.text.scripts import display_width, join_text, spaced_out
from newsdesk.text.tokens import tokenize, words_of, written_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I’m Jane Doe -- in 'Zürich'.", ["i'm", "jane", "doe", "in", "zürich"]),
        ("Zu\u0308rich", ["zürich"]),
        ("नमस्ते दुनिया।", ["नमस्ते", "दुनिया"]),
        ("مَرْحَبًا بِكُمْ؟", ["مَرْحَبًا", "بِكُمْ"]),
        ("می\u200cخواهم", ["می\u200cخواهم"]),
        ("வணக்கம், น้ำท่วม", ["வணக்கம்", "น้\u0e4d\u0e32ท่วม"]),
        ("오늘 뉴스입니다.", ["오늘", "뉴스입니다"]),
        ("… ❤️", []),
    ],
)
def test_a_word_stays_whole_in_any_spaced_script(text, words):
    assert words_of(text) == tokenize(text) == words


def test_chinese_is_cut_into_characters_or_segmented_and_japanese_is_never_segmented():
    assert words_of("It's 北京𠮷，ＯＫ") == ["it's", "北", "京", "𠮷", "ok"]
    assert tokenize("It's 北京大学，ＯＫ") == ["it's", "北京大学", "ok"]
    assert tokenize("记者今天在北京报道。", "zh") == ["记者", "今天", "在", "北京", "报道"]
    assert tokenize("東京です", "ja") == ["東", "京", "で", "す"]


def test_written_words_keep_their_punctuation_and_join_up_again():
    text = "今天下雨。 Rain fell, नमस्ते।"
    assert written_words(text) == ["今", "天", "下", "雨。", "Rain", "fell,", "नमस्ते।"]
    assert join_text(written_words(text)) == text


def test_width_and_spacing():
    assert [display_width(text) for text in ("café", "新闻", "뉴스")] == [4, 4, 4]
    assert spaced_out("BBC新闻").split() == ["BBC", "新", "闻"]


def test_the_segmenter_loads_only_for_chinese():
    script = "import sys; from newsdesk.text.tokens import tokenize; tokenize('café'); print('rjieba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
