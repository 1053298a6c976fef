"""What git and sync tools leave when two computers change one file."""

import shutil
import subprocess

import pytest

from newsdesk.core.broadcast import Kind, Turn
from newsdesk.core.errors import FileError
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from newsdesk.project.project import Project
from newsdesk.project.team.adoption import adopt_turns
from tests.building import bulletin, find_again

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def git(project, *arguments, check=True):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *settings, *arguments], cwd=project.folder, check=check, capture_output=True)


def commit(project):
    git(project, "add", "-A")
    git(project, "commit", "-m", "Work")


def mark(project, row):
    editor = AnnotationEditor(project, "monday", "ann")
    editor.apply(Labeller(editor).label([row], Kind.SUMMARY, True))
    return editor


def marked(project):
    return [row for row, turn in enumerate(project.labelled("monday", "ann").turns) if turn.summary]


def copy_of(project):
    return Project.open(shutil.copytree(project.folder, project.folder.with_name("elsewhere")))


@needs_git
@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_conflict_markers_are_two_histories(project, style):
    git(project, "init", "-b", "main")
    mark(project, 0)
    commit(project)
    clone = copy_of(project)
    for side, row, word in ((project, 1, "river"), (clone, 2, "banks")):
        editor = mark(side, row)
        editor.apply(turn_edits.set_words(editor, 0, editor.turns[0].text.replace(word, word.upper())))
        adopt_turns(side, "monday", "ann")
        find_again(side, bulletin().with_turns([*bulletin().turns, Turn(24, 24 + row, "Ada", "Good night.")]))
        commit(side)
    git(project, "-c", f"merge.conflictstyle={style}", "pull", "--no-rebase", str(clone.folder), check=False)
    files = [project.files.broadcast("monday"), *project.folder.glob("annotators/*/monday.json")]
    assert [b"<<<<<<<" in path.read_bytes() for path in files] == [True] * 3
    turns = project.labelled("monday").turns
    assert (marked(project), turns[0].text[:29], turns[-1].end) == ([0, 1, 2], "The RIVER rose over its BANKS", 26)
    assert b"<<<<<<<" not in mark(project, 3).file.path.read_bytes() and marked(project) == [0, 1, 2, 3]


@needs_git
@pytest.mark.parametrize("marked_on_main", [[], [0]])
def test_a_switch_of_branch_brings_no_marks_along(project, marked_on_main):
    git(project, "init", "-b", "main")
    for row in marked_on_main:
        mark(project, row)
    commit(project)
    git(project, "switch", "-c", "trial")
    editor = mark(project, 5)
    change = editor.apply(Labeller(editor).label([5], Kind.SUMMARY, False))
    commit(project)
    git(project, "switch", "main")
    assert editor.changed_elsewhere()
    editor.reload()
    editor.revert(change)
    assert not git(project, "status", "--porcelain").stdout
    editor.apply(Labeller(editor).label([7], Kind.SUMMARY, True))
    assert marked(project) == [*marked_on_main, 7] and editor.turns[5].summary is None


@pytest.mark.parametrize(
    "ending", [" (Ann's conflicted copy 2026-03-02)", ".sync-conflict-20260302-101010-ABCDEFG", "-LAPTOP", " (1)", " 2"]
)
def test_a_conflict_copy_is_merged_and_is_no_second_broadcast(project, ending):
    elsewhere = copy_of(project)
    editor, theirs = mark(project, 1), mark(elsewhere, 2)
    project.add(bulletin("monday-evening", labelled=True), "ann")
    shutil.copy(theirs.file.path, copy := editor.file.path.with_stem(f"monday{ending}"))
    shutil.copy(base := project.files.broadcast("monday"), base.with_stem(f"monday{ending}"))
    assert editor.changed_elsewhere()
    assert (project.broadcast_ids(), marked(project)) == (["monday", "monday-evening"], [1, 2])
    mark(project, 3)
    assert marked(project) == [1, 2, 3] and not copy.exists()


def test_another_programme_in_a_conflict_copy_is_named_and_not_mixed_in(project, tmp_path):
    other = Project.open_or_create(tmp_path / "other")
    other.add(bulletin().with_turns([Turn(0, 9, "Eve", "Quite different matters entirely")]))
    shutil.copy(other.files.broadcast("monday"), project.files.broadcast("monday (conflicted copy)"))
    with pytest.raises(FileError, match="two different programmes"):
        project.labelled("monday")
