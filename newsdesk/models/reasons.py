"""Why the models said what they did, in plain words.

A reason is a feature that moved this turn's answer the way it went, and whose value makes the words true of the turn.
"""

from collections.abc import Mapping, Sequence
from math import inf, log1p

import numpy as np

from newsdesk.core.broadcast import Kind
from newsdesk.core.suggestion import Reason
from newsdesk.models.booster import Booster
from newsdesk.models.experts import Expert
from newsdesk.models.lexicon import Bags
from newsdesk.models.pipeline import STEPS, Findings, Question
from newsdesk.models.reading import Array, Table

# The words, the range in which the first feature makes them true, and the features whose effects they stand for.
_Phrase = tuple[str, float, float, str]
_LENGTH = "length substantial length_rank words content anchor_at_length"
_FOR_SUMMARY: tuple[_Phrase, ...] = (
    ("leads its story", 0.5, inf, "leads_story anchor_leads_story into_story"),
    ("opens a story", 0.5, inf, "opens_story story_opens_near cut_before"),
    ("long enough to tell the news", log1p(14), inf, _LENGTH),
    ("the reporter's first account", 0.5, inf, "first_of_reporter"),
    ("the main turn of its story", 0.8, inf, "longest_of_story share_of_story"),
    ("part of a long story", log1p(150), inf, "story_length topic_length"),
    ("hands over to a reporter", 0.6, inf, "next_reporter"),
    ("worded like a summary turn", 0.2, inf, "lead_words"),
    ("brings in its story's key words", 0.3, inf, "key_terms_share key_terms_brought key_terms"),
    ("says something new", 0.6, inf, "new_to_story new_to_broadcast"),
    ("reports events and who said what", log1p(3), inf, "hard_news says_attribution says_event says_date"),
    ("dense with facts", 0.28, inf, "content_density word_length figures"),
    ("spoken higher than usual", 0.5, inf, "opening_pitch pitch"),
    ("spoken louder than usual", 0.7, inf, "opening_energy energy"),
    ("spoken with a lively pitch", 0.3, inf, "pitch_range"),
    ("spoken more slowly than usual", -inf, -0.2, "pace"),
    ("spoken faster than usual", 0.2, inf, "pace"),
    ("follows a sting", 0.6, inf, "after_sting"),
)
_AGAINST_SUMMARY: tuple[_Phrase, ...] = (
    ("too short to stand alone", -inf, log1p(12), _LENGTH),
    ("comes after its story's lead", log1p(20), inf, "into_story leads_story anchor_leads_story opens_story"),
    ("a small part of its story", -inf, 0.2, "share_of_story longest_of_story"),
    ("its story was told earlier", log1p(20), inf, "topic_told_before"),
    ("part of a brief item", -inf, log1p(30), "story_length topic_length"),
    ("sounds like a teaser or a link", 0.3, inf, "filler says_teaser says_greeting pause_after"),
    ("a soundbite, which needs its introduction", 0.6, inf, "is_soundbite"),
    ("adds few of its story's key words", -inf, 0.15, "key_terms_share key_terms_brought key_terms"),
    ("conversational", 0.18, inf, "says_hesitation says_self says_reply says_you"),
    ("asks a question", 0.1, inf, "says_question"),
    ("worded unlike summary turns", -inf, 0.05, "lead_words"),
)
_SPAN = "speaker_span_share speaker_span speaker_returns speaker_breaks speaker_standing"
_TALKS = "speaker_talk_share speaker_talks speaker_time_share speaker_seconds"
_FOR_ROLE: tuple[_Phrase, ...] = (
    ("heard throughout the broadcast", 0.7, inf, _SPAN),
    ("heard in only one part of the broadcast", -inf, 0.25, _SPAN),
    ("among those who speak most often", 0.75, inf, _TALKS),
    ("speaks only a few times", -inf, log1p(3), "speaker_talks speaker_talk_share"),
    ("says little in all", -inf, log1p(40), "speaker_seconds speaker_time_share speaker_longest"),
    ("talks with many others", 0.7, inf, "speaker_partner_share speaker_partners"),
    ("speaks at length", log1p(40), inf, "speaker_longest speaker_mean_length speaker_first_length"),
    ("opens the broadcast", 0.5, inf, "speaker_opens"),
    ("brings in other voices", 0.5, inf, "speaker_introduces speaker_encloses"),
    ("heard between two turns of one speaker", 0.6, inf, "speaker_enclosed enclosed"),
    ("narrates around other voices", 0.5, inf, "speaker_frames_clips speaker_run_visits speaker_closes_run"),
    ("heard inside another speaker's report", 0.6, inf, "speaker_inside_run speaker_run_share speaker_beside_host"),
    ("comes in after the anchor", 0.8, inf, "entry_speaker_partner_share entry_speaker_span_share entry_anchor"),
    ("comes in after a reporter", 0.5, inf, "entry_reporter among_reporter"),
    ("introduced or signs off as a journalist", 2, inf, "sounds_like_staff introduced_staff speaker_signs_off"),
    ("not introduced as a journalist", -inf, 0.5, "sounds_like_staff introduced_staff framing_soundbite"),
    ("welcomed or thanked as a guest", 0.5, inf, "speaker_hosted"),
    ("talks like an anchor", 0.45, inf, "speaker_words_anchor words_anchor"),
    ("talks like a reporter", 0.45, inf, "speaker_words_reporter words_reporter speaker_best_words_reporter"),
    ("talks like an interviewee", 0.45, inf, "speaker_words_soundbite words_soundbite speaker_says_self"),
)
_FOR_OPENING: tuple[_Phrase, ...] = (
    ("follows a break", 1.0, inf, "pause pause_before_talk since_break"),
    ("one anchor takes over from another", 0.5, inf, "anchor_after_anchor previous_anchor"),
    ("the anchor returns after a guest or reporter", 0.5, inf, "anchor_after_guest guest_left"),
    ("the anchor is speaking alone", 0.7, inf, "anchor_alone is_anchor inside_exchange"),
    ("the vocabulary changes", -inf, 0.2, "cohesion_20_20 cohesion_50_50 cohesion_8_8 cohesion_60_8 cohesion_8_60"),
    ("brings in words that the next sentences take up", 0.1, inf, "terms_taken_up new_terms"),
    ("worded like the start of a story", 0.15, inf, "opening_words says_shift"),
    ("follows a thank-you", 0.5, inf, "after_thanks"),
)
_LEAST_EFFECT = 0.03
_LIKELY_WORTH = -1.5

