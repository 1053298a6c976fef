"""A few of a story's own words to stand as its topic: who or where, then what, as in "Texas bus crash"."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from newsdesk.models.english import NETWORKS
from newsdesk.models.names import TITLES
from newsdesk.models.reading import Reading
from newsdesk.models.stories import NO_STORY, Stories
from newsdesk.models.terms import stem

_TOKEN = re.compile(r"(?:[A-Z]\.){2,}|[^\W\d_][\w-]*(?:['’](?!s\b)\w+)?|\S")
_IDEOGRAPHS = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]+")
_PARTICLES = re.compile("[的了和是在与为对将也就都而及等这有我们他她个]")
_BEFORE_NOUNS = frozenset(
    ("the", "a", "an", "this", "his", "her", "its", "their", "s", "of", "in", "on", "for", "from")
)
_SENTENCES_READ = 40


class _Phrase(NamedTuple):
    words: tuple[str, ...]
    stems: tuple[str, ...]
    proper: bool
    # How much this mention counts.
    weight: float


def find_titles(reading: Reading, stories: Stories, journalists: Collection[str]) -> dict[int, str]:
    """A different title for each topic. The journalists' names never make one."""
    texts: defaultdict[int, list[list[str]]] = defaultdict(list)
    for topic, text in zip(stories.topic.tolist(), reading.texts, strict=True):
        if topic != NO_STORY and len(texts[topic]) < _SENTENCES_READ:
            ideographs = _IDEOGRAPHS.findall(_PARTICLES.sub(" ", text))
            texts[topic].append(ideographs or _TOKEN.findall(text))
    # A capital at the start of a sentence, or in a transcript that has nothing else, shows no name.
    uses = Counter(token for sentences in texts.values() for tokens in sentences for token in tokens[1:])
    proper = {token for token in uses if token[0].isupper() and uses[token] > uses[token.lower()]}
    if sum(uses[token] for token in proper) > 0.8 * sum(count for token, count in uses.items() if token.isalpha()):
        proper = set()
    barred = {word.lower() for name in journalists for word in name.split()} | NETWORKS | TITLES
    phrases = {topic: list(_phrases(sentences, proper, barred)) for topic, sentences in texts.items()}
    spread = Counter(key for found in phrases.values() for key in {key for phrase in found for key in phrase.stems})
    titles, taken = {NO_STORY: ""}, Counter[str]()
    for number, (topic, found) in enumerate(phrases.items(), 1):
        title = _title(found, spread) or f"Story {number}"
        taken[title.casefold()] += 1
        titles[topic] = title if taken[title.casefold()] == 1 else f"{title} ({taken[title.casefold()]})"
    return titles


def _phrases(sentences: Sequence[list[str]], proper: Collection[str], barred: Collection[str]) -> Iterator[_Phrase]:
    """Each name, and the last word or two of each run of other subject words, where its noun is."""

    def kind(token: str) -> str:
        lower = token.lower().replace("’", "'")
        if not stem(lower) or lower in barred:
            return ""
        return "name" if token in proper else "" if len(lower) > 4 and lower.endswith(("ed", "ly")) else "thing"

    read = 0
    for tokens in sentences:
        # A story's lead names its subject.
        weight, place = 0.5 + 1.5 / (1 + read / 8), 0
        if tokens and _IDEOGRAPHS.match(tokens[0]):
            fours = [piece[at : at + 4] for piece in tokens for at in range(len(piece) - 3)]
            yield from (_Phrase((four,), (four,), False, weight) for four in fours)
            read += len(tokens)
            continue
        before = ""
        for sort, members in groupby(tokens, kind):
            run = [word if sort == "name" else word.lower() for word in members]
            place += len(run)
            stems = tuple(stem(word.lower().replace("’", "'")) for word in run)
            if sort == "name":
                yield _Phrase(tuple(run[-3:]), stems[-3:], True, weight)
            elif sort:
                noun = 1.0 if before in _BEFORE_NOUNS or tokens[place - len(run) - 1] in proper else 0.4
                for size in range(1, min(2, len(run)) + 1):
                    yield _Phrase(
                        tuple(run[-size:]),
                        stems[-size:],
                        False,
                        weight * noun * (0.5 if run[-1].endswith("ing") else 1),
                    )
                yield from (
                    _Phrase((word,), (key,), False, weight * 0.3) for word, key in zip(run[:-1], stems, strict=False)
                )
            before = run[-1]
            read += bool(sort)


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

    name = max((phrase for phrase in found if phrase.proper), key=score, default=None)
    parts = [name] if name else []
    while len(parts) < 2 and sum(len(part.words) for part in parts) < (4 if name else 2):
        used = {key for part in parts for key in part.stems}
        things = [phrase for phrase in found if not phrase.proper and used.isdisjoint(phrase.stems)]
        if not things or (parts and _IDEOGRAPHS.match(parts[0].words[0])):
            break
        parts.append(max(things, key=score))
    title = (" " if name else " and ").join(" ".join(part.words) for part in parts)
    return title[:1].upper() + title[1:]
