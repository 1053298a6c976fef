def test_segments_are_grouped_and_scoring_marks_removed(read):
    found = read(
        "x.stm",
        """\
        ;; LABEL "O" "Overall" ""
        show 1 ann 0 2 <o,f0,female> good { evening / morning } { @ / um }
        show 1 ann 2.5 4 <o,f0,female> it\\;s six
        show 1 ann 4 9 <o,f0,female> IGNORE_TIME_SEGMENT_IN_SCORING
        show 1 inter_segment_gap 9 10
        show 1 bob 10 12 <unk> thanks
        """,
    )
    assert found.rows == [(0, 4, "ann", "good evening it;s six"), (10, 12, "bob", "<unk> thanks")]
    assert found.words == [(0, 2, "good evening"), (2.5, 4, "it;s six")]
    assert "not to be scored (lines 4, 5)" in found.notes


def test_undeclared_gb_encoding(read):
    text = "今天 的 新闻 主要 内容 有 我们 一起 来 看"
    assert read("x.stm", f"a 1 s 0 5 {text}\n".encode("gb18030")).said == [("s", text)]


def test_numbered_speakers_do_not_make_it_ctm(read):
    assert read("x.dat", "a 1 7 0 5 hello\na 1 8 5 6 there\n").said == [("7", "hello"), ("8", "there")]


def test_a_short_record_is_refused(refusal):
    assert refusal("x.stm", "a 1 s 0 5 hello\na 1 s 5").startswith("2: an STM record needs")
