import pytest

from newsdesk.text.terms import likeness_to_earlier, term_vector, terms_of
from newsdesk.text.tokens import words_of


def test_terms_are_stems_or_pairs_of_characters():
    assert terms_of(words_of("The Georgian vote, Georgia's l'armée")) == ["", "georg", "vote", "georg", "armée"]
    assert terms_of(words_of("北京市")) == ["北京", "京市", "市"]
    assert terms_of(words_of("대통령은 서울에서")) == ["대통령은", "서울에서"]


def test_a_vector_keeps_the_weightiest_terms():
    assert term_vector("abc", {"a": 3, "b": 4, "c": 1}.get, most=2) == {"a": 0.6, "b": 0.8}
    assert term_vector("a", lambda term: 0) == {"a": 0}


def test_likeness_is_the_cosine_with_earlier_vectors_that_share_a_term():
    vectors = [term_vector(terms, lambda term: 1) for terms in ("ab", "cd", "ab", "ac")]
    first, second, third, fourth = likeness_to_earlier(vectors)
    assert (first, second, third) == ({}, {}, {0: pytest.approx((1, 2))})
    assert fourth == dict.fromkeys((0, 1, 2), pytest.approx((0.5, 1)))
    assert list(likeness_to_earlier(vectors, recent=1))[-1].keys() == {1, 2}
