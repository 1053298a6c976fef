"""What the words say of a speaker's role. Every table here has one row per speaker run."""

from collections import Counter, defaultdict

import numpy as np

from newsdesk.models.arrays import Array
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from newsdesk.models.default.features.columns import (
    FeatureTable,
    Ranges,
    group_maxima,
    group_means,
    shifted,
    spread_over,
)
from newsdesk.models.default.features.ngrams import NgramRows, ngram_rows
from newsdesk.models.default.state import PipelineState
from newsdesk.models.default.tasks import ROLES
from newsdesk.text.english import COMMON_WORDS

# In words: how a run begins and ends, what lies on either side of it, and how a speaker comes and goes.
_GREETING, _OPENING, _SIGN_OFF, _CLOSING = 6, 10, 7, 8
_BEFORE, _AFTER = 25, 15
_INTRODUCTION, _DISMISSAL = 45, 25
# In words: where an introduction may first say a name, where it says it again, and where it calls on the speaker.
_NAMED, _NAMED_AGAIN, _CALLED = 80, 22, 3
# In words: how far from a name a title may stand, and how far after it a description.
_TITLE_REACH, _DESCRIPTION_REACH = 3, 7
# Every speaker is taken to have said so many more ordinary words, of so many letters, so that rates start out low.
_PADDING_WORDS, _ORDINARY_LETTERS = 20, 4.4
_MOST_COUNTED = 3
_OPENING_CLIP_SECONDS = 15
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


def own_words(arrays: BroadcastArrays) -> NgramRows:
    return ngram_rows(arrays.hashes, arrays.runs.whole, arrays.runs.head(_GREETING), arrays.runs.tail(_CLOSING))


def words_around(arrays: BroadcastArrays) -> NgramRows:
    return ngram_rows(arrays.hashes, arrays.runs.lead_in(_BEFORE), arrays.runs.lead_out(_AFTER))


def framing_words(arrays: BroadcastArrays) -> NgramRows:
    """One row per speaker: how they are brought in, how they begin and end, and how they are seen off."""
    coming = (
        ranges.take(arrays.first_run) for ranges in (arrays.runs.lead_in(_INTRODUCTION), arrays.runs.head(_OPENING))
    )
    going = (ranges.take(arrays.last_run) for ranges in (arrays.runs.tail(_CLOSING), arrays.runs.lead_out(_DISMISSAL)))
    return ngram_rows(arrays.hashes, *coming, *going)


def ngram_scores(state: PipelineState) -> FeatureTable:
    """What the n-gram stages made of `own_words`, `words_around` and `framing_words`."""
    speaker = state.arrays.speaker_of_run
    scores = (state.scores[stage].T for stage in ("own_words", "words_around", "framing_words"))
    table: FeatureTable = {}
    for role, own, around, framing in zip(ROLES, *scores, strict=True):
        pooled = group_means(own, speaker, np.sqrt(state.arrays.runs.words + 1))[speaker]
        table |= {
            f"words_{role}": own,
            f"speaker_words_{role}": pooled,
            f"speaker_best_words_{role}": group_maxima(own, speaker)[speaker],
            f"context_{role}": around,
            f"speaker_context_{role}": group_means(around, speaker)[speaker],
            f"framing_{role}": framing[speaker],
            f"partner_words_{role}": group_means(shifted(pooled, 1) + shifted(pooled, -1), speaker)[speaker] / 2,
        }
    return table


