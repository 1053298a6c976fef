"""The cuts as a timeline over the original recordings, which an editing program can open."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from opentimelineio import schema
from opentimelineio.opentime import RationalTime, TimeRange, to_timecode

from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.picture import picture_of
from newsdesk.audio.tags import tags_of
from newsdesk.core.errors import FileError
from newsdesk.core.sound import Sound
from newsdesk.formats.timecode import TIMECODE, FrameRate
from newsdesk.summary.summary import Cut, Summary
from newsdesk.video.footage import Footage

# For sound alone. An EDL does not state its rate, and OpenTimelineIO assumes this one.
_PLAIN_RATE = FrameRate(24)
# The rates that timecode can count.
_TIMECODE_RATES = (24, 25, 30, 48, 50, 60)
# The limits of CMX 3600.
_MOST_EVENTS, _REEL_LETTERS, _TITLE_LETTERS = 999, 8, 70


class _Source(NamedTuple):
    """A recording as an editing program sees it."""

    path: Path
    # None for sound alone.
    picture_rate: FrameRate | None
    # In seconds: its own clock at its start, and its length.
    start: float
    duration: float
    # In seconds: how long its sound runs before its first frame, where that clock starts.
    lead_in: float
    channels: int


def otio(summary: Summary) -> str:
    return str(_timeline(summary, _sources(summary)).to_json_string())


def edl(summary: Summary, path: Path) -> str:
    """In CMX 3600. OpenTimelineIO's adapter would leave out the sound, and count all 29.97 video in drop-frame."""
    sources = _sources(summary)
    if len(summary.cuts) > _MOST_EVENTS:
        raise FileError(path, f"an EDL holds at most {_MOST_EVENTS} cuts; save the timeline as .otio")
    filmed = [(source.picture_rate, source.path.name) for source in sources.values() if source.picture_rate]
    rates = {rate: name for rate, name in filmed if rate.nominal in _TIMECODE_RATES}
    if len(rates) > 1:
        found = " and ".join(f"{name} has {rate}" for rate, name in rates.items())
        raise FileError(path, f"an EDL has one frame rate, but {found}; save the timeline as .otio")
    # Video of a rate that timecode cannot count is conformed to the list's.
    rate = next(iter(rates), _PLAIN_RATE)
    sources = {sound: each._replace(picture_rate=each.picture_rate and rate) for sound, each in sources.items()}
    lines = _edl_lines(_timeline(summary, sources), [sources[cut.broadcast.sound] for cut in summary.cuts])
    return "".join(f"{line}\r\n" for line in lines)


def _sources(summary: Summary) -> dict[Sound | None, _Source]:
    return {sound: _source(sound) for sound in dict.fromkeys(cut.broadcast.sound for cut in summary.cuts) if sound}


def _source(sound: Sound) -> _Source:
    recording, rate, start, lead_in = Recording(sound), None, 0.0, 0.0
    if picture := picture_of(sound.path):
        rate = FrameRate.near(float(picture.frame_rate), drops=";" in (picture.timecode or ""))
        if rate.nominal not in _TIMECODE_RATES:
            rate = FrameRate(float(picture.frame_rate))
        if timecode := TIMECODE.fullmatch(picture.timecode or ""):
            start = rate.seconds(*map(int, timecode.groups()))
        with Footage(sound) as footage:
            lead_in = next((frame.time for frame in footage.frames(0)), 0.0)
    elif (samples := tags_of(sound.path).get("time_reference", "")).isdecimal():
        # Broadcast WAV's clock.
        start = int(samples) / recording.rate
    return _Source(sound.path, rate, start, recording.duration - lead_in, lead_in, recording.channels)


def _common_rate(sources: Iterable[_Source]) -> FrameRate:
    return next((source.picture_rate for source in sources if source.picture_rate), _PLAIN_RATE)


