"""Known voices in another recording, and a project of 1,000 broadcasts.

python -m tests.benchmarks.bench_people [accuracy] [speed] [--voices MODEL ...] [--keep FOLDER]
"""

import argparse
import json
import os
import pickle
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from itertools import permutations, product, takewhile
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from msgspec.structs import replace

from newsdesk import AnalysisOptions, Project, SpeechSettings, Turn, analyze, read_broadcasts, write_broadcast
from newsdesk.audio.decode.recording import Recording
from newsdesk.audio.fingerprint import fingerprinted
from newsdesk.core.progress import silent
from newsdesk.jobs.people_jobs import survey_people
from newsdesk.project.editing.project_edits import edit_broadcasts, reverting
from newsdesk.speech.diarize.turns import find_turns
from newsdesk.speech.diarize.voice_models import unit, voice_model
from newsdesk.speech.diarize.voiceprints import excerpts_of, voiceprint
from newsdesk.speech.settings import BUILTIN
from newsdesk.speech.spectra import RATE
from newsdesk.workflows.people.appearances import AppearanceIndex, by_person
from newsdesk.workflows.people.matching import Gallery, group_voices
from newsdesk.workflows.people.renaming import naming
from newsdesk.workflows.people.voices import Voices
from tests.speech import material

DATA = Path(os.environ.get("NEWSDESK_DATA", ""))
SAMPLES = sorted(Path(__file__).parents[2].glob("sample_broadcasts/*.json"))
THRESHOLDS = [hundredths / 100 for hundredths in range(99, 30, -1)]
PARTS, BROADCASTS = 4, 1000


class Heard(NamedTuple):
    """One recording. The person "" is whoever the labels leave in doubt, and is not scored."""

    # Each person's voiceprint, from their true turns.
    enrolled: dict
    # By the kind of turns, "given" or "found": each speaker's voiceprint or None, and their seconds by person.
    speakers: dict


def real_recordings():
    for path in sorted(DATA.glob("recordings/*.json")):
        labels, turns = json.loads(path.read_text("utf-8")), []
        for start, end, speaker, *_ in labels["sentences"]:
            name, role = labels["speakers"][speaker]
            # One station's unnamed staff may be each other, or the reporter who recurs.
            is_unsure = labels["source"] == "recordings-es" and role != "soundbite"
            name = name or ("" if is_unsure else f"{path.stem} {speaker}")
            if turns and turns[-1].id == speaker and start - turns[-1].end < 1.5:
                start = turns.pop().start
            turns.append(Turn(start, end, name, id=speaker))
        yield path.parent / labels["audio"], turns
    for path in sorted(DATA.glob("audio/voxconverse-*.rttm")):
        turns = read_broadcasts(path)[0].turns
        yield path.with_suffix(".flac"), [replace(turn, speaker=f"{path.stem} {turn.speaker}") for turn in turns]


