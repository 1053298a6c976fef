"""What gives a speaker's role away. Every table here has one row per talk."""

from collections import Counter, defaultdict

import numpy as np

from newsdesk.models.english import COMMON_WORDS
from newsdesk.models.lexicon import Bags, bags_of
from newsdesk.models.reading import Array, Reading, Table, group_maxima, group_means, range_sums, shifted

ROLE_NAMES = ("anchor", "reporter", "soundbite")
# A speaker who has been silent this long comes back in another item.
_AWAY_SECONDS = 150
_BREAK_SECONDS = 30
_BRIEF_SECONDS = 2.5
# Signs of a journalist rather than a guest. Each is too rare to weigh from a few hours of labels, so they vote.
_STAFF_SIGNS = {
    "speaker_signs_off": 1.5,
    "speaker_hands_back": 1.5,
    "speaker_greets_host": 0.5,
    "speaker_names_network": 0.7,
    "titled_staff": 1.5,
    "titled_outsider": -0.7,
    "introduced_staff": 1.0,
    "introduced_network": 1.0,
    "introduced_handoff": 0.5,
    "introduced_earlier": 0.5,
    "dismissed_staff": 0.5,
    "dismissed_network": 0.5,
    "speaker_says_attribution": 8.0,
    "introduced_outsider": -0.7,
    "introduced_clip": -1.0,
    "dismissed_outsider": -0.7,
    "speaker_hosted": -1.5,
    "speaker_says_guest": -10.0,
    "speaker_says_self": -4.0,
}


def structure(reading: Reading) -> Table:
    """Lengths, places and neighbours, of this talk and of all its speaker's."""
    talks, speaker = reading.talks, reading.talk_speaker
    place = np.arange(len(talks))
    first, last = _ends(reading)
    before, after = shifted(speaker, 1, -1), shifted(speaker, -1, -1)
    count, total = np.bincount(speaker), np.bincount(speaker, talks.seconds)
    span = _spans(reading)
    order = np.argsort(speaker, kind="stable")
    away = np.zeros(len(talks))
    away[order[1:]] = (talks.start[order[1:]] - talks.end[order[:-1]]) * (np.diff(speaker[order]) == 0)
    partners = _partners(speaker)
    length = np.log1p(talks.seconds)
    enclosed = (before == after) & (before >= 0)
    encloses = shifted(enclosed, -1)
    newcomer = first[speaker] == place
    of_speaker = {
        "speaker_talks": np.log(count),
        "speaker_talk_share": np.sqrt(count / count.max()),
        "speaker_seconds": np.log1p(total),
        "speaker_time_share": np.sqrt(total / max(total.max(), 0.1)),
        "speaker_span": np.log1p(span),
        "speaker_span_share": span / reading.duration,
        "speaker_partners": np.log(partners),
        "speaker_partner_share": partners / partners.max(),
        "speaker_returns": np.log1p(np.bincount(speaker, away > _AWAY_SECONDS)),
        "speaker_mean_length": group_means(length, speaker),
        "speaker_longest": group_maxima(length, speaker),
        "speaker_first_length": length[first],
        "speaker_last_length": length[last],
        "speaker_density": np.minimum(total / span, 1),
        "speaker_enclosed": group_means(enclosed, speaker),
        "speaker_encloses": group_means(encloses, speaker),
        "speaker_introduces": np.log1p(np.bincount(speaker, shifted(newcomer, -1) & encloses)),
        "speaker_breaks": np.log1p(
            np.bincount(speaker, np.maximum(talks.gap_before, talks.gap_after) > _BREAK_SECONDS)
        ),
        "speaker_opens": first == 0,
        "speaker_closes": last == place[-1],
        "speaker_outtalks": group_means(length - (shifted(length, 1) + shifted(length, -1)) / 2, speaker),
        "speaker_interrupted": group_means(shifted(talks.seconds, -1, 9) < 1.5, speaker),
        "speaker_entry_length": shifted(length, 1)[first],
        "speaker_exit_length": shifted(length, -1)[last],
        "speaker_same_host": before[first] == after[last],
    }
    table = {name: values[speaker].astype(float) for name, values in of_speaker.items()}
    for name in ("speaker_span_share", "speaker_partner_share", "speaker_talks"):
        table[f"previous_{name}"], table[f"next_{name}"] = shifted(table[name], 1), shifted(table[name], -1)
        table[f"entry_{name}"] = table[f"previous_{name}"][first][speaker]
        table[f"exit_{name}"] = table[f"next_{name}"][last][speaker]
    return table | {
        "length": length,
        "previous_length": shifted(length, 1),
        "next_length": shifted(length, -1),
        "enclosed": enclosed,
        "encloses": encloses,
        "newcomer": newcomer,
        "leaves": last[speaker] == place,
        "after_break": talks.gap_before > _BREAK_SECONDS,
        "before_break": talks.gap_after > _BREAK_SECONDS,
        "broadcast_length": np.full(len(talks), np.log(np.clip(reading.duration, 180, 3600))),
        "broadcast_clips": np.full(len(talks), np.mean(total < 25) * min(1, len(count) / 8)),
        "broadcast_second_host": np.full(
            len(talks), np.sort([0, *partners])[-2] / partners.max() * min(1, len(count) / 8)
        ),
        "broadcast_crowding": np.full(len(talks), np.log(len(count) / len(talks))),
        "broadcast_speakers": np.full(len(talks), np.log(min(len(count), 25))),
    }


