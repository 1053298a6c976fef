import os
import subprocess
import sys

import pytest

from newsdesk.cli.main import COMMANDS, main
from newsdesk.formats.registry import read_broadcasts, write_broadcast
from tests.building import bulletin, write_tones


@pytest.fixture
def project(tmp_path):
    write_broadcast(bulletin(labelled=True, audio=write_tones(tmp_path / "monday.wav")), tmp_path / "monday.json")
    assert main(["import", str(tmp_path / "project"), str(tmp_path / "monday.wav"), "--annotator", "ann"]) == 0
    return str(tmp_path / "project")


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from contextlib import suppress; from newsdesk.cli.main import main\n"
        "with suppress(SystemExit): main(['--help'])\n"
        "print({'numpy', 'PySide6'} & sys.modules.keys())"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert all(command in printed for command in COMMANDS) and printed.endswith("set()\n")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_explains_itself(command, capsys):
    with pytest.raises(SystemExit) as stopped:
        main([command, "--help"])
    assert stopped.value.code == 0 and f"usage: newsdesk {command}" in capsys.readouterr().out


@pytest.mark.parametrize("format", ["json", "eaf", "textgrid", "csv"])
def test_what_was_imported_is_exported(project, tmp_path, format, capsys):
    capsys.readouterr()
    assert main(["export", project, "-o", f"{tmp_path}/out/", "--format", format]) == 0
    [broadcast] = read_broadcasts(next((tmp_path / "out").iterdir()))
    assert broadcast.turns == bulletin(labelled=True).turns
    assert capsys.readouterr().out.startswith(str(tmp_path / "out" / "monday."))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-o", "{folder}"], "monday.json: this would write over"),
        (["-o", "{project}/broadcasts"], "a project keeps its own files here"),
        (["-o", "{folder}/out", "--annotator", "bo"], "no labels by 'bo'; its annotators are: ann"),
    ],
)
def test_a_refused_export_is_one_line_and_changes_nothing(project, tmp_path, capsys, words, cause):
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.json") if path.is_file()}
    capsys.readouterr()
    assert main(["export", project, *(word.format(folder=tmp_path, project=project) for word in words)]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line and {path: path.read_bytes() for path in tmp_path.rglob("*.json") if path.is_file()} == before


@pytest.mark.parametrize("part", ["project.json", "annotators/ann/monday.json", "broadcasts/new.json"])
@pytest.mark.parametrize("command", [["analyze", "--keep-turns", "-o"], ["convert"], ["summarize", "--cues"]])
def test_no_command_writes_into_a_project(project, tmp_path, capsys, command, part):
    assert main([command[0], str(tmp_path / "monday.json"), *command[1:], f"{project}/{part}"]) == 1
    assert "a project keeps its own files here" in capsys.readouterr().err


def piped(folder, *words):
    """Runs the command as Windows does, with a Western code page on both pipes."""
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    command = [sys.executable, "-m", "newsdesk", *words]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")


def test_piped_output_is_utf8_whatever_the_code_page(tmp_path):
    write_broadcast(bulletin(labelled=True), tmp_path / "news.json")
    done = piped(tmp_path, "convert", "news.json", "新闻 Łódź.csv")
    assert done.returncode == 0 and "新闻 Łódź.csv" in done.stdout
    assert "晚间.json" in piped(tmp_path, "convert", "晚间.json", "out.csv").stderr


def test_wildcards_are_expanded_on_windows_alone(tmp_path):
    for day in ("monday", "tuesday"):
        (tmp_path / f"[am] {day}.csv").write_text(f"start,end,speaker,text\n0,5,Ann,It is {day}.\n")
    piped(tmp_path, "import", "project", "[am]*.csv")
    assert len(list(tmp_path.glob("project/broadcasts/*.json"))) == (2 if sys.platform == "win32" else 0)


def test_a_mistyped_command_is_guessed(capsys):
    assert main(["summarise"]) == 1
    assert "did you mean `newsdesk summarize`?" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")
def test_the_desktop_entry_starts_this_installation(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert main(["--desktop-entry"]) == 0
    assert f'Exec="{sys.executable}" -m newsdesk %f' in (tmp_path / "applications/newsdesk.desktop").read_text()
    assert (tmp_path / "icons/hicolor/scalable/apps/newsdesk.svg").is_file()
