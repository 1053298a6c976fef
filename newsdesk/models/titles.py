"""A few of a story's own words, to stand as its topic."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

from newsdesk.models.english import NETWORKS
from newsdesk.models.names import TITLES
from newsdesk.models.reading import Reading
from newsdesk.models.stories import NO_STORY, Stories
from newsdesk.models.terms import stem

_TOKEN = re.compile(r"(?:[A-Z]\.){2,}|[^\W\d_][\w'’-]*|\S")
_IDEOGRAPHS = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]+")
_PARTICLES = re.compile("[的了和是在与为对将也就都而及等这有我们他她个]")
_MOST_WORDS = 4


def find_titles(reading: Reading, stories: Stories, journalists: Collection[str]) -> dict[int, str]:
    """A different title for each topic. The journalists' names never make one."""
    texts: defaultdict[int, list[str]] = defaultdict(list)
    for topic, text in zip(stories.topic.tolist(), reading.texts, strict=True):
        texts[topic].append(text)
    texts.pop(NO_STORY, None)
    barred = {stem(word.lower()) for name in journalists for word in name.split()}
    phrases = {topic: _phrases(sentences, barred) for topic, sentences in texts.items()}
    stories_using = Counter(key for found in phrases.values() for key in {key for _, keys, _ in found for key in keys})
    titles, taken = {NO_STORY: ""}, Counter[str]()
    for number, (topic, found) in enumerate(phrases.items(), 1):
        title = _title(found, stories_using) or f"Story {number}"
        taken[title.casefold()] += 1
        titles[topic] = title if taken[title.casefold()] == 1 else f"{title} ({taken[title.casefold()]})"
    return titles


# A run of subject words as written, the stem of each, and how much a mention there counts.
_Phrase = tuple[list[str], list[str], float]


def _phrases(sentences: Sequence[str], barred: Collection[str]) -> list[_Phrase]:
    found: list[_Phrase] = []
    for sentence in sentences:
        # A story's lead names its subject.
        weight = 0.5 + 1.5 / (1 + len(found) / 8)
        if pieces := _IDEOGRAPHS.findall(_PARTICLES.sub(" ", sentence)):
            fours = [piece[at : at + 4] for piece in pieces for at in range(len(piece) - 3)]
            found += [([four], [four], weight) for four in fours]
            continue
        run: list[str] = []
        for token in [*_TOKEN.findall(sentence), "."]:
            word = re.sub(r"['’]s$", "", token)
            lower = word.lower().replace("’", "'")
            verb = word.islower() and word.endswith(("ed", "ly")) and len(word) > 5
            subject = bool(stem(lower)) and stem(lower) not in barred and not verb and not _is_call_sign(token)
            if subject:
                run.append(word)
            if run and (not subject or word != token):
                found.append((run, [stem(each.lower()) for each in run], weight))
                run = []
    return found


def _is_call_sign(token: str) -> bool:
    return token.lower().removesuffix("'s") in NETWORKS


def _title(found: Sequence[_Phrase], stories_using: Counter[str]) -> str:
    """The phrase whose words the story uses most and other stories least, with a second if the first is short."""
    worth: defaultdict[str, float] = defaultdict(float)
    pairs: Counter[tuple[str, ...]] = Counter()
    for words, keys, weight in found:
        pairs.update(pairwise(keys))
        for word, key in zip(words, keys, strict=True):
            plain = word.endswith("ing") or word.lower() in TITLES
            worth[key] += weight * (0.4 if plain else 1.3 if word[0].isupper() else 1) / stories_using[key] ** 0.7
    candidates = []
    for place, (words, keys, _) in enumerate(found[:80]):
        for first in range(len(words)):
            for last in range(first + 1, min(first + 3, len(words)) + 1):
                part = keys[first:last]
                splits_name = any(
                    0 < edge < len(words) and words[edge - 1][0].isupper() and words[edge][0].isupper()
                    for edge in (first, last)
                )
                habit = min((pairs[pair] for pair in pairwise(part)), default=1)
                score = sum(worth[key] for key in set(part)) / len(part) ** (0.3 if habit > 1 else 0.6)
                candidates.append((score * (0.8 if splits_name else 1), -place, words[first:last], part))
    if not candidates:
        return ""
    chosen = [best := max(candidates)]
    room = min(2, _MOST_WORDS - len(best[2]))
    others = [each for each in candidates if len(each[2]) <= room and not set(each[3]) & set(best[3])]
    if len(best[2]) < 3 and others and not _IDEOGRAPHS.match(best[2][0]):
        chosen.append(max(others))
    title = ", ".join(" ".join(words) for _, _, words, _ in sorted(chosen, key=lambda each: -each[1]))
    return title[0].upper() + title[1:]