def company(reading: Reading) -> Table:
    """Whether the speaker talks with a host, voices a report around clips, or is such a clip."""
    talks, speaker = reading.talks, reading.talk_speaker
    first, _ = _ends(reading)
    span, partners, count = _spans(reading), _partners(speaker), np.bincount(speaker)
    standing = span / span.max() * np.sqrt(partners / partners.max())
    host = np.clip(3 * standing - 0.5, 0, 1)[speaker]
    host_before, host_after = shifted(host, 1, 1), shifted(host, -1, 1)
    # A run is what lies between two talks of a host, and a part is one speaker's share of a run.
    run = np.cumsum((host > 0.5) | (host_before > 0.5) | (talks.gap_before > _BREAK_SECONDS))
    _, part, visits = np.unique(run * len(count) + speaker, return_inverse=True, return_counts=True)
    size = np.bincount(run)[run]
    shared = size > 1
    share = np.bincount(part, talks.seconds)[part] / (np.bincount(run, talks.seconds)[run] + 0.1)
    opens = np.bincount(part, run != shifted(run, 1, -1))[part] * shared
    closes = np.bincount(part, run != shifted(run, -1, -1))[part] * shared
    brief, previous_seconds = talks.seconds < _BRIEF_SECONDS, shifted(talks.seconds, 1)
    asked = host_before * (shifted(speaker, 2, -1) == speaker)
    around_rarer = (shifted(speaker, -2, -1) == speaker) & (count[shifted(speaker, -1)] < count[speaker])
    of_speaker = {
        "speaker_standing": standing,
        "speaker_beside_host": group_means(host_before + host_after, speaker) / 2,
        "speaker_run_size": group_maxima(np.log(size), speaker),
        "speaker_run_visits": group_maxima(np.log(visits[part]), speaker),
        "speaker_run_share": group_maxima(shared * share, speaker),
        "speaker_opens_run": group_maxima(opens, speaker),
        "speaker_closes_run": group_maxima(closes, speaker),
        "speaker_inside_run": group_means(shared * (1 - opens) * (1 - closes), speaker),
        "speaker_answers": np.log1p(np.bincount(speaker, asked * ~brief)),
        "speaker_question_length": group_means(np.log1p(previous_seconds), speaker, asked + 1e-3),
        "speaker_brief": group_means(brief, speaker),
        "speaker_banter": group_means(shifted(brief, 1) * host_before + shifted(brief, -1) * host_after, speaker),
        "speaker_hosts_met": _distinct(speaker, (shifted(speaker, 1) + 1) * (host_before > 0.5))
        - group_maxima(host_before <= 0.5, speaker),
        "speaker_frames_clips": np.log1p(np.bincount(speaker, (1 - host) * (1 - host_after) * around_rarer)),
        "speaker_handed_on": (host_before * shifted(host, 2) * (previous_seconds < 30))[first],
    }
    return {name: values[speaker].astype(float) for name, values in of_speaker.items()}


