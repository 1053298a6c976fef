"""From tiers to turns."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn
from newsdesk.formats.codes import is_label, turn_fields
from newsdesk.formats.labels import PARSERS, STORY_FIELDS
from newsdesk.formats.source import SourceFile
from newsdesk.formats.tiers.lanes import LANE, NO_SPEAKER
from newsdesk.formats.tiers.tier import Tier, TierEntry
from newsdesk.formats.tiers.uses import SILENCE, decide_uses, owner_name
from newsdesk.transcripts.cues import Cue, group_cues, story_id_at
from newsdesk.transcripts.join import join_words, transcript_of

# How many turns that start before a label may still lie under it.
_MOST_AT_ONCE = 8


class _Topic(NamedTuple):
    """An annotation of a topic tier, with the indexes of the turns under it."""

    title: str | None
    rows: list[int]

    def goes_on_from(self, last: "_Topic") -> bool:
        return bool(self.title) and self.title == last.title and self.rows[0] - 1 <= last.rows[-1] < self.rows[-1]


def turns_of(tiers: list[Tier], source: SourceFile) -> list[Turn]:
    decide_uses(tiers, source)
    tiers = [tier for tier in tiers if tier.use != "ignore"]
    # A file with tiers for labels was divided into turns on purpose, so its entries are not grouped.
    as_given = any(tier.use in PARSERS and tier.use not in (*STORY_FIELDS, "flag", "note") for tier in tiers)
    speakers = {_speaker(tier): tier.name for tier in tiers if tier.use == "speaker"}
    by_name = {tier.name: tier for tier in tiers if tier.name}
    families: dict[str, list[Tier]] = defaultdict(list)
    for tier in tiers:
        families[_family(tier if tier.use == "speaker" else by_name.get(tier.parent, tier), speakers)].append(tier)
    turns: list[Turn] = []
    loose: list[Tier] = []
    for name, family in families.items():
        if found := _speech(family, name, source, as_given):
            turns += _labelled(found, family, source)
        else:
            loose += family
    for tier in loose:
        if tier.use == "words" and tier.entries:
            turns = _with_words(turns, [tier], source)
    turns = _labelled(turns, loose, source)
    return turns if as_given else _grouped(turns)


def _grouped(pieces: list[Turn]) -> list[Turn]:
    """A turn also ends where its speaker's codes or note change, so that it has those of its first piece."""
    cues, last = [], dict[str, Turn]()
    for piece in sorted(pieces, key=lambda piece: piece.start):
        before, last[piece.speaker] = last.get(piece.speaker, piece), piece
        opens = (before.codes, before.note) != (piece.codes, piece.note)
        cues.append(Cue(piece.start, piece.end, piece.text, piece.speaker, piece.words, story=piece.story, opens=opens))
    coded = {(piece.speaker, piece.start): piece for piece in pieces if piece.codes or piece.note is not None}
    firsts = ((turn, coded.get((turn.speaker, turn.start))) for turn in group_cues(cues))
    return [replace(turn, codes=first.codes, note=first.note) if first else turn for turn, first in firsts]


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


def _speech(family: list[Tier], name: str, source: SourceFile, as_given: bool) -> list[Turn]:
    own, names, texts, words = ([t for t in family if t.use == use] for use in ("speaker", "names", "text", "words"))

    def spoken(tier: Tier) -> Iterable[TierEntry]:
        return tier.entries if as_given else _without_silence(tier, source)

    turns = [Turn(e.start, e.end, _speaker(tier), "" if texts else e.text) for tier in own for e in spoken(tier)]
    turns += [Turn(e.start, e.end, "" if e.text == NO_SPEAKER else e.text) for tier in names for e in spoken(tier)]
    said = [Turn(e.start, e.end, text=e.text) for tier in texts for e in spoken(tier)]
    if said:
        turns = _with_text(turns, said) if turns else said
    if turns:
        return _with_words(turns, words, source)
    if not name:
        return []
    return [Turn(e.start, e.end, name, e.text) for tier in words for e in _without_silence(tier, source)]


def _without_silence(tier: Tier, source: SourceFile) -> Iterator[TierEntry]:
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


