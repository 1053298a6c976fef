"""Why the models said what they did, in plain words.

A reason is a feature that moved this turn's answer the way it went, and whose value makes the words true of the turn.
Its weight is what those features add to the logit, traced through each layer. The tagger cannot be traced, so the
reasons for its roles and stories have no weight until `weighed_reasons` measures one.
"""

from collections.abc import Callable, Sequence
from math import inf, log1p

import numpy as np

from newsdesk.core.broadcast import Kind
from newsdesk.core.suggestion import Reason
from newsdesk.models.arrays import Array
from newsdesk.models.default.features.columns import FeatureTable
from newsdesk.models.default.learners.layer import FeatureLearner
from newsdesk.models.default.state import PipelineState
from newsdesk.models.default.tasks import OPENING, RANK, ROLE, Task

# The words, the range in which the first feature makes them true, and the features whose effects they stand for.
_Wording = tuple[str, float, float, str]
_LENGTH = "length substantial length_rank words content anchor_at_length"
_TELLS = "tells tells_at_once tells_best tells_at_length tells_what_matters news"
_FOR_SUMMARY: tuple[_Wording, ...] = (
    ("tells its story's news on its own", 0.6, inf, _TELLS),
    ("adds facts to its story", log1p(1), inf, "adds adds_share adds_what_matters"),
    ("part of a leading story", 2.5, inf, "story_weight"),
    ("leads its story", 0.5, inf, "leads_story anchor_leads_story into_story"),
    ("opens a story", 0.5, inf, "opens_story story_opens_near cut_before"),
    ("long enough to tell the news", log1p(14), inf, _LENGTH),
    ("the reporter's first account", 0.5, inf, "first_of_reporter"),
    ("the main turn of its story", 0.8, inf, "longest_of_story share_of_story"),
    ("part of a long story", log1p(150), inf, "story_length topic_length"),
    ("hands over to a reporter", 0.6, inf, "next_reporter"),
    ("worded like a summary turn", 0.2, inf, "lead_words lead_meaning"),
    ("brings in its story's key words", 0.3, inf, "key_terms_share key_terms_brought key_terms"),
    ("says something new", 0.6, inf, "new_to_story new_to_broadcast"),
    ("spoken higher than usual", 0.5, inf, "opening_pitch pitch"),
    ("spoken louder than usual", 0.7, inf, "opening_energy energy"),
    ("spoken with a lively pitch", 0.3, inf, "pitch_range"),
    ("spoken more slowly than usual", -inf, -0.2, "pace"),
    ("spoken faster than usual", 0.2, inf, "pace"),
    ("follows a sting", 0.6, inf, "after_sting"),
)
_AGAINST_SUMMARY: tuple[_Wording, ...] = (
    ("too short to stand alone", -inf, log1p(12), _LENGTH),
    ("comes after its story's lead", log1p(20), inf, "into_story leads_story anchor_leads_story opens_story"),
    ("a small part of its story", -inf, 0.2, "share_of_story longest_of_story"),
    ("its story was told earlier", log1p(20), inf, "topic_told_before"),
    ("part of a brief item", -inf, log1p(30), "story_length topic_length"),
    ("sounds like a teaser or a link", 0.5, inf, "filler pause_after"),
    ("a soundbite, which needs its introduction", 0.6, inf, "is_soundbite"),
    ("adds few of its story's key words", -inf, 0.15, "key_terms_share key_terms_brought key_terms"),
    ("does not tell the news on its own", -inf, 0.2, _TELLS),
    ("mostly greetings, links or teasers", 0.7, inf, "patter"),
    ("sounds like an advert", 0.7, inf, "advert"),
)
_SPAN = "speaker_span_share speaker_span speaker_returns speaker_breaks speaker_standing"
_RUNS = "speaker_run_share speaker_runs speaker_time_share speaker_seconds"
_FOR_ROLE: tuple[_Wording, ...] = (
    ("heard throughout the broadcast", 0.7, inf, _SPAN),
    ("heard in only one part of the broadcast", -inf, 0.25, _SPAN),
    ("among those who speak most often", 0.75, inf, _RUNS),
    ("speaks only a few times", -inf, log1p(3), "speaker_runs speaker_run_share"),
    ("says little in all", -inf, log1p(40), "speaker_seconds speaker_time_share speaker_longest"),
    ("talks with many others", 0.7, inf, "speaker_partner_share speaker_partners"),
    ("speaks at length", log1p(40), inf, "speaker_longest speaker_mean_length speaker_first_length"),
    ("opens the broadcast", 0.5, inf, "speaker_opens"),
    ("brings in other voices", 0.5, inf, "speaker_introduces speaker_encloses"),
    ("heard between two turns of one speaker", 0.6, inf, "speaker_enclosed enclosed"),
    ("narrates around other voices", 0.5, inf, "speaker_frames_clips speaker_package_visits speaker_closes_package"),
    (
        "heard inside another speaker's report",
        0.6,
        inf,
        "speaker_inside_package speaker_package_share speaker_beside_host",
    ),
    ("comes in after the anchor", 0.8, inf, "entry_speaker_partner_share entry_speaker_span_share entry_anchor"),
    ("comes in after a reporter", 0.5, inf, "entry_reporter among_reporter"),
    ("talks like an anchor", 0.45, inf, "speaker_words_anchor words_anchor"),
    ("talks like a reporter", 0.45, inf, "speaker_words_reporter words_reporter speaker_best_words_reporter"),
    ("talks like an interviewee", 0.45, inf, "speaker_words_soundbite words_soundbite"),
)
_FOR_OPENING: tuple[_Wording, ...] = (
    ("follows a break", 1.0, inf, "pause pause_before_run since_break"),
    ("one anchor takes over from another", 0.5, inf, "anchor_after_anchor previous_anchor"),
    ("the anchor returns after a guest or reporter", 0.5, inf, "anchor_after_guest guest_left"),
    ("the anchor is speaking alone", 0.7, inf, "anchor_alone is_anchor inside_exchange"),
    ("the subject changes", -inf, 0.3, "like_across_2 like_across_4 like_behind_2 like_behind_4 like_1_back"),
    ("follows a longer pause than usual", 0.7, inf, "unusual_pause"),
    ("the vocabulary changes", -inf, 0.2, "cohesion_20_20 cohesion_50_50 cohesion_8_8 cohesion_60_8 cohesion_8_60"),
    ("brings in words that the next sentences take up", 0.1, inf, "terms_taken_up new_terms"),
    ("worded like the start of a story", 0.15, inf, "opening_words"),
)
_TAGGED = {Kind.ROLE: (ROLE, _FOR_ROLE), Kind.TOPIC: (OPENING, _FOR_OPENING)}
_LEAST_EFFECT = 0.03
_MOST_FOR_SUMMARY, _MOST_FOR_OTHERS = 3, 2
# A turn gets reasons for its place in the summary, not against, above this logit or this quantile of the broadcast's.
_LIKELY_LOGIT, _LIKELY_QUANTILE = -1.5, 0.85


