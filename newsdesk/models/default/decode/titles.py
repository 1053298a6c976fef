"""A few of a story's own words to stand as its topic: who or where, then what, as in "Texas bus crash"."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from newsdesk.models.default.decode.names import TITLES
from newsdesk.models.default.decode.stories import NO_TOPIC, StorySegmentation
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.text.scripts import count_unspaced, is_unspaced
from newsdesk.text.terms import stem
from newsdesk.text.tokens import combining_marks, tokenize

_PARTICLES = re.compile("[的了是也就都而这那我你们他她个]")
_BEFORE_NOUNS = {"the", "a", "an", "this", "his", "her", "its", "their", "s", "of", "in", "on", "for", "from"}
_DATES_AND_NUMBERS = """january february march april june july august september october november december seven eight
    nine ten eleven twelve twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion
    percent"""
_NO_SUBJECTS = frozenset(_DATES_AND_NUMBERS.split()) | {"appreciate", "viewers", "won", "built", "sent", "held"}
_COURTESY = re.compile(r"\b(?:thank|welcome|good (?:morning|afternoon|evening)|I['’]m |o['’]clock)", re.I)
_SENTENCES_READ, _LEAD_SENTENCES = 40, 2
# With more of its words capitalised than this, a transcript's capitals show no names.
_MOST_CAPITALS = 0.8
_SHORTEST_VERB = 5
# In words: the longest name, and the length at which a title with a name, or without one, is complete.
_NAME_WORDS, _ENOUGH_WITH_NAME, _ENOUGH_WITHOUT = 3, 4, 2
# A story's lead names its subject: a mention's weight has a bonus, which is halved after so many phrases.
_MENTION, _LEAD_BONUS, _BONUS_PHRASES = 0.5, 1.5, 8
# The share of that weight for words that may be no noun, for an "-ing" word, and for a word before the noun.
_DOUBTFUL_NOUN, _GERUND, _MODIFIER = 0.4, 0.5, 0.3
# How much a phrase loses by being used in other stories, and what a pair that is used once takes from its last word.
_SPREAD_POWER, _LONE_PAIR_SHARE = 0.6, 0.3


class _Phrase(NamedTuple):
    words: tuple[str, ...]
    stems: tuple[str, ...]
    proper: bool
    # How much this mention counts.
    weight: float
    in_lead: bool = False


def find_titles(arrays: BroadcastArrays, stories: StorySegmentation, journalists: Collection[str]) -> dict[int, str]:
    """A title for each topic, never a journalist's name. They differ, as most files know a story by nothing else."""
    texts: defaultdict[int, list[list[str]]] = defaultdict(list)
    for topic, text in zip(stories.topic.tolist(), arrays.texts, strict=True):
        if topic != NO_TOPIC and len(texts[topic]) < _SENTENCES_READ and (texts[topic] or not _COURTESY.search(text)):
            texts[topic].append(_tokens(text))
    # A capital at the start of a sentence, or in a transcript that has nothing else, shows no name.
    uses = Counter(token for sentences in texts.values() for tokens in sentences for token in tokens[1:])
    proper = {token for token in uses if token[0].isupper() and uses[token] > uses[token.lower()]}
    words = sum(count for token, count in uses.items() if token.isalpha())
    if sum(uses[token] for token in proper) > _MOST_CAPITALS * words:
        proper = set()
    barred = {word.lower() for name in journalists for word in name.split()} | TITLES | _NO_SUBJECTS
    subjects = {}
    for token in {token for sentences in texts.values() for tokens in sentences for token in tokens}:
        word = token.lower().replace("’", "'")
        is_verb = token not in proper and len(word) >= _SHORTEST_VERB and word.endswith(("ed", "ly"))
        if stem(word) and word not in barred and not is_verb:
            subjects[token] = stem(word)
    phrases = {topic: list(_phrases(sentences, subjects, proper)) for topic, sentences in texts.items()}
    spread = Counter(key for found in phrases.values() for key in {key for phrase in found for key in phrase.stems})
    titles, taken = {NO_TOPIC: ""}, Counter[str]()
    for number, (topic, found) in enumerate(phrases.items(), 1):
        title = _title(found, spread) or f"Story {number}"
        taken[title.casefold()] += 1
        titles[topic] = title if taken[title.casefold()] == 1 else f"{title} ({taken[title.casefold()]})"
    return titles


