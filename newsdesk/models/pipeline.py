"""The order in which the default models work on a broadcast: roles, then stories, then the ranking.

`examine` is a generator that asks one question at a time. A trained model answers each with a prediction. Training
answers with held-out predictions, so later steps learn from inputs as imperfect as those that they will meet.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from newsdesk.core.broadcast import Broadcast
from newsdesk.models import acoustics, rank_features, role_features, rule, story_features
from newsdesk.models.booster import chances
from newsdesk.models.cues import find_cues
from newsdesk.models.lexicon import Bags
from newsdesk.models.reading import Array, Reading, Table, has_words
from newsdesk.models.stories import Stories, find_stories
from newsdesk.models.terms import Terms

Task = Literal["role", "speaker_role", "opening", "filler", "rank"]
# Every step in the order asked, with what it predicts.
STEPS: dict[str, Task] = {
    "structure.role": "role",
    "structure.opening": "opening",
    "structure.filler": "filler",
    "structure.rank": "rank",
    "lexicon.role": "role",
    "lexicon.context": "role",
    "lexicon.framing": "speaker_role",
    "words.role": "role",
    "lexicon.opening": "opening",
    "lexicon.filler": "filler",
    "words.opening": "opening",
    "words.filler": "filler",
    "lexicon.rank": "rank",
    "words.rank": "rank",
    "sound.rank": "rank",
}
# What a cut in one speaker's talk adds to the logit of a new story. It would give training the answer.
_GIVEN_CUT = 3.0


@dataclass(frozen=True)
class Question:
    step: str
    reading: Reading
    inputs: Table | Bags
    # The answer if nobody knows better: the plain rule's, or an earlier view's.
    fallback: Array
    # The columns of `inputs` that come from the words, for co-training.
    lexical: tuple[str, ...] = ()


@dataclass(frozen=True)
class Findings:
    reading: Reading
    terms: Terms
    # The chance of each role, for each talk.
    roles: Array
    stories: Stories
    # The logit of each turn's place in the summary.
    worth: Array


Examination = Generator[Question, Array, Findings]


def examine(broadcast: Broadcast, read: bool, listen: bool) -> Examination:
    """Structure first; then the words, if `read` and there are any; then the sound, if `listen` and there is any."""
    plain = Reading(broadcast, worded=False)
    speakers = role_features.structure(plain) | role_features.company(plain)
    roles = yield Question("structure.role", plain, speakers, rule.roles(plain))
    surroundings = story_features.structure(plain, chances(roles))
    opening = yield Question("structure.opening", plain, surroundings, rule.openings(plain, chances(roles)))
    filler = yield Question("structure.filler", plain, surroundings, rule.filler(plain))
    opening = np.where(plain.continues[:, None], -4.0, opening)
    terms = Terms(plain)
    stories = _stories(plain, terms, opening, filler, 2 * _GIVEN_CUT)
    places = rank_features.structure(plain, chances(roles), stories)
    worth = yield Question("structure.rank", plain, places, rule.worth(places))
    findings = Findings(plain, terms, chances(roles), stories, worth[:, 0])
    if read and has_words(broadcast):
        findings = yield from _read(Reading(broadcast, worded=True), roles, opening, filler, worth)
    if listen and (sound := acoustics.features(findings.reading)):
        worth = yield Question("sound.rank", findings.reading, sound, findings.worth[:, None])
        findings = Findings(findings.reading, findings.terms, findings.roles, findings.stories, worth[:, 0])
    return findings


def _read(reading: Reading, roles: Array, opening: Array, filler: Array, worth: Array) -> Examination:
    """The steps that use words. The arguments are the structural view's answers."""

    def lexicon(step: str, bags: Bags, columns: int = 1) -> Question:
        return Question(step, reading, bags, np.zeros((bags.count, columns)))

    cues, terms = find_cues(reading), Terms(reading)
    own = yield lexicon("lexicon.role", role_features.own_words(reading), 3)
    around = yield lexicon("lexicon.context", role_features.words_around(reading), 3)
    framing = yield lexicon("lexicon.framing", role_features.speaker_words(reading), 3)
    # Structure enters only through its view's answer: given again feature by feature, it is overfitted.
    table = role_features.wording(reading, own, around, framing) | role_features.stock_phrases(reading, cues)
    roles = yield Question("words.role", reading, table | role_features.sequence(reading, chances(roles)), roles)
    role_chances = chances(roles)

    turn = reading.turn_of_sentence
    opens = yield lexicon("lexicon.opening", story_features.words_at_start(reading))
    fills = yield lexicon("lexicon.filler", story_features.words_of_sentence(reading))
    table = story_features.structure(reading, role_chances)
    table |= story_features.wording(reading, cues, terms, opens[:, 0], fills[:, 0])
    opening = yield Question("words.opening", reading, table, np.where(table["opens_talk"][:, None], opening[turn], -4))
    filler = yield Question("words.filler", reading, table, filler[turn])
    filler = filler + story_features.patter(reading, cues)[:, None]
    stories = _stories(reading, terms, opening, filler, _GIVEN_CUT)

    score = yield lexicon("lexicon.rank", rank_features.words_of_turn(reading))
    wording = rank_features.wording(reading, cues, terms, stories, score[:, 0])
    table = rank_features.structure(reading, role_chances, stories) | wording
    worth = yield Question("words.rank", reading, table, worth, tuple(wording))
    return Findings(reading, terms, role_chances, stories, worth[:, 0])


def _stories(reading: Reading, terms: Terms, opening: Array, filler: Array, given_cut: float) -> Stories:
    extra = acoustics.opening_evidence(reading)
    extra[reading.opening_sentence] += given_cut * reading.given_cuts
    opens = chances(opening + extra[:, None])[:, 0]
    opens[0] = 1
    return find_stories(reading, terms, opens, chances(filler)[:, 0])
