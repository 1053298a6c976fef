"""Altered copies of labelled programmes, which look like what users really bring."""

from collections.abc import Callable, Sequence
from itertools import groupby
from random import Random

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Role
from newsdesk.models.training.corpus import Programme, SentenceRun, covered
from newsdesk.text.scripts import join_text
from newsdesk.text.tokens import words_of

Alteration = Callable[[Programme, Random], Programme]

# In sentences.
_EXCERPT, _BRIEF_STORY, _LONGEST_REPORT = (6, 60), (1, 9), 45
_BULLETIN_STORIES = (2, 8)
# The shares of speakers that are taken for the voice before them, that are merged, and that are split in two.
_MISSED_SPEAKERS, _MERGED_SPEAKERS, _SPLIT_SPEAKERS, _STRAY_RUNS = 0.07, 0.07, 0.15, 0.4
# This share of the runs shorter than this goes to the voice before.
_MISSED_RUNS, _MISSED_SECONDS = 0.5, 2.0
# The shares of clips that get no words, of full stops that are missed, and of sentences that follow a noise.
_WORDLESS_CLIPS, _MISSED_STOPS, _NOISES, _NOISE_SECONDS = 0.12, 0.06, 0.04, (0.8, 4.0)
# In seconds, the usual pause; how much pauses vary, as a logarithm; and how many times longer one before a story is.
_USUAL_PAUSE, _PAUSE_SPREAD, _STORY_PAUSE = (0.1, 0.6), 0.6, (1.0, 4.0)


def only(programme: Programme, kept: Sequence[int]) -> Programme:
    """With just those sentences, closed up. A run that loses a sentence is no longer one."""
    number = {old: new for new, old in enumerate(kept)}

    def whole(runs: list[SentenceRun]) -> list[SentenceRun]:
        return [(number[a], number[b]) for a, b in runs if all(index in number for index in range(a, b + 1))]

    def left_of(spans: list[SentenceRun]) -> list[SentenceRun]:
        parts = ([number[index] for index in covered([span]) if index in number] for span in spans)
        return [(part[0], part[-1]) for part in parts if part]

    stories = (replace(s, spans=left_of(s.spans), core=whole(s.core), more=whole(s.more)) for s in programme.stories)
    sentences: list[tuple[float, float, str, str]] = []
    time = 0.0
    for index in kept:
        start, end, speaker, text = programme.sentences[index]
        time += max(0.0, start - programme.sentences[index - 1][1]) if sentences else 0
        sentences.append((time, time := time + end - start, speaker, text))
    patter = [number[index] for index in programme.patter if index in number]
    return replace(programme, sentences=sentences, stories=[s for s in stories if s.spans or s.core], patter=patter)


def excerpt(programme: Programme, random: Random) -> Programme:
    count = len(programme.sentences)
    size = min(count, random.randint(*_EXCERPT))
    first = random.choice([0, *(random.randint(0, count - size) for _ in range(3))])
    return only(programme, range(first, first + size))


def single_report(programme: Programme, random: Random) -> Programme:
    """One story, with its introduction or without."""
    spans = [list(covered([span])) for story in programme.stories for span in story.spans]
    voiced = [span for span in spans if any(programme.role(index) is Role.REPORTER for index in span)]
    kept = random.choice(voiced or spans)[:_LONGEST_REPORT]
    voice = [index for index in kept if programme.role(index) is not Role.ANCHOR]
    # Without the anchor, a two-way is no report.
    if voiced and voice and len(voice) == voice[-1] - voice[0] + 1 and random.random() < 0.5:
        kept = voice
    return only(programme, kept)


def short_bulletin(programme: Programme, random: Random) -> Programme:
    """The beginnings of a few stories."""
    count = min(len(programme.stories), random.randint(*_BULLETIN_STORIES))
    chosen = random.sample(programme.stories, count)
    return only(
        programme, sorted(i for s in chosen for i in list(covered(s.spans[:1]))[: random.randint(*_BRIEF_STORY)])
    )


def one_voice(programme: Programme, random: Random) -> Programme:
    """What the anchors say before they hand over, read by one of them."""
    kept = set(range(len(programme.sentences))) if random.random() < 0.5 else set()
    for first, last in (span for story in programme.stories for span in story.spans):
        stop = next((i for i in range(first, last + 1) if programme.role(i) is not Role.ANCHOR), last + 1)
        kept = (kept - set(range(first, last + 1))) | (set(range(first, stop)) - set(programme.patter))
    if not (kept := {index for index in kept if programme.role(index) is Role.ANCHOR}):
        return programme
    result = only(programme, sorted(kept))
    return replace(result, sentences=[(a, b, result.sentences[0][2], text) for a, b, _, text in result.sentences])


