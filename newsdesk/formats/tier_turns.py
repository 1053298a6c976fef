"""From tiers to turns, and from turns to lanes that tiers can hold."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn, Word
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import clock
from newsdesk.formats.labels import PARSERS
from newsdesk.formats.limits import MAX_AT_ONCE
from newsdesk.formats.source import Source
from newsdesk.formats.tiers import LANE, SILENCE, Entry, Tier, decide_uses, owner_name
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.cues import Cue, group_cues
from newsdesk.transcripts.join import join_words

# Stands for a turn with no speaker, since an empty interval is silence.
NO_SPEAKER = "(no speaker)"
# How many turns that start before a label may still lie under it.
_MOST_AT_ONCE = 8


def turns_of(tiers: list[Tier], source: Source) -> list[Turn]:
    decide_uses(tiers, source)
    tiers = [tier for tier in tiers if tier.use != "ignore"]
    # A file with tiers for labels was divided into turns on purpose, so its entries are not grouped.
    as_given = any(tier.use in PARSERS and tier.use != "topic" for tier in tiers)
    speakers = {_speaker(tier): tier.name for tier in tiers if tier.use == "speaker"}
    by_name = {tier.name: tier for tier in tiers if tier.name}
    families: dict[str, list[Tier]] = defaultdict(list)
    for tier in tiers:
        families[_family(tier if tier.use == "speaker" else by_name.get(tier.parent, tier), speakers)].append(tier)
    turns: list[Turn] = []
    loose: list[Tier] = []
    for name, family in families.items():
        found = _speech(family, name, source, as_given)
        if found:
            turns += _labelled(found, family, source)
        else:
            loose += family
    for tier in loose:
        if tier.use == "words" and tier.entries:
            turns = _with_words(turns, [tier], source)
    turns = _labelled(turns, loose, source)
    if as_given:
        return turns
    cues = (Cue(t.start, t.end, t.text, t.speaker, t.words, topic=t.topic) for t in turns)
    return group_cues(cues)


def lanes(turns: Sequence[Turn]) -> list[list[Turn]]:
    """The turns, dealt into lanes in which none overlap. Each lasts at least a millisecond, as tiers demand."""
    result: list[list[Turn]] = []
    for turn in sorted(turns, key=lambda turn: turn.start):
        turn = replace(turn, end=max(turn.end, round(turn.start + 0.001, 6)))
        lane = next((lane for lane in result if lane[-1].end <= turn.start), None)
        if lane is None and len(result) == MAX_AT_ONCE:
            raise NewsdeskError(f"more than the limit of {MAX_AT_ONCE} turns overlap at {clock(turn.start)}")
        if lane is None:
            result.append([turn])
        else:
            lane.append(turn)
    return result


def fitted_words(turn: Turn) -> list[Word]:
    """The turn's words, inside it and apart, on whole milliseconds. One with no time left joins its neighbour."""
    fitted: list[Word] = []
    waiting: list[str] = []
    first, last = round(turn.start + 0.000499, 3), round(turn.end - 0.000499, 3)
    for word in turn.words:
        start, end = max(round(word.start, 3), fitted[-1].end if fitted else first), min(round(word.end, 3), last)
        waiting.append(word.text)
        if start < end:
            fitted.append(Word(start, end, word.text if len(waiting) == 1 else join_text(waiting)))
            waiting = []
    if fitted and waiting:
        fitted[-1] = replace(fitted[-1], text=join_text([fitted[-1].text, *waiting]))
    return fitted


def _speaker(tier: Tier) -> str:
    name = tier.participant or (owner_name(tier) if "@" in tier.name else "") or LANE.sub("", tier.name)
    return "" if name == NO_SPEAKER else name


def _family(tier: Tier, speakers: dict[str, str]) -> str:
    """Tiers of one family describe the same turns."""
    if tier.use == "speaker":
        return tier.name
    if lane := LANE.search(tier.name):
        return lane[0]
    owner = tier.participant or owner_name(tier)
    return speakers.get(owner, owner if tier.use == "words" else "")


