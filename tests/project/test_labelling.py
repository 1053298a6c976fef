from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Role, story_runs
from newsdesk.core.mark import Origin
from newsdesk.core.suggestion import Suggestion, filled
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from tests.building import bulletin

RETURNING = [
    Suggestion(0.3, False, Role.REPORTER, 0.95, title, float(row == 0))
    for title in ("Rain", "Tax", "Rain")
    for row in range(4)
]


def suggestions(count=12):
    return [
        Suggestion(
            0.95 if row % 4 == 0 else 0.3, row % 4 == 0, Role.REPORTER, 0.95, f"Story {row // 4}", 0.7 * (row % 4 == 0)
        )
        for row in range(count)
    ]


def start(editor, titles, suggested=()):
    """What the last edit has to say."""
    for row, title in titles.items():
        editor.apply(edit := Labeller(editor, suggested).start_story(row, title))
    return edit.remark


def stories(editor):
    """As stored: the row at which each stretch starts, with its id and title."""
    turns = editor.project.labelled(editor.id, editor.annotator).turns
    return [(rows.start, *story) for story, rows in story_runs(turn.story for turn in turns) if story]


def test_a_role_goes_to_all_the_speakers_turns(editor):
    editor.apply(Labeller(editor).choose(0, Kind.ROLE, Role.ANCHOR))
    assert [row for row, turn in enumerate(editor.turns) if turn.role] == [0, 4, 8]


def test_a_topic_runs_to_the_next_story(editor):
    for row, topic in ((8, "Harvest"), (0, "Flood"), (4, "")):
        editor.apply(Labeller(editor).start_story(row, topic))
    assert [turn.topic for turn in editor.turns] == ["Flood"] * 4 + [""] * 4 + ["Harvest"] * 4


def test_a_topic_does_not_train_past_the_last_turn_reached(editor, project):
    editor.apply(Labeller(editor).start_story(0, "Flood"))
    editor.apply(Labeller(editor).accept([2]))
    [broadcast] = project.training_broadcasts()
    assert [turn.topic for turn in broadcast.turns] == ["Flood"] * 3 + [None] * 9
    assert [turn.summary for turn in broadcast.turns] == [None, None, False] + [None] * 9


def test_accepting_never_overwrites_and_records_how_labels_were_made(editor):
    editor.apply(Labeller(editor, suggestions(), blind=True).label([0], Kind.ROLE, Role.ANCHOR))
    editor.apply(Labeller(editor, suggestions()).accept([0]))
    made = {kind: (mark.value, mark.how) for (_, kind), mark in editor.marks.items()}
    assert made == {
        Kind.ROLE: ("anchor", Origin.BLIND),
        Kind.SUMMARY: (True, Origin.ACCEPTED),
        Kind.TOPIC: ("Story 0", Origin.ACCEPTED),
    }


def test_blind_accepts_nothing_that_the_model_suggests(editor):
    editor.apply(Labeller(editor, suggestions(), blind=True).accept([0]))
    assert (editor.turns[0].summary, editor.turns[0].role, editor.turns[0].topic) == (False, None, None)


def test_only_confident_suggestions_are_accepted_in_one_step(editor):
    change = editor.apply(Labeller(editor, suggestions()).accept_confident())
    assert [turn.summary for turn in editor.turns] == [True, None, None, None] * 3
    assert [turn.topic for turn in editor.turns] == ["Story 0"] * 4 + [None] * 8
    editor.revert(change)
    assert editor.turns == bulletin().turns


def test_a_suggested_story_does_not_melt_into_a_labelled_namesake(editor):
    editor.apply(Labeller(editor, suggestions()).start_story(0, "Story 1"))
    assert Labeller(editor, suggestions()).story(0) == range(4)


def test_a_new_suggested_title_does_not_split_a_story_accepted_in_the_middle(editor):
    editor.apply(Labeller(editor, suggestions()).accept([6]))
    retitled = [replace(each, topic=f"New {each.topic}") for each in suggestions()]
    assert [story.title for story in Labeller(editor, retitled).stories[3:9]] == [
        "New Story 0",
        *["Story 1"] * 4,
        "New Story 2",
    ]


def test_a_story_takes_the_id_of_its_first_turn_and_keeps_it_when_renamed(editor):
    start(editor, {0: "Flood", 4: "Budget"})
    editor.apply(Labeller(editor).rename_story(6, "Taxes"))
    assert stories(editor) == [(0, "t0", "Flood"), (4, "t8000", "Taxes")]


def test_an_id_that_another_story_has_is_not_given_again(editor):
    start(editor, {0: "Flood", 4: "Budget", 8: "Flood"})
    start(editor, {0: "Headlines"})
    assert stories(editor) == [(0, "t0-2", "Headlines"), (4, "t8000", "Budget"), (8, "t0", "Flood")]


