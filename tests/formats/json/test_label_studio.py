import json

from msgspec.structs import replace

from newsdesk.formats.registry import write_broadcast
from newsdesk.project.project import Project
from newsdesk.workflows.importing.batch import import_files
from tests.building import write_tones
from tests.formats.examples import AWKWARD


def region(start, end, **controls):
    """A control whose name ends in _text is typed in."""
    kinds = {name: ("textarea", "text") if name.endswith("_text") else ("labels", "labels") for name in controls}
    return [
        {"id": f"r{start}-{end}", "from_name": name.removesuffix("_text"), "type": kind}
        | {"value": {"start": start, "end": end, key: controls[name].split("+")}}
        for name, (kind, key) in kinds.items()
    ]


def task(*annotations, audio="/data/upload/3/0a1b2c3d-late%20news.wav", **more):
    return {"data": {"audio": audio}, "annotations": list(annotations), **more}


def annotation(*regions, **more):
    return {"result": [result for results in regions for result in results], **more}


def test_controls_are_told_by_their_names_and_values(read):
    work = annotation(
        region(1, 3, label="anchor+Ann", said_text="It rose."),
        region(3, 5, label="Bob+reporter", said_text="Yes."),
        region(0, 6, story="Flood"),
    )
    found = read("x.json", json.dumps([task(work)]))
    assert found.rows == [(1, 3, "Ann", "It rose."), (3, 5, "Bob", "Yes.")]
    assert found.labels == [("anchor", "Flood", None), ("reporter", "Flood", None)]
    assert found.broadcast.id == "late news"


def test_speech_and_noise_are_no_speakers_and_a_control_s_use_can_be_chosen(read):
    work = annotation(region(1, 3, labels="Speech", transcription_text="It rose."), region(3, 4, labels="Noise"))
    assert read("x.json", json.dumps(task(work))).rows == [(1, 3, "", "It rose.")]
    assert [turn.topic for turn in read("x.json", columns={"labels": "topic"}).turns] == ["Speech", "Noise"]


def test_each_task_is_a_broadcast_and_predictions_are_no_labels(read):
    work = annotation(region(1, 3, speaker="Ann", role="anchor"))
    skipped = annotation(region(1, 3, speaker="Ann", role="reporter"), was_cancelled=True)
    tasks = [
        task(work, skipped, audio="s3://a/one.mp3?key=1", predictions=[7]),
        task(audio="two.mp3", predictions=[work]),
    ]
    one, two = read("x.json", json.dumps([*tasks, task()])).broadcasts
    assert (one.id, one.turns[0].label("role"), two.id, two.turns[0].predicted) == ("one", "anchor", "two", ("role",))


def test_json_min(read, refusal):
    labels = [{"start": 1, "end": 3, "labels": ["Ann"]}, {"start": 3, "end": 5, "labels": ["Bob"]}]
    entry = {"audio": "a.wav", "id": 1, "annotator": 1, "annotation_id": 1, "labels": labels}
    found = read("x.json", json.dumps([entry | {"transcription": ["One.", "Two."]}]))
    assert found.rows == [(1, 3, "Ann", "One."), (3, 5, "Bob", "Two.")]
    assert "export it as JSON" in refusal("x.json", json.dumps([entry | {"transcription": ["Two."]}]))


def test_everything_but_word_times_comes_back(read, tmp_path):
    write_broadcast(AWKWARD, tmp_path / "x.json", "label-studio")
    found = read("x.json").broadcast
    assert (found.id, found.date, found.language) == (AWKWARD.id, AWKWARD.date, AWKWARD.language)
    assert [replace(turn, id="") for turn in found.turns] == [
        replace(t, words=(), estimated=False) for t in AWKWARD.turns
    ]


def test_several_people_s_work_is_imported_as_each_one_s_own(read, tmp_path):
    write_tones(tmp_path / "late news.wav")
    roles = {"ann@example.org": "anchor", 7: "reporter"}
    works = [annotation(region(1, 3, speaker="Ann", role=role), completed_by=user) for user, role in roles.items()]
    assert read("x.json", json.dumps([task(*works)])).turns[0].role == "reporter"
    assert read("x.json", completed_by="ann@example.org").turns[0].role == "anchor"
    (tmp_path / "x.json").write_text(json.dumps([task(*works), task(audio="next.wav", predictions=works)]))
    import_files(tmp_path / "project", tmp_path / "x.json")
    project = Project.open(tmp_path / "project")
    assert project.broadcast_ids() == ["late news", "next"]
    assert project.found("late news").audio.name == "late news.wav"
    assert [project.labelled("late news", name).turns[0].role for name in ("ann@example.org", "Label Studio 7")] == [
        *roles.values()
    ]
