from math import log

import pytest

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn, Word, with_ids
from newsdesk.core.suggestion import Suggestion
from newsdesk.evaluation.errors.cases import ErrorType, case_at
from newsdesk.evaluation.errors.occlusion import explanation_of, hidden
from newsdesk.models.default.model import DefaultModel
from newsdesk.models.probe import Probe, Question
from newsdesk.text.tokens import words_of
from newsdesk.transcripts.words import timed_sentences
from tests.building import bulletin


class Counting:
    """Its log odds of a reporter are the sum of a few words' weights, in a turn and in the one before."""

    weights = {"correspondent": 2.0, "studio": 1.0, "honestly": -1.5, "记": 1.0}  # noqa: RUF012

    def probe(self, question):
        return Probe(self.suggest, question)

    def suggest(self, broadcast):
        own = [sum(self.weights.get(word, 0) for word in words_of(turn.text)) for turn in broadcast.turns]
        odds = [2.718281828 ** (a + b) for a, b in zip(own, [0, *own], strict=False)]
        return [Suggestion(role=Role.REPORTER, role_confidence=each / (1 + each)) for each in odds]


def role_case(broadcast, row, predicted=Role.REPORTER):
    return case_at(broadcast, row, Kind.ROLE, (Role.ANCHOR, predicted, ErrorType.WRONG_ROLE), 0.9, reasons=())


def test_the_words_found_are_those_that_the_model_weighs_with_their_weights():
    filler = "The river rose over its banks in the night. " * 6
    texts = "Our correspondent has more.", f"{filler}It was honestly a sight. {filler}Back to the studio.", "记者报道。"
    broadcast = Broadcast("b", with_ids([Turn(9 * at, 9 * at + 9, f"S{at}", text) for at, text in enumerate(texts)]))
    found = explanation_of(Counting(), broadcast, 1, role_case(broadcast, 1)).words
    assert [(each.text, each.weight) for each in found] == [("correspondent", 2), ("honestly", -1.5), ("studio.", 1)]
    assert (found[0].turn, found[0].start) == (broadcast.turns[0].id, 4)
    assert "记" in [each.text for each in explanation_of(Counting(), broadcast, 2, role_case(broadcast, 2)).words]


@pytest.mark.parametrize(
    "text", ["Mr. Lee of the U.S. Navy spoke. “It's ours.” He left", "no stops here at all", "他说。好！"]
)
def test_hiding_words_keeps_the_sentences_and_their_times(text):
    for turn in (Turn(0, 9, text=text), Turn(0, 9, text=text, words=(Word(1, 8, text),))):
        changed = hidden(turn, 0, len(text))
        before, after = timed_sentences(turn), timed_sentences(changed)
        assert not any(words_of(each.text) for each in after)
        assert len(after) == len(before)
        assert not text.isascii() or [each.start for each in after] == [each.start for each in before]


def test_the_pipelines_short_way_gives_the_odds_of_its_suggestions_and_true_weights():
    model, broadcast = DefaultModel(), bulletin()
    changed = broadcast.with_turns([hidden(broadcast.turns[0], 4, 20), *broadcast.turns[1:]])
    guess = model.suggest(broadcast)[1]
    for question in (Question(Kind.ROLE, 1, 2, guess.role), Question(Kind.SUMMARY, 0, 0), Question(Kind.TOPIC, 4, 8)):
        quick, plain = model.probe(question), Probe(model.suggest, question)
        for each in (broadcast, changed):
            assert quick.log_odds(each) == pytest.approx(plain.log_odds(each), abs=0.1)

    assert all((reason.weight is None) == (reason.kind != Kind.SUMMARY) for reason in guess.reasons)
    found = explanation_of(model, broadcast, 1, role_case(broadcast, 1, guess.role))
    assert found.reasons
    assert all(reason.weight for reason in found.reasons)
    best = max(found.words, key=lambda each: each.weight)
    start, stop = best.start, best.start + len(best.text)
    turns = [hidden(turn, start, stop) if turn.id == best.turn else turn for turn in broadcast.turns]
    odds = Probe(model.suggest, Question(Kind.ROLE, 1, 2, guess.role)).log_odds(broadcast.with_turns(turns))
    assert log(guess.role_confidence / (1 - guess.role_confidence)) - odds == pytest.approx(best.weight, abs=0.1)
