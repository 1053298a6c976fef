"""A broadcast's date and outlet. Corrections are the team's, and lie over what was imported."""

from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast
from newsdesk.project.editing.editor import AnnotationEditor, Change, Edit
from newsdesk.project.store.entries import Detail, Entries, keyed, now


def with_details(found: Broadcast, agreed: Entries) -> Broadcast:
    if isinstance(date := agreed.get(("detail", "date")), Detail):
        found = replace(found, date=date.value or None)
    if isinstance(outlet := agreed.get(("detail", "outlet")), Detail):
        found = replace(found, outlet=outlet.value)
    return found


def set_details(team: AnnotationEditor, *, date: str | None = None, outlet: str | None = None) -> Change:
    """None leaves one as it is, and an empty text takes it away."""
    shown, details = with_details(team.base, team.entries), []
    if date not in (None, shown.date or ""):
        details.append(Detail("date", date or "", now()))
    if outlet not in (None, shown.outlet):
        details.append(Detail("outlet", outlet or "", now()))
    return team.apply(Edit("setting the date and outlet", keyed(*details)))