def test_a_neighbours_title_gives_two_stories_until_they_are_joined(editor):
    assert "Two stories" in start(editor, {0: "Flood", 8: "Budget", 4: "Flood"})
    assert stories(editor) == [(0, "t0", "Flood"), (4, "t8000", "Flood"), (8, "t16000", "Budget")]
    editor.apply(Labeller(editor).continue_story(5))
    assert stories(editor) == [(0, "t0", "Flood"), (8, "t16000", "Budget")]


def test_typing_a_storys_own_title_at_its_start_changes_no_story(editor):
    start(editor, {0: "Flood", 4: "Budget", 8: "Flood"})
    before = stories(editor)
    assert (start(editor, {8: "Flood", 0: "Flood"}), stories(editor)) == ("", before)


def test_the_title_of_a_story_elsewhere_makes_it_return(editor):
    assert start(editor, {0: "Flood", 4: "", 8: "Flood"}) == "“Flood” returns: this is the same story as at 0:00"
    editor.apply(Labeller(editor).rename_story(9, "River"))
    assert stories(editor) == [(0, "t0", "River"), (4, "", ""), (8, "t0", "River")]


def test_renaming_parts_neighbours_and_unites_others(editor):
    start(editor, {0: "Flood", 4: "Budget", 8: "Harvest"})
    editor.apply(edit := Labeller(editor).rename_story(8, "Flood"))
    assert "returns" in edit.remark
    editor.apply(edit := Labeller(editor).rename_story(4, "Flood"))
    assert "Two stories" in edit.remark
    assert stories(editor) == [(0, "t0", "Flood"), (4, "t8000", "Flood"), (8, "t0", "Flood")]


def test_renaming_one_of_two_namesakes_spares_the_other(editor):
    start(editor, {0: "Flood", 4: "Flood"})
    editor.apply(Labeller(editor).rename_story(0, "River"))
    assert stories(editor) == [(0, "t0", "River"), (4, "t8000", "Flood")]


def test_joining_namesakes_keeps_a_returning_story_whole(editor):
    start(editor, {0: "Flood", 4: "Budget", 8: "Flood", 6: "Flood"})
    editor.apply(Labeller(editor).continue_story(8))
    assert stories(editor) == [(0, "t12000", "Flood"), (4, "t8000", "Budget"), (6, "t12000", "Flood")]


def test_an_imported_story_is_renamed_without_losing_its_id_or_how_it_was_made(project):
    project.add(bulletin("tuesday", labelled=True), "ann")
    editor = AnnotationEditor(project, "tuesday", "ann")
    was = editor.turns[0].story.id
    editor.apply(Labeller(editor).rename_story(0, "Budget"))
    assert stories(editor)[0] == (0, was, "Budget") and len(stories(editor)) == 3
    assert {mark.how for mark in editor.marks.values()} == {Origin.IMPORTED}


def test_accepted_stories_keep_their_ids_and_returns(editor):
    editor.apply(Labeller(editor, RETURNING).accept(range(12)))
    assert stories(editor) == [(0, "t0", "Rain"), (4, "t8000", "Tax"), (8, "t0", "Rain")]


def test_a_suggested_story_can_be_cut_in_two_with_one_title(editor):
    start(editor, {6: "Tax"}, RETURNING)
    assert [(rows.start, story.title) for story, rows in Labeller(editor, RETURNING).runs][1:3] == [
        (4, "Tax"),
        (6, "Tax"),
    ]


STEPS = {
    "accept": lambda labeller, row, _: labeller.accept([row]),
    "summary": lambda labeller, row, _: labeller.choose(row, Kind.SUMMARY),
    "role": lambda labeller, row, _: labeller.choose(row, Kind.ROLE, Role.ANCHOR),
    "clear": lambda labeller, row, _: labeller.clear(row),
    "join": lambda labeller, row, _: labeller.continue_story(row),
    "start": Labeller.start_story,
    "rename": Labeller.rename_story,
}


@given(st.lists(st.tuples(st.sampled_from(list(STEPS)), st.integers(0, 11), st.sampled_from(["Rain", "Tax", "X", ""]))))
def test_after_any_keys_an_id_has_one_title_and_the_turns_show_as_filled(project, steps):
    editor = AnnotationEditor(project, "monday", "ann", save=lambda _: None)
    labeller = Labeller(editor, RETURNING)
    for step, row, title in steps:
        labeller = labeller.after(editor.apply(STEPS[step](labeller, row, title)))
        assert tuple(map(labeller.shown, range(12))) == filled(editor.turns, RETURNING)
        labelled = {turn.story for turn in editor.turns} - {None}
        assert len(labelled) == len(dict(labelled))
