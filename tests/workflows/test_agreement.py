import json
import random

import krippendorff
import pytest
from msgspec.structs import replace

from newsdesk.cli.main import main
from newsdesk.core.broadcast import Kind, Role
from newsdesk.core.codebook import Codebook
from newsdesk.core.variables import Unit, Value, Variable
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from newsdesk.project.project import Project
from newsdesk.project.store.entries import AGREED
from newsdesk.project.team.adoption import take_stories
from newsdesk.workflows.teams import agreement, settlement
from tests.building import bulletin

SECTIONS = ["war", "sport", "crime"]
CODEBOOK = Codebook(
    (
        Variable.closed("section", Unit.STORY, SECTIONS),
        Variable.closed("source", Unit.SPEAKER, ["official", "public"]),
        Variable.closed("genre", Unit.BROADCAST, ["bulletin", "magazine"]),
        Variable("tone", Unit.TURN, is_number=True),
        Variable("place", Unit.STORY),
    )
)


@pytest.fixture
def project(tmp_path):
    """Six stories of four ten-second turns, with no labels."""
    project = Project.open_or_create(tmp_path / "project")
    project.set_codebook(CODEBOOK)
    show = bulletin(repeats=2)
    project.add(show.with_turns(replace(t, start=5 * t.start, end=5 * t.end) for t in show.turns))
    return project


def code(project, who, starts=range(0, 24, 4), titles="ABCDEFGH", *, blind=False, **variables):
    """Cuts the stories, and gives each variable's values at their starts, or at the rows of a mapping."""
    editor = AnnotationEditor(project, "monday", who)
    for start, stop, title in zip(starts, [*starts[1:], 24], titles, strict=False):
        editor.apply(Labeller(editor, blind=blind).label(range(start, stop), Kind.TOPIC, title))
    for name, values in variables.items():
        for row, value in values.items() if isinstance(values, dict) else zip(starts, values, strict=False):
            editor.apply(Labeller(editor, blind=blind).choose(row, name, value))
    return editor


def edit(project, who, build):
    editor = AnnotationEditor(project, "monday", who)
    editor.apply(build(editor))


def settle(project, disagreement, answer):
    edit(project, AGREED, lambda editor: disagreement.settled(answer, editor.entries))


def listed(project):
    return [(each.kind, each.turn.start, len(each.turns), each.agreed) for each in agreement(project).disagreements]


def team(project, name):
    return [turn.label(name) for turn in project.labelled("monday").turns]


