"""The rival versions of a file that git and sync tools leave when two computers have changed it."""

import os
import re
from bisect import bisect_left
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from time import time_ns

import msgspec

from newsdesk.core.errors import NewsdeskError
from newsdesk.storage.files import stamp
from newsdesk.storage.names import file_name

_CONFLICT = re.compile(rb"^<{7}[^\n]*\n(.*?)(?:^\|{7}.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*\n?", re.M | re.S)
_STATED_ID = re.compile(rb'^\{"(?:newsdesk": \d+, "id|broadcast)": ("(?:[^"\\]|\\.)*")', re.M)
_HEAD_BYTES = 2048
# Annotators' files of format 1 do not state their broadcast, so their copies are known by what sync tools add.
_ADDED_TO_A_COPY = re.compile(r"conflict|^ \(?\d+\)?$", re.I)
# What newsdesk itself adds for another programme of the same name.
_NUMBERED = re.compile(r"-\d+")
# A folder changed this lately may change again with no change in its time, on disks that keep it coarsely.
_SETTLED_NANOSECONDS = 2_000_000_000


def sides(content: bytes) -> list[bytes]:
    """Both versions, ours first, if git has left conflict markers in the content."""
    if b"<<<<<<<" not in content or not _CONFLICT.search(content):
        return [content]
    return [_with_commas(_CONFLICT.sub(side, content)) for side in (rb"\1", rb"\2")]


def conflict_copies(path: Path) -> list[Path]:
    """The files beside a broadcast's or an annotator's file that are other versions of it, whatever tool named them."""
    others = (path.with_stem(path.stem + end) for end in _endings(path) if end and not _NUMBERED.fullmatch(end))
    return [other for other in others if _is_copy(other, path)]


def numbered_stems(path: Path) -> list[str]:
    """The file's stem and those that add a number to it, as far as there are such files."""
    return [path.stem + end for end in _endings(path) if not end or _NUMBERED.fullmatch(end)]


def original_stems(folder: Path) -> list[str]:
    """Of the folder's JSON files that are no conflict copies."""
    stems = json_stems(folder)
    extended = (stem for stem, following in pairwise(stems) if following.startswith(stem))
    copies = {copy.stem for stem in extended for copy in conflict_copies(folder / f"{stem}.json")}
    return [stem for stem in stems if stem not in copies]


def _endings(path: Path) -> list[str]:
    """What is left of each stem in the file's folder that begins with the file's own."""
    stems, stem = json_stems(path.parent), path.stem
    return [each[len(stem) :] for each in stems[bisect_left(stems, stem) : bisect_left(stems, f"{stem}\U0010ffff")]]


def json_stems(folder: Path) -> list[str]:
    version = stamp(folder)
    settled = version and abs(time_ns() - version[0]) > _SETTLED_NANOSECONDS
    return (_listing if settled else _listing.__wrapped__)(folder, version)


@lru_cache(maxsize=64)
def _listing(folder: Path, _version: object) -> list[str]:
    with suppress(OSError):
        names = os.listdir(folder)  # noqa: PTH208 (ten times as quick)
        return sorted(name.removesuffix(".json") for name in names if name.endswith(".json") and name[0] != ".")
    return []


def _is_copy(other: Path, path: Path) -> bool:
    with suppress(OSError, msgspec.DecodeError, NewsdeskError):
        if other.is_file():
            with other.open("rb") as file:
                if stated := _STATED_ID.search(file.read(_HEAD_BYTES)):
                    return file_name(msgspec.json.decode(stated[1])) == path.stem
            return bool(_ADDED_TO_A_COPY.search(other.stem.removeprefix(path.stem)))
    return False


def _with_commas(content: bytes) -> bytes:
    """A list with one item a line, of which either side may have had the last."""
    head, *lines = content.strip().splitlines() or [b""]
    if not head.endswith(b"["):
        return content
    return b"\n".join([head, b",\n".join(line.rstrip(b",") for line in lines[:-1] if line), *lines[-1:]])
