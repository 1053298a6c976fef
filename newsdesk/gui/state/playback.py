"""The window's one player, and the playhead of the open broadcast."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from newsdesk.audio.play.player import SPEEDS, Player
from newsdesk.audio.render.clips import Clip
from newsdesk.core.sound import Moment, Sound
from newsdesk.core.span import Span

FRAME_MILLISECONDS = 16


class Playback(QObject):
    # The playhead's time in the open broadcast.
    moved = Signal(float)
    # Each frame while anything plays.
    ticked = Signal()
    # Playing began or ended, or the speed changed.
    state_changed = Signal()
    # The open broadcast's recording is another.
    loaded = Signal()
    failed = Signal(str)

    def __init__(self, player: Player) -> None:
        super().__init__()
        self.player = player
        self.sound: Sound | None = None
        self.time = 0.0
        # Set by whoever started what is playing, so that they can tell it is still theirs.
        self.owner = ""
        self._timer = QTimer(self, interval=FRAME_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def audio(self) -> Path | None:
        return self.sound.path if self.sound else None

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def playhead(self) -> Moment | None:
        return Moment(self.sound, self.time) if self.sound else None

    def heard(self) -> tuple[Moment | None, Moment | None]:
        """What will be playing halfway to the next tick, and where the clip after it starts."""
        if not (position := self.player.position):
            return None, None
        clip, *later = self.player.clips[position.index : position.index + 2]
        time = min(clip.end, position.time + self.player.speed * FRAME_MILLISECONDS / 2000)
        return Moment(clip.sound, time), next((Moment(each.sound, each.start) for each in later), None)

    def load(self, sound: Sound | None) -> None:
        self.stop()
        self.sound = sound
        if sound:
            self.player.prepare(sound)
        self.loaded.emit()

    def play_spans(self, spans: Sequence[Span], owner: str) -> None:
        """Parts of the open broadcast."""
        if self.sound and spans:
            self.play_clips([Clip.of(self.sound, span.start, span.end) for span in spans], owner=owner)

    def play_clips(self, clips: Sequence[Clip], index: int = 0, time: float | None = None, *, owner: str) -> None:
        self.owner = owner
        self.player.play(clips, index, time)
        if clips[index].sound == self.sound:
            self.place(clips[index].start if time is None else time)
        self._set_running(True)

    def pause(self) -> None:
        if self.playing:
            self.player.pause()
            self._tick()

    def resume(self) -> None:
        self.player.resume()
        self._set_running(True)

    def stop(self) -> None:
        self.player.stop()
        self.owner = ""
        self._set_running(False)

    def place(self, time: float) -> None:
        """Put the playhead there, without starting or stopping anything."""
        self.time = max(0.0, time)
        self.moved.emit(self.time)

    def set_speed(self, speed: float) -> None:
        self.player.speed = speed
        self.state_changed.emit()

    def step_speed(self, steps: int) -> None:
        nearest = min(range(len(SPEEDS)), key=lambda index: abs(SPEEDS[index] - self.player.speed))
        self.set_speed(SPEEDS[max(0, min(len(SPEEDS) - 1, nearest + steps))])

    def close(self) -> None:
        self._timer.stop()
        self.player.close()

    def _tick(self) -> None:
        position, clips = self.player.position, self.player.clips
        if position and clips[position.index].sound == self.sound:
            self.place(position.time)
        self.ticked.emit()
        if not self.player.playing:
            self._set_running(False)
            if self.player.error:
                self.failed.emit(self.player.error)

    def _set_running(self, running: bool) -> None:
        if running:
            self._timer.start()
        else:
            self._timer.stop()
        self.state_changed.emit()
