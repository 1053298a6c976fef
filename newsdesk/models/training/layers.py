"""Trains the starter's boosted trees: those that serve broadcasts without words, and the ranking of whole turns."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from random import Random

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn
from newsdesk.models.arrays import Array
from newsdesk.models.default.learners.layer import Layer
from newsdesk.models.default.model import DefaultModel
from newsdesk.models.default.pipeline import PIPELINE
from newsdesk.models.default.stage import FeatureStage, LinearStage, PipelineStage, RuleStage, TaggerStage
from newsdesk.models.default.state import Modality, PipelineState
from newsdesk.models.default.tasks import FILLER, OPENING, RANK, ROLE
from newsdesk.models.training import augmenting
from newsdesk.models.training.corpus import Programme, covered

# These tasks have examples enough for more trees than usual.
_TREES = {ROLE: 200, OPENING: 150, FILLER: 100, RANK: 150}
# How much a broadcast counts whose turns were marked as such, and one whose marks follow from its sentences' labels.
_MARKED, _DERIVED = 1.0, 0.15
# Derived marks must not outweigh the real ones, so only the first few of a source's programmes keep theirs.
_PROGRAMMES_PER_SOURCE, _MARKED_PER_SOURCE = 16, 3


def train_layers(
    programmes: Sequence[Programme], marked: Sequence[Broadcast], tag: Callable[[PipelineState], Array]
) -> dict[str, Layer]:
    """`tag` is a tagger that has not seen the broadcast, so that the ranking learns how far to trust it."""
    random, weighted = Random(0), []
    for broadcast in marked:
        wordless = [replace(turn, text="", topic=None, summary=None) for turn in broadcast.turns]
        weighted += [(broadcast, _MARKED), (broadcast.with_turns(wordless), _MARKED)]
    for _, group in groupby(sorted(programmes, key=lambda each: each.source), lambda each: each.source):
        members = list(group)
        for number, programme in enumerate(random.sample(members, min(len(members), _PROGRAMMES_PER_SOURCE))):
            for copy in (programme, augmenting.single_report(programme, random), augmenting.excerpt(programme, random)):
                broadcast = by_turn(copy)
                unmarked = broadcast.with_turns(replace(turn, summary=None) for turn in broadcast.turns)
                weighted.append((broadcast if number < _MARKED_PER_SOURCE else unmarked, _DERIVED))
    model = DefaultModel(from_scratch=True)
    model.stages = list(_stages(tag))
    broadcasts, weights = zip(*weighted, strict=True)
    return model.fit(broadcasts, weights=weights).own_layers


def by_turn(programme: Programme) -> Broadcast:
    """As a person would label it: cut at its stories, with the turn marked that first tells each one of weight."""
    story_of = {index: number for number, s in enumerate(programme.stories, 1) for index in covered(s.spans)}
    firsts = (min((a for a, _ in s.core if a in story_of), default=-1) for s in programme.stories if s.weight > 1)
    leads, turns = set(firsts), list[Turn]()
    sentences = programme.sentences
    for (speaker, story), group in groupby(range(len(sentences)), lambda at: (sentences[at][2], story_of.get(at, ""))):
        rows = list(group)
        for turn in replace(programme, sentences=[sentences[row] for row in rows]).broadcast().turns:
            leading = any(turn.start <= sentences[row][0] < turn.end for row in leads.intersection(rows))
            role = programme.speakers[speaker][1]
            turns.append(replace(turn, id=f"t{len(turns)}", role=role, topic=str(story), summary=leading))
    return Broadcast(programme.id, tuple(turns), programme.language, programme.date)


def _stages(tag: Callable[[PipelineState], Array]) -> Iterator[PipelineStage]:
    """The pipeline, less what would hold for some languages only, and what the tagger does better."""
    for stage in PIPELINE:
        if isinstance(stage, TaggerStage):
            yield dataclasses.replace(stage, tag=tag)
        elif isinstance(stage, LinearStage):
            yield RuleStage(stage.modality, stage.predict)
        elif not isinstance(stage, FeatureStage):
            yield stage
        elif stage.modality is Modality.STRUCTURE or stage.task is RANK:
            yield dataclasses.replace(stage, trees=_TREES[stage.task])
