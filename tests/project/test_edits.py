import tempfile
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Role, Turn, Word
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Suggestion
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.history import History
from newsdesk.project.editing.labelling import Labeller, set_note
from newsdesk.project.project import Project
from tests.building import bulletin, find_again


def suggestions(count=12):
    return [
        Suggestion(
            0.95 if row % 4 == 0 else 0.3, row % 4 == 0, Role.REPORTER, 0.95, f"Story {row // 4}", 0.7 * (row % 4 == 0)
        )
        for row in range(count)
    ]


def test_a_split_gives_both_halves_the_marks(editor):
    editor.apply(Labeller(editor, suggestions()).accept([0]))
    editor.apply(turn_edits.split(editor, 0, 1.4))
    assert [(turn.summary, turn.topic) for turn in editor.turns[:3]] == [(True, "Story 0")] * 2 + [(None, None)]
    assert editor.turns[1].text == "Our correspondent has more."


def test_a_merge_keeps_either_summary_mark_and_the_longer_role_and_says_so(editor):
    editor.apply(turn_edits.move_edge(editor, 0, 0.5, is_start=False))
    editor.apply(
        Labeller(editor).label([0], Kind.SUMMARY, True).plus(Labeller(editor).label([0], Kind.ROLE, Role.ANCHOR))
    )
    editor.apply(Labeller(editor).accept([1]).plus(Labeller(editor).label([1], Kind.ROLE, Role.REPORTER)))
    editor.apply(set_note(editor, 1, "check"))
    edit = turn_edits.merge_with_next(editor, 0)
    editor.apply(edit)
    merged = editor.turns[0]
    assert (merged.end, merged.summary, merged.role, merged.speaker) == (4, True, Role.REPORTER, "Reporter 1")
    assert edit.remark == "Merged, keeping the summary mark and the longer turn's role (reporter)"
    assert (editor.notes[0].text, editor.strays) == ("check", [])


def test_a_merge_does_not_give_one_speaker_anothers_role(editor):
    editor.apply(turn_edits.move_edge(editor, 0, 3.5, is_start=False))
    editor.apply(Labeller(editor).label([1], Kind.ROLE, Role.REPORTER))
    editor.apply(edit := turn_edits.merge_with_next(editor, 0))
    assert (editor.turns[0].speaker, editor.turns[0].role) == ("Ada", None)
    assert edit.remark == "Merged, keeping the longer turn's role (none)"


def test_a_remark_over_a_long_turn_keeps_its_own_marks_and_place(project):
    aside = Turn(20, 25, "Guest", id="aside")
    find_again(project, bulletin().with_turns([Turn(0, 60, "Ada", id="long"), aside]))
    editor = AnnotationEditor(project, "monday", "ann")
    editor.apply(
        Labeller(editor).choose(1, Kind.ROLE, Role.SOUNDBITE).plus(turn_edits.set_words(editor, 0, "Corrected"))
    )
    find_again(project, bulletin().with_turns([Turn(0.5, 60, "Ada", id="long"), aside]))
    editor.reload()
    assert [(turn.text, turn.role) for turn in editor.turns] == [("Corrected", None), ("", Role.SOUNDBITE)]
    find_again(project, bulletin().with_turns([Turn(0, 60, "Ada", id="long")]))
    editor.reload()
    assert ([turn.role for turn in editor.turns], [mark.value for mark in editor.strays]) == ([None], ["soundbite"])


def test_a_turn_added_before_analysis_is_not_doubled(project):
    find_again(project, bulletin().with_turns([]))
    editor = AnnotationEditor(project, "monday", "ann")
    editor.apply(turn_edits.add_turn(editor, Span(2.1, 4), "Mine"))
    find_again(project, bulletin())
    assert [turn.speaker for turn in project.labelled("monday", "ann").turns[:3]] == ["Ada", "Mine", "Guest 1"]


def test_a_deleted_turns_marks_are_kept_until_placed(editor):
    editor.apply(Labeller(editor).choose(1, Kind.SUMMARY))
    editor.apply(turn_edits.delete_turn(editor, 1))
    assert [mark.value for mark in editor.strays] == [True]
    editor.apply(turn_edits.place_strays(editor, editor.strays, 0))
    assert (editor.turns[0].summary, editor.strays) == (True, [])


def test_speakers_rename_merge_and_reassign(editor):
    editor.apply(turn_edits.reassign(editor, 4, "Guest 1"))
    editor.apply(turn_edits.rename_speaker(editor, "Guest 1", "Bo"))
    editor.apply(turn_edits.rename_speaker(editor, "Reporter 1", "Bo"))
    editor.apply(turn_edits.rename_speaker(editor, "Bo", "Cy"))
    assert [turn.speaker for turn in editor.turns[:6]] == ["Ada", "Cy", "Cy", "Cy", "Cy", "Reporter 2"]


