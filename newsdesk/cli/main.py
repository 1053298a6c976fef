"""The `newsdesk` command."""

import argparse
import glob
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from newsdesk.core.errors import NewsdeskError

# Each command's module and summary. Only the module of the command that runs is imported.
COMMANDS = {
    "summarize": ("summarize", "cut a spoken or written summary from broadcasts"),
    "analyze": ("analyze", "find turns, words, roles, stories and summary-worthy turns"),
    "convert": ("convert", "write a file of turns in another format"),
    "codebook": ("codebook", "print or set the variables that a project codes"),
    "import": ("importing", "add recordings, files of turns or a podcast feed to a project"),
    "feeds": ("feeds", "list or remove the feeds that a project follows"),
    "digest": ("digest", "fetch what is new in a project's feeds, analyze it and save its digest"),
    "export": ("export", "write a project's labelled broadcasts"),
    "train": ("train", "train the models on a project's labels"),
    "evaluate": ("evaluate", "score the models on broadcasts that they did not train on"),
    "agreement": ("agreement", "measure how far a project's annotators agree"),
    "team": ("team", "show or set a project's rules for blind and double coding"),
    "stats": ("stats", "count airtime by speaker, role, story, date, outlet or any variable"),
    "merge": ("merge", "bring in the work done in a copy of a project"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see `{self.prog} --help`)\n")


def main(words: Sequence[str] | None = None) -> int:
    _use_utf8_for_pipes()
    words = list(_expanded_argv() if words is None else words)
    if words and words[0] in COMMANDS:
        name, summary = COMMANDS[words[0]]
        parser = _Parser(prog=f"newsdesk {words.pop(0)}", description=f"{summary.capitalize()}.")
    else:
        name, parser = "window", _window_parser()
    command = import_module(f"newsdesk.cli.{name}")
    command.add_arguments(parser)
    # Python 3.11 formats the usage twice when options come between inputs, and trips over "10%".
    parser.usage = parser.format_usage().removeprefix("usage: ").replace("%", "%%")
    try:
        status: int | None = command.run(parser.parse_intermixed_args(words))
    except NewsdeskError as error:
        return _fail(str(error))
    except BrokenPipeError:
        return 1
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    except Exception as error:
        from newsdesk.project.log import log_unexpected

        return _fail(log_unexpected(error))
    return status or 0


def _use_utf8_for_pipes() -> None:
    """Windows gives a pipe or a file its code page, which lacks most of the world's letters."""
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            if stream.isatty():
                stream.reconfigure(errors="backslashreplace")
            else:
                stream.reconfigure(encoding="utf-8", errors=errors)


def _expanded_argv() -> list[str]:
    """Windows shells leave it to the program to expand `*.srt`."""

    def matches(word: str) -> list[str]:
        is_pattern = sys.platform == "win32" and "*" in word
        return sorted(glob.glob(word.replace("[", "[[]"))) if is_pattern else []  # noqa: PTH207 (it may be absolute)

    return [match for word in sys.argv[1:] for match in matches(word) or [word]]


def _window_parser() -> _Parser:
    listing = "\n".join(f"  {name:<11}{summary}" for name, (_, summary) in COMMANDS.items())
    return _Parser(
        prog="newsdesk",
        usage="newsdesk [PROJECT | RECORDING] [--annotator NAME]\n       newsdesk COMMAND ...",
        description="Annotate news broadcasts, train on the marks, and listen to their summaries.\n"
        "With no command, opens the window.",
        epilog=f"commands (each has --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def _fail(message: str, status: int = 1) -> int:
    print(f"newsdesk: {' '.join(message.splitlines())}", file=sys.stderr)
    return status
