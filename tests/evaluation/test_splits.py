import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import NewsdeskError, TooFewLabelsError
from newsdesk.evaluation.scoring.splits import Method, Splits
from newsdesk.models.folds import folds_by_date
from tests.building import bulletin
from tests.evaluation.mistakes import unseen


def dated(*dates):
    return [bulletin(f"b{i}", labelled=True, date=date) for i, date in enumerate(dates)]


@given(
    st.lists(st.sampled_from([None, "mon", "tue", "wed"]), min_size=1, max_size=9), st.integers(2, 5), st.integers(0, 9)
)
def test_each_broadcast_is_tested_once_and_never_with_its_date_in_training(dates, folds, seed):
    broadcasts = [*dated(*dates), bulletin("unlabelled", date="mon")]
    splits = Splits.make(broadcasts, Method(folds, seed=seed), False, unseen)
    assert sorted(index for fold in splits.folds for index in fold) == list(range(len(dates)))
    assert len(splits.folds) <= folds
    for fold in splits.tests:
        tested = {each.date or each.id for each in fold}
        assert tested.isdisjoint(each.date or each.id for each in splits.training(fold))


def test_the_starter_models_are_left_out_where_they_have_seen_a_tested_broadcast():
    broadcasts = dated("mon", "tue")
    splits = Splits.make(broadcasts, Method(), False, broadcasts[0].__eq__)
    assert splits.from_scratch
    assert "starter models have seen 1" in " ".join(splits.describe())
    assert not Splits.make(broadcasts, Method(test=("tue",)), False, broadcasts[0].__eq__).from_scratch


def test_one_date_can_test_only_the_starter_models_or_a_chosen_split():
    broadcasts = dated("mon", "mon")
    assert not Splits.make(broadcasts, Method(), False, unseen).trains
    with pytest.raises(TooFewLabelsError, match="two dates"):
        Splits.make(broadcasts, Method(), True, unseen)
    assert "both sides" in " ".join(Splits.make(broadcasts, Method(test=("b1",)), True, unseen).describe())


def test_refusals_name_their_cause():
    with pytest.raises(TooFewLabelsError, match="nothing to evaluate"):
        Splits.make([bulletin()], Method(), False, unseen)
    with pytest.raises(NewsdeskError, match="'sunday'"):
        Splits.make(dated("mon", "tue"), Method(test=("sunday",)), False, unseen)


def test_a_summary_is_as_large_as_the_finished_ones_that_people_marked():
    [whole] = dated("mon")
    begun = whole.with_turns(turn if turn.summary else turn.unlabelled() for turn in whole.turns)
    assert Splits.make([whole], Method(), False, unseen).scorer.share.amount == 0.25
    assert Splits.make([begun], Method(), False, unseen).scorer.share.amount == 0.1
    assert Splits.make([whole], Method(top=0.3), False, unseen).scorer.share.amount == 0.3


def test_two_hours_of_one_day_share_a_fold():
    dates = "2026-03-02T06:00", "2026-03-02 18:00", "2026-03-03"
    assert sorted(folds_by_date([Broadcast(date, date=date) for date in dates])) == [[0, 1], [2]]


def test_a_new_date_moves_few_others_to_another_fold():
    def folds(days):
        dates = [f"2026-03-{day:02}" for day in days]
        return [{dates[index] for index in fold} for fold in folds_by_date([Broadcast(d, date=d) for d in dates], 3)]

    before = folds(range(2, 26))
    assert list(map(len, before)) == [8, 8, 8]
    for new in (1, *range(26, 32)):
        kept = sum(max(len(fold & other) for other in folds([*range(2, 26), new])) for fold in before)
        assert kept >= 22