def _timeline(summary: Summary, sources: dict[Sound | None, _Source]) -> schema.Timeline:
    """The sound on one track and the picture, if there is any, on another. A marker spans each story."""
    rate = _common_rate(sources.values()).exact
    picture, sound = schema.Track("Picture", kind="Video"), schema.Track("Sound", kind="Audio")
    starts = [RationalTime(0, rate)]
    for number, cut in enumerate(summary.cuts, 1):
        source = sources[cut.broadcast.sound]
        clip = _clip(cut, source, source.picture_rate.exact if source.picture_rate else rate)
        picture.append(clip.clone() if source.picture_rate else schema.Gap(duration=clip.duration()))
        sound.append(clip)
        # A clip of another rate ends between two frames, and the next must start on one.
        frames = clip.duration().value_rescaled_to(rate)
        whole_frames = max(round(frames + cut.gap * rate), math.ceil(round(frames, 3)))
        step = whole_frames if number < len(summary.cuts) else frames
        for track in (picture, sound) if step > frames else ():
            track.append(schema.Gap(duration=RationalTime(step - frames, rate)))
        starts.append(starts[-1] + RationalTime(step, rate))
    timeline = schema.Timeline(summary.title, [picture, sound] if picture.find_clips() else [sound], starts[0])
    for chapter in summary.chapters():
        told = TimeRange.range_from_start_end_time(starts[chapter.cuts.start], starts[chapter.cuts.stop])
        timeline.tracks.markers.append(schema.Marker(chapter.title, told, "BLUE"))
    return timeline


def _clip(cut: Cut, source: _Source, rate: float) -> schema.Clip:
    """Named after its file, by which editing programs relink it. Its marker has the speaker and the words."""
    origin, length = round(source.start * rate), max(1, math.floor(round(source.duration * rate, 3)))
    first = min(max(0, round((cut.start - source.lead_in) * rate)), length - 1)
    stop = min(max(first + 1, round((cut.end - source.lead_in) * rate)), length)
    used = TimeRange(RationalTime(origin + first, rate), RationalTime(stop - first, rate))
    whole = TimeRange(RationalTime(origin, rate), RationalTime(length, rate))
    clip = schema.Clip(source.path.name, schema.ExternalReference(source.path.absolute().as_uri(), whole), used)
    clip.markers.append(schema.Marker(cut.voice, TimeRange(used.start_time), "GREEN", comment=cut.text))
    return clip


def _edl_lines(timeline: schema.Timeline, sources: list[_Source]) -> Iterator[str]:
    """`sources` has one for each clip."""
    rate, reels = _common_rate(sources), _reels(source.path for source in sources)
    stories = {marker.marked_range.start_time.to_frames(): marker for marker in timeline.tracks.markers}

    def timecode(time: RationalTime) -> str:
        return str(to_timecode(time, rate.exact, rate.drops))

    ending = f" ({round(rate.exact, 3):g} fps)"
    yield f"TITLE: {_one_line(timeline.name)[: _TITLE_LETTERS - len(ending)]}{ending}"
    yield f"FCM: {'DROP' if rate.drops else 'NON-DROP'} FRAME"
    (track,) = timeline.audio_tracks()
    places = track.range_of_all_children()
    for number, (clip, source) in enumerate(zip(track.find_clips(), sources, strict=True), 1):
        channels = (("A", "AA"), ("B", "AA/V"))[bool(source.picture_rate)][source.channels > 1]
        spans = clip.source_range, places[clip]
        times = " ".join(timecode(time) for span in spans for time in (span.start_time, span.end_time_exclusive()))
        yield ""
        yield f"{number:03}  {reels[source.path]:{_REEL_LETTERS}} {channels:5} C        {times}"
        yield f"* FROM CLIP NAME: {_one_line(clip.name)}"
        yield f"* FROM FILE: {clip.media_reference.target_url}"
        if story := stories.get(places[clip].start_time.to_frames()):
            yield f"* LOC: {timecode(story.marked_range.start_time)} {story.color:7} {_one_line(story.name)}"
        yield f"* COMMENT: {_one_line(clip.markers[0].name)}"


def _reels(paths: Iterable[Path]) -> dict[Path, str]:
    """The start of each file's name, numbered where there are several. BL, AX and the like are taken by the format."""
    files = list(dict.fromkeys(paths))
    names = [re.sub(r"[^A-Z0-9]", "", path.stem.upper()) for path in files]
    if len(files) == 1 and names[0] not in ("", "AX", "BL", "BLK", "BLACK", "BARS"):
        return {files[0]: names[0][:_REEL_LETTERS]}
    pairs = enumerate(zip(files, names, strict=True), 1)
    return {path: f"{name[: _REEL_LETTERS - 3]}{number:03}" for number, (path, name) in pairs}


def _one_line(text: str) -> str:
    return " ".join(text.split())
