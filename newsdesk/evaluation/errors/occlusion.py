"""The words that counted, by occlusion: a phrase weighs what the log odds of the answer lose when it is hidden.

Every phrase shown with the case is tried. The weightiest are then halved, while one half has most of the weight.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn
from newsdesk.core.progress import silent
from newsdesk.core.suggestion import Reason
from newsdesk.evaluation.errors.cases import Case, ErrorType
from newsdesk.evaluation.errors.context import Excerpt, context_of
from newsdesk.evaluation.scoring.held_out import row_at
from newsdesk.models.interface import Model
from newsdesk.models.probe import Question
from newsdesk.text.sentences import split_sentences
from newsdesk.text.tokens import peeled, written_words
from newsdesk.transcripts.join import rejoined

# No model reads it as a word, and it keeps the turn's times and sentences as they were.
_BLANK = "~"
# How many phrases the words are first divided into, and how many are tried in all.
_FIRST_PHRASES, _MOST_TRIES = 14, 44
_MOST_OF_THE_WEIGHT = 0.6
# A phrase is shown from this weight, and this share of the greatest.
_LEAST_WEIGHT, _LEAST_SHARE = 0.05, 0.25
# What lies further from a story's start is left untried.
_OPENING_CHARACTERS = 400


class WordWeight(Struct, frozen=True):
    # The turn's id, and where in its text the words start.
    turn: str
    start: int
    text: str
    # Towards a place in the summary, the predicted role, or a story's start.
    weight: float


class Explanation(Struct, frozen=True):
    words: tuple[WordWeight, ...] = ()
    # In place of the case's own, where the model has weighed them better.
    reasons: tuple[Reason, ...] | None = None
    # Why there is none.
    lack: str = ""


class _Word(NamedTuple):
    row: int
    start: int
    stop: int
    opens_sentence: bool


_Phrase = tuple[_Word, ...]


def explanation_of(
    model: Model, broadcast: Broadcast, row: int, case: Case, early: Callable[[Explanation], object] = silent
) -> Explanation:
    """For the case, whose turn is in that row. `early` is given the first phrases' weights, before any is halved."""
    blind, turns = broadcast.unlabelled(), broadcast.turns
    as_tested: Callable[[Broadcast], Broadcast] = rejoined if case.is_boundary else lambda same: same
    whole = as_tested(blind)
    if case.is_boundary:
        question = Question(Kind.TOPIC, row_at(whole.turns, case.time), case.time)
        before, own, _ = context_of(turns, row_at(turns, case.time), case.time)
        excerpts: Iterable[Excerpt | None] = before, own._replace(stop=min(own.stop, own.start + _OPENING_CHARACTERS))
    else:
        role = Role(case.predicted) if isinstance(case.predicted, str) else None
        question, excerpts = Question(Kind(case.kind), row, case.time, role), context_of(turns, row)
    probe = model.probe(question)
    answer = probe.log_odds(whole)

    def weigh(phrase: _Phrase) -> float:
        at = phrase[0].row
        changed = (*blind.turns[:at], hidden(blind.turns[at], phrase[0].start, phrase[-1].stop), *blind.turns[at + 1 :])
        return answer - probe.log_odds(as_tested(blind.with_turns(changed)))

    shown = [words for each in excerpts if each and (words := _words(turns, each))]
    weights = {each: weigh(each) for each in _divided(shown)}
    early(Explanation(_weightiest(turns, weights)))
    _narrow(weights, weigh)
    if (reasons := probe.reasons(whole)) is not None and case.error == ErrorType.MISSED_BOUNDARY:
        reasons = *case.reasons, *reasons
    return Explanation(_weightiest(turns, weights), reasons)


def hidden(turn: Turn, start: int, stop: int) -> Turn:
    """With those characters of its text blanked, in its timed words too, but for what ends a sentence."""
    letters = [at for at, character in enumerate(turn.text) if not character.isspace()]
    endings = {at for begin, end in _sentences(turn.text) for at in range(end - _ending(turn.text[begin:end]), end)}
    blanked = {number for number, at in enumerate(letters) if start <= at < stop and at not in endings}

    def blank(text: str, numbers: Iterator[int]) -> str:
        return "".join(each if each.isspace() or next(numbers) not in blanked else _BLANK for each in text)

    in_words = count()
    words = tuple(replace(word, text=blank(word.text, in_words)) for word in turn.words)
    return replace(turn, text=blank(turn.text, count()), words=words)


def _divided(phrases: list[_Phrase]) -> list[_Phrase]:
    while 0 < len(phrases) < _FIRST_PHRASES and len(longest := max(phrases, key=len)) > 1:
        phrases = [*(each for each in phrases if each is not longest), *_halves(longest)]
    return phrases


def _narrow(weights: dict[_Phrase, float], weigh: Callable[[_Phrase], float]) -> None:
    whole: set[_Phrase] = set()
    for _ in range((_MOST_TRIES - len(weights)) // 2):
        divisible = [each for each in weights if len(each) > 1 and each not in whole]
        phrase = max(divisible, key=lambda each: abs(weights[each]), default=None)
        if phrase is None or abs(weights[phrase]) < _LEAST_WEIGHT:
            break
        halves = {half: weigh(half) for half in _halves(phrase)}
        if max(weight / weights[phrase] for weight in halves.values()) >= _MOST_OF_THE_WEIGHT:
            del weights[phrase]
            weights |= halves
        else:
            whole.add(phrase)


def _weightiest(turns: Sequence[Turn], weights: dict[_Phrase, float]) -> tuple[WordWeight, ...]:
    least, found = max([_LEAST_WEIGHT, *(_LEAST_SHARE * abs(weight) for weight in weights.values())]), []
    for phrase, weight in sorted(weights.items()):
        turn, start = turns[phrase[0].row], phrase[0].start
        if abs(weight) >= least:
            found.append(WordWeight(turn.id, start, turn.text[start : phrase[-1].stop], round(weight, 2)))
    return tuple(found)


def _halves(phrase: _Phrase) -> tuple[_Phrase, _Phrase]:
    """Between sentences, where it has several."""
    at = min(range(1, len(phrase)), key=lambda at: (not phrase[at].opens_sentence, abs(2 * at - len(phrase))))
    return phrase[:at], phrase[at:]


def _words(turns: Sequence[Turn], excerpt: Excerpt) -> _Phrase:
    text = turns[excerpt.row].text
    openings = {start for start, _ in _sentences(text)}
    found = (_Word(excerpt.row, start, stop, start in openings) for start, stop in _places(text, written_words(text)))
    return tuple(word for word in found if excerpt.start <= word.start and word.stop <= excerpt.stop)


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    return _places(text, split_sentences(text))


def _places(text: str, parts: Iterable[str]) -> Iterator[tuple[int, int]]:
    stop = 0
    for part in parts:
        start = text.index(part, stop)
        yield start, (stop := start + len(part))


def _ending(sentence: str) -> int:
    """How many characters of punctuation it ends in."""
    return len(peeled(sentence)[2].removeprefix("'s").removeprefix("’s"))