def _speech(family: list[Tier], name: str, source: Source, as_given: bool) -> list[Turn]:
    own, names, texts, words = ([t for t in family if t.use == use] for use in ("speaker", "names", "text", "words"))

    def spoken(tier: Tier) -> list[Entry]:
        return tier.entries if as_given else list(_without_silence(tier, source))

    turns = [Turn(e.start, e.end, _speaker(tier), "" if texts else e.text) for tier in own for e in spoken(tier)]
    turns += [Turn(e.start, e.end, "" if e.text == NO_SPEAKER else e.text) for tier in names for e in spoken(tier)]
    said = [Turn(e.start, e.end, text=e.text) for tier in texts for e in spoken(tier)]
    if turns and said:
        turns = _with_text(turns, said)
    turns = turns or said
    if turns or not name:
        return _with_words(turns, words, source) if turns else []
    return [Turn(e.start, e.end, name, e.text) for tier in words for e in _without_silence(tier, source)]


def _without_silence(tier: Tier, source: Source) -> Iterator[Entry]:
    for entry in tier.entries:
        if entry.text in SILENCE:
            source.note("left out marks of silence", entry.line)
        else:
            yield entry


def _with_text(turns: list[Turn], said: list[Turn]) -> list[Turn]:
    """Text with the very times of a turn is that turn's. Other text is shared out by time."""
    texts = {(piece.start, piece.end): piece.text for piece in said}
    if len(texts) == len(said) and texts.keys() <= {(turn.start, turn.end) for turn in turns}:
        return [replace(turn, text=texts.get((turn.start, turn.end), "")) for turn in turns]
    return [replace(turn, id="") for turn in join_words(turns, said)]


def _with_words(turns: list[Turn], tiers: list[Tier], source: Source) -> list[Turn]:
    """Word times for the turns. A turn that has text keeps it, since a tier of words lacks punctuation."""
    words = [Word(e.start, e.end, e.text) for tier in tiers for e in _without_silence(tier, source) if e.text]
    if not words or not turns:
        return turns or [Turn(word.start, word.end, text=word.text) for word in words]
    numbered = [replace(turn, id=str(number)) for number, turn in enumerate(turns)]
    texts = {turn.id: turn.text for turn in numbered}
    joined = join_words(numbered, [Turn(0, 0, words=tuple(sorted(words, key=lambda word: word.start)))])
    return [replace(turn, text=texts.get(turn.id) or turn.text, id="") for turn in joined]


def _labelled(turns: list[Turn], tiers: list[Tier], source: Source) -> list[Turn]:
    tiers = [tier for tier in tiers if tier.use in PARSERS and tier.entries]
    if not tiers:
        return turns
    turns = sorted(turns, key=lambda turn: turn.start)
    starts = [turn.start for turn in turns]
    by_times = {(turn.start, turn.end): [index] for index, turn in enumerate(turns)}
    labels: list[dict[str, Any]] = [{} for _ in turns]
    for tier in tiers:
        for entry in tier.entries:
            try:
                value = PARSERS[tier.use](entry.text)
            except ValueError as error:
                raise source.fault(f"in the tier {tier.name!r}, {error}", entry.line) from None
            found = by_times.get((entry.start, entry.end)) or _under(entry, turns, starts)
            if not found:
                source.note(f"left out labels of the tier {tier.name!r} that are on no turn", entry.line)
            for index in found:
                labels[index][tier.use] = value
    return [replace(turn, **found) for turn, found in zip(turns, labels, strict=True)]


def _under(label: Entry, turns: list[Turn], starts: list[float]) -> list[int]:
    """The turns that a label mostly covers, or else the turn that holds most of it."""
    near = range(max(0, bisect_left(starts, label.start) - _MOST_AT_ONCE), bisect_right(starts, label.end))
    shared = {i: min(turns[i].end, label.end) - max(turns[i].start, label.start) for i in near}
    covered = [i for i in near if shared[i] > turns[i].duration / 2]
    return covered or [i for i in near if shared[i] >= (label.end - label.start) / 2][-1:]
