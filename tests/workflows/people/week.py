"""A few speakers of the synthetic sample broadcasts, whose voices recur from day to day."""

from functools import cache
from pathlib import Path

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn, with_ids
from newsdesk.formats.registry import read_broadcasts
from newsdesk.project.project import Project
from newsdesk.speech.settings import BUILTIN, SpeechSettings

SPEECH = SpeechSettings(voice_model=BUILTIN, transcript=False)
MIRIAM, OWEN, LENA, ANITA = "Miriam Ashdown", "Owen Tarrant", "Lena Halloran", "Anita Raman"
_DAYS = {"monday": 2, "wednesday": 4, "thursday": 5}


@cache
def _sample(day):
    return read_broadcasts(Path(__file__).parents[3] / f"sample_broadcasts/calvenna-2026-03-0{_DAYS[day]}.json")[0]


def episode(day, speakers):
    """The longest turn of each of those people, under the speaker given. Only those with names keep their roles."""
    turns = []
    for person, speaker in speakers.items():
        turn = max((turn for turn in _sample(day).turns if turn.speaker == person), key=lambda turn: turn.duration)
        role = turn.role if " " in speaker else None
        turns.append(Turn(turn.start, min(turn.end, turn.start + 12), speaker, "Good evening.", role))
    return replace(_sample(day), id=day, turns=with_ids(sorted(turns, key=lambda turn: turn.start)))


def thursday():
    return episode("thursday", {MIRIAM: "S1", OWEN: "S2", LENA: "S3"})


def week(folder):
    """Miriam and Owen are named on Monday alone. Lena speaks on two days, and Anita on one."""
    project = Project.open_or_create(folder)
    project.store_settings(replace(project.settings, retrain=False))
    project.add(episode("monday", {MIRIAM: MIRIAM, OWEN: OWEN}), "ann")
    project.add(episode("wednesday", {LENA: "S1", ANITA: "S2"}), "ann")
    project.add(thursday(), "ann")
    return project


def speakers(project, day, annotator="ann"):
    return {turn.speaker for turn in project.labelled(day, annotator).turns}
