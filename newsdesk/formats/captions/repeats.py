"""Captions that show the same words in cue after cue: highlighted one by one, or rolling up as they grow."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from newsdesk.core.broadcast import Word
from newsdesk.formats.captions.block import INNER_TIME, MARKUP, Block, plain
from newsdesk.formats.source import SourceFile
from newsdesk.text.scripts import is_unspaced
from newsdesk.transcripts.words import divided

# The most lines that roll-up captions show at once.
_ROLLED_LINES = 4
# A line grows only while it stays on the screen. In seconds, the longest that it may seem to leave.
_BLINK = 0.5
# Fewer words than this may end one cue and start the next by chance.
_TELLING_WORDS = 3
_OPENING_SPACE = re.compile(r"\A((?:<[^<>]*>)++) +")


class _Showing(NamedTuple):
    """One cue of several with the same text, and where its highlight starts and ends in that text."""

    block: Block
    first: int
    last: int


class _Repeat(NamedTuple):
    """What a cue shows again of the one before it."""

    # How many of its lines.
    lines: int = 0
    # What it adds to the last of those.
    growth: str = ""


_NO_REPEAT = _Repeat()


def shown_once(blocks: list[Block], source: SourceFile) -> list[Block]:
    """Each word in one block, with the time at which it was first shown or was highlighted."""
    blocks = _unrolled(_unhighlighted([block for block in blocks if block.lines], source), source)
    _end_with_the_next(blocks)
    return blocks


def _unhighlighted(blocks: list[Block], source: SourceFile) -> list[Block]:
    """Whisper and its kin write a cue for each word, with the whole caption in it and that word marked."""
    if not any("</" in line or "{" in line for block in blocks for line in block.lines):
        return blocks
    split = ((block, MARKUP.split(_markup(block))) for block in blocks)
    runs = [(text, _showings(list(run))) for text, run in groupby(split, lambda pair: "".join(pair[1][::2]))]
    if not any(len({showing.last for showing in run} - {0}) > 1 for _, run in runs if len(run) > 1):
        return blocks
    source.note("kept one showing of each word of these highlighted captions")
    return [block for text, run in runs for said in _utterances(run, text) for block in _merged(said, text)]


def _markup(block: Block) -> str:
    """A highlight may take in the space before its word, even the first."""
    markup = "\n".join(block.lines).replace("\xa0", " ")
    return _OPENING_SPACE.sub(r"\1", markup) if markup.startswith("<") else markup


def _showings(run: list[tuple[Block, list[str]]]) -> list[_Showing]:
    """The highlight is whatever markup is not the same in all the cues."""
    if len(run) == 1:
        return [_Showing(run[0][0], 0, 0)]
    tags = [set(zip(accumulate(map(len, parts[::2])), parts[1::2], strict=False)) for _, parts in run]
    steady = set.intersection(*tags)
    moving = (sorted(found - steady) for found in tags)
    return [
        _Showing(block, found[0][0], found[-1][0]) if found else _Showing(block, 0, 0)
        for (block, _), found in zip(run, moving, strict=True)
    ]


def _utterances(run: list[_Showing], text: str) -> list[list[_Showing]]:
    """Where the highlight goes back to the start, the same words are said again."""
    said: list[list[_Showing]] = [[]]
    reached = 0
    for showing in run:
        if showing.last:
            if showing.last < reached or (showing.last == reached and " " not in text[:reached].rpartition(": ")[2]):
                said.append([])
            reached = showing.last
        said[-1].append(showing)
    return said


def _merged(run: list[_Showing], text: str) -> list[Block]:
    if len(run) == 1 or not any(showing.last for showing in run):
        return [showing.block for showing in run]
    head, end = run[0].block, run[-1].block.end
    words: list[Word] = []
    done, time = 0, head.start
    for block, first, last in run:
        if last > done:
            # Names, and words that the aligner could not place, are never highlighted.
            if done < first < last:
                words += _words(text[done:first], time, block.start)
                done = first
            words += _words(text[done:last], block.start, block.end)
            done, time = last, block.end
    return [Block(head.start, end, head.lines, head.opens, words + _words(text[done:], time, end))]


def _words(markup: str, start: float, end: float) -> list[Word]:
    if markup.isspace() or not (text := plain(markup)):
        return []
    word = Word(min(start, end), end, text)
    return divided(word) if " " in text else [word]


def _unrolled(blocks: list[Block], source: SourceFile) -> list[Block]:
    """Roll-up captions, as on live television and YouTube, show a line until later ones push it off the screen."""
    # Rolling lines come again and again, and so do single words.
    as_shown = cache(lambda line: plain(INNER_TIME.sub("", line) if "<" in line else line))
    shown = [list(map(as_shown, block.lines)) for block in blocks]
    stays = (after.start - before.end < _BLINK for before, after in pairwise(blocks))
    repeats = _believed(
        [_repeat(*pair, may_grow) for pair, may_grow in zip(pairwise(shown), stays, strict=True)], shown
    )
    if not any(repeat.lines for repeat in repeats):
        return blocks
    source.note("kept one showing of each line of these roll-up captions")
    kept = blocks[:1]
    for block, lines, (count, growth) in zip(blocks[1:], shown[1:], repeats, strict=True):
        if growth:
            _grow(kept[-1], growth, lines[count:], block)
        elif count < len(lines):
            kept.append(Block(block.start, block.end, block.lines[count:], block.opens, [] if count else block.words))
    return kept


def _repeat(before: list[str], after: list[str], may_grow: bool) -> _Repeat:
    if after[0].partition(" ")[0] not in " ".join(before) and not after[0].startswith(before[-1]):
        return _NO_REPEAT
    if (
        len(after) == len(before)
        and after[:-1] == before[:-1]
        and before[-1]
        and after[-1].startswith(before[-1])
        and may_grow
    ):
        return _Repeat(len(after), after[-1][len(before[-1]) :])
    whole = " ".join(after)
    tails = [" ".join(before[-count:]) for count in range(min(len(before), _ROLLED_LINES), 0, -1)]
    # A window may also slide by words, whatever its lines.
    opening = whole.split(" ", _TELLING_WORDS)[:_TELLING_WORDS]
    if len(opening) == _TELLING_WORDS and (at := f" {tails[0]}".find(f" {' '.join(opening)}")) > 0:
        tails.append(tails[0][at:])
    for tail in tails:
        if tail and whole.startswith(tail):
            for count, reach in enumerate(accumulate(len(line) + 1 for line in after), 1):
                if reach > len(tail):
                    growth = whole[len(tail) : reach - 1]
                    return _Repeat(count, growth) if may_grow or not growth else _NO_REPEAT
    return _NO_REPEAT


def _believed(repeats: list[_Repeat], shown: Sequence[list[str]]) -> list[_Repeat]:
    """People also repeat themselves. So the file must mostly roll, or the cues nearby, as in a live report."""
    rolls = [0 < repeat.lines < len(lines) for repeat, lines in zip(repeats, shown[1:], strict=True)]
    moves = [rolled or bool(repeat.growth) for rolled, repeat in zip(rolls, repeats, strict=True)]
    if 2 * sum(repeat.lines > 0 for repeat in repeats) > len(repeats) and (any(rolls) or sum(moves) > 1):
        return repeats
    believed: list[_Repeat] = []
    for _, pairs in groupby(zip(repeats, moves, strict=True), lambda pair: pair[0].lines > 0):
        run, moved = zip(*pairs, strict=True)
        believed += run if sum(moved) > 1 else [_NO_REPEAT] * len(run)
    return believed


def _grow(block: Block, growth: str, new_lines: list[str], cue: Block) -> None:
    """Add what a later cue shows for the first time."""
    block.words = block.words or _words(" ".join(block.lines), block.start, block.end)
    added = _words(" ".join((growth, *new_lines)), cue.start, cue.end)
    # Live captions arrive two letters at a time.
    if block.words and added and not (growth[0] == " " or is_unspaced(growth)):
        stump = block.words.pop()
        added[0] = Word(stump.start, added[0].end, stump.text + added[0].text)
    block.words += added
    block.lines[-1:] = block.lines[-1] + growth, *new_lines
    block.end = cue.end


def _end_with_the_next(blocks: list[Block]) -> None:
    """Some roll-up captions write each line once, and give it all its time on the screen."""
    overlapping = [(block, after) for block, after in pairwise(blocks) if block.start < after.start < block.end]
    if 2 * len(overlapping) > len(blocks) and not any(
        "<v" in block.lines[0] or ": " in block.lines[0] for block in blocks[:2]
    ):
        for block, after in overlapping:
            block.end = after.start
            block.words = [Word(min(w.start, block.end), min(w.end, block.end), w.text) for w in block.words]
