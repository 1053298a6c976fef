import pytest

TEXTS = [">>> THE RIVER ROSE", "IN THE NIGHT.", ">> Reporter: IT DID."]


@pytest.mark.parametrize(
    "form",
    [
        "00:00:0{0},000|00:00:0{1},000|RU2|{2}",
        "00:00:0{0},000|00:00:0{1},000|CC1|POP|   {2}",
        "00:00:0{0},000|00:00:0{1},000|888|TLT|{2}",
        "00:00:0{0},000|RU3|{2}",
        "1970010100000{0}.000|1970010100000{1}.000|CC1|RU2|{2}",
        "2026030218000{0}.000|2026030218000{1}.000|CC1|{2}",
    ],
)
def test_any_choice_of_columns(read, form):
    found = read(
        "x.txt", "TOP|20260302180000|news\n" + "".join(form.format(n, n + 1, t) + "\n" for n, t in enumerate(TEXTS, 1))
    )
    assert found.said == [("", "THE RIVER ROSE IN THE NIGHT."), ("Reporter", "IT DID.")]
    assert [(turn.start, turn.topic) for turn in found.turns] == [(1, "THE RIVER ROSE"), (3, "THE RIVER ROSE")]


def test_other_channels_and_data_are_reported_and_damage_is_refused(read, refusal):
    content = "".join(
        f"00:00:01,000|00:00:02,000|{rest}\n" for rest in ("CC1|POP|YES", "CC3|POP|SI", "XDS|CUR|NEWS", "CC1|POP|SIR")
    )
    found = read("x.ttxt", content)
    assert found.rows == [(1, 2, "", "YES SIR")]
    assert "channel CC3 (line 2)" in found.notes and "not captions (line 3)" in found.notes
    assert refusal("x.ttxt", content + "00:00:0").startswith("5: ")
