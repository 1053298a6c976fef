"""Altered copies of labelled broadcasts, which prepare the starter models for material that the data lacks."""

from collections.abc import Iterable, Sequence
from random import Random

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Role, Turn
from newsdesk.text.terms import stem
from newsdesk.text.tokens import words_of
from newsdesk.transcripts.words import split_turn, timed_sentences

# The shares of speakers that are merged with another, that are split in two, and of their turns that go astray.
_MERGED_SPEAKERS, _SPLIT_SPEAKERS, _STRAY_TURNS = 0.08, 0.15, 0.3
_WRONG_WORDS = 0.07
# This share of the turns shorter than this is missed.
_MISSED_TURNS, _MISSED_SECONDS = 0.7, 1.5
# A late change of topic lies within one speaker's run, and is judged by so many characters on either side.
_SAME_RUN_SECONDS, _CONTEXT = 5, 700
_GAP_SECONDS = 0.3


def as_recognised(broadcast: Broadcast, random: Random) -> Broadcast:
    """With a recogniser's errors: voices split and merged, interjections missed, and words wrong."""
    speakers = list(dict.fromkeys(turn.speaker for turn in broadcast.turns))
    guests = list(dict.fromkeys(turn.speaker for turn in broadcast.turns if turn.role is not Role.ANCHOR))
    merged = {speaker: random.choice(guests) for speaker in guests if random.random() < _MERGED_SPEAKERS}
    split = {speaker for speaker in speakers if random.random() < _SPLIT_SPEAKERS}
    vocabulary = [word for turn in broadcast.turns for word in turn.text.split() if word.isalpha()] or ["the"]
    turns: list[Turn] = []
    for turn in broadcast.turns:
        if turn.duration < _MISSED_SECONDS and turns and random.random() < _MISSED_TURNS:
            continue
        speaker = merged.get(turn.speaker, turn.speaker)
        if turn.speaker in split and random.random() < _STRAY_TURNS:
            speaker += "'"
        words = [random.choice(vocabulary) if random.random() < _WRONG_WORDS else word for word in turn.text.split()]
        turn = replace(turn, speaker=speaker, text=" ".join(words))
        last = turns[-1] if turns else None
        alike = last and (last.speaker, last.story, last.role) == (speaker, turn.story, turn.role)
        if last and alike and turn.start - last.end < 2 * _MISSED_SECONDS:
            text = f"{last.text} {turn.text}"
            turns[-1] = replace(last, end=turn.end, text=text, summary=last.summary or turn.summary)
        else:
            turns.append(turn)
    return broadcast.with_turns(turns)


def as_magazine(segments: Sequence[Broadcast]) -> Broadcast:
    """Segments of one story each, one after the other under one host."""
    turns = (
        replace(turn, topic=segment.id, speaker="anchor" if turn.role is Role.ANCHOR else turn.speaker)
        for segment in segments
        for turn in segment.turns
    )
    return segments[0].with_turns(end_to_end(turns))


def with_prompt_topics(broadcast: Broadcast) -> Broadcast:
    """Captions often change topic a sentence late. Such a sentence moves to the story whose words it shares."""
    turns = list(broadcast.turns)
    for index in range(len(turns) - 1, 0, -1):
        last, turn = turns[index - 1], turns[index]
        sentences = timed_sentences(last)
        same_run = last.speaker == turn.speaker and turn.start - last.end <= _SAME_RUN_SECONDS
        if last.story == turn.story or not same_run or not sentences:
            continue
        head, tail = split_turn(last, sentences[-1].start)
        said = _stems(tail.text)
        before = " ".join([*(each.text for each in turns[max(0, index - 3) : index - 1]), head.text])
        after = " ".join(each.text for each in turns[index : index + 2])
        leans_ahead = len(said & _stems(after[:_CONTEXT])) > len(said & _stems(before[-_CONTEXT:]))
        if leans_ahead and "thank" not in tail.text.lower():
            moved = replace(turn, start=tail.start, text=f"{tail.text} {turn.text}")
            turns[index - 1 : index + 1] = [head, moved] if head.text else [moved]
    return broadcast.with_turns(turns)


def _stems(text: str) -> set[str]:
    return set(map(stem, words_of(text))) - {""}


def end_to_end(turns: Iterable[Turn]) -> list[Turn]:
    result: list[Turn] = []
    for turn in turns:
        start = result[-1].end + _GAP_SECONDS if result else 0.0
        result.append(replace(turn, start=start, end=start + turn.duration))
    return result
