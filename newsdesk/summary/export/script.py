"""A summary in writing: its script, its captions and its cue sheet."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Turn, Word, with_ids
from newsdesk.core.span import clock
from newsdesk.formats.tables.table import shared_cells
from newsdesk.summary.summary import Cut, Summary
from newsdesk.text.english import plural
from newsdesk.text.scripts import join_text

NO_WORDS = "[no transcript]"


class Paragraph(NamedTuple):
    """A cut as it is heard, in one piece though words were struck from it."""

    cut: Cut
    # Timed in the summary.
    sentences: list[Word]


def paragraphs_of(summary: Summary, numbers: Iterable[int] | None = None) -> Iterator[Paragraph]:
    """Of those cuts, or all."""
    starts = summary.starts
    for pieces in summary.paragraphs(numbers):
        sentences: list[Word] = []
        for number in pieces:
            heard = list(_heard_sentences(summary.cuts[number], starts[number]))
            if sentences and not summary.cuts[number - 1].gap:
                begun = sentences.pop()
                heard[0] = Word(begun.start, heard[0].end, join_text((begun.text, heard[0].text)))
            sentences += heard
        cuts = [summary.cuts[number] for number in pieces]
        whole = replace(cuts[0], end=cuts[-1].end, sentences=tuple(each for cut in cuts for each in cut.sentences))
        yield Paragraph(whole, sentences)


def script(summary: Summary) -> str:
    """Plain text: each story's title, and each cut's time in the summary, speaker, source time and words."""
    lines = [summary.title, describe(summary)]
    for chapter in summary.chapters():
        lines += ["", chapter.title, "-" * min(72, len(chapter.title))]
        for cut, sentences in paragraphs_of(summary, chapter.cuts):
            lines += [f"{clock(sentences[0].start)}  {cut.voice}  [{origin(summary, cut)}]", cut.text or NO_WORDS, ""]
        lines.pop()
    return "\n".join(lines) + "\n"


def describe(summary: Summary) -> str:
    """As "1:28, 6 stories, 9 cuts"."""
    stories, cuts = len(summary.chapters()), len(summary.paragraphs())
    told = "1 story" if stories == 1 else f"{stories} stories"
    return f"{clock(round(summary.duration))}, {told}, {plural(cuts, 'cut')}"


def origin(summary: Summary, cut: Cut) -> str:
    """Where the cut comes from, as "12:41–12:58", with the broadcast's name in a digest."""
    times = f"{clock(cut.start)}–{clock(cut.end)}"
    return f"{cut.broadcast.id}, {times}" if summary.is_digest else times


def _heard_sentences(cut: Cut, start: float) -> Iterator[Word]:
    """The cut's sentences, timed for a summary in which it begins at `start`."""
    for sentence in cut.sentences:
        first, last = (round(max(time, cut.start) - cut.start + start, 3) for time in (sentence.start, sentence.end))
        yield Word(first, last, sentence.text)


def captions(summary: Summary) -> Broadcast:
    """A turn for each sentence, in the summary's own time."""
    turns = [
        Turn(sentence.start, sentence.end, cut.turn.speaker, sentence.text or NO_WORDS)
        for cut, sentences in paragraphs_of(summary)
        for sentence in sentences
    ]
    return Broadcast(summary.title, with_ids(turns), summary.cuts[0].broadcast.language)


def cue_sheet(summary: Summary) -> Broadcast:
    """The cuts as turns in playing order, in source time. Each names its broadcast and recording."""
    turns = []
    for cut, start in zip(summary.cuts, summary.starts, strict=True):
        extras: dict[str, object] = {"summary_start": round(start, 3), "turn": cut.turn.id}
        if cut.introduction:
            extras["introduction"] = True
        audio = cut.broadcast.audio
        extras |= {**shared_cells(cut.broadcast), "recording": audio and str(audio.absolute())}
        turn = replace(cut.turn, start=cut.start, end=cut.end, text=cut.text, words=(), recognised=None, extras=extras)
        # Being in the summary is the model's choice, and must not pass for a person's mark when this is imported.
        marked = turn.label(Kind.SUMMARY) is True
        predicted = turn.predicted if marked else tuple(dict.fromkeys((*turn.predicted, Kind.SUMMARY)))
        turns.append(replace(turn, summary=True, predicted=predicted))
    first = summary.cuts[0].broadcast
    if summary.is_digest:
        return Broadcast("digest", with_ids(turns), first.language)
    return Broadcast(first.id, with_ids(turns), first.language, first.date, first.audio, fingerprint=first.fingerprint)


def audacity_labels(summary: Summary, broadcast_id: str) -> str:
    """A label track to import over that broadcast's recording, with its cuts numbered in playing order."""
    lines = []
    cuts = [(number, cut) for number, cut in enumerate(summary.cuts, 1) if cut.broadcast.id == broadcast_id]
    for number, cut in sorted(cuts, key=lambda entry: entry[1].start):
        name = f"{cut.turn.topic}: {cut.voice}" if cut.turn.topic else cut.voice
        label = " ".join(f"{number}. {name}".split())
        lines.append(f"{cut.start:.6f}\t{cut.end:.6f}\t{label}\n")
    return "".join(lines)
