import errno
import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from newsdesk.core.broadcast import Kind, Role
from newsdesk.core.errors import FileError
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Labeller
from newsdesk.project.project import Project
from newsdesk.project.store.folder import DamagedFileError
from newsdesk.project.team.merging import merge
from newsdesk.workflows.importing.relink import relink
from tests.building import bulletin, write_tones

# Numbers each turn's topic in rotation, and prints each number once it is saved.
EDITOR = """
import itertools, sys
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import Kind, Labeller
from newsdesk.project.project import Project
editor = AnnotationEditor(Project.open(sys.argv[1]), "monday", "ann")
for number in itertools.count(int(sys.stdin.readline())):
    editor.apply(Labeller(editor).label([number % 12], Kind.TOPIC, str(number)))
    print(number, flush=True)
"""


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_200_kills_at_random_moments_lose_no_saved_edit(project):
    def start():
        command = [sys.executable, "-c", EDITOR, str(project.folder)]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    chance, saved, waiting = random.Random(0), -1, start()
    for _ in range(200):
        editor, waiting = waiting, start()
        print(saved + 2, file=editor.stdin, flush=True)
        numbers = [int(editor.stdout.readline())]
        time.sleep(chance.uniform(0, 0.01))
        editor.kill()
        numbers += map(int, editor.stdout.read().split("\n")[:-1])
        editor.communicate()
        saved, turns = numbers[-1], Project.open(project.folder).labelled("monday", "ann").turns
        assert all(int(turns[number % 12].topic) >= number for number in numbers)
    waiting.kill()
    waiting.communicate()


@pytest.mark.parametrize("fault", [errno.ENOSPC, errno.EROFS])
def test_an_edit_that_cannot_be_written_is_reported_and_kept(editor, project, monkeypatch, fault):
    def fail(*_):
        raise OSError(fault, os.strerror(fault))

    with monkeypatch.context() as broken:
        broken.setattr(os, "fsync", fail)
        with pytest.raises(FileError, match=rf"monday\.json: {os.strerror(fault)}"):
            editor.apply(Labeller(editor).choose(0, Kind.SUMMARY))
    assert editor.turns[0].summary is True and not editor.file.saved
    editor.file.save()
    assert project.labelled("monday", "ann").turns[0].summary is True


def test_two_writers_of_one_file_overwrite_nothing(editor, project):
    other = AnnotationEditor(Project.open(project.folder), "monday", "ann")
    editor.apply(Labeller(editor).choose(0, Kind.SUMMARY))
    other.apply(Labeller(other).choose(1, Kind.SUMMARY))
    editor.apply(Labeller(editor).choose(2, Kind.SUMMARY))
    assert editor.changed_elsewhere()
    editor.reload()
    assert [turn.summary for turn in editor.turns[:4]] == [True, True, True, None]
    assert not editor.changed_elsewhere()


def test_a_sync_tool_that_brings_an_older_file_loses_nothing_in_the_open_window(editor, project):
    editor.apply(Labeller(editor).choose(0, Kind.SUMMARY))
    elsewhere = Project.open(shutil.copytree(project.folder, project.folder.with_name("elsewhere")))
    theirs = AnnotationEditor(elsewhere, "monday", "ann")
    theirs.apply(Labeller(theirs).choose(5, Kind.SUMMARY))
    editor.apply(Labeller(editor).choose(1, Kind.SUMMARY))
    shutil.copy(theirs.file.path, editor.file.path)
    editor.apply(Labeller(editor).choose(2, Kind.SUMMARY))
    assert [row for row, turn in enumerate(project.labelled("monday", "ann").turns) if turn.summary] == [0, 1, 2, 5]


@pytest.mark.parametrize("part", ["annotators/ann/monday.json", "broadcasts/monday.json"])
def test_a_damaged_file_is_named_left_alone_and_restored(editor, project, part):
    editor.apply(Labeller(editor).choose(0, Kind.ROLE, Role.ANCHOR))
    project.add(bulletin("tuesday"))
    path = project.folder / part
    path.write_bytes(damaged := path.read_bytes()[:50])
    with pytest.raises(DamagedFileError) as caught:
        project.labelled("monday")
    assert caught.value.path == path and path.read_bytes() == damaged
    assert len(project.labelled("tuesday").turns) == 12
    project.restore(path)
    assert project.labelled("monday").turns == editor.turns
    assert [kept.read_bytes() for kept in path.parent.glob("*.damaged")] == [damaged]


def test_a_newer_format_is_refused_untouched(project):
    project.files.settings.write_text('{"format": 4, "model": {"new": true}}')
    before = snapshot(project.folder)
    with pytest.raises(FileError, match="newer newsdesk"):
        Project.open_or_create(project.folder)
    assert snapshot(project.folder) == before


def test_a_moved_project_finds_its_sound_and_moved_sound_is_relinked(project, tmp_path):
    (tmp_path / "sound").mkdir()
    for name in ("tuesday", "friday"):
        project.add(bulletin(name, audio=write_tones(tmp_path / "sound" / f"{name}.wav", 1)))
    (tmp_path / "deeper").mkdir()
    moved = Project.open(project.folder.rename(tmp_path / "deeper" / "moved"))
    assert moved.base("tuesday").audio == tmp_path / "sound" / "tuesday.wav"
    archive = (tmp_path / "sound").rename(tmp_path / "archive")
    assert relink(moved, "tuesday", archive / "tuesday.wav") == ["tuesday", "friday"]
    assert moved.base("friday").audio == archive / "friday.wav"


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege on Windows")
@pytest.mark.parametrize("linked", ["annotators", ".local"])
def test_a_link_in_a_project_cannot_make_it_write_outside(project, tmp_path, linked):
    (outside := tmp_path / "outside").mkdir()
    shutil.rmtree(project.folder / linked, ignore_errors=True)
    (project.folder / linked).symlink_to(outside, target_is_directory=True)
    editor = AnnotationEditor(project, "monday", "ann")
    with pytest.raises(FileError, match="leads out of the project"):
        editor.apply(Labeller(editor).label([0], Kind.ROLE, Role.ANCHOR))
    assert not list(outside.iterdir())


def test_a_project_cannot_name_a_network_share_that_the_user_has_not(project):
    path = project.files.broadcast("monday")
    stored = json.loads(path.read_text())
    path.write_text(json.dumps(stored | {"audio": "//studio/sound/a.wav", "audio_full_path": "//studio/sound/a.wav"}))
    assert project.base("monday").audio == project.folder / "recordings" / "a.wav"
    project.add(bulletin("tuesday", audio=Path("//studio/sound/b.wav")))
    assert project.base("monday").audio == Path("//studio/sound/a.wav")


def test_a_removed_broadcast_can_be_merged_back(editor, project):
    editor.apply(Labeller(editor).choose(3, Kind.SUMMARY))
    kept = project.remove("monday")
    assert project.broadcast_ids() == []
    merge(project, kept)
    assert project.labelled("monday", "ann").turns == editor.turns