def stock_phrases(state: PipelineState) -> FeatureTable:
    """How the speaker talks, is introduced and is thanked."""
    arrays = state.arrays
    runs, speaker, cues = arrays.runs, arrays.speaker_of_run, arrays.cues
    lead_in, lead_out = runs.lead_in(_INTRODUCTION), runs.lead_out(_DISMISSAL)
    spoken = np.bincount(speaker, runs.words) + _PADDING_WORDS
    table: FeatureTable = {}
    for cue in ("self", "we", "you", "hesitation", "attribution", "question", "date", "guest", "handoff", "teaser"):
        table[f"speaker_says_{cue}"] = np.sqrt(np.bincount(speaker, runs.whole.sum(cues[cue])) / spoken)
    for cue in ("handoff", "clip", "hosting", "staff", "outsider", "network"):
        table[f"introduced_{cue}"] = np.sqrt(lead_in.sum(cues[cue]))[arrays.first_run]
    for cue in ("thanks", "hosting", "staff", "outsider", "network"):
        table[f"dismissed_{cue}"] = np.sqrt(lead_out.sum(cues[cue]))[arrays.last_run]
    for name, times in {
        "signs_off": runs.tail(_SIGN_OFF).any(cues["signoff"] | cues["network"]),
        "hands_back": runs.tail(1).any(arrays.host_names),
        "greets_host": runs.head(_GREETING).any(arrays.host_names),
        "names_network": runs.whole.any(cues["network"]),
        "hosted": lead_in.sum(cues["hosting"]) + lead_out.sum(cues["hosting"]),
    }.items():
        table[f"speaker_{name}"] = np.sqrt(np.minimum(np.bincount(speaker, times), _MOST_COUNTED))
    # A report often opens on somebody else's voice, so its introduction may lie a run further back.
    clip_introduced = lead_in.any(cues["handoff"] | cues["network"]) & (runs.seconds < _OPENING_CLIP_SECONDS)
    table["introduced_earlier"] = shifted(clip_introduced, 1)[arrays.first_run]
    table |= _titles_given(arrays)
    table["sounds_like_staff"] = np.sum([weight * table[name] for name, weight in _STAFF_SIGNS.items()], axis=0)
    letters = np.bincount(speaker, arrays.letters(runs.whole)) + _PADDING_WORDS * _ORDINARY_LETTERS
    return spread_over(table | {"speaker_word_length": letters / spoken}, speaker)


def _titles_given(arrays: BroadcastArrays) -> FeatureTable:
    """For each speaker, whether the name that others call them by stands beside a journalist's title or another's."""
    cues, at = arrays.cues, np.arange(len(arrays.words))
    staff = cues["network"] | cues["staff_title"]
    before, after = Ranges(at - _TITLE_REACH, at), Ranges(at + 1, at + 1 + _TITLE_REACH)
    titled_staff = before.any(staff) | after.any(cues["network"])
    titled_outsider = Ranges(at - _TITLE_REACH, at + _DESCRIPTION_REACH).any(cues["outsider"])
    mentions = _name_mentions(arrays, staff)
    return {
        "titled_staff": np.array([titled_staff[places].any() for places in mentions]),
        "titled_outsider": np.array([titled_outsider[places].any() for places in mentions]),
        "called_by_name": np.array([bool(places) for places in mentions]),
    }


def _name_mentions(arrays: BroadcastArrays, is_title: Array) -> list[list[int]]:
    """For each speaker, the places of the words that seem to be their name, until they have been seen off."""
    words, runs = arrays.words, arrays.runs
    places: defaultdict[str, list[int]] = defaultdict(list)
    for place, word in enumerate(words):
        places[word].append(place)
    (introduced, entered), (left, dismissed) = runs.lead_in(_NAMED), runs.lead_out(_DISMISSAL)
    mentions = []
    for first, last in zip(arrays.first_run, arrays.last_run, strict=True):
        lead_in, lead_out = words[introduced[first] : entered[first]], words[left[last] : dismissed[last]]
        # A name is said in the introduction, and again just before the speaker starts or just after they finish.
        said = Counter(lead_in)
        names = {word for word in lead_in[-_NAMED_AGAIN:] if said[word] > 1} | set(lead_out).intersection(said)
        names |= {word for word in lead_in[-_CALLED:] if places[word][0] < entered[first] - _CALLED}
        own = set(words[entered[first] : runs.last[first]][:-_CLOSING])
        names = {name for name in names - COMMON_WORDS - own if not is_title[places[name][0]]}
        mentions.append([place for name in names for place in places[name] if place < left[last] + _DISMISSAL])
    return mentions