def find_reasons(state: PipelineState) -> list[tuple[Reason, ...]]:
    """For each turn, the reasons for its rank, for its role, and for a story that starts there."""
    turns, run, opening = np.arange(len(state.arrays.turns)), state.arrays.run_of_turn, state.arrays.opening_sentence
    starts = np.flatnonzero(state.stories.changes[opening])
    rank = _Effects(state, Kind.SUMMARY, RANK, turns)
    for_it = rank.strongest(_FOR_SUMMARY, _MOST_FOR_SUMMARY)
    against = rank.strongest(_AGAINST_SUMMARY, _MOST_FOR_SUMMARY, sign=-1)
    role = _Effects(state, Kind.ROLE, ROLE, run).strongest(_FOR_ROLE, _MOST_FOR_OTHERS)
    # The tagger does not say what swayed it, so any of these signs that holds will do.
    untraced = 2 * _LEAST_EFFECT * bool(state.tags)
    story = _Effects(state, Kind.TOPIC, OPENING, opening[starts]).strongest(
        _FOR_OPENING, _MOST_FOR_OTHERS, bonus=untraced
    )
    opens, logits = dict(zip(starts.tolist(), story, strict=True)), state.logits[RANK][:, 0]
    likely = logits >= min(_LIKELY_LOGIT, np.quantile(logits, _LIKELY_QUANTILE))
    return [(*(for_it if likely[at] else against)[at], *role[at], *opens.get(at, ())) for at in turns.tolist()]


def weighed_reasons(
    state: PipelineState, kind: Kind, row: int, through_tagger: Callable[[Sequence[str]], float]
) -> tuple[Reason, ...]:
    """For and against a run's role, or a story's start at a sentence. `through_tagger` weighs its inputs."""
    task, wordings = _TAGGED[kind]
    traced = _Effects(state, kind, task, np.array([row]), after_tagger=True)
    found = []
    for text, low, high, features in wordings:
        names = features.split()
        if names[0] in traced.values and low <= traced.values[names[0]][0] <= high:
            weight = sum(float(traced.effects[name][0]) for name in names if name in traced.effects)
            weight += through_tagger(names) if state.tags else 0
            found += [(-abs(weight), Reason(kind, text, round(weight, 2)))] * (abs(weight) > _LEAST_EFFECT)
    return tuple(reason for _, reason in sorted(found, key=lambda pair: pair[0])[:_MOST_FOR_SUMMARY])


class _Effects:
    """The features' values at some rows, and what each adds to the winning logit, through every stage and layer."""

    def __init__(self, state: PipelineState, kind: Kind, task: Task, rows: Array, after_tagger: bool = False) -> None:
        self.count, self._kind, self._is_traced = len(rows), kind, task is RANK or not state.tags
        self.values: FeatureTable = {}
        self.effects: FeatureTable = {}
        for whole, layers in state.evidence[task]:
            if after_tagger and state.tags:
                # Its answer took the place of those before.
                self.effects = {}
            table = {name: column[rows] for name, column in whole.items()}
            self.values |= table
            for layer in layers:
                assert isinstance(layer.learner, FeatureLearner)
                self.effects = {name: layer.prior_weight * effect for name, effect in self.effects.items()}
                for name, effect in layer.learner.explain(table, state.logits[task][rows].argmax(1)).items():
                    self.effects[name] = self.effects.get(name, 0) + layer.own_weight * effect

    def strongest(self, wordings: Sequence[_Wording], most: int, sign: int = 1, bonus: float = 0) -> list[list[Reason]]:
        strength = np.zeros((self.count, len(wordings)))
        for column, (_, low, high, features) in enumerate(wordings):
            names = features.split()
            if (value := self.values.get(names[0])) is not None:
                effect = bonus + sign * sum(self.effects.get(name, 0) for name in names)
                strength[:, column] = effect * ((low <= value) & (value <= high))
        best = np.argsort(-strength, kind="stable")[:, :most].tolist()
        return [
            [
                Reason(self._kind, wordings[at][0], round(sign * row[at], 2) if self._is_traced else None)
                for at in order
                if row[at] > _LEAST_EFFECT
            ]
            for order, row in zip(best, strength.tolist(), strict=True)
        ]
