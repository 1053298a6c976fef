import pytest

from newsdesk.core.broadcast import Broadcast, Kind, Turn
from newsdesk.core.errors import TooFewLabelsError
from newsdesk.core.suggestion import Suggestion
from newsdesk.models.paper.network import Network
from newsdesk.models.paper.settings import PaperSettings
from newsdesk.models.paper.structure import Feature, FeatureBins, speaker_ranks
from newsdesk.summary.select.ranking import ranked

COARSE = {"position_edges": (50,), "length_edges": (10,), "speaker_bins": 2}


def broadcast(*rows):
    turns, time = [], 0
    for speaker, seconds, marked in rows:
        turns.append(Turn(time, time + seconds, speaker, summary=marked))
        time += seconds
    return Broadcast("b", tuple(turns))


WORKED = broadcast(("A", 20, True), ("B", 5, False), ("A", 5, True), ("C", 20, False), ("A", 20, True), ("B", 5, False))


def test_the_default_tables_have_655_entries():
    assert sum(table.size for table in Network.fit([WORKED], PaperSettings()).tables) == 655


def test_the_seven_features():
    rows = FeatureBins((50,), (10,), 2).features(WORKED.turns).tolist()
    assert rows[0] == [0, 1, 0, 0, 0, 1, 1]
    assert rows[3] == [1, 1, 1, 0, 1, 0, 0]
    assert rows[5] == [1, 0, 1, 1, 0, 0, 1]


def test_speakers_rank_by_turns_and_then_by_time():
    turns = broadcast(("brief", 1, None), ("long", 99, None), ("often", 1, None), ("often", 1, None)).turns
    assert speaker_ranks(turns) == {"often": 0, "long": 1, "brief": 2}


def test_equations_2_and_3_against_worked_values():
    plain = Network.fit([WORKED], PaperSettings(**COARSE, smoothing=0))
    # The first turn: P(early) = 2/3, P(long | early, anchor) = 1/2, P(short before | long, minor) = 1/2; the rest 1.
    assert plain.probabilities(WORKED.turns) == pytest.approx([1 / 6, 0, 1 / 3, 0, 1 / 6, 0])
    smoothed = Network.fit([WORKED], PaperSettings(**COARSE))
    expected = (3 / 5) * (3 / 4) * (2 / 4) * (4 / 5) * (4 / 5) * (2 / 4) * (3 / 4)
    assert smoothed.probabilities(WORKED.turns)[0] == pytest.approx(expected)
    assert smoothed.probabilities(WORKED.turns).min() > 0
    assert smoothed.tables[Feature.LENGTH].sum(axis=-1) == pytest.approx(1)


def test_length_edges_are_quantiles_of_all_training_turns():
    training = broadcast(*[("A", seconds, seconds == 9) for seconds in range(1, 10)])
    assert Network.fit([training], PaperSettings(length_bins=4)).bins.length_edges == (3, 5, 7)


def test_predictions_are_not_learned_from():
    guessed = Broadcast("b", (Turn(0, 5, summary=True, predicted=(Kind.SUMMARY,)),))
    with pytest.raises(TooFewLabelsError, match="marked for the summary"):
        Network.fit([guessed], PaperSettings())


def test_the_top_share_breaks_ties_by_order():
    broadcast = Broadcast("b", tuple(Turn(row, row + 1) for row in range(4)))
    assert list(ranked(broadcast, [Suggestion(score) for score in (0.1, 0.5, 0.9, 0.5)])) == [2, 1, 3, 0]
