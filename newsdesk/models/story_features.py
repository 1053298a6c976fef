"""Signs that a story begins, or that there is none. Every table here has one row per sentence."""

import numpy as np

from newsdesk.models.lexicon import Bags, bags_of
from newsdesk.models.reading import Array, Reading, Table, range_sums, shifted
from newsdesk.models.role_features import ROLE_NAMES
from newsdesk.models.terms import NEAR, Terms

# Terms behind and ahead of a sentence's start.
_WINDOWS = ((8, 8), (20, 20), (50, 50), (130, 130), (60, 8), (8, 60))
# A voice that is heard again within this time is still on the same item.
_SAME_ITEM_SECONDS = 150


def structure(reading: Reading, roles: Array) -> Table:
    """Who speaks around the sentence, and for how long. `roles` has the chance of each role, for each talk."""
    talks, speaker, talk = reading.talks, reading.talk_speaker, reading.talk_of_sentence
    opens = talk != shifted(talk, 1, -1)
    closes = shifted(opens, -1, True)
    length = np.log1p(talks.seconds)
    of_talk = {"length": length, "enclosed": shifted(speaker, 1, -1) == shifted(speaker, -1, -2)}
    for steps, name in ((1, "previous"), (2, "second_previous"), (-1, "next"), (-2, "second_next")):
        of_talk[f"{name}_length"] = shifted(length, steps)
        of_talk[f"{name}_anchor"] = shifted(roles[:, 0], steps, 1)
    for column, role in enumerate(ROLE_NAMES):
        of_talk[f"is_{role}"] = roles[:, column]
    of_talk["previous_reporter"], of_talk["next_reporter"] = shifted(roles[:, 1], 1), shifted(roles[:, 1], -1)
    of_talk["previous_soundbite"], of_talk["next_soundbite"] = shifted(roles[:, 2], 1), shifted(roles[:, 2], -1)

    order = np.argsort(speaker, kind="stable")
    earlier, later = order[:-1], order[1:]
    linked = (speaker[earlier] == speaker[later]) & (talks.start[later] - talks.end[earlier] < _SAME_ITEM_SECONDS)
    earlier, later = earlier[linked], later[linked]
    # A wordless blip is more often a fault of the speaker turns than a remark.
    guest, size = (1 - roles[:, 0]) * ((talks.seconds > 1.5) | (talks.words > 0)), len(talks)
    both = np.minimum(guest[earlier], guest[later])
    of_talk["inside_exchange"] = np.minimum(
        np.cumsum(np.bincount(earlier + 1, both, size) - np.bincount(later, both, size)), 1
    )
    of_talk["guest_left"] = shifted(guest * (np.bincount(earlier, minlength=size) == 0), 1)
    of_talk["guest_arrives"] = shifted(guest * (np.bincount(later, minlength=size) == 0), -1)
    of_talk["pause_before_talk"], of_talk["pause_after_talk"] = _pause(talks.gap_before), _pause(talks.gap_after)
    of_talk["pause_after_next"] = shifted(of_talk["pause_after_talk"], -1)
    table = {name: values[talk].astype(float) for name, values in of_talk.items()}

    start, end = reading.sentences.start, reading.sentences.end
    breaks = np.concatenate([[-np.inf], talks.start[talks.gap_before > 30], [np.inf]])
    since = np.searchsorted(breaks, start, "right")
    anchor = table["is_anchor"]
    return table | {
        "broadcast_length": np.full(len(talk), np.log(np.clip(reading.duration, 180, 3600))),
        "broadcast_anchor_share": np.full(len(talk), roles[:, 0] @ talks.seconds / (talks.seconds.sum() + 1)),
        "broadcast_turnover": np.full(len(talk), np.log((speaker.max() + 1) / len(talks))),
        "opens_talk": opens,
        "closes_talk": closes,
        "anchor_after_anchor": opens * anchor * table["previous_anchor"],
        "anchor_after_guest": opens * anchor * table["guest_left"],
        "anchor_alone": anchor * (1 - table["inside_exchange"]),
        "pause": opens * table["pause_before_talk"],
        "pause_next": closes * table["pause_after_talk"],
        "into_talk": np.log1p(np.maximum(start - talks.start[talk], 0)),
        "rest_of_talk": np.log1p(np.maximum(talks.end[talk] - start, 0)),
        "since_break": np.log1p(np.clip(start - breaks[since - 1], 0, 120)),
        "until_break": np.log1p(np.clip(_end_before(reading, breaks)[since] - start, 0, 120)),
        "since_opening": np.log1p(np.clip(start - start[0], 0, 120)),
        "until_closing": np.log1p(np.clip(end.max() - start, 0, 120)),
    }


def words_at_start(reading: Reading) -> Bags:
    first, last = reading.sentences.first, reading.sentences.last
    return bags_of(reading, (first, np.minimum(first + 5, last)), (first, last), (first - 12, first))


def words_of_sentence(reading: Reading) -> Bags:
    first, last = reading.sentences.first, reading.sentences.last
    return bags_of(reading, (first, last), (first - 15, last + 25))


