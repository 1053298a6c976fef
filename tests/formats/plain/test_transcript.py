import pytest


def test_tags_give_roles_and_surnames_find_their_owner(read):
    found = read(
        "x.txt",
        """\
        Evening News
        Date: 2 March 2026

        JANE DOE, HOST: Good evening.
        The point is this: it rained.

        (BEGIN VIDEO CLIP)
        JOHN ROE, CNN SENIOR CORRESPONDENT (voice-over):

        The river rose.
        SEN. AL POE (D), OHIO: It is bad.
        UNIDENTIFIED WOMAN: We left. (END VIDEO CLIP)
        MAY FOX: I stayed.
        ROE (on camera): Back to you.
        DOE: Thanks.
        """,
    )
    assert [(turn.speaker, turn.role) for turn in found.turns] == [
        ("JANE DOE", "anchor"),
        ("JOHN ROE", "reporter"),
        ("SEN. AL POE", "soundbite"),
        ("UNIDENTIFIED WOMAN", "soundbite"),
        ("MAY FOX", None),
        ("JOHN ROE", "reporter"),
        ("JANE DOE", "anchor"),
    ]
    assert [turn.text for turn in found.turns[:2]] == ["Good evening. The point is this: it rained.", "The river rose."]
    assert "heading (lines 1, 2)" in found.notes
    assert "directions such as (BEGIN VIDEO CLIP) (lines 7, 12)" in found.notes


def test_untimed_text_gets_estimated_times(read):
    found = read("x.txt", "Ann: " + "word " * 27 + "\n记者：" + "字" * 24)
    assert [(t.start, t.end, t.estimated, t.role) for t in found.turns] == [
        (0, 10, True, None),
        (10, 15, True, "reporter"),
    ]


@pytest.mark.parametrize(
    "form",
    ["[00:{0}] {1}: {2}", "{1} ({0}): {2}", "{1}  {0}\n{2}\n", "00:{0} {1}: {2}", "{0}\n{1}: {2}", "{1}:\n[{0}] {2}"],
)
def test_times_in_the_text_are_used(read, form):
    text = "\n".join(form.format(*row) for row in [("00:03", "Ann Lee", "Hello."), ("01:10", "Speaker 2", "Hi.")])
    found = read("x.txt", text)
    assert found.rows == [(3, 70, "Ann Lee", "Hello."), (70, pytest.approx(70.37), "Speaker 2", "Hi.")]
    assert not found.turns[0].estimated


def test_text_with_no_tags_is_a_turn_a_paragraph(read):
    found = read("x.txt", "The river\nrose.\n\nIn sport, a draw.\n")
    assert (found.format, found.said) == ("prose", [("", "The river rose."), ("", "In sport, a draw.")])


def test_a_chinese_role_before_a_name(read):
    found = read("x.txt", "主持人：今天洪水来了。\n记者 王明：水很高。\n李红：我们走了。\n主持人：谢谢。\n")
    assert [turn.role for turn in found.turns] == ["anchor", "reporter", None, "anchor"]
