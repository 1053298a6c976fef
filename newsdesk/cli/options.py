"""Options and reports that several commands share."""

import argparse
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from newsdesk.cli.reading import add_reading_options, read_options
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.length import Length
from newsdesk.models.registry import DEFAULT_MODEL, MODELS, available_models
from newsdesk.speech.settings import BUILTIN, CAREFUL, QUICK, RECOGNISERS, SpeechSettings


def add_project_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT", help="the project's folder")


class _ModelNames:
    """Installed packages are searched only for the help, or for a name that is not built in."""

    def __contains__(self, name: object) -> bool:
        return name in MODELS or name in available_models()

    def __iter__(self) -> Iterator[str]:
        return iter(available_models())


def add_model_option(group: argparse._ActionsContainer, about: str, **more: Any) -> None:
    option = group.add_argument("--model", type=str.lower, metavar="NAME", help=f"one of %(choices)s; {about}", **more)
    # Given at once, they would be listed to check the help.
    option.choices = _ModelNames()


def add_overwrite_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="also replace files that newsdesk did not write, or that were edited"
    )


def add_length_option(parser: argparse._ActionsContainer, explanation: str) -> None:
    parser.add_argument("--length", type=_checked(Length.parse), metavar="90s|3m|15%", help=explanation)


def add_summary_options(parser: argparse.ArgumentParser, *, needs_inputs: bool = True) -> None:
    """Those of `analyze` and `summarize`. Sets `inputs`, `marked`, `overwrite`, and what `route_options` reads."""
    parser.add_argument(
        "inputs", nargs="+" if needs_inputs else "*", metavar="INPUT", help="a recording or a file of turns"
    )
    add_overwrite_option(parser)
    group = parser.add_argument_group("choosing the summary")
    size = group.add_mutually_exclusive_group()
    add_length_option(size, "default: a tenth of the running time")
    size.add_argument("--top", dest="length", type=_checked(Length.top), metavar="10%", help="that share of the turns")
    group.add_argument("--marked", action="store_true", help="use the input's summary marks, not the model")
    group.add_argument("--project", type=Path, metavar="P", help="use this project's trained models")
    add_model_option(group, f"default: {DEFAULT_MODEL}", default=DEFAULT_MODEL)

    group = parser.add_argument_group("finding turns and words")
    group.add_argument("--turns", type=Path, metavar="FILE", help="the recording's turns")
    group.add_argument("--keep-turns", action="store_true", help="keep exactly the given turns, in their order")
    group.add_argument("--no-transcript", action="store_true", help="find turns but not words")
    group.add_argument("--voice-model", default="", metavar=f"PATH|{BUILTIN}", help="default: CAM++")
    sizes = f"one size of Whisper for all the words (default: {CAREFUL}, and {QUICK} to choose a summary's cuts)"
    group.add_argument("--recogniser", choices=RECOGNISERS, help=sizes)
    group.add_argument(
        "--language", default="", metavar="CODE", help="the main one, such as en or zh (default: detect it)"
    )
    group.add_argument("--models-folder", default="", metavar="FOLDER", help="take the speech models from here")
    add_reading_options(parser)


def route_options(arguments: argparse.Namespace, *, beside_reference: bool = False) -> dict[str, Any]:
    """The keywords that `AnalysisOptions` and `summarize` share."""
    speech = SpeechSettings(
        voice_model=arguments.voice_model,
        recogniser=arguments.recogniser or "",
        language=arguments.language,
        models_folder=arguments.models_folder,
        transcript=not arguments.no_transcript,
        beside_reference=beside_reference,
    )
    given = {name: getattr(arguments, name) for name in ("length", "project", "model", "keep_turns", "turns", "words")}
    return {**given, "speech": speech, "reading": read_options(arguments)}


class Reporter:
    """Progress and notices on stderr: one changing line at a terminal, and a line for each step elsewhere."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._last = ""

    def __enter__(self) -> "Reporter":
        return self

    def __exit__(self, *_: object) -> None:
        self._clear()

    def progress(self, doing: str, done: float) -> None:
        line = f"{done:4.0%} {doing}"[: shutil.get_terminal_size().columns - 1] if self._terminal else doing
        if line != self._last:
            self._clear()
            self._last = line
            print(line, end="" if self._terminal else "\n", file=sys.stderr, flush=True)

    def notify(self, line: str) -> None:
        self._clear()
        print(line, file=sys.stderr)

    def _clear(self) -> None:
        if self._terminal and self._last:
            print(f"\r{' ' * len(self._last)}\r", end="", file=sys.stderr, flush=True)
            self._last = ""


def _checked(parse: Callable[[str], Length]) -> Callable[[str], Length]:
    def checked(text: str) -> Length:
        try:
            return parse(text)
        except NewsdeskError as error:
            raise argparse.ArgumentTypeError(str(error)) from error

    return checked
