"""A summary in writing: its script, its captions and its cue sheet."""

from collections.abc import Iterator

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Turn, Word, with_ids
from newsdesk.core.span import clock
from newsdesk.formats.tables.table import shared_cells
from newsdesk.summary.summary import Cut, Summary
from newsdesk.text.english import plural

NO_WORDS = "[no transcript]"


def script(summary: Summary) -> str:
    """Plain text: each story's title, and each cut's time in the summary, speaker, source time and words."""
    lines, starts = [summary.title, describe(summary)], summary.starts
    for chapter in summary.chapters():
        lines += ["", chapter.title, "-" * min(72, len(chapter.title))]
        for number in chapter.cuts:
            cut = summary.cuts[number]
            lines += [f"{clock(starts[number])}  {cut.voice}  [{origin(summary, cut)}]", cut.text or NO_WORDS, ""]
        lines.pop()
    return "\n".join(lines) + "\n"


def describe(summary: Summary) -> str:
    """As "1:28, 6 stories, 9 cuts"."""
    stories, cuts = len(summary.chapters()), len(summary.cuts)
    told = "1 story" if stories == 1 else f"{stories} stories"
    return f"{clock(round(summary.duration))}, {told}, {plural(cuts, 'cut')}"


def origin(summary: Summary, cut: Cut) -> str:
    """Where the cut comes from, as "12:41–12:58", with the broadcast's name in a digest."""
    times = f"{clock(cut.start)}–{clock(cut.end)}"
    return f"{cut.broadcast.id}, {times}" if summary.is_digest else times


def heard_sentences(cut: Cut, start: float) -> Iterator[Word]:
    """The cut's sentences, timed for a summary in which it begins at `start`."""
    for sentence in cut.sentences:
        first, last = (round(max(time, cut.start) - cut.start + start, 3) for time in (sentence.start, sentence.end))
        yield Word(first, last, sentence.text)


def captions(summary: Summary) -> Broadcast:
    """A turn for each sentence, in the summary's own time."""
    turns = [
        Turn(sentence.start, sentence.end, cut.turn.speaker, sentence.text or NO_WORDS)
        for cut, start in zip(summary.cuts, summary.starts, strict=True)
        for sentence in heard_sentences(cut, start)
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
