from collections import defaultdict
from datetime import date, timedelta
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsdesk.core.variables import VARIABLES, Unit, Variable
from newsdesk.evaluation.statistics.airtime import groups, share_text, time_text
from newsdesk.evaluation.statistics.bars import airtime_bars, length_bars, time_bars
from newsdesk.evaluation.statistics.turns import Selection, Turns, origin_of

ROWS = st.lists(
    st.tuples(
        st.integers(0, 4000).map(lambda tenths: tenths / 10),
        st.sampled_from([None, *"abcdefghijklmnop"]),
        st.sampled_from([None, "anchor", "soundbite"]),
        st.sampled_from(["hand", "model"]),
        st.sampled_from([None, "spring", "2026-03-02", "2026-03-09", "2026-12-31", "1950-01-01"]),
        st.none() | st.integers(-50, 99).map(lambda tenths: tenths / 10),
    ),
    max_size=40,
)


def turns_of(rows):
    names = "duration", "speaker", "role", origin_of("role"), "date", "age", origin_of("age")
    rows = [(*row, None, None) for row in rows]
    variables = VARIABLES | {"age": Variable("age", Unit.SPEAKER, is_number=True)}
    return Turns({name: [row[at] for row in rows] for at, name in enumerate(names)}, variables)


@given(ROWS)
def test_groups_are_those_of_a_plain_loop(rows):
    lengths = defaultdict(list)
    for seconds, speaker, role, *_ in rows:
        lengths[role, speaker].append(seconds)
    coded = sum(sum(each) for key, each in lengths.items() if None not in key) or 1
    assert {each.levels: each[1:5] for each in groups(turns_of(rows), ["role", "speaker"], Selection())} == {
        key: pytest.approx((sum(each), (None not in key) * sum(each) / coded, len(each), median(each)))
        for key, each in lengths.items()
    }


@given(ROWS)
def test_every_part_of_a_bar_is_as_large_as_the_turns_that_it_leads_to(rows):
    turns, everything = turns_of(rows), Selection()
    charts = (
        airtime_bars(turns, ["speaker"], everything, 4, False),
        airtime_bars(turns, ["role", "speaker"], everything, 4, False),
        time_bars(turns, "role", everything, False),
        length_bars(turns, "speaker", everything, "turn"),
        airtime_bars(turns, ["age", "role"], everything, 4, False),
        airtime_bars(turns, ["date", "age"], everything, 3, False),
    )
    for chart in charts:
        for part in chart.parts:
            lengths = turns.seconds[turns.selected(part.selection)]
            assert len(lengths) and part.size == pytest.approx(len(lengths) if chart.unit == "turns" else lengths.sum())
    assert sum(part.size for part in charts[3].parts if part.series is None) == len(rows)


def test_shares_are_of_a_bars_coded_time_and_a_day_without_broadcasts_is_a_gap():
    days = [(30, "anchor", "02"), (10, "soundbite", "02"), (60, None, "02"), (5, None, "04")]
    turns = turns_of([(seconds, "a", role, "hand", f"2026-03-{day}") for seconds, role, day in days])
    chart = time_bars(turns, "role", Selection(), True)
    assert [bar.label for bar in chart.bars] == ["2 Mar 2026", "3 Mar 2026", "4 Mar 2026"]
    parts = [(part.bar, chart.series[part.series].label, part.size) for part in chart.parts if part.series is not None]
    assert parts == [(0, "anchor", 0.75), (0, "soundbite", 0.25), (2, "(uncoded)", 1)]


@pytest.mark.parametrize(("days", "period"), [(61, "day"), (62, "week"), (900, "month"), (40_000, "year")])
def test_a_longer_study_gets_longer_periods(days, period):
    dates = date(1900, 1, 31), date(1900, 1, 31) + timedelta(days)
    chart = time_bars(turns_of([(1, "a", None, "hand", str(day)) for day in dates]), None, Selection(), False)
    assert (chart.title, len(chart.parts)) == (f"Airtime per {period}", 2)


def test_numbers_that_are_too_many_for_their_bars_fall_into_round_ranges():
    turns = turns_of([(1, "a", None, "hand", None, age) for age in (18, 19, 20, 39, 44, None)])
    chart = airtime_bars(turns, ["age"], Selection(), 5, False)
    sizes = {"10 to under 20": 2, "20 to under 30": 1, "30 to under 40": 1, "40 to under 50": 1, "(uncoded)": 1}
    assert {part.title: part.size for part in chart.parts} == sizes


def test_rounding_never_misleads():
    assert list(map(time_text, (8.44, 59.97, 3599.7, 3_600_000))) == [
        "8.4 s",
        "1 min 00 s",
        "1 h 00 min",
        "1,000 h 00 min",
    ]
    assert list(map(share_text, (0, 0.001, 0.999, 1))) == ["0%", "<1%", ">99%", "100%"]
