"""Puts newsdesk in a Linux desktop's menu of applications."""

import re
import sys
from importlib.resources import files
from pathlib import Path

from platformdirs import user_data_path

from newsdesk.storage.files import write_atomically


def install_desktop_entry() -> Path:
    """For this user, starting the newsdesk that is running now. Returns the entry's path."""
    resources, share = files("newsdesk.resources"), user_data_path()
    entry = (resources / "newsdesk.desktop").read_text(encoding="utf-8")
    # The specification quotes as a shell does, and then doubles each backslash and percent sign.
    python = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    path = share / "applications" / "newsdesk.desktop"
    write_atomically(share / "icons/hicolor/scalable/apps/newsdesk.svg", (resources / "newsdesk.svg").read_bytes())
    write_atomically(path, entry.replace("Exec=newsdesk", f'Exec="{python}" -m newsdesk').encode())
    return path
