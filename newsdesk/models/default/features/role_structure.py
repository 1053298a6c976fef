"""What gives a speaker's role away without any words. Every table here has one row per speaker run."""

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.broadcast_arrays import AWAY, BREAK, INSTANT, BroadcastArrays
from newsdesk.models.default.features.columns import (
    FeatureTable,
    group_maxima,
    group_means,
    shifted,
    spread_over,
    successive,
    with_neighbours,
)
from newsdesk.models.default.state import PipelineState
from newsdesk.models.default.tasks import ROLES

# In seconds, the longest: interjection; remark; clip, as all that a speaker says; and link between two speakers.
_INTERJECTION, _REMARK, _CLIP, _LINK = 1.5, 2.5, 25, 30
# Shares of the speakers count in full from this many on; more than the second make no difference.
_ENOUGH_SPEAKERS, _MOST_SPEAKERS = 8, 25
# As a speaker's standing rises from one to the other, they go from no host to a sure one.
_HOST_STANDING = (1 / 6, 1 / 2)
# What a run that answers no question weighs, so that every speaker has a mean.
_UNASKED_WEIGHT = 1e-3


def timing(state: PipelineState) -> FeatureTable:
    """Lengths, places and neighbours, of this run and of all its speaker's."""
    arrays = state.arrays
    runs, speaker, first, last = arrays.runs, arrays.speaker_of_run, arrays.first_run, arrays.last_run
    place, length = np.arange(len(runs)), runs.length
    before, after = shifted(speaker, 1, -1), shifted(speaker, -1, -1)
    count, total = np.bincount(speaker), np.bincount(speaker, runs.seconds)
    span, partners = _spans(arrays), _partners(speaker)
    earlier, later = successive(speaker)
    returns = runs.start[later] - runs.end[earlier] > AWAY
    enclosed = (before == after) & (before >= 0)
    encloses = shifted(enclosed, -1)
    newcomer = first[speaker] == place
    of_speaker = {
        "speaker_runs": np.log(count),
        "speaker_run_share": np.sqrt(count / count.max()),
        "speaker_seconds": np.log1p(total),
        "speaker_time_share": np.sqrt(total / max(total.max(), INSTANT)),
        "speaker_span": np.log1p(span),
        "speaker_span_share": span / arrays.duration,
        "speaker_partners": np.log(partners),
        "speaker_partner_share": partners / partners.max(),
        "speaker_returns": np.log1p(np.bincount(speaker[later], returns, len(count))),
        "speaker_mean_length": group_means(length, speaker),
        "speaker_longest": group_maxima(length, speaker),
        "speaker_first_length": length[first],
        "speaker_last_length": length[last],
        "speaker_density": np.minimum(total / span, 1),
        "speaker_enclosed": group_means(enclosed, speaker),
        "speaker_encloses": group_means(encloses, speaker),
        "speaker_introduces": np.log1p(np.bincount(speaker, shifted(newcomer, -1) & encloses)),
        "speaker_breaks": np.log1p(np.bincount(speaker, np.maximum(runs.gap_before, runs.gap_after) > BREAK)),
        "speaker_opens": first == 0,
        "speaker_closes": last == place[-1],
        "speaker_outtalks": group_means(length - (shifted(length, 1) + shifted(length, -1)) / 2, speaker),
        "speaker_interrupted": group_means(shifted(runs.seconds < _INTERJECTION, -1), speaker),
        "speaker_entry_length": shifted(length, 1)[first],
        "speaker_exit_length": shifted(length, -1)[last],
        "speaker_same_host": before[first] == after[last],
    }
    table = spread_over(of_speaker, speaker)
    for name in ("speaker_span_share", "speaker_partner_share", "speaker_runs"):
        table |= _around(arrays, name, table[name])
    peopled = min(1, len(count) / _ENOUGH_SPEAKERS)
    of_broadcast = {
        "broadcast_length": arrays.length,
        "broadcast_clips": np.mean(total < _CLIP) * peopled,
        "broadcast_second_host": np.sort([0, *partners])[-2] / partners.max() * peopled,
        "broadcast_crowding": np.log(len(count) / len(runs)),
        "broadcast_speakers": np.log(min(len(count), _MOST_SPEAKERS)),
    }
    return table | {
        **with_neighbours("length", length),
        "enclosed": enclosed,
        "encloses": encloses,
        "newcomer": newcomer,
        "leaves": last[speaker] == place,
        "after_break": runs.gap_before > BREAK,
        "before_break": runs.gap_after > BREAK,
        **{name: np.full(len(runs), value) for name, value in of_broadcast.items()},
    }


