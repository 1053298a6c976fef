"""Timed pieces of a transcript, and how they become speaker turns."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from newsdesk.core.broadcast import Role, Story, Turn, Word
from newsdesk.text.scripts import join_text
from newsdesk.text.sentences import SENTENCE_MARKS

# A speaker who is silent for longer starts a new turn.
LONGEST_PAUSE = 5.0
# Where nobody is named, a shorter pause is the only sign of a new speaker.
LONGEST_UNNAMED_PAUSE = 1.5
# Past this many seconds an unnamed turn ends with the next sentence, and past twice as many, anyway.
LONG_UNNAMED_TURN = 30.0
# A speaker who pauses for less while another speaks has not given way.
_BREATH = 0.5
_TITLE_WORDS, _TITLE_LETTERS = 6, 48


class Cue(Struct):
    """A caption, a segment or a word."""

    start: float
    end: float
    text: str
    speaker: str = ""
    # Finer times, where the file has them.
    words: tuple[Word, ...] = ()
    role: Role | None = None
    story: Story | None = None
    # The file says that a turn starts here.
    opens: bool = False


def group_cues(cues: Iterable[Cue], *, changes_marked: bool = False) -> list[Turn]:
    """Each run of one speaker's cues as a turn, which keeps their times as its words.

    `changes_marked` says that `Cue.opens` is set at every change of speaker, so unnamed turns need no guessing.
    """
    runs: list[list[Cue]] = []
    # Each speaker's latest run, and where it ends.
    latest: dict[str, tuple[list[Cue], float]] = {}
    # The speaker who has spoken up to the latest time.
    floor = ""
    for cue in sorted(cues, key=lambda cue: cue.start):
        run, end = latest.get(cue.speaker, ([], 0.0))
        goes_on = bool(run) and (floor == cue.speaker or _talks_through(end, cue, latest[floor][0][0]))
        if goes_on and _continues(run, end, cue, changes_marked):
            run.append(cue)
        else:
            run, end = [cue], cue.end
            runs.append(run)
        if floor not in latest or cue.end >= latest[floor][1]:
            floor = cue.speaker
        latest[cue.speaker] = run, max(end, cue.end)
    return [turn_of(run) for run in runs]


def turn_of(run: Sequence[Cue]) -> Turn:
    first, story = run[0], run[0].story
    words = [word for cue in run if cue.text for word in cue.words or (Word(cue.start, cue.end, cue.text),)]
    return Turn(
        first.start,
        max(cue.end for cue in run),
        first.speaker,
        join_text(cue.text for cue in run),
        role=first.role,
        topic=story and story.title,
        story_id=story.id if story and story.id != story.title else "",
        words=tuple(words) if len(run) > 1 or first.words else (),
    )


def opening_words(text: str) -> str:
    """A title for a story that its file marks but does not name."""
    return " ".join(text[:200].split()[:_TITLE_WORDS])[:_TITLE_LETTERS].rstrip(",.;: ") or "Untitled story"


def new_story(title: str, start: float, told: set[str]) -> Story:
    """A story that is none of those with the titles `told` so far. It gets an id only if its title cannot serve."""
    story = Story(story_id_at(start) if title in told else title, title)
    told.add(title)
    return story


def story_id_at(start: float) -> str:
    """From the start time, so that it repeats on every read."""
    return f"s{round(start * 1000)}"


def _talks_through(end: float, cue: Cue, interruption: Cue) -> bool:
    """Whether the speaker kept going while another spoke, which does not end a turn."""
    overlapped = interruption.start < end or interruption.start == cue.start < interruption.end
    return overlapped and cue.start - end < _BREATH


def _continues(run: list[Cue], end: float, cue: Cue, changes_marked: bool) -> bool:
    if cue.opens or cue.story != run[0].story or not (cue.text and run[0].text):
        return False
    if cue.speaker or changes_marked:
        return cue.start - end <= LONGEST_PAUSE
    allowed = LONG_UNNAMED_TURN * (1 if run[-1].text.endswith(SENTENCE_MARKS) else 2)
    return cue.start - end <= LONGEST_UNNAMED_PAUSE and end - run[0].start < allowed
