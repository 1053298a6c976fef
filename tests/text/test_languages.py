import pytest

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.text.languages import language_code, language_of


@pytest.mark.parametrize(
    ("name", "code"),
    [("EN", "en"), ("en-GB", "en"), ("zh_CN", "zh"), (" Mandarin", "zh"), ("ger", "de"), ("yue", "yue"), ("hin", "hi")],
)
def test_spellings_of_a_language(name, code):
    assert language_code(name) == code


@pytest.mark.parametrize("name", ["und", "", "automatic", None, 7])
def test_what_is_no_language(name):
    assert language_code(name) == ""


@pytest.mark.parametrize(
    ("stated", "text", "code"),
    [
        ("French", "The river rose.", "fr"),
        ("", "The river rose, and it is still rising.", "en"),
        ("", "河水今天上涨了。", "zh"),
        ("", "東京の川の水が増えています。", "ja"),
        ("", "Der Fluss steigt weiter.", ""),
        ("", "", ""),
    ],
)
def test_the_words_tell_a_language_that_is_not_stated(stated, text, code):
    assert language_of(Broadcast("x", (Turn(0, 1, text=text),), stated)) == code