def sequence(reading: Reading, chances: Array) -> Table:
    """A first guess at the roles, as seen around this talk and around all its speaker's."""
    speaker = reading.talk_speaker
    first, last = _ends(reading)
    table: Table = {}
    for role, chance in zip(ROLE_NAMES, chances.T, strict=True):
        before, after = shifted(chance, 1), shifted(chance, -1)
        table |= {
            f"speaker_seems_{role}": group_means(chance, speaker)[speaker],
            f"previous_{role}": before,
            f"next_{role}": after,
            f"entry_{role}": before[first][speaker],
            f"exit_{role}": after[last][speaker],
            f"among_{role}": group_means(before + after, speaker)[speaker] / 2,
        }
    return table


def own_words(reading: Reading) -> Bags:
    first, last = reading.talks.first, reading.talks.last
    return bags_of(reading, (first, last), (first, np.minimum(first + 6, last)), (np.maximum(last - 8, first), last))


def words_around(reading: Reading) -> Bags:
    talks = reading.talks
    return bags_of(
        reading,
        (np.maximum(talks.first - 25, shifted(talks.first, 1)), talks.first),
        (talks.last, np.minimum(talks.last + 15, shifted(talks.last, -1))),
    )


def speaker_words(reading: Reading) -> Bags:
    """One row per speaker: how they are brought in, how they begin and end, and how they are seen off."""
    talks = reading.talks
    first, last = _ends(reading)
    entry, leaving = talks.first[first], talks.last[last]
    return bags_of(
        reading,
        (np.maximum(entry - 45, shifted(talks.first, 1)[first]), entry),
        (entry, np.minimum(entry + 10, talks.last[first])),
        (np.maximum(leaving - 8, talks.first[last]), leaving),
        (leaving, np.minimum(leaving + 25, shifted(talks.last, -1)[last])),
    )


def wording(reading: Reading, own: Array, around: Array, framing: Array) -> Table:
    """What the lexicons make of `own_words`, `words_around` and `speaker_words`."""
    talks, speaker = reading.talks, reading.talk_speaker
    table: Table = {}
    for column, role in enumerate(ROLE_NAMES):
        pooled = group_means(own[:, column], speaker, np.sqrt(talks.words + 1))[speaker]
        table |= {
            f"words_{role}": own[:, column],
            f"speaker_words_{role}": pooled,
            f"speaker_best_words_{role}": group_maxima(own[:, column], speaker)[speaker],
            f"context_{role}": around[:, column],
            f"speaker_context_{role}": group_means(around[:, column], speaker)[speaker],
            f"framing_{role}": framing[speaker, column],
            f"partner_words_{role}": group_means(shifted(pooled, 1) + shifted(pooled, -1), speaker)[speaker] / 2,
        }
    return table


def stock_phrases(reading: Reading, cues: Table) -> Table:
    """How the speaker talks, is introduced and is thanked."""
    talks, speaker = reading.talks, reading.talk_speaker
    first, last = _ends(reading)
    table: Table = {}
    spoken = np.bincount(speaker, talks.words) + 20
    for cue in ("self", "we", "you", "hesitation", "attribution", "question", "date", "guest", "handoff", "teaser"):
        said = np.bincount(speaker, range_sums(cues[cue], talks.first, talks.last))
        table[f"speaker_says_{cue}"] = np.sqrt(said / spoken)[speaker]
    # Only the neighbouring talks introduce and thank a speaker, not whatever came before or after those.
    lead_in = np.maximum(talks.first - 45, shifted(talks.first, 1))
    lead_out = np.minimum(talks.last + 25, shifted(talks.last, -1))
    for cue in ("handoff", "clip", "hosting", "staff", "outsider", "network"):
        table[f"introduced_{cue}"] = np.sqrt(range_sums(cues[cue], lead_in, talks.first))[first][speaker]
    for cue in ("thanks", "hosting", "staff", "outsider", "network"):
        table[f"dismissed_{cue}"] = np.sqrt(range_sums(cues[cue], talks.last, lead_out))[last][speaker]
    close = np.maximum(talks.last - 7, talks.first)
    hosts = reading.host_names
    for name, said in {
        "signs_off": range_sums(cues["signoff"] | cues["network"], close, talks.last),
        "hands_back": range_sums(hosts, np.maximum(talks.last - 1, talks.first), talks.last),
        "greets_host": range_sums(hosts, talks.first, np.minimum(talks.first + 6, talks.last)),
        "names_network": range_sums(cues["network"], talks.first, talks.last),
    }.items():
        table[f"speaker_{name}"] = np.sqrt(np.minimum(np.bincount(speaker, said > 0), 3))[speaker]
    hosted = range_sums(cues["hosting"], lead_in, talks.first) + range_sums(cues["hosting"], talks.last, lead_out)
    table["speaker_hosted"] = np.sqrt(np.minimum(np.bincount(speaker, hosted), 3))[speaker]
    # A report often opens on somebody else's voice, so its introduction may lie a talk further back.
    earlier = shifted(range_sums(cues["handoff"] | cues["network"], lead_in, talks.first) * (talks.seconds < 15), 1)
    table["introduced_earlier"] = (earlier[first] > 0)[speaker]
    table |= _titles_given(reading, cues)
    table["sounds_like_staff"] = np.sum([weight * table[name] for name, weight in _STAFF_SIGNS.items()], axis=0)
    letters = range_sums(np.fromiter(map(len, reading.words), int), talks.first, talks.last)
    table["speaker_word_length"] = ((np.bincount(speaker, letters) + 20 * 4.4) / spoken)[speaker]
    return table


