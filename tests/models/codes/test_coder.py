import numpy as np
import pytest
from msgspec.structs import replace

from newsdesk.core.errors import FileError
from newsdesk.core.suggestion import Suggestion
from newsdesk.core.variables import Unit, Value, Variable
from newsdesk.models.codes import regression
from newsdesk.models.codes.coder import Coder
from newsdesk.models.codes.features import features_of
from newsdesk.models.codes.units import Accuracy
from newsdesk.models.default.features.broadcast_arrays import BroadcastArrays
from tests.building import DESK, bulletin, coded_bulletin

DAYS = [coded_bulletin(f"day{day}", f"2026-03-0{day}") for day in (1, 2, 3)]


def guesses(coder, broadcast=None):
    """For each turn of a bulletin whose stories and roles are known."""
    broadcast = broadcast or bulletin(labelled=True)
    found = coder.suggest(broadcast, [Suggestion()] * len(broadcast.turns))
    return [each.codes.get(coder.variables[0].name) for each in found]


def values(coder, broadcast=None):
    return [guess and guess.value for guess in guesses(coder, broadcast)]


@pytest.mark.parametrize(
    "named",
    [
        [Value("disaster"), Value("politics"), Value("agriculture"), Value("sport")],
        [Value("Katastrophe"), Value("Politik"), Value("Landwirtschaft"), Value("Sport")],
        [Value("1", "Floods and fires"), Value("2", "Government"), Value("3", "Farming"), Value("4", "Football")],
    ],
)
def test_names_or_descriptions_are_enough_to_start_but_never_confident(named):
    found = guesses(Coder([Variable.closed("section", Unit.STORY, named)]))
    assert [guess.value for guess in found] == [value.name for value in named[:3] for _ in range(4)]
    assert all(0.25 < guess.confidence < 0.9 for guess in found)


@pytest.mark.parametrize(
    ("unit", "code"),
    [
        (Unit.STORY, lambda turn: "sport" if turn.topic == "Budget" else "politics"),
        (Unit.SPEAKER, lambda turn: "sport" if turn.speaker.startswith("Guest") else "politics"),
        (Unit.TURN, lambda turn: "sport" if "studio" in turn.text else "politics"),
    ],
)
def test_labels_outweigh_names(unit, code):
    variable = Variable.closed("kind", unit, ["sport", "politics"])
    days = [day.with_turns(turn.with_labels({"kind": code(turn)}) for turn in day.turns) for day in DAYS]
    wanted = list(map(code, DAYS[0].turns))
    assert values(Coder([variable])) != wanted == values(Coder([variable]).fit(days))


def test_a_broadcast_is_one_unit():
    variable = Variable.closed("edition", Unit.BROADCAST, ["a", "b"])
    short = [day.with_turns(day.turns[:4]) for day in DAYS]
    days = [
        each.with_turns(turn.with_labels({"edition": code}) for turn in each.turns)
        for code, some in (("a", DAYS), ("b", short))
        for each in some
    ]
    coder = Coder([variable]).fit(days)
    assert (values(coder), values(coder, short[0])) == (["a"] * 12, ["b"] * 4)
    assert coder.accuracy["edition"] == Accuracy(1, 0.5, 6)


def test_a_date_is_never_scored_on_its_own_labels():
    one_day = [replace(day, date="2026-03-01") for day in DAYS]
    untaught = np.mean([a == turn.label("desk") for a, turn in zip(values(Coder([DESK])), DAYS[0].turns, strict=True)])
    assert Coder([DESK]).fit(DAYS).accuracy["desk"].accuracy == 1
    assert Coder([DESK]).fit(one_day).accuracy["desk"].accuracy == pytest.approx(untaught, abs=1e-3) != 1


def test_the_closed_form_equals_training_without_the_group(monkeypatch):
    monkeypatch.setattr(regression, "_MIXES", regression._MIXES[1:2] * 2)
    monkeypatch.setattr(regression, "_TRUSTS", [0.5])
    arrays, chance = BroadcastArrays(DAYS[0], worded=True), np.random.default_rng(0)
    every, rest, last = (features_of(arrays, Unit.TURN, [[n] for n in range(*ends)]) for ends in ([12], [8], [8, 12]))
    prior, answers, groups = chance.normal(size=(12, 3)), chance.integers(3, size=12), np.arange(12) // 4
    _, held_out = regression.fit_regression(every, prior, answers, groups)
    without, _ = regression.fit_regression(rest, prior[:8], answers[:8], groups[:8])
    assert held_out[8:] == pytest.approx(0.5 * prior[8:] + without.correction(last), abs=1e-3)


def test_what_was_learned_follows_renames_and_merges(tmp_path):
    Coder([DESK]).fit(DAYS).save(tmp_path)
    assert values(Coder.load(tmp_path, [DESK]))[::4] == ["north", "south", "west"]
    today = Variable.closed(
        "bureau", Unit.STORY, [Value("west"), Value("east"), Value("x", formerly=("north", "south"))]
    )
    assert values(Coder.load(tmp_path, [replace(today, formerly=("desk",))]))[::4] == ["x", "x", "west"]
    (tmp_path / "codes.npz").write_bytes(b"broken")
    with pytest.raises(FileError, match="damaged"):
        Coder.load(tmp_path, [DESK])


def test_no_story_and_no_words_get_no_guess():
    turns = list(bulletin(labelled=True).turns)
    turns[:4] = [replace(turn, topic="") for turn in turns[:4]]
    turns[4:8] = [replace(turn, text="") for turn in turns[4:8]]
    assert [bool(guess) for guess in guesses(Coder([DESK]), bulletin().with_turns(turns))][::4] == [False, False, True]
    silent = DAYS[0].with_turns(replace(turn, text="") for turn in DAYS[0].turns)
    assert all(np.isfinite(guess.confidence) for guess in guesses(Coder([DESK]).fit([silent]), silent))
