from newsdesk.text.handoffs import is_courtesy, is_hand_off


def test_hand_offs_and_courtesies_are_told_from_news():
    sentences = ["Our correspondent Ann Lee reports.", "Thank you, Ann.", "Reports say that the river rose."]
    assert [is_hand_off(sentence) for sentence in sentences] == [True, False, False]
    assert [is_courtesy(sentence) for sentence in sentences] == [False, True, False]
