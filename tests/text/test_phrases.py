from newsdesk.text.handoffs import is_courtesy, is_hand_off
from newsdesk.text.phrases import find_phrases
from newsdesk.text.tokens import words_of


def test_stock_phrases_are_found_at_their_first_word():
    found = set(find_phrases(words_of("Coming up, NPR's Ann Lee has more.")))
    assert {("teaser", 0), ("network", 2), ("handoff", 5)} <= found
    assert not list(find_phrases(words_of("Floods keep coming")))


def test_hand_offs_and_courtesies_are_told_from_news():
    sentences = ["Our correspondent Ann Lee reports.", "Thank you, Ann.", "Reports say that the river rose."]
    assert [is_hand_off(sentence) for sentence in sentences] == [True, False, False]
    assert [is_courtesy(sentence) for sentence in sentences] == [False, True, False]
