"""What makes a turn worth a place in the summary. Every table here has one row per turn."""

import numpy as np

from newsdesk.models.lexicon import Bags, bags_of
from newsdesk.models.reading import Array, Reading, Table, group_maxima, group_means, range_sums, shifted
from newsdesk.models.role_features import ROLE_NAMES
from newsdesk.models.stories import NO_STORY, Stories
from newsdesk.models.terms import Terms

_SUBSTANTIAL_SECONDS = 12


def structure(reading: Reading, roles: Array, stories: Stories) -> Table:
    """The turn's length and speaker, and its place in its story and in the broadcast."""
    turns, chances = reading.turns, roles[reading.talk_of_turn]
    main = stories.main_sentences(reading)
    story, topic = np.unique(stories.stretch[main], return_inverse=True)[1], stories.topic[main]
    seconds, length, anchor = turns.seconds, np.log1p(turns.seconds), chances[:, 0]
    substantial = np.clip(seconds / _SUBSTANTIAL_SECONDS - 0.5, 0, 1)
    total = np.bincount(story, seconds)[story]
    before = _sums_before(seconds, story)
    leads = substantial * np.exp(-1.5 * _sums_before(substantial, story))
    opening = stories.opening[reading.opening_sentence]
    table = {
        "length": length,
        "substantial": substantial,
        "very_long": np.clip(length - 4, 0, 1),
        "length_rank": np.argsort(np.argsort(seconds, kind="stable")) / len(seconds),
        "position": (turns.start - turns.start[0]) / reading.duration,
        "broadcast_length": np.full(len(seconds), np.log(np.clip(reading.duration, 180, 3600))),
        "opens_story": opening,
        "story_opens_near": np.maximum(
            group_maxima(stories.opening, reading.turn_of_sentence), shifted(opening * (seconds < 10), 1)
        ),
        "next_opens_story": shifted(opening, -1, 1),
        "previous_opens_story": shifted(opening, 1),
        "cut_before": reading.given_cuts,
        "cut_after": shifted(reading.given_cuts, -1),
        "leads_story": leads,
        "anchor_leads_story": leads * anchor,
        "anchor_at_length": anchor * np.clip(length - 2.3, 0, 1.4),
        "first_of_reporter": chances[:, 1]
        * substantial
        * np.exp(-2 * _sums_before(chances[:, 1] * substantial, story)),
        "into_story": np.log1p(before),
        "story_length": np.log1p(total),
        "story_turns": np.log(np.bincount(story))[story],
        "share_of_story": seconds / (total + 1),
        "longest_of_story": seconds / (group_maxima(seconds, story)[story] + 1),
        "story_has_reporter": group_maxima(chances[:, 1], story)[story],
        "story_has_soundbite": group_maxima(chances[:, 2], story)[story],
        "story_lead_length": np.log1p(group_means(seconds, story, leads + 1e-3))[story],
        "topic_length": np.log1p(np.bincount(topic + 1, seconds)[topic + 1] * (topic != NO_STORY)),
        "topic_told_before": np.log1p(np.maximum(_sums_before(seconds, topic + 1) - before, 0)),
        "filler": reading.turn_means(stories.filler),
        "pause_before": np.log(np.clip(turns.gap_before, 3, 60)),
        "pause_after": np.log(np.clip(turns.gap_after, 3, 60)),
        "previous_length": shifted(length, 1),
        "next_length": shifted(length, -1),
        "speaker_first": _sums_before(substantial, reading.talk_speaker[reading.talk_of_turn]) < 0.5,
    }
    for column, role in enumerate(ROLE_NAMES):
        chance = table[f"is_{role}"] = chances[:, column]
        table[f"previous_{role}"], table[f"next_{role}"] = shifted(chance, 1), shifted(chance, -1)
    return table


def words_of_turn(reading: Reading) -> Bags:
    first, last = reading.turns.first, reading.turns.last
    return bags_of(reading, (first, np.minimum(first + 120, last)), (first, np.minimum(first + 12, last)))


def wording(reading: Reading, cues: Table, terms: Terms, stories: Stories, score: Array) -> Table:
    """How much news the words carry, how central they are to their story, and whether they stand alone."""
    first, last, words = reading.turns.first, reading.turns.last, reading.turns.words
    everything = np.ones(len(terms.place))
    weight = terms.sums(everything, first, last)
    sentence = np.searchsorted(reading.sentences.last, terms.place, "right")
    topic = stories.topic[sentence] + 1
    _, earliest, cell, uses = np.unique(
        topic * terms.count + terms.number, return_index=True, return_inverse=True, return_counts=True
    )
    fresh = np.bincount(earliest, minlength=len(everything))
    # A topic's key terms are those that it uses often, and the rest of the broadcast seldom.
    keyness = np.log(uses)[cell] * uses[cell] / np.bincount(terms.number)[terms.number]
    key_total = np.bincount(topic, terms.weight * fresh * keyness, stories.topic.max() + 2)
    brought = terms.sums(fresh * keyness, first, last)
    letters = range_sums(np.fromiter(map(len, reading.words), int), first, last)
    table = {
        "lead_words": score,
        "words": np.log1p(words),
        "content": np.log1p(weight),
        "content_density": weight / (words + 10),
        "word_length": (letters + 40) / (words + 10),
        "new_to_story": terms.sums(fresh, first, last) / (weight + 3),
        "new_to_broadcast": terms.sums(np.isinf(terms.since), first, last) / (weight + 3),
        "key_terms": terms.sums(keyness, first, last) / (weight + 3),
        "key_terms_brought": np.log1p(brought),
        "key_terms_share": brought / (key_total[stories.topic[stories.main_sentences(reading)] + 1] + 1),
        "told_later": terms.sums((terms.until > 150) & np.isfinite(terms.until), first, last) / (weight + 3),
        "figures": np.sqrt(
            range_sums(np.array([word[0].isdigit() for word in reading.words]), first, last) / (words + 10)
        ),
    }
    for cue in ("attribution", "event", "date", "self", "we", "you", "hesitation", "reply", "question", "definite"):
        table[f"says_{cue}"] = np.sqrt(range_sums(cues[cue], first, last) / (words + 10))
    for cue in ("teaser", "greeting", "thanks", "handoff", "clip", "shift", "back_reference", "article"):
        table[f"says_{cue}"] = np.sqrt(range_sums(cues[cue], first, last) / (words + 10))
    table["hard_news"] = np.log1p(range_sums(cues["event"] + cues["attribution"] + cues["date"], first, last))
    table["starts_with_back_reference"] = range_sums(cues["back_reference"], first, np.minimum(first + 1, last))
    return table


def _sums_before(values: Array, groups: Array) -> Array:
    """For each row, the sum over the earlier rows of its group."""
    order = np.argsort(groups, kind="stable")
    running = np.cumsum(values[order]) - values[order]
    result = np.empty(len(values))
    result[order] = running - running[np.searchsorted(groups[order], groups[order])]
    return result
