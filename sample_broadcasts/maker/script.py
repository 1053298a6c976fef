"""Reads a bulletin's script, and the cast that all the scripts share."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROLES = {"anchor", "reporter", "soundbite"}
SOUNDS = {"phone", "hall", "outside", "bed"}
STINGS = {"opening", "link", "closing"}

_SPEECH = re.compile(r"(?P<speaker>[^\[:]+?)(?: \[(?P<tags>[^\]]+)\])?: (?P<text>.+)")
_RESPELLING = re.compile(r"\{([^|]+)\|([^}]+)\}")
_WORD = re.compile(r"(?:\{[^}]+\}|\S)+")


@dataclass(frozen=True)
class Person:
    name: str
    voice: str
    speed: float = 1.0


@dataclass(frozen=True)
class Word:
    written: str
    spoken: str


Sentence = tuple[Word, ...]


@dataclass(frozen=True)
class Speech:
    person: Person
    sentences: tuple[Sentence, ...]
    sound: str
    # None in a script that gives no labels.
    role: str | None
    topic: str
    summary: bool


@dataclass(frozen=True)
class Sting:
    name: str


def read_cast(path: Path) -> dict[str, Person]:
    return {name: Person(name, **entry) for name, entry in tomllib.loads(path.read_text("utf-8")).items()}


def read_script(path: Path, cast: dict[str, Person]) -> list[Speech | Sting]:
    items: list[Speech | Sting] = []
    topic = ""
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        if line.startswith("#"):
            topic = line[1:].strip()
        elif line.startswith("~") and (sting := line[1:].strip()) in STINGS:
            items.append(Sting(sting))
        elif line.strip():
            try:
                items.append(_speech(line, topic, cast))
            except ValueError as error:
                raise SystemExit(f"{path}, line {number}: {error}") from error
    return items


def _speech(line: str, topic: str, cast: dict[str, Person]) -> Speech:
    match = _SPEECH.fullmatch(line)
    if not match:
        raise ValueError("expected a topic, a known sting or 'Name [tags]: words'")
    if match["speaker"] not in cast:
        raise ValueError(f"{match['speaker']} is not in the cast")
    tags = set((match["tags"] or "").split())
    if unknown := tags - ROLES - SOUNDS - {"summary"}:
        raise ValueError(f"unknown tag {min(unknown)}")
    return Speech(
        person=cast[match["speaker"]],
        sentences=tuple(_sentence(text) for text in re.split(r"(?<=[.?!]) +", match["text"])),
        sound=min(tags & SOUNDS, default="studio"),
        role=min(tags & ROLES, default=None),
        topic=topic,
        summary="summary" in tags,
    )


def _sentence(text: str) -> Sentence:
    return tuple(
        # The phonemizer takes the comma in 2,000 for a pause.
        Word(_RESPELLING.sub(r"\1", word), re.sub(r"(?<=\d),(?=\d)", "", _RESPELLING.sub(r"\2", word)))
        for word in _WORD.findall(text)
    )
