import random
import shutil
import subprocess

import pytest
from msgspec.structs import replace

from newsdesk.core.codebook import NEWS, Codebook
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.variables import Unit, Value, Variable
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from newsdesk.project.project import Project
from newsdesk.project.store.folder import DamagedFileError
from newsdesk.project.team.merging import merge
from tests.building import bulletin


def sections(*values, name="section"):
    return Variable.closed(name, Unit.STORY, values)


def code(project, annotator, *values, name="section"):
    editor = AnnotationEditor(project, "monday", annotator)
    for row, value in enumerate(values):
        if value is not None:
            editor.apply(Labeller(editor).label([row], name, value))


def codes(project, annotator="ann", name="section"):
    return [turn.label(name) for turn in Project.open(project.folder).labelled("monday", annotator).turns[:3]]


def annotators_files(project):
    return {path: path.read_bytes() for path in project.folder.glob("annotators/*/*")}


def copy_of(project):
    return Project.open(shutil.copytree(project.folder, project.folder.with_name("copy")))


@pytest.fixture(autouse=True)
def coded(project):
    project.set_codebook(Codebook((sections("war", "sport", "arts"),)))
    code(project, "ann", "war", "sport", "arts")
    code(project, "bo", "sport", "war")


@pytest.mark.parametrize(
    ("change", "name", "ann", "bo"),
    [
        (
            lambda c: c.renaming_value("section", "war", "conflict"),
            "section",
            "conflict sport arts",
            "sport conflict -",
        ),
        (lambda c: c.renaming_value("section", "war", "War"), "section", "War sport arts", "sport War -"),
        (lambda c: c.renaming_value("section", "sport", "ARTS"), "section", "war arts arts", "arts war -"),
        (lambda c: c.without("section", "war"), "section", "- sport arts", "sport - -"),
        (lambda c: c.renaming("section", "desk"), "desk", "war sport arts", "sport war -"),
        (lambda c: c.without("section"), "section", "- - -", "- - -"),
    ],
)
def test_everybodys_labels_follow_a_change_and_its_undo_and_no_annotators_file_is_written(
    project, change, name, ann, bo
):
    files, before = annotators_files(project), project.codebook
    made = project.codebook_log.change(change)
    assert [" ".join(each or "-" for each in codes(project, who, name)) for who in ("ann", "bo")] == [ann, bo]
    project.codebook_log.revert(made)
    assert (project.codebook, codes(project)) == (before, ["war", "sport", "arts"])
    assert annotators_files(project) == files


def test_a_name_that_is_used_again_takes_no_old_labels(project):
    project.set_codebook(project.codebook.renaming_value("section", "war", "conflict"))
    project.set_codebook(Codebook((sections("conflict", "sport", "arts", "war"),)))
    code(project, "ann", None, "war")
    assert codes(project) == ["conflict", "war", "arts"]
    project.set_codebook(project.codebook.without("section", "war"), removing=True)
    assert codes(project) == ["conflict", None, "arts"]


def test_a_codebook_with_no_place_for_labels_is_refused_and_else_they_return_with_their_value(project):
    whole = project.codebook
    with pytest.raises(NewsdeskError, match=r"section “war” \(2 turns\)"):
        project.set_codebook(whole.without("section", "war"))
    assert project.codebook == whole
    assert "Set aside" in project.set_codebook(Codebook(), removing=True)[0]
    project.set_codebook(whole)
    assert codes(project, "bo") == ["sport", "war", None]


@pytest.mark.parametrize(
    "change", [lambda c: c.renaming_value("section", "war", "arts"), lambda c: c.without("section", "war")]
)
def test_edits_made_meanwhile_do_not_cost_a_merged_or_removed_label(project, change):
    made = project.codebook_log.change(change)
    editor = AnnotationEditor(project, "monday", "ann")
    editor.revert(editor.apply(Labeller(editor).label([0], "section", "sport")))
    editor.apply(turn_edits.split(editor, 0, 1.0))
    project.codebook_log.revert(made)
    assert codes(project) == ["war", "war", "sport"]


def test_a_label_given_after_a_rename_can_be_undone_and_redone(project):
    project.set_codebook(project.codebook.renaming_value("section", "war", "conflict").renaming("section", "desk"))
    editor = AnnotationEditor(project, "monday", "ann")
    undoing = editor.revert(editor.apply(Labeller(editor).label([1], "desk", "conflict")))
    assert codes(project, name="desk")[1] == "sport"
    editor.revert(undoing)
    assert codes(project, name="desk")[1] == "conflict"


def test_merged_variables_pool_their_values_and_the_later_label_holds(project):
    project.set_codebook(project.codebook.with_variable(sections("War", "health", name="desk")))
    code(project, "bo", "health", None, "War", name="desk")
    made = project.codebook_log.change(lambda codebook: codebook.renaming("desk", "section"))
    assert codes(project, "bo") == ["health", "war", "war"]
    project.codebook_log.revert(made)
    assert (codes(project, "bo"), codes(project, "bo", "desk")) == (["sport", "war", None], ["health", None, "War"])
    assert list(project.variables["section"].values) == ["war", "sport", "arts"]


