import pytest
from msgspec.structs import replace

from newsdesk import FileError, Kind, NewsdeskError, Role, Suggestion, stats, turn_table
from newsdesk.core.codebook import Codebook
from newsdesk.core.mark import Mark, Origin
from newsdesk.core.suggestion import Guess
from newsdesk.core.variables import Unit, Value, Variable
from newsdesk.models.codes.units import Accuracy
from newsdesk.project.store.entries import AGREED, keyed, now
from newsdesk.workflows.analysis import model_choice
from newsdesk.workflows.statistics import accuracy
from newsdesk.workflows.statistics import turn_table as cache
from tests.workflows.statistics.study import MONDAY, TUESDAY, empty_study, programme


def seconds(project, by, **how):
    return {row[by]: row["seconds"] for row in stats(project, by, **how).rows}


def mark(project, name, who, row, variable, value, how=Origin.HAND):
    project.store_entries(name, who, keyed(Mark.of(project.base(name).turns[row], variable, value, how, now())))


def test_worked_figures_with_uncoded_time_apart_and_in_no_share(project):
    rows, coverage, notes = stats(project, "section")
    assert rows == [
        {"section": "war", "seconds": 64, "share": 0.8, "turns": 5, "median_seconds": 10},
        {"section": "sport", "seconds": 16, "share": 0.2, "turns": 1, "median_seconds": 16},
        {"section": "", "seconds": 6, "share": 0, "turns": 1, "median_seconds": 6},
        {"section": None, "seconds": 100, "share": 0, "turns": 1, "median_seconds": 100},
    ]
    assert (coverage.coded, coverage.no_story, coverage.uncoded, coverage.broadcasts) == (80, 6, 100, 3)
    assert notes[0].startswith("1 min 40 s (54%) is uncoded for section")


def test_two_names_in_any_spelling_with_dates_in_order(project):
    rows = stats(project, " Date, SECTION").rows
    assert [(row["date"][-2:], row["section"], row["seconds"], row["median_seconds"]) for row in rows] == [
        ("02", "war", 44, 10), ("02", "sport", 16, 16), ("02", "", 6, 6), ("03", "war", 20, 10), ("05", None, 100, 100),
    ]  # fmt: skip


def test_a_days_broadcasts_count_together_whatever_their_hour(project):
    project.add(programme("late", TUESDAY, "2026-03-03T22:00"), "ann")
    assert seconds(project, "date") == {"2026-03-02": 66, "2026-03-03": 40, "2026-03-05": 100}


def test_a_name_is_one_person_in_any_case_and_a_placeholder_is_not(project):
    found = seconds(project, "speaker")
    assert (found["Ada Lund"], found["S1 (monday)"], found["S1 (tuesday)"], len(found)) == (28, 30, 8, 6)
    assert {row["speaker"] for row in stats(project, "broadcast,speaker").rows} == {"Ada Lund", "S1", "S2", "S3"}
    assert seconds(project, "story")["Siege"] == 64
    assert seconds(project, "outlet") == {"BBC": 86, None: 100}


def test_selecting_says_what_could_not_be_selected(project):
    rows, _, notes = stats(project, "section", where={"Role": "Soundbite"})
    assert [(row["section"], row["seconds"]) for row in rows] == [("sport", 16), ("war", 12)]
    assert notes == ["1 min 40 s is left out because its role is uncoded."]
    assert seconds(project, "role", where={"section": ["sport", "arts"]}) == {"soundbite": 16}


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ({"by": "colour"}, "cannot count by 'colour'; the names are: section, role, speaker"),
        ({"by": []}, "name something"),
        ({"by": "role", "where": {"section": "wra"}}, "its values are war, sport, arts"),
        ({"by": "role", "where": {"speaker": "Bo"}}, "no turn has the speaker 'Bo'"),
        ({"by": "role", "annotator": "bo"}, "its annotators are: ann"),
    ],
)
def test_a_mistake_is_named(project, how, cause):
    with pytest.raises(NewsdeskError, match=cause):
        stats(project, **how)


def test_an_empty_project_has_no_rows(tmp_path):
    assert stats(empty_study(tmp_path), "section,date").rows == turn_table(tmp_path) == []


