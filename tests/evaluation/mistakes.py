"""Predictions with known mistakes."""

from itertools import pairwise

from newsdesk.core.broadcast import Role
from newsdesk.core.suggestion import Suggestion
from newsdesk.evaluation.results import Evaluation
from newsdesk.evaluation.scoring.held_out import HeldOut, Opening
from newsdesk.evaluation.scoring.splits import Method, Splits
from newsdesk.models.paper.settings import PaperSettings


def unseen(_broadcast):
    return False


def guesses(broadcast, *, roles=None, top=(), openings=None):
    """Right about every role and story start, but for `roles` by row and `openings`. `top` leads the ranking."""
    turns = broadcast.turns
    order = tuple(dict.fromkeys([*top, *sorted(range(len(turns)), key=lambda row: not turns[row].summary)]))
    suggestions = tuple(
        Suggestion(score=0.6 - order.index(row) / 100, role=(roles or {}).get(row, turn.role), role_confidence=0.95)
        for row, turn in enumerate(turns)
    )
    true = [Opening(b.start, 0.9, b.topic) for a, b in pairwise(turns) if a.story != b.story]
    return HeldOut(suggestions, order, tuple(true if openings is None else openings))


def evaluation(broadcasts):
    """Each broadcast's first soundbite is taken for a reporter, and its second turn for the summary."""
    predictions = {each.id: guesses(each, roles={2: Role.REPORTER}, top=[1]) for each in broadcasts}
    splits = Splits.make(broadcasts, Method(), False, unseen)
    return Evaluation(splits, PaperSettings(), {"default": predictions, "paper": {}})