def wording(reading: Reading, cues: Table, terms: Terms, opening: Array, filler: Array) -> Table:
    """Changes of vocabulary, stock phrases, and the lexicons' scores for opening a story and for being filler."""
    first, last, words = reading.sentences.first, reading.sentences.last, reading.sentences.words
    table = {"words": np.log1p(words), "previous_words": shifted(np.log1p(words), 1)}
    for before, after in _WINDOWS:
        cohesion = table[f"cohesion_{before}_{after}"] = terms.cohesion(first, before, after)
        if before == after and before <= 50:
            around = [shifted(cohesion, steps, 0.3) for steps in (1, 2, 3, -1, -2, -3)]
            table[f"cohesion_dip_{before}"] = np.max(around[:3], 0) + np.max(around[3:], 0) - 2 * cohesion
            table[f"cohesion_fall_{before}"] = around[0] - cohesion
            table[f"cohesion_rise_{before}"] = around[3] - cohesion
    weight = terms.sums(np.ones(len(terms.place)), first, last)
    looks_back, looks_ahead = terms.ties(first, last)
    for name, chosen in {
        "new_terms": terms.since >= NEAR,
        "terms_carried_on": looks_back,
        "terms_taken_up": (terms.since >= NEAR) & looks_ahead,
        "terms_dropped": looks_back & (terms.until >= NEAR),
        "terms_told_later": (terms.since >= NEAR) & (terms.until >= NEAR) & np.isfinite(terms.until),
    }.items():
        share = table[name] = terms.sums(chosen, first, last) / (weight + 2)
        table[f"previous_{name}"], table[f"next_{name}"] = shifted(share, 1), shifted(share, -1)
    # Headlines name things that come back much later, and have nothing in common with each other.
    echoed = terms.sums((terms.since >= NEAR) & (terms.until >= 25) & np.isfinite(terms.until), first, last) / (
        weight + 2
    )
    recalled = terms.sums((terms.since >= NEAR) & np.isfinite(terms.since), first, last) / (weight + 2)
    table["announces"] = (shifted(echoed, 1) + echoed + shifted(echoed, -1)) / 3
    table["announces_early"] = table["announces"] * np.exp(-first / 100)
    table["recalls_late"] = recalled * np.exp((last - last[-1]) / 100)
    for cue in ("teaser", "greeting"):
        table[f"soon_after_{cue}"] = (
            range_sums(cues[cue], np.maximum(first - 40, reading.talks.first[reading.talk_of_sentence]), last) > 0
        )
    for name, score in (("opening_words", opening), ("filler_words", filler)):
        table |= {name: score, f"previous_{name}": shifted(score, 1), f"next_{name}": shifted(score, -1)}
    table["filler_change"] = np.abs(filler - shifted(filler, 1))
    for cue in ("teaser", "greeting", "thanks", "handoff", "clip", "shift", "question", "network"):
        table[f"says_{cue}"] = range_sums(cues[cue], first, last) > 0
        table[f"after_{cue}"] = range_sums(cues[cue], np.minimum(first - 8, shifted(first, 1)), first) > 0
    for cue in ("teaser", "handoff"):
        table[f"before_{cue}"] = range_sums(cues[cue], last, last + 40) > 0
    for cue in ("attribution", "event", "date", "you", "self", "back_reference"):
        table[f"says_{cue}"] = np.sqrt(range_sums(cues[cue], first, last) / (words + 5))
    for cue in ("back_reference", "perfect"):
        table[f"early_{cue}"] = range_sums(cues[cue], first, np.minimum(first + 10, last)) > 0
    for cue in ("back_reference", "article", "reply", "shift", "teaser"):
        table[f"starts_with_{cue}"] = range_sums(cues[cue], first, np.minimum(first + 1, last))
    return table


def patter(reading: Reading, cues: Table) -> Array:
    """The logit to add to each sentence's chance of being filler, for an advert's phrases or a teaser's opening.

    Transcripts leave adverts out, and count many teasers with the story before them, so no model learns these.
    """
    sentences, turn = reading.sentences, reading.turn_of_sentence
    first = np.maximum(sentences.first - 30, reading.turns.first[turn])
    last = np.minimum(sentences.last + 30, reading.turns.last[turn])
    # One such phrase turns up in news too.
    nearby = range_sums(cues["advert"], first, last)
    selling = range_sums(cues["advert"], sentences.first, sentences.last) > 0
    promising = range_sums(cues["promise"], sentences.first, np.minimum(sentences.first + 2, sentences.last)) > 0
    return np.asarray(5.0 * (nearby > 1) + 2.0 * selling + 3.0 * promising)


def _pause(seconds: Array) -> Array:
    # Transcripts' short pauses are artefacts of their timing.
    return np.asarray(np.log(np.clip(seconds, 3, 60) / 3))


def _end_before(reading: Reading, breaks: Array) -> Array:
    """When the talk stops ahead of each break."""
    talks = reading.talks
    return np.asarray(breaks - np.concatenate([[0], talks.gap_before[talks.gap_before > 30], [0]]))
