"""What makes a turn worth a place in the summary. Every table here has one row per turn."""

import numpy as np

from newsdesk.models.default.decode.stories import NO_TOPIC
from newsdesk.models.default.features.broadcast_arrays import TELLING_PAUSES, BroadcastArrays
from newsdesk.models.default.features.columns import (
    TINY,
    FeatureTable,
    group_maxima,
    group_means,
    shifted,
    sums_before,
)
from newsdesk.models.default.features.meaning import meaning_rows
from newsdesk.models.default.features.ngrams import SparseRows, ngram_rows
from newsdesk.models.default.state import PipelineState
from newsdesk.models.default.tasks import ANCHOR, REPORTER, ROLES, SOUNDBITE

# In seconds: the lengths over which a turn becomes substantial, and one too short to be its story's lead.
_SUBSTANTIAL, _BRIEF = (6, 18), 10
# In log seconds: where a turn starts to be very long (54 s), and where an anchor's starts and stops gaining (9, 39 s).
_VERY_LONG, _ANCHOR_LONG, _ANCHOR_GAIN = 4, 2.3, 1.4
# How fast each substantial turn uses up a story's lead, and its reporter's first account.
_LEAD_DECAY, _ACCOUNT_DECAY = 1.5, 2
# What a turn that leads nothing weighs, so that every story has a mean.
_FOLLOWER_WEIGHT = 1e-3
# In words: how much of a turn is read for n-grams, and its opening.
_READ, _OPENING = 120, 12
# Added to a turn's words and terms, so that a short one's shares are not extreme.
_PADDING_WORDS, _PADDING_TERMS = 10, 3
_MUCH_LATER_TERMS = 150


def structure(state: PipelineState) -> FeatureTable:
    """The turn's length and speaker, and its place in its story and in the broadcast."""
    arrays, stories = state.arrays, state.stories
    turns, roles = arrays.turns, state.roles[arrays.run_of_turn]
    seconds, length, anchor, reporter = turns.seconds, turns.length, roles[:, ANCHOR], roles[:, REPORTER]
    story, topic = stories.stretch_of_turn, stories.topic_of_turn
    substantial = np.interp(seconds, _SUBSTANTIAL, (0, 1))
    total, before = np.bincount(story, seconds)[story], sums_before(seconds, story)
    leads = substantial * np.exp(-_LEAD_DECAY * sums_before(substantial, story))
    account = reporter * substantial
    opening = stories.opening[arrays.opening_sentence]
    opens_inside = group_maxima(stories.opening, arrays.turn_of_sentence)
    table = {
        "length": length,
        "substantial": substantial,
        "very_long": np.clip(length - _VERY_LONG, 0, 1),
        "length_rank": np.argsort(np.argsort(seconds, kind="stable")) / len(turns),
        "position": (turns.start - turns.start[0]) / arrays.duration,
        "broadcast_length": np.full(len(turns), arrays.length),
        "opens_story": opening,
        "story_opens_near": np.maximum(opens_inside, shifted(opening * (seconds < _BRIEF), 1)),
        "next_opens_story": shifted(opening, -1, 1),
        "previous_opens_story": shifted(opening, 1),
        "cut_before": arrays.given_cuts,
        "cut_after": shifted(arrays.given_cuts, -1),
        "leads_story": leads,
        "anchor_leads_story": leads * anchor,
        "anchor_at_length": anchor * np.clip(length - _ANCHOR_LONG, 0, _ANCHOR_GAIN),
        "first_of_reporter": account * np.exp(-_ACCOUNT_DECAY * sums_before(account, story)),
        "into_story": np.log1p(before),
        "story_length": np.log1p(total),
        "story_turns": np.log(np.bincount(story))[story],
        "share_of_story": seconds / (total + 1),
        "longest_of_story": seconds / (group_maxima(seconds, story)[story] + 1),
        "story_has_reporter": group_maxima(reporter, story)[story],
        "story_has_soundbite": group_maxima(roles[:, SOUNDBITE], story)[story],
        "story_lead_length": np.log1p(group_means(seconds, story, leads + _FOLLOWER_WEIGHT))[story],
        "topic_length": np.log1p(np.bincount(topic, seconds)[topic] * (topic != NO_TOPIC)),
        "topic_told_before": np.log1p(np.maximum(sums_before(seconds, topic) - before, 0)),
        "filler": arrays.turn_means(stories.filler),
        "pause_before": np.log(np.clip(turns.gap_before, *TELLING_PAUSES)),
        "pause_after": np.log(np.clip(turns.gap_after, *TELLING_PAUSES)),
        "previous_length": shifted(length, 1),
        "next_length": shifted(length, -1),
        "speaker_first": sums_before(substantial, arrays.speaker_of_turn) < 0.5,
    }
    for role, chance in zip(ROLES, roles.T, strict=True):
        table |= {f"is_{role}": chance, f"previous_{role}": shifted(chance, 1), f"next_{role}": shifted(chance, -1)}
    return table


