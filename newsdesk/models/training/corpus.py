"""Programmes labelled by sentence: broadcasters' transcripts from a data folder, and our own from `corpus/`."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Role, Turn, Word, story_runs
from newsdesk.core.errors import FileError
from newsdesk.formats.registry import read_broadcasts
from newsdesk.models.default.features.broadcast_arrays import REJOIN_SECONDS
from newsdesk.text.scripts import join_text
from newsdesk.transcripts.estimate import speaking_time

CORPUS = Path(__file__).parents[3] / "corpus"
SYNTHETIC = "synthetic"
# The labels of transcripts that come as turns count sentences by this rule, so it must never change.
_SENTENCE_END = re.compile(r'(?<=[a-z0-9]{2}[.?!])(?<!\bMr\.)(?<!\bMrs\.)(?<!\bDr\.)(?<!\bSt\.)(?<!\bMs\.) (?=[A-Z"])')
# In seconds: the pause between sentences whose times are estimated, and one that ends a turn.
ESTIMATED_PAUSE, _TURN_PAUSE = 0.3, 1.5

# The first and last of some consecutive sentences.
SentenceRun = tuple[int, int]


class LabelledStory(Struct, frozen=True):
    title: str
    # 3 for a lead story, 2 for other news, and 1 for a light item. 0 where only its spans are labelled.
    weight: int
    # Where it is told; each shortest run that tells its news alone; and the runs that add most to that.
    spans: list[SentenceRun]
    core: list[SentenceRun]
    more: list[SentenceRun]


class _Labels(Struct, frozen=True, kw_only=True):
    # Each voice's name, if it is said, and its role. Adverts have none.
    speakers: dict[str, tuple[str | None, Role | None]]
    stories: list[LabelledStory]
    # Sentences inside stories that carry no news.
    patter: list[int]


class Programme(_Labels, frozen=True):
    id: str
    source: str
    language: str
    # Start, end, speaker and text.
    sentences: list[tuple[float, float, str, str]]
    date: str | None = None
    estimated: bool = True

    @property
    def has_only_spans(self) -> bool:
        return any(not story.weight for story in self.stories)

    def role(self, sentence: int) -> Role | None:
        return self.speakers[self.sentences[sentence][2]][1]

    def broadcast(self) -> Broadcast:
        """As a user would bring it: speakers' turns, without labels."""
        turns: list[Turn] = []
        for start, end, speaker, text in self.sentences:
            if not turns or turns[-1].speaker != speaker or start - turns[-1].end >= _TURN_PAUSE:
                turns.append(Turn(start, end, speaker, id=f"t{len(turns)}"))
            turns[-1] = replace(turns[-1], end=end, words=(*turns[-1].words, Word(start, end, text)))
        worded = (replace(turn, text=join_text(cue.text for cue in turn.words)) for turn in turns)
        return Broadcast(self.id, tuple(worded), self.language, self.date)


class _LabelFile(_Labels, frozen=True):
    # The sentence at which each voice takes over.
    turns: list[tuple[int, str]]
    # The part of the transcript that is labelled, if not all.
    range: SentenceRun | None = None


class _Transcript(Struct, frozen=True):
    source: str
    date: str | None
    language: str
    estimated: bool
    sentences: list[tuple[float, float, str]]


class _Script(_Labels, frozen=True):
    language: str
    # Speaker and text.
    sentences: list[tuple[str, str]]


def read_programmes(folder: Path) -> list[Programme]:
    if not (paths := sorted(folder.glob("*.json"))):
        raise FileError(folder, "no programmes here; NEWSDESK_DATA must name the folder that holds them")
    return [msgspec.json.decode(path.read_bytes(), type=Programme) for path in paths]


def read_corpus(data: Path) -> list[Programme]:
    """All that the starter is trained on. The recordings are left out, to test it."""
    labelled = [_labelled(path, data) for path in sorted((CORPUS / "labels").glob("*.json"))]
    by_id = {each.id: each for each in read_marked(data)}
    written = map(_written, sorted((CORPUS / SYNTHETIC).glob("*.json")))
    archived = (_archived(each, by_id[each.id]) for each in labelled if each.id in by_id)
    return [*read_programmes(data / "programmes"), *labelled, *archived, *written]


def read_marked(data: Path) -> list[Broadcast]:
    """The broadcasts that are labelled by turn, as a project's are."""
    return [read_broadcasts(path)[0] for path in sorted((data / "cnn").glob("*.json"))]


def covered(runs: list[SentenceRun]) -> Iterator[int]:
    return (index for first, last in runs for index in range(first, last + 1))


def _labelled(path: Path, data: Path) -> Programme:
    labels, transcript = msgspec.json.decode(path.read_bytes(), type=_LabelFile), _transcript(path.stem, data)
    first, last = labels.range or (0, len(transcript.sentences) - 1)
    starts = [start for start, _ in labels.turns]

    def moved(runs: list[SentenceRun]) -> list[SentenceRun]:
        return [(start - first, stop - first) for start, stop in runs]

    return Programme(
        path.stem,
        transcript.source,
        transcript.language,
        [
            (start, end, labels.turns[bisect_right(starts, index) - 1][1], text)
            for index, (start, end, text) in enumerate(transcript.sentences[first : last + 1], first)
        ],
        transcript.date,
        transcript.estimated,
        speakers=labels.speakers,
        stories=[replace(s, spans=moved(s.spans), core=moved(s.core), more=moved(s.more)) for s in labels.stories],
        patter=[index - first for index in labels.patter],
    )


def _archived(programme: Programme, broadcast: Broadcast) -> Programme:
    """With the stories that its archive gives it, which say nothing of their weight or of what tells them."""
    starts, spans = [turn.start for turn in broadcast.turns], defaultdict[str, list[SentenceRun]](list)
    stories = (broadcast.turns[bisect_right(starts, start) - 1].story for start, *_ in programme.sentences)
    for story, rows in story_runs(stories):
        if story and story.title:
            spans[story.title].append((rows[0], rows[-1]))
    return replace(
        programme, stories=[LabelledStory(title, 0, runs, [], []) for title, runs in spans.items()], patter=[]
    )


def _transcript(name: str, data: Path) -> _Transcript:
    source = name.partition("-")[0]
    if not (path := data / source / f"{name}.json").exists():
        return msgspec.json.decode((data / "unlabelled" / path.name).read_bytes(), type=_Transcript)
    (broadcast,), sentences = read_broadcasts(path), []
    for turn, following in zip_longest(broadcast.turns, broadcast.turns[1:]):
        # A speaker's run is cut only where the story changes, so a pause there would give the answer away.
        goes_on = following and following.speaker == turn.speaker and following.start - turn.end < REJOIN_SECONDS
        start, seconds = turn.start, following.start - turn.start if goes_on else turn.duration
        texts = list(filter(None, _SENTENCE_END.split(turn.text)))
        for text in texts:
            sentences.append((start, start := start + seconds * len(text) / sum(map(len, texts)), text))
    return _Transcript(source, broadcast.date, broadcast.language, True, sentences)


def _written(path: Path) -> Programme:
    script, sentences, end = msgspec.json.decode(path.read_bytes(), type=_Script), [], 0.0
    for speaker, text in script.sentences:
        sentences.append((end + ESTIMATED_PAUSE, end := end + ESTIMATED_PAUSE + speaking_time(text), speaker, text))
    labels = {"speakers": script.speakers, "stories": script.stories, "patter": script.patter}
    return Programme(path.stem, SYNTHETIC, script.language, sentences, **labels)  # type: ignore[arg-type]