def _with_words(turns: list[Turn], tiers: list[Tier], source: SourceFile) -> list[Turn]:
    """Word times for the turns. A turn that has text keeps it, since a tier of words lacks punctuation."""
    words = [Cue(e.start, e.end, e.text) for tier in tiers for e in _without_silence(tier, source) if e.text]
    if not words or not turns:
        return turns or [Turn(word.start, word.end, text=word.text) for word in words]
    numbered = [replace(turn, id=str(number)) for number, turn in enumerate(turns)]
    texts = {turn.id: turn.text for turn in numbered}
    joined = join_words(numbered, transcript_of(words))
    return [replace(turn, text=texts.get(turn.id) or turn.text, id="") for turn in joined]


def _labelled(turns: list[Turn], tiers: list[Tier], source: SourceFile) -> list[Turn]:
    tiers = [tier for tier in tiers if is_label(tier.use) and tier.entries]
    if not tiers:
        return turns
    turns = sorted(turns, key=lambda turn: turn.start)
    starts = [turn.start for turn in turns]
    by_times = {(turn.start, turn.end): [index] for index, turn in enumerate(turns)}
    labels: list[dict[str, Any]] = [{} for _ in turns]
    has_ids = any(tier.use == "story_id" for tier in tiers)
    for tier in tiers:
        place = f"in the tier {tier.name!r}, "
        values = [source.label(tier.use, entry.text, entry.line, place) for entry in tier.entries]
        rows = [by_times.get((entry.start, entry.end)) or _under(entry, turns, starts) for entry in tier.entries]
        for entry, value, found in zip(tier.entries, values, rows, strict=True):
            if not found:
                source.note(f"left out labels of the tier {tier.name!r} that are on no turn", entry.line)
            for index in found:
                held = labels[index].get(tier.use)
                if held not in (None, value) and tier.use != "note":
                    source.note(f"kept the last of the labels of the tier {tier.name!r} on one turn", entry.line)
                labels[index][tier.use] = f"{held} / {value}" if tier.use == "note" and held and value else value
        if tier.use in STORY_FIELDS and not has_ids and max(map(len, rows)) > 1:
            topics = [_Topic(value, found) for value, found in zip(values, rows, strict=True) if found]
            for index, story_id in _story_ids(topics, turns):
                labels[index]["story_id"] = story_id
    fields = zip(turns, map(turn_fields, labels), strict=True)
    # The tiers of its own speaker may have given it codes already.
    return [replace(turn, **found | {"codes": found.get("codes", {}) | turn.codes}) for turn, found in fields]


def _story_ids(topics: list[_Topic], turns: list[Turn]) -> Iterator[tuple[int, str]]:
    """For each turn, an id that keeps apart two stories in a row with one title.

    That is only for a tier with an annotation for each story. Many instead repeat the title for each turn: those have
    at least as many such repeats as annotations that take in several turns.
    """

    def is_repeat(number: int) -> bool:
        before, after = ([turns[row].speaker for row in topic.rows] for topic in topics[number - 1 : number + 1])
        return len(before) == len(after) == 1 or (len(set(before)) == len(set(after)) == 1 and before[0] != after[0])

    namesakes = {number for number in range(1, len(topics)) if topics[number].goes_on_from(topics[number - 1])}
    repeats = set(filter(is_repeat, namesakes))
    wide = sum(len(topic.rows) > 1 and not repeats & {number, number + 1} for number, topic in enumerate(topics))
    ids: dict[str | None, str] = {}
    for number, (title, rows) in enumerate(topics):
        if number in namesakes and wide > len(repeats):
            ids[title] = story_id_at(turns[rows[0]].start)
        yield from ((row, ids.get(title, "")) for row in rows)


def _under(label: TierEntry, turns: list[Turn], starts: list[float]) -> list[int]:
    """The turns that a label mostly covers, or else the turn that holds most of it."""
    near = range(max(0, bisect_left(starts, label.start) - _MOST_AT_ONCE), bisect_right(starts, label.end))
    shared = {i: min(turns[i].end, label.end) - max(turns[i].start, label.start) for i in near}
    covered = [i for i in near if shared[i] > turns[i].duration / 2]
    return covered or [i for i in near if shared[i] >= (label.end - label.start) / 2][-1:]
