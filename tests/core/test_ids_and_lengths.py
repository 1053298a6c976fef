import pytest

from newsdesk.core.broadcast import Turn, with_ids
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.length import Length


def test_turns_that_start_together_get_different_ids():
    turns = with_ids([Turn(1, 2), Turn(1, 3), Turn(1, 4, id="t1000"), Turn(1, 5, id="t1000")])
    assert len({turn.id for turn in turns}) == 4
    assert turns[2].id == "t1000"


@pytest.mark.parametrize("spelling", ["90", "90s", "1.5m", "1,5 min", "1m30s", "1:30", "0:01:30", " 90 SECONDS "])
def test_lengths_as_people_type_them(spelling):
    assert Length.parse(spelling) == Length(90, "seconds")


@pytest.mark.parametrize("spelling", ["", "0", "-5s", "soon", "150%", "nan"])
def test_impossible_lengths_are_refused(spelling):
    with pytest.raises(NewsdeskError):
        Length.parse(spelling)


def test_a_share_of_turns_rounds_half_up():
    assert [Length.top("10%").turn_count(turns) for turns in (0, 3, 24, 25, 134)] == [0, 1, 2, 3, 13]
