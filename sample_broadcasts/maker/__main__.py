"""Voices the scripts, and writes each bulletin as Ogg/Opus with its newsdesk JSON."""

import argparse
import json
import zlib
from pathlib import Path

import numpy as np
import soundfile

from .script import Speech, Sting, read_cast, read_script
from .sound import RATE, Samples, faded, limited, placed, silence, sting
from .voice import Kokoro

FOLDER = Path(__file__).parent.parent
SCRIPTS = FOLDER / "scripts"
# libsndfile's setting for about 28 kbit/s.
COMPRESSION = 0.91

TimedWord = tuple[float, float, str]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m sample_broadcasts.maker", description=__doc__)
    parser.add_argument("voices", type=Path, help="the folder of Kokoro's voice files, such as af_heart.bin")
    parser.add_argument("scripts", type=Path, nargs="*", help="the scripts to voice (default: all)")
    parser.add_argument("-o", "--output", type=Path, default=FOLDER, help="the folder to write to")
    parser.add_argument("--cache", type=Path, default=Path("build/sentences"), help="where to keep spoken sentences")
    arguments = parser.parse_args()

    cast = read_cast(SCRIPTS / "cast.toml")
    for person in cast.values():
        if not (arguments.voices / f"{person.voice}.bin").is_file():
            parser.error(f"{arguments.voices} has no {person.voice}.bin")
    scripts = {path.stem: read_script(path, cast) for path in arguments.scripts or sorted(SCRIPTS.glob("*.txt"))}
    kokoro = Kokoro(arguments.voices, arguments.cache)
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, items in scripts.items():
        samples, turns = perform(items, kokoro, np.random.default_rng(zlib.crc32(name.encode())))
        write(arguments.output, name, samples, turns)
        print(f"{name}: {len(turns)} turns, {len(samples) / RATE:.0f} s", flush=True)


def perform(
    items: list[Speech | Sting], kokoro: Kokoro, random: np.random.Generator
) -> tuple[Samples, list[dict[str, object]]]:
    pieces = [silence(0.3)]
    turns = []
    for item in items:
        if isinstance(item, Sting):
            pieces += [sting(item.name), silence(0.2)]
        else:
            samples, words = speak(item, sum(map(len, pieces)) / RATE, kokoro, random)
            turns.append(describe(item, words))
            pieces += [samples, silence(random.uniform(0.4, 0.9))]
    return limited(np.concatenate(pieces)), turns


def speak(speech: Speech, start: float, kokoro: Kokoro, random: np.random.Generator) -> tuple[Samples, list[TimedWord]]:
    pieces: list[Samples] = []
    words = []
    for sentence in speech.sentences:
        if pieces:
            pieces.append(silence(random.uniform(0.3, 0.6)))
        offset = start + sum(map(len, pieces)) / RATE
        take = kokoro.say(sentence, speech.person)
        pieces.append(faded(take.samples, 0.004))
        for word, (first, last) in zip(sentence, take.times, strict=True):
            words.append((round(offset + first, 3), round(offset + last, 3), word.written))
    return placed(np.concatenate(pieces), speech.sound, random), words


def describe(speech: Speech, words: list[TimedWord]) -> dict[str, object]:
    labels = {"role": speech.role, "topic": speech.topic, "summary": speech.summary} if speech.role else {}
    text = " ".join(written for _, _, written in words)
    return {
        "start": words[0][0],
        "end": words[-1][1],
        "speaker": speech.person.name,
        **labels,
        "text": text,
        "words": words,
    }


def write(folder: Path, name: str, samples: Samples, turns: list[dict[str, object]]) -> None:
    audio = folder / f"{name}.opus"
    soundfile.write(audio, samples, RATE, format="OGG", subtype="OPUS", compression_level=COMPRESSION)
    header = {"newsdesk": 1, "id": name, "date": name.partition("-")[2], "language": "en", "audio": audio.name}
    # One turn to a line, so that a change reads well in a diff.
    lines = ",\n".join(json.dumps(turn, ensure_ascii=False) for turn in turns)
    (folder / f"{name}.json").write_text(f'{json.dumps(header)[:-1]}, "turns": [\n{lines}\n]}}\n', "utf-8")


if __name__ == "__main__":
    main()
