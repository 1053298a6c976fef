"""The plain structural rule that stands in where nothing is trained. It answers in logits, as the models do."""

import numpy as np

from newsdesk.models.reading import Array, Reading, Table, group_maxima, shifted

_LEAD_SECONDS = 8.0


def roles(reading: Reading) -> Array:
    """The speaker heard across most of the broadcast is its anchor, and whoever follows at length is a reporter."""
    talks, speaker = reading.talks, reading.talk_speaker
    anchor = speaker == np.argmax(group_maxima(talks.end, speaker) + group_maxima(-talks.start, speaker))
    reporter = (np.bincount(speaker, shifted(anchor, 1) & (talks.seconds >= 20)) > 0)[speaker] & ~anchor
    return np.where(np.column_stack([anchor, reporter, ~(anchor | reporter)]), 1.5, 0.0)


def openings(reading: Reading, role_chances: Array) -> Array:
    """The anchor's longer turns open stories."""
    by_anchor = role_chances.argmax(1)[reading.talk_of_turn] == 0
    return np.where(by_anchor & (reading.turns.seconds >= _LEAD_SECONDS), 0.2, -3.0)[:, None]


def filler(reading: Reading) -> Array:
    return np.full((len(reading.turns), 1), -3.0)


def worth(places: Table) -> Array:
    """Long turns matter, and those with which the anchor leads a story matter most."""
    return np.asarray(2 * places["anchor_leads_story"] + 0.8 * places["length"] - 5.5)[:, None]