def test_two_coders_count_once_and_a_tie_is_uncoded_until_adjudicated(project):
    project.add(programme("monday", [*MONDAY[:4], (*MONDAY[4][:4], "arts")], "2026-03-02"), "bo")
    mark(project, "monday", "bo", 0, "section", "war", Origin.BLIND)

    def labels(**how):
        rows = turn_table(project, where={"broadcast": "monday"}, **how)
        return [(row["section"], row["section_origin"], row["section_coder"]) for row in (rows[0], rows[4])]

    assert seconds(project, "section") == {"war": 64, "": 6, None: 116}
    assert stats(project, "section").coverage.tied == 16
    assert labels() == [("war", "blind", "ann; bo"), (None, "tied", "ann; bo")]
    mark(project, "monday", AGREED, 4, "section", "arts")
    assert labels()[1] == ("arts", "adjudicated", "agreed")
    assert labels(annotator="ANN") == [("war", "imported", "ann"), ("sport", "imported", "ann")]


def test_only_what_changed_is_read_again(project, monkeypatch):
    stats(project, "role")
    read, columns_of = [], cache.columns_of
    monkeypatch.setattr(cache, "columns_of", lambda each, *a, **k: read.append(each.id) or columns_of(each, *a, **k))
    mark(project, "thursday", "ann", 0, "role", Role.ANCHOR)
    project.remove("tuesday")
    assert seconds(project, "role") == {"anchor": 116, "reporter": 30, "soundbite": 20}
    assert read == ["thursday"]
    values = [Value("conflict", formerly=("war",)), "sport", "arts"]
    project.set_codebook(Codebook((Variable.closed("section", Unit.STORY, values),)))
    assert seconds(project, "section")["conflict"] == 44


def test_a_damaged_broadcast_is_an_error_and_never_a_smaller_total(project):
    stats(project, "role")
    project.files.broadcast("tuesday").write_text("{")
    for _ in range(2):
        with pytest.raises(FileError, match=r"tuesday\.json"):
            stats(project, "role")


class Sporty:
    """Takes every turn for a soundbite about sport."""

    coder, predicts = None, frozenset(Kind)

    def __init__(self):
        self.asked = []

    def notices(self, broadcast):
        return []

    def suggest(self, broadcast):
        self.asked.append(broadcast.id)
        guess = Suggestion(role=Role.SOUNDBITE, topic="Derby", codes={"section": Guess("sport", 0.9)})
        return [guess] * len(broadcast.turns)


def test_the_model_stands_in_only_when_asked_and_never_for_a_label_or_a_tie(project, monkeypatch):
    model = Sporty()
    monkeypatch.setattr(model_choice, "ready_model", lambda *_, **__: model)
    assert seconds(project, "section")[None] == 100 and not model.asked
    rows, coverage, notes = stats(project, "section", use_model=True)
    assert [(row["section"], row["seconds"], row["model_seconds"]) for row in rows] == [
        ("sport", 116, 100), ("war", 64, 0), ("", 6, 0),
    ]  # fmt: skip
    assert (coverage.by_model, model.asked) == (100, ["thursday"])
    assert "56% of the coded time has the model's labels." in notes and "untested on section" in notes[-1]
    monkeypatch.setattr(accuracy, "held_out_accuracy", lambda _: {"section": Accuracy(0.75, 0.5, 8)})
    assert (
        "matched 75% of 8 held-out labels; the commonest value gets 50%"
        in stats(project, "section", use_model=True).notes[-1]
    )
    assert seconds(project, "section")[None] == 100 and project.labelled("thursday").turns[0].codes == {}

    project.add(programme("tuesday", [(*row[:4], "arts") for row in TUESDAY], "2026-03-03"), "bo")
    origins = {row["broadcast"]: (row["section"], row["section_origin"]) for row in turn_table(project, use_model=True)}
    assert origins == {"monday": ("sport", "imported"), "thursday": ("sport", "model"), "tuesday": (None, "tied")}
    assert model.asked.count("thursday") == 1


def test_numbers_keep_their_order_and_zero_is_a_value(tmp_path):
    project, plain = empty_study(tmp_path), programme("monday", MONDAY)
    turns = [turn.with_labels({"age": age}) for turn, age in zip(plain.turns, (10, 9, 0, None, 9), strict=True)]
    project.add(replace(plain, turns=tuple(turns)), "ann")
    rows = stats(project, "age").rows
    assert [(row["age"], row["share"]) for row in rows] == [(0, 4 / 60), (9, 46 / 60), (10, 10 / 60), (None, 0)]
