import krippendorff
import numpy as np
import pytest

from newsdesk.evaluation.alpha import Alpha, Confusion, confusions, krippendorff_alpha


@pytest.mark.parametrize("level", ["nominal", "interval"])
@pytest.mark.parametrize("coders", [2, 3, 5])
def test_alpha_is_the_librarys_with_missing_labels(level, coders):
    random = np.random.default_rng(coders)
    table = np.where(
        random.random((coders, 60)) < 0.7, random.integers(6, size=60), random.integers(6, size=(coders, 60))
    )
    table = np.where(random.random(table.shape) < 0.25, np.nan, 2.5 * table)
    units = [column[~np.isnan(column)].tolist() for column in table.T]
    result = krippendorff_alpha(units, is_number=level == "interval")
    assert result.alpha == pytest.approx(krippendorff.alpha(table, level_of_measurement=level), abs=1e-12)
    assert result.units == sum(len(values) > 1 for values in units)
    assert result.interval[0] < result.alpha < result.interval[1]
    assert krippendorff_alpha(reversed(units), is_number=level == "interval") == result


def test_large_numbers_keep_their_precision():
    small = [(1, 2), (3, 3), (5, 4), (2, 2)]
    large = [(a + 10**14, b + 10**14) for a, b in small]
    assert krippendorff_alpha(large, is_number=True).alpha == pytest.approx(
        krippendorff_alpha(small, is_number=True).alpha
    )


def test_the_interval_narrows_with_more_units_even_where_all_agree():
    lows = [krippendorff_alpha([("war", "war"), ("sport", "sport")] * pairs).interval[0] for pairs in (2, 10, 200)]
    assert lows[0] < 0.5 < lows[1] < 0.95 < lows[2] < 1


def test_the_interval_holds_the_true_alpha_about_95_times_in_100():
    random, held = np.random.default_rng(0), 0
    for _ in range(100):
        first, fresh = random.choice(3, (2, 40), p=[0.7, 0.2, 0.1])
        low, high = krippendorff_alpha(np.c_[first, np.where(random.random(40) < 0.7, first, fresh)].tolist()).interval
        held += low < 0.7 < high
    assert 90 <= held <= 99


def test_alpha_is_undefined_without_units_or_without_variation():
    assert krippendorff_alpha([("war",)]) == Alpha()
    assert krippendorff_alpha([("war", "war")] * 3) == Alpha(3, None, None, 1.0)
    assert krippendorff_alpha([("war", "sport")]) == Alpha(1, 0.0, None, 0.0)


def test_confusions_count_units_whichever_way_round():
    units = [("war", "crime"), ("crime", "war", "war"), ("sport", "sport"), ("crime", "health")]
    assert confusions(units) == (Confusion(("crime", "war"), 2), Confusion(("crime", "health"), 1))
