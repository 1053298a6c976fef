"""Altered copies of labelled broadcasts, which prepare the starter models for material that the data lacks."""

from collections.abc import Iterable, Sequence
from random import Random

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Role, Turn, topic_runs
from newsdesk.core.text import join_text, timed_sentences

_SPLIT_SPEAKERS = 0.15
_MERGED_SPEAKERS = 0.08
_WRONG_WORDS = 0.07
_MISSED_SECONDS = 1.5


def as_recognised(broadcast: Broadcast, random: Random) -> Broadcast:
    """With a recogniser's faults: voices split and merged, interjections missed, and words wrong."""
    speakers = list(dict.fromkeys(turn.speaker for turn in broadcast.turns))
    guests = list(dict.fromkeys(turn.speaker for turn in broadcast.turns if turn.role is not Role.ANCHOR))
    merged = {speaker: random.choice(guests) for speaker in guests if random.random() < _MERGED_SPEAKERS}
    split = {speaker for speaker in speakers if random.random() < _SPLIT_SPEAKERS}
    vocabulary = [word for turn in broadcast.turns for word in turn.text.split() if word.isalpha()] or ["the"]
    turns: list[Turn] = []
    for turn in broadcast.turns:
        if turn.duration < _MISSED_SECONDS and turns and random.random() < 0.7:
            continue
        speaker = merged.get(turn.speaker, turn.speaker) + "'" * (turn.speaker in split and random.random() < 0.3)
        words = [random.choice(vocabulary) if random.random() < _WRONG_WORDS else word for word in turn.text.split()]
        turn = replace(turn, speaker=speaker, text=" ".join(words))
        if turns and (turns[-1].speaker, turns[-1].topic, turns[-1].role) == (speaker, turn.topic, turn.role):
            last = turns[-1]
            if turn.start - last.end < 2 * _MISSED_SECONDS:
                turns.pop()
                turn = replace(
                    last, end=turn.end, text=f"{last.text} {turn.text}", summary=last.summary or turn.summary
                )
        turns.append(turn)
    return broadcast.with_turns(turns)


def as_bulletin(broadcast: Broadcast, random: Random) -> Broadcast:
    """A few minutes read by one anchor: some of the stories, each cut down to its lead and perhaps a clip or report.

    Each story's lead is its summary turn.
    """
    runs = [
        (topic, broadcast.turns[run.start : run.stop]) for topic, run in topic_runs(t.topic for t in broadcast.turns)
    ]
    stories = {topic: told for topic, run in reversed(runs) if topic and (told := _shortened(run, random))}
    items = random.sample(list(stories.values()), min(len(stories), random.randint(5, 10)))
    links = [[_opening(run[0], 8)] for topic, run in runs if topic == "" and run[0].role is Role.ANCHOR]
    for place in (0, len(items) // 2 + 1, len(items) + 2):
        if links and random.random() < 0.5:
            items.insert(place, [replace(turn, summary=False) for turn in random.choice(links)])
    turns = (replace(turn, speaker="anchor") if turn.role is Role.ANCHOR else turn for item in items for turn in item)
    return broadcast.with_turns(_end_to_end(turns))


def as_magazine(segments: Sequence[Broadcast]) -> Broadcast:
    """Segments of one story each, one after the other under one host."""
    turns = (
        replace(turn, topic=segment.id, speaker="anchor" if turn.role is Role.ANCHOR else turn.speaker)
        for segment in segments
        for turn in segment.turns
    )
    return segments[0].with_turns(_end_to_end(turns))


def _shortened(story: Sequence[Turn], random: Random) -> list[Turn]:
    leads = [index for index, turn in enumerate(story[:3]) if turn.role is Role.ANCHOR and turn.duration >= 9]
    if not leads:
        return []
    lead, *rest = story[leads[0] : leads[0] + random.choice((1, 2, 3, 3, 4))]
    # A question needs its answer.
    while rest and rest[-1].role is Role.ANCHOR and rest[-1].text.endswith("?"):
        rest.pop()
    shorter = [replace(_opening(turn, random.uniform(12, 40)), summary=False) for turn in rest if turn.duration > 3]
    return [replace(lead if rest else _opening(lead, random.uniform(15, 35)), summary=True), *shorter]


def _opening(turn: Turn, seconds: float) -> Turn:
    sentences = timed_sentences(turn)
    kept = [sentence for sentence in sentences if sentence.end <= turn.start + seconds] or sentences[:1]
    return replace(turn, end=kept[-1].end, text=join_text(sentence.text for sentence in kept)) if kept else turn


def _end_to_end(turns: Iterable[Turn]) -> list[Turn]:
    result: list[Turn] = []
    for turn in turns:
        start = result[-1].end + 0.3 if result else 0.0
        result.append(replace(turn, start=start, end=start + turn.duration))
    return result
