from textwrap import dedent

import pytest

from newsdesk.core.errors import FileError
from newsdesk.formats.registry import read_file, write_broadcast
from newsdesk.formats.source import ReadOptions


class Read:
    """One reading, in forms that are easy to compare."""

    def __init__(self, reading):
        self.format, self.broadcasts, self.layout = reading.format, reading.broadcasts, reading.layout
        self.broadcast = reading.broadcasts[0]
        self.turns = self.broadcast.turns
        self.rows = [(turn.start, turn.end, turn.speaker, turn.text) for turn in self.turns]
        self.said = [(turn.speaker, turn.text) for turn in self.turns]
        self.labels = [(turn.role, turn.topic, turn.summary) for turn in self.turns]
        self.words = [(word.start, word.end, word.text) for turn in self.turns for word in turn.words]
        self.notes = "\n".join(reading.notes)

    @property
    def stories(self):
        """For each turn, the index of the first turn of its story."""
        told = [turn.story for turn in self.turns]
        return [told.index(story) for story in told]


@pytest.fixture
def read(tmp_path):
    """Stores text or bytes under a name, and reads the file."""

    def reading(name, content=None, **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return Read(read_file(path, ReadOptions(**options)))

    return reading


@pytest.fixture
def refusal(read):
    """The line and cause with which a file is refused."""

    def refused(name, content=None, **options):
        with pytest.raises(FileError) as caught:
            read(name, content, **options)
        assert caught.value.path.name == name
        return f"{caught.value.line}: {caught.value.cause}"

    return refused


@pytest.fixture
def write(tmp_path):
    def written(broadcast, name):
        write_broadcast(broadcast, tmp_path / name)
        return tmp_path / name

    return written