def test_the_command_counts_each_variable_over_its_own_units(project, capsys):
    ann, bo = ["war", "war", "sport", "crime", "sport", "war"], ["war", "crime", "sport", "war", "sport", "war"]
    code(project, "ann", section=ann, source={0: "official", 2: "public"}, genre=["bulletin"], tone=[0, 1, 5, 2])
    code(project, "bo", section=bo, source={0: "public", 2: "public"}, genre=["magazine"], tone=[0, 2, 4])
    assert main(["agreement", str(project.folder), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    codes = printed["codes"]
    assert {name: each["units"] for name, each in codes.items() if each["units"]} == {
        "section": 6, "source": 2, "genre": 1, "tone": 3, "topic": 6, "story": 23,
    }  # fmt: skip
    assert codes["section"]["alpha"] == pytest.approx(krippendorff.alpha([ann, bo], level_of_measurement="nominal"))
    assert codes["tone"]["alpha"] == pytest.approx(krippendorff.alpha([[0, 1, 5], [0, 2, 4]]))
    assert codes["section"]["confusions"] == [{"values": ["crime", "war"], "units": 2}]
    assert (printed["disagreements"], printed["stories"]["boundary_f1"], printed["pairs"][0]["codes"]) == (6, 1, codes)
    assert main(["agreement", str(project.folder)]) == 0
    assert "section   crime / war" in capsys.readouterr().out


def test_three_coders_are_counted_together_and_in_pairs(project):
    given = {"ann": SECTIONS * 2, "bo": [*SECTIONS, "war", "war", "war"], "cy": ["sport", *SECTIONS[1:]]}
    for who, sections in given.items():
        code(project, who, section=sections)
    report = agreement(project)
    table = [[SECTIONS.index(each) for each in row] + [float("nan")] * (6 - len(row)) for row in given.values()]
    assert report.codes["section"].alpha == pytest.approx(krippendorff.alpha(table, level_of_measurement="nominal"))
    assert [pair.codes["section"].units for pair in report.pairs] == [6, 3, 3]
    assert team(project, "section")[::4] == ["war", "sport", "crime", "war", None, None]


def test_blind_labels_have_a_figure_of_their_own(project):
    for who, first in (("ann", "war"), ("bo", "crime")):
        code(project, who, blind=True, section=[first, "sport", "war"])
        code(project, who, (), section={12: "crime", 16: "sport", 20: "war"})
    section = agreement(project).codes["section"]
    assert (section.units, section.observed, section.blind.units, section.blind.observed) == (6, 5 / 6, 3, 2 / 3)


def test_blind_codes_are_counted_by_stories_that_were_not_cut_blind(project):
    for who in ("ann", "bo"):
        code(project, who)
        code(project, who, (), blind=True, section={0: "war", 4: "war", 8: "sport"})
    codes = agreement(project).codes
    assert [codes[name].blind.units for name in ("section", "topic", "story")] == [3, 0, 0]


def test_topics_that_differ_lower_alpha_and_can_be_settled(project):
    code(project, "ann", titles="ABCDEF")
    code(project, "bo", titles=[" a ", "", "V", "W", "X", "Y"])
    report = agreement(project)
    assert (report.stories.boundary_f1, report.codes["topic"].observed, len(report.disagreements)) == (1, 1 / 6, 5)
    for each, title in zip(report.disagreements, ["", "V", "Neither", "E", "A"], strict=True):
        settle(project, each, title)
    turns = project.labelled("monday").turns
    assert [turn.topic for turn in turns[::4]] == ["A", "", "V", "Neither", "E", "A"]
    assert turns[0].story == turns[-1].story
    after = agreement(project)
    assert [each.agreed for each in after.disagreements] == ["", "V", "Neither", "E", "A"]
    assert (after.conflicts, after.codes) == ((), report.codes)


def test_a_story_cut_a_turn_apart_is_one_disagreement_and_not_one_of_codes(project):
    code(project, "ann", [0, 4, 8], section=SECTIONS)
    code(project, "bo", [0, 3, 8], section=SECTIONS)
    report = agreement(project)
    assert (report.codes["section"].units, report.codes["section"].alpha) == (3, 1)
    assert [each.kind for each in report.disagreements] == ["story", "story"]
    for each in report.disagreements:
        edit(project, AGREED, lambda _, each=each: settlement(each, "bo"))
    assert team(project, "section")[:9] == ["war"] * 3 + ["sport"] * 5 + ["crime"]
    assert agreement(project).ties == 0


def test_the_code_of_a_disputed_story_waits_for_its_start(project):
    code(project, "ann", [0, 16], "AC", section=["war", "crime"])
    code(project, "bo", [0, 10, 16], "ABC", section=["war", "sport", "crime"])
    [start] = agreement(project).disagreements
    settle(project, start, True)
    assert listed(project) == [("story", 100, 1, True), ("section", 100, 6, None)]
    settle(project, start, False)
    assert (listed(project), set(team(project, "section")[:16])) == ([("story", 100, 1, False)], {"war"})


def test_one_ruling_settles_a_whole_speaker_story_or_broadcast(project):
    code(project, "ann", role={0: Role.ANCHOR}, genre=["bulletin"], place=["Leeds", "York"], tone=[0])
    code(project, "bo", role={0: Role.REPORTER}, genre=["magazine"], place=["leeds", "Hull"], tone=[1])
    assert [each[:3] for each in listed(project)] == [
        ("role", 0, 6),
        ("genre", 0, 24),
        ("tone", 0, 1),
        ("place", 40, 4),
    ]
    assert set(team(project, "genre")) == {None}
    for each in agreement(project).disagreements:
        edit(project, AGREED, lambda _, each=each: settlement(each, "ann"))
    assert [each[3] for each in listed(project)] == ["anchor", "bulletin", 0, "York"]
    assert (set(team(project, "genre")), team(project, "place")[3:5]) == ({"bulletin"}, ["Leeds", "York"])


def test_a_ruling_follows_a_value_that_is_renamed(project):
    code(project, "ann", section=["war"])
    code(project, "bo", section=["sport"])
    settle(project, agreement(project).disagreements[0], "crime")
    values = ["war", "sport", Value("courts", formerly=("crime",))]
    project.set_codebook(CODEBOOK.with_variable(Variable.closed("section", Unit.STORY, values)))
    assert (listed(project), team(project, "section")[0]) == ([("section", 0, 4, "courts")], "courts")


def test_a_code_that_only_ran_on_is_not_the_teams(project):
    editor = code(project, "ann", ())
    editor.apply(Labeller(editor).start_story(0, "A"))
    editor.apply(Labeller(editor).choose(0, "section", "war"))
    editor.apply(Labeller(editor).accept(range(4)))
    assert [turn.label("section") for turn in project.training_broadcast("monday").turns] == ["war"] * 4 + [None] * 20


@pytest.mark.parametrize("seed", range(8))
def test_settling_what_is_listed_leaves_no_tie_and_does_not_move_alpha(project, seed):
    chance = random.Random(seed)
    for who in ("ann", "bo", "cy")[: 2 + seed % 2]:
        starts = [0, *sorted(chance.sample(range(1, 24), 4))]
        titles = [chance.choice([title, f"{title}2", ""]) for title in "ABCDE"]
        sources = {row: chance.choice(["official", "public"]) for row in chance.sample(range(24), 5)}
        code(project, who, starts, titles, section=chance.choices(SECTIONS, k=5), source=sources)
    before = report = agreement(project)
    for _ in range(5):
        editor = AnnotationEditor(project, "monday", AGREED)
        for each in (each for each in report.disagreements if each.agreed is None):
            editor.apply(settlement(each, chance.choice(list(each.answers))))
        report = agreement(project)
    assert before.disagreements and None not in [each.agreed for each in report.disagreements]
    assert (report.ties, report.codes) == (0, before.codes)
    assert None not in team(project, Kind.TOPIC)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("winner", "word", "name"), [("ann", "Rhine", "Eve"), ("bo", "Rhone", "Eva")])
def test_conflicting_words_and_names_are_settled_either_way(project, winner, word, name, order):
    for who, river, speaker in (("ann", "Rhine", "Eve"), ("bo", "Rhone", "Eva")):
        edit(project, who, lambda e, river=river: turn_edits.set_words(e, 0, e.turns[0].text.replace("river", river)))
        edit(project, who, lambda e, speaker=speaker: turn_edits.rename_speaker(e, "Ada", speaker))
    clashes = agreement(project).clashes
    assert [(each.kind, each.agreed) for each in clashes] == [("speaker", None), ("cuts and words", None)]
    for each in clashes[::order]:
        edit(project, AGREED, lambda editor, each=each: settlement(each, winner, editor.entries))
    turns = project.labelled("monday").turns
    assert (turns[0].text.split()[1], turns[0].speaker, turns[4].speaker) == (word, name, name)
    assert agreement(project).conflicts_left() == []


@pytest.mark.parametrize(("winner", "count"), [("bo", 23), ("the team", 24)])
def test_a_merge_that_would_cost_a_label_is_settled_either_way(project, winner, count):
    code(project, "ann", tone={5: 1, 6: 2})
    edit(project, "bo", lambda editor: turn_edits.merge_with_next(editor, 5))
    [clash] = agreement(project).clashes
    edit(project, AGREED, lambda _: settlement(clash, winner))
    assert (len(project.labelled("monday").turns), agreement(project).conflicts_left()) == (count, [])


@pytest.mark.parametrize("winner", ["ann", "bo", "cy"])
def test_merges_that_overlap_are_one_choice_and_lose_no_speech(project, winner):
    for row, who in enumerate(("ann", "bo", "cy")):
        edit(project, who, lambda editor, row=row: turn_edits.merge_with_next(editor, row))
    [merged] = (turn for turn in project.labelled("monday", winner).turns if turn.duration == 20)
    [clash] = agreement(project).clashes
    edit(project, AGREED, lambda editor: settlement(clash, winner, editor.entries))
    turns = project.labelled("monday").turns
    assert (merged.start, merged.end) in [(turn.start, turn.end) for turn in turns]
    assert sum(turn.duration for turn in turns) == 240


def test_a_coder_takes_the_teams_stories_with_their_splits_and_no_code(project):
    edit(project, "ann", lambda editor: turn_edits.split(editor, 3, 31))
    ann = code(project, "ann", [0, 4], section=SECTIONS)
    edit(project, "bo", take_stories)
    turns = project.labelled("monday", "bo").turns
    assert [(turn.start, turn.topic) for turn in turns] == [(turn.start, turn.topic) for turn in ann.turns]
    assert not any(turn.codes for turn in turns) and agreement(project).conflicts == ()
    assert take_stories(AnnotationEditor(project, "monday", "bo")).updates == {}
