def test_words_are_grouped_at_pauses_and_keep_their_times(read):
    found = read("x.ctm", "a 1 0 0.5 good 0.9\na 1 0.5 0.5 evening 0.8\n\na 1 4 1 next 1\n")
    assert found.rows == [(0, 1, "", "good evening"), (4, 5, "", "next")]
    assert found.words == [(0, 0.5, "good"), (0.5, 1, "evening")]


def test_the_first_alternative_is_kept(read):
    found = read(
        "x.ctm",
        """\
        a 1 0 1 we
        a 1 * * <ALT_BEGIN>
        a 1 1 1 can
        a 1 * * <ALT>
        a 1 1 1 cannot
        a 1 * * <ALT_END>
        a 1 2 1 go
        """,
    )
    assert found.said == [("", "we can go")]
    assert "alternative words (line 4)" in found.notes


def test_channels_are_kept_apart_and_chinese_is_unspaced(read):
    found = read("x.ctm", "a A 0 1 今天\na B 0.5 1 yes\na A 1 1 新闻\nb A 0 1 other\n")
    assert found.said == [("Channel A", "今天新闻"), ("Channel B", "yes")]
    assert [broadcast.id for broadcast in found.broadcasts] == ["a", "b"]


def test_unclosed_alternatives_are_refused(refusal):
    assert refusal("x.ctm", "a 1 0 1 we\na 1 1 1 go\na 1 * * <ALT_BEGIN>\n").startswith("3: these alternatives")
