import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from newsdesk.cli.main import main
from newsdesk.core.length import Length
from newsdesk.formats.registry import write_broadcast
from newsdesk.jobs import batch
from newsdesk.jobs.batch import analyze_files
from newsdesk.jobs.job import Done, Ending, Job
from newsdesk.jobs.runners import run_here, run_in_processes
from newsdesk.jobs.worker import ProcessDiedError
from newsdesk.runtime import parallel
from newsdesk.speech.settings import SpeechSettings
from newsdesk.workflows.analysis.analyze import AnalysisOptions
from newsdesk.workflows.convert import convert
from tests.building import bulletin, write_tones
from tests.speech.shouting import quick_bulletin

INPUTS = ["a.json", "b.json"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        write_broadcast(bulletin(name), f"{name}.json")


def redone(inputs=INPUTS, **keywords):
    outcome = analyze_files(inputs, "out/", **keywords)
    assert not outcome.faults
    return [path.stem for path in outcome.written if path not in outcome.skipped]


def test_only_what_has_changed_is_done_again():
    assert redone() == ["a", "b"]
    assert redone() == []
    write_broadcast(bulletin("a", repeats=2), "a.json")
    assert redone() == ["a"]
    Path("out/b.json").unlink()
    assert redone() == ["b"]
    write_tones(Path("b.wav"))
    assert redone() == ["b"]
    assert redone(overwrite=True) == ["a", "b"]
    assert redone(options=AnalysisOptions(length=Length.parse("5s"))) == ["a", "b"]


def test_a_recording_that_a_file_names_counts_as_its_input(tmp_path):
    write_broadcast(bulletin("a", audio=tmp_path / "elsewhere.wav"), "a.json")
    redone()
    write_tones(tmp_path / "elsewhere.wav")
    assert redone() == ["a"]


def test_a_result_that_another_command_has_replaced_is_done_again():
    redone()
    convert("b.json", "out/a.json")
    assert redone() == ["a"]


def test_a_result_that_lacked_a_model_is_done_again_once_that_is_here(tmp_path, monkeypatch):
    write_broadcast(quick_bulletin(tmp_path), "a.json")
    monkeypatch.setattr("newsdesk.speech.whisper.words.transcribe", lambda broadcast, *_, **__: broadcast)
    (models := tmp_path / "models" / "whisper-small").mkdir(parents=True)
    monkeypatch.setattr("newsdesk.runtime.downloads._copies", lambda _: ())
    options = AnalysisOptions(speech=SpeechSettings(models_folder="models"))
    assert [redone(options=options) for _ in range(2)] == [["a", "b"], []]
    (models / "model.safetensors").touch()
    assert redone(options=options) == ["a"]


def test_small_files_that_prove_slow_go_to_processes(monkeypatch):
    write_broadcast(bulletin("c"), "c.json")
    handed = []
    monkeypatch.setattr(batch, "_PATIENT_SECONDS", 0)
    monkeypatch.setattr(batch, "run_in_processes", lambda _, jobs, tell: (handed.extend(jobs), run_here(jobs, tell)))
    assert redone([*INPUTS, "c.json"]) == ["a", "b", "c"] and len(handed) == 2


def test_an_interrupted_batch_resumes():
    def interrupt(_doing, done):
        if done >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        redone(progress=interrupt)
    assert redone() == ["b"]


def test_an_edited_result_is_kept_and_new_files_are_still_done():
    redone(["a.json"])
    Path("out/a.json").write_text("my corrections")
    outcome = analyze_files(INPUTS, "out/")
    assert [fault.path for fault in outcome.faults] == [Path("out/a.json")]
    assert outcome.written == [Path("out/b.json")] and Path("out/a.json").read_text() == "my corrections"


def test_a_folder_keeps_its_subfolders_and_its_results_are_no_inputs(capsys):
    for day in ("01", "02"):
        write_broadcast(bulletin(), f"archive/{day}/news.srt")
    write_tones(Path("archive/01/news.wav"), rate=4000)
    for _ in range(2):
        assert main(["analyze", "archive", "-o", "archive/out", "--keep-turns"]) == 0
        said = capsys.readouterr()
        assert [*map(Path, said.out.split())] == [Path(f"archive/out/{day}/news.json") for day in ("01", "02")]
    assert "Skipped 2 inputs" in said.err
    assert main(["analyze", "archive", "-o", "archive"]) == 1


def test_a_process_gives_the_same_results_even_to_a_script_without_a_main_guard():
    Path("bad.json").write_text("{")
    script = (
        "import newsdesk; print(*newsdesk.analyze_files(['a.json', 'bad.json', 'b.json'], 'child/', jobs=1).faults)"
    )
    Path("script.py").write_text(script)
    (fault,) = subprocess.check_output([sys.executable, "script.py"], text=True).splitlines()
    assert fault.startswith("bad.json")
    redone()
    assert all(Path("child", name).read_bytes() == Path("out", name).read_bytes() for name in INPUTS)


def test_a_job_that_kills_its_process_is_tried_once_more_and_costs_no_other():
    dies_once = "import os\nif not os.path.exists('tried'): open('tried', 'w'); os._exit(1)"
    jobs, endings = [Job(os._exit, 1), Job(exec, dies_once, {}), Job(abs, -3)], []
    run_in_processes(2, jobs, lambda job, event: isinstance(event, Ending) and endings.append((job, event)))
    always, once, sound = map(dict(endings).get, jobs)
    assert len(endings) == 3 and isinstance(always.error, ProcessDiedError) and (once, sound) == (Done(None), Done(3))


@pytest.mark.parametrize(("free", "limit", "fit"), [(99, "max", 8), (7, "max", 3), (99, "4000000000", 2), (1, "", 1)])
def test_processes_stay_within_the_memory_of_the_machine_and_the_container(monkeypatch, free, limit, fit):
    Path("memory.max").write_text(limit)
    monkeypatch.setattr(parallel, "_CONTAINER_LIMITS", [Path("memory.max")])
    monkeypatch.setattr(parallel, "_PROCESS_BYTES", 2 * 10**9)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=free * 10**9))
    assert parallel.processes_that_fit(8) == fit
