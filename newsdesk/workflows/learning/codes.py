"""Train and test the coder, which suggests the values of a study's own variables beside whichever model is in use."""

from collections.abc import Sequence

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.progress import Progress, portion, silent
from newsdesk.core.suggestion import Suggestion
from newsdesk.core.variables import Unit, Variable
from newsdesk.evaluation.scoring.held_out import HeldOut, Predictions
from newsdesk.evaluation.scoring.splits import Splits
from newsdesk.models.codes.coder import Coder
from newsdesk.models.codes.units import coded_units, is_coded
from newsdesk.models.registry import ModelSettings


def fitted_coder(variables: Sequence[Variable], broadcasts: Sequence[Broadcast], progress: Progress = silent) -> Coder:
    return Coder(variables).fit(_with_roles(variables, broadcasts), progress)


def cross_validate_codes(splits: Splits, progress: Progress = silent) -> Predictions:
    """Each coded unit is suggested as a whole, by a coder that has seen no label of its date."""
    broadcasts, predictions = _with_roles(splits.variables, splits.broadcasts), {}
    for number, fold in enumerate(tests := splits.tests):
        if not (tested := [each for each in broadcasts if each.id in {other.id for other in fold}]):
            continue
        step = portion(progress, number / len(tests), (number + 1) / len(tests))
        coder = Coder(splits.variables).fit(splits.training(fold, broadcasts), step)
        for each in tested:
            units = [[unit.rows for unit in coded_units(each.turns, variable)] for variable in splits.variables]
            predictions[each.id] = HeldOut(tuple(Suggestion(codes=codes) for codes in coder.codes(each, units)))
    return predictions


def _with_roles(variables: Sequence[Variable], broadcasts: Sequence[Broadcast]) -> list[Broadcast]:
    """The coded ones. The coder goes by a speaker's role too, and in use is given a suggested one if need be."""
    by_speaker = [variable for variable in variables if variable.unit in (Unit.TURN, Unit.SPEAKER)]

    def completed(broadcast: Broadcast) -> Broadcast:
        if not is_coded(broadcast, by_speaker) or all(turn.role for turn in broadcast.turns):
            return broadcast
        pairs = zip(broadcast.turns, ModelSettings().build().suggest(broadcast.unlabelled()), strict=True)
        return broadcast.with_turns(
            turn if turn.role else turn.with_labels({Kind.ROLE: guess.role}, predicted=True) for turn, guess in pairs
        )

    return [completed(each) for each in broadcasts if is_coded(each, variables)]
