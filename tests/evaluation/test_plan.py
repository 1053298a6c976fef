import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsdesk.core.errors import NewsdeskError, TooFewLabelsError
from newsdesk.evaluation.plan import Plan, Split
from tests.building import bulletin


def dated(*dates):
    return [bulletin(f"b{i}", labelled=True, date=date) for i, date in enumerate(dates)]


@given(
    st.lists(st.sampled_from([None, "mon", "tue", "wed"]), min_size=1, max_size=9), st.integers(2, 5), st.integers(0, 9)
)
def test_each_broadcast_is_tested_once_and_never_with_its_date_in_training(dates, folds, seed):
    broadcasts = [*dated(*dates), bulletin("unlabelled", date="mon")]
    plan = Plan.make(broadcasts, Split(folds, seed=seed), False, ())
    assert sorted(index for fold in plan.folds for index in fold) == list(range(len(dates)))
    assert len(plan.folds) <= folds
    for fold in plan.folds:
        tested = {broadcasts[index].date or broadcasts[index].id for index in fold}
        assert tested.isdisjoint(each.date or each.id for each in plan.training(fold))


def test_the_starter_models_are_left_out_where_they_have_seen_a_tested_broadcast():
    broadcasts = dated("mon", "tue")
    plan = Plan.make(broadcasts, Split(), False, {"b0"})
    assert plan.from_scratch
    assert "starter models have seen 1" in " ".join(plan.describe())
    assert not Plan.make(broadcasts, Split(test=("tue",)), False, {"b0"}).from_scratch


def test_one_date_can_test_only_the_starter_models_or_a_chosen_split():
    broadcasts = dated("mon", "mon")
    assert not Plan.make(broadcasts, Split(), False, ()).trains
    with pytest.raises(TooFewLabelsError, match="two dates"):
        Plan.make(broadcasts, Split(), True, ())
    assert "both sides" in " ".join(Plan.make(broadcasts, Split(test=("b1",)), True, ()).describe())


def test_refusals_name_their_cause():
    with pytest.raises(TooFewLabelsError, match="nothing to evaluate"):
        Plan.make([bulletin()], Split(), False, ())
    with pytest.raises(NewsdeskError, match="'sunday'"):
        Plan.make(dated("mon", "tue"), Split(test=("sunday",)), False, ())


def test_a_summary_is_as_large_as_the_finished_ones_that_people_marked():
    [whole] = dated("mon")
    begun = whole.with_turns(turn if turn.summary else turn.unlabelled() for turn in whole.turns)
    assert Plan.make([whole], Split(), False, ()).share.amount == 0.25
    assert Plan.make([begun], Split(), False, ()).share.amount == 0.1
    assert Plan.make([whole], Split(top=0.3), False, ()).share.amount == 0.3
