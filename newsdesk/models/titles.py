"""A few of a story's own words to stand as its topic: who or where, then what, as in "Texas bus crash"."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress, groupby
from typing import NamedTuple

from newsdesk.models.english import NETWORKS
from newsdesk.models.names import TITLES
from newsdesk.models.reading import Reading
from newsdesk.models.stories import NO_STORY, Stories
from newsdesk.models.terms import stem
from newsdesk.models.tokens import tokenize

_TOKEN = re.compile(r"(?:[A-Z]\.){2,}|[^\W\d_][\w-]*(?:['’](?!s\b)\w+)?|\S")
_IDEOGRAPHS = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]+")
_PARTICLES = re.compile("[的了是也就都而这那我你们他她个]")
_BEFORE_NOUNS = frozenset(
    ("the", "a", "an", "this", "his", "her", "its", "their", "s", "of", "in", "on", "for", "from")
)
_DATES_AND_NUMBERS = """january february march april june july august september october november december seven eight
    nine ten eleven twelve twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion
    percent"""
_NO_SUBJECTS = frozenset(_DATES_AND_NUMBERS.split()) | {"appreciate", "viewers", "won", "built", "sent", "held"}
_COURTESY = re.compile(r"\b(?:thank|welcome|good (?:morning|afternoon|evening)|I['’]m |o['’]clock)", re.I)
_SENTENCES_READ = 40
_LEAD_SENTENCES = 2


class _Phrase(NamedTuple):
    words: tuple[str, ...]
    stems: tuple[str, ...]
    proper: bool
    # How much this mention counts.
    weight: float
    in_lead: bool = False


def find_titles(reading: Reading, stories: Stories, journalists: Collection[str]) -> dict[int, str]:
    """A different title for each topic. The journalists' names never make one."""
    texts: defaultdict[int, list[list[str]]] = defaultdict(list)
    for topic, text in zip(stories.topic.tolist(), reading.texts, strict=True):
        if topic != NO_STORY and len(texts[topic]) < _SENTENCES_READ and (texts[topic] or not _COURTESY.search(text)):
            texts[topic].append(tokenize(text) if _IDEOGRAPHS.search(text) else _TOKEN.findall(text))
    # A capital at the start of a sentence, or in a transcript that has nothing else, shows no name.
    uses = Counter(token for sentences in texts.values() for tokens in sentences for token in tokens[1:])
    proper = {token for token in uses if token[0].isupper() and uses[token] > uses[token.lower()]}
    if sum(uses[token] for token in proper) > 0.8 * sum(count for token, count in uses.items() if token.isalpha()):
        proper = set()
    barred = {word.lower() for name in journalists for word in name.split()} | NETWORKS | TITLES | _NO_SUBJECTS
    barred |= set(compress(reading.words, reading.host_names))
    subjects = {}
    for token in {token for sentences in texts.values() for tokens in sentences for token in tokens}:
        word = token.lower().replace("’", "'")
        is_verb = token not in proper and len(word) > 4 and word.endswith(("ed", "ly"))
        if stem(word) and word not in barred and not is_verb:
            subjects[token] = stem(word)
    phrases = {topic: list(_phrases(sentences, subjects, proper)) for topic, sentences in texts.items()}
    spread = Counter(key for found in phrases.values() for key in {key for phrase in found for key in phrase.stems})
    titles, taken = {NO_STORY: ""}, Counter[str]()
    for number, (topic, found) in enumerate(phrases.items(), 1):
        title = _title(found, spread) or f"Story {number}"
        taken[title.casefold()] += 1
        titles[topic] = title if taken[title.casefold()] == 1 else f"{title} ({taken[title.casefold()]})"
    return titles


def _phrases(sentences: Sequence[list[str]], subjects: Mapping[str, str], proper: Collection[str]) -> Iterator[_Phrase]:
    """Each name, and the last word or two of each run of other subject words, where its noun is."""
    read = 0
    for number, tokens in enumerate(sentences):
        # A story's lead names its subject.
        weight, before = 0.5 + 1.5 / (1 + read / 8), ""
        if chinese := [token for token in tokens if len(token) > 1 and _IDEOGRAPHS.match(token)]:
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
                    yield _Phrase(run[-3:], stems[-3:], True, weight, number < _LEAD_SENTENCES)
                else:
                    likely_noun = before in proper or before.lower() in _BEFORE_NOUNS
                    yield from _things(tuple(map(str.lower, run)), stems, weight * (1 if likely_noun else 0.4))
            before = run[-1]


def _things(words: tuple[str, ...], stems: tuple[str, ...], weight: float) -> Iterator[_Phrase]:
    yield _Phrase(words[-1:], stems[-1:], False, weight * (0.5 if words[-1].endswith("ing") else 1))
    if len(words) > 1 and not words[-2].endswith("ing"):
        yield _Phrase(words[-2:], stems[-2:], False, weight)
    for word, key in zip(words[:-1], stems, strict=False):
        yield _Phrase((word,), (key,), False, 0.3 * weight)


def _title(found: Sequence[_Phrase], spread: Counter[str]) -> str:
    """The name and the thing that this story mentions most, and other stories least."""
    worth: defaultdict[tuple[str, ...], float] = defaultdict(float)
    mentions = Counter(phrase.stems for phrase in found)
    for phrase in found:
        worth[phrase.stems] += phrase.weight / min(spread[key] for key in phrase.stems) ** 0.6

    def score(phrase: _Phrase) -> float:
        # A longer phrase shares in its last word's mentions, in full if the story repeats it.
        share = 0 if len(phrase.stems) == 1 else 1 if phrase.proper or mentions[phrase.stems] > 1 else 0.3
        return worth[phrase.stems] + share * worth[phrase.stems[-1:]]

    # Names that come later are mostly those of reporters and guests.
    name = max((phrase for phrase in found if phrase.in_lead), key=score, default=None)
    parts = [name] if name else []
    while len(parts) < 2 and sum(len(part.words) for part in parts) < (4 if name else 2):
        used = {key for part in parts for key in part.stems}
        things = [phrase for phrase in found if not phrase.proper and used.isdisjoint(phrase.stems)]
        if not things:
            break
        parts.append(max(things, key=score))
    title = (" " if name or (parts and _IDEOGRAPHS.match(parts[0].words[0])) else " and ").join(
        " ".join(part.words) for part in parts
    )
    return title[:1].upper() + title[1:]
