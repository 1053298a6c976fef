"""Random histories of a team's work in two copies of a project, on a synthetic broadcast."""

import itertools
import random
import shutil
from contextlib import suppress

import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Kind, Role, Turn, Word, with_ids
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.mark import Mark, Origin
from newsdesk.core.span import Span
from newsdesk.formats.registry import read_broadcasts, write_broadcast
from newsdesk.project.editing import turn_edits
from newsdesk.project.editing.editor import AnnotationEditor, Edit
from newsdesk.project.project import Project
from newsdesk.project.store.entries import keyed, now
from newsdesk.project.team.adoption import adopt_turns
from newsdesk.project.team.merging import merge
from newsdesk.workflows.export import export
from newsdesk.workflows.importing.batch import import_files
from tests.building import find_again

WORD_SECONDS, WORDS = 3, 48
PEOPLE = ("ann", "bob")
LABELS = {Kind.SUMMARY: (True, False), Kind.ROLE: tuple(Role)}


def found(cuts):
    """One word every three seconds, in turns that start at those words."""
    words = [Word(WORD_SECONDS * at, WORD_SECONDS * (at + 1), f"word{at}") for at in range(WORDS)]
    parts = [tuple(words[first:last]) for first, last in itertools.pairwise([*cuts, WORDS])]
    turns = [
        Turn(part[0].start, part[-1].end, f"S{part[0].start // 36 % 2}", " ".join(w.text for w in part), words=part)
        for part in parts
    ]
    return Broadcast("show", with_ids(turns))


def words_in(turns):
    return " ".join(turn.text for turn in turns).split()


class Copy:
    """A project, and what has been done in it that must still be there."""

    def __init__(self, project):
        self.project = project
        # Corrected words, and labels as (number, annotator, kind, span, value).
        self.corrections, self.labels = set(), set()
        # Those of either that were replaced on purpose, or whose loss was reported.
        self.excused = set()

    def editor(self, person):
        return AnnotationEditor(self.project, "show", person)

    def lost_corrections(self):
        """Those that are neither the team's nor, with a conflict listed at their place, still their author's."""
        team = self.project.consensus("show")
        own = (turn for person in PEOPLE for turn in self.editor(person).turns)
        listed = (turn for turn in own if any(conflict.overlap(turn) for conflict in team.conflicts))
        return self.corrections - self.excused - set(words_in([*team.broadcast.turns, *listed]))

    def lost_labels(self):
        editors = {person: self.editor(person) for person in PEOPLE}

        def is_kept(number, person, kind, span, value):
            replaced = any(n > number and (p, k) == (person, kind) and s.overlap(span) for n, p, k, s, _ in self.labels)
            strays = [mark.value for mark in editors[person].strays if mark.kind == kind and mark.overlap(span)]
            return replaced or value in strays + [t.label(kind) for t in editors[person].turns if t.overlap(span)]

        return {label for label in self.labels - self.excused if not is_kept(*label)}

    def inherit(self, other):
        self.corrections |= other.corrections
        self.labels |= other.labels
        self.excused |= other.excused

    def excuse_if(self, reported):
        if reported:
            self.excused |= self.lost_corrections() | self.lost_labels()