def test_marks_and_corrections_survive_new_base_turns(editor, project):
    editor.apply(Labeller(editor).choose(0, Kind.SUMMARY).plus(Labeller(editor).label([11], Kind.ROLE, Role.REPORTER)))
    editor.apply(turn_edits.set_words(editor, 2, "My own words."))
    found = [Turn(0.1, 1, "S1"), Turn(1, 1.9, "S1"), Turn(2.1, 8, "S2")]
    find_again(project, editor.base.with_turns(found))
    editor.reload()
    assert [(turn.start, turn.end, turn.summary, turn.text) for turn in editor.turns] == [
        (0.1, 1, True, ""), (1, 1.9, True, ""), (2.1, 4, None, ""), (4, 6, None, "My own words."), (6, 8, None, ""),
    ]  # fmt: skip
    assert [mark.value for mark in editor.strays] == ["reporter"]


def test_changing_one_heir_of_a_mark_leaves_the_other(editor, project):
    editor.apply(Labeller(editor).choose(0, Kind.SUMMARY))
    find_again(project, editor.base.with_turns([Turn(0, 1, "Ada"), Turn(1, 2, "Ada")]))
    editor.reload()
    editor.apply(Labeller(editor).choose(0, Kind.SUMMARY))
    assert [turn.summary for turn in project.labelled("monday", "ann").turns] == [False, True]


def test_marks_follow_a_turn_whose_estimated_times_are_replaced(project):
    guessed = bulletin("guessed")
    project.add(guessed.with_turns(replace(turn, estimated=True) for turn in guessed.turns))
    editor = AnnotationEditor(project, "guessed", "ann")
    editor.apply(Labeller(editor).choose(3, Kind.SUMMARY))
    find_again(project, guessed.with_turns(replace(t, start=t.start + 4, end=t.end + 4) for t in guessed.turns))
    assert [row for row, turn in enumerate(project.labelled("guessed", "ann").turns) if turn.summary] == [3]


def test_a_turn_mended_before_its_words_came_still_gets_them(project):
    find_again(project, bulletin().with_turns([Turn(0, 4, "S1")]))
    editor = AnnotationEditor(project, "monday", "ann")
    editor.apply(turn_edits.split(editor, 0, 2))
    words = (Word(0, 1, "Rain"), Word(3, 4, "fell"))
    find_again(project, bulletin().with_turns([Turn(0, 4, "S1", "Rain fell", words=words, recognised=words)]))
    assert [turn.text for turn in project.labelled("monday", "ann").turns] == ["Rain", "fell"]


EDITS = {
    "summary": lambda editor, row, _: Labeller(editor).choose(row, Kind.SUMMARY),
    "role": lambda editor, row, _: Labeller(editor).choose(row, Kind.ROLE, Role.ANCHOR),
    "topic": lambda editor, row, share: Labeller(editor).start_story(row, f"{share:.1f}"),
    "accept": lambda editor, row, _: Labeller(editor, suggestions(len(editor.turns))).accept([row]),
    "split": lambda editor, row, share: turn_edits.split(
        editor, row, editor.turns[row].start + share * editor.turns[row].duration
    ),
    "merge": lambda editor, row, _: turn_edits.merge_with_next(editor, row),
    "edge": lambda editor, row, share: turn_edits.move_edge(
        editor, row, editor.turns[row].end + 2 * share - 1, is_start=False
    ),
    "add": lambda editor, row, share: turn_edits.add_turn(editor, Span(20 * share, 20 * share + 1), "New"),
    "delete": lambda editor, row, _: turn_edits.delete_turn(editor, row),
    "rename": lambda editor, row, _: turn_edits.rename_speaker(editor, editor.turns[row].speaker, "Ada"),
    "words": lambda editor, row, _: turn_edits.set_words(editor, row, "Other words"),
}


def marked_seconds(editor):
    spans = [turn for turn in editor.turns if turn.summary] + [mark for mark in editor.strays if mark.value is True]
    return {tenth for span in spans for tenth in range(round(span.start * 10), round(span.end * 10))}


@given(st.lists(st.tuples(st.sampled_from(list(EDITS)), st.integers(0, 11), st.floats(0, 1)), max_size=10))
def test_any_edits_are_on_disk_keep_their_marks_and_undo_exactly(steps):
    with tempfile.TemporaryDirectory() as folder:
        project = Project.open_or_create(folder)
        project.add(bulletin(labelled=True), "ann")
        editor = AnnotationEditor(project, "monday", "ann")
        states, history = [editor.turns], History(lambda *_: editor)
        for name, row, share in steps:
            before = marked_seconds(editor)
            with suppress(NewsdeskError):
                if history.apply(editor, EDITS[name](editor, row % len(editor.turns), share), None).edit:
                    states.append(editor.turns)
            assert name in ("summary", "edge") or marked_seconds(editor) >= before
            assert project.labelled("monday", "ann").turns == editor.turns == project.labelled("monday").turns
        for state in reversed(states[:-1]):
            history.undo()
            assert editor.turns == state
        for _ in states[1:]:
            history.redo()
        assert project.labelled("monday", "ann").turns == editor.turns == states[-1]
