"""The accuracy of the `section` of `programmes/`, by the number of stories coded.

Settings were chosen on half of the dates, and the other half is reported; `--tuning` gives the first half alone.
A tested story's date is never trained on. The subjects' weights were trained on none of these dates.
"""

import argparse
import json
import os
import time
from pathlib import Path
from random import Random
from statistics import fmean
from zlib import crc32

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn, Word
from newsdesk.core.variables import Unit, Variable
from newsdesk.models.codes.coder import Coder
from newsdesk.models.codes.units import Accuracy, coded_units

FOLDS, DRAWS = 8, 3


def coded_programme(path):
    """Its turns are cut at stories."""
    programme = json.loads(path.read_text(encoding="utf-8"))
    stories = enumerate(programme["stories"])
    story_at = {
        at: (str(number), story) for number, story in stories for a, b in story["spans"] for at in range(a, b + 1)
    }
    turns = []
    for at, (start, end, speaker, text) in enumerate(programme["sentences"]):
        story_id, story = story_at.get(at, ("", None))
        if not turns or (turns[-1].speaker, turns[-1].story_id) != (speaker, story_id):
            labels = {"topic": story["title"], "codes": {"section": story["section"]}} if story else {"topic": ""}
            turns.append(Turn(start, end, speaker, id=f"t{at}", story_id=story_id, **labels))
        last, space = turns[-1], "" if programme["language"] == "zh" else " "
        words = (*last.words, Word(start, end, text))
        turns[-1] = replace(last, end=end, words=words, text=space.join(word.text for word in words))
    return Broadcast(programme["id"], tuple(turns), programme["language"], programme["date"])


def only_coded(broadcasts, variable, count, chance):
    """With the codes of all but `count` random stories taken away."""
    units = [(each.id, unit.rows) for each in broadcasts for unit in coded_units(each.turns, variable)]
    kept = {(name, row) for name, rows in chance.sample(units, min(count, len(units))) for row in rows}
    return [
        each.with_turns(
            turn if (each.id, row) in kept else replace(turn, codes={}) for row, turn in enumerate(each.turns)
        )
        for each in broadcasts
    ]


def tested(coder, broadcasts):
    """Each story's label and guess."""
    (variable,) = coder.variables
    for each in broadcasts:
        units = coded_units(each.turns, variable)
        codes = coder.codes(each.unlabelled(), [[unit.rows for unit in units]])
        yield from ((unit.label, codes[unit.rows[0]][variable.name]) for unit in units)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    tuning = parser.parse_args().tuning
    paths = sorted(Path(os.environ["NEWSDESK_DATA"], "programmes").glob("*.json"))
    programmes = list(map(coded_programme, paths))
    place = {each.id: divmod(crc32((each.date or each.id).encode()) % (2 * FOLDS), 2) for each in programmes}
    if tuning:
        programmes = [each for each in programmes if place[each.id][1] == 0]
    names = sorted({turn.codes["section"] for each in programmes for turn in each.turns if turn.codes})
    variable = Variable.closed("section", Unit.STORY, names)
    print("| Coded stories | Accuracy | Majority class | Mean confidence | Accuracy at 0.9 or surer (share) | CPU s |")
    for count in (0, 30, 100, 10**6):
        pairs, seconds = [], []
        for fold in range(FOLDS):
            tests = [each for each in programmes if place[each.id] == (fold, 0 if tuning else 1)]
            rest = [each for each in programmes if each not in tests]
            for draw in range(DRAWS if 0 < count <= 100 else 1):
                training, began = only_coded(rest, variable, count, Random(f"{fold} {draw}")), time.process_time()
                coder = Coder([variable]).fit(training)
                seconds.append(time.process_time() - began)
                pairs += tested(coder, tests)
        found = Accuracy.of([(label, guess.value) for label, guess in pairs])
        sure = [label == guess.value for label, guess in pairs if guess.confidence >= 0.9]
        confident = f"{fmean(sure):.3f} ({len(sure) / len(pairs):.0%})" if sure else "none"
        figures = found.accuracy, found.baseline, fmean(guess.confidence for _, guess in pairs)
        print(
            "",
            count if count <= 100 else "All",
            *(f"{each:.3f}" for each in figures),
            confident,
            f"{fmean(seconds):.1f}",
            "",
            sep=" | ",
        )
    print(f"\n{found.labels} stories tested")


if __name__ == "__main__":
    main()