def lead_words(arrays: BroadcastArrays) -> SparseRows:
    return ngram_rows(arrays.hashes, arrays.turns.head(_READ), arrays.turns.head(_OPENING))


def lead_meaning(arrays: BroadcastArrays) -> SparseRows:
    return meaning_rows(arrays, arrays.turn_of_sentence)


def tagged(state: PipelineState) -> FeatureTable:
    """What the tagger, if there is one, found in the turn's sentences."""
    if not state.tags:
        return {}
    arrays, topic = state.arrays, state.stories.topic_of_turn
    turn, tells = arrays.turn_of_sentence, state.chance("tells")
    best, facts = group_maxima(tells, turn), np.bincount(turn, state.chance("adds"))
    patter, weight = (
        arrays.turn_means(state.chance("patter")),
        arrays.turn_means(state.story_weights) * (topic != NO_TOPIC),
    )
    return {
        "news": np.minimum(best + facts / 2, 2) * (1 - patter),
        "tells": best,
        "tells_at_length": best * np.interp(arrays.turns.seconds, _SUBSTANTIAL, (0, 1)),
        "tells_what_matters": best * weight * arrays.turns.length,
        "adds_what_matters": np.log1p(facts) * weight,
        "tells_at_once": tells[arrays.opening_sentence],
        "tells_best": best / (group_maxima(best, topic)[topic] + TINY),
        "told_before": np.minimum(sums_before(best, topic), 2),
        "adds": np.log1p(facts),
        "adds_share": facts / (np.bincount(topic, facts)[topic] + 1),
        "patter": patter,
        "advert": arrays.turn_means(state.chance("advert")),
        "story_weight": weight,
    }


def wording(state: PipelineState) -> FeatureTable:
    """How much the words say, and how central they are to their story."""
    arrays, stories = state.arrays, state.stories
    whole, terms = arrays.turns.whole, arrays.terms
    weight = terms.sums(whole)
    all_words, all_terms = arrays.turns.words + _PADDING_WORDS, weight + _PADDING_TERMS
    topic = stories.topic[np.searchsorted(arrays.sentences.last, terms.place, "right")]
    _, earliest, cell, uses = np.unique(
        topic * terms.count + terms.number, return_index=True, return_inverse=True, return_counts=True
    )
    fresh = np.bincount(earliest, minlength=len(topic))
    # A topic's key terms are those that it uses often, and the rest of the broadcast seldom.
    keyness = np.log(uses)[cell] * uses[cell] / np.bincount(terms.number)[terms.number]
    key_total = np.bincount(topic, terms.weight * fresh * keyness, stories.topic.max() + 1)
    brought = terms.sums(whole, fresh * keyness)
    return {
        "lead_words": state.scores["lead_words"][:, 0],
        "lead_meaning": state.scores["lead_meaning"][:, 0],
        "words": np.log1p(arrays.turns.words),
        "content": np.log1p(weight),
        "content_density": weight / all_words,
        "new_to_story": terms.sums(whole, fresh) / all_terms,
        "new_to_broadcast": terms.sums(whole, np.isinf(terms.since)) / all_terms,
        "key_terms": terms.sums(whole, keyness) / all_terms,
        "key_terms_brought": np.log1p(brought),
        "key_terms_share": brought / (key_total[stories.topic_of_turn] + 1),
        "told_later": terms.sums(whole, (terms.until > _MUCH_LATER_TERMS) & np.isfinite(terms.until)) / all_terms,
        "figures": np.sqrt(whole.sum(np.array([word[0].isdigit() for word in arrays.words])) / all_words),
    }