def _titles_given(reading: Reading, cues: Table) -> Table:
    """Whether the name that others call the speaker by stands beside a journalist's title, or an outsider's."""
    words, talks, speaker = reading.words, reading.talks, reading.talk_speaker.tolist()
    places: defaultdict[str, list[int]] = defaultdict(list)
    for place, word in enumerate(words):
        places[word].append(place)
    first, last = _ends(reading)
    every = np.arange(len(words))
    staff = cues["network"] | cues["staff_title"]
    beside = {
        "titled_staff": (range_sums(staff, every - 3, every) + range_sums(cues["network"], every + 1, every + 4)) > 0,
        "titled_outsider": range_sums(cues["outsider"], every - 3, every + 7) > 0,
    }
    table = {name: np.zeros(len(first)) for name in (*beside, "called_by_name")}
    for number, (entry, leaving) in enumerate(zip(first.tolist(), last.tolist(), strict=True)):
        lead_in = words[max(talks.first[entry] - 80, talks.first[max(entry - 1, 0)]) : talks.first[entry]]
        lead_out = words[talks.last[leaving] : talks.last[min(leaving + 1, len(speaker) - 1)]][:25]
        # A name is said in the introduction, and again just before the speaker starts or just after they finish.
        said = Counter(lead_in)
        names = {word for word in lead_in[-22:] if said[word] > 1} | set(lead_out).intersection(said)
        names |= {word for word in lead_in[-3:] if places[word][0] < talks.first[entry] - 3}
        own = set(words[talks.first[entry] : talks.last[entry]][:-8])
        names = {name for name in names - COMMON_WORDS - own if not staff[places[name][0]]}
        mentions = [place for name in names for place in places[name] if place < talks.last[leaving] + 25]
        table["called_by_name"][number] = bool(names)
        for name, found in beside.items():
            table[name][number] = found[mentions].any()
    return {name: values[speaker] for name, values in table.items()}


def _spans(reading: Reading) -> Array:
    """The seconds from each speaker's first word to their last."""
    first, last = _ends(reading)
    return np.asarray(np.maximum(reading.talks.end[last] - reading.talks.start[first], 0.1))


def _partners(speaker: Array) -> Array:
    """How many voices each speaker is heard next to. The two ends of the broadcast count as one."""
    return _distinct(np.tile(speaker, 2), np.concatenate([shifted(speaker, 1, -1), shifted(speaker, -1, -1)]) + 1)


def _distinct(speaker: Array, values: Array) -> Array:
    """How many different values, none negative, each speaker's rows have."""
    size = values.max() + 1
    return np.bincount(np.unique(speaker * size + values) // size)


def _ends(reading: Reading) -> tuple[Array, Array]:
    """Each speaker's first talk and last."""
    place, speaker = np.arange(len(reading.talks)), reading.talk_speaker
    return -group_maxima(-place, speaker).astype(int), group_maxima(place, speaker).astype(int)