class History:
    def __init__(self, folder, seed):
        self.folder, self.chance, self.numbers = folder, random.Random(seed), itertools.count()
        write_broadcast(found(range(0, WORDS, 6)), folder / "show.json")
        import_files(folder / "a", folder / "show.json")
        self.copies = [Copy(Project.open(folder / "a")), None]
        self.copy(self.copies[0], "")

    def step(self):
        acts = [self.correct, self.label] * 3 + [self.split, self.join, self.rename, self.undone, self.reimport]
        acts += [self.adopt, self.adopt, self.analyze_again, self.merge, self.merge, self.copy]
        act, copy, person = (self.chance.choice(each) for each in (acts, self.copies, PEOPLE))
        act(copy, person)
        return copy

    def row(self, turns):
        return self.chance.randrange(len(turns))

    def corrected(self, copy, turn):
        words, correction = turn.text.split(), f"fixed{next(self.numbers)}"
        at = self.chance.randrange(len(words))
        copy.corrections.add(correction)
        copy.excused.add(words[at])
        return " ".join([*words[:at], correction, *words[at + 1 :]])

    def note_label(self, copy, person, kind, turn, value):
        copy.labels.add((next(self.numbers), person, kind, Span(turn.start, turn.end), value))

    def correct(self, copy, person):
        row = self.row((editor := copy.editor(person)).turns)
        editor.apply(turn_edits.set_words(editor, row, self.corrected(copy, editor.turns[row])))

    def label(self, copy, person):
        editor, kind = copy.editor(person), self.chance.choice(list(LABELS))
        turn, value = self.chance.choice(editor.turns), self.chance.choice(LABELS[kind])
        editor.apply(Edit("label", keyed(Mark.of(turn, kind, value, Origin.HAND, now()))))
        self.note_label(copy, person, kind, turn, value)

    def split(self, copy, person):
        row = self.row((editor := copy.editor(person)).turns)
        with suppress(NewsdeskError):
            editor.apply(
                turn_edits.split(editor, row, editor.turns[row].start + WORD_SECONDS * self.chance.randint(1, 4))
            )

    def join(self, copy, person):
        editor = copy.editor(person)
        editor.apply(edit := turn_edits.merge_with_next(editor, self.row(editor.turns[:-1])))
        copy.excuse_if("keeping" in edit.remark)

    def rename(self, copy, person):
        editor = copy.editor(person)
        editor.apply(
            turn_edits.rename_speaker(editor, self.chance.choice(editor.turns).speaker, f"N{next(self.numbers)}")
        )

    def undone(self, copy, person):
        editor = copy.editor(person)
        editor.revert(editor.apply(turn_edits.delete_turn(editor, self.row(editor.turns))))

    def reimport(self, copy, person):
        turns = list((own := copy.project.labelled("show", person)).turns)
        row, value = self.row(turns), self.chance.choice(LABELS[Kind.ROLE])
        turns[row] = replace(turns[row], text=self.corrected(copy, turns[row]), words=(), role=value)
        self.note_label(copy, person, Kind.ROLE, turns[row], value)
        write_broadcast(own.with_turns(turns), self.folder / "show.csv")
        report = import_files(copy.project, self.folder / "show.csv", annotator=person)
        assert [entry.id for entry in report.imported] == ["show"]
        copy.excuse_if([note for note in report.notes if "the file's" in note])

    def adopt(self, copy, person):
        copy.excuse_if(adopt_turns(copy.project, "show", person))

    def analyze_again(self, copy, _):
        find_again(copy.project, found([0, *sorted(self.chance.sample(range(2, WORDS - 1, 2), 7))]))

    def merge(self, copy, _):
        [other] = (each for each in self.copies if each is not copy)
        merged = merge(copy.project, other.project)
        assert merge(copy.project, other.project).entries == 0
        copy.inherit(other)
        copy.excuse_if(merged.conflicts)

    def copy(self, copy, _):
        clone = Copy(Project.open(shutil.copytree(copy.project.folder, self.folder / f"copy{next(self.numbers)}")))
        clone.inherit(copy)
        self.copies = [copy, clone]


def check(copy):
    for person in (None, *PEOPLE):
        turns = copy.project.labelled("show", person).turns
        assert [sum(turn.contains(WORD_SECONDS * (at + 0.5)) for turn in turns) for at in range(WORDS)] == [1] * WORDS
        assert len(words_in(turns)) == WORDS
    assert (copy.lost_corrections(), copy.lost_labels()) == (set(), set())


# The later seeds reach rare cases: two copies analyzed differently, and a turn marked in one and merged in the other.
@pytest.mark.parametrize("seed", [*range(17), 22, 34, 35, 44, 66, 87, 118, 136])
def test_no_label_correction_or_speech_disappears_unreported(tmp_path, seed):
    history = History(tmp_path, seed)
    for _ in range(25):
        check(history.step())
    project = history.copies[0].project
    [path] = export(project, tmp_path / "out")
    assert read_broadcasts(path)[0].turns == project.labelled("show").turns
