from hypothesis import given
from hypothesis import strategies as st

from newsdesk.core.broadcast import Turn, Word
from newsdesk.transcripts.align import aligned, matching_gaps, retimed_words
from tests.transcripts.speaking import spoken

texts = st.lists(st.sampled_from(["the", "River", "rose,", "fell", "a", "--", "नदी"]), max_size=25).map(" ".join)


def untimed(*texts):
    return [Turn(n, n + 1, f"S{n}", text, id=str(n), estimated=True) for n, text in enumerate(texts)]


def test_an_untimed_transcript_takes_the_times_of_misheard_words():
    texts = ["Good evening, this is the news.", "Mumble.", "The river Ouse rose two metres overnight."]
    script = untimed(*texts)
    heard = [spoken("good evening this is the news", 10), spoken("the river ooze rose two metres overnight", 30)]
    first, unheard, last = aligned(script, heard)
    assert (first.start, first.end, first.estimated, first.text, first.id) == (10, 16, False, texts[0], "0")
    assert unheard.estimated and 16 <= unheard.start < unheard.end <= 33
    assert (last.end, last.words[3]) == (37, Word(33, 34, "rose"))
    assert aligned(script, [spoken("quite another programme about sport")]) is None


def test_turns_keep_their_edges_where_numbers_and_spellings_differ():
    script = untimed("Those in favour, fifty-one. The budget is carried by two.", "Ten members stayed away, in grey.")
    heard = [spoken("Those in favor 51. The budget is carried by 2.", 10), spoken("10 members stayed away in gray", 30)]
    assert [(turn.start, turn.end) for turn in aligned(script, heard)] == [(10, 20), (30, 36)]


def test_unspoken_words_do_not_take_the_times_of_an_advert():
    script = untimed("Rush transcript", "The budget is carried.", "Break", "Members will sit down.", "End")
    advert = "do not break the bank on your new sofa"
    said = [advert, "the budget is carried", advert, "members will sit down", advert]
    turns = aligned(script, [spoken(text, 20 * n) for n, text in enumerate(said)])
    assert [turn.estimated for turn in turns] == [True, False, True, False, True]
    assert [(turn.start, turn.end) for turn in turns[1::2]] == [(20, 24), (60, 64)]


def test_corrected_words_keep_the_times_of_the_rest():
    heard = spoken("the rain felt hard today").words
    assert retimed_words("The rain fell hard.", heard) == spoken("The rain fell hard.").words


@given(texts.filter(bool), texts)
def test_a_correction_keeps_every_word_in_order_and_in_time(before, after):
    heard = spoken(before)
    words = retimed_words(after, heard.words)
    times = [0, *(round(time, 6) for word in words for time in (word.start, word.end)), heard.end]
    assert ([word.text for word in words], times) == (after.split(), sorted(times))


def test_gaps_are_carried_across_lost_and_added_words():
    assert matching_gaps("abcde", "axbde") == [0, 2, 3, 3, 4, 5]
    assert matching_gaps("ab", "") == [0, 0, 0]
