"""The voiceprints of a project's speakers. They identify people, so they are kept in the cache and nowhere else."""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from newsdesk.audio.decode.recording import Recording
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Notify, Progress, silent
from newsdesk.project.project import Project
from newsdesk.runtime.parallel import in_parallel
from newsdesk.speech.arrays import Floats
from newsdesk.speech.diarize.voiceprints import Excerpts, voiceprint
from newsdesk.speech.settings import BUILTIN, SpeechSettings
from newsdesk.storage.files import stamp, write_atomically
from newsdesk.workflows.people.appearances import Appearance, voiceprints_path
from newsdesk.workflows.people.matching import Gallery

if TYPE_CHECKING:
    from newsdesk.speech.diarize.voice_models import VoiceModel

# A person is known by so many of their appearances, however many they have.
_ENROLLED = 8
# Any appearance this long gives as good a voiceprint as a longer one.
_AMPLE_SECONDS = 20
# Raise it when the same sound would give another voiceprint.
_VERSION = 1
# Of one broadcast, by the model and recording that they came from and then by excerpts.
_Stored = dict[str, dict[Excerpts, bytes]]
# The last model, which takes longer to open, or to be refused by the hub, than a broadcast's speakers take to match.
_opened: dict[object, "VoiceModel"] = {}


def comparing_model(speech: SpeechSettings, may_download: bool, progress: Progress, notify: Notify) -> "VoiceModel":
    # The window imports this module, and runs no network.
    from newsdesk.runtime.downloads import on_hand
    from newsdesk.speech.diarize.voice_models import voice_model
    from newsdesk.speech.pretrained import VOICES

    path = Path(speech.voice_model).expanduser() if speech.voice_model else on_hand(VOICES, speech.models_folder)
    if not (path or may_download):
        speech = SpeechSettings(voice_model=BUILTIN)
    if (key := (speech.voice_model, path, path and stamp(path))) not in _opened:
        _opened.clear()
        _opened[key] = voice_model(speech, progress, notify)
    return _opened[key]


class Voices:
    def __init__(self, project: Project, model: "VoiceModel") -> None:
        self._project, self.model = project, model
        self._stored: dict[str, _Stored] = {}
        self._is_present = cache(lambda audio: Path(audio).is_file())

    def voiceprint(self, appearance: Appearance) -> Floats | None:
        """None if it has not been listened to, or nothing was heard."""
        packed = self._of_recording(appearance).get(appearance.excerpts)
        return np.frombuffer(packed, np.float16).astype(np.float32).reshape(2, -1) if packed else None

    def unheard(self, appearances: Iterable[Appearance]) -> list[Appearance]:
        """Those that can be listened to, and have not been."""
        return [
            each
            for each in appearances
            if each.excerpts and each.excerpts not in self._of_recording(each) and self._is_present(each.audio)
        ]

    def enrolled(self, people: Mapping[str, Sequence[Appearance]]) -> dict[str, list[Appearance]]:
        """The appearances by which each person is known: the latest in which they say enough."""

        def merit(each: Appearance) -> tuple[object, ...]:
            return min(each.seconds, _AMPLE_SECONDS), each.date or "", each.broadcast

        def is_usable(each: Appearance) -> bool:
            return bool(each.excerpts and self._of_recording(each).get(each.excerpts, self.unheard([each])))

        ranked = ((name, sorted(own, key=merit, reverse=True)) for name, own in people.items())
        return {name: list(islice(filter(is_usable, own), _ENROLLED)) for name, own in ranked}

    def gallery(self, enrolled: Mapping[str, Sequence[Appearance]]) -> Gallery:
        pairs = [(name, self.voiceprint(each)) for name, own in enrolled.items() for each in own]
        names = [name for name, heard in pairs if heard is not None]
        return Gallery(names, [heard for _, heard in pairs if heard is not None], self.model.same_voice)

    def listen(
        self, appearances: Sequence[Appearance], seconds: float, progress: Progress = silent, notify: Notify = silent
    ) -> int:
        """Make their voiceprints in that order, for about so many seconds. Returns how many are left."""
        deadline, left = time.monotonic() + seconds, len(appearances)
        # Read again, because only that tells whether another recording has taken the file's place.
        sound_of, notify = cache(lambda name: self._project.found(name).sound), cache(notify)

        def heard(appearance: Appearance) -> Floats | FileError | None:
            try:
                sound = sound_of(appearance.broadcast)
                return voiceprint(Recording(sound), appearance.excerpts, self.model) if sound else None
            except FileError as error:
                return error

        in_time = takewhile(lambda _: time.monotonic() < deadline, appearances)
        for appearance, result in zip(appearances, in_parallel(heard, in_time), strict=False):
            if isinstance(result, FileError):
                notify(f"The voices of one broadcast are unknown: {result}")
            elif result is not None:
                self.keep(appearance, result)
            left -= 1
            progress("Listening to the project's voices", 1 - left / len(appearances))
        return left

    def _of_recording(self, appearance: Appearance) -> dict[Excerpts, bytes]:
        if (name := appearance.broadcast) not in self._stored:
            self._stored[name] = {}
            with suppress(OSError, msgspec.DecodeError):
                content = voiceprints_path(self._project, name).read_bytes()
                self._stored[name] = msgspec.msgpack.decode(content, type=_Stored)
        return self._stored[name].setdefault(f"{_VERSION} {self.model.identity} {appearance.recording}", {})

    def keep(self, appearance: Appearance, heard: Floats) -> None:
        self._of_recording(appearance)[appearance.excerpts] = heard.astype(np.float16).tobytes()
        content = msgspec.msgpack.encode(self._stored[appearance.broadcast])
        with suppress(FileError):  # It will only be listened to again.
            write_atomically(voiceprints_path(self._project, appearance.broadcast), content)
