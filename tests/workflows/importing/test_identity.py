"""Broadcasts and recordings are known by their content. The sound here is synthetic noise."""

import os
import shutil

import av
import numpy as np
import pytest
import soundfile

from newsdesk.audio.fingerprint import has_grown
from newsdesk.cli.main import main
from newsdesk.core.broadcast import Turn
from newsdesk.formats.registry import read_broadcasts, write_broadcast
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.project import Project
from newsdesk.project.store.identity import is_same_broadcast
from newsdesk.workflows.importing.batch import import_files
from newsdesk.workflows.importing.inputs import load_input
from newsdesk.workflows.importing.relink import OtherRecordingError, relink
from tests.building import bulletin

RATE = 8000


def record(path, seed, seconds=24, title=None):
    """Every recording has one modification time, and those of one length and format have one size."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(path, "w", RATE, 1) as file:
        if title:
            file.title = title
        file.write(np.random.default_rng(seed).normal(0, 0.1, seconds * RATE))
    os.utime(path, (1e9, 1e9))
    return path


def captions(path, *lines):
    path.parent.mkdir(exist_ok=True)
    cues = (f"{n + 1}\n00:00:{5 * n:02},000 --> 00:00:{5 * n + 4:02},000\n{line}\n\n" for n, line in enumerate(lines))
    path.write_text("".join(cues), encoding="utf-8")
    return path


@pytest.fixture
def project(tmp_path):
    return Project.open_or_create(tmp_path / "project")


@pytest.mark.parametrize(
    ("monday", "wednesday"),
    [
        ("The river has flooded the town, officials said.", "The budget has passed the house, officials said."),
        ("河水昨夜淹没了下城区，官员们说。", "议会今天通过了新的预算，官员们说。"),
    ],
)
def test_two_days_of_one_programme_are_two_broadcasts(project, tmp_path, monday, wednesday):
    opening = "Good evening, and here is the news."
    days = [captions(tmp_path / day / "show.srt", opening, line) for day, line in (("mon", monday), ("wed", wednesday))]
    reports = [import_files(project, day).imported[0] for day in days * 2]
    assert [(each.id, each.is_new) for each in reports] == [
        ("show", True), ("show-2", True), ("show", False), ("show-2", False),
    ]  # fmt: skip
    assert wednesday in project.labelled("show-2").turns[-1].text


def test_hourly_bulletins_that_differ_in_one_story_are_two():
    def hour(stories):
        texts = (" ".join(f"s{story}w{word}" for word in range(80)) for story in stories)
        return bulletin().with_turns(Turn(30 * at, 30 * at + 30, "Ada", text) for at, text in enumerate(texts))

    assert not is_same_broadcast(hour([1, 2, 3, 4, 5, 6]), hour([1, 2, 3, 4, 5, 7]))
    assert is_same_broadcast(hour([1, 2, 3, 4, 5, 6]), hour([1, 2, 3]))


def test_real_hours_under_one_file_name_are_all_kept(data, project, tmp_path):
    hours = [read_broadcasts(path)[0] for path in sorted((data / "cnn").glob("*.json"))]
    for hour in hours:
        write_broadcast(hour, tmp_path / "in" / hour.id / "rundown.TextGrid")
    assert all(each.is_new for each in import_files(project, tmp_path / "in").imported)
    assert sum(len(project.base(name).turns) for name in project.broadcast_ids()) == sum(len(h.turns) for h in hours)
    again = import_files(project, tmp_path / "in").imported
    assert [(each.is_new, each.labels, each.changes) for each in again] == [(False, 0, "")] * len(hours)


def test_recordings_of_equal_name_size_and_time_are_two(project, tmp_path):
    for seed in (1, 2, 1):
        import_files(project, record(tmp_path / str(seed) / "show.wav", seed))
    assert [project.base(name).audio.parent.name for name in project.broadcast_ids()] == ["1", "2"]


def test_a_replaced_recording_is_not_played_under_the_old_labels(project, tmp_path):
    latest = record(tmp_path / "latest.wav", 1)
    project.add(bulletin("latest", labelled=True, audio=latest), "ann")
    editor = AnnotationEditor(project, "latest", "ann")
    record(latest, 2)
    assert (project.labelled("latest").audio, project.labelled("latest").replaced_audio) == (None, latest)
    assert [each.id for each in import_files(project, latest).imported] == ["latest-2"]
    assert (project.base("latest-2").turns, project.base("latest-2").audio) == ((), latest)
    editor.reload()
    import_files(project, kept := record(tmp_path / "archive" / "monday.wav", 1))
    assert editor.changed_elsewhere() and project.base("latest").audio == kept
    assert project.broadcast_ids() == ["latest", "latest-2"]


def test_a_recording_leaves_the_turns_of_the_one_that_it_replaced(tmp_path):
    latest = record(tmp_path / "latest.wav", 1)
    write_broadcast(bulletin("latest"), tmp_path / "turns.csv")
    write_broadcast(load_input(latest, tmp_path / "turns.csv")[0], beside := tmp_path / "latest.json")
    assert len(load_input(latest)[0].turns) == 12
    record(latest, 2)
    notes = []
    assert load_input(latest, notify=notes.append)[0].turns == ()
    assert notes == ["left out latest.json: it was made from another recording than latest.wav"]
    assert load_input(beside)[0].audio is None


@pytest.mark.parametrize("suffix", ["wav", "mp3", "flac"])
def test_a_recording_that_is_tagged_or_has_grown_is_the_same(project, tmp_path, suffix):
    path = record(tmp_path / f"show.{suffix}", 1)
    project.add(bulletin("show", audio=path))
    record(path, 1, title="The evening news")
    assert project.base("show").audio == path and not has_grown(project.base("show"))
    record(path, 1, seconds=40)
    assert not import_files(project, path).imported[0].is_new
    assert project.base("show").audio == path and has_grown(project.base("show"))
    record(path, 1, seconds=20)
    assert project.base("show").audio is None


def test_finding_one_recording_links_no_other_day_to_it(project, tmp_path):
    for seed, day in enumerate(("monday", "tuesday", "friday")):
        project.add(bulletin(day, audio=record(tmp_path / "in" / day / "show.wav", seed)))
    shutil.rmtree(tmp_path / "in")
    monday, friday = record(tmp_path / "archive" / "show.wav", 0), record(tmp_path / "archive" / "renamed.wav", 2)
    with pytest.raises(OtherRecordingError, match="not the recording that tuesday"):
        relink(project, "tuesday", monday)
    assert relink(project, "monday", monday) == ["monday", "friday"]
    assert project.base("friday").audio == friday and not project.base("tuesday").audio.exists()
    relink(project, "tuesday", monday, force=True)
    assert project.base("tuesday").audio == monday


def test_export_replaces_only_what_newsdesk_wrote_and_nobody_changed(project, tmp_path, capsys):
    (corpus := tmp_path / "corpus").mkdir()
    (corpus / "a.csv").write_text(original := "start,end,speaker,gesture\n0,5,Ann,nod\n")
    write_broadcast(bulletin("b"), tmp_path / "b.json")
    import_files(project, [corpus, tmp_path / "b.json"])

    def export(folder, *options):
        return main(["export", str(project.folder), "-o", str(folder), "--format", "csv", *options])

    assert export(corpus) == 1 and "a.csv: newsdesk did not write this file" in capsys.readouterr().err
    assert [path.read_text() for path in corpus.iterdir()] == [original]
    assert [export(tmp_path / "out"), export(tmp_path / "out")] == [0, 0]
    (tmp_path / "out" / "b.csv").write_text("my corrections")
    assert export(tmp_path / "out") == 1 and (tmp_path / "out" / "b.csv").read_text() == "my corrections"
    assert main(["convert", str(tmp_path / "b.json"), str(corpus / "a.csv")]) == 1
    assert [export(corpus, "--overwrite"), export(corpus)] == [0, 0]


def test_short_bulletins_that_share_their_greetings_are_two(project, tmp_path):
    hello = "Good evening, this is the six o'clock news from the studio in the capital, and I am your host tonight."
    goodbye = "That is all from us for this evening, thank you for listening, and please join us again tomorrow."
    for day, story in enumerate(("Rivers burst their banks, flooding nine northern villages overnight.",
                                 "Ministers passed a budget that raises fuel duty by two pence.")):  # fmt: skip
        import_files(project, captions(tmp_path / str(day) / "show.srt", hello, story, goodbye))
    assert project.broadcast_ids() == ["show", "show-2"]


def test_old_turns_beside_a_new_recording_do_not_enter_with_it(project, tmp_path):
    write_broadcast(bulletin("show", labelled=True), tmp_path / "show.csv")
    import_files(project, record(tmp_path / "show.wav", 1))
    notes = import_files(project, record(tmp_path / "show.wav", 2)).notes
    assert project.base("show-2").turns == () and "enters without those turns" in notes[0]


def test_work_on_a_removed_broadcast_does_not_fall_to_its_namesake(project):
    project.add(bulletin(labelled=True), "bo")
    late = project.files.annotations("bo", "monday").read_bytes()
    project.remove("monday")
    project.files.annotations("bo", "monday").write_bytes(late)
    other = bulletin().with_turns([Turn(0, 2, "Eve", "Quite different matters entirely")])
    assert project.labelled(project.add(other).id).turns[0].role is None
    assert project.labelled(project.add(bulletin()).id) == bulletin(labelled=True)


def test_an_mp4_that_states_its_whole_length_while_downloading_grows_too(project, tmp_path):
    with av.open(path := tmp_path / "show.m4a", "w", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("aac", rate=RATE, layout="mono")
        noise = np.random.default_rng(0).normal(0, 0.1, (1, 40 * RATE)).astype(np.float32)
        frame = av.AudioFrame.from_ndarray(noise, "fltp", "mono")
        frame.sample_rate = RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    import_files(project, path)
    path.write_bytes(whole)
    assert project.base("show").audio == path and has_grown(project.base("show"))
