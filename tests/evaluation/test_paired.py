import numpy as np
import pytest
from scipy.stats import permutation_test

from newsdesk.core.broadcast import Role
from newsdesk.core.estimates import Finding
from newsdesk.evaluation.scoring.paired import differences, paired_test
from newsdesk.evaluation.scoring.scores import Scorer
from tests.building import bulletin
from tests.evaluation.mistakes import guesses


def ratio(*fractions):
    return {f"b{number:02}": fraction for number, fraction in enumerate(fractions)}


@pytest.mark.parametrize(
    ("wins", "ties", "p_value", "words"),
    [
        (5, 0, 2 / 32, "too few broadcasts to tell"),
        (6, 0, 2 / 64, "beyond chance (p = 0.031)"),
        (3, 14, 2 / 8, "within chance (p = 0.250)"),
        (40, 0, 1 / 10_000, "beyond chance (p < 0.001)"),
        (0, 3, 1, "no change"),
    ],
)
def test_only_swapping_all_the_wins_or_none_parts_the_scores_as_far(wins, ties, p_value, words):
    before, after = ratio(*[(1, 4)] * (wins + ties)), ratio(*[(3, 4)] * wins, *[(1, 4)] * ties)
    for found in (paired_test(before, after), paired_test(after, before)):
        assert (found.p_value, str(found)) == (pytest.approx(p_value, abs=1e-4), words)


@pytest.mark.parametrize(("broadcasts", "tolerance"), [(7, 1e-4), (11, 1e-4), (15, 0.015)])
def test_agrees_with_scipys_exact_test_of_a_pooled_score(broadcasts, tolerance):
    random = np.random.default_rng(broadcasts)
    totals = random.integers(10, 60, 2 * broadcasts)
    hits = random.binomial(totals, np.repeat([0.6, 0.65], broadcasts))
    sides = np.arange(2 * broadcasts).reshape(2, -1)

    def gain(old, new, axis):
        return hits[new].sum(axis) / totals[new].sum(axis) - hits[old].sum(axis) / totals[old].sum(axis)

    expected = permutation_test(
        sides,
        lambda old, new, axis: gain(old.astype(int), new.astype(int), axis),
        permutation_type="samples",
        n_resamples=np.inf,
    )
    found = paired_test(*(ratio(*zip(hits[side], totals[side], strict=True)) for side in sides))
    assert found.change.value == pytest.approx(expected.statistic, abs=1e-4)
    assert found.p_value == pytest.approx(expected.pvalue, abs=tolerance)


def test_predictions_are_compared_on_the_broadcasts_that_both_cover():
    days = [bulletin(f"day{number}", labelled=True) for number in range(7)]
    right = {day.id: guesses(day) for day in days}
    wrong = {day.id: guesses(day, roles={2: Role.ANCHOR}) for day in days[:6]}
    found = differences(Scorer(days), wrong, right)
    roles = found["role_accuracy"]
    assert (roles.broadcasts, roles.after.value, roles.finding) == (6, 1, Finding.BEYOND_CHANCE)
    assert roles.change.value == pytest.approx(1 / len(days[0].turns), abs=1e-4)
    assert found["boundary_f1"].finding == Finding.NO_CHANGE
    assert differences(Scorer(days), wrong, {"day6": right["day6"]}) == {}
