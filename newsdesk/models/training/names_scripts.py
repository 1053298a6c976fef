"""Synthetic bulletins that are dense with names, for the languages in which real ones are few or none."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from random import Random

from newsdesk.core.broadcast import Role
from newsdesk.models.training.corpus import CORPUS, ESTIMATED_PAUSE, Programme
from newsdesk.transcripts.estimate import speaking_time

SCRIPTED = "scripted"
_ITEMS, _MOST_SENTENCES = 3, 3
# The chances that a name is said where one could be, and that a report opens with a clip.
_NAMED, _CLIP_FIRST = 0.5, 0.1


def scripted(programmes: Sequence[Programme], random: Random) -> Iterator[Programme]:
    """The phrases of `names.toml`, between sentences that are drawn from the programmes in the same language."""
    for language, phrases in tomllib.loads((CORPUS / "names.toml").read_text(encoding="utf-8")).items():
        nameless: dict[Role | None, list[str]] = {role: [] for role in (*Role, None)}
        for programme in (each for each in programmes if each.language == language):
            names = [part for name, _ in programme.speakers.values() for part in (name or "").split()]
            for row, (*_, text) in enumerate(programme.sentences):
                if row not in programme.patter and not any(name in text for name in names):
                    nameless[programme.role(row)].append(text)
        if all(nameless[role] for role in Role):
            # A bulletin for every phrase is enough to use each a few times.
            for _ in range(sum(text.count("@") for text in phrases.values())):
                yield _Script(phrases, nameless, random).bulletin(language)


class _Script:
    def __init__(self, phrases: Mapping[str, str], nameless: Mapping[Role | None, list[str]], random: Random) -> None:
        self._phrases, self._nameless, self._random = phrases, nameless, random
        self._roles: dict[str, Role] = {}
        self._named: set[str] = set()
        self._sentences: list[tuple[float, float, str, str]] = []

    def bulletin(self, language: str) -> Programme:
        anchor = self._person(Role.ANCHOR)
        self._may_name(anchor, "presents", anchor)
        for _ in range(_ITEMS):
            self._talk(anchor)
            self._random.choice([self._report, self._report, self._clip])(anchor)
        self._talk(anchor)
        self._may_name(anchor, "presents", anchor)
        speakers = {name: (name if name in self._named else None, role) for name, role in self._roles.items()}
        return Programme("", SCRIPTED, language, self._sentences, speakers=dict(speakers), stories=[], patter=[])

    def _report(self, anchor: str) -> None:
        reporter = self._person(Role.REPORTER)
        self._may_name(anchor, "hands_over", reporter)
        if self._random.random() < _CLIP_FIRST:
            self._say(self._person(Role.SOUNDBITE), self._random.choice(self._nameless[Role.SOUNDBITE]))
        self._talk(reporter)
        if self._random.choice([True, False]):
            self._clip(reporter)
            self._talk(reporter)
        self._may_name(*self._random.choice([(reporter, "signs_off"), (anchor, "thanks")]), reporter)

    def _clip(self, narrator: str) -> None:
        guest = self._person(Role.SOUNDBITE)
        self._may_name(narrator, "introduces", guest)
        self._talk(guest)
        if guest not in self._named:
            self._may_name(narrator, "credits", guest)

    def _talk(self, speaker: str) -> None:
        if self._random.random() < _NAMED:
            self._may_name(speaker, "mentions", self._name())
        for _ in range(self._random.randint(1, _MOST_SENTENCES)):
            self._say(speaker, self._random.choice(self._nameless[self._roles[speaker]]))

    def _may_name(self, speaker: str, phrase: str, name: str) -> None:
        if self._random.random() < _NAMED:
            self._named.add(name)
            # Somebody who is only mentioned is listed too, so that the name is marked as one.
            self._roles.setdefault(name, Role.SOUNDBITE)
            self._say(speaker, self._any(phrase).replace("@", name))

    def _say(self, speaker: str, text: str) -> None:
        start = self._sentences[-1][1] + ESTIMATED_PAUSE if self._sentences else 0
        self._sentences.append((start, start + speaking_time(text), speaker, text))

    def _person(self, role: Role) -> str:
        name = self._name()
        self._roles[name] = role
        return name

    def _name(self) -> str:
        """One that nobody here has yet."""
        written = self._phrases.get("written", "{first} {last}")
        name = written.format(first=self._any("first"), last=self._any("last"))
        return self._name() if name in self._roles else name

    def _any(self, kind: str) -> str:
        return self._random.choice(self._phrases[kind].split("|"))