def with_advert(programme: Programme, advert: Programme, random: Random) -> Programme:
    """With another programme's advert before it, after it or between two stories."""
    count = len(programme.sentences)
    at = random.choice([0, count, random.choice([0, *(span[0] for s in programme.stories for span in s.spans)])])
    inserted = [(start, end, f"advert {speaker}", text) for start, end, speaker, text in advert.sentences]
    voices = dict.fromkeys((speaker for _, _, speaker, _ in inserted), (None, None))
    both = replace(programme, sentences=programme.sentences + inserted, speakers=programme.speakers | voices)
    return only(both, [*range(at), *range(count, len(both.sentences)), *range(at, count)])


def with_pauses(programme: Programme, random: Random) -> Programme:
    """Estimated times make every pause the same. A newsreader's vary, and are longer before a story."""
    usual, longer = random.uniform(*_USUAL_PAUSE), random.uniform(*_STORY_PAUSE)
    openings = {edge for story in programme.stories for first, last in story.spans for edge in (first, last + 1)}
    sentences, time = [], 0.0
    for index, (start, end, speaker, text) in enumerate(programme.sentences):
        time += usual * random.lognormvariate(0, _PAUSE_SPREAD) * (longer if index in openings else 1)
        sentences.append((time, time := time + end - start, speaker, text))
    return replace(programme, sentences=sentences)


def with_recognition_errors(programme: Programme, random: Random) -> Programme:
    """With clips that got no words, noises taken for voices, and full stops heard as commas."""
    clips = [voice for voice, (_, role) in programme.speakers.items() if role is Role.SOUNDBITE]
    needed = {programme.sentences[at][2] for story in programme.stories for at in covered(story.core)}
    unheard = {voice for voice in clips if voice not in needed and random.random() < _WORDLESS_CLIPS}
    sentences = []
    for start, end, speaker, text in programme.sentences:
        # By the text, so that every copy has the same few new sentences to encode.
        runs_on = text.endswith(".") and Random(text).random() < _MISSED_STOPS
        sentences.append((start, end, speaker, "" if speaker in unheard else text[:-1] + "," if runs_on else text))
    order, voices = list(range(len(sentences))), dict(programme.speakers)
    for at in reversed(range(len(sentences) + 1)):
        if random.random() < _NOISES:
            voice = random.choice([f"noise {at}", f"noise {at}", *clips[:1]])
            voices.setdefault(voice, (None, None))
            order.insert(at, len(sentences))
            sentences.append((0.0, random.uniform(*_NOISE_SECONDS), voice, ""))
    return only(replace(programme, sentences=sentences, speakers=voices), order)


def as_diarized(programme: Programme, random: Random) -> Broadcast:
    """With a diarizer's errors: voices missed, merged and split."""
    voices = list(dict.fromkeys(speaker for _, _, speaker, _ in programme.sentences))
    guests = [voice for voice in voices if programme.speakers[voice][1] is not Role.ANCHOR]
    missed = {voice for voice in guests if random.random() < _MISSED_SPEAKERS}
    merged = {voice: random.choice(voices) for voice in guests if random.random() < _MERGED_SPEAKERS}
    split = {voice for voice in voices if random.random() < _SPLIT_SPEAKERS}
    sentences: list[tuple[float, float, str, str]] = []
    for voice, members in groupby(programme.sentences, lambda sentence: sentence[2]):
        run = list(members)
        heard = merged.get(voice, voice) + "'" * (voice in split and random.random() < _STRAY_RUNS)
        brief = run[-1][1] - run[0][0] < _MISSED_SECONDS and random.random() < _MISSED_RUNS
        heard = sentences[-1][2] if sentences and (brief or voice in missed) else heard
        sentences += [(start, end, heard, text) for start, end, _, text in run]
    return replace(programme, sentences=sentences).broadcast()


def as_captions(programme: Programme, random: Random) -> Broadcast:
    """With no speakers. Some captions mark where the voice changes, and some do not."""
    if random.random() < 0.5:
        programme = replace(
            programme, sentences=[(start, end, "", text) for start, end, _, text in programme.sentences]
        )
    broadcast = programme.broadcast()
    return broadcast.with_turns(replace(turn, speaker="") for turn in broadcast.turns)


def as_bare_words(broadcast: Broadcast, wrong_words: float = 0) -> Broadcast:
    """Without case, punctuation or the times of sentences, and with that share of the words wrong."""

    def heard(text: str) -> str:
        words, random = words_of(text), Random(text)
        return join_text(random.choice(words) if random.random() < wrong_words else word for word in words)

    return broadcast.with_turns(replace(turn, text=heard(turn.text), words=()) for turn in broadcast.turns)
