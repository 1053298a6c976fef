"""Plays the summary, and the full story of any cut, through the window's player."""

from bisect import bisect_right

from PySide6.QtCore import QObject, Signal

from newsdesk.audio.render.clips import Clip
from newsdesk.gui.state.playback import Playback
from newsdesk.summary.summary import Chapter, Cut, Summary

_SUMMARY, _STORY = "listen", "listen.story"
# Later than this in a story, "previous" goes back to its start.
_RESTART_SECONDS = 3.0


class SummaryTransport(QObject):
    # The place in the summary moved, or playing began or ended.
    moved = Signal()

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self.summary = Summary()
        self.chapters: list[Chapter] = []
        # The cut that is playing or would play next, and the time in its recording.
        self.number, self.time = 0, 0.0
        # The cut whose full story is playing or paused.
        self.detour: Cut | None = None
        self._starts: list[float] = []
        playback.ticked.connect(self._tick)
        playback.state_changed.connect(self._follow_state)

    @property
    def playing(self) -> bool:
        return self._playback.playing and self._playback.owner in (_SUMMARY, _STORY)

    @property
    def cut(self) -> Cut | None:
        return self.summary.cuts[self.number] if self.summary.cuts else None

    @property
    def written_number(self) -> int:
        """The same cut's number in the script, or -1."""
        return self.summary.written_number(self.number) if self.summary.cuts else -1

    @property
    def chapter_number(self) -> int:
        """Only while there are cuts."""
        return next(place for place, chapter in enumerate(self.chapters) if self.number in chapter.cuts)

    @property
    def elapsed(self) -> float:
        return self._starts[self.number] + self.time - self.cut.start if self.cut else 0.0

    @property
    def story_time(self) -> float:
        """The time in the recording, during a full story."""
        position = self._playback.player.position
        return position.time if position else 0.0

    def load(self, summary: Summary) -> None:
        """Take a new plan, staying at the same words if it has them, and otherwise at the next that it has."""
        old, number = self.summary, self.number
        untouched = not self.playing and self.elapsed == 0
        self.summary, self.chapters, self._starts = summary, summary.chapters(), summary.starts
        places = (self._place(cut, self.time if cut is old.cuts[number] else cut.start) for cut in old.cuts[number:])
        first = (0, summary.cuts[0].start if summary.cuts else 0.0)
        found = None if untouched else next(filter(None, places), None)
        self.number, self.time = found or first
        if self._playback.owner == _SUMMARY:
            player = self._playback.player
            if not (self.playing and summary.audible and (found or not old.cuts)):
                self._playback.stop()
            elif (clips := summary.clips()) != list(player.clips) and not player.switch(clips):
                self.play()
        self.moved.emit()

    def play(self) -> None:
        if self.summary.audible:
            self.detour = None
            self._playback.play_clips(self.summary.clips(), self.number, self.time, owner=_SUMMARY)

    def toggle(self) -> None:
        if self._playback.playing:
            self._playback.pause()
        elif self.detour:
            self._playback.resume()
        else:
            self.play()

    def go_to(self, number: int, time: float | None = None, *, play: bool = False) -> None:
        if 0 <= number < len(self.summary.cuts):
            self.number, self.time = number, self.summary.cuts[number].start if time is None else time
            if play or self.playing:
                self.play()
            elif self.detour:
                self._playback.stop()
            self.moved.emit()

    def go_to_written(self, number: int, time: float, *, play: bool = False) -> None:
        """To that time in that cut of the script or, if it is struck, to what is heard next."""
        for at, cut in enumerate(self.summary.cuts):
            if (self.summary.written_number(at), cut.end) > (number, time):
                is_own = self.summary.written_number(at) == number
                self.go_to(at, max(time, cut.start) if is_own else None, play=play)
                return

    def seek(self, elapsed: float) -> None:
        if self.summary.cuts:
            number = max(0, bisect_right(self._starts, elapsed) - 1)
            cut = self.summary.cuts[number]
            self.go_to(number, min(cut.end, cut.start + max(0.0, elapsed - self._starts[number])))

    def skip_story(self, steps: int) -> None:
        if not self.chapters:
            return
        target = self.chapter_number
        if steps > 0 or self.elapsed - self.chapters[target].start <= _RESTART_SECONDS:
            target = max(0, target + steps)
        if target < len(self.chapters):
            self.go_to(self.chapters[target].cuts[0])

    def toggle_story(self, number: int) -> None:
        """Play the whole story of that cut of the script, or go back to the summary where it was left."""
        if self.detour:
            self.play()
        elif self.summary.cuts and (sound := (cut := self.summary.as_written.cuts[number]).broadcast.sound):
            if number != self.written_number:
                later = (at for at in range(len(self.summary.cuts)) if self.summary.written_number(at) >= number)
                self.number = next(later, len(self.summary.cuts) - 1)
                self.time = self.summary.cuts[self.number].start
            self.detour = cut
            # A headline is not part of the story that it announces.
            parts = (cut.story, cut) if cut.story.overlap(cut) else (cut.story,)
            clip = Clip.of(sound, min(part.start for part in parts), max(part.end for part in parts), levelled=True)
            self._playback.play_clips([clip], owner=_STORY)

    def _place(self, cut: Cut, time: float) -> tuple[int, float] | None:
        for number, other in enumerate(self.summary.cuts):
            if other.key == cut.key and other.broadcast.id == cut.broadcast.id and time <= other.end:
                return number, max(time, other.start)
        return None

    def _tick(self) -> None:
        position = self._playback.player.position
        if self._playback.owner == _SUMMARY and position:
            self.number, self.time = position.index, position.time
        if self._playback.owner in (_SUMMARY, _STORY):
            self.moved.emit()

    def _follow_state(self) -> None:
        playback, story = self._playback, self.detour
        ended = playback.player.ended and not playback.playing
        if playback.owner != _STORY:
            self.detour = None
        if ended and playback.owner in (_SUMMARY, _STORY):
            playback.stop()
            # After a full story the summary goes on with the next, and after the last it is ready to play again.
            later = range(self.number, len(self.summary.cuts)) if story else ()
            following = next((n for n in later if story and self.summary.cuts[n].story != story.story), None)
            self.go_to(following or 0, play=following is not None)
        self.moved.emit()
