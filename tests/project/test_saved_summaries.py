import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from newsdesk.core.cuts import CutEdit, SummaryEdits
from newsdesk.core.errors import FileError, NewsdeskError
from newsdesk.core.length import Length
from newsdesk.core.span import Span
from newsdesk.project.editing.saved_summaries import summary_called
from newsdesk.project.project import Project
from newsdesk.project.store.summaries import SummaryStore
from newsdesk.project.team.merging import merge
from newsdesk.workflows.analysis.saved import store_digest
from tests.building import bulletin
from tests.project.test_rival_versions import commit, git

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def project(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    for name in ("monday", "tuesday"):
        project.add(replace(bulletin(), id=name), "ann")
    store_digest(project, "Week", ["monday", "tuesday"], "2m", "ann")
    return project


def copy_of(project):
    return Project.open(shutil.copytree(project.folder, project.folder.with_name("copy")))


def change(project, annotator, name, seconds=None):
    """With no `seconds`, delete it."""
    store, (saved, _) = SummaryStore(project.files), summary_called(project, name)
    store.queue(saved.id, seconds and replace(saved, edits=SummaryEdits(length=Length(seconds, "seconds"))), annotator)
    store.save()


def lengths(project):
    store = SummaryStore(project.files)
    return {each.name: store.get(each.id).edits.length.amount for each in store.listed}


def test_storing_a_digest_again_keeps_it_and_a_taken_name_gets_a_number(project):
    change(project, "bo", "week", 90)
    assert store_digest(project, "Week", ["tuesday", "monday"], "5m").edits.length.amount == 90
    assert store_digest(project, " week ", ["monday"], "10s").name == "week (2)"
    assert lengths(project) == {"week (2)": 10, "Week": 90} and summary_called(project, "Week")[1] == "bo"
    for name, ids, cause in (
        ("X", ["friday"], "no broadcast called friday"),
        (" ", ["monday"], "name"),
        ("X", [], "1 to"),
    ):
        with pytest.raises(NewsdeskError, match=cause):
            store_digest(project, name, ids)
    with pytest.raises(FileError, match="no saved summary is called “Month”; it has “week \\(2\\)”, “Week”"):
        summary_called(project, "Month")


@pytest.mark.parametrize("colleague", ["bo", "ann"])
@pytest.mark.parametrize("by_git", [False, True])
def test_changes_made_apart_are_both_kept(project, colleague, by_git):
    if by_git:
        git(project, "init")
        commit(project)
    copy = copy_of(project)
    change(copy, colleague, "Week", 60)
    change(project, "ann", "Week", 30)
    if by_git:
        commit(copy), commit(project)
        pulled = git(project, "pull", "--no-rebase", "--no-edit", str(copy.folder), check=False)
        assert bool(pulled.returncode) == (colleague == "ann")
    else:
        merge(project, copy)
    rival = f"Week ({colleague}'s version)"
    assert lengths(project) == {"Week": 30, rival: 60}
    change(project, "ann", "Week", 45)
    assert merge(project, copy).entries == 0 and lengths(project) == {"Week": 45, rival: 60}
    change(project, "ann", rival)
    merge(copy, project)
    assert lengths(copy) == {"Week": 45}


def test_a_change_on_another_branch_does_not_pass_for_a_later_one(project):
    git(project, "init")
    commit(project)
    store, (saved, _) = SummaryStore(project.files), summary_called(project, "Week")
    for branch, seconds, leaving in (("long", 60, ["-"]), ("short", 30, [])):
        git(project, "checkout", "-b", branch)
        store.catch_up()
        assert store.get(saved.id) == saved
        store.queue(saved.id, replace(saved, edits=SummaryEdits(length=Length(seconds, "seconds"))), "ann")
        store.save()
        store.catch_up()
        commit(project)
        git(project, "checkout", *leaving)
    git(project, "merge", "long", check=False)
    assert lengths(project) == {"Week": 30, "Week (ann's version)": 60}


def test_a_deletion_holds_against_an_older_copy_but_not_against_a_change(project):
    copy = copy_of(project)
    change(project, "ann", "Week")
    merge(project, copy)
    assert lengths(project) == {}
    change(copy, "bo", "Week", 60)
    merge(project, copy)
    assert lengths(project) == {"Week": 60}


def test_a_merge_follows_a_broadcast_that_has_another_id_here(project):
    copy = copy_of(project)
    project.add(replace(bulletin(), id="news", date="2026-03-02"), "ann")
    copy.add(replace(bulletin(), id="news", date="2026-03-03"), "bo")
    store, pin = SummaryStore(copy.files), CutEdit("news/t0", Span(0, 2), "pinned")
    digest = store_digest(copy, "Theirs", ["monday", "news"])
    store.queue(digest.id, replace(digest, edits=SummaryEdits((pin,), order=("news/t0",))), "bo")
    store.save()
    merge(project, copy)
    saved, _ = summary_called(project, "Theirs")
    assert saved.broadcasts == ("monday", "news-2")
    assert saved.edits == SummaryEdits((replace(pin, turn="news-2/t0"),), order=("news-2/t0",))


def test_a_damaged_file_is_named_spares_the_others_and_can_be_restored(project):
    (path,) = project.files.summaries.glob("*/*.json")
    store_digest(project, "Other", ["monday"], "10s")
    path.write_text('{"versions": [')
    assert lengths(project) == {"Other": 10}
    with pytest.raises(FileError, match=f"{path.name}: damaged"):
        summary_called(project, "Week")
    project.restore(path)
    assert lengths(project) == {"Other": 10, "Week": 120}


@pytest.mark.parametrize("merged", [False, True])
def test_a_digest_of_format_2_is_a_saved_one_with_all_its_edits(tmp_path, merged):
    shutil.copytree(STORED, tmp_path / "stored")
    old = tmp_path / "stored" / "format-2"
    project = Project.open_or_create(tmp_path / "new" if merged else old)
    if merged:
        merge(project, old)
    store = SummaryStore(project.files)
    (listed,) = store.listed
    assert (listed.name, listed.broadcasts, listed.by) == ("Digest of late, monday", ("late", "monday"), "ann")
    # On the present timeline, where the sound of `late` starts 2.936 s in.
    assert store.get(listed.id).edits.cuts == (
        CutEdit("late/t4000", Span(6.936, 8.636), "dropped"),
        CutEdit("monday/t0", Span(0, 2), "pinned"),
    )
    change(project, "ann", listed.name)
    merge(project, shutil.copytree(STORED, tmp_path / "again") / "format-2")
    assert lengths(project) == {}
