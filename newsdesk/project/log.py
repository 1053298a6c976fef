"""The log of errors that newsdesk did not expect."""

import traceback
from contextlib import suppress
from datetime import datetime

from newsdesk.storage.home import home_folder


def log_unexpected(error: BaseException) -> str:
    """Record the error's traceback, and return one line for the user that says where."""
    path = home_folder() / "errors.log"
    message = f"unexpected error ({type(error).__name__}: {error})"
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as log:
            log.write(f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{''.join(traceback.format_exception(error))}\n")
        return f"{message}; the details are in {path}"
    return message
