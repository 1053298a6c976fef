"""`newsdesk` with no command: the window."""

import argparse
import gc
import os
import sys
from difflib import get_close_matches
from pathlib import Path

from newsdesk.cli.main import COMMANDS
from newsdesk.core.errors import FileError, NewsdeskError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", type=Path, metavar="PROJECT | RECORDING", help="what to open")
    parser.add_argument("--annotator", metavar="NAME", help="whose labels to make (default: your login name)")
    parser.add_argument("--desktop-entry", action="store_true", help="add newsdesk to a Linux desktop's menu and exit")
    parser.add_argument("--version", action="store_true", help="show the version and exit")


def run(arguments: argparse.Namespace) -> int:
    if arguments.version:
        from importlib.metadata import version

        print(f"newsdesk {version('newsdesk')}")
        return 0
    if arguments.desktop_entry:
        from newsdesk.gui.shell.desktop_entry import install_desktop_entry

        print(install_desktop_entry())
        return 0
    if arguments.path and not arguments.path.exists():
        commands = get_close_matches(str(arguments.path), COMMANDS, 1)
        hint = f"; did you mean `newsdesk {commands[0]}`?" if commands else ""
        raise FileError(arguments.path, f"no such project or recording{hint}")
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise NewsdeskError("the window needs a display; `newsdesk --help` lists the commands that need none")
    gc.disable()  # Collecting takes a tenth of the launch, and finds nothing. The window turns it on again.
    from newsdesk.gui.shell.application import run_window

    return run_window(arguments.path, arguments.annotator)
