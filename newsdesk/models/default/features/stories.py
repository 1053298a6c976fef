"""Signs that a story begins, or that there is none. Every table here has one row per sentence."""

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.broadcast_arrays import AWAY, BREAK, TELLING_PAUSES, BroadcastArrays
from newsdesk.models.default.features.columns import (
    FeatureTable,
    Ranges,
    shifted,
    spread_over,
    successive,
    with_neighbours,
)
from newsdesk.models.default.features.ngrams import SparseRows, ngram_rows
from newsdesk.models.default.features.terms import NEAR
from newsdesk.models.default.state import PipelineState, shared
from newsdesk.models.default.tasks import ANCHOR, REPORTER, ROLES, SOUNDBITE

# In seconds: a blip that is more often an error of the speaker turns than a remark, and how far off a break is felt.
_BLIP, _HORIZON = 1.5, 120
# In terms: the windows behind and ahead of a sentence's start whose vocabularies are compared.
_WINDOWS = ((8, 8), (20, 20), (50, 50), (130, 130), (60, 8), (8, 60))
# A dip in cohesion is looked for with these windows, against so many sentences each way, or else a usual value.
_DIP_WINDOWS, _DIP_SENTENCES, _USUAL_COHESION = ((8, 8), (20, 20), (50, 50)), 3, 0.3
# A headline's term comes back no sooner than so many terms later, and headlines fade over so many words.
_ECHO_TERMS, _HEADLINE_WORDS = 25, 100
# In words: how a sentence starts, what leads up to it, and the context of filler behind and ahead.
_START, _LEAD_UP, _BEHIND, _AHEAD = 5, 12, 15, 25
# Added to a sentence's terms, so that a short one's shares are not extreme.
_PADDING_TERMS = 2


def structure(state: PipelineState) -> FeatureTable:
    """Who speaks around the sentence, and for how long."""
    arrays = state.arrays
    runs, run, opens = arrays.runs, arrays.run_of_sentence, arrays.opens_run
    table = spread_over(_of_runs(arrays, state.roles), run)
    closes, anchor, start = shifted(opens, -1, True), table["is_anchor"], arrays.sentences.start
    after_break = runs.gap_before > BREAK
    resumes = np.concatenate([[-np.inf], runs.start[after_break]])
    stops = np.concatenate([(runs.start - runs.gap_before)[after_break], [np.inf]])
    part = np.searchsorted(resumes, start, "right") - 1
    distances = {
        "since_break": start - resumes[part],
        "until_break": stops[part] - start,
        "since_opening": start - start[0],
        "until_closing": arrays.sentences.end.max() - start,
    }
    return table | {
        "broadcast_length": np.full(len(run), arrays.length),
        "broadcast_anchor_share": np.full(len(run), state.roles[:, ANCHOR] @ runs.seconds / (runs.seconds.sum() + 1)),
        "broadcast_turnover": np.full(len(run), np.log(len(arrays.first_run) / len(runs))),
        "opens_run": opens,
        "closes_run": closes,
        "anchor_after_anchor": opens * anchor * table["previous_anchor"],
        "anchor_after_guest": opens * anchor * table["guest_left"],
        "anchor_alone": anchor * (1 - table["inside_exchange"]),
        "pause": opens * table["pause_before_run"],
        "pause_next": closes * table["pause_after_run"],
        "into_run": np.log1p(np.maximum(start - runs.start[run], 0)),
        "rest_of_run": np.log1p(np.maximum(runs.end[run] - start, 0)),
        **{name: np.log1p(np.clip(seconds, 0, _HORIZON)) for name, seconds in distances.items()},
    }


