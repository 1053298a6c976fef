"""How well a digest joins the stories of one event, on the days that the matcher was not trained on, and how fast.

Needs NEWSDESK_DATA. `--training-days` scores the other days.
"""

import math
import os
import sys
import time
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations, cycle, islice
from pathlib import Path

from msgspec.structs import replace

from newsdesk.core.length import Length
from newsdesk.models.matching.weights import matcher
from newsdesk.models.training.corpus import read_corpus
from newsdesk.models.training.matching import DAILY_SOURCES, EventLabels, labelled_groups, stories_of
from newsdesk.summary.select.candidates import CandidateTurns
from newsdesk.summary.select.digest import StoryOccurrence, best_occurrence, same_stories
from newsdesk.summary.select.planning import plan
from newsdesk.text.terms import likeness_to_earlier, term_vector, terms_of
from newsdesk.text.tokens import words_of
from newsdesk.workflows.analysis.route import analysis_of
from newsdesk.workflows.learning.loading import load_model

LABELS = EventLabels.read()
PROGRAMMES = {each.id: each for each in read_corpus(Path(os.environ["NEWSDESK_DATA"])) if not each.has_only_spans}


@cache
def analysis(name):
    return analysis_of(PROGRAMMES[name].broadcast(), load_model())


def labelled(digest):
    """The occurrences, each with the event that it mostly tells and all those that it holds half of."""
    for source, programme in enumerate(digest):
        for story in stories_of(programme, labelled_groups(programme), LABELS, matcher().usual):
            yield StoryOccurrence(source, [], story.content), story.event, {story.event}


def found(digest):
    candidates = CandidateTurns([analysis(each.id) for each in digest], by_story=True)
    for occurrence in sorted((each for group in candidates.shared_stories for each in group), key=lambda o: o.turns):
        programme = PROGRAMMES[candidates.broadcasts[occurrence.source].id]
        events, turns = LABELS.by_sentence(programme), [candidates.turns[row] for row in occurrence.turns]
        heard = [n for n, said in enumerate(programme.sentences) if any(t.contains(sum(said[:2]) / 2) for t in turns)]
        held, sizes = Counter(events.get(index, "") for index in heard), Counter(events.values())
        main = max(held, key=held.get, default="")
        yield occurrence, main, {main, *(event for event in held if 2 * held[event] >= sizes[event])} - {""}


def by_keywords(occurrences):
    """The baseline: tf·idf cosines of 60 keywords, the lead's doubled, from 0.4, or 0.16 for each other's best."""
    texts = [list(filter(None, terms_of(words_of(each.content.text)))) for each in occurrences]
    spread, sources = Counter(term for terms in texts for term in set(terms)), [each.source for each in occurrences]

    def vector(terms):
        return term_vector(terms, lambda t: (1 + (t in terms[:25])) * math.log((len(texts) + 1) / spread[t]), 60)

    earlier = enumerate(likeness_to_earlier(map(vector, texts)))
    cosines = {(a, b): each.cosine for b, alike in earlier for a, each in alike.items() if sources[a] != sources[b]}
    groups, matched = [[index] for index in range(len(texts))], set()
    for (one, other), cosine in sorted(cosines.items(), key=lambda entry: -entry[1]):
        offers = {(one, sources[other]), (other, sources[one])}
        least, matched = 0.16 if matched.isdisjoint(offers) else 0.4, matched | offers
        pairs = [(min(a, b), max(a, b)) for a in groups[one] for b in groups[other]]
        apart = all(sources[a] != sources[b] for a, b in pairs)
        if apart and cosine >= least and sum(cosines.get(pair, 0) for pair in pairs) >= 0.16 * len(pairs):
            for index in (joined := groups[one] + groups[other]):
                groups[index] = joined
    return [[occurrences[index] for index in sorted(group)] for group in {id(g): g for g in groups}.values()]


def without_meanings(occurrences):
    bare = [replace(each, content=each.content._replace(sentences=())) for each in occurrences]
    original = dict(zip(map(id, bare), occurrences, strict=True))
    return [[original[id(each)] for each in group] for group in same_stories(bare)]


def counts(stories, join):
    """Pairs are of two broadcasts. An event is lost if no occurrence that is kept holds it."""
    occurrences = [each for each, *_ in stories]
    event, holds = ({id(story[0]): story[field] for story in stories} for field in (1, 2))
    groups = join(occurrences)
    joined = [(event[id(a)], event[id(b)]) for group in groups for a, b in combinations(group, 2)]
    kept = [best_occurrence(group) for group in groups]
    events = set().union(*holds.values())
    return Counter(
        true=sum(a.source != b.source and event[id(a)] == event[id(b)] != "" for a, b in combinations(occurrences, 2)),
        joined=sum(map(any, joined)),
        right=sum(a == b != "" for a, b in joined),
        events=len(events),
        lost=len(events.difference(*(holds[id(each)] for each in kept))),
        repeats=sum(count - 1 for name, count in Counter(event[id(each)] for each in kept).items() if name),
        groups=sum(len(group) > 1 for group in groups),
        not_latest=sum(each is not group[-1] for each, group in zip(kept, groups, strict=True)),
    )


def accuracy(digests):
    totals = defaultdict(Counter)
    for digest in digests:
        name = "VOA and Tagesschau" if digest[0].source in DAILY_SOURCES else digest[0].source
        parts = [(name, digest)]
        if name == "bbc-bulletin":
            parts += [(f"{name}, in threes", digest[first::2][:3]) for first in (0, 1, 2)]
        for (title, part), kind in ((part, kind) for part in parts for kind in (labelled, found)):
            stories = list(kind(part))
            for join in (same_stories, without_meanings, by_keywords):
                totals[title, kind.__name__, join.__name__] += counts(stories, join)
    print("| Programmes | Stories | Method | Pairs | Precision | Recall | Events | Lost | Repeats | Not the latest |")
    for key, n in sorted(totals.items()):
        scores = f"{n['true']} | {n['right'] / n['joined']:.3f} | {n['right'] / n['true']:.3f} | {n['events']}"
        print(f"| {' | '.join(key)} | {scores} | {n['lost']} | {n['repeats']} | {n['not_latest']} of {n['groups']} |")


def speed(digests):
    """The same programmes come round again, so every story is joined, which is the slowest case."""
    print("\n| Broadcasts | Stories | Joining, CPU s | Planning five minutes, CPU s |")
    for count in (3, 30, 100, 300, 1000):
        chosen = islice(cycle([analysis(each.id) for digest in digests for each in digest]), count)
        copies = [replace(a, broadcast=replace(a.broadcast, id=f"n{n}", date=None)) for n, a in enumerate(chosen)]
        candidates, began = CandidateTurns(copies, by_story=True), time.process_time()
        stories = sum(map(len, candidates.shared_stories))
        joined = time.process_time()
        plan(CandidateTurns(copies), Length(300, "seconds"))
        print(f"| {count} | {stories} | {joined - began:.2f} | {time.process_time() - joined:.2f} |", flush=True)


if __name__ == "__main__":
    chosen = LABELS.digests(list(PROGRAMMES.values()), test="--training-days" not in sys.argv)
    accuracy(chosen)
    speed([digest for digest in chosen if digest[0].source == "bbc-bulletin"])
