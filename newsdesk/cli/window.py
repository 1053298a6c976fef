"""`newsdesk` with no command: the window."""

import argparse
import gc
import os
import sys
from difflib import get_close_matches
from pathlib import Path

from newsdesk.cli.main import COMMANDS
from newsdesk.core.errors import FileError, NewsdeskError


class _PrintVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"newsdesk {version('newsdesk')}")
        parser.exit()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", type=Path, metavar="PROJECT | RECORDING", help="what to open")
    parser.add_argument("--annotator", metavar="NAME", help="whose labels to make (default: your login name)")
    parser.add_argument("--desktop-entry", action="store_true", help="add newsdesk to a Linux desktop's menu and exit")
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="show the version and exit")


def run(arguments: argparse.Namespace) -> int:
    if arguments.desktop_entry:
        from newsdesk.gui.shell.desktop_entry import install_desktop_entry

        print(install_desktop_entry())
        return 0
    if arguments.path and not arguments.path.exists():
        guesses = "".join(
            f"; did you mean `newsdesk {name}`?" for name in get_close_matches(str(arguments.path), COMMANDS, 1)
        )
        raise FileError(arguments.path, f"no such project or recording{guesses}")
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise NewsdeskError("the window needs a display; `newsdesk --help` lists the commands that need none")
    gc.disable()  # Collecting takes a tenth of the launch, and finds nothing. The window turns it on again.
    from newsdesk.gui.shell.application import run_window

    return run_window(arguments.path, arguments.annotator)
