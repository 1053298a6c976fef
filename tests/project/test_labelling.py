"""Stories are things with ids, and titles are only what they are called."""

from hypothesis import given
from hypothesis import strategies as st

from newsdesk.core.broadcast import Kind, Role, story_runs
from newsdesk.core.mark import Origin
from newsdesk.core.suggestion import Suggestion, filled
from newsdesk.project.desk import Desk
from newsdesk.project.labelling import Labeller
from tests.building import bulletin

SUGGESTED = [
    Suggestion(0.3, False, Role.REPORTER, 0.95, title, float(row == 0))
    for title in ("Rain", "Tax", "Rain")
    for row in range(4)
]


def start(desk, titles, suggestions=()):
    """What the last edit has to say."""
    for row, title in titles.items():
        desk.apply(edit := Labeller(desk, suggestions).start_story(row, title))
    return edit.remark


def stories(desk):
    """As stored: the row at which each stretch starts, with its id and title."""
    turns = desk.project.labelled(desk.id, desk.annotator).turns
    return [(rows.start, *story) for story, rows in story_runs(turn.story for turn in turns) if story]


def test_a_story_takes_the_id_of_its_first_turn_and_keeps_it_when_renamed(desk):
    start(desk, {0: "Flood", 4: "Budget"})
    desk.apply(Labeller(desk).rename_story(6, "Taxes"))
    assert stories(desk) == [(0, "t0", "Flood"), (4, "t8000", "Taxes")]


def test_an_id_that_another_story_has_is_not_given_again(desk):
    start(desk, {0: "Flood", 4: "Budget", 8: "Flood"})
    start(desk, {0: "Headlines"})
    assert stories(desk) == [(0, "t0-2", "Headlines"), (4, "t8000", "Budget"), (8, "t0", "Flood")]


def test_a_neighbours_title_gives_two_stories_until_they_are_joined(desk):
    assert "Two stories" in start(desk, {0: "Flood", 8: "Budget", 4: "Flood"})
    assert stories(desk) == [(0, "t0", "Flood"), (4, "t8000", "Flood"), (8, "t16000", "Budget")]
    desk.apply(Labeller(desk).continue_story(5))
    assert stories(desk) == [(0, "t0", "Flood"), (8, "t16000", "Budget")]


def test_typing_a_storys_own_title_at_its_start_changes_no_story(desk):
    start(desk, {0: "Flood", 4: "Budget", 8: "Flood"})
    before = stories(desk)
    assert (start(desk, {8: "Flood", 0: "Flood"}), stories(desk)) == ("", before)


def test_the_title_of_a_story_elsewhere_makes_it_return(desk):
    assert start(desk, {0: "Flood", 4: "", 8: "Flood"}) == "“Flood” returns: this is the same story as at 0:00"
    desk.apply(Labeller(desk).rename_story(9, "River"))
    assert stories(desk) == [(0, "t0", "River"), (4, "", ""), (8, "t0", "River")]


def test_renaming_parts_neighbours_and_unites_others(desk):
    start(desk, {0: "Flood", 4: "Budget", 8: "Harvest"})
    desk.apply(edit := Labeller(desk).rename_story(8, "Flood"))
    assert "returns" in edit.remark
    desk.apply(edit := Labeller(desk).rename_story(4, "Flood"))
    assert "Two stories" in edit.remark
    assert stories(desk) == [(0, "t0", "Flood"), (4, "t8000", "Flood"), (8, "t0", "Flood")]


def test_renaming_one_of_two_namesakes_spares_the_other(desk):
    start(desk, {0: "Flood", 4: "Flood"})
    desk.apply(Labeller(desk).rename_story(0, "River"))
    assert stories(desk) == [(0, "t0", "River"), (4, "t8000", "Flood")]


def test_joining_namesakes_keeps_a_returning_story_whole(desk):
    start(desk, {0: "Flood", 4: "Budget", 8: "Flood", 6: "Flood"})
    desk.apply(Labeller(desk).continue_story(8))
    assert stories(desk) == [(0, "t12000", "Flood"), (4, "t8000", "Budget"), (6, "t12000", "Flood")]


def test_an_imported_story_is_renamed_without_losing_its_id_or_how_it_was_made(project):
    project.add(bulletin("tuesday", labelled=True), "ann")
    desk = Desk(project, "tuesday", "ann")
    was = desk.turns[0].story.id
    desk.apply(Labeller(desk).rename_story(0, "Budget"))
    assert stories(desk)[0] == (0, was, "Budget") and len(stories(desk)) == 3
    assert {mark.how for mark in desk.marks.values()} == {Origin.IMPORTED}


def test_accepted_stories_keep_their_ids_and_returns(desk):
    desk.apply(Labeller(desk, SUGGESTED).accept(range(12)))
    assert stories(desk) == [(0, "t0", "Rain"), (4, "t8000", "Tax"), (8, "t0", "Rain")]


def test_a_suggested_story_can_be_cut_in_two_with_one_title(desk):
    start(desk, {6: "Tax"}, SUGGESTED)
    assert [(rows.start, story.title) for story, rows in Labeller(desk, SUGGESTED).runs][1:3] == [(4, "Tax"), (6, "Tax")]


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
    desk = Desk(project, "monday", "ann", save=lambda _: None)
    labeller = Labeller(desk, SUGGESTED)
    for step, row, title in steps:
        labeller = labeller.after(desk.apply(STEPS[step](labeller, row, title)))
        assert tuple(map(labeller.shown, range(12))) == filled(desk.turns, SUGGESTED)
        labelled = {turn.story for turn in desk.turns} - {None}
        assert len(labelled) == len(dict(labelled))