def _of_runs(arrays: BroadcastArrays, roles: Array) -> FeatureTable:
    runs, speaker, size = arrays.runs, arrays.speaker_of_run, len(arrays.runs)
    table = {"length": runs.length, "enclosed": shifted(speaker, 1, -1) == shifted(speaker, -1, -2)}
    for steps, name in ((1, "previous"), (2, "second_previous"), (-1, "next"), (-2, "second_next")):
        table[f"{name}_length"] = shifted(runs.length, steps)
        table[f"{name}_anchor"] = shifted(roles[:, ANCHOR], steps, 1)
    table |= {f"is_{role}": chance for role, chance in zip(ROLES, roles.T, strict=True)}
    for column in (REPORTER, SOUNDBITE):
        table[f"previous_{ROLES[column]}"] = shifted(roles[:, column], 1)
        table[f"next_{ROLES[column]}"] = shifted(roles[:, column], -1)
    # An exchange lasts from one of a guest's runs to their next in the same item.
    earlier, later = successive(speaker)
    same_item = runs.start[later] - runs.end[earlier] < AWAY
    earlier, later = earlier[same_item], later[same_item]
    guest = (1 - roles[:, ANCHOR]) * ((runs.seconds > _BLIP) | (runs.words > 0))
    both = np.minimum(guest[earlier], guest[later])
    exchanges = np.cumsum(np.bincount(earlier + 1, both, size) - np.bincount(later, both, size))
    pause = np.log(np.clip(runs.gap_before, *TELLING_PAUSES) / min(TELLING_PAUSES))
    return table | {
        "inside_exchange": np.minimum(exchanges, 1),
        "guest_left": shifted(guest * (np.bincount(earlier, minlength=size) == 0), 1),
        "guest_arrives": shifted(guest * (np.bincount(later, minlength=size) == 0), -1),
        "pause_before_run": pause,
        "pause_after_run": shifted(pause, -1),
        "pause_after_next": shifted(pause, -2),
    }


def opening_words(arrays: BroadcastArrays) -> SparseRows:
    sentences = arrays.sentences
    lead_up = Ranges(sentences.first - _LEAD_UP, sentences.first)
    return ngram_rows(arrays.hashes, sentences.head(_START), sentences.whole, lead_up)


def filler_words(arrays: BroadcastArrays) -> SparseRows:
    first, last = whole = arrays.sentences.whole
    return ngram_rows(arrays.hashes, whole, Ranges(first - _BEHIND, last + _AHEAD))


@shared
def vocabulary(state: PipelineState) -> FeatureTable:
    """How the terms change here."""
    sentences, terms = state.arrays.sentences, state.arrays.terms
    table = {"words": np.log1p(sentences.words), "previous_words": shifted(np.log1p(sentences.words), 1)}
    for before, after in _WINDOWS:
        cohesion = table[f"cohesion_{before}_{after}"] = terms.cohesion(sentences.first, before, after)
        if (before, after) in _DIP_WINDOWS:
            behind = [shifted(cohesion, 1 + steps, _USUAL_COHESION) for steps in range(_DIP_SENTENCES)]
            ahead = [shifted(cohesion, -1 - steps, _USUAL_COHESION) for steps in range(_DIP_SENTENCES)]
            table[f"cohesion_dip_{before}"] = np.max(behind, 0) + np.max(ahead, 0) - 2 * cohesion
            table[f"cohesion_fall_{before}"] = behind[0] - cohesion
            table[f"cohesion_rise_{before}"] = ahead[0] - cohesion
    total = terms.sums(sentences.whole) + _PADDING_TERMS
    looks_back, looks_ahead = terms.ties(sentences.whole)
    new, returns = terms.since >= NEAR, np.isfinite(terms.until)
    for name, chosen in {
        "new_terms": new,
        "terms_carried_on": looks_back,
        "terms_taken_up": new & looks_ahead,
        "terms_dropped": looks_back & (terms.until >= NEAR),
        "terms_told_later": new & returns & (terms.until >= NEAR),
    }.items():
        table |= with_neighbours(name, terms.sums(sentences.whole, chosen) / total)
    # Headlines name things that come back much later, and have nothing in common with each other.
    echoed = terms.sums(sentences.whole, new & returns & (terms.until >= _ECHO_TERMS)) / total
    recalled = terms.sums(sentences.whole, new & np.isfinite(terms.since)) / total
    table["announces"] = np.mean([shifted(echoed, 1), echoed, shifted(echoed, -1)], 0)
    table["announces_early"] = table["announces"] * np.exp(-sentences.first / _HEADLINE_WORDS)
    table["recalls_late"] = recalled * np.exp((sentences.last - sentences.last[-1]) / _HEADLINE_WORDS)
    return table


def linear_scores(state: PipelineState) -> FeatureTable:
    """What the linear stages made of `opening_words` and `filler_words`."""
    table = with_neighbours("opening_words", state.scores["opening_words"][:, 0])
    table |= with_neighbours("filler_words", state.scores["filler_words"][:, 0])
    return table | {"filler_change": np.abs(table["filler_words"] - table["previous_filler_words"])}