def _tokens(text: str) -> list[str]:
    """Words with their capitals, and punctuation marks."""
    if count_unspaced(text):
        return tokenize(text)
    marks = "" if text.isascii() else combining_marks()
    return re.findall(rf"(?:[A-Z]\.){{2,}}|[^\W\d_][\w{marks}-]*(?:['’](?!s\b)\w+)?|\S", text)


def _phrases(sentences: Sequence[list[str]], subjects: Mapping[str, str], proper: Collection[str]) -> Iterator[_Phrase]:
    """Each name, and the last word or two of each run of other subject words, where its noun is."""
    read = 0
    for number, tokens in enumerate(sentences):
        weight, before = _MENTION + _LEAD_BONUS / (1 + read / _BONUS_PHRASES), ""
        if chinese := [token for token in tokens if len(token) > 1 and is_unspaced(token)]:
            # Longer words are mostly names and terms.
            yield from (
                _Phrase((word,), (word,), False, weight * len(word)) for word in chinese if not _PARTICLES.search(word)
            )
            read += len(chinese)
            continue
        for is_name, members in groupby(tokens, lambda token: token in proper if token in subjects else None):
            run = tuple(members)
            if is_name is not None:
                stems = tuple(subjects[word] for word in run)
                read += 1
                if is_name:
                    yield _Phrase(run[-_NAME_WORDS:], stems[-_NAME_WORDS:], True, weight, number < _LEAD_SENTENCES)
                else:
                    likely_noun = before in proper or before.lower() in _BEFORE_NOUNS
                    share = 1 if likely_noun else _DOUBTFUL_NOUN
                    yield from _things(tuple(map(str.lower, run)), stems, weight * share)
            before = run[-1]


def _things(words: tuple[str, ...], stems: tuple[str, ...], weight: float) -> Iterator[_Phrase]:
    yield _Phrase(words[-1:], stems[-1:], False, weight * (_GERUND if words[-1].endswith("ing") else 1))
    if len(words) > 1 and not words[-2].endswith("ing"):
        yield _Phrase(words[-2:], stems[-2:], False, weight)
    for word, key in zip(words[:-1], stems, strict=False):
        yield _Phrase((word,), (key,), False, _MODIFIER * weight)


def _title(found: Sequence[_Phrase], spread: Counter[str]) -> str:
    """The name and the thing that this story mentions most, and other stories least."""
    worth: defaultdict[tuple[str, ...], float] = defaultdict(float)
    mentions = Counter(phrase.stems for phrase in found)
    for phrase in found:
        worth[phrase.stems] += phrase.weight / min(spread[key] for key in phrase.stems) ** _SPREAD_POWER

    def score(phrase: _Phrase) -> float:
        # A longer phrase shares in its last word's mentions, in full if the story repeats it.
        share = 0 if len(phrase.stems) == 1 else 1 if phrase.proper or mentions[phrase.stems] > 1 else _LONE_PAIR_SHARE
        return worth[phrase.stems] + share * worth[phrase.stems[-1:]]

    # Names that come later are mostly those of reporters and guests.
    name = max((phrase for phrase in found if phrase.in_lead), key=score, default=None)
    parts = [name] if name else []
    while len(parts) < 2 and sum(len(part.words) for part in parts) < (_ENOUGH_WITH_NAME if name else _ENOUGH_WITHOUT):
        used = {key for part in parts for key in part.stems}
        things = [phrase for phrase in found if not phrase.proper and used.isdisjoint(phrase.stems)]
        if not things:
            break
        parts.append(max(things, key=score))
    joint = " " if name or (parts and is_unspaced(parts[0].words[0])) else " and "
    title = joint.join(" ".join(part.words) for part in parts)
    return title[:1].upper() + title[1:]
