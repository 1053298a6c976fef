import pytest

from newsdesk.text.speakers import is_placeholder


@pytest.mark.parametrize(
    "name",
    ["", "A", "17", "S1", "SPEAKER_00", "spk_0", "Speaker B", "Locutor 2", "présentatrice #2", "speaker#1", "Host",
     "UNIDENTIFIED MALE #2", "[unknown]", "Male voice 3", "记者", "说话人1", "?", "S104", "spk0001"],
)  # fmt: skip
def test_a_label_that_names_nobody_is_a_placeholder(name):
    assert is_placeholder(name)


@pytest.mark.parametrize(
    "name", ["Ada", "Malcolm X", "50 Cent", "Al Mann", "Anchor Don Lemon", "ls672", "MEE095", "康辉"]
)
def test_a_name_or_a_corpus_id_is_not(name):
    assert not is_placeholder(name)
