import random

import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn, with_ids
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.verdict import Judgement, Verdict
from newsdesk.evaluation.errors.cases import ErrorType, case_at, cases_of
from newsdesk.evaluation.errors.index import HEADING, CaseIndex
from newsdesk.evaluation.errors.slices import findings, grouped
from newsdesk.evaluation.errors.worklist import Worklist
from newsdesk.evaluation.scoring.scores import Scorer
from tests.building import bulletin
from tests.evaluation.mistakes import guesses


def roles(speaker, turns, wrong, broadcast="monday", seconds=2, **codes):
    """So many of a speaker's turns, of which the first are given the wrong role."""
    made = Broadcast(broadcast, with_ids([Turn(at, at + seconds, speaker, codes=codes) for at in range(turns)]))
    sides = (Role.ANCHOR, Role.ANCHOR, None), (Role.ANCHOR, Role.REPORTER, ErrorType.WRONG_ROLE)
    return [case_at(made, row, Kind.ROLE, sides[row < wrong], 0.9, reasons=()) for row in range(turns)]


def chosen(index, **names):
    return {by: [index.columns[by].names.index(name)] for by, name in names.items()}


def test_a_slice_is_named_for_its_rate_and_not_for_its_size():
    index = CaseIndex([*roles("Ada", 600, 30), *roles("Bo", 12, 11), *roles("Cy", 10, 9), *roles("Di", 378, 10)])
    [found] = findings(index)
    assert (found.title, found.errors, found.cases) == ("2 speakers: Bo, Cy", 20, 22)
    assert (found.share, found.rate, found.other_rate) == (20 / 60, 20 / 22, 40 / 978)
    listed = [(*each.values, each.errors, each.stands_out) for each in grouped(index, "speaker")]
    assert listed == [("Bo", 11, True), ("Cy", 9, True), ("Ada", 30, False), ("Di", 10, False)]


def test_a_broadcast_is_not_named_for_one_speakers_errors_but_another_cause_is():
    cases = [*roles("Bo", 40, 38, "friday"), *roles("Ada", 60, 1, "friday"), *roles("Ada", 900, 9)]
    cases += [*roles("Ada", 40, 20, seconds=20), *roles("Cy", 300, 3)]
    assert grouped(CaseIndex(cases), "broadcast")[0].stands_out
    assert [each.title for each in findings(CaseIndex(cases))] == ["speaker: Bo", "length: 15–30 s"]


def test_errors_that_fall_by_chance_are_seldom_pointed_out():
    chance, alarms = random.Random(1), 0
    cases = [case for n in range(60) for case in roles(f"Name{n:03}", 1 + n % 20, 0, f"day{n % 7}", 2 + n, tone=n % 3)]
    for _ in range(40):
        wrong = [replace(case, error=ErrorType.WRONG_ROLE) if chance.random() < 0.15 else case for case in cases]
        alarms += bool(findings(CaseIndex(wrong)))
    assert alarms <= 2


def test_a_name_is_one_speaker_in_every_broadcast_and_a_placeholder_is_not():
    cases = [case for day in ("monday", "tuesday") for name in ("Ada", "Speaker 1") for case in roles(name, 2, 1, day)]
    found = {each.values[0]: each.errors for each in grouped(CaseIndex(cases), "speaker")}
    assert found == {"Ada": 2, "Speaker 1 · monday": 1, "Speaker 1 · tuesday": 1}


def test_any_variable_groups_and_many_numbers_fall_into_quartiles():
    cases = [case for age in range(20, 36) for case in roles("Ada", 1, 1, age=age, tone=("calm", "Angry")[age > 31])]
    index = CaseIndex([*cases, *roles("Bo", 1, 1)])
    assert index.columns["age"].names == ["20 to 23", "24 to 27", "28 to 31", "32 to 35", "(not labelled)"]
    assert [(*each.values, each.errors) for each in grouped(index, "tone")] == [
        ("calm", 12),
        ("Angry", 4),
        ("(not labelled)", 1),
    ]
    with pytest.raises(NewsdeskError, match=r"speaker, broadcast, .*age, .*tone"):
        grouped(index, "mood")


def test_a_rate_counts_only_the_cases_in_which_that_error_could_be_made_and_follows_the_filters():
    monday = bulletin(labelled=True)
    index = CaseIndex(cases_of(Scorer([monday], top=0.25), {"monday": guesses(monday, top=[1])}))
    counts = [(each.error, *each.values, each.errors, each.cases, each.other_cases) for each in grouped(index, "role")]
    assert counts == [("missed summary turn", "anchor", 1, 3, 0), ("false summary turn", "reporter", 1, 6, 3)]
    [flood] = grouped(index, "role", chosen(index, topic="Flood"))
    assert (flood.errors, flood.cases, flood.other_cases) == (1, 2, 1)


def test_filters_combine_and_sorting_keeps_the_most_confident_first():
    monday = bulletin(labelled=True)
    monday = monday.with_turns(replace(turn, end=turn.end + 9 * (turn.speaker == "Guest 2")) for turn in monday.turns)
    cases = cases_of(Scorer([monday]), {"monday": guesses(monday, roles=dict.fromkeys((1, 2, 3, 6), Role.ANCHOR))})
    index = CaseIndex(cases)

    def rows(by=None, **names):
        return [
            cases[at].row for at in index.in_order(index.having(chosen(index, **{HEADING: "wrong role"}, **names)), by)
        ]

    assert (rows(role="soundbite", length="under 5 s"), rows(topic="Budget"), rows(speaker="Ada")) == ([2], [6], [])
    assert (rows(), rows("speaker"), rows("length"), rows("story")) == (
        [1, 2, 3, 6],
        [2, 6, 1, 3],
        [6, 1, 2, 3],
        [6, 1, 2, 3],
    )
    assert [cases[at].key for at in index.near([cases[3].key])] == [cases[3].key]


def test_a_verdict_for_a_speaker_spares_other_speakers_other_errors_and_other_verdicts():
    cases = [*roles("Ada", 5, 4), *roles("Ada", 1, 1, "tuesday"), *roles("Bo", 1, 1, "friday")]
    cases[1] = replace(cases[1], predicted=Role.SOUNDBITE)
    work = Worklist(cases)
    work.take_verdicts({cases[2].key: Verdict(cases[2].turn, "role", Judgement.EQUALLY_GOOD, "", "anchor", "reporter")})
    assert work.same_errors(cases[0]) == [cases[0], cases[3], cases[5]]
    assert work.same_errors(cases[2]) == [cases[0], cases[2], cases[3], cases[5]]
