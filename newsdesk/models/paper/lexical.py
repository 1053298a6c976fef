"""Liu and Liu's features (their section 3.2)."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from newsdesk.core.broadcast import Broadcast
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.text.sentences import split_sentences
from newsdesk.text.tokens import tokenize

# The words of each sentence of one turn.
Sentences = list[list[str]]

# A feature's name is one of these places, a colon and an n-gram, so one term is a different feature in each.
PLACES = {"lf1": "in its first or last sentence", "lf2": "just before or after it", "all": "in the turn"}
STRUCTURAL = ("its number of words", "its number of sentences", "its words per sentence")


def sentences_of(text: str, language: str) -> Sentences:
    return [words for sentence in split_sentences(text) if (words := tokenize(sentence, language))]


def transcript_of(broadcast: Broadcast) -> list[Sentences]:
    return [sentences_of(turn.text, broadcast.language) for turn in broadcast.turns]


def lexical_features(transcript: Sequence[Sentences], settings: PaperSettings) -> list[Counter[str]]:
    """The n-gram counts of each turn of a broadcast: LF-1, and LF-2 unless the settings leave it out."""

    def grams(place: str, sentences: Sentences) -> list[str]:
        terms = [word for words in sentences for word in words]
        if not settings.unigrams_only:
            terms += [f"{first} {second}" for words in sentences for first, second in pairwise(words)]
        return [f"{place}:{term}" for term in terms]

    padded = [[], *transcript, []]
    result = []
    for before, own, after in zip(padded, padded[1:], padded[2:], strict=False):
        names = grams("lf1", own[:1] + own[1:][-1:])
        if settings.features != "lf1":
            names += grams("lf2", before[-1:] + after[:1])
        if settings.all_sentences:
            names += grams("all", own)
        result.append(Counter(names))
    return result


def structural_features(sentences: Sentences) -> tuple[float, float, float]:
    """SF: words, sentences, and words per sentence."""
    words = sum(map(len, sentences))
    return words, len(sentences), words / max(1, len(sentences))


def describe(feature: str) -> str:
    """A feature's name in plain words."""
    place, _, term = feature.partition(":")
    return f"“{term}” {PLACES[place]}" if place in PLACES else feature
