import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from newsdesk.models.default.decode.title_words import title_words
from newsdesk.models.default.decode.titles import Candidate, find_titles
from newsdesk.models.default.model import DefaultModel
from newsdesk.text.tokens import words_of
from newsdesk.workflows.learning.cross_validation import predict
from tests.models.synthetic import bulletin

STRIKE = "Unions have suspended tomorrow's national rail strike after a new pay offer."
OFFER = "The offer came hours before the rail strike was due to begin."


def title_of(*sentences):
    return find_titles([[Candidate(text) for text in sentences]])[0]


@pytest.mark.parametrize("written", [str, str.upper, lambda text: " ".join(words_of(text))])
def test_a_title_is_a_few_of_the_story_s_words_whatever_their_case(written):
    title = title_of(written(STRIKE), written(OFFER))
    assert title.startswith("Unions suspended")
    assert "rail strike" in title
    assert len(title.split()) < 8


@pytest.mark.parametrize(
    ("sentence", "claim", "qualifier"),
    [
        ("The prime minister will not resign over the lobbying scandal, his office said.", "resign", "not"),
        ("Police have denied that officers fired on the crowd in Lindale on Sunday.", "fired", "denied"),
        ("A new drug may slow the progress of Parkinson's disease, a study has found.", "slow", "may"),
        ("A former mayor has been accused of stealing two million pounds from a charity.", "stealing", "accused"),
        ("die regierung erhöht die steuern im kommenden jahr nicht", "erhöht", "nicht"),
        ("日本政府今天表示，明年不会提高消费税。", "提高", "不会"),
        # No Finnish or Romanian was trained on.
        ("Hallitus ei nosta polttoaineen veroa ensi vuonna, pääministeri sanoi tänään.", "nosta", " ei "),
        ("Guvernul nu va majora taxele anul viitor, a anunțat astăzi premierul.", "majora", " nu "),
    ],
)
def test_a_claim_keeps_its_qualifier(sentence, claim, qualifier):
    title = title_of(sentence).lower()
    assert qualifier in title or claim not in title
    assert not title.startswith("story")


def test_greetings_and_journalists_are_left_out():
    title = title_of("Good evening, I'm Jane Doe.", "John Roe reports from Leeds, where floods have closed schools.")
    assert "floods" in title.lower()
    assert not {"good", "jane", "doe", "john", "roe"} & set(words_of(title))
    assert title_of("Good evening, I'm Jane Doe.") == "Story 1"


def test_a_sentence_that_tells_the_story_is_found_however_late():
    scene = [Candidate(f"It was a quiet {day} here.") for day in ("Monday", "Tuesday", "Friday", "Saturday", "Sunday")]
    assert "rail strike" in find_titles([[*scene, Candidate(STRIKE, 0.9)]])[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('"U.S. prices," she said, fell -0.5% (to $3).', "U.S. prices she said fell -0.5% to $3"),
        ("地震造成13人死亡。", "地震 造成 13人 死亡"),
        ("政府は消費税を上げません。", "政府 は 消費税 を 上げません"),
    ],
)
def test_words_are_whole_and_keep_their_signs(text, words):
    assert [word.text for word in title_words(text)] == words.split()


def test_stories_that_are_alike_or_have_no_words_get_different_titles():
    titles = find_titles([[], [Candidate("…")], *[[Candidate("Floods.")]] * 2])
    assert titles == ["Story 1", "Story 2", "Floods", "Floods (2)"]


@settings(max_examples=40)
@given(st.lists(st.lists(st.text("aB 1.,-'%中の。ไ\u3000\n"), max_size=3), max_size=3))
def test_any_stories_get_short_distinct_titles(stories):
    titles = find_titles([[Candidate(text) for text in story] for story in stories])
    assert len({title.casefold() for title in titles if 0 < len(title) < 90}) == len(stories)


def test_scoring_words_only_the_false_story_starts_and_changes_no_answer():
    model, broadcast = DefaultModel(), bulletin()
    full = model.suggest(broadcast)
    one_story = broadcast.with_turns(replace(turn, topic="News", story_id="a") for turn in broadcast.turns)
    found = predict(model, one_story)
    assert [(each.score, each.role, each.story_id, each.reasons) for each in found.suggestions] == [
        (each.score, each.role, each.story_id, each.reasons) for each in full
    ]
    assert all(each.topic.startswith("Story ") for each in found.suggestions if each.topic)
    titles = {each.title for each in found.boundaries(one_story.turns)} - {""}
    assert titles and titles <= {each.topic for each in full}