# A question that the pipeline asked, and the experts who answered it.
Consultation = tuple[Question, Sequence[Expert]]


def find_reasons(findings: Findings, consultations: Sequence[Consultation]) -> list[tuple[Reason, ...]]:
    """For each turn: up to three reasons for its rank, two for its role, and two for a story that starts there."""
    reading, stories = findings.reading, findings.stories
    every, opening = np.arange(len(reading.turns)), reading.opening_sentence
    starts = np.flatnonzero(np.diff(stories.stretch, prepend=0)[opening])
    none = np.zeros(len(every), int)

    rank = _effects(consultations, "rank", every, none)
    for_it, against = _strongest(_FOR_SUMMARY, *rank, 1, 3), _strongest(_AGAINST_SUMMARY, *rank, -1, 3)
    talk = reading.talk_of_turn
    role = _strongest(_FOR_ROLE, *_effects(consultations, "role", talk, findings.roles.argmax(1)[talk]), 1, 2)
    # Only the last view's rows are this reading's sentences.
    last = [each for each in consultations if each[0].reading is reading]
    story = _strongest(_FOR_OPENING, *_effects(last, "opening", opening[starts], none[starts]), 1, 2)
    opens = dict(zip(starts.tolist(), story, strict=True))
    likely = findings.worth >= min(_LIKELY_WORTH, np.quantile(findings.worth, 0.85))
    return [
        (
            *(Reason(Kind.SUMMARY, text) for text in (for_it if likely[turn] else against)[turn]),
            *(Reason(Kind.ROLE, text) for text in role[turn]),
            *(Reason(Kind.TOPIC, text) for text in opens.get(turn, ())),
        )
        for turn in range(len(every))
    ]


def _effects(consultations: Sequence[Consultation], task: str, rows: Array, columns: Array) -> tuple[Table, Table, int]:
    """The features' values at those rows, and what each adds to the final logit, through every view and expert."""
    values: Table = {}
    effects: Table = {}
    for question, experts in consultations:
        if STEPS[question.step] != task or isinstance(question.inputs, Bags):
            continue
        table = {name: column[rows] for name, column in question.inputs.items()}
        values |= table
        for expert in experts:
            assert isinstance(expert.predictor, Booster)
            effects = {name: expert.trust * effect for name, effect in effects.items()}
            for name, effect in expert.predictor.explain(table, columns).items():
                effects[name] = effects.get(name, 0) + expert.scale * effect
    return values, effects, len(rows)


def _strongest(
    phrases: Sequence[_Phrase], values: Mapping[str, Array], effects: Table, rows: int, sign: int, most: int
) -> list[list[str]]:
    strength = np.zeros((rows, len(phrases)))
    for column, (_, low, high, features) in enumerate(phrases):
        names = features.split()
        if names[0] in values:
            effect = sign * sum(effects.get(name, 0) for name in names)
            strength[:, column] = effect * ((low <= values[names[0]]) & (values[names[0]] <= high))
    best = np.argsort(-strength, kind="stable")[:, :most].tolist()
    return [
        [phrases[at][0] for at in order if row[at] > _LEAST_EFFECT]
        for order, row in zip(best, strength.tolist(), strict=True)
    ]
