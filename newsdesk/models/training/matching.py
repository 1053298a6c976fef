"""Rebuild the story matcher from the data in NEWSDESK_DATA: `python -m newsdesk.models.training.matching`."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from newsdesk.core.suggestion import SentenceScores
from newsdesk.models.arrays import Array
from newsdesk.models.default.features.columns import FeatureTable
from newsdesk.models.default.model import DefaultModel
from newsdesk.models.matching.meanings import embeddings_of, meanings_of
from newsdesk.models.matching.pairs import StoryContent, story_pairs, term_keys
from newsdesk.models.matching.weights import (
    MATCHER_BASIS,
    MATCHER_WEIGHTS,
    MEANING_WIDTH,
    Matcher,
    Regression,
    UsualNews,
)
from newsdesk.models.training.corpus import CORPUS, Programme, covered, read_corpus
from newsdesk.models.weights_file import write_weights
from newsdesk.text.scripts import join_text

# These have a programme every day or two, so their digests are of so many days running. The others' are of one day.
DAILY_SOURCES, _DAYS_RUNNING = ("voa", "tagesschau"), 3
# A term is counted in a story's first sentences. It needs a few stories, and its language some more.
_OPENING_SENTENCES, _FEWEST_USES, _FEWEST_STORIES, _UNSEEN_STORIES = 8, 3, 30, 20
_INVERSE_PENALTY = 0.3


class EventLabels(msgspec.Struct):
    # The first and last of each run of days that is never trained on.
    test_days: list[tuple[str, str]]
    # By programme: the event that each of its stories tells, parted by spaces. A dash is one that no other tells.
    events: dict[str, str]

    @classmethod
    def read(cls) -> "EventLabels":
        return msgspec.json.decode((CORPUS / "events.json").read_bytes(), type=cls)

    def is_test(self, programme: Programme) -> bool:
        return any(first <= (programme.date or "") <= last for first, last in self.test_days)

    def by_sentence(self, programme: Programme) -> dict[int, str]:
        told = enumerate(zip(self.events[programme.id].split(), programme.stories, strict=True))
        return {
            index: f"{programme.id} {number}" if event == "-" else event
            for number, (event, story) in told
            for index in covered(story.spans)
        }

    def digests(self, programmes: Sequence[Programme], *, test: bool) -> list[list[Programme]]:
        """Each in order of time."""
        found = defaultdict[tuple[bool, date], list[Programme]](list)
        for each in sorted(programmes, key=lambda each: (each.date or "", each.id)):
            if each.id in self.events and not each.has_only_spans and self.is_test(each) == test:
                is_daily = each.source in DAILY_SOURCES
                for days in range(_DAYS_RUNNING if is_daily else 1):
                    found[is_daily, date.fromisoformat(each.date or "") + timedelta(days)].append(each)
        distinct = {tuple(each.id for each in digest): digest for digest in found.values()}
        return [digest for digest in distinct.values() if len(digest) > 1]


class LabelledContent(NamedTuple):
    content: StoryContent
    # What most of its sentences tell. Empty for a found story that is mostly no news.
    event: str


def stories_of(
    programme: Programme, groups: Sequence[Sequence[int]], labels: EventLabels, usual: UsualNews
) -> list[LabelledContent]:
    """A story for each group of its sentences."""
    events, meanings = labels.by_sentence(programme), meanings_of(_texts(programme), _embeddings(programme), usual)
    scores = [SentenceScores(*said[:2], meaning=each) for said, each in zip(programme.sentences, meanings, strict=True)]
    return [
        LabelledContent(
            StoryContent(_text(programme, group), [scores[index] for index in group], programme.language),
            Counter(events.get(index, "") for index in group).most_common(1)[0][0],
        )
        for group in groups
    ]


def labelled_groups(programme: Programme) -> list[list[int]]:
    return [list(covered(story.spans)) for story in programme.stories]


def train_matcher(programmes: Sequence[Programme], labels: EventLabels) -> Matcher:
    """On the labelled stories, on those that the starter finds, and on the labelled ones as a file each."""
    digests, model = labels.digests(programmes, test=False), DefaultModel()
    taught = {each.id: each for digest in digests for each in digest}
    usual = _usual_news(list(taught.values()), [each for each in programmes if each.id not in labels.events])
    labelled = {name: stories_of(each, labelled_groups(each), labels, usual) for name, each in taught.items()}
    found = {name: stories_of(each, _found_groups(each, model), labels, usual) for name, each in taught.items()}
    examples = []
    for digest in digests:
        examples += [[stories[each.id] for each in digest] for stories in (labelled, found)]
        examples.append([[story] for each in digest for story in labelled[each.id]])
    tables, answers = zip(*(part for example in examples for part in _rows(example, usual)), strict=True)
    table = {name: np.concatenate([each[name] for each in tables]).astype(float) for name in tables[0]}
    wordy = {name: values for name, values in table.items() if not name.startswith("meaning")}
    return Matcher(usual, *(_fitted(each, np.concatenate(answers)) for each in (table, wordy)))


def _usual_news(taught: Sequence[Programme], others: Sequence[Programme]) -> UsualNews:
    """Terms are counted in the programmes that have no events, where no one event is told again and again."""
    analysis = PCA(MEANING_WIDTH, svd_solver="full").fit(np.concatenate(list(map(_embeddings, taught))))
    stories, uses = Counter[str](), Counter[tuple[str, int]]()
    for each in others:
        for group in labelled_groups(each):
            stories[each.language] += 1
            uses.update((each.language, key) for key in set(term_keys(_text(each, group[:_OPENING_SENTENCES]))))
    shares = defaultdict[int, float](float)
    for (language, key), count in uses.items():
        if count >= _FEWEST_USES and stories[language] >= _FEWEST_STORIES:
            shares[key] = max(shares[key], count / (stories[language] + _UNSEEN_STORIES))
    keys = sorted(shares)
    halves = (np.array(each, np.float16) for each in (analysis.mean_, analysis.components_.T))
    return UsualNews(next(halves), next(halves), np.array(keys, np.uint32), np.array([*map(shares.get, keys)], "f2"))


def _found_groups(programme: Programme, model: DefaultModel) -> list[list[int]]:
    scored = [scores for each in model.suggest(programme.broadcast()) for scores in each.sentences]
    starts, groups = [scores.start for scores in scored], defaultdict[str, list[int]](list)
    for index, (start, end, *_) in enumerate(programme.sentences):
        groups[scored[max(0, int(np.searchsorted(starts, (start + end) / 2)) - 1)].story_id].append(index)
    return [group for story_id, group in groups.items() if story_id]


def _rows(digest: Sequence[Sequence[LabelledContent]], usual: UsualNews) -> Iterator[tuple[FeatureTable, Array]]:
    events = np.array([story.event for each in digest for story in each])
    for rows, columns, features, _ in story_pairs([[story.content for story in each] for each in digest], usual):
        one, other = events[rows, None], events[columns]
        # Whether two adverts are the same is not labelled.
        known = (one != "") | (other != "")
        yield {name: values[known] for name, values in features.items()}, (one == other)[known]


def _fitted(table: FeatureTable, answers: Array) -> Regression:
    matrix = np.column_stack(list(table.values()))
    centre, scale = matrix.mean(0), matrix.std(0)
    fitted = LogisticRegression(C=_INVERSE_PENALTY, max_iter=500).fit((matrix - centre) / scale, answers)
    slopes = fitted.coef_[0] / scale
    return Regression(dict(zip(table, slopes.tolist(), strict=True)), float(fitted.intercept_[0] - centre @ slopes))


def _texts(programme: Programme) -> list[str]:
    return [text for *_, text in programme.sentences]


def _text(programme: Programme, group: Sequence[int]) -> str:
    return join_text(programme.sentences[index][3] for index in group)


def _embeddings(programme: Programme) -> Array:
    return embeddings_of(f"{programme.id} as labelled", _texts(programme))


if __name__ == "__main__":
    trained = train_matcher(read_corpus(Path(os.environ["NEWSDESK_DATA"])), EventLabels.read())
    write_weights(MATCHER_WEIGHTS, MATCHER_BASIS, trained)
