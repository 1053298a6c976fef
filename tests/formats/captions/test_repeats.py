import pytest

from newsdesk.formats.times import timestamp


def captions(*texts, step=1):
    return "".join(f"{timestamp(n * step)} --> {timestamp(n * step + 1)}\n{text}\n\n" for n, text in enumerate(texts))


@pytest.mark.parametrize(
    "mark", ["<u>{}</u>", '<font color="#00ff00">{}</font>', "<b>{}</b>", "<c.now>{}</c>", "{{\\c&HFF&}}{}{{\\c}}"]
)
@pytest.mark.parametrize("frame", ["[A]: {}", "<v A>{}", "A: <i>{}</i>"])
def test_highlighted_words_are_read_once_with_their_times(read, mark, frame):
    the, river, rose = map(mark.format, ("The", "river", "rose."))
    texts = [f"{the} river\nrose.", "The river\nrose.", f"The {river}\nrose.", f"The river\n{rose}"]
    found = read("x.srt", captions(*map(frame.format, texts)))
    assert found.rows == [(0, 4, "A", "The river rose.")]
    assert found.words == [(0, 1, "The"), (2, 3, "river"), (3, 4, "rose.")]


def test_a_highlight_that_spreads_or_skips_a_word(read):
    found = read("x.srt", captions("<u> It</u> rose fast", "<u>It rose</u> fast", "<u>It rose fast</u>"))
    assert found.words == [(0, 1, "It"), (1, 2, "rose"), (2, 3, "fast")]
    found = read("x.srt", captions("<u>In</u> 2020 too", "In 2020 too", "In 2020 <u>too</u>"))
    assert found.words == [(0, 1, "In"), (1, 2, "2020"), (2, 3, "too")]
    assert read("x.srt", captions("<u>今天</u>下雨", "今天<u>下雨</u>")).words == [(0, 1, "今天"), (1, 2, "下雨")]


def test_what_is_said_twice_is_kept_twice(read):
    highlighted = ["<u>Go</u> home.", "Go <u>home.</u>"] * 2 + ["<u>No.</u>", "No.", "<u>No.</u>"]
    assert read("x.srt", captions(*highlighted)).said == [("", "Go home. Go home. No. No.")]
    texts = ["No.", "No.", "<i>No.</i>", "Thank you", "Thank you all.", "Good night."]
    assert read("x.srt", captions(*texts)).said == [("", "No. No. No. Thank you Thank you all. Good night.")]


def test_lines_that_grow_as_they_roll(read):
    texts = [">>>", ">>> IT", ">>> IT ROSE.", ">>> IT ROSE.\n>> ANN", ">>> IT ROSE.\n>> ANN LEE:"]
    texts += [">>> IT ROSE.\n>> ANN LEE: YE", ">>> IT ROSE.\n>> ANN LEE: YES,", ">> ANN LEE: YES,\nFAST."]
    found = read("x.srt", captions(*texts))
    assert found.rows == [(0, 3, "", "IT ROSE."), (3, 8, "ANN LEE", "YES, FAST.")]
    assert found.words == [(1, 2, "IT"), (2, 3, "ROSE."), (5, 7, "YES,"), (7, 8, "FAST.")]


@pytest.mark.parametrize(
    "texts",
    [
        ["a", "a b", "a b c", "d", "d e", "d e f"],
        ["a b", "a b c", "a b\nc d", "c d e", "c d e\nf"],
        ["a b c d", "b c d e", "c d e f"],
        ["a", "a\nb", "a\nb\nc", "b\nc\nd", "b\nc\nd e", "c\nd e\nf"],
    ],
)
def test_other_ways_of_growing(read, texts):
    assert read("x.srt", captions(*texts)).said == [("", "a b c d e f")]


def test_a_live_report_in_a_recorded_programme(read):
    recorded = [f"word{n}" for n in range(120)]
    found = read("x.srt", captions(*recorded, "a", "a\nb", "b\nc", "c\nd"))
    assert " ".join(text for _, text in found.said) == " ".join([*recorded, "a b c d"])


def test_lines_that_stay_up_end_where_the_next_starts(read):
    assert read("x.srt", captions("a", "b", "c", "d", step=0.5)).words[:2] == [(0, 0.5, "a"), (0.5, 1, "b")]
