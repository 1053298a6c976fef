"""From captions to turns, by what their text says of who speaks and where a story starts."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise

from newsdesk.core.broadcast import NO_STORY, Turn, Word
from newsdesk.formats.captions.block import INNER_TIME, Block, plain
from newsdesk.formats.captions.repeats import shown_once
from newsdesk.formats.set_apart import names_among, tags_for_set_apart
from newsdesk.formats.source import SourceFile
from newsdesk.formats.speaker_tags import find_tag, tag_for, trusted_tags
from newsdesk.formats.times import parse_time
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.cues import Cue, group_cues, new_story, opening_words
from newsdesk.transcripts.words import text_of

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]*)>", re.I)
_CHANGE = re.compile(r"(?:^|(?<=\s))(>{2,3})\s*")
_NEW_STORY = ">>>"
# whisper.cpp ends a speaker's last cue with this.
_LAST_WORDS = "[SPEAKER_TURN]"
# noScribe writes the time into the text.
_STAMP = re.compile(r"\[\d\d:\d\d:\d\d\]\s*")
_DASHES = ("-", "–", "—")
_SPECIAL = re.compile(r"[<>&{:：\[(]")


class _Piece(Cue):
    """The part of a caption that one speaker says. Until tags are read, only a voice tag gives its `speaker`."""

    # ">>" for a new speaker, ">>>" for a new story.
    change: str = ""


def turns_of(captions: Iterable[Block], source: SourceFile) -> list[Turn]:
    blocks = shown_once(list(captions), source)
    _tag_names(blocks)
    names = {tag.name for block in blocks if (tag := find_tag(block.lines[0]))}
    divided = [_pieces(block, names) for block in blocks]
    pieces = [piece for some in divided for piece in some]
    for piece, following in pairwise(pieces):
        following.opens |= piece.text.endswith(_LAST_WORDS)
    changes_marked = any(piece.change or piece.opens for piece in pieces)
    _read_tags(pieces)
    for block, some in zip(blocks, divided, strict=True):
        if block.words and some:
            _share_words(block, some)
    return group_cues(_without_bare_tags(pieces), changes_marked=changes_marked)


def _tag_names(blocks: list[Block]) -> None:
    """Rewrite as tags the names that are in brackets, in bold, or on a line of their own."""
    if any(block.lines[0].startswith("<v") for block in blocks):
        return
    places = [(block.lines, index) for block in blocks for index in range(len(block.lines))]
    for place, line in tags_for_set_apart([(lines[i], i + 1 < len(lines)) for lines, i in places]).items():
        lines, index = places[place]
        lines[index] = line
    tops = [plain(block.lines[0]) if len(block.lines) > 1 else "" for block in blocks]
    names = names_among(tops)
    for block, top in zip(blocks, tops, strict=True):
        if top in names:
            block.lines[:2] = [tag_for(top) + block.lines[1]]


def _pieces(caption: Block, names: set[str]) -> list[_Piece]:
    if not _SPECIAL.search(text := caption.lines[0] if len(caption.lines) == 1 else join_text(caption.lines)):
        text = " ".join(text.split())
        return [_Piece(caption.start, caption.end, text, opens=caption.opens)] if text else []
    # Each piece's voice, change mark and lines.
    drafts: list[tuple[str, str, list[str]]] = []
    for line in caption.lines:
        parts = _VOICE.split(line)
        for voice, markup in zip([None, *parts[1::2]], parts[::2], strict=True):
            text, *changes = _CHANGE.split(plain(markup))
            # Subtitles put a dash before each speaker of a shared caption, and sometimes a name after it.
            if dashed := bool(text[:1] in _DASHES and (tag := find_tag(text[1:].lstrip())) and tag.plain_to_see):
                text = text[1:].lstrip()
            if voice is not None:
                drafts.append((" ".join(html.unescape(voice).split()), "", []))
            elif text and (dashed or not drafts or _names_known_speaker(text, names)):
                drafts.append(("", "", []))
            if text:
                drafts[-1][2].append(text)
            for change, rest in zip(changes[::2], changes[1::2], strict=True):
                named = drafts.pop()[0] if drafts and not any(drafts[-1][2]) else ""
                drafts.append((named, change, [rest]))
    texts = [join_text(lines) for _, _, lines in drafts]
    # Speakers who share a caption share its time, by the length of their text.
    edges = [0, *accumulate(len(text) + 1 for text in texts)]
    times = [round(caption.start + (caption.end - caption.start) * edge / (edges[-1] or 1), 6) for edge in edges]
    return [
        _Piece(start, end, text, voice, opens=caption.opens and start == caption.start, change=change)
        for (start, end), text, (voice, change, _) in zip(pairwise(times), texts, drafts, strict=True)
    ]


def _names_known_speaker(text: str, names: set[str]) -> bool:
    tag = find_tag(text)
    return tag is not None and tag.plain_to_see and (tag.name in names or tag.name.isupper())


def _read_tags(pieces: list[_Piece]) -> None:
    """Give each piece its speaker, role, story and word times, and take their marks out of its text."""
    tags = trusted_tags([None if piece.speaker else find_tag(piece.text) for piece in pieces])
    # Where nearly every cue is named, one with no name is nobody's; elsewhere a name holds until the next.
    always_named = sum(bool(tag or piece.speaker) for piece, tag in zip(pieces, tags, strict=True)) > 0.9 * len(pieces)
    speaker, role = "", None
    story = NO_STORY if any(piece.change == _NEW_STORY for piece in pieces) else None
    told: set[str] = set()
    for piece, tag in zip(pieces, tags, strict=True):
        named_again = tag is not None and not always_named and tag.name == speaker
        if tag:
            speaker, role, piece.text = tag.name, tag.role, tag.rest
        elif piece.speaker or piece.change or always_named:
            speaker, role = piece.speaker, None
        if "[" in piece.text or (speaker and piece.text.startswith(speaker)):
            piece.text = _spoken(piece.text, speaker)
        if "<" in piece.text and (words := _timed_words(piece.text, piece.start, piece.end)):
            piece.text, piece.words = text_of(words), words
        if piece.change == _NEW_STORY:
            story = new_story(opening_words(piece.text), piece.start, told)
        piece.speaker, piece.role, piece.story = speaker, role, story
        piece.opens |= bool(piece.change) or named_again


def _spoken(text: str, speaker: str) -> str:
    """Without a second tag for the speaker, and what recognisers put beside the words."""
    text = text.removeprefix(f"{speaker}:") if speaker else text
    return _STAMP.sub("", text).removesuffix(_LAST_WORDS).strip()


def _share_words(block: Block, pieces: list[_Piece]) -> None:
    """Give each piece its own among the block's words, which include the tags."""
    spelled = ["".join(word.text.split()) for word in block.words]
    letters, edges = "".join(spelled), [0, *accumulate(map(len, spelled))]
    stop = len(letters)
    for piece in reversed(pieces):
        own = "".join(piece.text.split())
        if not own or (start := letters.rfind(own, 0, stop)) < 0:
            continue
        stop = start + len(own)
        first, last = bisect_right(edges, start) - 1, bisect_left(edges, stop) - 1
        words = block.words[first : last + 1]
        # A mark may be part of a word, as in >>Yes.
        if edges[first] < start:
            words[0] = Word(words[0].start, words[0].end, letters[start : min(stop, edges[first + 1])])
        piece.words, stop = tuple(words), start
        if len(pieces) > 1:
            piece.start, piece.end = words[0].start, words[-1].end


def _without_bare_tags(cues: list[_Piece]) -> list[_Piece]:
    """A cue that is only a name or a `>>` belongs to the text that follows it."""
    kept: list[_Piece] = []
    for cue in reversed(cues):
        if kept and not cue.text and kept[-1].text and kept[-1].speaker == cue.speaker and not kept[-1].opens:
            kept[-1].opens = cue.opens
        else:
            kept.append(cue)
    return kept[::-1]


def _timed_words(text: str, start: float, end: float) -> tuple[Word, ...]:
    """The parts of a cue that has times inside it, as in `The<00:00:01.200> river`."""
    if len(parts := INNER_TIME.split(text)) == 1:
        return ()
    edges = sorted([start, *(min(end, max(start, parse_time(time) or start)) for time in parts[1::2]), end])
    words = (Word(*span, part.strip()) for span, part in zip(pairwise(edges), parts[::2], strict=True))
    return tuple(word for word in words if word.text)