def test_text_becomes_values_and_numbers_where_it_can(project):
    project.set_codebook(project.codebook.with_variable(Variable("age", Unit.TURN)))
    code(project, "ann", "0", "Old", "3,5", name="age")
    project.set_codebook(project.codebook.with_variable(Variable("age", Unit.TURN, is_number=True)), removing=True)
    assert codes(project, name="age") == [0, None, 3.5]
    project.set_codebook(project.codebook.with_variable(sections("old", "0", name="age")), removing=True)
    assert codes(project, name="age") == ["0", "old", None]


def test_work_done_in_a_copy_under_old_names_arrives_under_the_new(project):
    copy = copy_of(project)
    project.set_codebook(project.codebook.renaming_value("section", "war", "conflict").renaming("section", "desk"))
    copy.set_codebook(Codebook((sections(Value("war", "Fighting"), "sport", "arts", "health"),)))
    code(copy, "cy", "war", "health")
    merge(project, copy)
    merge(copy, project)
    assert codes(project, "cy", "desk") == codes(copy, "cy", "desk") == ["conflict", "health", None]
    assert project.codebook == copy.codebook
    assert project.variables["desk"].values["conflict"].description == "Fighting"


def test_a_merge_says_when_one_copy_has_used_what_the_other_removed(project):
    copy = copy_of(project)
    project.set_codebook(project.codebook.without("section", "arts"), removing=True)
    code(copy, "cy", "arts")
    assert "section “arts” (2 turns)" in merge(project, copy).notes[-1]


def test_copies_that_merge_two_values_each_into_the_other_keep_one(project):
    copy = copy_of(project)
    project.set_codebook(project.codebook.renaming_value("section", "war", "sport"))
    copy.set_codebook(copy.codebook.renaming_value("section", "sport", "war"))
    merge(project, copy)
    first, second, _ = codes(project)
    assert first == second and list(project.variables["section"].values) == [first, "arts"]


@pytest.mark.parametrize("seed", range(6))
def test_copies_that_rename_and_merge_at_random_come_to_agree_and_lose_no_label(project, seed):
    rng, copies = random.Random(seed), [project, copy_of(project)]
    for _ in range(8):
        each = rng.choice(copies)
        [variable] = each.codebook.variables
        old, new = rng.choice(list(variable.values)), rng.choice(["war", "sport", "arts", "x", "y"])
        renamed = each.codebook.renaming_value(variable.name, old, new)
        each.set_codebook(renamed.renaming(variable.name, rng.choice(["section", "desk"])))
    merge(*copies)
    merge(*reversed(copies))
    [variable] = project.codebook.variables
    assert copies[1].codebook == project.codebook
    assert set(codes(project, name=variable.name)) == set(variable.values)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_merges_two_changed_codebooks_without_a_conflict(project):
    def git(where, *words):
        identity = ("-c", "user.name=a", "-c", "user.email=a@example.org")
        subprocess.run(["git", *identity, *words], cwd=where.folder, check=True, capture_output=True)

    for words in ("init", "add -A", "commit -m first"):
        git(project, *words.split())
    copy = copy_of(project)
    project.set_codebook(project.codebook.renaming_value("section", "war", "conflict"))
    copy.set_codebook(copy.codebook.renaming_value("section", "sport", "games"))
    for where in (project, copy):
        git(where, "add", "-A")
        git(where, "commit", "-m", "more")
    git(project, "pull", "--no-rebase", "--no-edit", str(copy.folder))
    assert codes(project) == ["conflict", "games", "arts"]


def test_imported_codes_take_the_codebooks_spelling_and_add_what_it_lacks(project):
    project.set_codebook(project.codebook.renaming_value("section", "war", "conflict"))
    given = [{"Section": "WAR", "age": 0}, {"section": "Health"}, {"section": "arts"}]
    turns = [replace(turn, codes=each) for turn, each in zip(bulletin().turns, given, strict=False)]
    turns[2] = replace(turns[2], predicted=("section",), note="Check this")
    added = project.add(bulletin().with_turns([*turns, *bulletin().turns[3:]]), "cy")
    assert (codes(project, "cy"), codes(project, "cy", "age")) == (["conflict", "Health", None], [0, None, None])
    assert project.labelled("monday", "cy").turns[2].note == "Check this"
    assert "“Health”" in added.changes[0] and "age" in added.changes[1]


def test_a_removed_broadcast_comes_back_under_todays_names(project):
    kept = project.remove("monday")
    project.set_codebook(project.codebook.renaming_value("section", "war", "conflict"))
    merge(project, kept)
    assert codes(project) == ["conflict", "sport", "arts"]


def test_a_damaged_change_is_named_and_restored(project):
    project.set_codebook(replace(NEWS, variables=(*project.codebook.variables, *NEWS.variables[1:])))
    path = max(project.folder.glob("codebook/*"))
    path.write_text('[{"of": ["tone"], "set": {"unit": "week"}}]')
    with pytest.raises(DamagedFileError, match=path.name):
        codes(project)
    project.restore(path)
    assert list(Project.open(project.folder).variables)[3:] == ["section", "source type", "tone"]