def company(state: PipelineState) -> FeatureTable:
    """Whether the speaker talks with a host, voices a report around clips, or is such a clip."""
    runs, speaker = state.arrays.runs, state.arrays.speaker_of_run
    span, partners, count = _spans(state.arrays), _partners(speaker), np.bincount(speaker)
    standing = span / span.max() * np.sqrt(partners / partners.max())
    host = np.interp(standing, _HOST_STANDING, (0, 1))[speaker]
    host_before, host_after = shifted(host, 1, 1), shifted(host, -1, 1)
    follows_host = host_before > 0.5
    # A package is what lies between two runs of a host, and a part is one speaker's share of a package.
    package = np.cumsum((host > 0.5) | follows_host | (runs.gap_before > BREAK))
    _, part, visits = np.unique(package * len(count) + speaker, return_inverse=True, return_counts=True)
    size = np.bincount(package)[package]
    shared = size > 1
    share = np.bincount(part, runs.seconds)[part] / (np.bincount(package, runs.seconds)[package] + INSTANT)
    opens = np.bincount(part, package != shifted(package, 1, -1))[part] * shared
    closes = np.bincount(part, package != shifted(package, -1, -1))[part] * shared
    brief = runs.seconds < _REMARK
    asked = host_before * (shifted(speaker, 2, -1) == speaker)
    around_rarer = (shifted(speaker, -2, -1) == speaker) & (count[shifted(speaker, -1)] < count[speaker])
    hosts_met = _distinct(speaker, (shifted(speaker, 1) + 1) * follows_host) - group_maxima(~follows_host, speaker)
    handed_on = host_before * shifted(host, 2) * (shifted(runs.seconds, 1) < _LINK)
    of_speaker = {
        "speaker_standing": standing,
        "speaker_beside_host": group_means(host_before + host_after, speaker) / 2,
        "speaker_package_size": group_maxima(np.log(size), speaker),
        "speaker_package_visits": group_maxima(np.log(visits[part]), speaker),
        "speaker_package_share": group_maxima(shared * share, speaker),
        "speaker_opens_package": group_maxima(opens, speaker),
        "speaker_closes_package": group_maxima(closes, speaker),
        "speaker_inside_package": group_means(shared * (1 - opens) * (1 - closes), speaker),
        "speaker_answers": np.log1p(np.bincount(speaker, asked * ~brief)),
        "speaker_question_length": group_means(shifted(runs.length, 1), speaker, asked + _UNASKED_WEIGHT),
        "speaker_brief": group_means(brief, speaker),
        "speaker_banter": group_means(shifted(brief, 1) * host_before + shifted(brief, -1) * host_after, speaker),
        "speaker_hosts_met": hosts_met,
        "speaker_frames_clips": np.log1p(np.bincount(speaker, (1 - host) * (1 - host_after) * around_rarer)),
        "speaker_handed_on": handed_on[state.arrays.first_run],
    }
    return spread_over(of_speaker, speaker)


def roles_so_far(state: PipelineState) -> FeatureTable:
    """The earlier stages' guess at the roles, as seen around this run and around all its speaker's."""
    speaker = state.arrays.speaker_of_run
    # The tagger replaces the roles by structure, and with them what the project has taught of those.
    by_structure = state.scores.get("roles_by_structure", state.roles)
    table: FeatureTable = {f"placed_like_{role}": chance for role, chance in zip(ROLES, by_structure.T, strict=True)}
    for role, chance in zip(ROLES, state.roles.T, strict=True):
        table[f"speaker_seems_{role}"] = group_means(chance, speaker)[speaker]
        table |= _around(state.arrays, role, chance)
        table[f"among_{role}"] = group_means(shifted(chance, 1) + shifted(chance, -1), speaker)[speaker] / 2
    return table


def _around(arrays: BroadcastArrays, name: str, values: Array) -> FeatureTable:
    """The values of the runs on either side of this one, before its speaker's first, and after their last."""
    before, after, speaker = shifted(values, 1), shifted(values, -1), arrays.speaker_of_run
    return {
        f"previous_{name}": before,
        f"next_{name}": after,
        f"entry_{name}": before[arrays.first_run][speaker],
        f"exit_{name}": after[arrays.last_run][speaker],
    }


def _spans(arrays: BroadcastArrays) -> Array:
    """The seconds from each speaker's first word to their last."""
    return np.asarray(np.maximum(arrays.runs.end[arrays.last_run] - arrays.runs.start[arrays.first_run], INSTANT))


def _partners(speaker: Array) -> Array:
    """How many voices each speaker is heard next to. The two ends of the broadcast count as one."""
    return _distinct(np.tile(speaker, 2), np.concatenate([shifted(speaker, 1, -1), shifted(speaker, -1, -1)]) + 1)


def _distinct(speaker: Array, values: Array) -> Array:
    """How many different values, none negative, each speaker's rows have."""
    size = values.max() + 1
    return np.bincount(np.unique(speaker * size + values) // size)
