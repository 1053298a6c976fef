import random

import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Role
from newsdesk.core.codebook import Codebook
from newsdesk.core.mark import Origin
from newsdesk.core.span import Span
from newsdesk.core.suggestion import Guess, Suggestion
from newsdesk.core.variables import Unit, Variable, unit_rows
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller

# Each variable is named after its unit.
NAMES = {unit: f"of {unit.value}" for unit in Unit}
TURN, SPEAKER, STORY, BROADCAST = NAMES.values()


@pytest.fixture
def editor(project):
    project.set_codebook(Codebook(tuple(Variable.closed(name, unit, "abc") for unit, name in NAMES.items())))
    return AnnotationEditor(project, "monday", "ann")


def suggestions(*sureness):
    """Three stories of four turns, of which the model is sure in all but their code."""
    sure = Suggestion(0, False, Role.ANCHOR, 1.0)
    return [
        replace(sure, topic=f"Story {row // 4}", story_start=float(row % 4 == 0), codes={STORY: guess})
        for row in range(12)
        for guess in [Guess("abc"[row // 4], (sureness or [0.6] * 3)[row // 4])]
    ]


def line(editor, name):
    return "".join(turn.label(name) or "." for turn in editor.turns)


def do(editor, method, *arguments, suggested=()):
    return editor.apply(getattr(Labeller(editor, suggested), method)(*arguments))


def mark_stories(editor, *titles):
    for number, title in enumerate(titles):
        do(editor, "start_story", 4 * number, title)


@pytest.mark.parametrize(
    ("name", "coded"),
    [(TURN, ".a.........."), (SPEAKER, ".a.a........"), (STORY, "aaaa....aaaa"), (BROADCAST, "a" * 12)],
)
def test_a_code_goes_to_all_its_unit_and_is_cleared_from_it(editor, name, coded):
    mark_stories(editor, "Flood", "Budget", "Flood")
    do(editor, "choose", 1, name, "a")
    assert line(editor, name) == coded
    do(editor, "choose", 1, name, None)
    assert line(editor, name) == "." * 12


def test_with_no_story_marked_a_code_runs_on_to_the_next(editor):
    for row, value in ((0, "a"), (8, "c"), (4, "b")):
        do(editor, "choose", row, STORY, value)
    assert line(editor, STORY) == "aaaabbbbcccc"


def test_coding_a_suggested_story_accepts_its_extent(editor):
    do(editor, "choose", 5, STORY, "c", suggested=suggestions())
    assert [turn.topic for turn in editor.turns[3:9]] == [None, *["Story 1"] * 4, None]
    assert line(editor, STORY) == "....cccc...."


@pytest.mark.parametrize(("coded_at", "after"), [(1, "aaaa........"), (6, "....aaaaaaaa")])
def test_a_code_stays_with_the_part_of_a_split_story_in_which_it_was_given(editor, coded_at, after):
    mark_stories(editor, "Flood")
    do(editor, "choose", coded_at, STORY, "a")
    change = do(editor, "start_story", 4, "Budget")
    assert line(editor, STORY) == after
    editor.revert(change)
    assert line(editor, STORY) == "a" * 12


def test_a_story_that_is_retitled_joined_or_returns_has_one_code(editor):
    mark_stories(editor, "Flood", "Budget", "Harvest")
    do(editor, "choose", 4, STORY, "b")
    do(editor, "choose", 8, STORY, "c")
    do(editor, "start_story", 4, "Taxes")
    assert line(editor, STORY) == "....bbbbcccc"
    do(editor, "rename_story", 0, "Harvest")
    assert line(editor, STORY) == "ccccbbbbcccc"
    assert "was “b”" in do(editor, "continue_story", 4).edit.remark
    assert line(editor, STORY) == "c" * 12


def test_codes_follow_turns_from_speaker_to_speaker(editor):
    for row, name, value in ((0, SPEAKER, "a"), (1, SPEAKER, "b"), (0, BROADCAST, "c")):
        do(editor, "choose", row, name, value)
    editor.apply(turn_edits.reassign(editor, 4, "Somebody"))
    editor.apply(turn_edits.reassign(editor, 3, "Ada"))
    editor.apply(turn_edits.rename_speaker(editor, "Reporter 2", "Reporter 1"))
    editor.apply(turn_edits.add_turn(editor, Span(30, 31), "Ada"))
    assert (line(editor, SPEAKER), line(editor, BROADCAST)) == ("ab.a.b.ba...a", "c" * 13)


@pytest.mark.parametrize("seed", range(5))
def test_through_any_edits_a_unit_has_one_code_and_undo_takes_them_all_back(project, editor, seed):
    rng = random.Random(seed)
    mark_stories(editor, "Flood")
    edits = [
        lambda row: Labeller(editor).choose(row, rng.choice([STORY, SPEAKER, BROADCAST]), rng.choice("abc")),
        lambda row: Labeller(editor).choose(row, STORY, rng.choice("abc")),
        lambda row: Labeller(editor).start_story(row, rng.choice(["Flood", "Budget", "Harvest"])),
        lambda row: Labeller(editor).continue_story(row),
        lambda row: Labeller(editor).rename_story(row, rng.choice(["Flood", "Taxes"])),
        lambda row: turn_edits.reassign(editor, row, rng.choice(["Ada", "Eve"])),
        lambda row: turn_edits.rename_speaker(editor, editor.turns[row].speaker, rng.choice(["Ada", "Eve"])),
    ]
    before, changes = editor.turns, []
    for _ in range(30):
        changes.append(editor.apply(rng.choice(edits)(rng.randrange(12))))
        for unit, name in NAMES.items():
            assert all(
                len({editor.turns[row].label(name) for row in rows}) == 1 for rows in unit_rows(editor.turns, unit)
            )
    assert project.labelled("monday", "ann").turns == editor.turns
    for change in reversed(changes):
        editor.revert(change)
    assert editor.turns == before


def test_a_merged_turn_takes_no_code_from_another_story(editor):
    mark_stories(editor, "Flood", "Budget")
    do(editor, "choose", 4, STORY, "b")
    editor.apply(turn_edits.move_edge(editor, 3, 8.5, is_start=False))
    editor.apply(turn_edits.merge_with_next(editor, 3))
    assert (editor.turns[3].topic, line(editor, STORY)) == ("Flood", "....bbbbbbb")


def test_accepting_a_turn_takes_its_code_for_as_much_of_the_story_as_is_labelled(editor):
    do(editor, "accept", [5], suggested=suggestions())
    assert line(editor, STORY) == ".....b......"
    do(editor, "start_story", 8, "Harvest", suggested=suggestions())
    do(editor, "accept", [8], suggested=suggestions())
    assert line(editor, STORY) == ".....b..cccc"
    assert {mark.how for mark in editor.marks.values() if mark.kind == STORY} == {Origin.ACCEPTED}


def test_a_story_shows_one_code_and_none_that_the_codebook_has_lost(editor):
    mark_stories(editor, "Flood")
    stale = [
        replace(each, codes=each.codes | {"gone": Guess("a", 1), TURN: Guess("z", 1)})
        for each in suggestions(0.5, 0.9, 0.6)
    ]
    labeller = Labeller(editor, stale)
    assert all(labeller.shown(row).codes == {STORY: "b"} for row in range(12))
    assert labeller.confidence(0, STORY) == pytest.approx(0.3)
    assert Labeller(editor, stale, blind=True).shown(0).codes == {}


def test_doubtful_codes_are_visited_once_a_story_and_only_sure_ones_accepted(editor):
    labeller = Labeller(editor, suggestions(0.95, 0.4, 0.6))
    assert (labeller.most_doubtful(), labeller.most_doubtful([4])) == (4, 8)
    editor.apply(labeller.accept_confident())
    assert line(editor, STORY) == "aaaa........"


def test_renaming_a_suggested_story_from_its_middle_keeps_it_whole(editor):
    do(editor, "rename_story", 6, "Taxes", suggested=suggestions())
    labeller = Labeller(editor, suggestions())
    assert [(story.title, rows.start) for story, rows in labeller.runs] == [
        ("Story 0", 0),
        ("Taxes", 4),
        ("Story 2", 8),
    ]
