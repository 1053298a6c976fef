import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Turn, Word
from newsdesk.speech.whisper.alignment import WindowWord
from newsdesk.speech.whisper.names import NameGuide, for_prompt, with_names, with_one_spelling
from newsdesk.speech.whisper.vocabulary import Vocabulary
from newsdesk.transcripts.join import with_recognised

COMMON = "the better said free freed and met in is frog permit their there Iran Iraq Sam Jim Mario Maria Cohen Israel"
VOCABULARY = Vocabulary({f"Ġ{word}": rank for rank, word in enumerate(COMMON.split())})


def turn(text):
    """A word a second. A star marks a doubtful one."""
    words = [Word(i, i + 1, word.lstrip("*"), word[0] == "*") for i, word in enumerate(text.split())]
    return with_recognised(Turn(0, len(words)), words)


def spelled(*texts, names=()):
    turns = with_one_spelling([turn(text) for text in texts], {name: name for name in names}, VOCABULARY)
    assert all(each.recognised == each.words for each in turns)
    return [each.text for each in turns]


def heard(text):
    return [WindowWord(i, i + 1, word.lstrip("*"), -2 * (word[0] == "*")) for i, word in enumerate(text.split())]


def test_the_best_attested_spelling_wins_and_punctuation_stays():
    assert spelled("Zelenskyy said", '"Zelensky\'s, and Zelenskyy', "*Zelenski.") == [
        "Zelenskyy said", '"Zelenskyy\'s, and Zelenskyy', "Zelenskyy.",
    ]  # fmt: skip


def test_a_rare_part_of_a_name_vouches_for_an_ordinary_word():
    found = spelled("Sam Bankman-Fried is", "Sam Bankman *freed, and", "*bankman-free said", "Bankman said")
    assert found == ["Sam Bankman-Fried is", "Sam Bankman-Fried, and", "Bankman-Fried said", "Bankman said"]


def test_a_known_name_outranks_any_number_of_mentions():
    known = ["Jim Weissman"]
    assert spelled("Jim Weisman", "Weisman and Weisman", names=known) == ["Jim Weissman", "Weissman and Weissman"]
    assert spelled("Sam Weisman", "Weisman", names=known) == ["Sam Weisman", "Weisman"]


@pytest.mark.parametrize(
    "texts",
    [
        ("Iran and Iran", "*Iraq"),
        ("Mario and Mario", "*Maria"),
        ("Hernández and Hernández", "Fernández"),
        ("Jim Hernández and Hernández", "Mario *Fernández"),
        ("Better and Better", "*Vetter"),
        ("Carl Levin and Carl Levin", "Karl Rove"),
        ("Calvenna Free and Calvenna Free", "Calvenna free"),
        ("Israel and Israel", "*Israeli"),
        ("Calvennan and Calvennan", "*Calvennans"),
        ("Путин и Путин", "*Путина и *Путину"),
        ("Halloran met Halloran", "Halloran *said"),
    ],
)
def test_other_names_and_other_forms_of_a_name_stay(texts):
    assert spelled(*texts) == [text.replace("*", "") for text in texts]


def test_a_persons_text_is_never_respelled():
    corrected = replace(turn("Zelenski said"), text="Zelenski says")
    assert with_one_spelling([turn("Zelenskyy and Zelenskyy"), corrected], {}, VOCABULARY)[1] == corrected


def test_only_names_that_seem_misheard_are_prompted():
    names = {name: name for name in ("Kermit the Frog", "Jim Sciutto", "Lena Halloran")} | {"there": "their"}
    guide = NameGuide(names, VOCABULARY)
    assert guide.misheard(heard("*permit the frog met Jim Shudo *there")) == ["Kermit the Frog", "Jim Sciutto"]
    assert guide.misheard(heard("permit the frog")) == guide.misheard(heard("*Lena Halloran")) == []
    assert guide.misheard([]) == []
    assert for_prompt([["b" * 40, "d" * 40], ["a" * 40, "c" * 40]]) == ["a" * 40, "b" * 40]


def test_a_prompt_changes_nothing_but_the_names():
    plain, guided = heard("so Jim Shudo is here now"), heard("Sciutto so Jim Sciutto is hear")
    assert [word.text for word in with_names(plain, guided, ["Jim Sciutto"])] == [
        "so",
        "Jim",
        "Sciutto",
        "is",
        "here",
        "now",
    ]