def spliced_parts(folder):
    for path in sorted(DATA.glob("audio/spliced-*.rttm")):
        turns, recording = read_broadcasts(path)[0].turns, Recording(path.with_suffix(".mp3"))
        for part in range(PARTS):
            own = turns[len(turns) * part // PARTS : len(turns) * (part + 1) // PARTS]
            start, file = own[0].start, folder / f"{path.stem}-{part}.wav"
            if not file.exists():
                soundfile.write(file, recording.read(start, own[-1].end, rate=RATE, mono=True), RATE)
            yield file, [replace(turn, start=turn.start - start, end=turn.end - start) for turn in own]


def synthetic_samples():
    return ((broadcast.audio, list(broadcast.turns)) for path in SAMPLES for broadcast in read_broadcasts(path))


def hear(audio, truth, speech, model):
    recording = Recording(audio)

    def speakers(turns):
        prints = {who: voiceprint(recording, own, model) for who, own in excerpts_of(turns).items()}
        seconds = {turn.speaker: Counter() for turn in turns if turn.speaker}
        for turn, true in product(turns, truth):
            if turn.speaker and true.speaker and turn.overlap(true):
                seconds[turn.speaker][true.speaker] += turn.overlap(true)
        return {who: (prints[who] if np.size(prints.get(who, ())) else None, own) for who, own in seconds.items()}

    given, found = speakers(truth), speakers(find_turns(recording, speech, silent, silent)[0])
    enrolled = {who: heard for who, (heard, _) in given.items() if heard is not None}
    return Heard(enrolled, {"given": given, "found": found})


def heard_sets(speech, model, folder):
    sets = {"recordings": real_recordings(), "spliced": spliced_parts(folder), "samples": synthetic_samples()}
    for name, recordings in sets.items():
        heard = []
        for audio, truth in recordings:
            if not (kept := folder / f"{audio.stem}-{model.identity}.pickle").exists():
                kept.write_bytes(pickle.dumps(tuple(hear(audio, truth, speech, model))))
            heard.append(Heard(*pickle.loads(kept.read_bytes())))
        yield name, heard


def trials(recordings):
    """The recordings in which people are named, and the one that is scored: one other, or all the others."""
    one = [([named], scored) for named, scored in permutations(recordings, 2)]
    return {"one": one, "all": [([each for each in recordings if each is not scored], scored) for scored in recordings]}


def counts(pairs, kind, threshold, suggest=None):
    """Seconds: named rightly, named, spoken by known people, of strangers who got a name, and of strangers."""
    total = np.zeros(5)
    for named, scored in pairs:
        known = sorted(((who, heard) for each in named for who, heard in each.enrolled.items()), key=itemgetter(0))
        gallery = Gallery([who for who, _ in known], [heard for _, heard in known], threshold)
        speakers = [(heard, seconds) for heard, seconds in scored.speakers[kind].values() if heard is not None]
        names = gallery.identify([heard for heard, _ in speakers], [""] * len(speakers), set())
        for name, (_, seconds) in zip(suggest(named, len(names)) if suggest else names, speakers, strict=True):
            strange = sum(own for who, own in seconds.items() if who not in gallery.names)
            total += (seconds[name], seconds.total(), 0, strange, 0) if name else 0
        for who, (_, seconds) in scored.speakers["given"].items():
            total[2 if who in gallery.names else 4] += seconds[who]
    return total


def most_heard(named, count):
    """The baseline, which takes everybody for one person."""
    seconds = sum((own for each in named for _, own in each.speakers["given"].values()), Counter())
    return [max(seconds, key=seconds.get, default="")] * count


def rates(total):
    right, suggested, known, misnamed, strange = total
    return right / suggested if suggested else 1, right / known, misnamed / max(strange, 1e-9)


def best_threshold(sets):
    """The lowest down to which every set keeps a precision of 0.99 on given turns."""
    every = [pairs for heard in sets for pairs in trials(heard).values()]

    def is_safe(threshold):
        return all(rates(counts(pairs, "given", threshold))[0] >= 0.99 for pairs in every)

    return min(takewhile(is_safe, THRESHOLDS), default=1.0)


def grouping(recordings, threshold):
    """Of the pairs of speakers in different recordings: the precision and recall of putting them in one group."""
    speakers = [
        (own.total(), who, number, heard)
        for number, each in enumerate(recordings)
        for who, (heard, own) in each.speakers["given"].items()
        if heard is not None
    ]
    _, people, places, prints = map(np.array, zip(*sorted(speakers, key=lambda each: -each[0]), strict=True))
    groups, apart = group_voices(prints, threshold), places[:, None] != places
    joined, same = (groups[:, None] == groups) & apart, (people[:, None] == people) & apart
    return (joined & same).sum() / max(joined.sum(), 1), (joined & same).sum() / same.sum()


def accuracy(speech, folder):
    model = voice_model(speech, silent, print)
    sets = dict(heard_sets(speech, model, folder))
    print(f"{speech.voice_model}: ships with {model.same_voice}; all three sets choose {best_threshold(sets.values())}")
    print("Precision, recall and strangers named: at the other two sets' threshold | as shipped | for the baseline")
    for name, heard in sets.items():
        threshold = best_threshold([other for other in sets.values() if other is not heard])
        print(f"{name}, at {threshold}. Grouping's precision and recall:", np.round(grouping(heard, threshold), 3))
        for (enrolment, pairs), kind in product(trials(heard).items(), ("given", "found")):
            ways = (threshold, None), (model.same_voice, None), (1, most_heard)
            figures = (" ".join(f"{rate:.3f}" for rate in rates(counts(pairs, kind, *way))) for way in ways)
            print(f"  named in {enrolment}, {kind} turns:", " | ".join(figures))


@contextmanager
def timed(what):
    start, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{what:<62}{time.perf_counter() - start:6.2f} s {time.process_time() - cpu:6.2f} CPU s", flush=True)


def large_project(folder, model):
    """Copies of the samples. Half have no names; in the rest the staff recur, and each guest is somebody new.

    The cache is then filled with random voiceprints, one for each person, since listening takes an hour.
    """
    project, samples = Project.open_or_create(folder), [fingerprinted(read_broadcasts(path)[0]) for path in SAMPLES]
    staff = {turn.speaker for sample in samples for turn in sample.turns if turn.role != "soundbite"}
    who = {}
    for number in range(BROADCASTS):
        sample, name = samples[number % len(samples)], f"day{number:04}"
        people = dict.fromkeys(turn.speaker for turn in sample.turns)
        people = {old: old if old in staff else f"{old} of {name}" for old in people}
        speakers = {old: f"S{at}" if number >= BROADCASTS / 2 else people[old] for at, old in enumerate(people, 1)}
        who |= {(name, speakers[old]): person for old, person in people.items()}
        turns = tuple(replace(turn, speaker=speakers[turn.speaker]) for turn in sample.turns)
        project.add_found(replace(sample, id=name, turns=turns))
    with timed(f"List the speakers of {BROADCASTS:,} broadcasts, the first time"):
        appearances = AppearanceIndex(project, "ann").appearances()
    voices, random = Voices(project, model), np.random.default_rng(0)
    size = model.embed(np.zeros((1, 100, 80))).size
    prints = {person: unit(random.normal(size=(2, size))) for person in who.values()}
    for each in appearances:
        voices.keep(each, prints[who[each.broadcast, each.speaker]])
    print(f"{len(appearances):,} speakers, of whom {len(by_person(appearances)):,} people have names")
    return project, by_person(appearances)


def speed(speech, folder):
    model = voice_model(speech, silent, print)
    sample = read_broadcasts(SAMPLES[0])[0]
    with timed(f"{speech.voice_model}: listen to {len(excerpts := excerpts_of(sample.turns))} speakers"):
        for own in excerpts.values():
            voiceprint(Recording(sample.audio), own, model)
    project, people = large_project(folder / "large", model)
    for what, everybody in (("Suggest names for the open broadcast", False), ("Fill the People tab", True)):
        with timed(what):
            survey = survey_people(project, "ann", speech, f"day{BROADCASTS - 1:04}", everybody=everybody, seconds=0)
        assert survey.identities.names and not survey.unheard
    unnamed = (replace(turn, speaker=f"S{list(excerpts).index(turn.speaker)}") for turn in sample.turns)
    write_broadcast(sample.with_turns(unnamed), path := folder / "unnamed.json")
    analyze(path, options := AnalysisOptions(project=project.folder, speech=speech))
    with timed("analyze a five-minute transcript with its recording"):
        analyze(path, replace(options, project=None))
    with timed("The same with --project"):
        analyze(path, options)
    appearances = max(people.values(), key=len)
    with timed(f"Rename a person in {len(appearances)} broadcasts"):
        changes = edit_broadcasts(project, "ann", naming(appearances, "Another Name"))
    with timed("Undo that"):
        edit_broadcasts(project, "ann", reverting(project, changes))


if __name__ == "__main__":
    parser, parts = argparse.ArgumentParser(), {"accuracy": accuracy, "speed": speed}
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--voices", nargs="+", help="voice models: by default CAM++ and builtin")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep what was heard, from run to run")
    arguments = parser.parse_args()
    for name, part in product(arguments.voices or (material.voice_model(DATA), BUILTIN), arguments.parts):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["NEWSDESK_HOME"] = os.environ["NEWSDESK_CACHE"] = scratch
            folder = arguments.keep if arguments.keep and part == "accuracy" else Path(scratch)
            parts[part](SpeechSettings(voice_model=name, transcript=False), folder)
