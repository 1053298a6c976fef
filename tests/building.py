"""Small broadcasts and recordings for tests."""

import numpy as np
import soundfile

from newsdesk.core.broadcast import Broadcast, Role, Turn, with_ids
from newsdesk.core.variables import Unit, Variable

STORIES = {
    "Flood": "The river rose over its banks in the night and flooded the lower town.",
    "Budget": "Ministers voted on the budget after a long debate about taxes.",
    "Harvest": "Farmers expect the best wheat harvest for a decade.",
}
TURN_SECONDS = 2.0
# Its values say nothing of the stories that take them.
DESK = Variable.closed("desk", Unit.STORY, ["north", "south", "west"])


def bulletin(name="monday", *, labelled=False, audio=None, date=None, repeats=1):
    """Three stories of four turns each: anchor, reporter, soundbite, reporter. Each turn ends in a short pause."""
    turns = []
    for story, (topic, lead) in enumerate(list(STORIES.items()) * repeats):
        parts = [
            ("Ada", Role.ANCHOR, f"{lead} Our correspondent has more."),
            (f"Reporter {story + 1}", Role.REPORTER, f"Here is what people told me about the {topic.lower()}."),
            (f"Guest {story + 1}", Role.SOUNDBITE, "Well, I never saw anything like it."),
            (f"Reporter {story + 1}", Role.REPORTER, "More is expected tomorrow. Back to the studio."),
        ]
        for speaker, role, text in parts:
            start = len(turns) * TURN_SECONDS
            labels = {"role": role, "topic": topic, "summary": role is Role.ANCHOR} if labelled else {}
            turns.append(Turn(start, start + TURN_SECONDS, speaker, text, **labels))
    return Broadcast(name, with_ids(turns), "en", date, audio)


def coded_bulletin(name, date):
    labelled, desks = bulletin(name, labelled=True, date=date), dict(zip(STORIES, DESK.values, strict=True))
    return labelled.with_turns(turn.with_labels({DESK.name: desks[turn.topic]}) for turn in labelled.turns)


def write_tones(path, seconds=12 * TURN_SECONDS, rate=8000):
    """A tone that falls silent for the last 0.3 s of each turn."""
    times = np.arange(int(seconds * rate)) / rate
    soundfile.write(path, 0.3 * np.sin(2 * np.pi * 220 * times) * (times % TURN_SECONDS < TURN_SECONDS - 0.3), rate)
    return path


def find_again(project, broadcast):
    """As an analysis does: new turns under everybody's work."""
    project.update_found(broadcast.id, lambda _: broadcast)
