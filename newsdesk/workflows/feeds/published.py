"""The transcript and chapters that an episode links, and whether their times can be believed.

Hosts put adverts into each download, so the sound may be later, by different amounts, than what was published.
"""

from typing import NamedTuple

from newsdesk.core.broadcast import Broadcast, Turn, with_ids
from newsdesk.core.chapters import Chapter, with_chapters
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import Notify
from newsdesk.core.span import clock
from newsdesk.formats.podcast.feed import Episode
from newsdesk.formats.podcast.linked import best_first, is_translation, read_chapters, read_transcript
from newsdesk.runtime.addresses import Zone
from newsdesk.runtime.web import Downloader
from newsdesk.transcripts.align import needs_times
from newsdesk.transcripts.chapters import split_at_chapters
from newsdesk.transcripts.estimate import fitted_to
from newsdesk.transcripts.refit import awaiting_refit

# Less than the shortest advert.
_SAME_SECONDS = 3.0
# Of the stated length. A download may have fewer adverts than were counted.
_LEAST_SHARE = 0.75
_TRANSCRIPT_BYTES, _CHAPTER_BYTES = 20_000_000, 1_000_000
_MOST_TRANSCRIPTS = 4


class Origin(NamedTuple):
    """The feed that an episode comes from, as it was just read."""

    outlet: str
    language: str
    downloader: Downloader
    zone: Zone
    # Of one recording, in bytes.
    size_limit: int


def with_published(bare: Broadcast, episode: Episode, origin: Origin, notify: Notify) -> Broadcast:
    """What cannot be had is left out, with a notice. `bare` has its recording's fingerprint."""
    assert bare.fingerprint
    seconds = bare.fingerprint.seconds

    def note(line: str) -> None:
        notify(f"{bare.id}: {line}")

    if episode.seconds and seconds < _LEAST_SHARE * episode.seconds - _SAME_SECONDS:
        note(f"it may be incomplete: it runs {clock(seconds)}, and the feed says {clock(episode.seconds)}")
    turns, is_translated = _transcript(episode, origin, note)
    chapters = _chapters(episode, origin, note)
    is_as_stated = abs((episode.seconds or seconds) - seconds) <= _SAME_SECONDS
    is_timed = bool(turns) and not needs_times(turns)
    if chapters and not is_timed and not (is_as_stated and chapters[-1].start < seconds):
        stated = clock(episode.seconds) if episode.seconds and not is_as_stated else f"over {clock(chapters[-1].start)}"
        note(f"left out its chapters, which are for {stated} of sound: the recording runs {clock(seconds)}")
        chapters = []
    broadcast = with_chapters(bare, chapters).with_turns(turns)
    if not turns:
        return broadcast
    if is_timed and is_as_stated and abs(broadcast.duration - seconds) <= _SAME_SECONDS and not is_translated:
        return split_at_chapters(broadcast)
    if not is_timed:
        broadcast = broadcast.with_turns(with_ids(fitted_to(turns, seconds)))
    return awaiting_refit(broadcast, is_timed=is_timed)


def _transcript(episode: Episode, origin: Origin, note: Notify) -> tuple[tuple[Turn, ...], bool]:
    """The best that can be read, and whether it is said to be in another language than the feed."""
    found = []
    for link in best_first(episode.transcripts, origin.language)[:_MOST_TRANSCRIPTS]:
        try:
            turns = read_transcript(origin.downloader.read(link.address, origin.zone, _TRANSCRIPT_BYTES)[0], link)
        except NewsdeskError as error:
            note(f"left out a transcript: {error}")
            continue
        found.append((turns, is_translation(link, origin.language)))
        if all(_richness(turns)):
            break
    return max(found, key=lambda each: _richness(each[0]), default=((), False))


def _richness(turns: tuple[Turn, ...]) -> tuple[bool, bool]:
    return not needs_times(turns), any(turn.speaker for turn in turns)


def _chapters(episode: Episode, origin: Origin, note: Notify) -> list[Chapter]:
    chapters = list(episode.chapters)
    for link in episode.chapter_files[:1]:
        try:
            chapters = read_chapters(origin.downloader.read(link.address, origin.zone, _CHAPTER_BYTES)[0]) or chapters
        except NewsdeskError as error:
            note(f"left out the chapters that it links: {error}")
    return sorted(each for each in chapters if 0 <= each.start < float("inf"))
