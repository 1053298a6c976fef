from tests.formats.examples import AWKWARD


def test_short_labels_are_guessed_to_be_speakers(read):
    found = read("x.txt", "0,5\t2\tAnn\n\\\t100.0\t900.0\n2\t4\tBob\n")
    assert (found.rows, found.layout.ambiguous) == ([(0.5, 2, "Ann", ""), (2, 4, "Bob", "")], True)
    assert "frequency ranges of labels (line 2)" in found.notes
    assert read("x.txt", columns={"label": "topic"}).labels == [(None, "Ann", None), (None, "Bob", None)]


def test_sentences_are_text(read):
    found = read("x.txt", "0\t2\tThe river rose, fast.\n2\t4\t\n")
    assert (found.rows, found.layout.ambiguous) == ([(0, 2, "", "The river rose, fast."), (2, 4, "", "")], False)


def test_points_last_until_the_next(read):
    assert read("x.txt", "1\t1\tA\n5\t5\tB\n").rows == [(1, 5, "A", ""), (5, 5, "B", "")]


def test_speakers_and_text_come_back(read, write):
    assert read(write(AWKWARD, "x.txt").name).rows == [(t.start, t.end, t.speaker, t.text) for t in AWKWARD.turns]


def test_a_cut_file_is_refused(refusal):
    assert refusal("x.txt", "0\t2\tAnn\n2\t4\tBob\n4.00").startswith("3: a label needs")


def test_a_first_label_with_a_bad_start_is_no_heading(refusal):
    assert refusal("x.txt", "n/a\t1\tAnn\n1\t2\tBob\n2\t3\tAnn\n").startswith("1: a label needs a start")
