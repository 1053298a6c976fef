import os
import sys
from threading import Timer
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsdesk.core.errors import FileError
from newsdesk.storage.cache import cache_folder, cache_path, trim_cache
from newsdesk.storage.files import replacing, write_atomically
from newsdesk.storage.names import file_name
from newsdesk.storage.results import Results


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "labels.json"
    path.write_text("old")
    with pytest.raises(FileError, match=r"labels\.json: No space left"), replacing(path) as scratch:
        scratch.write_text("half of the n")
        raise OSError(28, "No space left on device")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("labels.json", "old")]


def test_another_name_for_an_input_is_still_protected(tmp_path):
    (tmp_path / "in.json").write_text("{}")
    os.link(tmp_path / "in.json", tmp_path / "alias.json")
    with pytest.raises(FileError, match="write over an input"):
        Results([tmp_path / "in.json"]).claim([tmp_path / "alias.json"])


@given(st.text(min_size=1, max_size=16) | st.sampled_from(["..", "../up", "CON", "nul.txt", "a:b", "%41", "end."]))
def test_any_text_makes_one_harmless_file_name(text):
    name = file_name(text)
    assert unquote(name) == text
    assert not set(name) & set('/\\:*?"<>|\0')
    assert not name.startswith(".") and not name.endswith(".") and name.lower() != "con"


def test_the_cache_gives_up_what_was_used_longest_ago():
    for age, name in enumerate(("new", "old", "older")):
        write_atomically(cache_path("peaks", name), b"x" * 100)
        os.utime(cache_path("peaks", name), (1000 - age, 1000 - age))
    stranger = cache_folder() / "peaks" / "notes.txt"
    stranger.write_bytes(b"x" * 1000)
    cache_path("peaks", "older")
    trim_cache(cache_folder(), 200)
    assert [cache_path("peaks", name).exists() for name in ("new", "old", "older")] == [True, False, True]
    assert stranger.exists()


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path):
    write_atomically(path := tmp_path / "labels.json", b"old")
    with path.open("rb") as reader:
        Timer(0.2, reader.close).start()
        write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to replace an open file")
def test_a_file_that_stays_open_is_named_and_kept(tmp_path):
    write_atomically(path := tmp_path / "labels.csv", b"old")
    with path.open("rb"), pytest.raises(FileError, match=r"labels\.csv: .*another program"):
        write_atomically(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
