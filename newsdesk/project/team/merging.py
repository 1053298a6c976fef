"""Bringing in the work done in a copy of the project."""

import re
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.core.errors import FileError
from newsdesk.core.progress import Progress, silent
from newsdesk.project.editing.recoding import merge_codebooks
from newsdesk.project.project import Project
from newsdesk.project.store.annotation_file import AnnotationFile
from newsdesk.project.store.broadcast_file import Revision
from newsdesk.project.store.entries import AGREED
from newsdesk.project.store.former_digests import all_former_digests
from newsdesk.project.store.migration import adopted_in_format_1
from newsdesk.project.store.reconcile import reconcile
from newsdesk.project.store.summaries import SummaryStore
from newsdesk.project.team.episodes import CopysEpisodes, edited_broadcasts
from newsdesk.project.team.rules import load_rules, merge_rules
from newsdesk.text.english import plural


class Merged(Struct):
    # The ids of the broadcasts that are new here.
    broadcasts: list[str] = []
    # Marks, edits, notes and verdicts taken in.
    entries: int = 0
    # Things that one annotator had set differently in the two.
    conflicts: int = 0
    # Those, and anything else that was not simply added, a line each.
    notes: list[str] = []

    def __str__(self) -> str:
        line = f"Merged {plural(self.entries, 'edit')} and {plural(len(self.broadcasts), 'new broadcast')}"
        return (
            f"{line}; where one annotator's work differed ({self.conflicts}), the later holds"
            if self.conflicts
            else line
        )


def merge(project: Project | str | Path, copy: Project | str | Path, *, progress: Progress = silent) -> Merged:
    """Add all the work in `copy` to `project`. The copy is only read, and merging it again adds nothing."""
    project, copy = Project.open(project), Project.open(copy, read_only=True)
    if project.folder.resolve() == copy.folder.resolve():
        raise FileError(copy.folder, "this is the project itself, not a copy")
    names = copy.broadcast_ids()
    # Read it all first, so that a damaged copy changes nothing.
    for name in names:
        copy.found(name), copy.work(name)
    rules, summaries = load_rules(copy.files), SummaryStore(copy.files)
    summaries.refuse_damaged()
    summaries.take_in(all_former_digests(copy.files))
    episodes, ids = CopysEpisodes(project, copy), dict[str, str]()
    removed = project.removed()
    brings_back = copy.folder.resolve() in (each.folder.resolve() for each in removed)
    merged = Merged(notes=merge_codebooks(project, copy))
    if merge_rules(project.files, rules):
        merged.notes.append("The copy's rules for the team are the later, and now hold here")
    for done, name in enumerate(names):
        progress("Merging", done / len(names))
        found, _, retiming = copy.revision(name)
        twin = episodes.entered.get(name)
        known_as = (found, replace(found, id=twin)) if twin else (found,)
        homes = (project, *(() if brings_back else removed))
        places = ((each, _id_in(each, broadcast)) for each in homes for broadcast in known_as)
        home, known_id = next((place for place in places if place[1]), (project, None))
        if twin and not known_id:
            has_work = copy.work(name) or name in edited_broadcasts(summaries)
            fate = "is kept too, for the work on it" if has_work else "is left out"
            merged.notes.append(f"{name} is an episode that entered here as {twin}; the copy's download {fate}")
            if not has_work:
                ids[name] = twin
                continue
        our_id = known_id or name
        stored, is_new = home.add_found(replace(found, id=our_id), is_former=retiming is None)
        our_id = ids[name] = stored.id
        _share_timeline(copy, name, home, our_id)
        if _share_timeline(home, our_id, copy, name):
            home.update_found(our_id, lambda unchanged: unchanged)
        if is_new:
            merged.broadcasts.append(our_id)
        if home is not project:
            merged.notes.append(f"{name} was removed here and stays removed; the copy's work is in {home.folder}")
        _merge_broadcast(home, our_id, copy, name, merged)
    episodes.take_in(ids)
    _merge_summaries(project, summaries, ids, merged)
    for there in copy.removed():
        kept = (_id_in(project, each) for each in map(there.found, there.broadcast_ids()) if not _id_in(copy, each))
        merged.notes += [f"{name} was removed in the copy, and is kept here" for name in kept if name]
    return merged


def _merge_summaries(project: Project, theirs: SummaryStore, our_ids: dict[str, str], merged: Merged) -> None:
    ours = SummaryStore(project.files)
    before = ours.rivals
    merged.entries += ours.merge(theirs, our_ids)
    ours.save()
    merged.notes += [f"A summary was changed in both, and “{name}” is kept too" for name in ours.rivals - before]


def _id_in(project: Project, broadcast: Broadcast) -> str | None:
    """Two copies may have numbered the programmes of one name in different orders."""
    return project.id_of(broadcast) or project.id_of(replace(broadcast, id=re.sub(r"(?<=.)-\d+$", "", broadcast.id)))


def _share_timeline(project: Project, broadcast_id: str, other: Project, other_id: str) -> bool:
    """If the broadcast is on the former timeline for want of its recording, read it on the one that the other has."""
    if project.revision(broadcast_id).retiming is not None:
        return False
    if (retiming := (revision := other.revision(other_id)).former_retiming()) is None:
        return False
    project.files.borrowed[broadcast_id] = retiming, revision.broadcast.fingerprint
    project.files.retimings.pop(broadcast_id)
    return True


def _merge_broadcast(project: Project, our_id: str, copy: Project, their_id: str, merged: Merged) -> None:
    theirs = {name: AnnotationFile(copy.files, name, their_id).history() for name in copy.files.annotators()}
    theirs[AGREED] = adopted_in_format_1(copy, their_id) | theirs.get(AGREED, {})
    our_revision, their_revision = project.revision(our_id), copy.revision(their_id)
    diverged = not _merge_found(project, our_id, their_revision)
    if diverged:
        merged.notes.append(f"{our_id} was imported or analyzed differently in the copy; everybody's edits are kept")
    imported_apart = diverged and not set(our_revision.lineage) & set(their_revision.lineage)
    for spelling, history in theirs.items():
        annotator = AGREED if spelling == AGREED else project.annotator(spelling)
        ours = AnnotationFile(project.files, annotator, our_id)
        taken, conflicts = reconcile(before := ours.history(), history)
        ours.queue_merged(taken)
        ours.save()
        merged.entries += len(taken)
        merged.conflicts += len(conflicts)
        # Their corrections are in the turns that they imported, so those come in as their file would.
        if imported_apart and taken and not before and annotator != AGREED:
            conflicts += project.add(replace(copy.labelled(their_id, spelling), id=our_id), annotator).conflicts
        merged.notes += [f"{annotator}, {replace(conflict, broadcast=our_id)}" for conflict in conflicts]


def _merge_found(project: Project, our_id: str, theirs: Revision) -> bool:
    """Take the copy's found turns if only they have changed. False if both have."""
    ours, new = project.revision(our_id), theirs.broadcast
    if ours.broadcast.turns != new.turns and not theirs.follows(ours):
        return ours.follows(theirs)
    if not set(theirs.lineage) <= set(ours.lineage):
        fingerprint = new.fingerprint or ours.broadcast.fingerprint
        found = partial(replace, turns=new.turns, music=new.music, extras=new.extras, fingerprint=fingerprint)
        project.update_found(our_id, found, theirs.lineage)
    return True
