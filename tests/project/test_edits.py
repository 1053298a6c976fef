import tempfile
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Role, Turn, Word
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion
from newsdesk.project import mending
from newsdesk.project.desk import Desk
from newsdesk.project.history import History
from newsdesk.project.labelling import Labeller, set_note
from newsdesk.project.project import Project
from tests.building import bulletin, find_again


def suggestions(count=12):
    return [
        Suggestion(
            0.95 if row % 4 == 0 else 0.3, row % 4 == 0, Role.REPORTER, 0.95, f"Story {row // 4}", 0.7 * (row % 4 == 0)
        )
        for row in range(count)
    ]


def test_a_split_gives_both_halves_the_marks(desk):
    desk.apply(Labeller(desk, suggestions()).accept([0]))
    desk.apply(mending.split(desk, 0, 1.4))
    assert [(turn.summary, turn.topic) for turn in desk.turns[:3]] == [(True, "Story 0")] * 2 + [(None, None)]
    assert desk.turns[1].text == "Our correspondent has more."


def test_a_merge_keeps_either_summary_mark_and_the_longer_role_and_says_so(desk):
    desk.apply(mending.move_edge(desk, 0, 0.5, is_start=False))
    desk.apply(Labeller(desk).label([0], Kind.SUMMARY, True).plus(Labeller(desk).label([0], Kind.ROLE, Role.ANCHOR)))
    desk.apply(Labeller(desk).accept([1]).plus(Labeller(desk).label([1], Kind.ROLE, Role.REPORTER)))
    desk.apply(set_note(desk, 1, "check"))
    edit = mending.merge_with_next(desk, 0)
    desk.apply(edit)
    merged = desk.turns[0]
    assert (merged.end, merged.summary, merged.role, merged.speaker) == (4, True, Role.REPORTER, "Reporter 1")
    assert edit.remark == "Merged, keeping the summary mark and the longer turn's role (reporter)"
    assert (desk.notes[0].text, desk.strays) == ("check", [])


def test_a_merge_does_not_give_one_speaker_anothers_role(desk):
    desk.apply(mending.move_edge(desk, 0, 3.5, is_start=False))
    desk.apply(Labeller(desk).label([1], Kind.ROLE, Role.REPORTER))
    desk.apply(edit := mending.merge_with_next(desk, 0))
    assert (desk.turns[0].speaker, desk.turns[0].role) == ("Ada", None)
    assert edit.remark == "Merged, keeping the longer turn's role (none)"


def test_a_remark_over_a_long_turn_keeps_its_own_marks_and_place(project):
    aside = Turn(20, 25, "Guest", id="aside")
    find_again(project, bulletin().with_turns([Turn(0, 60, "Ada", id="long"), aside]))
    desk = Desk(project, "monday", "ann")
    desk.apply(Labeller(desk).choose(1, Kind.ROLE, Role.SOUNDBITE).plus(mending.set_words(desk, 0, "Corrected")))
    find_again(project, bulletin().with_turns([Turn(0.5, 60, "Ada", id="long"), aside]))
    desk.reload()
    assert [(turn.text, turn.role) for turn in desk.turns] == [("Corrected", None), ("", Role.SOUNDBITE)]
    find_again(project, bulletin().with_turns([Turn(0, 60, "Ada", id="long")]))
    desk.reload()
    assert ([turn.role for turn in desk.turns], [mark.value for mark in desk.strays]) == ([None], ["soundbite"])


def test_a_turn_added_before_analysis_is_not_doubled(project):
    find_again(project, bulletin().with_turns([]))
    desk = Desk(project, "monday", "ann")
    desk.apply(mending.add_turn(desk, Span(2.1, 4), "Mine"))
    find_again(project, bulletin())
    assert [turn.speaker for turn in project.labelled("monday", "ann").turns[:3]] == ["Ada", "Mine", "Guest 1"]


def test_a_deleted_turns_marks_are_kept_until_placed(desk):
    desk.apply(Labeller(desk).choose(1, Kind.SUMMARY))
    desk.apply(mending.delete_turn(desk, 1))
    assert [mark.value for mark in desk.strays] == [True]
    desk.apply(mending.place_strays(desk, desk.strays, 0))
    assert (desk.turns[0].summary, desk.strays) == (True, [])


def test_speakers_rename_merge_and_reassign(desk):
    desk.apply(mending.reassign(desk, 4, "Guest 1"))
    desk.apply(mending.rename_speaker(desk, "Guest 1", "Bo"))
    desk.apply(mending.rename_speaker(desk, "Reporter 1", "Bo"))
    desk.apply(mending.rename_speaker(desk, "Bo", "Cy"))
    assert [turn.speaker for turn in desk.turns[:6]] == ["Ada", "Cy", "Cy", "Cy", "Cy", "Reporter 2"]


