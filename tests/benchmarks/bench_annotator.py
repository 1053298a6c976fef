"""Keys per turn for a scripted annotator who reproduces the CNN labels in the real window.

Each date's programmes are annotated with models trained from scratch on the other dates, and with no retraining.
Speakers' names are hidden. A key pressed with Shift counts once, and the letters of topics do not count.
"""

import os
import tempfile
from collections import Counter
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import newsdesk
from newsdesk.core.broadcast import Role
from newsdesk.gui.tabs.annotate.transport import skimmed
from tests.benchmarks.driving import press, wait_until, window_on

# The model behind the estimate of time: skim at this speed, then act, with no overlap between the two.
SPEED, KEY_SECONDS, THINKING_SECONDS = 1.5, 0.28, 1.35
ENOUGH_RIGHT = 0.95


class Annotator:
    def __init__(self, session, reference, retypes):
        self.session, self.reference, self.retypes = session, reference.turns, retypes
        self.counts = Counter(turns=len(reference.turns), hours=reference.duration / 3600)

    def visit_every_turn(self):
        for row in range(len(self.reference)):
            assert self.session.row == row
            if not self.correct(row, going_on=True):
                self.press("Return")
        assert self.share_right() == 1 and all(turn.summary is not None for turn in self.session.turns)

    def follow_doubts(self):
        while self.share_right() < ENOUGH_RIGHT and self.counts["visits"] < len(self.reference):
            self.press("N")
            self.correct(self.session.row, going_on=False)

    def correct(self, row, going_on):
        """True if it has also accepted the turn and gone on."""
        true = self.reference[row]
        self.counts["visits"] += 1
        self.counts["listening"] += sum(span.duration for span in skimmed(true)) / SPEED
        if true.role and self.shown(row).role != true.role:
            key = str(list(Role).index(true.role) + 1)
            usual = Counter(
                turn.role for turn in self.reference[: row + 1] if turn.speaker == true.speaker and turn.role
            )
            self.decide(key if set(usual) == {true.role} else f"Shift+{key}")
        while bool(self.shown(row).summary) != true.summary:
            self.decide("S")
        if self.topic_is_right(row):
            return False
        if row and true.story == self.reference[row - 1].story and self.topic_is_right(row - 1):
            self.decide("J")
        elif not true.topic:
            self.decide("Shift+T")
        else:
            self.decide("T")
            QTest.keyClicks(QApplication.focusWidget(), topic := true.topic.encode("ascii", "ignore").decode())
            self.counts["letters"] += len(topic)
            self.press("Shift+Return" if going_on else "Return")
            return going_on
        return False

    def topic_is_right(self, row):
        """Whether a story starts here, and whether it is a story at all. A suggested title will do unless `retypes`."""
        shown, true = self.session.labeller.stories, [turn.story for turn in self.reference]
        if shown[row] is None or (self.retypes and shown[row].title.casefold() != true[row].title.casefold()):
            return False
        return bool(shown[row].title) == bool(true[row].title) and (
            not row or (shown[row] == shown[row - 1]) == (true[row] == true[row - 1])
        )

    def share_right(self):
        right = [self.topic_is_right(row) for row in range(len(self.reference))]
        for row, true in enumerate(self.reference):
            right += [bool(self.shown(row).summary) == true.summary]
            right += [self.shown(row).role == true.role] if true.role else []
        return sum(right) / len(right)

    def shown(self, row):
        return self.session.labeller.shown(row)

    def decide(self, key):
        self.counts["decisions"] += 1
        self.press(key)

    def press(self, key):
        self.counts["keys"] += 1
        self.counts["shifted"] += "Shift" in key
        press(key)


# Whether blind, whether every topic is retyped as in the reference, and the way through.
WAYS = {
    "Blind, every turn": (True, True, Annotator.visit_every_turn),
    "With suggestions, every turn, every topic retyped": (False, True, Annotator.visit_every_turn),
    "With suggestions, every turn, suggested titles kept": (False, False, Annotator.visit_every_turn),
    "Following N to 95% right, suggested titles kept": (False, False, Annotator.follow_doubts),
}


def anonymous(broadcast):
    names = {}
    return broadcast.with_turns(
        replace(t, speaker=names.setdefault(t.speaker, f"S{len(names) + 1}")) for t in broadcast.turns
    )


def main():
    paths = sorted(Path(os.environ["NEWSDESK_DATA"], "cnn").glob("*.json"))
    broadcasts = [anonymous(broadcast) for path in paths for broadcast in newsdesk.read_broadcasts(path)]
    totals = {way: Counter() for way in WAYS}
    for date in sorted({broadcast.date for broadcast in broadcasts}):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["NEWSDESK_HOME"] = folder
            project = newsdesk.Project.open_or_create(Path(folder, "project"))
            project.store_settings(replace(project.settings, retrain=False, from_scratch=True))
            for broadcast in (each for each in broadcasts if each.date != date):
                project.add(broadcast, "reference")
            newsdesk.train(project)
            held_out = [each for each in broadcasts if each.date == date]
            for broadcast in held_out:
                project.add(broadcast.unlabelled())
            for number, (way, (blind, retypes, walk)) in enumerate(WAYS.items()):
                with window_on(project, f"script {number}") as window:
                    session = window.session
                    session.prefer(blind=blind)
                    for broadcast in held_out:
                        session.open(broadcast.id)
                        wait_until(lambda session=session: session.blind or session.suggestions)
                        annotator = Annotator(session, broadcast, retypes)
                        annotator.counts["right before"] = annotator.share_right() * len(broadcast.turns)
                        walk(annotator)
                        annotator.counts["right"] = annotator.share_right() * len(broadcast.turns)
                        totals[way].update(annotator.counts)
    print("| Way | Keys a turn | With Shift | Turns visited | Labels right, before and after | Minutes an hour |")
    print("|---|---|---|---|---|---|")
    for way, n in totals.items():
        seconds = n["listening"] + KEY_SECONDS * (n["keys"] + n["letters"]) + THINKING_SECONDS * n["decisions"]
        keys, shifted, visits, before, after = (
            n[k] / n["turns"] for k in ("keys", "shifted", "visits", "right before", "right")
        )
        minutes = seconds / 60 / n["hours"]
        print(f"| {way} | {keys:.2f} | {shifted:.2f} | {visits:.0%} | {before:.0%}, {after:.0%} | {minutes:.1f} |")


if __name__ == "__main__":
    main()
