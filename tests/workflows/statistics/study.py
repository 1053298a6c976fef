"""A small coded project, whose figures can be worked out by hand."""

from itertools import accumulate

from newsdesk.core.broadcast import Broadcast, Role, Turn, with_ids
from newsdesk.core.codebook import Codebook
from newsdesk.core.variables import Unit, Variable
from newsdesk.project.project import Project

ANCHOR, REPORTER, SOUNDBITE = Role
# Seconds, speaker, role, topic and section.
MONDAY = [
    (10, "Ada Lund", ANCHOR, "Siege", "war"),
    (30, "S1", REPORTER, "Siege", "war"),
    (4, "S2", SOUNDBITE, "Siege", "war"),
    (6, "Ada Lund", ANCHOR, "", None),
    (16, "S3", SOUNDBITE, "Cup final", "sport"),
]
TUESDAY = [(12, "ADA  LUND", ANCHOR, "siege", "war"), (8, "S1", SOUNDBITE, "siege", "war")]
UNCODED = [(100, "S1", None, None, None)]


def programme(name, rows, date=None, outlet=""):
    turns = [
        Turn(end - seconds, end, speaker, f"{name} words {end}", role, topic).with_labels({"section": section})
        for (seconds, speaker, role, topic, section), end in zip(rows, accumulate(row[0] for row in rows), strict=True)
    ]
    return Broadcast(name, with_ids(turns), "en", date, outlet=outlet)


def empty_study(folder):
    project = Project.open_or_create(folder)
    project.set_codebook(Codebook((Variable.closed("section", Unit.STORY, ["war", "sport", "arts"]),)))
    return project


def study(folder):
    project = empty_study(folder)
    project.add(programme("monday", MONDAY, "2026-03-02", "BBC"), "ann")
    project.add(programme("tuesday", TUESDAY, "2026-03-03", "BBC"), "ann")
    project.add(programme("thursday", UNCODED, "2026-03-05"), "ann")
    return project