def test_marks_and_corrections_survive_new_base_turns(desk, project):
    desk.apply(Labeller(desk).choose(0, Kind.SUMMARY).plus(Labeller(desk).label([11], Kind.ROLE, Role.REPORTER)))
    desk.apply(mending.set_words(desk, 2, "My own words."))
    found = [Turn(0.1, 1, "S1"), Turn(1, 1.9, "S1"), Turn(2.1, 8, "S2")]
    find_again(project, desk.base.with_turns(found))
    desk.reload()
    assert [(turn.start, turn.end, turn.summary, turn.text) for turn in desk.turns] == [
        (0.1, 1, True, ""), (1, 1.9, True, ""), (2.1, 4, None, ""), (4, 6, None, "My own words."), (6, 8, None, ""),
    ]  # fmt: skip
    assert [mark.value for mark in desk.strays] == ["reporter"]


def test_changing_one_heir_of_a_mark_leaves_the_other(desk, project):
    desk.apply(Labeller(desk).choose(0, Kind.SUMMARY))
    find_again(project, desk.base.with_turns([Turn(0, 1, "Ada"), Turn(1, 2, "Ada")]))
    desk.reload()
    desk.apply(Labeller(desk).choose(0, Kind.SUMMARY))
    assert [turn.summary for turn in project.labelled("monday", "ann").turns] == [False, True]


def test_marks_follow_a_turn_whose_estimated_times_are_replaced(project):
    guessed = bulletin("guessed")
    project.add(guessed.with_turns(replace(turn, estimated=True) for turn in guessed.turns))
    desk = Desk(project, "guessed", "ann")
    desk.apply(Labeller(desk).choose(3, Kind.SUMMARY))
    find_again(project, guessed.with_turns(replace(t, start=t.start + 4, end=t.end + 4) for t in guessed.turns))
    assert [row for row, turn in enumerate(project.labelled("guessed", "ann").turns) if turn.summary] == [3]


def test_a_turn_mended_before_its_words_came_still_gets_them(project):
    find_again(project, bulletin().with_turns([Turn(0, 4, "S1")]))
    desk = Desk(project, "monday", "ann")
    desk.apply(mending.split(desk, 0, 2))
    words = (Word(0, 1, "Rain"), Word(3, 4, "fell"))
    find_again(project, bulletin().with_turns([Turn(0, 4, "S1", "Rain fell", words=words, recognised=words)]))
    assert [turn.text for turn in project.labelled("monday", "ann").turns] == ["Rain", "fell"]


EDITS = {
    "summary": lambda desk, row, _: Labeller(desk).choose(row, Kind.SUMMARY),
    "role": lambda desk, row, _: Labeller(desk).choose(row, Kind.ROLE, Role.ANCHOR),
    "topic": lambda desk, row, share: Labeller(desk).start_story(row, f"{share:.1f}"),
    "accept": lambda desk, row, _: Labeller(desk, suggestions(len(desk.turns))).accept([row]),
    "split": lambda desk, row, share: mending.split(
        desk, row, desk.turns[row].start + share * desk.turns[row].duration
    ),
    "merge": lambda desk, row, _: mending.merge_with_next(desk, row),
    "edge": lambda desk, row, share: mending.move_edge(desk, row, desk.turns[row].end + 2 * share - 1, is_start=False),
    "add": lambda desk, row, share: mending.add_turn(desk, Span(20 * share, 20 * share + 1), "New"),
    "delete": lambda desk, row, _: mending.delete_turn(desk, row),
    "rename": lambda desk, row, _: mending.rename_speaker(desk, desk.turns[row].speaker, "Ada"),
    "words": lambda desk, row, _: mending.set_words(desk, row, "Other words"),
}


def marked_seconds(desk):
    spans = [turn for turn in desk.turns if turn.summary] + [mark for mark in desk.strays if mark.value is True]
    return {tenth for span in spans for tenth in range(round(span.start * 10), round(span.end * 10))}


@given(st.lists(st.tuples(st.sampled_from(list(EDITS)), st.integers(0, 11), st.floats(0, 1)), max_size=10))
def test_any_edits_are_on_disk_keep_their_marks_and_undo_exactly(steps):
    with tempfile.TemporaryDirectory() as folder:
        project = Project.open_or_create(folder)
        project.add(bulletin(labelled=True), "ann")
        desk = Desk(project, "monday", "ann")
        states, history = [desk.turns], History(lambda *_: desk)
        for name, row, share in steps:
            before = marked_seconds(desk)
            with suppress(NewsdeskError):
                if history.apply(desk, EDITS[name](desk, row % len(desk.turns), share), None).edit:
                    states.append(desk.turns)
            assert name in ("summary", "edge") or marked_seconds(desk) >= before
            assert project.labelled("monday", "ann").turns == desk.turns == project.labelled("monday").turns
        for state in reversed(states[:-1]):
            history.undo()
            assert desk.turns == state
        for _ in states[1:]:
            history.redo()
        assert project.labelled("monday", "ann").turns == desk.turns == states[-1]
