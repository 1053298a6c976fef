"""A project's people, and the unnamed speakers who sound like them or like each other."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.broadcast import Broadcast, Role
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Notify, Progress, portion, silent
from newsdesk.core.variables import folded
from newsdesk.project.project import Project
from newsdesk.runtime.parallel import in_parallel
from newsdesk.speech.arrays import Floats
from newsdesk.speech.diarize.voiceprints import excerpts_of, voiceprint
from newsdesk.speech.settings import DEFAULT_SPEECH, SpeechSettings
from newsdesk.summary.summary import Analysis
from newsdesk.text.speakers import is_placeholder
from newsdesk.workflows.people.appearances import Appearance, AppearanceIndex, by_person
from newsdesk.workflows.people.identities import Identities, usual_role, usual_roles
from newsdesk.workflows.people.matching import Gallery, group_voices
from newsdesk.workflows.people.voices import Voices, comparing_model

# Listening to more takes long enough to need explaining.
_MANY_SPEAKERS = 100


class Person(Struct, frozen=True, array_like=True):
    # Empty for a voice that recurs, and that nobody has named.
    name: str
    role: Role | None
    appearances: list[Appearance]
    # Unnamed speakers who sound like them.
    suggested: list[Appearance] = []
    # Another person who does, and may be the same.
    double: str = ""


class People:
    """As that annotator sees them, or else the team. Nothing is listened to, and no model opened, until it is needed.

    Unless it `may_download` the voice model that `speech` names, it makes do with the builtin one.
    """

    def __init__(
        self,
        project: Project,
        speech: SpeechSettings = DEFAULT_SPEECH,
        annotator: str | None = None,
        *,
        may_download: bool = True,
        progress: Progress = silent,
        notify: Notify = silent,
    ) -> None:
        self._project, self._speech, self._may_download = project, speech, may_download
        self._progress, self._notify = progress, notify
        self._appearances = AppearanceIndex(project, annotator).appearances(progress, notify)
        self.named = by_person(self._appearances)
        self._has_voices = any(each.name and each.excerpts for each in self._appearances)

    def listen(self, broadcast_id: str | None = None, seconds: float = math.inf) -> int:
        """To what it takes to know that broadcast's speakers, or everybody. Returns how many speakers are left."""
        unnamed = sorted(self._unnamed(broadcast_id), key=lambda each: -each.seconds)
        is_needed = (unnamed and self._has_voices) if broadcast_id else (unnamed or self._has_voices)
        if not is_needed:
            return 0
        # By turns, and the most heard first, so that the anchor is known within seconds.
        return self._hear(filter(None, chain(*zip_longest(unnamed, self._enrolling()))), seconds)

    def identities(self, broadcast_id: str) -> Identities:
        """Of one of the project's broadcasts, as far as its voices have been listened to."""
        own = [each for each in self._appearances if each.broadcast == broadcast_id]
        unnamed, voiceprints = self._heard(self._unnamed(broadcast_id) if self._has_voices else [])
        heard = dict(zip((each.speaker for each in unnamed), voiceprints, strict=True))
        found = self._identities(heard, [each.name for each in own], broadcast_id)
        # What a colleague calls them needs no voice, and the others who are not open get no name at all.
        settled = {each.speaker: each.name for each in own if is_placeholder(each.speaker) and not each.is_open}
        return replace(found, names=found.names | settled)

    def identify(self, broadcast: Broadcast) -> Identities:
        """Of any broadcast. Its speakers' voiceprints are not kept."""
        excerpts = {speaker: own for speaker, own in excerpts_of(broadcast.turns).items() if is_placeholder(speaker)}
        heard = {}
        if self._has_voices and excerpts and broadcast.sound:
            self._hear(self._enrolling(), math.inf)
            try:
                recording, model = Recording(broadcast.sound), self._voices.model
                made = in_parallel(lambda own: voiceprint(recording, own, model), excerpts.values())
                heard = {speaker: each for speaker, each in zip(excerpts, made, strict=True) if each.size}
            except FileError as error:
                self._notify(f"No name is suggested by voice: {error}")
        return self._identities(heard, [turn.speaker for turn in broadcast.turns])

    def listed(self) -> list[Person]:
        """The unnamed voices that recur, and then the people, the most heard first. As far as they are listened to."""
        unnamed, voiceprints = self._heard(self._unnamed())
        names, doubles = [""] * len(unnamed), {}
        if self._has_voices:
            gallery, present = self._gallery, {(each.broadcast, folded(each.name)) for each in self._appearances}
            names = gallery.identify(voiceprints, [each.broadcast for each in unnamed], present)
            doubles = gallery.doubles()
        suggested = defaultdict(list)
        for appearance, name in zip(unnamed, names, strict=True):
            suggested[name].append(appearance)
        groups = [*(("", group) for group in self._recurring(suggested.pop("", []))), *self.named.items()]
        usual = ((name, own, usual_role(own)) for name, own in groups)
        return [
            Person(name, role.role if role else None, own, suggested[name], doubles.get(name, ""))
            for name, own, role in usual
        ]

    @cached_property
    def _voices(self) -> Voices:
        model = comparing_model(self._speech, self._may_download, self._progress, self._notify)
        return Voices(self._project, model)

    @property
    def _gallery(self) -> Gallery:
        return self._voices.gallery(self._voices.enrolled(self.named))

    def _identities(self, heard: dict[str, Floats], present: Iterable[str], broadcast_id: str = "") -> Identities:
        roles = usual_roles(self.named, but_in=broadcast_id)
        if not heard:
            return Identities(roles=roles)
        gallery, voiceprints = self._gallery, list(heard.values())
        names = gallery.identify(voiceprints, [""] * len(heard), {("", folded(name)) for name in present})
        sure, likely = (
            {speaker: name for speaker, name in zip(heard, found, strict=True) if name}
            for found in (names, gallery.resemblances(voiceprints))
        )
        return Identities(sure, roles, likely)

    def _enrolling(self) -> Iterable[Appearance]:
        """Everybody's best appearance comes before anybody's second."""
        enrolled = self._voices.enrolled(self.named).values()
        return filter(None, chain(*zip_longest(*enrolled)))

    def _hear(self, appearances: Iterable[Appearance], seconds: float) -> int:
        if not ((unheard := self._voices.unheard(appearances)) and seconds):
            return len(unheard)
        if seconds == math.inf and len(unheard) > _MANY_SPEAKERS:
            self._notify(f"listening to {len(unheard):,} speakers of {self._project.folder.name}, which is done once")
        return self._voices.listen(unheard, seconds, self._progress, self._notify)

    def _unnamed(self, broadcast_id: str | None = None) -> list[Appearance]:
        return [
            each
            for each in self._appearances
            if broadcast_id in (None, each.broadcast) and each.excerpts and each.is_open
        ]

    def _heard(self, appearances: Sequence[Appearance]) -> tuple[list[Appearance], list[Floats]]:
        pairs = [(each, heard) for each in appearances if (heard := self._voices.voiceprint(each)) is not None]
        return [each for each, _ in pairs], [heard for _, heard in pairs]

    def _recurring(self, strangers: Sequence[Appearance]) -> list[list[Appearance]]:
        appearances, voiceprints = self._heard(sorted(strangers, key=lambda each: -each.seconds))
        groups = defaultdict(list)
        leaders = group_voices(voiceprints, self._voices.model.same_voice) if appearances else ()
        for appearance, leader in zip(appearances, leaders, strict=True):
            groups[leader].append(appearance)
        recurring = (
            sorted(group, key=lambda each: each.broadcast)
            for group in groups.values()
            if len({each.recording for each in group}) > 1 and not any(each.is_passed_over for each in group)
        )
        return sorted(recurring, key=lambda group: -sum(each.seconds for each in group))


def people(
    project: Project | str | Path,
    *,
    annotator: str | None = None,
    speech: SpeechSettings = DEFAULT_SPEECH,
    progress: Progress = silent,
    notify: Notify = silent,
) -> list[Person]:
    """The unnamed voices that recur in a project, and then its people, as that annotator or else the team has them."""
    project = Project.open(project)
    found = People(project, speech, annotator and project.annotator(annotator), progress=progress, notify=notify)
    found.listen()
    return found.listed()


def with_people(
    analysis: Analysis, project: Project | str | Path | None, speech: SpeechSettings, progress: Progress, notify: Notify
) -> Analysis:
    """With the names and usual roles of the project's people among its suggestions."""
    if project is None:
        return analysis
    project = Project.open(project)
    try:
        known = People(project, speech, progress=portion(progress, 1, 1), notify=notify)
    except FileError as error:  # As from a cache that cannot be written.
        notify(f"The project's people are not suggested: {error}")
        return analysis
    return known.identify(analysis.broadcast).applied(analysis)
